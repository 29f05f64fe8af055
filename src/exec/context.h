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

/// While a verb sees only a part of its table, the bytes that its result may have; else 0. Row numbers and
/// counts are then not the table's, so messages leave them out.
inline thread_local size_t part_budget = 0;
/// What a verb throws if its result would be larger, but would not be for fewer rows.
struct OverBudget {};

}  // namespace shoal
