#pragma once

#include "graph/graph.h"

namespace arrow::compute {
class FunctionOptions;
}

namespace shoal {

struct ArrowCall {
  std::string function;
  std::shared_ptr<const arrow::compute::FunctionOptions> options;
  /// Where Arrow refuses a value, the error shows that value and then this.
  std::string complaint;
  /// Whether such a value is an error. If not, it gives null.
  bool strict = true;

  /// For text: flags the values that need the call. For the others it is known to give `otherwise`.
  std::function<void(std::span<const Text>, Bool*)> sift;
  /// False is for a test, which must not refuse any value.
  enum class Otherwise : uint8_t { Null, False, Itself } otherwise = Otherwise::Null;
};

/// One of Arrow's compute functions of one argument, applied block by block. It must give null for null.
/// Of a result that is a struct, the first field counts.
Term call_arrow(const ArrowCall& call, Term argument, Nulls nulls = Nulls::FromArguments);

}  // namespace shoal
