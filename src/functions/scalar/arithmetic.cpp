// Arithmetic that is exact or fails: integers in 64 bits, decimals in 38 digits, times in their finer unit.

#include <cmath>

#include "functions/registry.h"
#include "functions/scalar/elementwise.h"
#include "functions/scalar/exact_floats.h"

namespace shoal {
namespace {

// Each operation has `exact`, which says whether it failed. Where that does not vectorise, `attempt` does,
// for all but large operands. For floats it has `real`, or names its part of a Division.

struct Add {
  static constexpr const char* kMark = "+";
  static Float real(Float a, Float b) { return a + b; }
  static bool exact(Wide& sum, Wide a, Wide b) { return __builtin_add_overflow(a, b, &sum); }
  static bool exact(Int& sum, Int a, Int b) {  // the builtin would not vectorise
    sum = static_cast<Int>(static_cast<uint64_t>(a) + b);
    return ((a ^ sum) & (b ^ sum)) < 0;
  }
};

struct Subtract {
  static constexpr const char* kMark = "-";
  static Float real(Float a, Float b) { return a - b; }
  static bool exact(Wide& rest, Wide a, Wide b) { return __builtin_sub_overflow(a, b, &rest); }
  static bool exact(Int& rest, Int a, Int b) {
    rest = static_cast<Int>(static_cast<uint64_t>(a) - b);
    return ((a ^ b) & (a ^ rest)) < 0;
  }
};

struct Multiply {
  static constexpr const char* kMark = "*";
  static Float real(Float a, Float b) { return a * b; }
  template <class T>
  static bool exact(T& product, T a, T b) {
    return __builtin_mul_overflow(a, b, &product);
  }
  // Vectors multiply halves of words, at least before AVX-512.
  static bool attempt(Int& product, Int a, Int b) {
    constexpr uint64_t kHalf = uint64_t{1} << 31;
    product = Int{static_cast<int32_t>(a)} * static_cast<int32_t>(b);
    return ((a + kHalf) | (b + kHalf)) >> 32 != 0;
  }
};

// A quotient below 2^50 is so exact in floats that the nearest integer is the floor, or one above it.
bool attempt_division(Int& quotient, Int& rest, Int a, Int b) {
  const Float estimate = nearest_float(a) / nearest_float(b);
  const uint64_t nearest = nearest_integer(estimate);
  const uint64_t left = a - nearest * b;
  // One where something is left, and its sign is not the divisor's.
  const uint64_t above = ((left | -left) & (left ^ b)) >> 63;
  quotient = static_cast<Int>(nearest - above);
  rest = static_cast<Int>(left + (b & -above));
  return !(std::abs(estimate) < 0x1p50);
}

struct Division {
  Float quotient;
  Float rest;
};

// As in Python, the two agree, which floor(a / b) would not where the quotient rounds up to a whole number.
Division floored(Float a, Float b, Float quotient, Float rest) {
  const Float above = rest * std::copysign(1.0, b) < 0 ? 1 : 0;
  return {std::copysign(quotient - above, a / b), std::copysign(above == 0 ? rest : rest + b, b)};
}

Division divide_usual(Float a, Float b) {
  const Float nearest = nearest_whole(a / b);
  const FloatPair product = exact_product(nearest, b);
  return floored(a, b, nearest, (a - product.high) - product.low);
}

bool is_unusual_division(Float a, Float b) {
  return !((std::abs(a) < 0x1p50 * std::abs(b)) & (std::abs(b) > 0x1p-900) & (std::abs(b) < 0x1p900));
}

Division divide_unusual(Float a, Float b) {
  const Float rest = std::fmod(a, b);
  return floored(a, b, b == 0 ? a / b : std::nearbyint((a - rest) / b), rest);
}

struct Modulo {
  static constexpr const char* kMark = "%";
  static constexpr Float Division::* kPart = &Division::rest;
  template <class T>
  static bool exact(T& rest, T a, T b) {
    rest = b == 0 || b == -1 ? 0 : a % b;
    if (rest != 0 && (rest < 0) != (b < 0)) rest += b;
    return b == 0;
  }
  static bool attempt(Int& rest, Int a, Int b) {
    Int quotient = 0;
    return attempt_division(quotient, rest, a, b);
  }
};

struct FloorDivide {
  static constexpr const char* kMark = "//";
  static constexpr Float Division::* kPart = &Division::quotient;
  template <class T>
  static bool exact(T& quotient, T a, T b) {
    if (b == 0 || b == -1) return Subtract::exact(quotient, T{0}, a) || b == 0;
    quotient = a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
    return false;
  }
  static bool attempt(Int& quotient, Int a, Int b) {
    Int rest = 0;
    return attempt_division(quotient, rest, a, b);
  }
};

struct Power {
  static constexpr const char* kMark = "**";

