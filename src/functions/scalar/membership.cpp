// Whether values are in a list.

#include <map>

#include "core/text.h"
#include "functions/registry.h"
#include "functions/scalar/elementwise.h"

namespace shoal {
namespace {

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

void add_membership(Registry& registry) {
  registry.add("operator", "in(a, b)", "", is_in);
  registry.add("operator", "not in(a, b)", "", [](Call& call) { return negate(is_in(call)); });
}

}  // namespace shoal
