#pragma once

#include "graph/graph.h"

namespace arrow::compute {
class FunctionOptions;
}

namespace shoal {

/// One of Arrow's compute functions of one argument, applied block by block. It must give null for null.
/// Where it refuses a value, the error shows that value and then `complaint`.
Term call_arrow(const std::string& function, Term argument,
                const std::shared_ptr<const arrow::compute::FunctionOptions>& options,
                const std::string& complaint);

}  // namespace shoal
