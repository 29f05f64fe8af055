// Matches by inequalities: the closest right row, any one, or all.

#include <atomic>
#include <numeric>

#include "core/bits.h"
#include "core/simd.h"
#include "core/threads.h"
#include "exec/context.h"
#include "keys/sort_words.h"
#include "verbs/join/sorted_right.h"

namespace shoal {
namespace {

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
  for (const Index row : evaluation.rows_where(too_far).positions()) closest[row] = kNoIndex;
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

  static constexpr size_t kSortedTogether = 48;

  bool list(size_t begin, size_t end, size_t most) {
    // The left row above the right one, so that one sort puts all of them in right order.
    constexpr size_t kRows = kBlockRows / 4;
    const Buffer<Word> pairs(most + SortedRight::kFew * kRows + 1);
    size_t size = 0;
    auto list_block = [&](size_t at, size_t count) {
      if (size > most) return;
      Index lows[kRows];
      Index highs[kRows];
      Word closest[kRows * SortedRight::kFew];
      uint8_t meets[kRows] = {};
      sorted_.find_prefixes(at, count, lows, highs);
      if (sorted_.has_two_bounds()) sorted_.test_closest(at, count, lows, highs, closest, meets);
      vectorized([=, bits = +meets, counts = &counts_[at]] {
        for (size_t i = 0; i < count; ++i) counts[i] = std::popcount(bits[i]);
      });
      for (size_t i = 0, listed = 0; i < count && size <= most; ++i) {
        if (highs[i] == lows[i] && i + 1 < count) continue;
        if (sorted_.has_two_bounds()) {
          size += compress(sizeof(Word), closest + listed * SortedRight::kFew, meets + listed,
                           (i + 1 - listed) * SortedRight::kFew, &pairs[size]);
          listed = i + 1;
        }
        sorted_.each_match(at + i, lows[i], highs[i], [&](Index match) {
          ++counts_[at + i];
          pairs[size] = Word{at + i} << 32 | match;
          return ++size <= most;
        });
      }
    };
    for_blocks(begin, end, list_block, kRows);
    if (size > most) return false;
    // Short stretches sort faster, and may be cut between any two left rows.
    for (size_t row = begin, from = 0, to = 0; row < end; ++row) {
      to += counts_[row];
      if (to - from < kSortedTogether && row + 1 < end) continue;
      sort_words({&pairs[from], to - from});
      from = to;
    }
    const Buffer<Index>& part = parts_[begin / step_] = Buffer<Index>(size);
    vectorized([=, from = pairs.data(), to = part.data()] { std::copy_n(from, size, to); });
    total_ += size;
    return true;
  }

  void count(size_t begin, size_t end) {
    sorted_.each_prefix(begin, end, [&](size_t row, size_t low, size_t high) {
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
          sorted_.each_prefix(0, request_.left.rows(), [&](size_t row, size_t low, size_t high) {
            const uint64_t pairs = pairs_by_key[low] += high - low;
            if (high > low && pairs > busiest.second) busiest = {row, pairs};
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
  SortedRight sorted(request, match_equal(by_keys));
  note([] { return "inequalities matched by binary search in the sorted right rows"; });
  const size_t rows = request.left.rows();
  const JoinCondition& first = request.conditions.inequalities[0];
  Matches matches{.lists = Buffer<Index>(rows)};
  if (first.closest || request.any_match) {
    const std::optional<Partition> arranged = sorted.arrange_left();
    parallel_ranges(rows, tuning.morsel_rows, [&](size_t begin, size_t end) {
      sorted.each_prefix(begin, end, [&](size_t row, size_t low, size_t high) {
        matches.lists[row] = kNoIndex;
        sorted.each_match(row, low, high, [&](Index match) { return matches.lists[row] = match, false; });
      });
    });
    if (arranged) matches.lists = arranged->unsplit(Vector(matches.lists)).indices();
    if (first.within) drop_distant(request, *first.within, matches.lists);
    return matches;
  }
  matches.right = Collector(request, sorted).collect();
  std::iota(matches.lists.begin(), matches.lists.end(), 0);
  return matches;
}

}  // namespace shoal
