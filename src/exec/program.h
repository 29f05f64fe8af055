#pragma once

#include "graph/graph.h"

namespace shoal {

/// One walk over the rows of a piece.
struct Sweep {
  /// Computed for each block, arguments first.
  Terms row_steps;
  Terms reductions;
  /// Kept for all the piece's rows, because a function over spans needs them.
  Terms collected;
  /// Positions in the program's outputs.
  std::vector<size_t> outputs;

  bool needs_slots = false;
  /// Whether a scanner must see the blocks in order.
  bool is_serial = false;
};

/// What can be computed once the earlier passes have ended.
struct Pass {
  /// Work on unrelated columns is swept apart, so that a wide table's states need not all fit in cache at
  /// once.
  std::vector<Sweep> sweeps;
  Terms span_steps;
  Terms group_steps;
};

/// The steps that some terms need, cut into passes at each aggregate.
struct Program {
  /// `level` is what the outputs have a value for: groups or rows.
  Program(const Terms& wanted, Level level);

  Terms outputs;
  Level level;
  std::vector<Pass> passes;
  Terms inputs;
  Terms constants;
  /// One more than the greatest id of a step.
  size_t ids = 0;
  bool uses_groups = false;
  bool uses_spans = false;
};

}  // namespace shoal
