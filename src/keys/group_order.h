#pragma once

#include <span>

#include "keys/partition.h"

namespace shoal {

/// A partition's groups in order of first appearance.
struct GroupOrder {
  Buffer<Index> first_rows;
  /// Their numbers when counted piece after piece.
  Buffer<Index> arranged_groups;
};

/// `first_positions` says for each piece where its groups first come in the arranged order, ascending.
GroupOrder order_groups(const Partition& partition, std::span<const std::span<const Index>> first_positions);

}  // namespace shoal
