#include "keys/key_table.h"

#include "core/bits.h"

namespace shoal {
namespace {

constexpr int kSlotShift = 21;

// Both halves of the full product, so that every bit of either factor reaches every part of the result.
Word fold(Word a, Word b) {
  const auto product = static_cast<unsigned __int128>(a) * b;
  return static_cast<Word>(product) ^ static_cast<Word>(product >> 64);
}

Word hash_key(const Word* key, auto width) {
  Word hash = 0;
  const size_t words = width;
#pragma GCC unroll 4
  for (size_t word = 0; word < words; word += 2) {
    const Word partner = word + 1 < width ? key[word + 1] : 0;
    hash ^= fold(key[word] ^ (0xd6e8feb86659fd93 * (word + 1)), partner ^ (0x9e3779b97f4a7c15 * (word + 1)));
  }
  return hash;
}

// The slot that holds the key, or the empty one where it belongs.
size_t probe(const Index* slots, size_t mask, const Word* keys, const Word* key, Word hash, auto width) {
  size_t slot = (hash >> kSlotShift) & mask;
  while (slots[slot] != kNoIndex && !same_key(keys + size_t{slots[slot]} * width, key, width))
    slot = (slot + 1) & mask;
  return slot;
}

// Looks in each key's first slot, without a branch, and lists the keys that are not there. Without `kAdds`,
// an empty slot settles a key too. The table has a key.
template <bool kAdds>
size_t glance(const Index* slots, size_t mask, const Word* keys, Index last, const Word* words, size_t count,
              auto width, Index* ids, Index* missed, const Word* upcoming) {
#pragma GCC unroll 4
  for (size_t i = 0; i < count; ++i)
    ids[i] = slots[(hash_key(words + i * width, width) >> kSlotShift) & mask];
  Bool is_missed[kBlockRows];
#pragma GCC unroll 4
  for (size_t i = 0; i < count; ++i) {
    __builtin_prefetch(upcoming + i * width);
    // No comparison may feed the address, or each load would wait for the one before. An empty slot leads to
    // the last key, whose own first slot is taken.
    is_missed[i] = !same_key(keys + size_t{std::min(ids[i], last)} * width, words + i * width, width);
  }
  if constexpr (!kAdds) {
    for (size_t i = 0; i < count; ++i) is_missed[i] &= Bool{ids[i] != kNoIndex};
  }
  return list_set(is_missed, count, 0, missed);
}

}  // namespace

void hash_keys(const Word* words, size_t width, size_t count, Word* hashes) {
  with_words(width, [=](auto stride) {
#pragma GCC unroll 4
    for (size_t i = 0; i < count; ++i) hashes[i] = hash_key(words + i * stride, stride);
  });
}

KeySample::KeySample(const KeyEncoder& all) : table(all.width()) {
  constexpr size_t kSampled = 4096;
  const KeyEncoder sample = all.sample(kSampled);
  const Buffer<Word> words(all.width() * kBlockRows);
  rows = sample.rows();
  for_blocks(0, rows, [&](size_t at, size_t count) {
    Index ids[kBlockRows];
    sample.encode(at, count, words.data());
    table.insert(words.data(), count, at, ids);
    counts.resize(table.size());
    for (const Index id : std::span(ids, count)) ++counts[id];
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

void KeyTable::insert(const Word* words, size_t count, Index position, Index* ids, const void* upcoming) {
  for_blocks(0, count, [&](size_t begin, size_t rows) {
    reserve(size_ + rows);
    // As in clustered rows.
    const Word* first = words + begin * width_;
    if (rows > 1 && std::equal(first + width_, first + rows * width_, first)) {
      insert(first, 1, position + begin, ids + begin);
      return static_cast<void>(std::fill_n(ids + begin, rows, ids[begin]));
    }
    with_words(
        width_, [=, this, id = ids + begin,
                 ahead = upcoming ? static_cast<const Word*>(upcoming) + begin * width_ : first](auto width) {
          Index* slots = slots_.data();
          Word* keys = keys_.data();
          Index* first_positions = first_positions_.data();
          const size_t mask = slots_.size() - 1;
          size_t size = size_;
          auto find_or_add = [&](size_t i, Word hash) {
            const Word* key = first + i * width;
            const size_t slot = probe(slots, mask, keys, key, hash, width);
            if (slots[slot] == kNoIndex) {
              for (size_t word = 0; word < width; ++word) keys[size * width + word] = key[word];
              first_positions[size] = position + begin + i;
              slots[slot] = size++;
            }
            id[i] = slots[slot];
          };
          if (size == 0) find_or_add(0, hash_key(first, width));
          size_t misses = 0;
          if (mostly_hits_ && width < 4) {
            // With narrow keys, a branch that seldom fails costs less than a list.
            for (size_t i = 0; i < rows; ++i) {
              __builtin_prefetch(ahead + i * width);
              const Word hash = hash_key(first + i * width, width);
              const Index found = id[i] = slots[(hash >> kSlotShift) & mask];
              if (found != kNoIndex && same_key(keys + size_t{found} * width, first + i * width, width))
                  [[likely]]
                continue;
              ++misses;
              find_or_add(i, hash);
            }
          } else {
            Index missed[kBlockRows];
            Word hashed[kBlockRows];
            misses = glance<true>(slots, mask, keys, size - 1, first, rows, width, id, missed, ahead);
            // The position takes the place of hash bits that choose no slot.
            for (size_t miss = 0; miss < misses; ++miss)
              hashed[miss] =
                  hash_key(first + missed[miss] * width, width) / kBlockRows * kBlockRows + missed[miss];
            for_keys(hashed, misses, [&](size_t, Word hash) { find_or_add(hash % kBlockRows, hash); });
          }
          mostly_hits_ = misses < rows / 10;
          size_ = size;
        });
  });
}

void KeyTable::find(const Word* words, size_t count, Index* ids, const void* upcoming) const {
  if (size_ == 0) return static_cast<void>(std::fill_n(ids, count, kNoIndex));
  with_words(width_, [=, this, slots = slots_.data(), mask = slots_.size() - 1,
                      keys = keys_.data()](auto width) {
    Index missed[kBlockRows];
    for (const Index i : std::span(missed, glance<false>(slots, mask, keys, size_ - 1, words, count, width,
                                                         ids, missed, static_cast<const Word*>(upcoming)))) {
      const Word* key = words + i * width;
      ids[i] = slots[probe(slots, mask, keys, key, hash_key(key, width), width)];
    }
  });
}

}  // namespace shoal
