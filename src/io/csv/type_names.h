#pragma once

#include "core/type.h"

namespace shoal::io::csv {

/// The type that the option `types` means by a name.
DataType type_named(const std::string& name);

}  // namespace shoal::io::csv
