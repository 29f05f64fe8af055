#pragma once

#include "keys/encoder.h"
#include "keys/partition.h"
#include "verbs/join/matches.h"

namespace shoal {

/// An inequality in the one form `right < left`, or `right <= left`, on integers that order as the values do.
struct Bound {
  Buffer<Int> left;
  Buffer<Int> right;
  bool is_strict = false;
  bool is_flipped = false;

  bool holds(Int right_value, Int left_value) const {
    return is_strict ? right_value < left_value : right_value <= left_value;
  }
};

/// Finds the right rows that meet a left row's inequalities, without comparing all pairs.
///
/// Within each equality key, the right rows are sorted by the first inequality, so that the rows which meet
/// it are a prefix that a search finds. That prefix is walked backward, closest row first, skipping the
/// stretches in which no row can meet the second inequality.
class SortedRight {
 public:
  SortedRight(const MatchRequest& request, const Matches& equal);

  /// Where the right rows do not fit the cache, puts the left rows into an order in which each stretch needs
  /// only some of them. All left rows are then known by their places in that order.
  std::optional<Partition> arrange_left();

  /// Calls `visit(row, low, high)` with the prefix of each left row of `[begin, end)`.
  template <class Visit>
  void each_prefix(size_t begin, size_t end, Visit visit) const {
    Index lows[kBlockRows];
    Index highs[kBlockRows];
    for_blocks(begin, end, [&](size_t at, size_t count) {
      find_prefixes(at, count, lows, highs);
      for (size_t i = 0; i < count; ++i) visit(at + i, lows[i], highs[i]);
    });
  }

  bool all_of_prefix_match() const { return bounds_.size() == 1; }

  bool has_two_bounds() const { return bounds_.size() == 2; }

  /// The prefixes of one block of left rows.
  void find_prefixes(size_t begin, size_t count, Index* lows, Index* highs) const;

  static constexpr size_t kFew = 8;

  /// Whether one of the closest few rows meets the second of two bounds cannot be predicted, so this tests
  /// them without a branch. For each left row it writes kFew `pairs`, the left row above the right one, and a
  /// bit for each that `meets` the bound. Shortens the prefixes to what is left to search.
  void test_closest(size_t begin, size_t count, const Index* lows, Index* highs, Word* pairs,
                    uint8_t* meets) const;

  /// Calls `visit(right_row)` for the left row's matches, closest first, for as long as it returns true.
  template <class Visit>
  void each_match(size_t row, size_t low, size_t high, Visit visit) const {
    while (high > low) {
      if (bounds_.size() > 1) {
        const Bound& second = bounds_[1];
        if (!second.holds(least_so_far_[high - 1], second.left[row])) return;
        if (!second.holds(second.right[high - 1], second.left[row])) {
          high -= hopeless_stretch(high, second.left[row]);
          continue;
        }
      }
      --high;
      auto holds = [&](const Bound& bound) { return bound.holds(bound.right[high], bound.left[row]); };
      if ((bounds_.size() <= 2 || std::all_of(bounds_.begin() + 2, bounds_.end(), holds)) &&
          !visit(rows_[high]))
        return;
    }
  }

 private:
  void sort(const Matches& equal, const Buffer<Bool>& usable);
  void make_buckets();
  void summarize_second();
  size_t hopeless_stretch(size_t end, Int left) const;

  struct Scale {
    Float least;
    Float buckets_per_step;
    Float last_bucket;

    // Rounding never reverses an order, so neither does this.
    Index bucket_of(Int value) const {
      const Float place = (static_cast<Float>(value) - least) * buckets_per_step;
      return static_cast<Index>(std::min(std::max(place, 0.0), last_bucket));
    }
  };

  std::vector<Bound> bounds_;
  Buffer<Index> lists_;
  Buffer<Index> starts_;
  Buffer<Index> rows_;
  Buffer<Scale> scales_;
  Buffer<Index> bucket_starts_;
  Buffer<Int> least_so_far_;
  std::vector<Buffer<Int>> least_of_stretch_;
};

}  // namespace shoal
