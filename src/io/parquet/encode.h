#pragma once

#include <memory>
#include <optional>

#include <arrow/type_fwd.h>
#include <parquet/metadata.h>

#include "io/format.h"

namespace shoal::io {

/// A column as one row group of a Parquet file of its own.
struct EncodedColumn {
  std::shared_ptr<arrow::Buffer> bytes;
  std::shared_ptr<parquet::FileMetaData> footer;
};

/// A dictionary, and Snappy unless a compression is named, are used where a sample shows that they help.
EncodedColumn encode_column(const std::shared_ptr<arrow::Field>& field,
                            const std::shared_ptr<arrow::ChunkedArray>& column,
                            std::optional<Compression> compression);

/// That of a file without rows.
std::shared_ptr<parquet::FileMetaData> empty_footer(const arrow::Schema& schema);

}  // namespace shoal::io
