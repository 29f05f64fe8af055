#pragma once

#include "core/buffer.h"
#include "core/type.h"

namespace shoal {

using Array = std::shared_ptr<arrow::Array>;

Memory to_bits(const Bool* flags, size_t count);
/// No memory if all are valid.
Memory to_bitmap(const Bool* valid, size_t count);

/// An Arrow array over buffers in Arrow's order, the bitmap first.
Array make_array(const Type& type, size_t rows, const std::vector<Memory>& buffers);

}  // namespace shoal
