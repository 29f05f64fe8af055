#pragma once

#include "plan/plan.h"

namespace shoal {

/// What a step makes of tables without rows, or nothing if its columns depend on the rows. It fails as the
/// step would for a wrong name or type.
std::optional<Frame> rehearse_step(const Expr& step, const Frame& shape,
                                   const std::function<Frame(const PlanPtr&)>& table);

struct Planned {
  /// Gives the same rows with less work. It starts from another plan only where that one is used twice.
  Plan plan;
  std::optional<Frame> shape;
};

/// Checks all the names and types that can be known before the work, and then rewrites.
Planned optimize(const Plan& plan);

}  // namespace shoal
