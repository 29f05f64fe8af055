#pragma once

#include <cstddef>
#include <cstdint>

#include "core/tuning.h"

namespace shoal {

// Each runs a copy of the loop, so that the compiler knows that no store can change what it captured.
#if defined(__x86_64__)
enum class VectorWidth : uint8_t { Baseline, Avx2, Avx512 };
extern const VectorWidth kVectorWidth;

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
  if (tuning.simd && kVectorWidth == VectorWidth::Avx512) return run_avx512(loop);
  if (tuning.simd && kVectorWidth == VectorWidth::Avx2) return run_avx2(loop);
#endif
  return Loop(loop)();
}

}  // namespace shoal
