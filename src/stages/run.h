#pragma once

#include "plan/plan.h"
#include "shoal/file_options.h"
#include "shoal/lazy.h"

namespace shoal {

// What can be asked of a plan. Each checks and optimizes it first.

Frame collect(const Plan& plan, const RunOptions& options);
void write(const Plan& plan, const std::string& path, const WriteOptions& write_options,
           const RunOptions& options);
/// Runs the plan but keeps no row, and gives each step with the strategies that it took.
std::string explain(const Plan& plan, const RunOptions& options);
Frame shape_of(const Plan& plan);

}  // namespace shoal
