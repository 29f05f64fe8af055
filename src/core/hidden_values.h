#pragma once

#include <arrow/type_fwd.h>

#include "core/type.h"

namespace shoal {

// An array's memory may hold values of rows that a result left out: under its nulls, around a slice, behind
// its views, or as unused levels. Arrow's writers would store some of them.

/// The same values, in memory that holds no others. An ordered dictionary keeps all its levels.
Column without_hidden_values(const Column& column);
std::shared_ptr<arrow::Table> without_hidden_values(const arrow::Table& table);

}  // namespace shoal
