// Matches inequalities without comparing all pairs.
//
// Within each equality key, the right rows are sorted by the first inequality, so that the rows which meet
// it are a prefix that a binary search finds. That prefix is walked backward, closest row first, skipping
// the stretches in which no row can meet the second inequality.

#include <atomic>
#include <numeric>

#include "core/bits.h"
#include "core/simd.h"
#include "core/threads.h"
#include "exec/trace.h"
#include "functions/scalar/elementwise.h"
#include "keys/sort_words.h"
#include "verbs/join/matches.h"

namespace shoal {
namespace {

constexpr size_t kFanOut = 16;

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

// Text and wide numbers become their ranks among both sides' values.
Bound make_bound(const Frame& left, const Frame& right, const JoinCondition& condition,
                 Buffer<Bool>& left_usable, Buffer<Bool>& right_usable) {
  Column a = condition.left_values;
  Column b = condition.right_values;
  const bool shares_order = Type(a->type()).is_ordered_dictionary() && a->type()->Equals(*b->type());
  if (!shares_order) {
    a = convert_column(a, condition.type);
    b = convert_column(b, condition.type);
  }
  check_size("The two tables together", left.rows() + right.rows(), 0);
  const Frame both({{"value", chain({a, b})}}, left.rows() + right.rows());
  Evaluation evaluation(both);
  const Term value = evaluation.bind(col("value"));
  Term key = as_key(value);
  if (key->type.lane != Lane::Int) key = evaluation.bind(call("dense_rank", {col("value")}));
  if (value->type.is(Family::Float)) key = mask(key, is_true(compare(Comparison::Equal, value, value)));
  const Comparison comparison = condition.comparison;
  Bound bound{.is_strict = comparison == Comparison::Less || comparison == Comparison::Greater,
              .is_flipped = comparison == Comparison::Less || comparison == Comparison::LessEqual};
  key = elementwise<Int>({"flip", arrow::int64(), {key}},
                         [flip = bound.is_flipped ? ~Int{0} : 0](Int x) { return x ^ flip; });
  const Vector keys = evaluation.vectors({key}, Level::Row)[0];
  bound.left = Buffer<Int>(keys.memory(), left.rows());
  bound.right = Buffer<Int>::copy_of({keys.data<Int>() + left.rows(), right.rows()});
  if (const Bool* valid = keys.values().valid) {
    both_valid(left_usable.data(), valid, left.rows(), left_usable.data());
    both_valid(right_usable.data(), valid + left.rows(), right.rows(), right_usable.data());
  }
  return bound;
}

template <class T>
Buffer<T> picked(const Buffer<T>& values, const Buffer<Index>& rows) {
  Buffer<T> result(rows.size());
  gather(sizeof(T), values.data(), rows.data(), rows.size(), result.data());
  return result;
}

class SortedRight {
 public:
  SortedRight(const MatchRequest& request, Matches equal)
      : lists_(equal.lists), left_usable_(request.left.rows(), 1) {
    const size_t rows = request.right.rows();
    Buffer<Bool> usable(rows, 1);
    for (const JoinCondition& condition : request.conditions.inequalities) {
      bounds_.push_back(make_bound(request.left, request.right, condition, left_usable_, usable));
    }
    sort(equal, usable);
    for (Bound& bound : bounds_) bound.right = picked(bound.right, rows_);
    make_buckets();
    if (bounds_.size() > 1) summarize_second();
  }

  /// For a block of left rows, where their keys' rows start, and where those that meet the first bound end.
  /// The searches advance together, so that their cache misses overlap.
  void find_prefixes(size_t begin, size_t count, Index* lows, Index* highs) const {
    Index lengths[kBlockRows];
    Index longest = 0;
    const Int* left = &bounds_[0].left[begin];
    const Index* buckets[kBlockRows];
    for (size_t i = 0; i < count; ++i) {
      static constexpr Index kNowhere[2] = {};
      const Index list = left_usable_[begin + i] != 0 ? lists_[begin + i] : kNoIndex;
      lows[i] = list == kNoIndex ? 0 : starts_[list];
      buckets[i] = list == kNoIndex ? kNowhere : &bucket_starts_[bucket_of(list, left[i])];
      __builtin_prefetch(buckets[i]);
    }
    for (size_t i = 0; i < count; ++i) {
      highs[i] = buckets[i][0];
      lengths[i] = buckets[i][1] - buckets[i][0];
      longest = std::max(longest, lengths[i]);
    }
    const Int* right = bounds_[0].right.data();
    for (const bool is_strict = bounds_[0].is_strict; longest > 0; longest /= 2) {
      Int middles[kBlockRows];
      for (size_t i = 0; i < count; ++i)
        middles[i] = right[highs[i] + lengths[i] / 2];  // an empty range reads the slack
      vectorized([=, middle = +middles, length = +lengths] {
        for (size_t i = 0; i < count; ++i) {
          const Index half = length[i] / 2;
          const bool after = (length[i] > 0) & (is_strict ? middle[i] < left[i] : middle[i] <= left[i]);
          highs[i] += after ? half + 1 : 0;
          length[i] = after ? length[i] - half - 1 : half;
        }
      });
    }
    for (size_t i = 0; i < count; ++i) {
      const size_t last = std::max<Index>(highs[i], 1) - 1;
      __builtin_prefetch(&rows_[last]);
      if (bounds_.size() > 1) __builtin_prefetch(&least_so_far_[last]);
      if (bounds_.size() > 1) __builtin_prefetch(&bounds_[1].right[last]);
    }
  }

