// Functions that pick one of their arguments for each row.

#include "functions/registry.h"
#include "functions/scalar/elementwise.h"

namespace shoal {
namespace {

template <class T>
void blend(const Bool* condition, const T* then, const T* otherwise, size_t count, T* out) {
  if constexpr (sizeof(T) > sizeof(Int)) {
    // Choosing between such wide values would become a branch.
    const T* const sources[] = {otherwise, then};
    for (size_t i = 0; i < count; ++i) out[i] = sources[condition[i] != 0 ? 1 : 0][i];
  } else {
    vectorized([=] {
      for (size_t i = 0; i < count; ++i) {
        const T a = then[i];
        const T b = otherwise[i];
        out[i] = condition[i] != 0 ? a : b;
      }
    });
  }
}

Term bind_branch(Call& call, const Expr& branch, Term taken) {
  const Override guard(call.graph.guard, keep_if(call.graph.guard, taken));
  return call.binder.bind(branch);
}

// A condition is looked at only where none before it holds.
Term case_when(Call& call) {
  const std::vector<Expr> parts = call.rest_values();
  if (parts.empty() || parts.size() % 2 != 0)
    fail_query("case_when takes pairs of a condition and a value, then default = ..");
  Terms conditions;
  Terms values;
  {
    const Override guard(call.graph.guard, call.graph.guard);
    for (size_t i = 0; i < parts.size(); i += 2) {
      conditions.push_back(is_true(call.binder.bind(parts[i], to_condition)));
      values.push_back(bind_branch(call, parts[i + 1], conditions.back()));
      call.graph.guard = keep_if(call.graph.guard, negate(conditions.back()));
    }
    values.push_back(call["default"]);
  }
  Term result = values.back();
  for (size_t i = conditions.size(); i-- > 0;) result = choose(conditions[i], values[i], result);
  return result;
}

Term if_else(Call& call) {
  const Term condition = call.get("condition", to_condition);
  const Term then = bind_branch(call, call.expr("then"), condition);
  return choose(condition, then, bind_branch(call, call.expr("otherwise"), negate(condition)));
}

Term coalesce(Call& call) {
  const Terms terms = call.rest_terms();
  Term result = terms.back();
  for (size_t i = terms.size() - 1; i-- > 0;) result = choose(is_valid(terms[i]), terms[i], result);
  return result;
}

// A NaN wins, and of equal values the first.
template <class T, class Better>
Term better_number(Term best, Term next, const char* name, Better better) {
  return elementwise<T, T>({name, best->type, {best, next}}, [=](T a, T b) {
    return better(b, a) | (b != b) ? b : a;  // NOLINT(misc-redundant-expression)
  });
}

template <class T>
Term better_number(Term best, Term next, Comparison better) {
  return better == Comparison::Less ? better_number<T>(best, next, "least", std::less())
                                    : better_number<T>(best, next, "greatest", std::greater());
}

// Of two terms of one type. A null gives way to a value.
Term better_of(Term best, Term next, Comparison better) {
  const Lane lane = best->type.lane;
  if (lane != Lane::Int && lane != Lane::Float)
    return choose(is_true(either(negate(is_valid(best)), compare(better, next, best))), next, best);
  Term result =
      lane == Lane::Int ? better_number<Int>(best, next, better) : better_number<Float>(best, next, better);
  if (best->nullable) result = choose(is_valid(best), result, next);
  return next->nullable ? choose(is_valid(next), result, best) : result;
}

Term extreme(Call& call, Comparison better) {
  const Terms terms = unify(call.rest_terms());
  Term best = comparable(terms[0]);
  for (const Term term : std::span(terms).subspan(1)) best = better_of(best, comparable(term), better);
  return best;
}

Term clip(Call& call) {
  const Terms terms = unify({call["x"], call["low"], call["high"]});
  Term result = comparable(terms[0]);
  if (call.has("low")) result = better_of(result, comparable(terms[1]), Comparison::Greater);
  if (call.has("high")) result = better_of(result, comparable(terms[2]), Comparison::Less);
  return mask(result, keep_valid(nullptr, terms[0]));
}

}  // namespace

Term choose(Term condition, Term then, Term otherwise) {
  Graph& graph = *condition->graph;
  // A value that the common type cannot hold is no error in the branch that is not taken.
  const Type type = unified_type({then, otherwise});
  auto branch = [&](Term term, Term taken) {
    const Override guard(graph.guard, keep_if(graph.guard, taken));
    return convert(term, type);
  };
  const Step step{"choose", type, {condition, branch(then, condition), branch(otherwise, negate(condition))}};
  auto kernel = [width = width_of(type.lane)](Inputs arguments, size_t count, Output room) {
    const auto* chosen = arguments[0].as<Bool>();
    const Values a = arguments[1];
    const Values b = arguments[2];
    with_width(width, [&]<class T>(T) { blend(chosen, a.as<T>(), b.as<T>(), count, room.as<T>()); });
    if (!a.valid && !b.valid) return Values{room.data, arguments[0].valid};
    if (!a.valid || !b.valid) std::fill_n(room.valid, count, 1);
    blend<Bool>(chosen, a.valid ? a.valid : room.valid, b.valid ? b.valid : room.valid, count, room.valid);
    return Values{room.data, both_valid(room.valid, arguments[0].valid, count, room.valid)};
  };
  return row_step(step, kernel, {.null_gives_null = false});
}

void add_choices(Registry& registry) {
  registry.scalar(
      "if_else(condition, then, otherwise)",
      "One of two values, or null for a null condition. The branch that is not taken cannot fail.", if_else);
  registry.scalar("case_when(condition_and_value.., default = null)",
                  "The value after the first condition that is true. A null condition counts as false.",
                  case_when);
  registry.scalar("coalesce(x..)", "The first value that is not null.", coalesce);
  registry.scalar("clip(x, low = null, high = null)",
                  "x, raised to low and then lowered to high. A null bound is no bound.", clip);
  registry.scalar("least(x..)", "The smallest of the values that are not null.",
                  [](Call& call) { return extreme(call, Comparison::Less); });
  registry.scalar("greatest(x..)", "The largest of the values that are not null.",
                  [](Call& call) { return extreme(call, Comparison::Greater); });
}

}  // namespace shoal
