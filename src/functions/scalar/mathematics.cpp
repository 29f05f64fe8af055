// Signs, rounding and tests of numbers.

#include <cmath>

#include "functions/registry.h"
#include "functions/scalar/elementwise.h"

namespace shoal {
namespace {

template <class Compute>
Term of_float(const char* name, Term x, Compute compute) {
  return elementwise<Float>({name, plain_type(kLaneOf<decltype(compute(0.0))>), {x}}, compute);
}

enum class Rounding : uint8_t { Down, Up, TowardZero, HalfEven };

Term round_exact(Term x, Int digits, Rounding rounding) {
  constexpr Int kMostDropped = 37;
  const Int dropped = x->type.scale() - std::max(digits, x->type.scale() - kMostDropped);
  if (dropped <= 0) return x;
  const Step step{fmt::format("round {} {}", dropped, static_cast<int>(rounding)),
                  decimal_type(0),
                  {convert(x, decimal_type(x->type.scale()))}};
  const Term rounded =
      elementwise<Wide>(step, [=, unit = power_of_ten(static_cast<int>(dropped))](Wide value) {
        const Wide signed_rest = value % unit;
        const Wide rest = signed_rest + (signed_rest < 0 ? unit : 0);
        const auto below = static_cast<Wide>(static_cast<unsigned __int128>(value) - rest);
        const bool nearer_above = 2 * rest > unit || (2 * rest == unit && below / unit % 2 != 0);
        const bool up = rounding == Rounding::HalfEven
                            ? nearer_above
                            : rounding == Rounding::Up || (rounding == Rounding::TowardZero && value < 0);
        return static_cast<Wide>(static_cast<unsigned __int128>(below) + (up && rest != 0 ? unit : 0));
      });
  return fit(rounded, widened(x->type));
}

// Scaling can round a value onto a half, so there its error decides.
Float round_to_digits(Float x, Float scale, bool divides) {
  const Float scaled = divides ? x / scale : x * scale;
  if (!(std::abs(scaled) < 0x1p52)) return x;
  Float whole = std::nearbyint(scaled);
  if (std::abs(scaled - whole) == 0.5) {
    const Float error = divides ? -std::fma(scaled, scale, -x) : std::fma(x, scale, -scaled);
    if (error != 0) whole = std::floor(scaled) + (error > 0 ? 1 : 0);
  }
  return divides ? whole * scale : whole / scale;
}

Term round_half_even(Call& call) {
  constexpr Int kMostDigits = 308;
  const Term x = call.get("x", to_number);
  const Int digits = std::clamp(call.whole("digits"), -kMostDigits, kMostDigits);
  if (!x->type.is(Family::Float)) return round_exact(x, digits, Rounding::HalfEven);
  if (digits == 0) return of_float("round", x, [](Float value) { return std::nearbyint(value); });
  return of_float(fmt::format("round {}", digits).c_str(), x,
                  [=, scale = std::pow(10.0, std::abs(digits))](Float value) {
                    return round_to_digits(value, scale, digits < 0);
                  });
}

template <class Compute>
void add_rounding(Registry& registry, const char* signature, const char* summary, Rounding rounding,
                  Compute compute) {
  registry.scalar(signature, summary, [=](Call& call) {
    const Term x = call.get("x", to_number);
    return x->type.is(Family::Float) ? of_float(signature, x, compute) : round_exact(x, 0, rounding);
  });
}

Term sign_of(Term x) {
  if (x->type.is(Family::Duration)) x = retype(x, arrow::int64());
  x = to_number(x);
  if (x->type.is(Family::Float))
    return of_float("sign", x, [](Float value) { return value > 0 ? 1.0 : value < 0 ? -1.0 : value + 0.0; });
  if (x->type.lane == Lane::Int) {
    return elementwise<Int>({"sign", arrow::int64(), {x}},
                            [](Int value) { return std::clamp<Int>(value, -1, 1); });
  }
  const Term zero = x->graph->constant(Int{0});
  return subtract(compare(Comparison::Greater, x, zero), compare(Comparison::Less, x, zero));
}

Term absolute(Term x) {
  x = decode(x);
  if (x->type.is(Family::Float)) return of_float("abs", x, [](Float value) { return std::abs(value); });
  if (x->type.is(Family::Integer) && x->type.lane == Lane::Int) {
    return checked<Int, Int>(
        {"abs", arrow::int64(), {x}},
        [](Int& size, Int value) {
          size = std::max(value, static_cast<Int>(-static_cast<uint64_t>(value)));
          return size < 0;
        },
        [](Int value) {
          return fmt::format("abs({}) overflows int64. Use float(..) for an approximate result.", value);
        });
  }
  return x->type.storage == Storage::U64 ? x : multiply(x, sign_of(x));
}

}  // namespace

void add_mathematics(Registry& registry) {
  registry.scalar("abs(x)", "Absolute value.", [](Call& call) { return call.get("x", absolute); });
  registry.scalar("sign(x)", "-1, 0 or 1.", [](Call& call) { return call.get("x", sign_of); });
  registry.scalar("round(x, digits = 0)",
                  "The nearest value with so many decimals. A half goes to the even one.", round_half_even);
  add_rounding(registry, "floor(x)", "Rounds down.", Rounding::Down, [](Float x) { return std::floor(x); });
  add_rounding(registry, "ceil(x)", "Rounds up.", Rounding::Up, [](Float x) { return std::ceil(x); });
  add_rounding(registry, "trunc(x)", "Rounds toward zero.", Rounding::TowardZero,
               [](Float x) { return std::trunc(x); });
  registry.scalar("is_nan(x)", "Whether it is NaN, which is a value and not a null.", [](Call& call) {
    return of_float("is_nan", call.get("x", to_float), [](Float x) -> Bool { return x != x; });
  });
  registry.scalar("is_finite(x)", "Whether it is neither NaN nor infinite.", [](Call& call) {
    return of_float("is_finite", call.get("x", to_float), [](Float x) -> Bool { return std::isfinite(x); });
  });
  registry.scalar("is_inf(x)", "Whether it is infinite, of either sign.", [](Call& call) {
    return of_float("is_inf", call.get("x", to_float), [](Float x) -> Bool { return std::isinf(x); });
  });
}

}  // namespace shoal
