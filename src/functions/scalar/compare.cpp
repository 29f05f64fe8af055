// Comparisons by value, exact across types.

#include <cmath>

#include "core/bits.h"
#include "functions/registry.h"
#include "functions/scalar/elementwise.h"
#include "functions/scalar/exact_floats.h"
#include "functions/scalar/text_scan.h"

namespace shoal {
namespace {

template <class Test>
Term test_alike(const char* name, Term a, Term b, Test test) {
  return with_lane(a->type.lane, [&]<class T>(T) {
    return elementwise<T, T>({name, arrow::boolean(), {a, b}}, [=](T x, T y) -> Bool { return test(x, y); });
  });
}

struct IsEqual {
  bool operator()(Text a, Text b) const { return same_text(a, b); }
  bool operator()(auto a, auto b) const { return a == b; }
};

// Lengths are compared in vectors, which settles most rows.
Term equals_text(Term x, Text constant) {
  auto kernel = [constant](Inputs arguments, size_t count, Output room) {
    const auto* texts = arguments[0].as<Text>();
    auto* equal = room.as<Bool>();
    vectorized([=] {
      for (size_t i = 0; i < count; ++i) equal[i] = texts[i].size() == constant.size();
    });
    Index rows[kBlockRows];
    const Text wanted = constant;  // a copy that no store can change
    for (const Index row : std::span(rows, list_set(equal, count, 0, rows)))
      equal[row] = stands_at(texts[row], 0, wanted, true);
    return Values{equal, arguments[0].valid};
  };
  return row_step({fmt::format("== {}", constant), arrow::boolean(), {x}}, kernel);
}

// The code of a constant among a dictionary's levels, so that codes can be compared in place of text.
std::optional<Term> level_code(Term coded, Term constant, bool is_equality) {
  const std::optional<Int> level = level_of(constant, coded->type);
  if (!level || (!is_equality && !coded->type.is_ordered_dictionary())) return std::nullopt;
  if (*level < 0 && !is_equality && coded->type.levels->length() > 0) {
    fail_query("{:?} is not one of the ordered levels, so it has no place among them.",
               constant->value<Text>().value_or(""));
  }
  return coded->graph->constant(*level, coded->type);
}

// Whether the coarser of two times could overflow in the finer one's unit.
bool needs_nanoseconds(Term a, Term b) {
  if (!a->type.is_temporal() || !common_type(a->type, b->type) || a->type.tick() <= b->type.tick() ||
      !b->type.is_temporal())
    return false;
  Int scaled = 0;
  return !a->value<Int>() ||
         __builtin_mul_overflow(a->value<Int>().value_or(0), a->type.tick() / b->type.tick(), &scaled);
}

// Rounding an integer cannot carry it to or across a small constant.
bool needs_exact_difference(Term integer, Term real) {
  return real->type.is(Family::Float) && may_round_in_float(integer) &&
         !(std::abs(real->value<Float>().value_or(kExactInFloat)) < kExactInFloat);
}

// A float with the sign of `integer - real`.
Term exact_difference(Term integer, Term real) {
  static_assert(std::numeric_limits<long double>::digits >= 64);
  auto exactly = [](auto x, Float y) { return static_cast<Float>(static_cast<long double>(x) - y); };
  const Step step{"exact difference", arrow::float64(), {integer, real}};
  if (integer->type.lane == Lane::Wide) return elementwise<Wide, Float>(step, exactly);
  return elementwise<Int, Float>(
      step, [](Int x, Float y) { return nearest_float(x) - y; },
      [](Int x, Float) { return (x > kExactInFloat) | (x < -kExactInFloat); }, exactly);
}

// An exact number at a finer scale. What overflows is beyond any decimal that it can be compared with.
Term at_scale(Term x, int scale) {
  const Step step{"at scale", decimal_type(scale), {convert(x, decimal_type(x->type.scale()))}};
  return elementwise<Wide>(step, [factor = power_of_ten(scale - x->type.scale())](Wide value) {
    Wide scaled = 0;
    return __builtin_mul_overflow(value, factor, &scaled) ? (value < 0 ? -kTooLarge : kTooLarge) : scaled;
  });
}

}  // namespace

Terms made_alike(Term a, Term b, bool is_equality) {
  if (a->type == b->type && is_equality && a->type.is(Family::Dictionary)) return {a, b};
  if (a->type.arrow->id() == arrow::Type::DECIMAL256 && a->type.arrow->Equals(*b->type.arrow))
    return {sortable(a), sortable(b)};
  if (a->type == b->type) return {comparable(a), comparable(b)};
  if (!is_equality && a->type.is_ordered_dictionary() && b->type.is_ordered_dictionary()) {
    if (!a->type.levels->Equals(*b->type.levels))
      fail_query(
          "These have different ordered levels, so they have no one order. To compare them as text, use "
          "text(..).");
    return {a, b};
  }
  if (const auto code = level_code(a, b, is_equality)) return {a, *code};
  if (const auto code = level_code(b, a, is_equality)) return {*code, b};
  a = comparable(decode(a));
  b = comparable(decode(b));
  if (needs_exact_difference(a, b)) return {exact_difference(a, b), a->graph->constant(0.0)};
  if (needs_exact_difference(b, a)) return {a->graph->constant(0.0), exact_difference(b, a)};
  const bool mixes_signs =
      a->type.is(Family::Integer) && b->type.is(Family::Integer) && a->type.lane != b->type.lane;
  if (mixes_signs || needs_nanoseconds(a, b) || needs_nanoseconds(b, a)) {
    return {convert(a, decimal_type(0)), convert(b, decimal_type(0))};
  }
  if (const Type type = unified_type({a, b}); type.is(Family::Decimal))
    return {at_scale(to_number(a), type.scale()), at_scale(to_number(b), type.scale())};
  return unify({a, b});
}

Term compare(Comparison comparison, Term a, Term b) {
  using enum Comparison;
  if (comparison == NotEqual) return negate(compare(Equal, a, b));
  Terms alike = made_alike(a, b, comparison == Equal);
  const std::optional<Text> constant =
      alike[1]->type.lane == Lane::Text ? alike[1]->value<Text>() : std::nullopt;
  if (comparison == Equal && constant) return equals_text(alike[0], *constant);
  if (comparison == Equal) return test_alike("==", alike[0], alike[1], IsEqual());
  if (comparison == Greater || comparison == GreaterEqual) std::swap(alike[0], alike[1]);
  return comparison == Less || comparison == Greater
             ? test_alike("<", alike[0], alike[1], std::less())
             : test_alike("<=", alike[0], alike[1], std::less_equal());
}

bool may_round_in_float(Term term) {
  if (!term->type.is(Family::Integer) || width_of(term->type.storage) < sizeof(Int)) return false;
  const std::optional<Int> value = term->type.lane == Lane::Int ? term->value<Int>() : std::nullopt;
  return !value || *value > kExactInFloat || *value < -kExactInFloat;
}

Term as_key(Term term) {
  term = sortable(term);
  if (term->type.lane != Lane::Float) return term;
  return elementwise<Float>({"as key", arrow::int64(), {term}}, [](Float x) { return float_key(x); });
}

void add_comparisons(Registry& registry) {
  using enum Comparison;
  for (const auto& [mark, comparison] : {std::pair{"==", Equal},
                                         {"!=", NotEqual},
                                         {"<", Less},
                                         {"<=", LessEqual},
                                         {">", Greater},
                                         {">=", GreaterEqual}}) {
    registry.add("operator", mark + std::string("(a, b)"), "", [comparison](Call& call) {
      if (!call.has("a") || !call.has("b"))
        fail_query("A comparison with null is null on every row. To test for it, use is_null(..).");
      const Term left = call["a"];
      return compare(comparison, left, call["b"]);
    });
  }
}

}  // namespace shoal
