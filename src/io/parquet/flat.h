#pragma once

#include "io/parquet/cursor.h"

namespace shoal::io {

/// Thrown by a flat cursor on meeting what it leaves to Arrow.
struct UnusualPage {};

/// A cursor for the commonest columns, numbers and text that are plain or in a dictionary, or else null.
/// Arrow's takes three times as long, since it handles a level for each value and appends text one by one.
std::unique_ptr<ColumnCursor> open_flat_cursor(parquet::ParquetFileReader& file, int group,
                                               const parquet::arrow::SchemaField& field);

}  // namespace shoal::io
