#pragma once

#include <optional>

#include "core/column.h"
#include "keys/partition.h"

namespace shoal {

/// Takes one selection from many columns.
///
/// Where it jumps about a large table, each value would cost a miss in memory. Then the selection is split by
/// the stretch of the table that it reads, each stretch is read within the cache, and the split is undone,
/// which is about three times as fast.
class RowMover {
 public:
  RowMover(Selection selection, size_t source_rows);

  Column take(const Column& column);
  std::vector<Column> take(std::span<const Column> columns);

 private:
  Selection selection_;
  size_t source_rows_;
  int shift_ = 0;
  std::optional<Partition> partition_;
  Vector arranged_rows_;
  Buffer<std::byte> room_;  // for each column in turn
};

}  // namespace shoal
