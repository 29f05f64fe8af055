#include "keys/key_table.h"

#include "core/simd.h"

namespace shoal {
namespace {

constexpr int kSlotShift = 21;

// Calls `visit` with the width, as a constant where it is small, so that loops over words unroll.
template <class Visit>
void with_words(size_t width, Visit visit) {
  switch (width) {
    case 1: return visit(std::integral_constant<size_t, 1>());
    case 2: return visit(std::integral_constant<size_t, 2>());
    case 3: return visit(std::integral_constant<size_t, 3>());
    case 4: return visit(std::integral_constant<size_t, 4>());
    default: return visit(width);
  }
}

bool same_key(const Word* a, const Word* b, auto width) {
  Word difference = 0;
  for (size_t word = 0; word < width; ++word) difference |= a[word] ^ b[word];
  return difference == 0;
}

// The slot that holds the key, or the empty one where it belongs.
size_t probe(const Index* slots, size_t mask, const Word* keys, const Word* key, Word hash, auto width) {
  size_t slot = (hash >> kSlotShift) & mask;
  while (slots[slot] != kNoIndex && !same_key(keys + size_t{slots[slot]} * width, key, width))
    slot = (slot + 1) & mask;
  return slot;
}

}  // namespace

void hash_keys(const Word* words, size_t width, size_t count, Word* hashes) {
  with_words(width, [=](auto stride) {
    vectorized([=] {
      for (size_t i = 0; i < count; ++i) {
        Word hash = 0;
        for (size_t word = 0; word < stride; ++word) {
          hash = (hash + words[i * stride + word]) * 0x9e3779b97f4a7c15;
          hash ^= hash >> 32;
        }
        hashes[i] = hash * 0xd6e8feb86659fd93;
      }
    });
  });
}

void KeyTable::clear() {
  size_ = 0;
  std::ranges::fill(slots_, kNoIndex);
}

void KeyTable::reserve(size_t keys) {
  if (keys <= first_positions_.size()) return;
  const size_t capacity = std::bit_ceil(keys);
  keys_.grow(capacity * width_);
  first_positions_.grow(capacity);
  // Every collision is a mispredicted branch, so tables are sparse for as long as they fit in cache.
  constexpr size_t kSparseKeys = 16384;
  slots_ = Buffer<Index>(capacity * (capacity <= kSparseKeys ? 8 : 2), kNoIndex);
  Word hashes[kBlockRows];
  for_blocks(0, size_, [&](size_t begin, size_t count) {
    hash_keys(&keys_[begin * width_], width_, count, hashes);
    for (size_t id = begin; id < begin + count; ++id) {
      slots_[probe(slots_.data(), slots_.size() - 1, keys_.data(), &keys_[id * width_], hashes[id - begin],
                   width_)] = id;
    }
  });
}

void KeyTable::insert(const Word* words, size_t count, Index position, Index* ids) {
  Word hashes[kBlockRows];
  for_blocks(0, count, [&](size_t begin, size_t rows) {
    reserve(size_ + rows);
    hash_keys(words + begin * width_, width_, rows, hashes);
    with_words(width_, [=, this, &hashes](auto width) {
      Index* slots = slots_.data();
      Word* keys = keys_.data();
      Index* first_positions = first_positions_.data();
      const size_t mask = slots_.size() - 1;
      size_t size = size_;
      for (size_t i = begin; i < begin + rows; ++i) {
        const Word* key = words + i * width;
        const size_t slot = probe(slots, mask, keys, key, hashes[i - begin], width);
        if (slots[slot] == kNoIndex) {
          for (size_t word = 0; word < width; ++word) keys[size * width + word] = key[word];
          first_positions[size] = position + i;
          slots[slot] = size++;
        }
        ids[i] = slots[slot];
      }
      size_ = size;
    });
  });
}

void KeyTable::find(const Word* words, size_t count, Index* ids) const {
  if (size_ == 0) return static_cast<void>(std::fill_n(ids, count, kNoIndex));
  Word hashes[kBlockRows];
  hash_keys(words, width_, count, hashes);
  with_words(width_,
             [=, &hashes, slots = slots_.data(), mask = slots_.size() - 1, keys = keys_.data()](auto width) {
               for (size_t i = 0; i < count; ++i)
                 ids[i] = slots[probe(slots, mask, keys, words + i * width, hashes[i], width)];
             });
}

}  // namespace shoal
