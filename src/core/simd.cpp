#include "core/simd.h"

#include <arrow/util/cpu_info.h>
#include <hwy/targets.h>

namespace shoal {

#if defined(__x86_64__)
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): it only asks the processor
const int kVectorBits = []() noexcept {
  using arrow::internal::CpuInfo;
  const CpuInfo& allowed = *CpuInfo::GetInstance();
  // Highway's sort follows suit. Its better targets have the lower bits.
  if (!allowed.IsSupported(CpuInfo::AVX512))
    hwy::DisableTargets((allowed.IsSupported(CpuInfo::AVX2) ? HWY_AVX2 : HWY_AVX2 << 1) - 1);
  const int64_t targets = hwy::SupportedTargets();
  return (targets & HWY_AVX3) != 0 ? 512 : (targets & HWY_AVX2) != 0 ? 256 : 128;
}();
#endif

}  // namespace shoal
