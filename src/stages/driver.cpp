// Picks the strategy for each step of a plan whose tables may be in parts.

#include "stages/driver.h"

#include <cmath>

#include "core/errors.h"
#include "exec/context.h"
#include "graph/graph.h"
#include "plan/files.h"
#include "plan/planner.h"
#include "plan/steps.h"
#include "stages/strategies.h"
#include "verbs/selectors.h"

namespace shoal {
namespace {

Spread regrouped(Spread rows, const Expr& step) {
  const Arguments definitions = rest_of(step);
  Names keys = is_call(step, "count") ? rows.shape.keys() : Names();
  rows = run_step(grouped_by(std::move(rows), keys), call("mutate", definitions));
  for (const Argument& definition : definitions) keys.push_back(name_of(definition));
  if (is_call(step, "count"))
    return run_step(grouped_by(std::move(rows), keys),
                    call("summarize", {{text_of(step, "name"), call("n")}}));
  if (const std::string order = text_of(step, "order"); order != "original")
    rows = run_step(std::move(rows), call(order, cols(keys)));
  return grouped_by(std::move(rows), keys);
}

// The steps that need all rows of an ungrouped table.
Spread on_all_rows(Spread rows, const Expr& step) {
  if (is_call(step, "sort")) return sorted(std::move(rows), step);
  if (is_call(step, "cluster")) return clustered(std::move(rows), step.node().arguments);
  if (!is_call(step, "describe")) return as_one_group(std::move(rows), step);
  std::vector<Spread> each;
  for (const std::string& name : rows.shape.names())
    each.push_back(stored(as_one_group(then(rows, call("keep only", {col(name)})), step)));
  return end_to_end(std::move(each));
}

// Each part's best rows include its share of the table's.
Spread best_of_all(Spread rows, const Expr& step) {
  rows = stored(then(std::move(rows), step));
  if (!is_call(step, "top-n sort") || rows.fits()) return as_one_group(std::move(rows), step);
  Arguments keys = step.node().arguments;
  const Expr n = keys.back().value;
  keys.pop_back();
  return sliced(sorted(std::move(rows), call("sort", keys)), call("head", {n}));
}

// Runs at least the first of the steps, and drops those that it ran.
Spread run_next(Spread rows, std::span<const Expr>& steps, std::vector<Spread> others) {
  const std::span<const Expr> all = std::exchange(steps, steps.subspan(1));
  const Expr step = expanded_step(all[0], rows.shape);
  if (is_row_local(step)) return then(std::move(rows), step);
  if (rows.is_whole() && others.empty()) return then(std::move(rows), step);

  // Whatever could not be checked before the work is checked before the step is taken apart.
  auto next = others.begin();
  const std::optional<Frame> shape =
      rehearse_step(with_tables(step, [&](const PlanPtr&) { return share({next++->shape}); }), rows.shape,
                    [](const PlanPtr& other) { return std::get<Frame>(other->source); });

  if (is_any_call(step, {"group_by", "ungroup", "count"})) return regrouped(std::move(rows), step);
  if (calls(step, {"over"})) return with_overs(in_order(std::move(rows)), step);
  if (std::optional<Spread> merged = streamed_if_best(rows, step)) return std::move(*merged);
  rows = in_order(std::move(rows));
  for (Spread& other : others) other = in_order(std::move(other));
  if (shape && is_call(step, "concat")) return concatenated(std::move(rows), *shape, std::move(others));
  if (is_join(step)) {
    const auto later = std::ranges::find_if_not(steps, is_row_local);
    return joined(std::move(rows), step, std::move(others[0]),
                  later != steps.end() && is_any_call(*later, {"summarize", "count"}));
  }

  const bool is_grouped = !rows.shape.keys().empty();
  if (!rows.is_whole() && !is_grouped) {
    if (is_any_call(step, {"head", "tail", "slice"})) return sliced(std::move(rows), step);
    if (any_node(step, is_row_index) && !rows.fits()) return with_row_numbers(std::move(rows), step);
    if (is_any_call(step, {"top", "bottom", "top-n sort"}) && looks_at_one_row(step))
      return best_of_all(std::move(rows), step);
  }
  if (!rows.is_whole() && rows.fits()) rows = stored(std::move(rows));
  if (rows.is_whole() || rows.fits()) return then(gathered(std::move(rows)), step);
  if (is_call(step, "distinct")) return distinct(std::move(rows), step);
  if (is_call(step, "sample")) return sampled(std::move(rows), step);
  if (is_call(step, "pivot_wider")) return pivoted(std::move(rows), step);
  if (!is_grouped) return on_all_rows(std::move(rows), step);

  const std::span<const Expr> together = all.first(count_sharing_an_exchange(all));
  std::ranges::for_each(together.subspan(1), trace_step);
  steps = all.subspan(together.size());
  return on_groups(std::move(rows), together);
}

// A step on a whole table is named when its task runs, above the strategies that it takes there.
Spread advance(Spread rows, std::span<const Expr>& steps, std::vector<Spread> others) {
  const bool is_whole = rows.is_whole() && std::ranges::all_of(others, &Spread::is_whole);
  if (!is_whole) trace_step(steps[0]);
  rows = run_next(std::move(rows), steps, std::move(others));
  if (!is_whole) rows.parts[0].announced = rows.parts[0].plan.steps.size();
  return rows;
}

class Driver {
 public:
  explicit Driver(Stages& stages) : stages_(stages) {}

