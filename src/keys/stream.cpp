// The groupings that leave rows where they are, as one piece.

#include <atomic>

#include "core/errors.h"
#include "core/simd.h"
#include "core/threads.h"
#include "keys/key_table.h"
#include "keys/sort_words.h"
#include "keys/strategies.h"

namespace shoal {
namespace {

class Whole final : public Grouping {
 public:
  explicit Whole(size_t rows) { pieces_ = {{.end = rows, .groups = 1, .slots = 1}}; }

  std::string describe() const override { return "stream, because all rows are one group"; }
  Slots slots(const Piece&, size_t, size_t, Index*) const override { return Slots::first(); }
  Buffer<Index> first_rows() const override { return {size_t{1}, Index{0}}; }
};

void lower_first_rows(const Index* slots, size_t count, Index row, Index* first_of_slot) {
#pragma GCC unroll 4
  for (size_t i = 0; i < count; ++i) {
    const std::atomic_ref first(first_of_slot[slots[i]]);
    for (Index known = first.load(std::memory_order_relaxed); row + i < known;) [[unlikely]] {
      if (first.compare_exchange_weak(known, row + i, std::memory_order_relaxed)) break;
    }
  }
}

// Each slot's first row, or kNoIndex. Most are among the first few rows per slot, which are simply stored,
// backward. Ever longer stretches are then searched in parallel for the rest.
Buffer<Index> find_first_rows(const KeyEncoder& keys) {
  constexpr size_t kRowsPerSlot = 4;
  Buffer<Index> first_of_slot(keys.range(), kNoIndex);
  size_t done = std::min<size_t>(keys.rows(), kRowsPerSlot * keys.range());
  for (size_t end = done, count = 0; end > 0; end -= count) {
    Index room[kBlockRows];
    count = std::min(end, tuning.block_rows);
    const Index* slots = keys.encode_dense(end - count, count, room);
    Index* first = first_of_slot.data();
#pragma GCC unroll 4
    for (size_t i = count; i-- > 0;) first[slots[i]] = end - count + i;
  }
  for (size_t stretch = 0;
       done < keys.rows() &&
       std::find(first_of_slot.begin() + keys.unused(), first_of_slot.end(), kNoIndex) != first_of_slot.end();
       done += stretch) {
    stretch = std::min(std::max(2 * done, tuning.block_rows), keys.rows() - done);
    parallel_ranges(stretch, tuning.morsel_rows, [&](size_t begin, size_t end) {
      Index room[kBlockRows];
      for_blocks(done + begin, done + end, [&](size_t at, size_t count) {
        lower_first_rows(keys.encode_dense(at, count, room), count, at, first_of_slot.data());
      });
    });
  }
  return first_of_slot;
}

class Direct final : public Grouping {
 public:
  explicit Direct(KeyEncoder keys) : keys_(std::move(keys)) {
    order_groups(find_first_rows(keys_));
    pieces_ = {{.end = keys_.rows(),
                .groups = first_rows_.size(),
                .slots = keys_.range(),
                .slot_of_group = slot_of_group_}};
  }

  std::string describe() const override {
    return fmt::format("stream, because the keys span only {}, which index the groups directly",
                       counted(static_cast<int64_t>(keys_.range()), "value"));
  }
  Slots slots(const Piece& piece, size_t begin, size_t count, Index* room) const override {
    const std::vector<Reader>& keys = keys_.keys();
    return {.of_row = keys_.encode_dense(begin, count, room),
            .uniform = piece.groups == 1,
            .upcoming = {keys.front().address(begin + count),
                         keys.size() > 1 ? keys.back().address(begin + count) : nullptr}};
  }

  Buffer<Index> first_rows() const override { return first_rows_; }

  Buffer<Index> groups_of(std::span<const Index> rows) const override {
    const KeyEncoder keys = keys_.of_rows(rows);
    const Buffer<Index> of_slot = group_of_slot(pieces_[0]);
    Buffer<Index> groups(rows.size());
    parallel_ranges(rows.size(), kMorselRows, [&](size_t begin, size_t end) {
      for_blocks(begin, end, [&](size_t at, size_t count) {
        gather(sizeof(Index), of_slot.data(), keys.encode_dense(at, count, &groups[at]), count, &groups[at]);
      });
    });
    return groups;
  }

