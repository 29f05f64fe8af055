#pragma once

#include <algorithm>
#include <vector>

#include "io/scan.h"

namespace shoal::io {

/// The rows of a scan that have been seen, as stretches that neither touch nor overlap.
using Coverage = std::vector<Part>;

inline bool covers(const Coverage& coverage, const Part& part) {
  return std::ranges::any_of(
      coverage, [&](const Part& seen) { return seen.begin <= part.begin && part.end <= seen.end; });
}

inline void cover(Coverage& coverage, const Part& part) {
  Part joined{part.begin, part.end};
  auto touches = [&](const Part& seen) { return seen.begin <= part.end && part.begin <= seen.end; };
  for (const Part& seen : coverage) {
    if (touches(seen)) joined = {std::min(joined.begin, seen.begin), std::max(joined.end, seen.end)};
  }
  std::erase_if(coverage, touches);
  coverage.push_back(joined);
}

}  // namespace shoal::io
