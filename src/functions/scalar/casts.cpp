// Conversions between numbers, booleans and text that are asked for. None loses a value in silence.

#include <charconv>
#include <cmath>

#include <arrow/compute/cast.h>
#include <fmt/compile.h>

#include "functions/scalar/arrow_kernel.h"
#include "functions/scalar/text_kernel.h"
#include "functions/scalar/times.h"

namespace shoal {
namespace {

Term arrow_cast(Term x, const DataType& type, const std::string& complaint, bool strict = true) {
  const auto options = std::make_shared<arrow::compute::CastOptions>(arrow::compute::CastOptions::Safe(type));
  return call_arrow({"cast", options, complaint, strict}, x);
}

/// Where a cast leads, and what becomes of a value that cannot follow: an error with the complaint, or null.
struct Target {
  Type type;
  bool strict;

  /// `failed = compute(result, value)`
  template <class Out, class In, class Compute>
  Term reach(Term x, const std::string& complaint, Compute compute) const {
    if (strict) {
      return checked<Out, In>({"cast", type, {x}}, compute, [complaint, from = x->type](In value) {
        return fmt::format("{} {}", show_value({&value}, from), complaint);
      });
    }
    return rowwise<In>({"cast or null", type, {x}, Nulls::Possible}, [compute](In value) {
      Out result{};
      return compute(result, value) ? std::nullopt : std::optional(result);
    });
  }
};

Text without_spaces(Text text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

// Arrow's cast would read 0x1F as a number and 1e999 as infinity.
template <class Number>
bool fails_to_parse(Number& number, Text digits) {
  digits = without_spaces(digits);
  if (digits.starts_with('+') && !digits.starts_with("+-")) digits.remove_prefix(1);
  number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  return error != std::errc() || end != digits.end();
}

// Text like "-12.50" or "1e3" in steps of 10^-scale, if it is a whole number of them.
std::optional<Wide> parse_decimal(Text text, Int scale) {
  const size_t mark =
      std::ranges::find_if(text, [](char byte) { return (byte | 0x20) == 'e'; }) - text.begin();
  int32_t exponent = 0;
  if (mark < text.size() && fails_to_parse(exponent, text.substr(mark + 1))) return std::nullopt;
  const bool is_negative = text.starts_with('-');
  const Text digits = text.substr(0, mark).substr(is_negative || text.starts_with('+') ? 1 : 0);
  const size_t point = std::ranges::find(digits, '.') - digits.begin();
  if (digits.size() == (point < digits.size() ? 1 : 0)) return std::nullopt;
  Int places =
      static_cast<Int>(point) + exponent + scale;  // of the digits to come, those that are whole steps
  Wide value = 0;
  for (size_t at = 0; at < digits.size() || (places > 0 && value != 0); ++at) {
    if (at == point) continue;
    const int digit = at < digits.size() ? digits[at] - '0' : 0;
    if (digit < 0 || digit > 9 || (places > 0 ? value >= kTooLarge / 10 : digit != 0)) return std::nullopt;
    if (places-- > 0) value = value * 10 + digit;
  }
  return is_negative ? -value : value;
}

Term cast_source(Term x) {
  x = decode(x);
  if (x->type.is_temporal()) {
    fail_query("A {} has no one value as a number. Use {}.", x->type.name(),
               x->type.is(Family::Date, Family::Timestamp) ? "to_epoch(..)" : "total_seconds(..)");
  }
  return x->type.is(Family::Null, Family::Bool) ? to_number(x) : x;
}

// Exact numbers in another exact type.
Term rescale(Term x, const Target& to, const std::string& complaint) {
  const auto [least, most] = range_of(to.type);
  if (x->type.lane == Lane::Int && to.type.lane == Lane::Int) {
    return to.reach<Int, Int>(
        x, complaint, [low = static_cast<Int>(least), high = static_cast<Int>(most)](Int& out, Int value) {
          out = value;
          return (value < low) | (value > high);
        });
  }
  const int added = to.type.scale() - x->type.scale();
  auto compute = [added, range = range_of(to.type), factor = power_of_ten(std::abs(added))](auto& out,
                                                                                            Wide value) {
    const bool failed = added >= 0 ? __builtin_mul_overflow(value, factor, &value) : value % factor != 0;
    if (added < 0) value /= factor;
    out = static_cast<std::remove_reference_t<decltype(out)>>(value);
    return failed || !range.holds(value);
  };
  if (x->type.lane == Lane::Int) x = convert(x, decimal_type(0));
  return to.type.lane == Lane::Int ? to.reach<Int, Wide>(x, complaint, compute)
                                   : to.reach<Wide, Wide>(x, complaint, compute);
}

Term to_integer(Term x, const Target& to) {
  const std::string name = to.type.name();
  const std::string loses =
      fmt::format("cannot become {} {} without loss.{}", name[0] == 'u' ? "a" : "an", name,
                  x->type.is(Family::Integer) ? "" : " To drop a fraction, use round or floor first.");
  const Range range = range_of(to.type);
  if (x->type.is(Family::Text)) {
    const std::string complaint = fmt::format("is not a whole number that fits in {}.", name);
    if (to.type.lane == Lane::Wide) {
      return to.reach<Wide, Text>(x, complaint, [](Wide& out, Text digits) {
        uint64_t number = 0;
        const bool failed = fails_to_parse(number, digits);
        out = number;
        return failed;
      });
    }
    return to.reach<Int, Text>(x, complaint, [range](Int& out, Text digits) {
      return fails_to_parse(out, digits) || !range.holds(out);
    });
  }
  if (x->type.is(Family::Float) && to.type.lane == Lane::Int) {
    return to.reach<Int, Float>(x, loses,
                                [least = static_cast<Float>(range.least),
                                 limit = static_cast<Float>(range.most + 1)](Int& out, Float value) {
                                  out = static_cast<Int>((value >= least) & (value < limit) ? value : 0);
                                  return static_cast<Float>(out) != value;
                                });
  }
  if (!x->type.is(Family::Integer, Family::Decimal)) return arrow_cast(x, to.type.arrow, loses, to.strict);
  const Range given = range_of(x->type);
  const bool fits = x->type.is(Family::Integer) && range.holds(given.least) && range.holds(given.most);
  return fits ? convert(x, to.type) : rescale(x, to, loses);
}

Term to_real(Term x, const Target& to) {
  if (x->type.is(Family::Text)) {
    x = Target{arrow::float64(), to.strict}.reach<Float, Text>(
        x, "is not a number that a float can hold.",
        [](Float& out, Text digits) { return fails_to_parse(out, digits); });
  }
  x = x->type.is(Family::Opaque) ? arrow_cast(x, arrow::float64(), "cannot become a float.") : to_float(x);
  if (to.type.storage == Storage::F64) return x;
  return to.reach<Float, Float>(x, "is too large for a float32.", [](Float& out, Float value) {
    out = static_cast<float>(value);
    return std::isinf(out) & !std::isinf(value);
  });
}

Term to_text(Term x) {
  constexpr size_t kLongestNumber = 32;
  x = decode(x);
  const Step step{"text", arrow::utf8(), {x}};
  if (x->type.is(Family::Duration))
    fail_query("As text, a duration would lose its unit. Divide it by one first, such as duration(\"1s\").");
  if (x->type.is(Family::Text)) return retype(x, x->type.arrow);
  if (x->type.is_temporal()) return iso_text(x);
  if (x->type.is(Family::Bool))
    return elementwise<Bool>(step, [](Bool value) { return Text(value != 0 ? "true" : "false"); });
  if (x->type.is(Family::Integer) && x->type.lane == Lane::Int) {
    return written<Int>(step, [](TextWriter& out, Int value) {
      char* next = out.reserve(kLongestNumber);
      out.advance_to(std::to_chars(next, next + kLongestNumber, value).ptr);
    });
  }
  if (!x->type.is(Family::Float)) return arrow_cast(x, arrow::utf8(), "cannot become text.");
  return written<Float>(step, [is_narrow = x->type.storage == Storage::F32](TextWriter& out, Float value) {
    if (std::isnan(value)) value = std::abs(value);  // its sign means nothing
    char digits[kLongestNumber];
    out.append({digits, is_narrow ? fmt::format_to(digits, FMT_COMPILE("{}"), static_cast<float>(value))
                                  : fmt::format_to(digits, FMT_COMPILE("{}"), value)});
  });
}

Term to_boolean(Call& call) {
  const Target to{arrow::boolean(), call.flag("strict")};
  if (decode(call["x"])->type.is(Family::Bool)) return decode(call["x"]);
  const Term x = call.get("x", cast_source);
  if (!x->type.is(Family::Text)) {
    return to.reach<Bool, Float>(to_float(x), "is neither 0 nor 1. To test for zero, write x != 0.",
                                 [](Bool& out, Float value) {
                                   out = value != 0;
                                   return (value != 0) & (value != 1);
                                 });
  }
  return to.reach<Bool, Text>(x, "is none of true, false, 1 and 0.", [](Bool& out, Text text) {
    auto spells = [word = without_spaces(text)](Text letters, Text digit) {
      return word == digit ||
             std::ranges::equal(word, letters, [](char a, char b) { return (a | 0x20) == b; });
    };
    out = spells("true", "1");
    return out == 0 && !spells("false", "0");
  });
}

// A float stands for the shortest decimal that gives it, as when it is printed.
Term to_decimal(Call& call) {
  constexpr Int kMostDigits = 38;
  Term x = call.get("x", cast_source);
  const Int precision = call.whole("precision", 1);
  if (precision > kMostDigits) call.reject("precision", "precision must be at most 38.");
  const Int scale = call.whole("scale", 0);
  if (scale > precision)
    call.reject("scale", fmt::format("scale must be at most the precision, {}.", precision));
  const Target to{arrow::decimal128(static_cast<int>(precision), static_cast<int>(scale)),
                  call.flag("strict")};
  const std::string loses =
      fmt::format("cannot become a {} without loss. To drop decimals, use round first.", to.type.name());
  if (x->type.is(Family::Integer, Family::Decimal)) return rescale(x, to, loses);
  if (!x->type.is(Family::Float, Family::Text)) return arrow_cast(x, to.type.arrow, loses, to.strict);
  auto parse = [scale, range = range_of(to.type)](Wide& out, Text text) {
    const std::optional<Wide> value = parse_decimal(without_spaces(text), scale);
    out = value.value_or(0);
    return !value || !range.holds(out);
  };
  if (x->type.is(Family::Text))
    return to.reach<Wide, Text>(x, fmt::format("is not a number that {} holds exactly.", to.type.name()),
                                parse);
  return to.reach<Wide, Float>(
      x, loses,
      [=, range = range_of(to.type), is_narrow = x->type.storage == Storage::F32,
       unit = static_cast<Float>(power_of_ten(static_cast<int>(scale)))](Wide& out, Float value) {
        // No two decimals of 15 digits give the same float64, and up to 10^22 the unit is exact.
        const Float steps = std::rint(value * unit);
        if (!is_narrow && scale <= 22 && std::abs(steps) < 1e15 && steps / unit == value) {
          out = static_cast<Int>(steps);
          return !range.holds(out);
        }
        return parse(out, is_narrow ? fmt::to_string(static_cast<float>(value)) : fmt::to_string(value));
      });
}

Term to_number_type(Call& call, const Type& type) {
  const Term x = call.get("x", cast_source);
  const Target to{type, call.flag("strict")};
  return type.is(Family::Float) ? to_real(x, to) : to_integer(x, to);
}

Term cast(Call& call) {
  const DataType types[] = {arrow::int8(),    arrow::int16(),  arrow::int32(),  arrow::int64(),
                            arrow::uint8(),   arrow::uint16(), arrow::uint32(), arrow::uint64(),
                            arrow::float32(), arrow::float64()};
  return to_number_type(call, types[call.choice("type", {"int8", "int16", "int32", "int64", "uint8", "uint16",
                                                         "uint32", "uint64", "float32", "float64"})]);
}

}  // namespace

void add_casts(Registry& registry) {
  registry.scalar(
      "int(x, *, strict = true)",
      "A number, a boolean or text as an int64. Losing a value is an error, or null unless strict.",
      [](Call& call) { return to_number_type(call, arrow::int64()); });
  registry.scalar("float(x, *, strict = true)", "A number, a boolean or text as the nearest float64.",
                  [](Call& call) { return to_number_type(call, arrow::float64()); });
  registry.scalar(
      "cast(x, type, *, strict = true)",
      "As int and float, for any of \"int8\" to \"int64\", \"uint8\" to \"uint64\", \"float32\" and "
      "\"float64\".",
      cast);
  registry.scalar(
      "decimal(x, scale, *, precision = 38, strict = true)",
      "A number or text as an exact decimal with scale digits after the point. Round it first if it "
      "has more.",
      to_decimal);
  registry.scalar("bool(x, *, strict = true)",
                  "0 and 1, or the text true and false in any case, as a boolean.", to_boolean);
  registry.scalar("type_of(x)", "The name of its type, as constant text.",
                  [](Call& call) { return call.graph.constant(Text(call["x"]->type.name())); });
  registry.scalar("text(x)", "Any plain value as text.", [](Call& call) { return call.get("x", to_text); });
}

}  // namespace shoal
