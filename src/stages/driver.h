#pragma once

#include "stages/spread.h"

namespace shoal {

/// Runs all of an optimized plan but its last stage, and gives that stage's parts in row order.
Spread spread(const Plan& plan, Stages& stages);

}  // namespace shoal
