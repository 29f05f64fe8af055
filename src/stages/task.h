#pragma once

#include "stages/parcel.h"

namespace shoal {

/// Work that fits in memory: one part of a table and what is done to it.
struct Task {
  Plan plan;
  /// With more than one, the plan's last column numbers the target that each row goes to.
  size_t targets = 1;
  /// Whether the part is the whole table.
  bool is_whole = false;
  /// A join that would make more bytes is run on fewer rows at a time.
  size_t budget = 0;
  /// How many of the steps `explain` has named already.
  size_t announced = 0;
};

/// Runs the plan, and gives its rows in their order, in one batch or several.
void run_in_batches(const Task& task, const std::function<void(Frame)>& take);

/// A frame's rows for each target, in their order.
std::vector<Frame> split(const Frame& frame, size_t targets);

}  // namespace shoal
