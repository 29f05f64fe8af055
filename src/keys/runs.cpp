// The grouping of rows whose equal keys are already adjacent.

#include <atomic>
#include <numeric>

#include "core/bits.h"
#include "core/simd.h"
#include "core/threads.h"
#include "keys/strategies.h"

namespace shoal {
namespace {

class Runs final : public Grouping {
 public:
  Runs(Buffer<Index> starts, size_t rows, const char* reason) : starts_(std::move(starts)), reason_(reason) {
    for (const Index* first = starts_.begin(); first != starts_.end();) {
      const Index* last =
          std::lower_bound(first + 1, static_cast<const Index*>(starts_.end()), *first + tuning.piece_rows);
      const auto groups = static_cast<size_t>(last - first);
      pieces_.push_back({.begin = *first,
                         .end = last == starts_.end() ? rows : *last,
                         .first_group = static_cast<size_t>(first - starts_.begin()),
                         .groups = groups,
                         .slots = groups});
      first = last;
    }
  }

  Strategy strategy() const override { return Strategy::Runs; }
  std::string describe() const override { return std::string("runs, because ") + reason_; }

  Slots slots(const Piece& piece, size_t begin, size_t count, Index* room) const override {
    const Index* first = &starts_[piece.first_group];
    const Index* last = first + piece.groups;
    const Index* next = std::upper_bound(first, last, begin);
    const Index slot = next - first - 1;
    if (next == last || *next >= begin + count) {
      std::fill_n(room, count, slot);
      return {room, true};
    }
    if (piece.groups == piece.rows()) {
      vectorized([=] { std::iota(room, room + count, slot); });
      return {room};
    }
    vectorized([=, starts = std::span(next, std::lower_bound(next, last, begin + count))] {
      // Most runs are written in one step, which the next one partly overwrites.
      constexpr size_t kStep = 16;
      Index own = slot;
      size_t at = 0;
      for (const Index start : starts) {
        const size_t end = start - begin;
        if (end - at <= kStep && at + kStep <= count) {
          std::fill_n(room + at, kStep, own++);
        } else {
          std::fill(room + at, room + end, own++);
        }
        at = end;
      }
      std::fill(room + at, room + count, own);
    });
    return {.of_row = room, .in_runs = true};
  }

  Buffer<Index> first_rows() const override { return starts_; }

 private:
  Buffer<Index> starts_;
  const char* reason_;
};

enum Direction : uint8_t { kRises = 1, kFalls = 2, kBoth = 3 };

// Flags the rows whose key differs from the one before, which `words` starts with.
template <class Key>
uint8_t flag_changes(const Key* words, size_t width, size_t count, Bool* changes) {
  if (width > 1) {
    uint8_t directions = 0;
    for (size_t i = 0; i < count; ++i) {
      const Key* before = words + i * width;
      const auto [a, b] = std::mismatch(before, before + width, before + width);
      changes[i] = a != before + width;
      if (changes[i] != 0) directions |= *a < *b ? kRises : kFalls;
    }
    return directions;
  }
  return vectorized([=] {
    Key rises = 0;
    Key falls = 0;
    for (size_t i = 0; i < count; ++i) {
      changes[i] = words[i] != words[i + 1];
      rises |= Key{words[i] < words[i + 1]};
      falls |= Key{words[i] > words[i + 1]};
    }
    return static_cast<uint8_t>(rises * kRises | falls * kFalls);
  });
}

// Keys that only rise, or only fall, cannot come back. Other data shows both within a block.
// `flag(at, count, room, changes)` compares some rows with the ones before, in a block of `width` words each.
GroupingPtr find_runs(size_t rows, size_t width, bool clustered,
                      const std::function<uint8_t(size_t, size_t, Word*, Bool*)>& flag) {
  const Buffer<Bool> changes(rows);
  std::atomic<uint8_t> directions = 0;
  auto hopeless = [&] { return !clustered && directions == kBoth; };
  auto search = [&](size_t begin, size_t end) {
    const Buffer<Word> room(width * kBlockRows);
    for (size_t at = std::max<size_t>(begin, 1); at < end && !hopeless(); at += kBlockRows - 1) {
      const uint8_t found = flag(at, std::min(kBlockRows - 1, end - at), room.data(), &changes[at]);
      if ((directions & found) != found) directions |= found;
    }
  };
  constexpr size_t kGlance = 32;
  search(0, std::min(rows, kGlance));
  if (!hopeless()) parallel_ranges(rows, tuning.morsel_rows, search);
  if (hopeless()) return nullptr;
  if (rows > 0) changes[0] = 1;
  return std::make_shared<Runs>(
      positions_of(changes.data(), rows), rows,
      clustered ? "the table is known to have equal keys side by side" : "the keys are sorted");
}

}  // namespace

GroupingPtr group_by_runs(const KeyEncoder& keys, bool clustered) {
  const bool is_dense = keys.range() > 0 && keys.range() <= kNoIndex;
  return find_runs(
      keys.rows(), keys.width(), clustered, [&](size_t at, size_t count, Word* room, Bool* changes) {
        if (is_dense)
          return flag_changes(keys.encode_dense(at - 1, count + 1, reinterpret_cast<Index*>(room)), 1, count,
                              changes);
        keys.encode(at - 1, count + 1, room);
        return flag_changes(room, keys.width(), count, changes);
      });
}

bool is_plain_integer(const std::vector<Reader>& keys) {
  return keys.size() == 1 && !keys[0].nullable() &&
         (keys[0].storage() == Storage::I32 || keys[0].storage() == Storage::I64);
}

GroupingPtr group_by_runs(const Reader& key, bool clustered) {
  return find_runs(key.size(), 1, clustered, [&](size_t at, size_t count, Word* room, Bool* changes) {
    const Values values = key.stored(at - 1, count + 1, {room});
    return key.storage() == Storage::I32 ? flag_changes(values.as<int32_t>(), 1, count, changes)
                                         : flag_changes(values.as<Int>(), 1, count, changes);
  });
}

GroupingPtr group_each_row(size_t rows) {
  const Buffer<Index> starts(rows);
  parallel_ranges(rows, kMorselRows, [&](size_t begin, size_t end) {
    vectorized([=, all = starts.data()] { std::iota(all + begin, all + end, static_cast<Index>(begin)); });
  });
  return std::make_shared<Runs>(starts, rows, "every row turned out to have keys of its own");
}

}  // namespace shoal
