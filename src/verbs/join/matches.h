#pragma once

#include "verbs/join/conditions.h"

namespace shoal {

/// For each left row, the right rows that match it, ascending. Left rows with the same matches share them.
struct Matches {
  /// The left rows that `lists` speaks of; the others match nothing. Absent for all rows.
  std::optional<RowMask> left_rows;
  /// For each of those, the number of its list of right rows, or kNoIndex.
  Buffer<Index> lists;
  /// Absent where each list is the one right row of that number.
  std::optional<GroupedRows> right;

  size_t size_of(Index list) const {
    return list == kNoIndex ? 0 : right ? right->starts[list + 1] - right->starts[list] : 1;
  }
  /// Only for a list that exists. Takes it by reference, since the number may be the row.
  const Index* rows_of(const Index& list) const { return right ? &right->rows[right->starts[list]] : &list; }
};

/// What a join needs to know.
struct MatchRequest {
  const Frame& left;
  const Frame& right;
  const JoinConditions& conditions;
  /// Whether `left_rows` has to be absent.
  bool all_left_rows = true;
  /// Whether any one match of a left row will do.
  bool any_match = false;
  double bytes_per_pair = 0;
};

/// The matches by the equalities alone. With none, every pair matches.
Matches match_equal(const MatchRequest& request);

/// The matches by all conditions, of which some are inequalities.
Matches match_unequal(const MatchRequest& request);

/// Flags the rows that have no null in these columns, or gives no flags if all are such.
Buffer<Bool> complete_rows(const Frame& frame, const Names& names);

/// Fails if a join with so many rows, or at least so many, cannot be held. `busiest` gives a left row with
/// the key that makes most of them, and how many.
void check_join_size(const MatchRequest& request, Wide rows, bool is_exact,
                     const std::function<std::pair<Index, Wide>()>& busiest);

}  // namespace shoal
