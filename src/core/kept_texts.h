#pragma once

#include "core/array.h"

namespace shoal {

/// The flagged rows of texts or bytes that lie end to end behind offsets. There is at least one row to look
/// at. `whole_bytes` are as for an Outflow.
Array kept_texts(const arrow::ArrayData& texts, const Bool* flags, size_t whole_bytes);

}  // namespace shoal
