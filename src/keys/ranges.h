#pragma once

#include "keys/partition.h"
#include "keys/sorter.h"

namespace shoal {

/// Splits rows into pieces of about equal size, such that no key sorts before one of an earlier piece.
/// Equal keys share a piece.
Partition partition_by_range(const SortColumn& key);

}  // namespace shoal
