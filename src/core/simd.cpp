#include "core/simd.h"

#include <algorithm>
#include <cstring>

#include <hwy/cache_control.h>
#include <hwy/highway.h>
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

void stream_copy(void* target, const void* source, size_t bytes, size_t whole_bytes) {
  if (whole_bytes <= kMostCachedBytes) return static_cast<void>(std::memcpy(target, source, bytes));
  namespace hn = hwy::HWY_NAMESPACE;
  constexpr size_t kLine = 64;
  const hn::Full128<uint8_t> lanes;
  auto* to = static_cast<uint8_t*>(target);
  const auto* from = static_cast<const uint8_t*>(source);
  // Only whole cache lines can skip being read first.
  size_t done = std::min(bytes, -reinterpret_cast<uintptr_t>(to) % kLine);
  std::memcpy(to, from, done);
  for (; done + kLine <= bytes; done += kLine) {
    for (size_t at = done; at < done + kLine; at += 16)
      hn::Stream(hn::LoadU(lanes, from + at), lanes, to + at);
  }
  std::memcpy(to + done, from + done, bytes - done);
}

void finish_streaming() { hwy::FlushStream(); }

}  // namespace shoal
