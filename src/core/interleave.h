#pragma once

#include "core/column.h"

namespace shoal {

// The columns of a table in which each row of another has become several.

/// 0, 0, 1, 1 and so on.
Buffer<Index> each_row_repeated(size_t rows, size_t times);

/// The whole column over and over. Its chunks share their memory.
Column cycled(const Column& column, size_t times);

/// For a column of `parts` equal parts end to end: the first row of each, then the second, and so on.
Column interleaved(const Column& column, size_t parts);

}  // namespace shoal
