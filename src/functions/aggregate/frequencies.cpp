// Aggregates of how often each value comes. A long group's values are grouped in turn, and short groups are
// sorted together.

#include <cstring>

#include "functions/aggregate/aggregate.h"
#include "keys/order.h"

namespace shoal {
namespace {

/// One group's values, with equal ones side by side and in the order of their rows.
struct SortedGroup {
  size_t group;
  /// Counted from `origin`.
  std::span<const Index> rows;
  size_t origin;
  /// Whether a value equals the one before it.
  std::span<const Bool> tied;
};

template <class Visit>
void each_sorted(const Spans& spans, Lane lane, Visit visit) {
  const size_t first = spans.first_group;
  const size_t begin = spans.starts[first];
  const Buffer<Index> groups(spans.starts[spans.last_group] - begin);
  spans.each([&](Span span) { std::fill_n(&groups[span.begin - begin], span.size(), span.group - first); });
  const SortKey key{{spans.arguments[0].from(begin, width_of(lane)).data}, lane};
  const Arrangement sorted = order_rows(groups.size(), groups.data(), spans.last_group - first, {&key, 1});
  spans.each([&](Span span) {
    const size_t at = span.begin - begin;
    visit(SortedGroup{
        span.group, {sorted.rows.data() + at, span.size()}, begin, {sorted.tied.data() + at, span.size()}});
  });
}

// The kernel's first argument is the key.
template <class OfSorted, class OfGrouping>
void by_equal_values(const Spans& spans, Lane lane, OfSorted of_sorted, OfGrouping of_grouping) {
  spans.split_by_length(
      4 * tuning.block_rows, [&](const Spans& short_ones) { each_sorted(short_ones, lane, of_sorted); },
      [&](Span span) {
        const Reader keys =
            Reader::borrowing(spans.arguments[0].from(span.begin, width_of(lane)).data, span.size(), lane);
        of_grouping(span, *group_rows({keys}, span.size()));
      });
}

Term n_distinct(const Aggregation& rows) {
  auto kernel = [lane = rows[0]->type.lane](const Spans& spans, const Vector& result) {
    Int* counts = result.data<Int>();
    by_equal_values(
        spans, lane,
        [=](const SortedGroup& sorted) { counts[sorted.group] = std::ranges::count(sorted.tied, 0); },
        [=](Span span, const Grouping& values) { counts[span.group] = static_cast<Int>(values.groups()); });
  };
  return rows.over_spans({"n_distinct", arrow::int64(), {rows[0]}}, kernel);
}

// Both give the first row of the most frequent value.
size_t most_frequent(const SortedGroup& sorted) {
  size_t best = 0;
  for (size_t run = 0, longest = 0, end = 0; run < sorted.rows.size(); run = end) {
    end = std::find(sorted.tied.data() + run + 1, sorted.tied.data() + sorted.tied.size(), 0) -
          sorted.tied.data();
    if (end - run < longest || (end - run == longest && sorted.rows[run] > sorted.rows[best])) continue;
    best = run;
    longest = end - run;
  }
  return sorted.origin + sorted.rows[best];
}

size_t most_frequent(const Grouping& values) {
  const Buffer<Index> counts(values.groups(), 0);
  const Buffer<Index> group_of_row = values.group_of_row();
  for_keys(group_of_row.data(), group_of_row.size(),
           [all = counts.data()](size_t, Index group) { ++all[group]; });
  return values.first_rows()[std::ranges::max_element(counts) - counts.begin()];
}

Term mode(const Aggregation& rows) {
  const Term key = sortable(rows[0]);
  auto kernel = [lane = key->type.lane](const Spans& spans, const Vector& result) {
    auto give = [&, width = result.width()](size_t group, size_t row) {
      std::memcpy(result.at(group), spans.arguments[1].from(row, width).data, width);
    };
    by_equal_values(
        spans, lane,
        [&](const SortedGroup& sorted) {
          if (!sorted.rows.empty()) return give(sorted.group, most_frequent(sorted));
          std::memset(result.at(sorted.group), 0, result.width());
        },
        [&](Span span, const Grouping& values) { give(span.group, span.begin + most_frequent(values)); });
  };
  return rows.over_spans({"mode", rows[0]->type, {key, rows[0]}}, kernel);
}

}  // namespace

void add_frequencies(Registry& registry) {
  add_aggregate(registry, {"n_distinct(x)", "The number of different values that are not null.", sortable,
                           n_distinct, Aggregate::Kind::Counts});
  add_aggregate(registry,
                {"mode(x)", "The most frequent value. A tie goes to the earliest.", any_type, mode});
}

}  // namespace shoal
