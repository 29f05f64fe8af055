// What all aggregates have in common: `where`, nulls and empty groups.

#include "functions/aggregate/aggregate.h"

namespace shoal {
namespace {

bool is_column_parameter(std::string_view name) {
  return name == "x" || name == "y" || name == "w" || name == "key";
}

Term bind_aggregate(const Aggregate& aggregate, Call& call) {
  Aggregation rows{{call.graph}, call};
  {
    const Override inside(call.binder.in_aggregate, true);
    const Override guard(call.graph.guard, guard_of_groups(call.graph));
    rows.keep = keep_if(nullptr, call.get("where", to_condition));
    if (rows.keep) call.graph.guard = keep_if(call.graph.guard, rows.keep);
    for (const Argument& argument : call.named()) {
      if (is_column_parameter(argument.name))
        rows.columns.push_back(call.binder.bind_column(argument.value, aggregate.adapt));
    }
  }
  const bool skips_nulls = call.flag("skip_nulls");
  Term without_nulls = nullptr;
  if (skips_nulls || aggregate.kind != Aggregate::Kind::ByPosition) {
    const KeptRows wanted{call.graph, rows.keep};
    for (const Term column : rows.columns) rows.keep = keep_valid(rows.keep, column);
    if (!skips_nulls && rows.keep != wanted.keep) {
      without_nulls = compare(Comparison::Equal, rows.count(), wanted.count());
      rows.keep = both(rows.keep, without_nulls);
    }
  }
  const Term result = aggregate.compute(rows);
  return aggregate.kind == Aggregate::Kind::Counts ? mask(result, without_nulls) : rows.null_if_none(result);
}

}  // namespace

const Index* kept_slots(const Index* slots, const Bool* keep, size_t count, Index discard, Index* room) {
  if (keep == nullptr) return slots;
  vectorized([=] {
    for (size_t i = 0; i < count; ++i) {
      const Index slot = slots[i];
      room[i] = keep[i] != 0 ? slot : discard;
    }
  });
  return room;
}

Term guard_of_groups(Graph& graph) {
  return graph.guard && graph.guard->level == Level::Row ? extreme_by<true>(KeptRows{graph}, graph.guard)
                                                         : graph.guard;
}

Term KeptRows::count() const { return fold<Count>({"count", arrow::int64()}); }

Term KeptRows::null_if_none(Term result) const {
  if (keep == nullptr && !graph.has_empty_group()) return result;
  return mask(result, compare(Comparison::Greater, count(), graph.constant(Int{0})));
}

Term KeptRows::over_spans(Step step, SpanKernel kernel, std::vector<OrderKey> order) const {
  if (step.nulls == Nulls::FromArguments) step.nulls = Nulls::Never;
  return graph.over_spans(std::move(step), {keep, std::move(order)}, Placement::Groups, std::move(kernel));
}

void add_aggregate(Registry& registry, Aggregate aggregate) {
  std::string signature = aggregate.signature;
  signature.pop_back();
  signature += fmt::format("{}*, where = true, skip_nulls = {})", signature.ends_with('(') ? "" : ", ",
                           aggregate.kind != Aggregate::Kind::ByPosition);
  const std::string summary = aggregate.summary;
  registry.add("aggregate", signature, summary, std::bind_front(bind_aggregate, std::move(aggregate)));
}

Term to_averageable(Term x) {
  if (decode(x)->type.is(Family::Date)) return convert(decode(x), arrow::timestamp(arrow::TimeUnit::MILLI));
  return decode(x)->type.is(Family::Duration, Family::Timestamp) ? decode(x) : to_number(x);
}

Term average_like(Term average, const Type& like) {
  if (!like.is_temporal()) return average;
  return elementwise<Float>({"nearest tick", like, {average}}, [](Float x) -> Int { return std::llrint(x); });
}

}  // namespace shoal
