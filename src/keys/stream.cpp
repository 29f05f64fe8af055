// The groupings that leave rows where they are, as one piece.

#include <atomic>

#include "core/errors.h"
#include "core/simd.h"
#include "core/threads.h"
#include "keys/key_table.h"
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

class Direct final : public Grouping {
 public:
  explicit Direct(KeyEncoder keys)
      : keys_(std::move(keys)), slot_of_group_(keys_.range()), first_rows_(keys_.range()) {
    const size_t groups = find_first_rows();
    first_rows_.truncate(groups);
    pieces_ = {{.end = keys_.rows(),
                .groups = groups,
                .slots = keys_.range(),
                .slot_of_group = {slot_of_group_.data(), groups}}};
  }

  std::string describe() const override {
    return fmt::format("stream, because the keys span only {}, which index the groups directly",
                       counted(static_cast<int64_t>(keys_.range()), "value"));
  }
  Slots slots(const Piece& piece, size_t begin, size_t count, Index* room) const override {
    return {.of_row = keys_.encode_dense(begin, count, room),
            .uniform = piece.groups == 1,
            .upcoming = {keys_.first_key().address(begin + count)}};
  }

  Buffer<Index> first_rows() const override { return first_rows_; }

 private:
  // New groups soon get rare, so ever longer stretches are searched in parallel for rows of unseen slots.
  size_t find_first_rows() {
    const size_t rows = keys_.rows();
    const Buffer<Bool> seen(keys_.range(), 0);
    size_t groups = 0;
    const size_t step = std::max<size_t>(tuning.morsel_rows / 8, 1);
    for (size_t done = 0, stretch = 0; done < rows && groups < seen.size(); done += stretch) {
      stretch = std::min(std::clamp(done / 2, step, 128 * step), rows - done);
      std::vector<Buffer<std::pair<Index, Index>>> candidates((stretch + step - 1) / step);
      parallel_ranges(stretch, step, [&](size_t begin, size_t end) {
        std::pair<Index, Index> found[kMorselRows / 8];
        size_t size = 0;
        Index room[kBlockRows];
        for_blocks(done + begin, done + end, [&, known = seen.data()](size_t at, size_t count) {
          const Index* slots = keys_.encode_dense(at, count, room);
          Bool all_known = 1;
          for (size_t i = 0; i < count; ++i) all_known &= known[slots[i]];
          for (size_t i = 0; all_known == 0 && i < count; ++i) {
            found[size] = {at + i, slots[i]};
            size += 1 - known[slots[i]];
          }
        });
        if (size > 0) candidates[begin / step] = Buffer<std::pair<Index, Index>>::copy_of({found, size});
      });
      for (const auto& found : candidates) {
        for (const auto& [row, slot] : found) {
          first_rows_[groups] = row;  // one past the end lands in the slack
          slot_of_group_[groups] = slot;
          groups += 1 - std::exchange(seen[slot], 1);
        }
      }
    }
    return groups;
  }

  KeyEncoder keys_;
  Buffer<Index> slot_of_group_;
  Buffer<Index> first_rows_;
};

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
  constexpr size_t kMostGroups = 1 << 16;
  const size_t rows = keys.rows();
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
      table.insert(words.data(), count, at, ids);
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