  template <class T>
  static bool exact(T& power, T base, T exponent) {
    bool failed = exponent < 0;
    for (power = 1; exponent > 0 && !failed; exponent >>= 1) {
      if ((exponent & 1) != 0) failed = Multiply::exact(power, power, base);
      if (exponent > 1) failed |= Multiply::exact(base, base, base);
    }
    return failed;
  }
};

std::string explain_failure(std::string_view mark, Wide a, Wide b, bool plain_integers) {
  if (b == 0 && (mark == "//" || mark == "%")) {
    return "This divides by zero. Guard it with if_else, or use /, which gives a float.";
  }
  if (mark == "**" && b < 0) return "An integer cannot have a negative exponent. Use float(..) on the base.";
  if (!plain_integers) return "The result overflows its type.";
  return fmt::format("{} {} {} overflows int64. Use float(..) for an approximate result.", a, mark, b);
}

// The operands have one lane and fitting units.
template <class Operation>
Term in_lane(Term a, Term b, const Type& type) {
  auto compute = []<class T>(T& result, T x, T y) { return Operation::exact(result, x, y); };
  auto explain = [plain = type.is(Family::Integer)](Wide x, Wide y) {
    return explain_failure(Operation::kMark, x, y, plain);
  };
  auto attempt = [](Int& result, Int x, Int y) {
    if constexpr (requires { Operation::attempt(result, x, y); }) {
      return Operation::attempt(result, x, y);
    } else {
      return Operation::exact(result, x, y);
    }
  };
  if (a->type.lane == Lane::Int)
    return checked<Int, Int, Int>({Operation::kMark, type, {a, b}}, attempt, compute, explain);
  return fit(checked<Wide, Wide, Wide>({Operation::kMark, decimal_type(0), {a, b}}, compute, explain), type);
}

template <class Operation>
Term on_floats(Term a, Term b) {
  const Step step{Operation::kMark, arrow::float64(), {to_float(a), to_float(b)}};
  if constexpr (std::is_same_v<Operation, Power>) {
    return float_power(step.arguments[0], step.arguments[1]);
  } else if constexpr (requires { Operation::kPart; }) {
    return elementwise<Float, Float>(
        step, [](Float x, Float y) { return divide_usual(x, y).*Operation::kPart; },
        [](Float x, Float y) { return is_unusual_division(x, y); },
        [](Float x, Float y) { return divide_unusual(x, y).*Operation::kPart; });
  } else {
    return elementwise<Float, Float>(step, [](Float x, Float y) { return Operation::real(x, y); });
  }
}

template <class Operation>
Term on_numbers(Term a, Term b) {
  a = to_number(a);
  b = to_number(b);
  const Type& x = a->type;
  const Type& y = b->type;
  if (x.is(Family::Float) || y.is(Family::Float)) return on_floats<Operation>(a, b);
  if (x.lane == Lane::Int && y.lane == Lane::Int) return in_lane<Operation>(a, b, arrow::int64());
  const bool multiplies = std::is_same_v<Operation, Multiply>;
  const int shared = std::max(x.scale(), y.scale());
  const int scale = multiplies ? x.scale() + y.scale() : std::is_same_v<Operation, FloorDivide> ? 0 : shared;
  return in_lane<Operation>(
      convert(a, decimal_type(multiplies ? x.scale() : shared)),
      convert(b, decimal_type(multiplies ? y.scale() : shared)),
      x.is(Family::Decimal) || y.is(Family::Decimal) ? decimal_type(scale) : arrow::int64());
}

bool is_duration(Term term) { return term->type.is(Family::Duration); }

Type duration_for(const Type& type) { return arrow::duration(unit_for(type.tick())); }

// A date stays a date only when it moves by a constant number of days.
template <class Operation>
Term shift_time(Term time, Term by) {
  constexpr Int kDay = 86'400'000'000'000;
  if (time->type.is(Family::Date) && by->value<Int>().value_or(1) % (kDay / by->type.tick()) == 0) {
    const Int steps = by->value<Int>().value_or(0) / (kDay / by->type.tick()) * (kDay / time->type.tick());
    return fit(in_lane<Operation>(time, time->graph->constant(steps), arrow::int64()), time->type);
  }
  const auto unit = static_cast<const arrow::DurationType&>(*by->type.arrow).unit();
  const Type type = common_type(time->type, arrow::timestamp(unit, time->type.zone())).value_or(time->type);
  return in_lane<Operation>(convert(time, type), convert(by, duration_for(type)), type);
}

template <class Operation>
Term add_or_subtract(Term a, Term b) {
  a = decode(a);
  b = decode(b);
  const bool adds = std::is_same_v<Operation, Add>;
  if (a->type.is(Family::Text) && b->type.is(Family::Text)) {
    if (adds) return concatenate({a, b});
    fail_query("The operator {} needs numbers or times, not text.", Operation::kMark);
  }
  if (adds && a->type.is(Family::Text) != b->type.is(Family::Text)) {
    fail_query(
        "This adds {} and {}. To join texts, convert with text(..); to add numbers, with int(..) or "
        "float(..).",
        a->type.name(), b->type.name());
  }
  if (!a->type.is_temporal() && !b->type.is_temporal()) return on_numbers<Operation>(a, b);
  if (adds && is_duration(a)) std::swap(a, b);
  if (a->type.is(Family::Date, Family::Timestamp) && is_duration(b)) return shift_time<Operation>(a, b);
  if (!common_type(a->type, b->type) || (adds && !is_duration(a))) {
    fail_query("{} {} {} has no meaning. Dates and timestamps move by a duration, such as duration(\"1d\").",
               a->type.name(), Operation::kMark, b->type.name());
  }
  const Terms alike = unify({a, b});
  const Type type = duration_for(alike[0]->type);
  return in_lane<Operation>(convert(alike[0], type), convert(alike[1], type), type);
}

// Two durations as counts of one unit; other terms as they are.
Terms as_counts(Term a, Term b) {
  if (!is_duration(a) || !is_duration(b)) return {a, b};
  const Terms alike = unify({a, b});
  return {retype(alike[0], arrow::int64()), retype(alike[1], arrow::int64())};
}

template <class Operation>
Term scale_duration(Term duration, Term by) {
  if (!to_number(by)->type.is(Family::Integer))
    fail_query("A duration can only be scaled by a whole number.");
  return in_lane<Operation>(duration, convert(to_number(by), arrow::int64()), duration->type);
}

Term power(Term a, Term b) {
  a = to_number(a);
  b = to_number(b);
  const bool is_integer = b->type.is(Family::Integer);
  const std::optional<Float> exponent = to_float(b)->value<Float>();
  const bool exact = a->type.is(Family::Integer) && is_integer && exponent.value_or(0) >= 0;
  if (!exact) a = to_float(a);
  if (exponent == 2) return multiply(a, a);
  if (exponent == 3) return multiply(multiply(a, a), a);
  if (exponent == 4) return multiply(multiply(a, a), multiply(a, a));
  return on_numbers<Power>(a, b);
}

Term positive(Term a) { return is_duration(a) ? a : convert(to_number(a), widened(to_number(a)->type)); }

Term negative(Term a) {
  if (a->type.is(Family::Integer)) return subtract(a->graph->constant(Int{0}), a);
  return multiply(a, a->graph->constant(Int{-1}));
}

}  // namespace

Type widened(const Type& type) {
  if (type.is(Family::Float)) return arrow::float64();
  if (type.is(Family::Decimal)) return decimal_type(type.scale());
  return type.is(Family::Duration) || type.storage == Storage::U64 ? type : arrow::int64();
}

Term add(Term a, Term b) { return add_or_subtract<Add>(a, b); }
Term subtract(Term a, Term b) { return add_or_subtract<Subtract>(a, b); }

Term multiply(Term a, Term b) {
  if (is_duration(b)) std::swap(a, b);
  return is_duration(a) ? scale_duration<Multiply>(a, b) : on_numbers<Multiply>(a, b);
}

Term divide(Term a, Term b) {
  if (is_duration(a) && !is_duration(b)) {
    fail_query("Divide a duration by another, such as duration(\"1h\"), or by a whole number with //.");
  }
  const Terms counts = as_counts(a, b);
  return elementwise<Float, Float>({"/", arrow::float64(), {to_float(counts[0]), to_float(counts[1])}},
                                   std::divides());
}

Term floor_divide(Term a, Term b) {
  if (is_duration(a) && !is_duration(b)) return scale_duration<FloorDivide>(a, b);
  const Terms counts = as_counts(a, b);
  return on_numbers<FloorDivide>(counts[0], counts[1]);
}

Term modulo(Term a, Term b) {
  const Terms counts = as_counts(a, b);
  const Term rest = on_numbers<Modulo>(counts[0], counts[1]);
  return is_duration(a) ? retype(rest, unified_type({a, b})) : rest;
}

void add_arithmetic(Registry& registry) {
  registry.prefix("+", positive);
  registry.prefix("-", negative);
  registry.infix("+", add);
  registry.infix("-", subtract);
  registry.infix("*", multiply);
  registry.infix("/", divide);
  registry.infix("//", floor_divide);
  registry.infix("%", modulo);
  registry.infix("**", power);
}

}  // namespace shoal
