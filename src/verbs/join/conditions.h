#pragma once

#include "functions/scalar/operations.h"
#include "verbs/verb.h"

namespace shoal {

/// One comparison of a left column with a right column.
struct JoinCondition {
  std::string left;
  std::string right;
  Comparison comparison = Comparison::Equal;
  /// The two columns, and the type in which they compare.
  Column left_values;
  Column right_values;
  DataType type;
  bool closest = false;
  std::optional<Expr> within;
};

/// What `on` asks of a pair of rows.
struct JoinConditions {
  std::vector<JoinCondition> equalities;
  /// The `closest` one comes first, if there is one.
  std::vector<JoinCondition> inequalities;
  bool nulls_equal = false;

  /// The equality keys, and all columns that the conditions name, on one side.
  Names keys(std::string JoinCondition::* side) const;
  Names columns(std::string JoinCondition::* side) const;
};

/// Reads `on`, and checks its names and types.
JoinConditions join_conditions(const Frame& left, const Frame& right, const Expr& on);

}  // namespace shoal
