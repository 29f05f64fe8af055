#pragma once

#include <cmath>

#include "functions/aggregate/reducer.h"

namespace shoal {

/// The point `share` of the way between two neighbouring values.
inline Float interpolate(Float low, Float high, Float share) {
  if (share == 0 || low == high) return low;
  return std::isfinite(high - low) ? low + (high - low) * share : low * (1 - share) + high * share;
}

/// The value that a group would have at `position` if it were sorted, or its last. `key` is in the Int lane.
Term value_at_rank(const KeptRows& rows, Term key, size_t position, bool descending);

}  // namespace shoal
