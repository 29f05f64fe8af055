#pragma once

#include <span>

#include "core/type.h"

namespace shoal {

/// At any depth.
bool holds_dictionary(const arrow::DataType& type);

/// Whether all chunks of a dictionary column have the very same dictionary.
bool shares_levels(const Column& column);

/// A dictionary column whose chunks share one dictionary without nulls or repeats, so that equal values
/// have equal indices. Levels keep the order in which they first stand.
Column with_distinct_levels(const Column& column);

/// A dictionary column with the levels of `type`. `new_codes` has a code or kNoIndex for each old level: of
/// the one dictionary if the chunks share it, or else of each chunk's in turn.
Column recoded(const Column& column, std::span<const Index> new_codes, const Type& type);

/// A dictionary column's values; any other column as it is.
Column decoded(const Column& column);

}  // namespace shoal
