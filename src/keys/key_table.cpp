#include "keys/key_table.h"

#include "core/bits.h"
#include "core/simd.h"

namespace shoal {
namespace {

// Both halves of the full product, so that every bit of either factor reaches every part of the result.
Word fold(Word a, Word b) {
  const auto product = static_cast<unsigned __int128>(a) * b;
  return static_cast<Word>(product) ^ static_cast<Word>(product >> 64);
}

// Every bit reaches every other, so that keys in even steps do not crowd some slots. It suits vectors.
Word scramble(Word word) {
  auto spread = [](Word bits) { return bits ^ bits >> 32; };
  return spread(spread(spread(word) * 0xd6e8feb86659fd93) * 0x9e3779b97f4a7c15);
}

Word fold_key(const Word* key, auto width) {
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
size_t glance(const Index* slots, size_t mask, const Word* keys, Index last, const Word* words,
              const Word* hashes, size_t count, auto width, Index* ids, Index* missed, const Word* upcoming) {
#pragma GCC unroll 8
  for (size_t i = 0; i < count; ++i) ids[i] = slots[(hashes[i] >> kSlotShift) & mask];
  Bool is_missed[kBlockRows];
  // No comparison may feed the address, or each load would wait for the one before. An empty slot leads to
  // the last key, whose own first slot is taken.
  auto compare = [=, flags = +is_missed](size_t i, Index id) {
    flags[i] = !same_key(keys + size_t{std::min(id, last)} * width, words + i * width, width);
  };
  auto look_ahead = [=](size_t i) {
    for (size_t line = 0; line < width; ++line) __builtin_prefetch(upcoming + i * width + 8 * line);
  };
  for_keys(ids, count, compare, look_ahead);
  if constexpr (!kAdds) {
    for (size_t i = 0; i < count; ++i) is_missed[i] &= Bool{ids[i] != kNoIndex};
  }
  return list_set(is_missed, count, 0, missed);
}

}  // namespace

void hash_keys(const Word* words, size_t width, size_t count, Word* hashes) {
  if (width > 1) {
    with_words(width, [=](auto stride) {
#pragma GCC unroll 4
      for (size_t i = 0; i < count; ++i) hashes[i] = fold_key(words + i * stride, stride);
    });
  }
  vectorized(
      [=, from = width > 1 ? hashes : words] { std::transform(from, from + count, hashes, scramble); });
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
  const size_t slots_per_key = capacity <= 1 << 13 ? 8 : capacity <= 1 << 17 ? 4 : 2;
  slots_ = Buffer<Index>(capacity * slots_per_key, kNoIndex);
  Word hashes[kBlockRows];
  for_blocks(0, size_, [&](size_t begin, size_t count) {
    hash_keys(&keys_[begin * width_], width_, count, hashes);
    for (size_t id = begin; id < begin + count; ++id) {
      slots_[probe(slots_.data(), slots_.size() - 1, keys_.data(), &keys_[id * width_], hashes[id - begin],
                   width_)] = id;
    }
  });
}

void KeyTable::insert_block(const Word* words, size_t count, auto width, Index position, Index* ids,
                            const Word* upcoming) {
  Index* slots = slots_.data();
  Word* keys = keys_.data();
  Index* first_positions = first_positions_.data();
  const size_t mask = slots_.size() - 1;
  size_t size = size_;
  auto find_or_add = [&](size_t i, Word hash) {
    const Word* key = words + i * width;
    const size_t slot = probe(slots, mask, keys, key, hash, width);
    if (slots[slot] == kNoIndex) {
      for (size_t word = 0; word < width; ++word) keys[size * width + word] = key[word];
      first_positions[size] = position + i;
      slots[slot] = size++;
    }
    ids[i] = slots[slot];
  };
  Word hashes[kBlockRows];
  hash_keys(words, width, count, hashes);
  if (size == 0) find_or_add(0, hashes[0]);
  Index missed[kBlockRows];
  const size_t misses =
      glance<true>(slots, mask, keys, size - 1, words, hashes, count, width, ids, missed, upcoming);
  // The position takes the place of hash bits that choose no slot.
  for (size_t miss = 0; miss < misses; ++miss)
    hashes[miss] = hashes[missed[miss]] / kBlockRows * kBlockRows + missed[miss];
  for_keys(hashes, misses, [&](size_t, Word hash) { find_or_add(hash % kBlockRows, hash); });
  size_ = size;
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
    const Word* ahead = upcoming ? static_cast<const Word*>(upcoming) + begin * width_ : first;
    with_words(width_,
               [&](auto width) { insert_block(first, rows, width, position + begin, ids + begin, ahead); });
  });
}

void KeyTable::find(const Word* words, size_t count, Index* ids, const void* upcoming) const {
  if (size_ == 0) return static_cast<void>(std::fill_n(ids, count, kNoIndex));
  Word hashes[kBlockRows];
  hash_keys(words, width_, count, hashes);
  with_words(width_, [&, slots = slots_.data(), mask = slots_.size() - 1, keys = keys_.data()](auto width) {
    Index missed[kBlockRows];
    const size_t misses = glance<false>(slots, mask, keys, size_ - 1, words, hashes, count, width, ids,
                                        missed, static_cast<const Word*>(upcoming));
    for (const Index i : std::span(missed, misses))
      ids[i] = slots[probe(slots, mask, keys, words + i * width, hashes[i], width)];
  });
}

}  // namespace shoal
