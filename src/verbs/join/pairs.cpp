#include "verbs/join/pairs.h"

#include <atomic>
#include <cstring>
#include <numeric>

#include "core/bits.h"
#include "core/threads.h"
#include "exec/context.h"

namespace shoal {
namespace {

// The left row whose key makes most pairs, and how many.
std::pair<Index, Wide> busiest_key(const Matches& matches) {
  std::vector<uint64_t> pairs(matches.right ? matches.right->starts.size() : 0);
  std::pair<Index, Wide> busiest(0, 0);
  for (size_t position = 0; position < matches.lists.size(); ++position) {
    const Index list = matches.lists[position];
    if (list >= pairs.size()) continue;
    pairs[list] += matches.size_of(list);
    if (pairs[list] > busiest.second) busiest = {matches.left_row(position), pairs[list]};
  }
  return busiest;
}

Pairs expand(const MatchRequest& request, const Matches& matches, bool keeps_unmatched) {
  const size_t step = std::min(tuning.morsel_rows, 4 * kBlockRows);
  const size_t least = keeps_unmatched ? 1 : 0;
  std::vector<uint64_t> starts(matches.lists.size() / step + 2);
  std::atomic<bool> one_each = true;
  parallel_ranges(matches.lists.size(), step, [&](size_t begin, size_t end) {
    uint64_t total = 0;
    bool single = true;
    for (size_t position = begin; position < end; ++position) {
      const size_t size = std::max(matches.size_of(matches.lists[position]), least);
      total += size;
      single &= size == 1;
    }
    starts[begin / step + 1] = total;
    if (!single) one_each = false;
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  check_join_size(request, starts.back(), true, [&] { return busiest_key(matches); });

  const Buffer<Index> left(starts.back());
  const Buffer<Index> right(starts.back());
  parallel_ranges(matches.lists.size(), step, [&](size_t begin, size_t end) {
    constexpr size_t kAhead = 16;
    constexpr size_t kShortList = 8;
    static constexpr Index kNoMatch[kShortList] = {kNoIndex};
    size_t at = starts[begin / step];
    for (size_t position = begin; position < end; ++position) {
      if (const Index& next = matches.lists[std::min(position + kAhead, end - 1)]; next != kNoIndex)
        __builtin_prefetch(matches.rows_of(next));
      const Index& list = matches.lists[position];
      const size_t size = matches.size_of(list);
      const Index* rows = size > 0 ? matches.rows_of(list) : kNoMatch;
      const size_t made = std::max(size, least);
      // Short lists are copied in one step, without a branch on their length, while there is room behind.
      if (made <= kShortList && at + kShortList <= starts[begin / step + 1]) {
        std::fill_n(&left[at], kShortList, matches.left_row(position));
        std::memcpy(&right[at], rows, kShortList * sizeof(Index));
      } else {
        std::fill_n(&left[at], made, matches.left_row(position));
        std::copy_n(rows, made, &right[at]);
      }
      at += made;
    }
  });
  return {one_each && left.size() == request.left.rows() ? std::nullopt : std::optional(left),
          {right, keeps_unmatched}};
}

}  // namespace

void check_join_size(const MatchRequest& request, Wide rows, bool is_exact,
                     const std::function<std::pair<Index, Wide>()>& busiest) {
  const bool grows = rows > request.left.rows();
  if (result_budget > 0 && grows &&
      static_cast<double>(rows) * request.bytes_per_pair > static_cast<double>(result_budget))
    throw OverBudget();
  if (rows <= most_rows(request.bytes_per_pair)) return;
  std::string advice = "Filter or summarize a table first.";
  const Names keys = request.conditions.keys(&JoinCondition::left);
  if (const auto [row, pairs] = busiest(); !keys.empty() && pairs > 0) {
    advice = fmt::format("The key {} makes most of them: {}{}. Add a key to on, or use distinct on one side.",
                         request.left.show_row(keys, row), is_exact ? "" : "up to ",
                         fmt::group_digits(static_cast<uint64_t>(pairs)));
  }
  fail_data("The join would have {}{} {}", is_exact ? "" : "at least ",
            too_many_rows(rows, request.bytes_per_pair), advice);
}

Pairs make_pairs(const MatchRequest& request, const Matches& matches, bool keeps_unmatched) {
  if (matches.right) return expand(request, matches, keeps_unmatched);
  if (keeps_unmatched) return {std::nullopt, {matches.lists, true}};
  const Buffer<Index> left = left_rows_with(matches, true);
  const bool all_listed_match = left.size() == matches.lists.size();
  return {left.size() == request.left.rows() ? std::nullopt : std::optional(left),
          {all_listed_match ? matches.lists : Vector(matches.lists).pick(left).indices()}};
}

Buffer<Index> left_rows_with(const Matches& matches, bool matched) {
  if (matches.left_rows) return *matches.left_rows;
  const Buffer<Bool> flags(matches.lists.size());
  parallel_ranges(flags.size(), kMorselRows, [&](size_t begin, size_t end) {
    const Index* lists = matches.lists.data();
    Bool* flag = flags.data();
    if (!matches.right) flag_present(lists + begin, end - begin, matched, flag + begin);
    for (size_t row = begin; row < end && matches.right; ++row)
      flag[row] = (matches.size_of(lists[row]) > 0) == matched;
  });
  return positions_of(flags.data(), flags.size());
}

Buffer<Index> unpaired_right_rows(const Pairs& pairs, size_t rows) {
  const Buffer<Bool> unpaired(rows + 1, 1);
  for (const Index row : pairs.right.rows) unpaired[std::min<size_t>(row, rows)] = 0;
  return positions_of(unpaired.data(), rows);
}

}  // namespace shoal
