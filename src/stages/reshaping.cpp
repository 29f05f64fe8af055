// The verbs that stack tables, or fold several rows into one line.

#include "exec/context.h"
#include "graph/graph.h"
#include "plan/steps.h"
#include "stages/strategies.h"

namespace shoal {

Spread concatenated(Spread rows, const Frame& shape, std::vector<Spread> others) {
  others.insert(others.begin(), std::move(rows));
  for (Spread& each : others) each = then(in_part(std::move(each)), conforming_to(shape));
  Spread all = end_to_end(std::move(others));
  all.is_part = false;
  return all;
}

Spread distinct(Spread rows, const Expr& step) {
  const Names groups = rows.shape.keys();
  Names added;
  auto [keyed, keys] = with_key_columns(std::move(rows), step.node().arguments, added);
  Names names = keys.empty() ? keyed.shape.names() : groups;
  for (const Argument& key : keys) names.push_back(name_of(key));
  const Expr first_of_each = call("head", {Expr(1)});
  keyed = then(grouped_by(in_order(std::move(keyed)), names), call("distinct", cols(names)));
  return without(grouped_by(run_step(std::move(keyed), first_of_each), groups), added);
}

Spread pivoted(Spread rows, const Expr& step) {
  const Names groups = rows.shape.keys();
  const Expr label = argument_of(step, "names_from");
  const Expr value = argument_of(step, "values_from");
  const Expr fill = argument_of(step, "fill");
  const Spread labels = gathered(in_order(
      run_step(then(grouped_by(rows, {}), call("keep only", {label, value})), call("distinct", {label}))));
  const Override silent(trace, nullptr);
  const Frame keys = then(rows.with_parts({}), step).shape;
  const Frame shape =
      keys.with(then(labels, call("pivot_wider", {label, value, {"fill", fill}})).shape.columns());
  if (keys.columns().empty()) return as_one_group(std::move(rows), step);
  const Work work = [&](Spread lines) {
    lines = grouped_by(std::move(lines), groups);
    for (Spread::Part& part : lines.parts)
      part.plan.steps.insert(part.plan.steps.end(), {step, conforming_to(shape, fill)});
    lines.shape = shape;
    return lines;
  };
  return in_buckets(grouped_by(std::move(rows), keys.names()), step, work);
}

}  // namespace shoal
