#pragma once

#include <variant>

#include "verbs/join/matches.h"

namespace shoal {

/// The rows of a join: in left order, and each left row's matches in right order.
struct Pairs {
  /// A mask where no left row stands twice, and nothing where each stands once.
  std::variant<std::monostate, RowMask, Buffer<Index>> left;
  Selection right;
};

/// With `keeps_unmatched`, a left row without a match is paired with kNoIndex.
Pairs make_pairs(const MatchRequest& request, const Matches& matches, bool keeps_unmatched);

/// The left rows that have a match, or those that have none.
RowMask left_rows_with(const Matches& matches, bool matched);

/// The right rows that no pair has.
Buffer<Index> unpaired_right_rows(const Pairs& pairs, size_t rows);

}  // namespace shoal
