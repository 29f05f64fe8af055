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

}  // namespace

// Words that only rise, or only fall, cannot come back to a key. Other data shows both within a block.
GroupingPtr group_by_runs(const KeyEncoder& keys, bool clustered) {
  const size_t rows = keys.rows();
  const Buffer<Bool> changes(rows);
  const bool is_dense = keys.range() > 0 && keys.range() <= kNoIndex;
  std::atomic<uint8_t> directions = 0;
  auto hopeless = [&] { return !clustered && directions == kBoth; };
  parallel_ranges(rows, tuning.morsel_rows, [&](size_t begin, size_t end) {
    if (hopeless()) return;
    const Buffer<Word> words(keys.width() * kBlockRows);
    for (size_t at = std::max<size_t>(begin, 1); at < end && !hopeless(); at += kBlockRows - 1) {
      const size_t count = std::min(kBlockRows - 1, end - at);
      Index room[kBlockRows];
      if (!is_dense) keys.encode(at - 1, count + 1, words.data());
      const uint8_t found =
          is_dense ? flag_changes(keys.encode_dense(at - 1, count + 1, room), 1, count, &changes[at])
                   : flag_changes(words.data(), keys.width(), count, &changes[at]);
      if ((directions & found) != found) directions |= found;
    }
  });
  if (hopeless()) return nullptr;
  if (rows > 0) changes[0] = 1;
  return std::make_shared<Runs>(
      positions_of(changes.data(), rows), rows,
      clustered ? "the table is known to have equal keys side by side" : "the keys are sorted");
}

GroupingPtr group_each_row(size_t rows) {
  const Buffer<Index> starts(rows);
  parallel_ranges(rows, kMorselRows, [&](size_t begin, size_t end) {
    vectorized([=, all = starts.data()] { std::iota(all + begin, all + end, static_cast<Index>(begin)); });
  });
  return std::make_shared<Runs>(starts, rows, "every row turned out to have keys of its own");
}

}  // namespace shoal
