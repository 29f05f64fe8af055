#pragma once

#include "exec/frame.h"
#include "shoal/expr.h"

namespace shoal {

bool has_selectors(const Expr& step);
/// A call of a verb, with each `columns(..)` and `across(..)` replaced by what it stands for in this frame.
Expr expand_selectors(const Expr& step, const Frame& frame);

}  // namespace shoal
