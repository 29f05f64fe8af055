#pragma once

#include <arrow/type_fwd.h>

#include "core/type.h"

namespace shoal {

/// The type with offsets in place of the views of text and bytes that lie inside it. Polars makes those, and
/// Arrow's conversions to Parquet and to pandas take views only at the top.
DataType without_inner_views(const DataType& type);
std::shared_ptr<arrow::Schema> without_inner_views(const arrow::Schema& schema);
std::shared_ptr<arrow::Table> without_inner_views(const arrow::Table& table);

}  // namespace shoal
