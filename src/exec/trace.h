#pragma once

#include <string>

namespace shoal {

/// While `explain` runs a pipeline on this thread, the text that it will give.
inline thread_local std::string* trace = nullptr;

/// Adds `describe()` as a line under the verb that is running.
template <class Describe>
void note(Describe describe) {
  if (trace) *trace += "  " + std::string(describe()) + "\n";
}

}  // namespace shoal