  Spread spread(const Plan& plan) {
    Spread rows = start(plan);
    refuse_early(rows, plan.steps);
    for (std::span steps(plan.steps); !steps.empty();) {
      std::vector<Spread> others;
      for (const PlanPtr& other : tables_of(steps[0])) others.push_back(spread(*other));
      rows = advance(std::move(rows), steps, std::move(others));
    }
    return rows;
  }

 private:
  Spread start(const Plan& plan) {
    if (const auto* input = std::get_if<PlanPtr>(&plan.source)) {
      if (!shared_.contains(input->get())) shared_.emplace(input->get(), stored(in_order(spread(**input))));
      return shared_.at(input->get());
    }
    const auto* files = source_of<Files>(plan);
    return files ? parts_of(*files) : parts_of(std::get<Frame>(plan.source), plan.steps);
  }

  Spread parts_of(const Files& files) {
    const Names columns = files.names();
    std::vector<io::Part> cuts = files.scan->parts(columns, std::numeric_limits<size_t>::max() / 2);
    double total = 0;
    for (const io::Part& cut : cuts) total += static_cast<double>(cut.bytes);
    if (const double most = stages_.part_bytes(total); total > most)
      cuts = files.scan->parts(columns, static_cast<size_t>(most));
    Spread rows{&stages_, files.shape()};
    for (const io::Part& cut : cuts) {
      const auto part = std::make_shared<Files>(files);
      part->part = cut;
      rows.parts.push_back({{part}, static_cast<double>(cut.bytes)});
    }
    if (trace && cuts.size() > 1)
      *trace += fmt::format("{}\n  about {} in {} parts\n", files.describe(), show_bytes(total), cuts.size());
    return rows;
  }

  Spread parts_of(const Frame& given, std::span<const Expr> steps) {
    const Frame frame = !steps.empty() && is_pruning(steps[0]) ? apply_step(steps[0], given, nullptr) : given;
    const double total = bytes_of(frame);
    Spread rows{&stages_, shape_of(frame), {{{frame}, total}}};
    if (rows.fits()) return rows;
    const size_t count =
        std::min(frame.rows(), static_cast<size_t>(std::ceil(total / stages_.part_bytes(total))));
    rows.parts.clear();
    for (size_t index = 0; index < count; ++index) {
      const Frame slice = frame.slice(frame.rows() * index / count, frame.rows() * (index + 1) / count);
      rows.parts.push_back({{slice}, total / static_cast<double>(count)});
    }
    return rows;
  }

  // While no step has left rows out, it is known before the work whether one that needs them all can have
  // them.
  static void refuse_early(const Spread& start, std::span<const Expr> steps) {
    if (start.is_whole() || start.bytes() <= 2 * start.stages->largest_group()) return;
    Spread rows = start.with_parts({{{start.shape}, start.bytes()}});
    for (const Expr& step : steps) {
      const bool keeps_rows = is_pruning(step) || is_any_call(step, {"mutate", "select", "rename", "group_by",
                                                                     "ungroup", "sort"});
      const bool computes = is_any_call(step, {"mutate", "select", "summarize", "filter", "filter_groups"});
      if (calls(step, {"apply", "apply_by_row", "over", "row_index"}) || has_selectors(step)) return;
      if (computes && rows.shape.keys().empty() && rows.bytes() > 2 * rows.stages->largest_group() &&
          !merges(step, rows.shape))
        fail_one_group(*rows.stages, step, rows.bytes());
      if (!keeps_rows) return;
      rows = then(std::move(rows), step);
    }
  }

  Stages& stages_;
  std::map<const Plan*, Spread> shared_;
};

}  // namespace

Spread run_step(Spread rows, const Expr& step) {
  std::span steps(&step, 1);
  const size_t start = trace ? trace->size() : 0;
  rows = advance(std::move(rows), steps, {});
  indent_trace(start);
  return rows;
}

std::pair<Spread, Arguments> with_key_columns(Spread rows, const Arguments& keys, Names& added) {
  Arguments definitions;
  Arguments names;
  for (const Argument& key : keys) {
    const bool descends = is_call(key.value, "desc");
    Expr value = expanded(descends ? expanded(key.value).node().arguments[0].value : key.value);
    if (!is_name(value)) {
      definitions.emplace_back(added.emplace_back(rows.stages->fresh_name()), value);
      value = col(added.back());
    }
    names.emplace_back(descends ? call("desc", {value}) : value);
  }
  return {definitions.empty() ? std::move(rows) : run_step(std::move(rows), call("mutate", definitions)),
          names};
}

Spread spread(const Plan& plan, Stages& stages) { return in_order(Driver(stages).spread(plan)); }

}  // namespace shoal
