#pragma once

#include <span>

#include "expr/node.h"

namespace shoal {

/// Turns `group_by(.., order = ..) | summarize(..)` into steps that order only the summary, not all the rows.
std::vector<Expr> sort_summaries_late(std::span<const Expr> steps);

/// Whether the steps' result can depend on this column of their input.
bool may_need_column(std::span<const Expr> steps, const std::string& name);

}  // namespace shoal
