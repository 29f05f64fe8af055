// Roots, powers, logarithms and angles of floats. Outside its domain, each gives NaN.

#include <numbers>

#include "functions/registry.h"
#include "functions/scalar/elementary.h"
#include "functions/scalar/elementwise.h"

namespace shoal {
namespace {

// Which NaN an operation hands on depends on the instructions that the compiler chose.
template <auto kCompute>
constexpr auto kWithOneNan = [](auto... values) {
  const Float result = kCompute(values...);
  return std::isnan(result) ? elementary::kNan : result;
};

void add_formula(Registry& registry, const char* signature, const char* summary, Term (*make)(Step)) {
  registry.scalar(signature, summary, [=](Call& call) {
    Step step{signature, arrow::float64()};
    for (const Argument& argument : call.named())
      step.arguments.push_back(call.binder.bind(argument.value, to_float));
    return make(step);
  });
}

template <Float (*kCompute)(Float)>
Term of_one(Step step) {
  return elementwise<Float>(std::move(step), kWithOneNan<kCompute>);
}

template <Float (*kCompute)(Float, Float)>
Term of_two(Step step) {
  return elementwise<Float, Float>(std::move(step), kWithOneNan<kCompute>);
}

// The C library has one version of these for long doubles, whatever the processor.
template <Float (*kCompute)(Float), long double (*kOfHuge)(long double)>
Term of_angle(Step step) {
  return elementwise<Float>(
      std::move(step), kWithOneNan<kCompute>, [](Float x) { return elementary::is_huge_angle(x); },
      kWithOneNan<kOfHuge>);
}

Term angle_of_point(Step step) {
  return elementwise<Float, Float>(
      std::move(step), kWithOneNan<elementary::angle>,
      [](Float y, Float x) { return elementary::has_extreme_sides(y, x); }, elementary::extreme_angle);
}

Float square_root(Float x) { return std::sqrt(x); }
Float degrees(Float x) { return x * (180 / std::numbers::pi); }
Float radians(Float x) { return x * (std::numbers::pi / 180); }
Float with_sign(Float x, Float sign) { return std::copysign(x, sign); }

}  // namespace

Term float_power(Term base, Term exponent) {
  if (exponent->value<Float>() == 0.5) return of_one<square_root>({"sqrt(x)", arrow::float64(), {base}});
  return elementwise<Float, Float>(
      {"**", arrow::float64(), {base, exponent}}, kWithOneNan<elementary::pow>,
      [](Float x, Float y) { return elementary::is_trivial_power(x, y); },
      [](Float x, Float y) { return std::pow(x, y); });
}

void add_formulas(Registry& registry) {
  namespace e = elementary;
  add_formula(registry, "sqrt(x)", "Square root.", of_one<square_root>);
  add_formula(registry, "cbrt(x)", "Cube root.", of_one<e::cbrt>);
  add_formula(registry, "exp(x)", "e to the power of x.", of_one<e::exp>);
  add_formula(registry, "exp2(x)", "2 to the power of x.", of_one<e::exp2>);
  add_formula(registry, "expm1(x)", "exp(x) - 1, accurate near 0.", of_one<e::expm1>);
  add_formula(registry, "log(x)", "Natural logarithm.", of_one<e::log>);
  add_formula(registry, "log2(x)", "Logarithm to base 2.", of_one<e::log2>);
  add_formula(registry, "log10(x)", "Logarithm to base 10.", of_one<e::log10>);
  add_formula(registry, "log1p(x)", "log(1 + x), accurate near 0.", of_one<e::log1p>);
  add_formula(registry, "sin(x)", "Sine of radians.", of_angle<e::sin, sinl>);
  add_formula(registry, "cos(x)", "Cosine of radians.", of_angle<e::cos, cosl>);
  add_formula(registry, "tan(x)", "Tangent of radians.", of_angle<e::tan, tanl>);
  add_formula(registry, "asin(x)", "Inverse sine.", of_one<e::asin>);
  add_formula(registry, "acos(x)", "Inverse cosine.", of_one<e::acos>);
  add_formula(registry, "atan(x)", "Inverse tangent.", of_one<e::atan>);
  add_formula(registry, "atan2(y, x)", "The angle of the point (x, y).", angle_of_point);
  add_formula(registry, "sinh(x)", "Hyperbolic sine.", of_one<e::sinh>);
  add_formula(registry, "cosh(x)", "Hyperbolic cosine.", of_one<e::cosh>);
  add_formula(registry, "tanh(x)", "Hyperbolic tangent.", of_one<e::tanh>);
  add_formula(registry, "asinh(x)", "Inverse hyperbolic sine.", of_one<e::asinh>);
  add_formula(registry, "acosh(x)", "Inverse hyperbolic cosine.", of_one<e::acosh>);
  add_formula(registry, "atanh(x)", "Inverse hyperbolic tangent.", of_one<e::atanh>);
  add_formula(registry, "hypot(x, y)", "The distance of the point (x, y) from the origin.", of_two<e::hypot>);
  add_formula(registry, "degrees(x)", "Radians as degrees.", of_one<degrees>);
  add_formula(registry, "radians(x)", "Degrees as radians.", of_one<radians>);
  add_formula(registry, "copysign(x, y)", "The size of x with the sign of y.", of_two<with_sign>);
}

}  // namespace shoal
