#pragma once

#include <algorithm>

#include "core/tuning.h"

namespace shoal {

#if defined(__x86_64__)
/// 512 with AVX-512, 256 with AVX2, and else 128. Like Arrow, it heeds ARROW_USER_SIMD_LEVEL.
extern const int kVectorBits;

// Each runs a copy of the loop, so that the compiler knows that no store can change what it captured.
template <class Loop>
[[gnu::flatten, gnu::target("avx2,bmi,bmi2,popcnt")]] auto run_avx2(const Loop& loop) {
  return Loop(loop)();
}

template <class Loop>
[[gnu::flatten, gnu::target("avx2,bmi,bmi2,popcnt,avx512f,avx512bw,avx512dq,avx512vl")]] auto run_avx512(
    const Loop& loop) {
  return Loop(loop)();
}
#endif

/// Runs a plain loop, compiled for the widest vectors that this processor has. The compiler may not reorder
/// floating-point operations, so every width gives the same bits. Capture by value, or stores may alias.
template <class Loop>
auto vectorized(const Loop& loop) {
#if defined(__x86_64__)
  const int bits = std::min(tuning.vector_bits, kVectorBits);
  if (bits == 512) return run_avx512(loop);
  if (bits == 256) return run_avx2(loop);
#endif
  return Loop(loop)();
}

}  // namespace shoal
