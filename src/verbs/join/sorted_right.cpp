#include "verbs/join/sorted_right.h"

#include <array>
#include <numeric>

#include "core/threads.h"
#include "functions/scalar/elementwise.h"

namespace shoal {
namespace {

constexpr size_t kFanOut = 16;

// Text and wide numbers become their ranks among both sides' values.
Bound make_bound(const Frame& left, const Frame& right, const JoinCondition& condition,
                 Buffer<Bool>& left_usable, Buffer<Bool>& right_usable) {
  Column a = condition.left_values;
  Column b = condition.right_values;
  const bool shares_order = Type(a->type()).is_ordered_dictionary() && a->type()->Equals(*b->type());
  if (shares_order && !Type(computable(a)).levels->Equals(*Type(computable(b)).levels) && left.rows() > 0 &&
      right.rows() > 0) {
    fail_query("{:?} and {:?} have different ordered levels, so they have no one order.", condition.left,
               condition.right);
  }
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

}  // namespace

SortedRight::SortedRight(const MatchRequest& request, const Matches& equal) : lists_(equal.lists) {
  Buffer<Bool> left_usable(request.left.rows(), 1);
  const size_t rows = request.right.rows();
  Buffer<Bool> usable(rows, 1);
  for (const JoinCondition& condition : request.conditions.inequalities) {
    bounds_.push_back(make_bound(request.left, request.right, condition, left_usable, usable));
  }
  if (!all_set(left_usable.data(), left_usable.size())) {
    lists_ = Buffer<Index>::copy_of(lists_);
    for (size_t row = 0; row < lists_.size(); ++row)
      lists_[row] = left_usable[row] != 0 ? lists_[row] : kNoIndex;
  }
  sort(equal, usable);
  for (Bound& bound : bounds_)
    bound.right = {Vector::picked({bound.right.data()}, Storage::I64, rows_).memory(), rows};
  make_buckets();
  if (bounds_.size() > 1) summarize_second();
}

// Of equal values, the closest is the last row looking backward, and the first looking forward.
void SortedRight::sort(const Matches& equal, const Buffer<Bool>& usable) {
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
void SortedRight::make_buckets() {
  const Int* values = bounds_[0].right.data();
  scales_ = Buffer<Scale>(starts_.size() - 1);
  bucket_starts_ = Buffer<Index>(rows_.size() + 2 * scales_.size());
  parallel_ranges(scales_.size(), scales_.size() * tuning.morsel_rows / (rows_.size() + 1) + 1,
                  [&](size_t first, size_t last) {
                    for (size_t list = first; list < last; ++list) {
                      const size_t begin = starts_[list];
                      const size_t end = starts_[list + 1];
                      const Int least = begin < end ? values[begin] : 0;
                      const Float range =
                          begin < end ? static_cast<Float>(values[end - 1]) - static_cast<Float>(least) : 0;
                      const auto rows = static_cast<Float>(end - begin);
                      const Scale scale =
                          scales_[list] = {static_cast<Float>(least), rows / (range + 1), rows};
                      Index* starts = &bucket_starts_[begin + 2 * list];
                      std::fill_n(starts, end - begin + 2, 0);
                      for_blocks(begin, end, [=](size_t at, size_t count) {
                        Index buckets[kBlockRows];
                        for (size_t i = 0; i < count; ++i) buckets[i] = scale.bucket_of(values[at + i]);
                        for_keys(buckets, count, [=](size_t, Index bucket) { ++starts[bucket + 1]; });
                      });
                      starts[0] = begin;
                      std::partial_sum(starts, starts + end - begin + 2, starts);
                    }
                  });
}

std::optional<Partition> SortedRight::arrange_left() {
  const size_t rows = lists_.size();
  if (rows_.size() < 8 * tuning.piece_rows || rows < rows_.size() || scales_.size() < 16) return std::nullopt;
  const int shift = std::bit_width(std::max(tuning.piece_rows / 4, rows_.size() / kMostPieces));
  auto choose = [shift, lists = lists_.data(), starts = starts_.data()](size_t at, size_t count,
                                                                        uint16_t* pieces) {
    for (size_t i = 0; i < count; ++i)
      pieces[i] = lists[at + i] == kNoIndex ? 0 : starts[lists[at + i]] >> shift;
  };
  Partition partition(Reader(Vector(lists_), Lane::Int), (rows_.size() >> shift) + 1, choose);
  auto arrange = [&]<class T>(Buffer<T>& values, Storage storage) {
    values = {partition.split({Vector(storage, rows, values), Lane::Int}).memory(), rows};
  };
  arrange(lists_, Storage::U32);
  for (Bound& bound : bounds_) arrange(bound.left, Storage::I64);
  return partition;
}

// The searches of a block advance together, so that their cache misses overlap.
void SortedRight::find_prefixes(size_t begin, size_t count, Index* lows, Index* highs) const {
  Index lengths[kBlockRows];
  Index longest = 0;
  const Int* left = &bounds_[0].left[begin];
  const Index* buckets[kBlockRows];
  const Index* lists = &lists_[begin];
  const Index* starts = starts_.data();
  const Index* bucket_starts = bucket_starts_.data();
  const Scale* scales = scales_.data();
  for (size_t i = 0; i < count; ++i) {
    static constexpr Index kNowhere[2] = {};
    const Index list = lists[i];
    lows[i] = list == kNoIndex ? 0 : starts[list];
    buckets[i] = list == kNoIndex
                     ? kNowhere
                     : bucket_starts + lows[i] + 2 * size_t{list} + scales[list].bucket_of(left[i]);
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
}

void SortedRight::test_closest(size_t begin, size_t count, const Index* lows, Index* highs, Word* pairs,
                               uint8_t* meets) const {
  const Bound& second = bounds_[1];
  vectorized([=, lefts = &second.left[begin], rights = second.right.data(), rows = rows_.data(),
              least_so_far = least_so_far_.data(), margin = second.is_strict ? 1 : 0] {
    using FourInts [[gnu::vector_size(4 * sizeof(Int)), gnu::aligned(1)]] = Int;
    using FourRows [[gnu::vector_size(4 * sizeof(Index)), gnu::aligned(1)]] = Index;
    constexpr size_t kAhead = 8;
    for (size_t i = 0; i < count; ++i) {
      const Index later = std::max<Index>(highs[std::min(i + kAhead, count - 1)], kFew) - kFew;
      for (const void* line : std::array<const void*, 4>{rights + later, rights + later + kFew - 1,
                                                         rows + later, least_so_far + later})
        __builtin_prefetch(line);
      meets[i] = 0;
      Int most = 0;
      if (highs[i] - lows[i] <= kFew || __builtin_sub_overflow(lefts[i], margin, &most)) continue;
      const Index first = highs[i] - kFew;
      FourInts bits{};
      for (size_t j = 0; j < kFew; j += 4) {
        bits |= (*reinterpret_cast<const FourInts*>(rights + first + j) <= most) & FourInts{1, 2, 4, 8} << j;
        *reinterpret_cast<FourInts*>(pairs + i * kFew + j) =
            __builtin_convertvector(*reinterpret_cast<const FourRows*>(rows + first + j), FourInts) |
            static_cast<Int>(Word{begin + i} << 32);
      }
      meets[i] = bits[0] | bits[1] | bits[2] | bits[3];
      highs[i] = least_so_far[first - 1] <= most ? first : lows[i];
    }
  });
}

void SortedRight::summarize_second() {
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
size_t SortedRight::hopeless_stretch(size_t end, Int left) const {
  size_t length = 1;
  for (const Buffer<Int>& level : least_of_stretch_) {
    if (end % kFanOut != 0 || bounds_[1].holds(level[end / kFanOut - 1], left)) break;
    end /= kFanOut;
    length *= kFanOut;
  }
  return length;
}

}  // namespace shoal
