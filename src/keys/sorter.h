#pragma once

#include "core/column.h"

namespace shoal {

struct SortColumn {
  Reader values;
  bool descending = false;
  bool nulls_first = false;
  /// The column that `values` reads as it is stored, if any.
  Column source;
};

bool is_sorted(std::span<const SortColumn> keys);

/// The rows `[begin, end)`, counted from `begin`, in the order of their keys.
Buffer<Index> sorted_rows(std::span<const SortColumn> keys, size_t begin, size_t end);

/// Sorts whole columns, stably. Large ones are first split by ranges of the first key, so that every row
/// moves once in memory and then only within the cache.
std::vector<Column> sorted_columns(std::span<const Column> columns, std::span<const SortColumn> keys);

}  // namespace shoal
