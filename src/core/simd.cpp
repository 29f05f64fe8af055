#include "core/simd.h"

#include <arrow/util/cpu_info.h>
#include <hwy/targets.h>

namespace shoal {

#if defined(__x86_64__)
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): it only asks the processor
const int kVectorBits = []() noexcept {
  using arrow::internal::CpuInfo;
  const CpuInfo& cpu = *CpuInfo::GetInstance();
  // Highway's better targets have the lower bits.
  const int64_t best = cpu.IsSupported(CpuInfo::AVX512) ? 1
                       : cpu.IsSupported(CpuInfo::AVX2) ? HWY_AVX2
                                                        : HWY_AVX2 << 1;
  const int64_t targets = hwy::SupportedTargets() & ~(best - 1);
  // For its sort. This comes last, since asking for the targets picks the best again.
  if (best > 1) hwy::DisableTargets(best - 1);
  return (targets & HWY_AVX3) != 0 ? 512 : (targets & HWY_AVX2) != 0 ? 256 : 128;
}();
#endif

}  // namespace shoal
