#include "functions/window/window.h"

#include "core/threads.h"

namespace shoal {

Term OrderedRows::scan(Step step, MakeScanner make) const {
  if (rows.order.empty()) return graph.scan(std::move(step), std::move(make));
  std::vector<size_t> widths;
  for (const Term argument : step.arguments) widths.push_back(width_of(argument->type.lane));
  step.name = "scan " + step.name;
  return over_spans(
      std::move(step), [make = std::move(make), widths](const Spans& spans, const Vector& result) {
        const Scanner scanner = make(spans.last_group - spans.first_group);
        const Index* starts = spans.starts + spans.first_group;
        std::vector<Values> arguments(widths.size());
        Index slots[kBlockRows];
        Bool valid[kBlockRows];
        Index slot = 0;
        for_blocks(*starts, spans.starts[spans.last_group], [&](size_t begin, size_t count) {
          for (size_t i = 0; i < count; ++i) {
            while (starts[slot + 1] <= begin + i) ++slot;
            slots[i] = slot;
          }
          for (size_t i = 0; i < widths.size(); ++i) arguments[i] = spans.arguments[i].from(begin, widths[i]);
          result.write(begin, count,
                       scanner({slots, slots[0] == slot}, arguments, count, {result.at(begin), valid}),
                       result.storage());
        });
      });
}

void for_stretches(const Spans& spans, const std::function<size_t(Span, size_t)>& rows_read,
                   const std::function<void(const Stretch&)>& visit) {
  auto visit_whole = [&](const Spans& some) {
    visit({some, some.starts[some.first_group], some.starts[some.last_group]});
  };
  spans.split_by_length(2 * tuning.stripe_rows, visit_whole, [&](Span span) {
    const Spans alone{span.group, span.group + 1, spans.starts, spans.tied, spans.arguments};
    std::vector<size_t> cuts = {span.begin};
    // A stretch starts by reading its first row's window, which must stay a small part of its work.
    for (size_t at = span.begin; at < span.end; cuts.push_back(at))
      at = std::min(at + std::max(tuning.stripe_rows, 4 * rows_read(span, at)), span.end);
    parallel_for(cuts.size() - 1, [&](size_t index) { visit({alone, cuts[index], cuts[index + 1]}); });
  });
}

void add_window(Registry& registry, std::string signature, std::string summary, Term (*adapt)(Term),
                std::function<Term(const Window&)> compute) {
  signature.pop_back();
  signature += signature.ends_with('(') ? "*, order_by = null)" : ", *, order_by = null)";
  registry.add("window", std::move(signature), std::move(summary),
               [=, compute = std::move(compute)](Call& call) {
                 Window window{{call.graph}, call};
                 {
                   const Override guard(call.graph.guard, guard_of_groups(call.graph));
                   if (adapt) window.x = call.binder.bind_column(call.expr("x"), adapt);
                   window.rows.order = call.binder.bind_order(items_of(call.expr("order_by")));
                 }
                 return compute(window);
               });
}

}  // namespace shoal
