#pragma once

#include "keys/encoder.h"

namespace shoal {

/// The top 11 bits of a hash choose a piece, and a KeyTable uses those below, from this one up.
constexpr int kSlotShift = 21;

/// Hashes `count` rows of `width` words.
void hash_keys(const Word* words, size_t width, size_t count, Word* hashes);

/// Numbers distinct encoded keys in the order in which they come.
class KeyTable {
 public:
  explicit KeyTable(size_t width) : width_(width) {}

  size_t size() const { return size_; }
  /// The keys by number, and the position at which each first came.
  const Word* keys() const { return keys_.data(); }
  std::span<const Index> first_positions() const { return {first_positions_.data(), size_}; }

  /// Forgets the keys and keeps the memory.
  void clear();
  /// Gives the numbers of keys that stand at `position` and on, adding those that are new. As many
  /// keys at `upcoming` are brought into the cache meanwhile.
  void insert(const Word* words, size_t count, Index position, Index* ids, const void* upcoming = nullptr);
  /// Gives the numbers of one block of keys, or kNoIndex. `upcoming` is as above.
  void find(const Word* words, size_t count, Index* ids, const void* upcoming) const;

 private:
  void reserve(size_t keys);
  void insert_block(const Word* words, size_t count, auto width, Index position, Index* ids,
                    const Word* upcoming);

  size_t width_;
  size_t size_ = 0;
  Buffer<Index> slots_;
  Buffer<Word> keys_;
  Buffer<Index> first_positions_;
};

/// The distinct keys among a few thousand rows, and how often each came.
struct KeySample {
  explicit KeySample(const KeyEncoder& all);

  size_t rows;
  KeyTable table;
  std::vector<Index> counts;
};

inline bool same_key(const Word* a, const Word* b, auto width) {
  using Two [[gnu::vector_size(2 * sizeof(Word)), gnu::aligned(sizeof(Word))]] = Word;
  Word difference = 0;
  size_t word = 0;
  if (width >= 4) {
    Two differences{};
    const size_t paired = width / 2 * 2;
#pragma GCC unroll 4
    for (; word < paired; word += 2)
      differences |= *reinterpret_cast<const Two*>(a + word) ^ *reinterpret_cast<const Two*>(b + word);
    difference = differences[0] | differences[1];
  }
  for (; word < width; ++word) difference |= a[word] ^ b[word];
  return difference == 0;
}

/// Calls `visit` with the width, as a constant where it is small, so that loops over words unroll.
template <class Visit>
void with_words(size_t width, Visit visit) {
  switch (width) {
    case 1: return visit(std::integral_constant<size_t, 1>());
    case 2: return visit(std::integral_constant<size_t, 2>());
    case 3: return visit(std::integral_constant<size_t, 3>());
    case 4: return visit(std::integral_constant<size_t, 4>());
    case 6: return visit(std::integral_constant<size_t, 6>());
    case 8: return visit(std::integral_constant<size_t, 8>());
    default: return visit(width);
  }
}

}  // namespace shoal
