#pragma once

#include "plan/plan.h"

namespace shoal {

struct RehearsedStep {
  Expr call;
  /// The shapes of its input and of a join's other table. A step without them is unchecked, and is left
  /// alone.
  std::optional<Frame> input;
  std::optional<Frame> other;
};

/// Steps that give the same rows with less work. They may skip an error, and never add one.
std::vector<Expr> rewrite(std::vector<RehearsedStep> steps);

}  // namespace shoal
