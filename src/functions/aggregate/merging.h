#pragma once

#include "core/type.h"
#include "expr/node.h"
#include "shoal/custom.h"

namespace shoal {

/// An aggregate in three steps, so that a group's rows can be taken a part at a time.
struct Merging {
  /// A column with a row per group and part.
  struct State {
    std::string name;
    /// An aggregate of the part's rows.
    Expr start;
    /// An aggregate of the states of consecutive parts, which gives a state again.
    Expr merge;
  };
  std::vector<State> states;
  /// From the merged states.
  Expr result = null();
  bool needs_row_order = false;
  /// Whether a part's state can overflow although the whole does not.
  bool may_fail_needlessly = false;
};

/// For a call whose result has this type. Nothing if it needs all rows at once, as a median does.
std::optional<Merging> merging_of(const Expr& aggregate, const DataType& type,
                                  const std::function<std::string()>& fresh_name);

/// Lets an aggregate merge by the bytes of its state. With `splits_columns`, the state gets two numbers for
/// each column: the nearest float, and what that leaves of a large integer.
void add_state_loops(const std::string& aggregate, const StateLoops& loops, bool splits_columns = false);
struct NamedLoops {
  StateLoops loops;
  bool splits_columns;
};
std::optional<NamedLoops> state_loops_of(const std::string& aggregate);

}  // namespace shoal
