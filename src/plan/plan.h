#pragma once

#include <map>

#include "exec/frame.h"
#include "shoal/expr.h"

namespace shoal {

using Frames = std::map<std::string, Frame>;

/// Verbs in the order in which they run. An eager verb is a plan of one step.
class Plan {
 public:
  /// Calls of verbs. The first may be a table's name instead, which the plan then starts from.
  explicit Plan(std::vector<Expr> steps) : steps_(std::move(steps)) {}

  /// Checks all names and types, and then runs.
  Frame run(const Frame& input, const Frames& tables) const;
  /// Runs, and gives each step with the strategies that it took.
  std::string explain(const Frame& input, const Frames& tables) const;

  /// False promises that the result does not depend on this column of the input.
  bool needs_column(const std::string& name) const;

 private:
  std::vector<Expr> steps_;
};

}  // namespace shoal
