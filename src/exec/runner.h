#pragma once

#include "exec/program.h"

namespace shoal {

/// A kernel's failure, with the row to blame: for a step with a value per group, the group's first row.
struct StepFailure {
  Term step;
  size_t row;
  std::string message;
};

/// The program's outputs, in their types' storage, piece after piece.
std::vector<Vector> run(const Program& program, const Grouping& grouping);

/// The same as columns, for a program that uses no groups and has outputs that a ColumnWriter can write.
std::vector<Column> run_to_columns(const Program& program, const Grouping& whole_table);

}  // namespace shoal
