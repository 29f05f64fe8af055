#include "verbs/join/pairs.h"

#include <atomic>
#include <cstring>
#include <numeric>

#include "core/bits.h"
#include "core/simd.h"
#include "core/threads.h"
#include "exec/context.h"

namespace shoal {
namespace {

// The position in `lists` whose key makes most pairs, and how many.
std::pair<Index, Wide> busiest_key(const Matches& matches) {
  std::vector<uint64_t> pairs(matches.right ? matches.right->starts.size() : 0);
  std::pair<Index, Wide> busiest(0, 0);
  for (size_t position = 0; position < matches.lists.size(); ++position) {
    const Index list = matches.lists[position];
    if (list >= pairs.size()) continue;
    pairs[list] += matches.size_of(list);
    if (pairs[list] > busiest.second) busiest = {position, pairs[list]};
  }
  return busiest;
}

Pairs expand(const MatchRequest& request, const Matches& matches, bool keeps_unmatched) {
  const size_t step = std::min(tuning.morsel_rows, 4 * kBlockRows);
  const size_t least = keeps_unmatched ? 1 : 0;
  const Buffer<Index> left_rows = matches.left_rows ? matches.left_rows->positions() : Buffer<Index>();
  auto left_row = [rows = left_rows.data()](size_t position) -> Index {
    return rows ? rows[position] : position;
  };
  // Where each position's matches lie is looked up once, since the lists come in no order.
  const Buffer<std::pair<Index, Index>> found(matches.lists.size());
  std::vector<uint64_t> starts(matches.lists.size() / step + 2);
  std::atomic<bool> one_each = true;
  parallel_ranges(matches.lists.size(), step, [&](size_t begin, size_t end) {
    uint64_t total = 0;
    bool single = true;
    const Index* lists = matches.lists.data();
    const Index* list_starts = matches.right->starts.data();
    auto* own = found.data();
    for (size_t position = begin; position < end; ++position) {
      const Index list = lists[position];
      own[position] = list == kNoIndex
                          ? std::pair<Index, Index>()
                          : std::pair(list_starts[list], list_starts[list + 1] - list_starts[list]);
    }
    for (size_t position = begin; position < end; ++position) {
      const size_t size = std::max<size_t>(own[position].second, least);
      total += size;
      single &= size == 1;
    }
    starts[begin / step + 1] = total;
    if (!single) one_each = false;
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  check_join_size(request, starts.back(), true, [&] {
    const auto [position, pairs] = busiest_key(matches);
    return std::pair(left_row(position), pairs);
  });

  const Buffer<Index> left(starts.back());
  const Buffer<Index> right(starts.back());
  parallel_ranges(matches.lists.size(), step, [&](size_t begin, size_t end) {
    constexpr size_t kAhead = 16;
    constexpr size_t kShortList = 16;
    static constexpr Index kNoMatch[kShortList] = {kNoIndex};
    vectorized([=, first = starts[begin / step], limit = starts[begin / step + 1], own = found.data(),
                listed = matches.right->rows.data(), lefts = left.data(), rights = right.data()] {
      size_t at = first;
      for (size_t position = begin; position < end; ++position) {
        __builtin_prefetch(listed + own[std::min(position + kAhead, end - 1)].first);
        const auto [start, size] = own[position];
        const Index* rows = size > 0 ? listed + start : kNoMatch;
        const size_t made = std::max<size_t>(size, least);
        // Short lists are copied in one step, without a branch on their length, while there is room behind.
        if (made <= kShortList && at + kShortList <= limit) {
          std::fill_n(lefts + at, kShortList, left_row(position));
          std::memcpy(rights + at, rows, kShortList * sizeof(Index));
        } else {
          std::fill_n(lefts + at, made, left_row(position));
          std::copy_n(rows, made, rights + at);
        }
        at += made;
      }
    });
  });
  Pairs pairs{.right = {right, keeps_unmatched}};
  if (!one_each || left.size() != request.left.rows()) pairs.left = left;
  return pairs;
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
  if (keeps_unmatched) return {.right = {matches.lists, true}};
  const RowMask left = left_rows_with(matches, true);
  const bool all_listed_match = left.kept() == matches.lists.size();
  return {left, {all_listed_match ? matches.lists : Vector(matches.lists).pick(left.positions()).indices()}};
}

RowMask left_rows_with(const Matches& matches, bool matched) {
  if (matches.left_rows) return *matches.left_rows;
  return {matches.lists.size(), [&](size_t begin, size_t end, Bool* flags) {
            const Index* lists = &matches.lists[begin];
            if (!matches.right) flag_present(lists, end - begin, matched, flags);
            for (size_t i = 0; i < end - begin && matches.right; ++i)
              flags[i] = (matches.size_of(lists[i]) > 0) == matched;
            return true;
          }};
}

Buffer<Index> unpaired_right_rows(const Pairs& pairs, size_t rows) {
  const Buffer<Bool> unpaired(rows + 1, 1);
  for (const Index row : pairs.right.rows) unpaired[std::min<size_t>(row, rows)] = 0;
  return positions_of(unpaired.data(), rows);
}

}  // namespace shoal
