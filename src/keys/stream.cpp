// The groupings that leave rows where they are, as one piece.

#include <atomic>

#include "core/bits.h"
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

/// Slots in the order in which they first come, with those rows.
class Newcomers {
 public:
  explicit Newcomers(Buffer<Bool> is_unseen)
      : is_unseen_(std::move(is_unseen)), slots_(is_unseen_.size()), rows_(is_unseen_.size()) {}

  size_t size() const { return size_; }
  Buffer<Index> slots() const { return {slots_, size_}; }
  Buffer<Index> rows() const { return {rows_, size_}; }

  /// An empty list, of the slots that this one lacks.
  Newcomers sequel() const { return Newcomers(Buffer<Bool>::copy_of(is_unseen_)); }

  void search(const KeyEncoder& keys, size_t begin, size_t end) {
    Index room[kBlockRows];
    for_blocks(begin, end, [&](size_t at, size_t count) {
      const std::span places = add(keys.encode_dense(at, count, room), count);
      for (Index& place : places) place += at;
    });
  }

  void append(const Newcomers& later) {
    for_blocks(0, later.size_, [&](size_t at, size_t count) {
      const std::span places = add(&later.slots_[at], count);
      gather(sizeof(Index), &later.rows_[at], places.data(), places.size(), places.data());
    });
  }

 private:
  // Gives the new ones' places in the block, which are to be turned into rows.
  std::span<Index> add(const Index* slots, size_t count) {
    Bool is_new[kBlockRows];
    for_keys(slots, count, [flags = +is_new, unseen = is_unseen_.data()](size_t i, Index slot) {
      flags[i] = std::exchange(unseen[slot], 0);
    });
    const std::span places(&rows_[size_], list_set(is_new, count, 0, &rows_[size_]));
    gather(sizeof(Index), slots, places.data(), places.size(), &slots_[size_]);
    size_ += places.size();
    return places;
  }

  Buffer<Bool> is_unseen_;
  Buffer<Index> slots_;
  Buffer<Index> rows_;
  size_t size_ = 0;
};

// Ever longer stretches are searched, until no slot is missing. Shuffled keys take a dozen rows per slot.
Newcomers find_newcomers(const KeyEncoder& keys) {
  Newcomers all(Buffer<Bool>(keys.range(), 1));
  for (size_t done = 0, stretch = 0; done < keys.rows() && all.size() < keys.range() - keys.unused();
       done += stretch) {
    stretch = std::min<size_t>(std::max<size_t>(12 * keys.range(), done / 2), keys.rows() - done);
    const size_t stripes =
        std::clamp<size_t>(stretch / std::max<size_t>(tuning.stripe_rows, 2 * keys.range()), 1, threads());
    std::vector<Newcomers> later;
    while (later.size() + 1 < stripes) later.push_back(all.sequel());
    parallel_for(stripes, [&](size_t stripe) {
      (stripe == 0 ? all : later[stripe - 1])
          .search(keys, done + stretch * stripe / stripes, done + stretch * (stripe + 1) / stripes);
    });
    for (const Newcomers& each : later) all.append(each);
  }
  return all;
}

class Direct final : public Grouping {
 public:
  explicit Direct(KeyEncoder keys) : keys_(std::move(keys)) {
    const Newcomers found = find_newcomers(keys_);
    slot_of_group_ = found.slots();
    first_rows_ = found.rows();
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
