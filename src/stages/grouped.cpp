// Steps on a grouped table in parts, which bring each group's rows together once for all of them.

#include "plan/steps.h"
#include "stages/strategies.h"
#include "verbs/selectors.h"

namespace shoal {
namespace {

// Whether what it makes of each group depends on no other group.
bool is_group_local(const Expr& step) {
  if (is_any_call(step, {"group_by", "ungroup"}) || calls(step, {"over", "across"})) return false;
  return is_row_local(step) ||
         is_any_call(step, {"summarize", "mutate", "select", "filter", "filter_groups", "sort", "cluster",
                            "distinct", "head", "tail", "slice", "top", "bottom", "describe"});
}

Spread then_all(Spread rows, std::span<const Expr> steps) {
  for (const Expr& step : steps) rows = then(std::move(rows), step);
  return rows;
}

// Steps that need a grouped table's whole groups, and share one exchange.
Spread on_whole_groups(Spread rows, std::span<const Expr> steps) {
  bool can_stream = true;
  Spread trial = rows.with_parts({});
  for (const Expr& step : steps) {
    can_stream = can_stream && !calls(step, {"apply", "apply_by_row"}) &&
                 (is_row_local(step) || is_any_call(step, {"head", "tail"}) ||
                  merges(expanded_step(step, trial.shape), trial.shape));
    if (can_stream) trial = then(std::move(trial), step);
  }
  const Work stream = [&](Spread large) {
    large.is_part = true;
    for (const Expr& step : steps) {
      if (is_row_local(step)) {
        large = then(std::move(large), step);
      } else if (is_any_call(step, {"head", "tail"})) {
        large = then(gathered(then(std::move(large), step)), step);
      } else {
        large = streamed(large, expanded_step(step, large.shape));
      }
    }
    large.is_part = false;
    return large;
  };
  return in_buckets(
      std::move(rows), steps[0], [&](Spread groups) { return then_all(std::move(groups), steps); },
      can_stream ? stream : nullptr);
}

bool leaves_values_in_place(const Expr& step) {
  return (is_pruning(step) ||
          is_any_call(step, {"mutate", "filter", "filter_groups", "head", "tail", "slice"})) &&
         !calls(step, {"apply", "apply_by_row", "columns", "across"});
}

Spread on_needed_columns(const Spread& rows, std::span<const Expr> steps) {
  const Frame shape = then_all(rows.with_parts({}), steps).shape;
  std::set<std::string> read;
  Names made;
  for (const Expr& step : steps) {
    if (!is_pruning(step)) read.merge(names_in(step));
    for (const Argument& definition : is_call(step, "mutate") ? step.node().arguments : Arguments()) {
      if (!shape.is_key(name_of(definition))) made.push_back(name_of(definition));
    }
  }
  return with_columns_at_home(rows, read, made, shape,
                              [&](Spread away) { return on_whole_groups(std::move(away), steps); });
}

}  // namespace

// Row-by-row steps at the end can as well run afterwards, and only filters are better run before the rows
// return.
size_t count_sharing_an_exchange(std::span<const Expr> steps) {
  size_t count = 1;
  while (count < steps.size() && !is_call(steps[count - 1], "summarize") && is_group_local(steps[count]))
    ++count;
  while (is_row_local(steps[count - 1]) && !is_call(steps[count - 1], "filter")) --count;
  return count;
}

Spread on_groups(Spread rows, std::span<const Expr> steps) {
  return std::ranges::all_of(steps, leaves_values_in_place) ? on_needed_columns(rows, steps)
                                                            : on_whole_groups(std::move(rows), steps);
}

}  // namespace shoal
