#pragma once

#include <memory>

#include <arrow/type_fwd.h>

namespace shoal {

using Bytes = std::shared_ptr<arrow::Buffer>;

/// A table as an Arrow stream, and back. What is read points into the bytes, and is trusted.

Bytes to_stream(const arrow::Table& table);
std::shared_ptr<arrow::Table> from_stream(const Bytes& bytes);

}  // namespace shoal
