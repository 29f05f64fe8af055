#include "keys/key_index.h"

#include <atomic>

#include "core/simd.h"
#include "core/threads.h"

namespace shoal {
namespace {

// A direct index may be this large however few keys it has, since it still fits in cache.
constexpr Word kSmallRange = 1 << 16;
// Up to here, probing a table that spills out of the second-level cache beats partitioning.
constexpr size_t kMostHashedRows = 1 << 18;

std::vector<uint32_t> lengths_of(const std::vector<Reader>& keys) {
  std::vector<uint32_t> lengths;
  for (const Reader& key : keys)
    lengths.push_back(key.lane() == Lane::Text && key.size() <= kBlockRows ? key.lengths(0, key.size())
                                                                           : ~uint32_t{0});
  return lengths;
}

}  // namespace

KeyIndex::KeyIndex(const std::vector<Reader>& keys, uint64_t attempt)
    : lengths_(lengths_of(keys)), encoder_(keys, attempt) {}

std::optional<KeyIndex> KeyIndex::build(const std::vector<Reader>& keys, const Bool* usable,
                                        uint64_t attempt) {
  if (tuning.strategy == Strategy::Partition) return std::nullopt;
  KeyIndex index(keys, attempt);
  const size_t rows = index.encoder_.rows();
  const Word range = index.encoder_.range();
  if (tuning.direct && range > 0 &&
      range <= std::min<Word>(std::max<Word>(kSmallRange, 8 * rows), kNoIndex)) {
    index.index_directly(usable);
  } else if (rows <= kMostHashedRows) {
    if (!index.index_by_hash(usable)) return build(keys, usable, attempt + 1);
  } else {
    return std::nullopt;
  }
  return index;
}

// Any row may win the race for its key: representatives only label keys, and never show in a result.
void KeyIndex::index_directly(const Bool* usable) {
  representatives_ = Buffer<Index>(encoder_.range() + 1);
  Index* rows = representatives_.data();
  parallel_ranges(representatives_.size(), kMorselRows,
                  [=](size_t begin, size_t end) { std::fill(rows + begin, rows + end, kNoIndex); });
  const bool is_crowded = encoder_.rows() > 16 * encoder_.range();
  std::atomic<size_t> repeats = 0;
  parallel_ranges(encoder_.rows(), kMorselRows, [&](size_t begin, size_t end) {
    Index room[kBlockRows];
    for_blocks(begin, end, [&](size_t at, size_t count) {
      const Index* keys = encoder_.encode_dense(at, count, room);
      for (size_t i = 0; i < count; ++i) {
        __builtin_prefetch(rows + keys[std::min(i + 32, count - 1)], 1);
        const std::atomic_ref row(rows[keys[i]]);
        // Where a few keys repeat, writing every time would have the threads fight over them.
        if ((usable == nullptr || usable[at + i] != 0) &&
            (!is_crowded || row.load(std::memory_order_relaxed) == kNoIndex)) {
          row.store(at + i, std::memory_order_relaxed);
        }
      }
    });
    repeats += usable ? std::count(usable + begin, usable + end, 1) : end - begin;
  });
  parallel_ranges(representatives_.size(), kMorselRows, [&](size_t begin, size_t end) {
    repeats -= end - begin - vectorized([=] { return std::count(rows + begin, rows + end, kNoIndex); });
  });
  is_unique_ = repeats == 0;
}

bool KeyIndex::index_by_hash(const Bool* usable) try {
  KeyTable& table = table_.emplace(encoder_.width());
  const HashedTexts& hashed = hashed_.emplace(encoder_);
  const Buffer<Word> words(encoder_.width() * kBlockRows);
  bool is_exact = true;
  for_blocks(0, encoder_.rows(), [&](size_t at, size_t count) {
    Index firsts[kBlockRows];
    encoder_.encode(at, count, words.data());
    table.insert(words.data(), count, at, firsts);
    gather(sizeof(Index), table.first_positions().data(), firsts, count, firsts);
    for (size_t i = 0; i < count; ++i) is_unique_ &= firsts[i] == at + i || (usable && usable[at + i] == 0);
    is_exact &= hashed.confirm(encoder_.keys(), at, count, firsts);
  });
  if (usable == nullptr && is_unique_) return is_exact;
  representatives_ = Buffer<Index>(table.size() + 1, kNoIndex);
  for (size_t id = 0; id < table.size(); ++id) {
    const Index row = table.first_positions()[id];
    if (usable == nullptr || usable[row] != 0) representatives_[id] = row;
  }
  return is_exact;
} catch (const KeyEncoder::Stray&) {
  return false;
}

bool KeyIndex::may_find(std::span<const Reader> keys, size_t begin, size_t count) const {
  for (size_t key = 0; key < keys.size(); ++key) {
    if (~lengths_[key] != 0 && (keys[key].lengths(begin, count) & lengths_[key]) == 0) return false;
  }
  return true;
}

void KeyIndex::find(std::span<const Reader> keys, size_t begin, size_t end, Index* rows) const {
  const Buffer<Word> room(encoder_.width() * kBlockRows);
  const Reader representatives(Vector(representatives_), Lane::Int);
  const Index absent = representatives_.empty() ? kNoIndex : representatives_.size() - 1;
  for_blocks(begin, end, [&, words = room.data()](size_t at, size_t count) {
    Index* found = rows + (at - begin);
    if (!may_find(keys, at, count)) return static_cast<void>(std::fill_n(found, count, kNoIndex));
    Bool fits[kBlockRows];
    Index ids[kBlockRows];
    if (!table_ && encoder_.encode_other_dense(keys[0], at, count, ids)) {
      if (representatives_.size() * sizeof(Index) > kNearBytes)
        return static_cast<void>(representatives.gather(ids, count, false, {found}));
      // The index is in cache, so the next block's keys load meanwhile.
      return for_keys(
          ids, count, [=, of_key = representatives_.data()](size_t i, Index key) { found[i] = of_key[key]; },
          [upcoming = keys[0].address(at + count)](size_t i) {
            __builtin_prefetch(upcoming + i * sizeof(Index));
          });
    }
    std::fill_n(fits, count, 1);
    encoder_.encode_other(keys, at, count, words, fits);
    if (table_) table_->find(words, count, ids, keys[0].address(at + count));
    vectorized(
        [=, hashed = table_.has_value(), fit = +fits, id = +ids, to = absent == kNoIndex ? found : ids] {
          for (size_t i = 0; i < count; ++i) {
            const Index number = hashed ? std::min(id[i], absent) : static_cast<Index>(words[i]);
            to[i] = fit[i] != 0 ? number : absent;
          }
        });
    if (absent != kNoIndex) representatives.gather(ids, count, false, {found});
    if (hashed_) hashed_->confirm(keys, at, count, found);
  });
}

std::string KeyIndex::describe() const { return table_ ? "a hash table" : "a direct index"; }

}  // namespace shoal
