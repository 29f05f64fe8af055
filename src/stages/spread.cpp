#include "stages/spread.h"

#include <cmath>

#include "core/errors.h"
#include "exec/casting.h"
#include "plan/planner.h"
#include "plan/pruning.h"
#include "plan/steps.h"

namespace shoal {
namespace {

constexpr double kMegabyte = 1e6;
// Parcels, and a cluster's tasks, grow with its square. A table that needs more is split again.
constexpr double kMostTargets = 256;

// A part, its scratch, its result and that result's split take about five times its bytes.
constexpr double kPartShare = 1.0 / 8;
constexpr double kWholeShare = 1.0 / 4;
constexpr double kHeldShare = 1.0 / 3;

bool has_types_of(const Frame& a, const Frame& b) {
  return std::ranges::equal(a.columns(), b.columns(), [](const NamedColumn& x, const NamedColumn& y) {
    return x.name == y.name && x.column->type()->Equals(*y.column->type());
  });
}

Frame common_shape(const Frame& first, const Frame& other) {
  NamedColumns columns = first.columns();
  for (NamedColumn& each : columns) {
    each.column = stack({each.column, other[each.name]}, fmt::format("Column {:?}", each.name));
  }
  return {std::move(columns), 0, first.keys()};
}

Spread emptied(const Spread& rows) { return {rows.stages, rows.shape, {}, rows.origins, rows.is_part}; }

// For a step that cannot be rehearsed: each part finds its own types.
Spread run_to_learn_shape(Spread rows) {
  Spread like = emptied(rows);
  std::vector<Spread> each;
  for (const Outcome& outcome : like.stages->executor->run(tasks_of(std::move(rows)))) {
    std::vector<Parcel> parcels;
    for (const auto& [target, parcel] : outcome.parcels) parcels.push_back(parcel);
    like.shape = outcome.shape;
    each.push_back(like.of_parcels(std::move(parcels)));
  }
  return end_to_end(std::move(each));
}

}  // namespace

double guessed_width(const Frame& shape) {
  double width = 1;
  for (const NamedColumn& each : shape.columns())
    width += static_cast<double>(width_of(Type(each.column->type()).storage));
  return width;
}

double bytes_of(const Buckets& buckets) {
  double total = 0;
  for (const auto& bucket : buckets) total += bytes_of(bucket);
  return total;
}

Stages::Stages(const RunOptions& options)
    : memory(static_cast<double>(options.memory > 0 ? options.memory : memory_limit() / 2)),
      on_cluster(options.cluster != nullptr),
      executor(on_cluster ? remote_executor(*options.cluster)
                          : local_executor(memory * kHeldShare, options.spill_directory)) {}

double Stages::part_bytes(double total) const {
  // Small parts reuse their memory, which costs less than fresh pages. A cluster's tasks cost more to start.
  double wanted = std::max((on_cluster ? 128 : 32) * kMegabyte, total / kMostTargets);
  if (on_cluster) wanted = std::min(wanted, total / static_cast<double>(2 * executor->width()));
  const double least = std::min(total / 8, kMegabyte);
  return std::max({std::min(std::max(wanted, kMegabyte), memory * kPartShare), least, 1.0});
}

size_t Stages::count_parts(double total) const {
  return static_cast<size_t>(std::clamp(std::ceil(total / part_bytes(total)), 2.0, kMostTargets));
}

double Stages::most_at_once(double total) const {
  return std::max(on_cluster ? std::min(memory * kWholeShare, 16 * kMegabyte) : memory * kWholeShare,
                  2 * part_bytes(total) * (on_cluster ? 0.75 : 1));
}

double Stages::largest_group() const { return std::max(memory * kHeldShare, kMegabyte); }

std::string Stages::show_largest_group() const {
  return fmt::format("the limit is {} when memory is {}", show_bytes(largest_group()), show_bytes(memory));
}

double Spread::bytes() const {
  double total = 0;
  for (const Part& part : parts) total += part.bytes;
  return total;
}

Spread Spread::with_parts(std::vector<Part> others) const {
  if (others.empty()) others.push_back({{shape}});
  return {stages, shape, std::move(others), origins, is_part};
}

Spread Spread::of_parcels(std::vector<Parcel> parcels) const {
  const double total = bytes_of(parcels);
  return with_parts({{{std::make_shared<const Parcels>(std::move(parcels), shape)}, total}});
}

Spread Spread::of_parcels_in_parts(const std::vector<Parcel>& parcels) const {
  const double most = stages->part_bytes(bytes_of(parcels));
  std::vector<Part> bundles;
  for (auto next = parcels.begin(); next != parcels.end();) {
    const auto first = next;
    for (double total = 0; next != parcels.end() && (next == first || total + next->bytes <= most); ++next)
      total += next->bytes;
    bundles.push_back(std::move(of_parcels({first, next}).parts[0]));
  }
  return with_parts(std::move(bundles));
}

Spread then(Spread rows, const Expr& step, const Spread* other) {
  PlanPtr table = other ? share(other->parts[0].plan) : nullptr;
  const Expr bound = other ? with_tables(step, [&](const PlanPtr&) { return table; }) : step;
  const std::optional<Frame> shape = rehearse_step(bound, rows.shape, [&](const PlanPtr& plan) {
    return other ? other->shape : shape_of(std::get<Frame>(plan->source));
  });
  const double growth = shape ? guessed_width(*shape) / guessed_width(rows.shape) : 1;
  for (Spread::Part& part : rows.parts) {
    part.plan.steps.push_back(bound);
    part.bytes *= growth;
  }
  if (!shape) return run_to_learn_shape(std::move(rows));
  rows.shape = *shape;
  return rows;
}

Spread grouped_by(Spread rows, const Names& keys) {
  if (rows.shape.keys() == keys) return rows;
  return then(std::move(rows), keys.empty() ? call("ungroup") : call("group_by", cols(keys)));
}

Spread without(Spread rows, const Names& columns) {
  if (columns.empty()) return rows;
  return then(std::move(rows), call("leave out", cols(columns)));
}

Spread end_to_end(std::vector<Spread> spreads) {
  Spread all = emptied(spreads[0]);
  for (const Spread& each : spreads) all.shape = common_shape(all.shape, each.shape);
  for (Spread& each : spreads) {
    if (!has_types_of(each.shape, all.shape)) each = then(std::move(each), conforming_to(all.shape));
    each = grouped_by(std::move(each), all.shape.keys());
    std::ranges::move(each.parts, std::back_inserter(all.parts));
  }
  std::erase_if(all.parts, [](const Spread::Part& part) {
    const auto* frame = std::get_if<Frame>(&part.plan.source);
    return frame && frame->rows() == 0 && part.plan.steps.empty();
  });
  return all.with_parts(std::move(all.parts));
}

Spread numbered(Spread rows, const std::vector<size_t>& counts) {
  std::vector<Int> firsts = {0};
  for (size_t index = 0; index < rows.parts.size(); ++index) {
    rows.parts[index].plan.steps.push_back(call("number rows", {Expr(firsts.back())}));
    firsts.push_back(firsts.back() + static_cast<Int>(counts.empty() ? kNoIndex : counts[index]));
  }
  firsts.pop_back();
  rows.origins = std::move(firsts);
  return rows;
}

Spread unnumbered(Spread rows) {
  rows.origins.reset();
  rows.is_part = false;
  return rows;
}

Spread with_ordinals_as(Spread rows, const std::string& column) {
  return unnumbered(then(std::move(rows), call("ordinals as", {Expr(column)})));
}

std::vector<Task> tasks_of(Spread rows, size_t targets) {
  const bool is_whole = rows.is_whole();
  const auto budget = static_cast<size_t>(std::max(rows.stages->memory * kWholeShare, kMegabyte / 10));
  std::vector<Task> tasks;
  tasks.reserve(rows.parts.size());
  for (Spread::Part& part : rows.parts)
    tasks.push_back({is_whole ? std::move(part.plan) : prune_columns(part.plan), targets, is_whole, budget,
                     part.announced});
  rows.parts.clear();  // or else its parcels would outlive their tasks
  return tasks;
}

Buckets exchange(Spread rows, const Expr& targeting, size_t targets) {
  for (Spread::Part& part : rows.parts) part.plan.steps.push_back(targeting);
  Buckets buckets(targets);
  Executor& executor = *rows.stages->executor;
  for (Outcome& outcome : executor.run(tasks_of(std::move(rows), targets))) {
    for (auto& [target, parcel] : outcome.parcels) buckets[target].push_back(std::move(parcel));
  }
  return buckets;
}

std::vector<Parcel> parcels_of(Spread rows) {
  std::vector<Parcel> parcels;
  auto is_stored = [](const Spread::Part& part) {
    return part.plan.steps.empty() && source_of<Parcels>(part.plan);
  };
  if (!std::ranges::all_of(rows.parts, is_stored))
    return std::move(exchange(std::move(rows), call("leave out"), 1)[0]);
  for (const Spread::Part& part : rows.parts)
    std::ranges::copy(source_of<Parcels>(part.plan)->parcels, std::back_inserter(parcels));
  return parcels;
}

Spread stored(Spread rows) {
  const Spread like = emptied(rows);
  const bool was_whole = rows.is_whole();
  Spread kept = like.of_parcels_in_parts(parcels_of(std::move(rows)));
  return was_whole && kept.fits() ? gathered(std::move(kept)) : kept;
}

Spread gathered(Spread rows) {
  const Spread like = emptied(rows);
  return like.of_parcels(parcels_of(std::move(rows)));
}

std::vector<size_t> row_counts(Spread rows) {
  Executor& executor = *rows.stages->executor;
  std::vector<size_t> counts;
  for (const Outcome& outcome : executor.run(tasks_of(then(std::move(rows), call("count only"))))) {
    counts.push_back(0);
    for (const auto& [target, parcel] : outcome.parcels) counts.back() += parcel.rows;
  }
  return counts;
}

Frame collected(Spread rows) {
  const Frame shape = rows.shape;
  Executor& executor = *rows.stages->executor;
  return end_to_end(executor.collect(tasks_of(std::move(rows))), shape);
}

}  // namespace shoal
