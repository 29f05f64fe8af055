// Aggregates that are computed for each part and then merged, so that no group has to be in memory.

#include "core/errors.h"
#include "core/watch.h"
#include "exec/context.h"
#include "graph/graph.h"
#include "plan/files.h"
#include "plan/steps.h"
#include "stages/strategies.h"
#include "stages/sweeps.h"

namespace shoal {
namespace {

Spread summarized(Spread rows, const Arguments& definitions) {
  const Names keys = rows.shape.keys();
  return grouped_by(then(std::move(rows), call("summarize", definitions)), keys);
}

// A row per group with the sweep's results. The parts' states are merged whenever they have doubled.
Spread swept(Spread rows, const MergingSweep& sweep, bool is_scattered) {
  Stages& stages = *rows.stages;
  const double input_bytes = rows.bytes();
  const double most = stages.most_at_once(input_bytes);
  Spread partial = summarized(std::move(rows), sweep.starts);
  if (is_scattered)
    partial = partial.shape.keys().empty() ? unnumbered(std::move(partial)) : in_order(std::move(partial));
  const Spread like = partial.with_parts({});

  std::vector<Parcel> states;
  double merged_bytes = 0;
  const size_t wave = stages.on_cluster ? partial.parts.size() : 1;
  Activity activity("summarizing");
  for (auto next = partial.parts.begin(); next != partial.parts.end(); next += static_cast<ptrdiff_t>(wave)) {
    activity.reach(next - partial.parts.begin(), partial.parts.size());
    const double bytes = bytes_of(states);
    const bool is_due = bytes > std::min(2 * merged_bytes + stages.part_bytes(input_bytes), most);
    if (is_due && merged_bytes < 0.75 * most) {
      states = parcels_of(in_part(summarized(like.of_parcels(std::exchange(states, {})), sweep.merges)));
      merged_bytes = bytes_of(states);
    }
    std::vector<Spread::Part> parts(std::make_move_iterator(next),
                                    std::make_move_iterator(next + static_cast<ptrdiff_t>(wave)));
    std::ranges::move(parcels_of(in_part(like.with_parts(std::move(parts)))), std::back_inserter(states));
  }

  const Work finish = [&](Spread groups) {
    Arguments definitions = sweep.merges;
    std::ranges::copy(sweep.results, std::back_inserter(definitions));
    Names spent;
    for (const Argument& state : sweep.merges) spent.push_back(state.name);
    return without(then(std::move(groups), call("summarize", definitions)), spent);
  };
  if (bytes_of(states) <= 1.25 * most || like.is_numbered() || like.shape.keys().empty()) {
    Spread groups = like.of_parcels(std::exchange(states, {}));
    const bool was_part = std::exchange(groups.is_part, true);
    groups = stored(finish(std::move(groups)));
    groups.is_part = was_part;
    return groups;
  }
  const Work merge_then_finish = [&](Spread groups) {
    return finish(gathered(summarized(std::move(groups), sweep.merges)));
  };
  return in_buckets(like.of_parcels_in_parts(std::exchange(states, {})), call("summarize"), finish,
                    merge_then_finish);
}

Spread with_results(Spread rows, const Spread& groups, const Names& keys) {
  Arguments arguments = {object("groups", share({groups.shape})), {"how", keys.empty() ? "cross" : "left"}};
  if (!keys.empty()) {
    arguments.insert(arguments.end(),
                     {{"on", Expr({.kind = Syntax::List, .arguments = cols(keys)})}, {"nulls_equal", true}});
  }
  const Expr join = call("join", std::move(arguments));
  if (groups.parts.size() > 1 && !rows.is_numbered()) return joined(std::move(rows), join, in_order(groups));
  const Spread whole = gathered(groups);
  return then(std::move(rows), join, &whole);
}

Spread run_sweeps(Spread rows, const Expr& step, Sweeps planned) {
  const Names keys = rows.shape.keys();
  // Within one large group's bucket the rows are in order, and keep their ordinals for later.
  const bool in_bucket = rows.is_numbered() && rows.is_part;
  auto ordered = [&](Spread spread) { return in_bucket ? spread : in_order(std::move(spread)); };
  const bool summarizes = is_call(step, "summarize");
  std::vector<Spread> found;
  for (const MergingSweep& sweep :
       std::span(planned.sweeps).first(planned.sweeps.size() - (summarizes ? 1 : 0))) {
    rows = ordered(std::move(rows));
    found.push_back(ordered(swept(rows, sweep, false)));
    rows = with_results(std::move(rows), found.back(), keys);
  }
  if (!summarizes) {
    const Expr rest = call(is_call(step, "filter_groups") ? "filter" : step.node().name, planned.rest);
    return without(then(std::move(rows), rest), planned.results);
  }

  const std::set<std::string> used = names_in(call("summarize", planned.rest));
  std::erase_if(found, [&](const Spread& earlier) {
    return std::ranges::none_of(earlier.shape.names(), [&](const std::string& name) {
      return used.contains(name) && std::ranges::count(keys, name) == 0;
    });
  });
  for (Argument& definition : planned.rest) definition.name = name_of(definition);
  MergingSweep& last = planned.sweeps.back();
  if (found.empty()) std::ranges::copy(planned.rest, std::back_inserter(last.results));
  if (planned.needs_row_order) rows = ordered(std::move(rows));
  const bool is_scattered = rows.is_numbered() && !in_bucket;
  rows = swept(std::move(rows), last, is_scattered);
  for (const Spread& earlier : found) rows = with_results(ordered(std::move(rows)), earlier, keys);
  return without(found.empty() ? std::move(rows) : then(std::move(rows), call("mutate", planned.rest)),
                 planned.results);
}

// Whether the table of groups is expected to be small beside the rows. The first part stands for all.
bool has_few_groups(Spread& rows) {
  if (rows.shape.keys().empty()) return true;
  rows = in_order(std::move(rows));
  Spread first = in_part(rows.with_parts({rows.parts[0]}));
  Spread::Part& part = first.parts[0];
  const auto* files = source_of<Files>(part.plan);
  if (constexpr double kEnough = 32e6; files && part.bytes > 2 * kEnough) {
    const auto beginning = std::make_shared<Files>(*files);
    beginning->part = files->scan->parts(files->names(), static_cast<size_t>(kEnough))[0];
    part = {{beginning, part.plan.steps}, kEnough};
  } else if (files && part.bytes <= rows.stages->memory / 4) {
    first = gathered(std::move(first));
    rows.parts[0] = first.parts[0];  // so that it is not read again
  }
  const double parts =
      std::max(rows.bytes() / std::max(first.bytes(), 1.0), static_cast<double>(rows.parts.size()));
  const auto all = static_cast<double>(row_counts(first)[0]);
  const auto groups = static_cast<double>(row_counts(then(first, call("summarize")))[0]);
  return groups * std::max(parts / 4, 16.0) <= all;
}

}  // namespace

bool merges(const Expr& step, const Frame& shape) { return trial_sweeps(step, shape).has_value(); }

Spread streamed(const Spread& rows, const Expr& step) {
  const Override silent(trace, nullptr);
  return run_sweeps(rows, step,
                    plan_sweeps(step, rows.shape, std::bind_front(&Stages::fresh_name, rows.stages)));
}

std::optional<Spread> streamed_if_best(Spread& rows, const Expr& step) {
  const std::optional<Sweeps> planned = trial_sweeps(step, rows.shape);
  if (!planned) return std::nullopt;
  // Up to this size, grouping all rows at once is faster than merging many groups, or reading twice.
  constexpr double kQuickAtOnce = 500e6;
  const bool is_quick_at_once = rows.fits() && rows.bytes() <= kQuickAtOnce;
  const bool reads_once = is_call(step, "summarize") && planned->sweeps.size() == 1;
  if (!reads_once && is_quick_at_once) return std::nullopt;
  if ((!reads_once || (is_quick_at_once && !rows.is_numbered())) && !has_few_groups(rows))
    return std::nullopt;
  note([&] {
    return fmt::format("streamed in {}, holding a row per group, because its aggregates merge",
                       counted(std::ssize(planned->sweeps), "sweep"));
  });
  try {
    return streamed(rows, step);
  } catch (const Error&) {
    const bool has_other_way = !rows.shape.keys().empty() || rows.bytes() <= rows.stages->largest_group();
    if (!planned->may_fail_needlessly || !has_other_way) throw;
    return std::nullopt;
  }
}

}  // namespace shoal
