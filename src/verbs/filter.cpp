// The verbs that keep the rows or groups that meet conditions.

#include "core/bits.h"
#include "exec/context.h"
#include "functions/scalar/operations.h"
#include "verbs/verb.h"

namespace shoal {
namespace {

// Names the first condition that is null where the others leave the answer open.
[[noreturn]] void fail_on_nulls(const VerbCall& call, Evaluation& evaluation, const Terms& conditions,
                                Term all, Level level) {
  for (size_t index = 0;; ++index) {
    const Vector open =
        evaluation.vectors({negate(either(is_valid(conditions[index]), is_valid(all)))}, level)[0];
    const Buffer<Index> places = positions_of(open.data<Bool>(), open.size());
    if (places.empty()) continue;
    const bool by_row = level == Level::Row;
    const std::string first =
        sees_part ? ""
        : by_row  ? fmt::format(", first in row {}", fmt::group_digits(places[0]))
        : call.frame.keys().empty()
            ? ""
            : ", first for " +
                  call.frame.show_row(call.frame.keys(), evaluation.grouping()->first_rows()[places[0]]);
    blaming(call.rest()[index].value, [&] {
      fail_data("This condition is null for {}{}{}. To drop those, add skip_nulls = true.",
                sees_part ? "at least " : "",
                counted(static_cast<int64_t>(places.size()), by_row ? "row" : "group"), first);
    });
  }
}

Term bind_condition(Evaluation& evaluation, const Argument& condition, Level level) {
  return blaming(condition.value, [&] {
    const Term term = evaluation.bind(condition.value, to_condition);
    if (level == Level::Row && term->level != Level::Row) {
      fail_query("This condition has no value per row. To keep or drop whole groups, use filter_groups.");
    }
    if (level == Level::Group && term->level == Level::Row) {
      fail_query(
          "This condition has a value per row, and filter_groups needs one per group. Wrap it in any or all, "
          "or use filter.");
    }
    return term;
  });
}

template <Level kLevel>
Frame filter(const VerbCall& call) {
  const bool skips_nulls = call.flag("skip_nulls");
  if (call.rest().empty()) fail_query("This needs at least one condition.");
  Evaluation evaluation(call.frame, kLevel);
  Terms conditions;
  Term all = nullptr;
  for (const Argument& condition : call.rest()) {
    conditions.push_back(bind_condition(evaluation, condition, kLevel));
    all = all ? both(all, conditions.back()) : conditions.back();
  }
  const Reader verdicts(computable(evaluation.column(skips_nulls ? is_true(all) : all)));
  if (verdicts.nullable()) fail_on_nulls(call, evaluation, conditions, all, kLevel);
  return call.frame.having_used(evaluation.grouping()).keep(RowMask(verdicts));
}

Frame distinct(const VerbCall& call) {
  const Frame& frame = call.frame;
  const Frame keyed =
      call.rest().empty() ? frame.grouped_by(frame.names()) : subgroups(frame, call.rest_values());
  return keyed.keys().empty() ? frame.slice(0, std::min<size_t>(frame.rows(), 1))
                              : frame.keep(keyed.grouping()->first_rows());
}

}  // namespace

void add_filters(Verbs& verbs) {
  verbs.add("filter(condition.., skip_nulls = false)",
            "The rows where every condition is true, in their order. A null answer is an error unless it is "
            "skipped.",
            filter<Level::Row>);
  verbs.add("filter_groups(condition.., skip_nulls = false)",
            "The groups for which every condition is true, with their rows in order.", filter<Level::Group>);
  verbs.add("distinct(key..)", "The first row of each distinct key in each group. No keys mean all columns.",
            distinct);
}

}  // namespace shoal
