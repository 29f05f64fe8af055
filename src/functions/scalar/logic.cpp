// Three-valued logic, and nulls as conditions.

#include "functions/registry.h"
#include "functions/scalar/elementwise.h"

namespace shoal {
namespace {

// `kDecisive` settles the result even beside a null: false for `and`, true for `or`.
template <Bool kDecisive>
Term connect(const char* name, Term a, Term b) {
  const Step step{name, arrow::boolean(), {to_condition(a), to_condition(b)}};
  return a->graph->scalar(step, [](Inputs arguments, size_t count, Output room) {
    return vectorized([=, x = arguments[0], y = arguments[1], out = room.as<Bool>()] {
      for (size_t i = 0; i < count; ++i) {
        out[i] = kDecisive ? x.as<Bool>()[i] | y.as<Bool>()[i] : x.as<Bool>()[i] & y.as<Bool>()[i];
      }
      if (!x.valid && !y.valid) return Values{out};
      for (size_t i = 0; i < count; ++i) {
        const Bool decided = (Bool{x.has(i)} & Bool{x.as<Bool>()[i] == kDecisive}) |
                             (Bool{y.has(i)} & Bool{y.as<Bool>()[i] == kDecisive});
        room.valid[i] = decided | (Bool{x.has(i)} & Bool{y.has(i)});
        out[i] = kDecisive ? decided : decided ^ 1;
      }
      return Values{out, room.valid};
    });
  });
}

}  // namespace

Term both(Term a, Term b) { return connect<0>("and", a, b); }
Term either(Term a, Term b) { return connect<1>("or", a, b); }

Term negate(Term condition) {
  return elementwise<Bool>({"not", arrow::boolean(), {to_condition(condition)}},
                           [](Bool x) -> Bool { return x ^ 1; });
}

Term is_valid(Term term) {
  return term->graph->scalar({"is valid", arrow::boolean(), {borrowed(term)}, Nulls::Never},
                             [](Inputs arguments, size_t count, Output room) {
                               if (arguments[0].valid) return Values{arguments[0].valid};
                               std::fill_n(room.as<Bool>(), count, 1);
                               return Values{room.data};
                             });
}

Term is_true(Term condition) {
  condition = to_condition(condition);
  if (!condition->nullable) return condition;
  return condition->graph->scalar(
      {"is true", arrow::boolean(), {condition}, Nulls::Never},
      [](Inputs arguments, size_t count, Output room) {
        return Values{both_valid(arguments[0].as<Bool>(), arguments[0].valid, count, room.as<Bool>())};
      });
}

Term keep_if(Term keep, Term condition) {
  condition = is_true(condition);
  if (condition->value<Bool>() == 1 || condition == keep) return keep;
  return keep ? both(keep, condition) : condition;
}

Term keep_valid(Term keep, Term term) { return term->nullable ? keep_if(keep, is_valid(term)) : keep; }

Term mask(Term term, Term keep) {
  if (keep == nullptr) return term;
  return term->graph->scalar(
      {"mask", term->type, {term, keep}, Nulls::Possible}, [](Inputs arguments, size_t count, Output room) {
        return Values{arguments[0].data,
                      both_valid(arguments[0].valid, arguments[1].as<Bool>(), count, room.valid)};
      });
}

Term fallible(Step step, const ScalarKernel& kernel) {
  return row_step(std::move(step), kernel, {.can_fail = true});
}

void add_logic(Registry& registry) {
  registry.infix("and", both);
  registry.infix("or", either);
  registry.prefix("not", negate);
  registry.scalar("is_null(x)", "Whether the value is missing.",
                  [](Call& call) { return negate(is_valid(call["x"])); });
}

}  // namespace shoal