  bool all_of_prefix_match() const { return bounds_.size() == 1; }

  /// Whether one of the closest few rows meets a second bound cannot be predicted, so this calls
  /// `visit(right_row, is_match)` for all of them. Returns where the rest of the prefix ends.
  template <class Visit>
  size_t each_of_closest(size_t row, size_t low, size_t high, Visit visit) const {
    constexpr size_t kFew = 6;
    if (bounds_.size() != 2 || high - low < kFew) return high;
    const Bound& second = bounds_[1];
    Index rows[kFew];
    bool meets[kFew];
    for (size_t i = 0; i < kFew; ++i) {
      rows[i] = rows_[high - kFew + i];
      meets[i] = second.holds(second.right[high - kFew + i], second.left[row]);
    }
    for (size_t i = 0; i < kFew; ++i) visit(rows[i], meets[i]);
    return high - kFew;
  }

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
  // Of equal values, the closest is the last row looking backward, and the first looking forward.
  void sort(const Matches& equal, const Buffer<Bool>& usable) {
    const size_t rows = usable.size();
    const size_t lists = equal.right ? equal.right->starts.size() - 1 : rows;
    const Buffer<Index> list_of(rows, lists);
    for (Index list = 0; list < lists; ++list) {
      for (const Index row : std::span(equal.rows_of(list), equal.size_of(list)))
        list_of[row] = usable[row] != 0 ? list : lists;
    }
    std::vector<SortKey> keys = {{{bounds_[0].right.data()}}};
    const Buffer<Int> numbers(bounds_[0].is_flipped ? rows : 0);
    std::iota(numbers.begin(), numbers.end(), 0);
    if (bounds_[0].is_flipped) keys.push_back({{numbers.data()}, Lane::Int, true});
    const Arrangement sorted = order_rows(rows, list_of.data(), lists + 1, keys);
    starts_ = sorted.starts;
    rows_ = sorted.rows;
  }

  // Each key's range of values is cut into as many equal buckets as it has rows, so that a search starts
  // close to its end, unless the values are very uneven.
  void make_buckets() {
    const Int* values = bounds_[0].right.data();
    scales_ = Buffer<Scale>(starts_.size() - 1);
    bucket_starts_ = Buffer<Index>(rows_.size() + 2 * scales_.size());
    parallel_ranges(scales_.size(), tuning.block_rows, [&](size_t first, size_t last) {
      for (size_t list = first; list < last; ++list) {
        const size_t begin = starts_[list];
        const size_t end = starts_[list + 1];
        const Int least = begin < end ? values[begin] : 0;
        const Float range = begin < end ? static_cast<Float>(values[end - 1]) - static_cast<Float>(least) : 0;
        scales_[list] = {static_cast<Float>(least), static_cast<Float>(end - begin) / (range + 1)};
        Index* starts = &bucket_starts_[begin + 2 * list];
        std::fill_n(starts, end - begin + 2, 0);
        for (size_t at = begin; at < end; ++at) ++bucket_starts_[bucket_of(list, values[at]) + 1];
        starts[0] = begin;
        std::partial_sum(starts, starts + end - begin + 2, starts);
      }
    });
  }

  // Rounding never reverses an order, so neither does this.
  size_t bucket_of(size_t list, Int value) const {
    const Float place = (static_cast<Float>(value) - scales_[list].least) * scales_[list].buckets_per_step;
    const auto rows = static_cast<Float>(starts_[list + 1] - starts_[list]);
    return starts_[list] + 2 * list + static_cast<Index>(std::min(std::max(place, 0.0), rows));
  }

