#pragma once

#include <functional>
#include <optional>

#include "exec/frame.h"
#include "expr/node.h"

namespace shoal {

/// The aggregates that one sweep over the rows can give.
struct MergingSweep {
  // Definitions: of the states from rows, of states from states, and of the results from states.
  Arguments starts;
  Arguments merges;
  Arguments results;
};

/// A step as sweeps over the parts, one for each level of aggregates.
struct Sweeps {
  std::vector<MergingSweep> sweeps;
  /// The step's arguments, with the results' names in place of the aggregates.
  Arguments rest;
  Names results;
  bool needs_row_order = false;
  bool may_fail_needlessly = false;
};

/// For a step that `trial_sweeps` accepts.
Sweeps plan_sweeps(const Expr& step, const Frame& shape, std::function<std::string()> fresh_name);
/// Gives nothing unless all that looks at other rows is aggregates that merge.
std::optional<Sweeps> trial_sweeps(const Expr& step, const Frame& shape);

}  // namespace shoal
