#pragma once

#include <string_view>
#include <vector>

#include "core/type.h"

namespace shoal {

/// The type in which a column's values are computed on: a dictionary's values, an extension's storage.
Type type_of_values(const DataType& type);

/// The same values in a type that `common_type` gave. One that does not fit is an error.
Column convert_column(const Column& column, const DataType& type);

/// The columns end to end, in a type that holds them all. `what` names them if there is none.
Column stack(std::vector<Column> parts, std::string_view what);

}  // namespace shoal
