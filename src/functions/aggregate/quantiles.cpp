// Aggregates of a group's values in sorted order.

#include "functions/aggregate/quantiles.h"

#include "functions/aggregate/aggregate.h"
#include "keys/selection.h"

namespace shoal {
namespace {

// Gives each group `result_of(ranked, size)` for the rank `rank_of(size)`, or zero if it has no rows.
template <class T, class RankOf, class ResultOf>
SpanKernel ranking_kernel(RankOf rank_of, ResultOf result_of) {
  return [=](const Spans& spans, const Vector& result) {
    const T* values = spans.arguments[0].as<T>();
    auto rank_short_ones = [&](const Spans& some) {
      const size_t begin = some.starts[some.first_group];
      const Buffer<Int> keys(some.starts[some.last_group] - begin);
      write_keys(values + begin, keys.size(), keys.data());
      some.each([&, out = result.data<T>()](Span span) {
        const std::span own(&keys[span.begin - begin], span.size());
        out[span.group] = own.empty() ? 0 : result_of(find_rank(own, rank_of(own.size())), own.size());
      });
    };
    spans.split_by_length(2 * tuning.stripe_rows, rank_short_ones, [&](Span span) {
      const Ranked found = find_rank_among_many<T>({values + span.begin, span.size()}, rank_of(span.size()));
      result.data<T>()[span.group] = result_of(found, span.size());
    });
  };
}

SpanKernel quantile_kernel(Float p) {
  auto place_among = [p](size_t size) { return p * static_cast<Float>(size - 1); };
  auto value_of = [=](Ranked found, size_t size) {
    if (const Float greatest = float_of_key(found.last); greatest != greatest) return greatest;
    const Float place = place_among(size);
    return interpolate(float_of_key(found.at_rank), float_of_key(found.next),
                       place - static_cast<Float>(static_cast<Int>(place)));
  };
  return ranking_kernel<Float>([=](size_t size) { return static_cast<size_t>(place_among(size)); }, value_of);
}

Term quantile(const Aggregation& rows, Float p) {
  Term x = rows[0];
  // Counted from the group's first time, a float keeps the last digits.
  const Term origin = x->type.is(Family::Timestamp) ? rows.first(x) : nullptr;
  if (origin) {
    const Override guard(rows.graph.guard, rows.keep);
    x = subtract(x, origin);
  }
  const Step step{fmt::format("quantile {}", p),
                  arrow::float64(),
                  {to_float(x->type.is_temporal() ? retype(x, arrow::int64()) : x)}};
  const Term found = average_like(rows.over_spans(step, quantile_kernel(p)), x->type);
  return origin ? add(origin, found) : found;
}

}  // namespace

Term value_at_rank(const KeptRows& rows, Term key, size_t position) {
  const Step step{fmt::format("at rank {}", position), key->type, {key}};
  return rows.over_spans(
      step, ranking_kernel<Int>([=](size_t size) { return size - 1 - std::min(position, size - 1); },
                                [](Ranked found, size_t) { return found.at_rank; }));
}

void add_quantiles(Registry& registry) {
  add_aggregate(registry, {"median(x)", "The middle value, or the mean of the middle two.", to_averageable,
                           [](const Aggregation& rows) { return quantile(rows, 0.5); }});
  add_aggregate(
      registry,
      {"quantile(x, p)", "The value a share p of the way through the sorted values, interpolated linearly.",
       to_averageable, [](const Aggregation& rows) { return quantile(rows, rows.call.fraction("p")); }});
}

}  // namespace shoal
