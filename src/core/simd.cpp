#include "core/simd.h"

#include <hwy/targets.h>

namespace shoal {

#if defined(__x86_64__)
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): it only asks the processor
const VectorWidth kVectorWidth = []() noexcept {
  const int64_t targets = hwy::SupportedTargets();
  if ((targets & HWY_AVX3) != 0) return VectorWidth::Avx512;
  return (targets & HWY_AVX2) != 0 ? VectorWidth::Avx2 : VectorWidth::Baseline;
}();
#endif

}  // namespace shoal
