#pragma once

#include <arrow/type_fwd.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>

namespace shoal::io {

/// Steps through one column of one Parquet row group.
class ColumnCursor {
 public:
  virtual ~ColumnCursor() = default;
  /// The next rows. Fails if there are fewer.
  virtual arrow::ArrayVector next(int64_t rows) = 0;
  void skip(int64_t rows);
};

/// Parquet stores a nested column as one column per leaf.
std::vector<int> leaves_of(const parquet::arrow::SchemaField& field);

/// For any column. The cursor keeps the file open.
std::unique_ptr<ColumnCursor> open_cursor(const std::shared_ptr<parquet::arrow::FileReader>& file, int group,
                                          int field);

/// Whether a leaf holds times of 96 bits, as Spark writes them, that nanoseconds cannot hold, like
/// 9999-12-31. Fails if they cannot be read as microseconds either.
bool has_distant_times(parquet::arrow::FileReader& file, int group, int field);

}  // namespace shoal::io
