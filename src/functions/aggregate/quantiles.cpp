// Aggregates of a group's values in sorted order.

#include "functions/aggregate/quantiles.h"

#include <cstring>

#include "functions/aggregate/aggregate.h"
#include "keys/order.h"
#include "keys/sort_words.h"

namespace shoal {
namespace {

// Calls `visit(span, keys)` with a copy of each group's values that it may reorder.
template <class T, class Visit>
void with_keys(const Spans& spans, Visit visit) {
  const size_t begin = spans.starts[spans.first_group];
  const Buffer<Int> keys(spans.starts[spans.last_group] - begin);
  vectorized([count = keys.size(), from = spans.arguments[0].as<T>() + begin, to = keys.data()] {
    for (size_t i = 0; i < count; ++i) {
      if constexpr (std::is_same_v<T, Float>)
        to[i] = float_key(from[i]);
      else
        to[i] = from[i];
    }
  });
  spans.each([&](Span span) { visit(span, std::span(&keys[span.begin - begin], span.size())); });
}

struct Ranked {
  Int at_rank;
  Int next;
  Int last;
};

// There is a next only if `rank` is not the last.
Ranked find_rank(std::span<Int> keys, size_t rank) {
  if (can_place_by_rank(keys.size())) {
    constexpr Int kGap = std::numeric_limits<Int>::min();
    std::array<Int, kMostPlacedByRank + 1> placed;
    placed.fill(kGap);
    place_by_rank(keys, placed.data());
    auto at = [&](size_t position) {
      while (placed[position] == kGap && position > 0) --position;
      return placed[position];
    };
    return {at(rank), at(rank + 1), at(keys.size() - 1)};
  }
  select_rank(keys, rank);
  Ranked found{keys[rank], std::numeric_limits<Int>::max(), keys[rank]};
  for (const Int key : keys.subspan(rank + 1)) {
    found.next = std::min(found.next, key);
    found.last = std::max(found.last, key);
  }
  return found;
}

Float quantile_of(std::span<Int> keys, Float p) {
  if (keys.size() <= 1) return keys.empty() ? 0 : float_of_key(keys[0]);
  const Float place = p * static_cast<Float>(keys.size() - 1);
  const auto below = static_cast<size_t>(place);
  const auto [at_rank, next, last] = find_rank(keys, below);
  if (const Float greatest = float_of_key(last); greatest != greatest) return greatest;
  return interpolate(float_of_key(at_rank), float_of_key(next), place - static_cast<Float>(below));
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
  const Term found =
      average_like(rows.over_spans(step, {},
                                   [p](const Spans& spans, const Vector& result) {
                                     with_keys<Float>(spans, [&](Span span, std::span<Int> keys) {
                                       result.data<Float>()[span.group] = quantile_of(keys, p);
                                     });
                                   }),
                   x->type);
  return origin ? add(origin, found) : found;
}

// Sorts the values of the groups `[first, last)` together.
void count_by_sorting(const Spans& spans, size_t first, size_t last, Lane lane, Int* counts) {
  const size_t begin = spans.starts[first];
  const Buffer<Index> groups(spans.starts[last] - begin);
  for (size_t group = first; group < last; ++group)
    std::fill(&groups[spans.starts[group] - begin], &groups[spans.starts[group + 1] - begin], group - first);
  const SortKey key{{spans.arguments[0].from(begin, width_of(lane)).data}, lane};
  const Arrangement sorted = order_rows(groups.size(), groups.data(), last - first, {&key, 1});
  for (size_t group = 0; group < last - first; ++group)
    counts[first + group] = std::count(sorted.tied.data() + sorted.starts[group],
                                       sorted.tied.data() + sorted.starts[group + 1], 0);
}

// A large group's values are grouped in turn, which is faster than sorting them.
Term n_distinct(const Aggregation& rows) {
  auto count = [lane = rows[0]->type.lane](const Spans& spans, const Vector& result) {
    size_t first = spans.first_group;
    spans.each([&](Span span) {
      if (span.size() < 4 * tuning.block_rows) return;
      if (first < span.group) count_by_sorting(spans, first, span.group, lane, result.data<Int>());
      first = span.group + 1;
      const Vector values(lane, span.size());
      values.write(0, span.size(), {spans.arguments[0].from(span.begin, values.width()).data},
                   values.storage());
      result.data<Int>()[span.group] =
          static_cast<Int>(group_rows({Reader(values, lane)}, span.size())->groups());
    });
    if (first < spans.last_group) count_by_sorting(spans, first, spans.last_group, lane, result.data<Int>());
  };
  return rows.over_spans({"n_distinct", arrow::int64(), {rows[0]}}, {}, count);
}

Term mode(const Aggregation& rows) {
  return rows.over_spans(
      {"mode", rows[0]->type, {rows[0]}}, {{sortable(rows[0])}},
      [](const Spans& spans, const Vector& result) {
        spans.each([&](Span span) {
          size_t best = span.begin;
          for (size_t run = span.begin, longest = 0, end = 0; run < span.end; run = end) {
            end = std::find(spans.tied + run + 1, spans.tied + span.end, 0) - spans.tied;
            if (end - run < longest || (end - run == longest && spans.places[run] > spans.places[best]))
              continue;
            best = run;
            longest = end - run;
          }
          std::memset(result.at(span.group), 0, result.width());
          if (span.size() > 0)
            std::memcpy(result.at(span.group), spans.arguments[0].from(best, result.width()).data,
                        result.width());
        });
      });
}

}  // namespace

Term value_at_rank(const KeptRows& rows, Term key, size_t position) {
  const Step step{fmt::format("at rank {}", position), key->type, {key}};
  return rows.over_spans(step, {}, [=](const Spans& spans, const Vector& result) {
    with_keys<Int>(spans, [&](Span span, std::span<Int> keys) {
      Int& found = result.data<Int>()[span.group] = 0;
      if (keys.empty()) return;
      const size_t rank = keys.size() - 1 - std::min(position, keys.size() - 1);
      if (can_place_by_rank(keys.size())) {
        found = find_rank(keys, rank).at_rank;
      } else {
        select_rank(keys, rank);
        found = keys[rank];
      }
    });
  });
}

void add_quantiles(Registry& registry) {
  add_aggregate(registry, {"median(x)", "The middle value, or the mean of the middle two.", to_averageable,
                           [](const Aggregation& rows) { return quantile(rows, 0.5); }});
  add_aggregate(
      registry,
      {"quantile(x, p)", "The value a share p of the way through the sorted values, interpolated linearly.",
       to_averageable, [](const Aggregation& rows) { return quantile(rows, rows.call.fraction("p")); }});
  add_aggregate(registry, {"n_distinct(x)", "The number of different values that are not null.", sortable,
                           n_distinct, Aggregate::Kind::Counts});
  add_aggregate(registry,
                {"mode(x)", "The most frequent value. A tie goes to the earliest.", any_type, mode});
}

}  // namespace shoal
