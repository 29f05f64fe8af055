#include "core/tuning.h"

namespace shoal {

Tuning tuning;

}  // namespace shoal
