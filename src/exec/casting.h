#pragma once

#include <string_view>
#include <vector>

#include "core/type.h"
#include "exec/frame.h"

namespace shoal {

/// The type in which a column's values are computed on: a dictionary's values, an extension's storage.
Type type_of_values(const DataType& type);

/// The same values in a type that `common_type` gave. One that does not fit is an error.
Column convert_column(const Column& column, const DataType& type);

/// The columns end to end, in a type that holds them all. `what` names them if there is none.
Column stack(std::vector<Column> parts, std::string_view what);

/// The frame's columns in the order, the types and the grouping of `shape`.
Frame conformed(const Frame& frame, const Frame& shape);
/// Frames with the columns of `shape`, and with ordinals or all without, as one that is grouped as `shape`
/// is.
Frame end_to_end(const std::vector<Frame>& frames, const Frame& shape);

}  // namespace shoal
