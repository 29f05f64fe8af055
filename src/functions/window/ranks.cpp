// Windows that number a group's rows in sorted order. A row with a null key gets null.

#include "functions/window/window.h"

namespace shoal {
namespace {

OrderedRows sorted_by(Call& call, const std::vector<Expr>& keys) {
  const Override guard(call.graph.guard, guard_of_groups(call.graph));
  std::vector<Expr> flat;
  for (const Expr& key : keys) std::ranges::copy(items_of(key), std::back_inserter(flat));
  if (flat.empty())
    fail_query("This needs at least one key. To number the rows as they stand, use row_index().");
  OrderedRows sorted{call.graph, {.order = call.binder.bind_order(flat)}};
  for (const OrderKey& key : sorted.rows.order) sorted.rows.keep = keep_valid(sorted.rows.keep, key.term);
  return sorted;
}

template <bool kDense>
Term rank(Call& call) {
  const Step step{kDense ? "dense_rank" : "rank", arrow::int64()};
  return sorted_by(call, call.rest_values()).over_spans(step, [](const Spans& spans, const Vector& result) {
    spans.each([out = result.data<Int>(), tied = spans.tied](Span span) {
      Int current = 0;
      for (size_t row = span.begin; row < span.end; ++row) {
        const Int next = kDense ? current + 1 : static_cast<Int>(row - span.begin) + 1;
        out[row] = current = tied[row] != 0 ? current : next;
      }
    });
  });
}

Term ntile(Call& call) {
  const auto tiles = static_cast<size_t>(call.whole("n", 1));
  const Step step{fmt::format("ntile {}", tiles), arrow::int64()};
  return sorted_by(call, {call.expr("key")})
      .over_spans(step, [tiles](const Spans& spans, const Vector& result) {
        spans.each([&](Span span) {
          for (size_t tile = 0, row = span.begin; row < span.end; ++tile) {
            const size_t size = span.size() / tiles + (tile < span.size() % tiles ? 1 : 0);
            std::fill_n(result.data<Int>() + std::exchange(row, row + size), size, tile + 1);
          }
        });
      });
}

}  // namespace

void add_ranks(Registry& registry) {
  registry.add("window", "rank(key..)", "The row's place in sorted order, from 1. Ties share the lowest.",
               rank<false>);
  registry.add("window", "dense_rank(key..)", "Like rank, without gaps after ties.", rank<true>);
  registry.add("window", "ntile(key, n)",
               "Which of n equal parts of the sorted rows this one is in, from 1. Larger parts come first.",
               ntile);
}

}  // namespace shoal
