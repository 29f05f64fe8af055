#pragma once

#include <span>

#include "core/buffer.h"
#include "core/values.h"

namespace shoal {

struct SortKey {
  Values values;
  Lane lane = Lane::Int;
  bool descending = false;
  bool nulls_first = false;
};

/// Rows, group after group.
struct Arrangement {
  Buffer<Index> rows;
  /// Where each group starts, and then the end.
  Buffer<Index> starts;
  /// With keys: whether a row has the same group and keys as the one before it.
  Buffer<Bool> tied;
};

/// Orders rows by group, then by the keys, then as they were. No `group_of_row` makes one group.
/// Every sort in Shoal is this one. It uses all threads on a large group.
Arrangement order_rows(size_t count, const Index* group_of_row, size_t groups, std::span<const SortKey> keys);

}  // namespace shoal
