#pragma once

#include "plan/plan.h"

namespace shoal {

/// The same plan, reading and moving only the columns that its result depends on.
Plan prune_columns(const Plan& plan);

}  // namespace shoal
