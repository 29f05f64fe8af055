#pragma once

#include <cstddef>
#include <string>

namespace shoal {

// What verbs may know about the run that they are in. They are called on the thread that started it.

/// While `explain` runs a pipeline, the text that it will give.
inline thread_local std::string* trace = nullptr;

/// Adds `describe()` as a line under the verb that is running.
template <class Describe>
void note(Describe describe) {
  if (trace) *trace += "  " + std::string(describe()) + "\n";
}

/// A rehearsal runs on no rows, to find the mistakes in a pipeline before any work is spent on it.
inline thread_local bool rehearsing = false;
/// What ends a rehearsal: the columns from here on depend on the rows.
struct Unforeseeable {};

/// Whether a verb sees only a part of its table. Row numbers and counts are then not the table's, so messages
/// leave them out.
inline thread_local bool sees_part = false;

/// The bytes that a join's result may have, or 0 for all there are. Past them, it throws OverBudget.
inline thread_local size_t result_budget = 0;
struct OverBudget {};

}  // namespace shoal