  void summarize_second() {
    const Buffer<Int>& values = bounds_[1].right;
    least_so_far_ = Buffer<Int>(values.size());
    for (size_t list = 0; list + 1 < starts_.size(); ++list) {
      std::partial_sum(&values[starts_[list]], &values[starts_[list + 1]], &least_so_far_[starts_[list]],
                       std::ranges::min);
    }
    for (Buffer<Int> below = values; below.size() >= kFanOut; below = least_of_stretch_.back()) {
      const Buffer<Int>& level = least_of_stretch_.emplace_back(below.size() / kFanOut);
      for (size_t i = 0; i < level.size(); ++i)
        level[i] = std::ranges::min(std::span(&below[i * kFanOut], kFanOut));
    }
  }

  // The length of the longest aligned stretch that ends at `end` and fails the second bound throughout.
  size_t hopeless_stretch(size_t end, Int left) const {
    size_t length = 1;
    for (const Buffer<Int>& level : least_of_stretch_) {
      if (end % kFanOut != 0 || bounds_[1].holds(level[(end /= kFanOut) - 1], left)) break;
      length *= kFanOut;
    }
    return length;
  }

  struct Scale {
    Float least;
    Float buckets_per_step;
  };

  std::vector<Bound> bounds_;
  Buffer<Index> lists_;
  Buffer<Bool> left_usable_;
  Buffer<Index> starts_;
  Buffer<Index> rows_;
  Buffer<Scale> scales_;
  Buffer<Index> bucket_starts_;
  Buffer<Int> least_so_far_;
  std::vector<Buffer<Int>> least_of_stretch_;
};

// Calls `visit(row, low, high)` for the left rows of `[begin, end)`.
template <class Visit>
void each_prefix(const SortedRight& sorted, size_t begin, size_t end, Visit visit) {
  Index lows[kBlockRows];
  Index highs[kBlockRows];
  for_blocks(begin, end, [&](size_t at, size_t count) {
    sorted.find_prefixes(at, count, lows, highs);
    for (size_t i = 0; i < count; ++i) visit(at + i, lows[i], highs[i]);
  });
}

void drop_distant(const MatchRequest& request, const Expr& within, const Buffer<Index>& closest) {
  const JoinCondition& condition = request.conditions.inequalities[0];
  const Frame pairs({{"left", request.left[condition.left]},
                     {"right", take(request.right[condition.right], {closest, true})}},
                    closest.size());
  Evaluation evaluation(pairs);
  const Term too_far = blaming(within, [&] {
    Term a = decode(evaluation.graph.input(pairs["left"]));
    Term b = decode(evaluation.graph.input(pairs["right"]));
    Term limit = evaluation.bind(within);
    const bool is_time = a->type.is_temporal();
    if (!is_time && !a->type.is_number())
      fail_query("within needs numbers or times to measure, not {}.", a->type.name());
    const bool suits = limit->level == Level::Constant && !limit->nullable &&
                       (is_time ? limit->type.is(Family::Duration) : limit->type.is_number());
    if (!suits)
      fail_query("within must be {}.",
                 is_time ? "a duration here, such as duration(\"5m\")" : "a number here");
    // In 128 bits, no distance overflows.
    if (is_time) limit = convert(limit, decimal_type(0));
    if (is_time || a->type.is(Family::Integer)) {
      for (Term* side : {&a, &b})
        *side = (*side)->type.is(Family::Decimal) ? *side : convert(*side, decimal_type(0));
    }
    if (compare(Comparison::GreaterEqual, limit, evaluation.graph.constant(Int{0}))->value<Bool>() != 1)
      fail_query("within must be at least 0.");
    const bool looks_back =
        condition.comparison == Comparison::Greater || condition.comparison == Comparison::GreaterEqual;
    return negate(
        is_true(compare(Comparison::LessEqual, looks_back ? subtract(a, b) : subtract(b, a), limit)));
  });
  for (const Index row : evaluation.rows_where(too_far)) closest[row] = kNoIndex;
}

/// Lists the matches of all left rows, a morsel at a time.
class Collector {
 public:
  Collector(const MatchRequest& request, const SortedRight& sorted)
      : request_(request),
        sorted_(sorted),
        counts_(request.left.rows() + 1, 0),
        parts_(request.left.rows() / step_ + 1) {}

