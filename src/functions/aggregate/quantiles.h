#pragma once

#include <cmath>

#include "functions/aggregate/reducer.h"

namespace shoal {

/// The point `share` of the way between two neighbouring values.
inline Float interpolate(Float low, Float high, Float share) {
  if (share == 0 || low == high) return low;
  return std::isfinite(high - low) ? low + (high - low) * share : low * (1 - share) + high * share;
}

/// The key that has `position` greater ones before it in its group, or the least. It is in the Int lane.
Term value_at_rank(const KeptRows& rows, Term key, size_t position);

}  // namespace shoal
