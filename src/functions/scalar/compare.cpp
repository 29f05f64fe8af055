// Comparisons by value, exact across types.

#include <cmath>
#include <map>

#include "core/bits.h"
#include "core/text.h"
#include "functions/registry.h"
#include "functions/scalar/elementwise.h"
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
      step, [](Int x, Float y) { return static_cast<Float>(x) - y; },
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

// Two terms of one lane that compare as these do.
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

template <class T>
uint64_t hash_of(T value) {
  constexpr uint64_t kGolden = 0x9e3779b97f4a7c15;
  if constexpr (std::is_same_v<T, Text>) {
    return hash_text(value, 0);
  } else if constexpr (std::is_same_v<T, Float>) {
    return float_key(value) * kGolden;
  } else {
    return static_cast<uint64_t>(value) * kGolden;
  }
}

constexpr size_t kComparedMembers = 4;

// Comparing with a few integers in vectors takes less time than looking one up.
Term compare_members(const Step& step, std::vector<Int> members) {
  members.resize(kComparedMembers, members.front());
  return elementwise<Int>(step,
                          [a = members[0], b = members[1], c = members[2], d = members[3]](Int x) -> Bool {
                            return (Int{x == a} | Int{x == b} | Int{x == c} | Int{x == d});
                          });
}

// Integers that lie close together index a table of flags.
Term flag_members(const Step& step, const std::vector<Int>& members, uint64_t least, uint64_t most) {
  const uint64_t beyond = most - least + 1;
  const Buffer<Bool> flags(beyond + 1, 0);
  for (const Int member : members) flags[member - least] = 1;
  return row_step(step, [=](Inputs arguments, size_t count, Output room) {
    Index places[kBlockRows];
    vectorized([count, least, beyond, values = arguments[0].as<uint64_t>(), to = +places] {
      for (size_t i = 0; i < count; ++i) to[i] = std::min(values[i] - least, beyond);
    });
    gather(sizeof(Bool), flags.data(), places, count, room.data);
    return Values{room.data, arguments[0].valid};
  });
}

// The table is sparse, so that most values are settled by their first slot.
template <class T>
Term hash_members(const Step& step, const std::vector<T>& members) {
  const int bits = std::bit_width(8 * members.size() + 1024);
  const auto slots = std::make_shared<std::vector<Index>>(size_t{1} << bits, kNoIndex);
  const auto values = std::make_shared<const std::vector<T>>(members);
  auto slot_of = [slots, values, bits](T value) -> Index& {
    size_t slot = hash_of(value) >> (64 - bits);
    while ((*slots)[slot] != kNoIndex && (*values)[(*slots)[slot]] != value)
      slot = (slot + 1) & (slots->size() - 1);
    return (*slots)[slot];
  };
  for (size_t index = 0; index < members.size(); ++index) slot_of(members[index]) = index;
  return elementwise<T>(step, [slot_of](T value) -> Bool { return slot_of(value) != kNoIndex; });
}

template <class T>
Term search_members(Term x, std::vector<T> members) {
  constexpr Int kNear = 1 << 16;
  Step step{"in", arrow::boolean(), {x}};
  std::erase_if(members, [](T value) { return value != value; });  // NOLINT(misc-redundant-expression): NaN
  for (const T& member : members) {
    if constexpr (std::is_same_v<T, Text>) {
      step.name.append(std::to_string(member.size())).append(" ").append(member);
    } else {
      step.name.append(reinterpret_cast<const char*>(&member), sizeof(T));
    }
  }
  if constexpr (std::is_same_v<T, Int>) {
    if (members.size() <= kComparedMembers) return compare_members(step, members);
    const auto [least, most] = std::ranges::minmax(members);
    if (Wide{most} - least < kNear) return flag_members(step, members, least, most);
  }
  return hash_members(step, members);
}

constexpr size_t kFewItems = 2;

// A long list is mostly plain literals of the value's own kind, which need no term each. Takes those out of
// `items`.
Term search_literals(Term x, std::vector<Expr>& items) {
  if (items.size() <= kFewItems ||
      !(x->type.is(Family::Text) || (x->type.is(Family::Integer) && x->type.lane == Lane::Int)))
    return nullptr;
  std::vector<Int> integers;
  std::vector<Text> texts;
  std::vector<Expr> others;
  for (const Expr& item : items) {
    const auto* integer = std::get_if<Wide>(&item.node().value);
    const auto* text = std::get_if<std::string>(&item.node().value);
    if (integer && x->type.is(Family::Integer) && *integer == static_cast<Int>(*integer)) {
      integers.push_back(static_cast<Int>(*integer));
    } else if (text && x->type.is(Family::Text)) {
      texts.emplace_back(*text);
    } else {
      others.push_back(item);
    }
  }
  x->graph->arena().keep_all(texts);
  items = std::move(others);
  return !texts.empty()     ? search_members(x, std::move(texts))
         : integers.empty() ? nullptr
                            : search_members(x, std::move(integers));
}

// Whether `x` is among the items, as several tests. Constants that compare with the same form of it are
// looked up together.
Terms membership_tests(Term x, const Terms& items) {
  const Term values = items.size() > kFewItems ? decode(x) : x;
  auto is_alike = [&](const Type& type) {
    const Type& own = values->type;
    return type.family == own.family && type.lane == own.lane && type.tick() == own.tick() &&
           type.scale() == own.scale() && type.zone().empty() == own.zone().empty();
  };
  Terms tests;
  std::map<size_t, std::pair<Term, Terms>> constants;  // by the id of the form
  for (const Term item : items) {
    const bool may_look_up = items.size() > kFewItems && item->level == Level::Constant && !item->nullable &&
                             !values->type.is(Family::Opaque);
    const Terms alike = !may_look_up           ? Terms()
                        : is_alike(item->type) ? Terms{values, item}
                                               : made_alike(values, item, true);
    if (alike.empty() || alike[1]->level != Level::Constant || alike[1]->nullable) {
      tests.push_back(compare(Comparison::Equal, x, item));
    } else {
      constants.try_emplace(alike[0]->id, alike[0], Terms()).first->second.second.push_back(alike[1]);
    }
  }
  for (const auto& [id, listed] : constants) {
    tests.push_back(
        with_lane(listed.first->type.lane, [&form = listed.first, &terms = listed.second]<class T>(T) {
          std::vector<T> members;
          for (const Term term : terms) members.push_back(term->value<T>().value_or(T{}));
          return search_members(form, std::move(members));
        }));
  }
  return tests;
}

Term is_in(Call& call) {
  const Term x = call["a"];
  if (expanded(call.expr("b")).node().kind != Syntax::List)
    call.reject("b", "in needs a list in square brackets, such as [1, 2].");
  std::vector<Expr> listed = items_of(call.expr("b"));
  if (listed.empty()) return mask(call.graph.constant(Bool{0}), is_valid(x));
  Term found = search_literals(listed.size() > kFewItems ? decode(x) : x, listed);
  Terms items;
  for (const Expr& item : listed) items.push_back(call.binder.bind(item));
  for (const Term test : membership_tests(x, items)) found = found ? either(found, test) : test;
  return found;
}

}  // namespace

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
  registry.add("operator", "in(a, b)", "", is_in);
  registry.add("operator", "not in(a, b)", "", [](Call& call) { return negate(is_in(call)); });
}

}  // namespace shoal
