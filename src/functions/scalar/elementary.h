#pragma once

#include "functions/scalar/exact_floats.h"

/// Exponentials, logarithms and angles. The C library picks its code by the processor, which changes last
/// bits, and takes one value at a time. These have no branches or tables, so they vectorise and give the same
/// bits everywhere. Each reduces its argument exactly and sums a Taylor series.
namespace shoal::elementary {

constexpr Float kInfinity = std::numeric_limits<Float>::infinity();
constexpr Float kNan = std::numeric_limits<Float>::quiet_NaN();

/// The high part is short, so that its multiples are exact.
constexpr FloatPair kLn2 = {0x1.62e42feep-1, 0x1.a39ef35793c76p-33};
constexpr FloatPair kLog2E = {0x1.71547652b82fep0, 0x1.777d0ffda0d24p-56};
constexpr FloatPair kLog10E = {0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57};
constexpr FloatPair kThird = {0x1.5555555555555p-2, 0x1.5555555555555p-56};
constexpr FloatPair kQuarterPi = {0x1.921fb54442d18p-1, 0x1.1a62633145c07p-55};
constexpr FloatPair kAtanOfHalf = {0x1.dac670561bb4fp-2, 0x1.a2b7f222f65e2p-56};

constexpr Float factorial(int n) { return n <= 1 ? 1 : n * factorial(n - 1); }

template <int kPowerOfTwo>
Float squared_up_to(Float x) {
  if constexpr (kPowerOfTwo == 1) {
    return x;
  } else {
    return squared_up_to<kPowerOfTwo / 2>(x * x);
  }
}

/// The sum of `coefficient(kFirst + n) * x^n` for `n` below `kTerms`. Estrin's scheme keeps the chain short.
template <int kTerms, int kFirst = 0, class Coefficient>
Float series(Float x, Coefficient coefficient) {
  if constexpr (kTerms == 1) {
    constexpr Float kOnly = Coefficient()(kFirst);
    return kOnly;
  } else {
    constexpr int kHalf = std::bit_floor(unsigned{kTerms - 1});
    return series<kHalf, kFirst>(x, coefficient) +
           squared_up_to<kHalf>(x) * series<kTerms - kHalf, kFirst + kHalf>(x, coefficient);
  }
}

/// A NaN stays.
inline Float at_most(Float x, Float limit) { return std::abs(x) > limit ? std::copysign(limit, x) : x; }

// Exponentials

inline Float power_of_two(Float exponent) {
  return std::bit_cast<Float>((nearest_integer(exponent) + 1023) << 52);
}

/// In two steps, since the power alone may be out of range.
inline Float times_power_of_two(Float x, Float exponent) {
  const Float half = nearest_whole(exponent * 0.5);
  return x * power_of_two(half) * power_of_two(exponent - half);
}

/// e^x as `2^exponent * (1 + excess)`.
struct Exponential {
  Float exponent;
  FloatPair excess;
};

inline Exponential split_exp(FloatPair x) {
  const Float high = at_most(x.high, 760);
  const Float exponent = nearest_whole(high * kLog2E.high);
  const FloatPair rest = exact_sum(high - exponent * kLn2.high, at_most(x.low, 1) - exponent * kLn2.low);
  const Float higher = series<12>(rest.high, [](int n) { return 1 / factorial(n + 2); });
  return {exponent, {rest.high, rest.low + rest.high * rest.high * higher}};
}

/// e^x * 2^shift
inline Float shifted_exp(FloatPair x, Float shift = 0) {
  const Exponential parts = split_exp(x);
  const FloatPair sum = ordered_sum(1, parts.excess.high);
  return times_power_of_two(sum.high + (sum.low + parts.excess.low), parts.exponent + shift);
}

/// (e^x - 1) * 2^shift, for x above -700.
inline Float shifted_expm1(Float x, Float shift = 0) {
  const Exponential parts = split_exp({x});
  const FloatPair base = exact_sum(1, -power_of_two(-at_most(parts.exponent, 1020)));
  const FloatPair sum = exact_sum(base.high, parts.excess.high);
  return times_power_of_two(sum.high + (sum.low + base.low + parts.excess.low), parts.exponent + shift);
}

inline Float exp(Float x) { return shifted_exp({x}); }
inline Float exp2(Float x) {
  return shifted_exp(FloatPair{at_most(x, 2000)} * ordered_sum(kLn2.high, kLn2.low));
}
inline Float expm1(Float x) { return std::copysign(shifted_expm1(x < -50 ? -50 : x), x); }

inline Float sinh(Float x) {
  const Float half = shifted_expm1(std::abs(x), -1);
  const Float small = at_most(half, 0x1p100);
  return std::abs(x) < 0x1p-28 ? x : std::copysign(half + small / (2 * small + 1), x);
}

inline Float cosh(Float x) {
  const Float half = shifted_exp({std::abs(x)}, -1);
  return half + 0.25 / half;
}

inline Float tanh(Float x) {
  const Float grown = shifted_expm1(at_most(2 * std::abs(x), 50));
  return std::copysign(grown / (grown + 2), x);
}

// Logarithms

/// For a positive, finite x: to about 56 bits, or to 64 if `kFine`.
template <bool kFine>
FloatPair split_log(Float x) {
  constexpr auto kRootOfHalf = std::bit_cast<uint64_t>(0x1.6a09e667f3bcdp-1);
  const bool is_tiny = x < 0x1p-1022;
  const uint64_t bits =
      std::bit_cast<uint64_t>(x * (is_tiny ? 0x1p54 : 1)) + std::bit_cast<uint64_t>(1.0) - kRootOfHalf;
  const Float exponent = std::bit_cast<Float>(std::bit_cast<uint64_t>(kRounder) + (bits >> 52)) -
                         (is_tiny ? kRounder + 1077 : kRounder + 1023);
  const Float excess = std::bit_cast<Float>(bits % (uint64_t{1} << 52) + kRootOfHalf) - 1;

  // log(1 + excess) = 2 (s + s^3 / 3 + s^5 / 5 + ..), where s = excess / (2 + excess).
  const FloatPair divisor = ordered_sum(2, excess);
  const Float inverse = 1 / divisor.high;
  const Float s = excess * inverse;
  const Float square = s * s;
  const Float higher = square * series<kFine ? 10 : 9>(square, [](int n) { return 1.0 / (2 * n + 5); });
  FloatPair part = {};
  if constexpr (kFine) {
    const FloatPair undone = exact_product(s, divisor.high);
    const Float s_low = ((excess - undone.high) - undone.low - s * divisor.low) * inverse;
    const FloatPair tail = exact_product(s, s) * FloatPair{s} * ordered_sum(kThird.high, higher + kThird.low);
    const FloatPair half = ordered_sum(s, tail.high);
    part = {2 * half.high, 2 * (half.low + tail.low + s_low * (1 + square))};
  } else {
    // 2 s = excess - excess^2 / 2 + s excess^2 / 2, which leaves the rounded s to small terms only.
    const FloatPair half_square = exact_product(0.5 * excess, excess);
    part = ordered_sum(excess, -half_square.high);
    part.low += s * (half_square.high + 2 * square * (kThird.high + higher)) - half_square.low;
  }
  const FloatPair sum = ordered_sum(exponent * kLn2.high, part.high);
  return ordered_sum(sum.high, (sum.low + exponent * kLn2.low) + part.low);
}

/// `result` if x is positive and finite, else what any logarithm gives there.
inline Float log_or_limit(Float x, Float result) {
  const Float limit = x == 0 ? -kInfinity : x * kInfinity * (x < 0 ? 0 : 1);
  return (x > 0) & (x < kInfinity) ? result : limit;
}

inline Float log(Float x) { return log_or_limit(x, split_log<false>(x).high); }
inline Float log2(Float x) { return log_or_limit(x, (split_log<false>(x) * kLog2E).rounded()); }
inline Float log10(Float x) { return log_or_limit(x, (split_log<false>(x) * kLog10E).rounded()); }

inline Float log1p(Float x) {
  const FloatPair sum = exact_sum(1, x);
  const FloatPair whole = split_log<false>(sum.high);
  return std::copysign(log_or_limit(sum.high, whole.high + (whole.low + sum.low / sum.high)), x);
}

/// From here on a square would dwarf 1, and soon overflow.
constexpr Float kLarge = 0x1p60;

inline Float asinh(Float x) {
  const Float size = std::abs(x);
  const Float added = size > kLarge ? 0 : x * x / (1 + std::sqrt(1 + x * x));
  return std::copysign(log1p(size + added) + (size > kLarge ? kLn2.rounded() : 0), x);
}

inline Float acosh(Float x) {
  const Float excess = x - 1;
  const Float added = x > kLarge ? 0 : std::sqrt(2 * excess + excess * excess);
  return log1p(excess + added) + (x < 1 ? kNan : x > kLarge ? kLn2.rounded() : 0);
}

inline Float atanh(Float x) { return std::copysign(0.5 * log1p(2 * std::abs(x) / (1 - std::abs(x))), x); }

inline Float cbrt(Float x) {
  const Float size = std::abs(x);
  const Float root = std::copysign(shifted_exp(split_log<false>(size) * kThird), x);
  return (size > 0) & (size < kInfinity) ? root : x;
}

inline Float hypot(Float x, Float y) {
  const Float larger = std::max(std::abs(x), std::abs(y));
  const Float scale = larger > 0x1p500 ? 0x1p-600 : larger < 0x1p-400 ? 0x1p600 : 1;
  const Float length = std::sqrt((x * scale) * (x * scale) + (y * scale) * (y * scale)) / scale;
  return (std::abs(x) == kInfinity) | (std::abs(y) == kInfinity) ? kInfinity : length;
}

/// Whether `pow` does not apply. Such a power is 0, 1, infinite or NaN, which any library gets exactly.
inline bool is_trivial_power(Float x, Float y) {
  return !((std::abs(x) > 0) & (std::abs(x) < kInfinity) & (std::abs(y) < 0x1p70));
}

inline Float pow(Float x, Float y) {
  const Float size = shifted_exp(split_log<true>(std::abs(x)) * FloatPair{y});
  const Float sign_if_whole = std::rint(y * 0.5) == y * 0.5 ? 1 : -1;
  const Float sign_if_negative = std::rint(y) == y ? sign_if_whole : kNan;
  return size * (x < 0 ? sign_if_negative : 1);
}

// Angles

/// Whether it is beyond `sin`, `cos` and `tan`, whose reduction is exact for 2^20 quarter turns.
inline bool is_huge_angle(Float x) { return std::abs(x) > 0x1p20; }

/// The sine of x plus so many quarter turns.
inline Float turned_sine(Float x, uint64_t added_turns) {
  constexpr Float kHalfPiParts[] = {0x1.921fb544p0, 0x1.0b4611a6p-34, 0x1.3198a2ep-69,
                                    0x1.b839a252049c1p-104};
  const Float quarters = x * (0.5 / kQuarterPi.high);
  const Float turns = nearest_whole(quarters);
  const FloatPair rough = exact_sum(x - turns * kHalfPiParts[0], -turns * kHalfPiParts[1]);
  const FloatPair fine = exact_sum(rough.high, -turns * kHalfPiParts[2]);
  const Float rest = fine.high;
  const Float low = rough.low + fine.low - turns * kHalfPiParts[3];

  const Float square = rest * rest;
  const FloatPair near_one = ordered_sum(1, -0.5 * square);
  const Float odd = series<8>(-square, [](int n) { return 1 / factorial(2 * n + 3); });
  const Float even = series<8>(-square, [](int n) { return 1 / factorial(2 * n + 4); });
  const Float sine = rest + (low * near_one.high - rest * square * odd);
  const Float cosine = near_one.high + (near_one.low + (square * square * even - rest * low));

  const uint64_t quadrant = nearest_integer(quarters) + added_turns;
  const uint64_t takes_cosine = -(quadrant & 1);
  return std::bit_cast<Float>(
      ((std::bit_cast<uint64_t>(cosine) & takes_cosine) | (std::bit_cast<uint64_t>(sine) & ~takes_cosine)) ^
      (quadrant & 2) << 62);
}

inline Float sin(Float x) { return turned_sine(std::abs(x), 0) * std::copysign(1.0, x); }
inline Float cos(Float x) { return turned_sine(std::abs(x), 1); }
inline Float tan(Float x) { return sin(x) / cos(x); }

/// For sides that are not both zero, and of which the longer is far from overflow and underflow.
inline Float angle(Float y, Float x) {
  const bool is_steep = std::abs(y) > std::abs(x);
  const Float shorter = is_steep ? std::abs(x) : std::abs(y);
  const Float longer = is_steep ? std::abs(y) : std::abs(x);
  // The angle is measured from the nearest of the slopes 0, 1/2 and 1.
  const Float past_first = shorter > 0.25 * longer ? 1 : 0;
  const Float past_second = shorter > 0.72 * longer ? 1 : 0;
  const Float slope = 0.5 * (past_first + past_second);
  const Float at_half = past_first - past_second;
  const Float t = (shorter - slope * longer) / (longer + slope * shorter);
  const Float low = at_half * kAtanOfHalf.low + past_second * kQuarterPi.low -
                    t * (t * t) * series<14>(-(t * t), [](int n) { return 1.0 / (2 * n + 3); });

  const Float side = std::copysign(1.0, x);
  const Float eighths = is_steep ? 2 : 2 - 2 * side;
  const Float sign = is_steep ? -side : side;
  const FloatPair start = ordered_sum(eighths * kQuarterPi.high,
                                      sign * (at_half * kAtanOfHalf.high + past_second * kQuarterPi.high));
  return std::copysign(start.high + (sign * t + (start.low + eighths * kQuarterPi.low + sign * low)), y);
}

inline Float atan(Float x) { return angle(at_most(x, 0x1p100), 1); }
inline Float asin(Float x) { return angle(x, std::sqrt((1 - x) * (1 + x))); }
inline Float acos(Float x) { return angle(std::sqrt((1 - x) * (1 + x)), x); }

/// Whether `angle` does not apply, so that it takes `extreme_angle`.
inline bool has_extreme_sides(Float y, Float x) {
  const Float both = std::abs(x) + std::abs(y);
  return (both < 0x1p-900) | (both > 0x1p900);
}

inline Float extreme_angle(Float y, Float x) {
  if (std::isinf(x) || std::isinf(y))
    return angle(std::copysign(std::isinf(y) ? 1 : 0, y), std::copysign(std::isinf(x) ? 1 : 0, x));
  if (x == 0 && y == 0) return angle(y, std::copysign(1, x));
  const Float scale = std::abs(x) + std::abs(y) > 1 ? 0x1p-4 : 0x1p200;
  return angle(y * scale, x * scale);
}

}  // namespace shoal::elementary
