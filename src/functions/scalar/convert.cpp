// Which types go together, and the conversions that need no asking.

#include <cmath>

#include <arrow/type_traits.h>

#include "core/column.h"
#include "functions/scalar/elementwise.h"
#include "functions/scalar/exact_floats.h"
#include "keys/sorter.h"

namespace shoal {
namespace {

constexpr int kDecimalDigits = 38;

Term look_up_in(Term codes, const Column& levels) {
  const Reader reader(levels);
  Vector holder;
  const Values table = reader.read_all(holder);
  return look_up({"decode", levels->type(), {codes}}, table, reader.size(),
                 std::make_shared<std::pair<Column, Vector>>(levels, holder));
}

Type values_of(const Type& type) { return type.is(Family::Dictionary) ? Type(type.levels->type()) : type; }

std::optional<Type> common_number(const Type& a, const Type& b) {
  auto any = [&](Family family) { return a.is(family) || b.is(family); };
  if (any(Family::Float)) return arrow::float64();
  if (any(Family::Decimal)) return decimal_type(std::max(a.scale(), b.scale()));
  const bool needs_unsigned =
      (a.lane == Lane::Wide || b.lane == Lane::Wide) && range_of(a).least == 0 && range_of(b).least == 0;
  return needs_unsigned ? arrow::uint64() : arrow::int64();
}

std::optional<Type> common_time(const Type& a, const Type& b) {
  if (a.zone().empty() != b.zone().empty()) return std::nullopt;
  if (a.is(Family::Timestamp, Family::Date) && b.is(Family::Timestamp, Family::Date) &&
      (a.is(Family::Timestamp) || b.is(Family::Timestamp))) {
    return arrow::timestamp(unit_for(std::min(a.tick(), b.tick())), a.zone());
  }
  if (a.family != b.family) return std::nullopt;
  return a.tick() <= b.tick() ? a : b;
}

Term float_of_exact(Term term) {
  const Step step{"to float", arrow::float64(), {term}};
  if (term->type.lane == Lane::Bool) return elementwise<Bool>(step, [](Bool x) -> Float { return x; });
  // Only 32-bit integers have a vector instruction for this everywhere.
  if (range_of(term->type).most <= std::numeric_limits<int32_t>::max() && term->type.lane == Lane::Int) {
    return elementwise<Int>(step, [](Int x) -> Float { return static_cast<int32_t>(x); });
  }
  if (term->type.lane == Lane::Int) return elementwise<Int>(step, [](Int x) { return nearest_float(x); });
  return elementwise<Wide>(step, [unit = std::pow(10.0, term->type.scale())](Wide x) {
    return (x == static_cast<Int>(x) ? static_cast<Float>(static_cast<Int>(x)) : static_cast<Float>(x)) /
           unit;
  });
}

Term to_lane(Term term, const Type& type) {
  if (term->type.lane == type.lane) return retype(term, type);
  const Step step{"change lane", type, {term}};
  if (term->type.lane == Lane::Wide)
    return elementwise<Wide>(step, [](Wide x) { return static_cast<Int>(x); });
  if (term->type.lane == Lane::Int) return elementwise<Int>(step, [](Int x) -> Wide { return x; });
  return to_lane(elementwise<Bool>({"count truth", arrow::int8(), {term}}, [](Bool x) -> Int { return x; }),
                 type);
}

}  // namespace

Wide power_of_ten(int exponent) {
  if (exponent > kDecimalDigits)
    fail_query("A decimal cannot have more than {} digits. Use float(..).", kDecimalDigits);
  Wide power = 1;
  for (int i = 0; i < exponent; ++i) power *= 10;
  return power;
}

Range range_of(const Type& type) {
  if (type.is(Family::Bool)) return {0, 1};
  if (type.is(Family::Decimal)) {
    const Wide limit = power_of_ten(static_cast<const arrow::DecimalType&>(*type.arrow).precision());
    return {1 - limit, limit - 1};
  }
  const Wide values = Wide{1} << (8 * width_of(type.storage));
  return arrow::is_unsigned_integer(type.arrow->id()) ? Range{0, values - 1}
                                                      : Range{-values / 2, values / 2 - 1};
}

DataType decimal_type(int scale) {
  power_of_ten(scale);
  return arrow::decimal128(kDecimalDigits, scale);
}

arrow::TimeUnit::type unit_for(Int tick) {
  using Unit = arrow::TimeUnit;
  return tick >= 1'000'000'000 ? Unit::SECOND
         : tick >= 1'000'000   ? Unit::MILLI
         : tick >= 1000        ? Unit::MICRO
                               : Unit::NANO;
}

Term retype(Term term, const Type& type) {
  if (term->type == type) return term;
  return row_step({"retype", type, {term}}, [](Inputs arguments, size_t, Output) { return arguments[0]; });
}

Term decode(Term term) {
  return term->type.is(Family::Dictionary) ? look_up_in(term, term->type.levels) : term;
}

Term comparable(Term term) {
  if (term->type.is(Family::Opaque)) fail_query("Values of type {} cannot be compared.", term->type.name());
  return term->type.is_ordered_dictionary() ? term : decode(term);
}

Term sortable(Term term) {
  if (term->type.arrow->id() == arrow::Type::DECIMAL256)
    return look_up_in(term, wide_decimal_keys(term->type.levels));
  if (!term->type.is(Family::Dictionary) || term->type.is_ordered_dictionary()) return comparable(term);
  const SortColumn levels{Reader(term->type.levels)};
  if (is_sorted({&levels, 1})) return retype(term, arrow::uint32());
  const Buffer<Index> sorted = sorted_rows({&levels, 1}, 0, levels.values.size());
  const Vector ranks(Lane::Int, sorted.size());
  for (size_t rank = 0; rank < sorted.size(); ++rank)
    ranks.data<Int>()[sorted[rank]] = static_cast<Int>(rank);
  return look_up({"rank of level", arrow::uint32(), {term}}, ranks.values(), ranks.size(),
                 std::make_shared<Vector>(ranks));
}

Term to_number(Term term) {
  term = decode(term);
  if (term->type.is(Family::Null, Family::Bool)) return convert(term, arrow::int8());
  if (!term->type.is_number()) {
    fail_query("This needs a number, not {}.{}", term->type.name(),
               term->type.is(Family::Text)                 ? " Convert it with int(..) or float(..)."
               : arrow::is_decimal(term->type.arrow->id()) ? " Convert it with float(..)."
                                                           : "");
  }
  return term;
}

Term to_float(Term term) { return convert(to_number(term), arrow::float64()); }

Term to_whole(Term term) {
  term = decode(term);
  if (!term->type.is(Family::Null, Family::Integer)) {
    fail_query("This needs a whole number, not {}.{}", term->type.name(),
               term->type.is_number() || term->type.is(Family::Text) ? " Convert it with int(..)." : "");
  }
  return convert(term, arrow::int64());
}

Term to_condition(Term term) {
  term = decode(term);
  if (!term->type.is(Family::Null, Family::Bool)) {
    fail_query("This needs a condition that is true or false, not {}. Compare it with something.",
               term->type.name());
  }
  return convert(term, arrow::boolean());
}

std::optional<Int> level_of(Term constant, const Type& dictionary) {
  const std::optional<Text> text = constant->type.is(Family::Text) ? constant->value<Text>() : std::nullopt;
  if (!text || !dictionary.is(Family::Dictionary) || !values_of(dictionary).is(Family::Text))
    return std::nullopt;
  const Reader reader(dictionary.levels);
  Vector holder;
  const std::span levels(reader.read_all(holder).as<Text>(), reader.size());
  const auto found = std::ranges::find(levels, *text);
  return found == levels.end() ? -1 : found - levels.begin();
}

std::string cast_advice(const Type& a, const Type& b) {
  auto either = [&](auto... families) { return a.is(families...) || b.is(families...); };
  if (a.is_temporal() && b.is_temporal() && a.zone().empty() != b.zone().empty()) {
    return "Give the one without a zone its zone, as in timestamp(.., zone = \"UTC\").";
  }
  if (either(Family::Timestamp))
    return "Convert the other with timestamp(..), as in timestamp(\"2024-01-31 09:30\").";
  if (either(Family::Date)) return "Convert the other with date(..), as in date(\"2024-01-31\").";
  if (either(Family::Duration)) return "Write a duration as in duration(\"30m\").";
  if (either(Family::Binary, Family::Time)) return "Convert one with text(..).";
  if (either(Family::Text))
    return either(Family::Float, Family::Decimal) ? "Convert one with float(..) or text(..)."
                                                  : "Convert one with int(..) or text(..).";
  return either(Family::Bool) ? "Convert one with int(..)." : "Convert one with float(..) or int(..).";
}

std::optional<Type> common_type(const Type& a, const Type& b) {
  if (a == b || b.is(Family::Null)) return a;
  if (a.is(Family::Null)) return b;
  if (a.is(Family::Dictionary) || b.is(Family::Dictionary)) return common_type(values_of(a), values_of(b));
  auto counts = [](const Type& type) { return type.is_number() || type.is(Family::Bool); };
  if (counts(a) && counts(b)) return common_number(a, b);
  if (a.is_temporal() && b.is_temporal()) return common_time(a, b);
  if (a.family == b.family && a.is(Family::Text)) return a.arrow;
  if (a.family == b.family && a.is(Family::Binary)) return arrow::binary();
  return std::nullopt;
}

Term fit(Term term, const Type& type, Wide factor) {
  const Range range = range_of(type);
  auto explain = [name = type.name(), is_time = type.is_temporal()](Wide) {
    return fmt::format("The result overflows {}.{}", name,
                       is_time ? "" : " Use float(..) for an approximate one.");
  };
  Step step{fmt::format("fit {}", factor), type, {term}};
  if (term->type.lane == Lane::Int && type.lane == Lane::Int && factor > 0) {
    auto scale = [least = static_cast<Int>(range.least / factor),
                  most = static_cast<Int>(range.most / factor),
                  by = static_cast<uint64_t>(factor)](Int& result, Int x) {
      result = static_cast<Int>(x * by);
      return (x < least) | (x > most);
    };
    return checked<Int, Int>(step, scale, explain);
  }
  if (term->type.lane != Lane::Wide) step.arguments = {to_lane(term, decimal_type(0))};
  auto scale = [=]<class Out>(Out& result, Wide x) {
    const bool failed = factor != 1 && __builtin_mul_overflow(x, factor, &x);
    result = static_cast<Out>(x);
    return failed || !range.holds(x);
  };
  return type.lane == Lane::Wide ? checked<Wide, Wide>(step, scale, explain)
                                 : checked<Int, Wide>(step, scale, explain);
}

Term convert(Term term, const Type& type) {
  const Type& from = term->type;
  if (from == type) return term;
  if (from.is(Family::Null)) return mask(term->graph->null(type), is_valid(term));
  if (from.is(Family::Dictionary)) return convert(decode(term), type);
  if (const std::optional<Int> level = level_of(term, type)) return term->graph->constant(*level, type);
  if (from.is(Family::Opaque)) fail_data("Values of type {} do not fit in {}.", from.name(), type.name());
  if (type.lane == Lane::Text || from.lane == Lane::Float) return retype(term, type);
  if (type.lane == Lane::Float) return float_of_exact(term);
  const Wide factor = from.tick() / type.tick() * power_of_ten(type.scale() - from.scale());
  const Range range = range_of(type);
  const bool always_fits =
      factor == 1 && range.holds(range_of(from).least) && range.holds(range_of(from).most);
  return always_fits ? to_lane(term, type) : fit(term, type, factor);
}

Type unified_type(const Terms& terms) {
  const auto ordered =
      std::ranges::find_if(terms, [](Term term) { return term->type.is_ordered_dictionary(); });
  // A literal such as 0 should not push uint64 into a signed type.
  const bool has_unsigned =
      std::ranges::any_of(terms, [](Term term) { return term->type.storage == Storage::U64; });
  const auto duration =
      std::ranges::find_if(terms, [](Term term) { return term->type.is(Family::Duration); });
  auto type_of = [&](Term term) {
    const bool is_natural =
        term->type.is(Family::Integer) && term->type.lane == Lane::Int && term->value<Int>() >= 0;
    // Nor should one of its levels turn an ordered dictionary into plain text.
    if (ordered != terms.end() && level_of(term, (*ordered)->type) >= 0) return (*ordered)->type;
    // Zero is the same in every unit.
    if (duration != terms.end() && is_natural && term->value<Int>() == 0) return (*duration)->type;
    return has_unsigned && is_natural ? Type(arrow::uint64()) : term->type;
  };
  Type type = type_of(terms[0]);
  for (const Term term : terms) {
    const std::optional<Type> common = common_type(type, type_of(term));
    if (!common) {
      const Type a = values_of(type);
      const Type b = values_of(term->type);
      fail_query("{} and {} do not go together. {}", a.name(), b.name(), cast_advice(a, b));
    }
    type = *common;
  }
  return type;
}

Terms unify(Terms terms) {
  const Type type = unified_type(terms);
  for (Term& term : terms) term = convert(term, type);
  return terms;
}

}  // namespace shoal
