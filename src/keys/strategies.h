#pragma once

#include "keys/encoder.h"
#include "keys/grouping.h"

namespace shoal {

// The ways to group. `group_rows` chooses among them. Those that may not suit the data then give nothing.

GroupingPtr group_whole(size_t rows);

/// For keys with a small range, which index the groups' states as they are read.
GroupingPtr group_directly(KeyEncoder keys);

/// For up to 65,536 groups of any keys.
GroupingPtr group_by_listing(const KeyEncoder& keys);

/// For keys that are known to be clustered, or turn out to be sorted.
GroupingPtr group_by_runs(const KeyEncoder& keys, bool clustered);

/// The same for a key that `is_plain_integer`, which needs no encoding, and so no pass for its bounds.
GroupingPtr group_by_runs(const Reader& key, bool clustered);
bool is_plain_integer(const std::vector<Reader>& keys);

/// For keys that are known to be distinct.
GroupingPtr group_each_row(size_t rows);

/// For any keys.
GroupingPtr group_by_partition(const KeyEncoder& keys);

}  // namespace shoal
