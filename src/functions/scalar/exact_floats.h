#pragma once

#include <cmath>

#include "core/values.h"

namespace shoal {

// Sums and products with their rounding errors, from plain operations that every processor does alike.

/// The number `high + low`, which has about twice the digits of a float.
struct FloatPair {
  Float high;
  Float low = 0;

  constexpr Float rounded() const { return high + low; }
};

constexpr FloatPair exact_sum(Float a, Float b) {
  const Float sum = a + b;
  const Float from_b = sum - a;
  return {sum, (a - (sum - from_b)) + (b - from_b)};
}

/// The same, where `large` is not the smaller in size.
constexpr FloatPair ordered_sum(Float large, Float small) {
  const Float sum = large + small;
  return {sum, small - (sum - large)};
}

/// Dekker's product, for operands that are far from overflow and underflow.
constexpr FloatPair exact_product(Float a, Float b) {
  auto halves = [](Float x) {
    const Float spread = x * (0x1p27 + 1);
    const Float high = spread - (spread - x);
    return FloatPair{high, x - high};
  };
  const FloatPair x = halves(a);
  const FloatPair y = halves(b);
  const Float product = a * b;
  return {product, ((x.high * y.high - product) + x.high * y.low + x.low * y.high) + x.low * y.low};
}

constexpr FloatPair operator*(FloatPair a, FloatPair b) {
  const FloatPair product = exact_product(a.high, b.high);
  return {product.high, product.low + (a.high * b.low + a.low * b.high)};
}

/// Added to a float below 2^51, this leaves the nearest integer in the sum's last bits.
constexpr Float kRounder = 0x1.8p52;

constexpr Float nearest_whole(Float x) { return (x + kRounder) - kRounder; }
constexpr uint64_t nearest_integer(Float x) {
  return std::bit_cast<uint64_t>(x + kRounder) - std::bit_cast<uint64_t>(kRounder);
}

/// The same as a cast, which has no vector instruction before AVX-512. Each half of the integer becomes the
/// last bits of a float, and only their sum rounds.
constexpr Float nearest_float(Int x) {
  const uint64_t from_least = static_cast<uint64_t>(x) ^ uint64_t { 1 } << 63;
  const auto high = std::bit_cast<Float>(from_least >> 32 | std::bit_cast<uint64_t>(0x1p84));
  const auto low = std::bit_cast<Float>((from_least & 0xffffffff) | std::bit_cast<uint64_t>(0x1p52));
  return (high - (0x1p84 + 0x1p63 + 0x1p52)) + low;
}

}  // namespace shoal