  // A morsel with many matches only counts them at first, so a result that cannot fit is refused unmade.
  GroupedRows collect() {
    const size_t rows = request_.left.rows();
    parallel_ranges(rows, step_, [&](size_t begin, size_t end) {
      if (!list(begin, end, kUsualMatches * step_)) count(begin, end);
    });
    refuse_if_too_many();
    parallel_ranges(rows, step_, [&](size_t begin, size_t end) {
      if (parts_[begin / step_].data() == nullptr)
        list(begin, end, std::accumulate(&counts_[begin], &counts_[end], size_t{0}));
    });
    std::exclusive_scan(counts_.begin(), counts_.end(), counts_.begin(), Index{0});
    return {counts_, joined(parts_)};
  }

 private:
  static constexpr size_t kUsualMatches = 8;

  bool list(size_t begin, size_t end, size_t most) {
    // The left row above the right one, so that one sort puts all of them in right order.
    const Buffer<Word> pairs(most + kFanOut);
    size_t size = 0;
    each_prefix(sorted_, begin, end, [&](size_t row, size_t low, size_t high) {
      if (size > most) return;
      const size_t before = size;
      auto add = [&](Index match, bool is_match = true) {
        pairs[size] = Word{row} << 32 | match;
        size += is_match ? 1 : 0;
        return size <= most;
      };
      sorted_.each_match(row, low, sorted_.each_of_closest(row, low, high, add),
                         [&](Index match) { return size <= most && add(match); });
      counts_[row] = size - before;
    });
    if (size > most) return false;
    // Short stretches sort faster, and may be cut between any two left rows.
    for (size_t row = begin, from = 0, to = 0; row < end; ++row) {
      to += counts_[row];
      if (to - from < kFanOut * 3 && row + 1 < end) continue;
      sort_words({&pairs[from], to - from});
      from = to;
    }
    const Buffer<Index>& part = parts_[begin / step_] = Buffer<Index>(size);
    vectorized([=, from = pairs.data(), to = part.data()] { std::copy_n(from, size, to); });
    total_ += size;
    return true;
  }

  void count(size_t begin, size_t end) {
    each_prefix(sorted_, begin, end, [&](size_t row, size_t low, size_t high) {
      Index found = sorted_.all_of_prefix_match() ? high - low : 0;
      if (!sorted_.all_of_prefix_match() && total_ <= most_pairs())
        sorted_.each_match(row, low, high, [&](Index) { return ++found, true; });
      total_ += counts_[row] = found;
    });
  }

  size_t most_pairs() const { return most_rows(request_.bytes_per_pair); }

  // With several inequalities, counting stops at the limit, and the key is blamed for the rows that meet one.
  void refuse_if_too_many() const {
    check_join_size(
        request_,
        sorted_.all_of_prefix_match() ? Wide{total_.load()} : Wide{std::min(total_.load(), most_pairs() + 1)},
        sorted_.all_of_prefix_match(), [&] {
          std::unordered_map<size_t, uint64_t> pairs_by_key;
          std::pair<Index, Wide> busiest(0, 0);
          each_prefix(sorted_, 0, request_.left.rows(), [&](size_t row, size_t low, size_t high) {
            if (high > low && (pairs_by_key[low] += high - low) > busiest.second)
              busiest = {row, pairs_by_key[low]};
          });
          return busiest;
        });
  }

  const MatchRequest& request_;
  const SortedRight& sorted_;
  size_t step_ = std::min(tuning.morsel_rows, 4 * kBlockRows);
  Buffer<Index> counts_;
  std::vector<Buffer<Index>> parts_;
  std::atomic<size_t> total_ = 0;
};

}  // namespace

Matches match_unequal(const MatchRequest& request) {
  const MatchRequest by_keys{request.left, request.right, request.conditions};
  const SortedRight sorted(request, match_equal(by_keys));
  note([] { return "inequalities matched by binary search in the sorted right rows"; });
  const size_t rows = request.left.rows();
  const JoinCondition& first = request.conditions.inequalities[0];
  Matches matches{.lists = Buffer<Index>(rows)};
  if (first.closest || request.any_match) {
    parallel_ranges(rows, tuning.morsel_rows, [&](size_t begin, size_t end) {
      each_prefix(sorted, begin, end, [&](size_t row, size_t low, size_t high) {
        matches.lists[row] = kNoIndex;
        sorted.each_match(row, low, high, [&](Index match) { return matches.lists[row] = match, false; });
      });
    });
    if (first.within) drop_distant(request, *first.within, matches.lists);
    return matches;
  }
  matches.right = Collector(request, sorted).collect();
  std::iota(matches.lists.begin(), matches.lists.end(), 0);
  return matches;
}

}  // namespace shoal
