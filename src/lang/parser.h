#pragma once

#include "expr/node.h"

namespace shoal {

/// The verbs of a pipeline, as calls, with its `def`s inlined. The first may be a table's name instead.
std::vector<Expr> parse_pipeline(std::string_view text);

}  // namespace shoal
