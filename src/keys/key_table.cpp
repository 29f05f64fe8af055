#include "keys/key_table.h"

#include "core/bits.h"
#include "keys/sort_words.h"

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

// Both halves of the full product, so that every bit of either factor reaches every part of the result.
Word fold(Word a, Word b) {
  const auto product = static_cast<unsigned __int128>(a) * b;
  return static_cast<Word>(product) ^ static_cast<Word>(product >> 64);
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

// Looks in each key's first slot, without a branch, and lists the keys that are not there.
size_t glance(const Index* slots, size_t mask, const Word* keys, Index last, const Word* words,
              const Word* hashes, size_t count, auto width, Index* ids, Index* missed) {
  for (size_t i = 0; i < count; ++i) ids[i] = slots[(hashes[i] >> kSlotShift) & mask];
  Bool is_missed[kBlockRows];
  for (size_t i = 0; i < count; ++i) {
    // No comparison may feed the address, or each load would wait for the one before.
    is_missed[i] = (ids[i] == kNoIndex) |
                   !same_key(keys + size_t{std::min(ids[i], last)} * width, words + i * width, width);
  }
  return list_set(is_missed, count, 0, missed);
}

}  // namespace

void hash_keys(const Word* words, size_t width, size_t count, Word* hashes) {
  with_words(width, [=](auto stride) {
    for (size_t i = 0; i < count; ++i) {
      const Word* key = words + i * stride;
      Word hash = 0;
      for (size_t word = 0; word < stride; word += 2) {
        const Word partner = word + 1 < stride ? key[word + 1] : 0;
        hash ^=
            fold(key[word] ^ (0xd6e8feb86659fd93 * (word + 1)), partner ^ (0x9e3779b97f4a7c15 * (word + 1)));
      }
      hashes[i] = hash;
    }
  });
}

std::vector<Word> sample_hashes(const KeyEncoder& keys) {
  constexpr size_t kSampled = 4096;
  const KeyEncoder sample = keys.sample(kSampled);
  const Buffer<Word> words(keys.width() * kBlockRows);
  std::vector<Word> hashes(sample.rows());
  for_blocks(0, sample.rows(), [&](size_t at, size_t count) {
    sample.encode(at, count, words.data());
    hash_keys(words.data(), keys.width(), count, &hashes[at]);
  });
  sort_words(hashes);
  return hashes;
}

void KeyTable::clear() {
  size_ = 0;
  std::ranges::fill(slots_, kNoIndex);
}

void KeyTable::reserve(size_t keys) {
  if (keys <= first_positions_.size()) return;
  const size_t capacity = std::bit_ceil(keys);
  keys_.grow(capacity * width_);
  if (size_ == 0) std::fill_n(keys_.data(), width_, 0);  // a glance at an empty slot reads the first key
  first_positions_.grow(capacity);
  // Every collision is a mispredicted branch, so tables are sparse for as long as they fit in cache.
  constexpr size_t kSparseKeys = 1 << 17;
  slots_ = Buffer<Index>(capacity * (capacity <= kSparseKeys ? 4 : 2), kNoIndex);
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
    // As in the piece of a frequent key, or in clustered rows.
    const Word* first = words + begin * width_;
    if (rows > 1 && std::equal(first + width_, first + rows * width_, first)) {
      insert(first, 1, position + begin, ids + begin);
      return static_cast<void>(std::fill_n(ids + begin, rows, ids[begin]));
    }
    hash_keys(first, width_, rows, hashes);
    with_words(width_, [=, this, &hashes](auto width) {
      Index* slots = slots_.data();
      Word* keys = keys_.data();
      Index* first_positions = first_positions_.data();
      const size_t mask = slots_.size() - 1;
      size_t size = size_;
      Index missed[kBlockRows];
      const size_t misses = glance(slots, mask, keys, std::max<size_t>(size, 1) - 1, words + begin * width,
                                   hashes, rows, width, ids + begin, missed);
      for (size_t miss = 0; miss < misses; ++miss) {
        const size_t i = begin + missed[miss];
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
  with_words(width_, [=, this, &hashes, slots = slots_.data(), mask = slots_.size() - 1,
                      keys = keys_.data()](auto width) {
    Index missed[kBlockRows];
    for (const Index i :
         std::span(missed, glance(slots, mask, keys, size_ - 1, words, hashes, count, width, ids, missed))) {
      ids[i] = slots[probe(slots, mask, keys, words + i * width, hashes[i], width)];
    }
  });
}

}  // namespace shoal
