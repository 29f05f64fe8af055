#pragma once

#include <cstring>
#include <functional>

#include "core/values.h"

namespace shoal {

// The loops that move values by index.

/// Eight keys, loaded at once. Where the processor may not guess past a store whose address is still unknown,
/// as on many cloud machines, each key's load would wait for the store before it: up to twice the time.
template <class Key>
class EightKeys {
 public:
  explicit EightKeys(const Key* keys) {
#pragma GCC unroll 8
    for (size_t i = 0; i < sizeof(Key); ++i) {
      uint64_t word = 0;
      std::memcpy(&word, keys + i * kPerWord, sizeof(word));
      asm("" : "+r"(word));  // keeps the compiler from moving the load back down
      words_[i] = word;
    }
  }

  Key operator[](size_t i) const { return words_[i / kPerWord] >> i % kPerWord * kBits; }

 private:
  static constexpr size_t kBits = 8 * sizeof(Key);
  static constexpr size_t kPerWord = 64 / kBits;

  uint64_t words_[sizeof(Key)];
};

/// Calls `visit(i, keys[i])` in order, for loops that store to where the key says. `each_batch(i)` is called
/// before every eight.
template <class Key, class Visit, class EachBatch = std::identity>
// NOLINTNEXTLINE(performance-unnecessary-value-param): no store can change a copy
void for_keys(const Key* keys, size_t count, Visit visit, EachBatch each_batch = {}) {
  size_t i = 0;
  for (; i + 8 <= count; i += 8) {
    static_cast<void>(each_batch(i));
    const EightKeys batch(keys + i);
#pragma GCC unroll 8
    for (size_t j = 0; j < 8; ++j) visit(i + j, batch[j]);
  }
  for (; i < count; ++i) visit(i, keys[i]);
}

/// Calls `visit(i, cursors[keys[i]]++)` for each key: the heart of a counting sort.
template <class Key, class Visit>
void take_turns(const Key* keys, size_t count, Index* cursors, Visit visit) {
  constexpr size_t kBatch = 8;
  size_t i = 0;
  for (; i + kBatch <= count; i += kBatch) {
    Index turns[kBatch];
    for_keys(keys + i, kBatch, [&](size_t j, Index key) { turns[j] = cursors[key]++; });
#pragma GCC unroll 8
    for (size_t j = 0; j < kBatch; ++j) visit(i + j, turns[j]);
  }
  for (; i < count; ++i) visit(i, cursors[keys[i]]++);
}

/// `target[i] = source[indices[i]]`, and the reverse, for values of `width` bytes. A Place is an Index or a
/// `uint16_t`.
template <class Place>
void gather(size_t width, const void* source, const Place* indices, size_t count, void* target);
void scatter(size_t width, const void* source, const Index* indices, size_t count, void* target);
Values gather(size_t width, Values source, const Index* indices, size_t count, Output room);

/// The first of `source`, `count` times.
Values repeat(size_t width, Values source, size_t count, Output room);

/// Brings bytes into the cache, if they fit. Reading them in order is several times faster than missing at
/// random.
void warm(const void* data, size_t bytes);

/// Where some rows lie, missing ones aside.
struct Reach {
  Index least;
  Index last;
};

Reach reach_of(const Index* rows, size_t count);

/// Ascending rows with few gaps, as filters and joins leave them: two vectors of the source hold the next
/// vector of the result. Returns how many rows it did before that failed or the source ran short.
size_t gather_dense(size_t width, const uint8_t* source, size_t size, const Index* rows, size_t count,
                    void* target);

}  // namespace shoal