 private:
  void order_groups(const Buffer<Index>& first_of_slot) {
    constexpr int kSlotBits = 32;
    const Buffer<Word> room(2 * first_of_slot.size());
    Word* words = room.data();
    size_t groups = 0;
    Word rows_seen = 0;
    for (Word slot = 0; slot < first_of_slot.size(); ++slot) {
      if (first_of_slot[slot] == kNoIndex) continue;
      words[groups++] = Word{first_of_slot[slot]} << kSlotBits | slot;
      rows_seen |= first_of_slot[slot];
    }
    sort_words({words, groups}, kSlotBits, kSlotBits + std::bit_width(rows_seen), words + groups);
    first_rows_ = Buffer<Index>(groups);
    slot_of_group_ = Buffer<Index>(groups);
    vectorized([=, rows = first_rows_.data(), slots = slot_of_group_.data()] {
      for (size_t group = 0; group < groups; ++group) rows[group] = words[group] >> kSlotBits;
      for (size_t group = 0; group < groups; ++group) slots[group] = words[group];
    });
  }

  KeyEncoder keys_;
  Buffer<Index> slot_of_group_;
  Buffer<Index> first_rows_;
};

constexpr size_t kMostGroups = 1 << 16;

// Among n rows of g groups, at least about n^2 / 2g repeat a key. Looking saves a listing that would fail.
bool seems_too_many(const KeyEncoder& keys) {
  const KeySample sample(keys);
  return 5 * (sample.rows - sample.table.size()) * kMostGroups < 2 * sample.rows * sample.rows;
}

class Listed final : public Grouping {
 public:
  Listed(Buffer<uint16_t> group_of_row, Buffer<Index> first_rows)
      : group_of_row_(std::move(group_of_row)), first_rows_(std::move(first_rows)) {
    pieces_ = {{.end = group_of_row_.size(), .groups = first_rows_.size(), .slots = first_rows_.size()}};
  }

  std::string describe() const override { return "stream, because the states of so few groups fit in cache"; }
  Slots slots(const Piece& piece, size_t begin, size_t count, Index* room) const override {
    if (piece.groups == 1) return Slots::first();
    vectorized([=, groups = &group_of_row_[begin]] { std::copy_n(groups, count, room); });
    return {room};
  }
  Buffer<Index> first_rows() const override { return first_rows_; }

 private:
  Buffer<uint16_t> group_of_row_;
  Buffer<Index> first_rows_;
};

}  // namespace

GroupingPtr group_whole(size_t rows) { return std::make_shared<Whole>(rows); }

GroupingPtr group_directly(KeyEncoder keys) { return std::make_shared<Direct>(std::move(keys)); }

// Each stripe numbers its own keys. Merging the stripes in order then numbers all by first appearance.
GroupingPtr group_by_listing(const KeyEncoder& keys) {
  const size_t rows = keys.rows();
  if (rows > 2 * kMostGroups && seems_too_many(keys)) return nullptr;
  const size_t step = std::max(tuning.stripe_rows, rows / (2 * static_cast<size_t>(threads())) + 1);
  std::vector<KeyTable> tables((rows + step - 1) / step, KeyTable(keys.width()));
  const Buffer<uint16_t> group_of_row(rows);
  std::atomic<bool> too_many = false;
  parallel_ranges(rows, step, [&](size_t begin, size_t end) {
    KeyTable& table = tables[begin / step];
    const Buffer<Word> words(keys.width() * kBlockRows);
    Index ids[kBlockRows];
    for (size_t at = begin; at < end && !too_many; at += kBlockRows) {
      const size_t count = std::min(kBlockRows, end - at);
      keys.encode(at, count, words.data());
      table.insert(words.data(), count, at, ids, keys.keys()[0].address(at + count));
      vectorized([=, from = +ids, to = &group_of_row[at]] { std::copy_n(from, count, to); });
      if (table.size() > kMostGroups) too_many = true;
    }
  });
  if (too_many) return nullptr;
  if (tables.size() == 1)
    return std::make_shared<Listed>(group_of_row, Buffer<Index>::copy_of(tables[0].first_positions()));

  KeyTable merged(keys.width());
  std::vector<Buffer<Index>> renumbered;
  std::vector<Index> first_rows;
  for (const KeyTable& table : tables) {
    const Buffer<Index>& ids = renumbered.emplace_back(table.size());
    merged.insert(table.keys(), table.size(), 0, ids.data());
    if (merged.size() > kMostGroups) return nullptr;
    for (const Index id : merged.first_positions().subspan(first_rows.size()))
      first_rows.push_back(table.first_positions()[id]);
  }
  parallel_ranges(rows, step, [&](size_t begin, size_t end) {
    const Index* ids = renumbered[begin / step].data();
    for (uint16_t& group : std::span(group_of_row).subspan(begin, begin == 0 ? 0 : end - begin))
      group = ids[group];
  });
  return std::make_shared<Listed>(group_of_row, Buffer<Index>::copy_of(first_rows));
}

}  // namespace shoal
