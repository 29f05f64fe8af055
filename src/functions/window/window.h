#pragma once

#include "functions/aggregate/reducer.h"
#include "functions/registry.h"

namespace shoal {

/// The rows of each group in the order in which a window function sees them.
struct OrderedRows {
  Graph& graph;
  RowChoice rows;

  /// The state's result after each row. A null row gives null and leaves the state alone.
  template <class State>
  Term fold(Step step, State initial = {}) const {
    static_assert(!kMayBeNull<State>);
    return scan(std::move(step), [initial](size_t slots) -> Scanner {
      return [states = Buffer<State>(slots + 1, initial)](Slots block, Inputs arguments, size_t count,
                                                          Output room) {
        const Bool* valid = all_valid(arguments, count, room.valid);
        with_state_inputs<State>(arguments, [&, out = room.data](const auto*... values) {
          auto step = [=](size_t i, State& state) {
            state.add(values[i]...);
            write_result(state.result(), out, i);
          };
          if (!block.uniform) return for_states(block, valid, count, std::span(states), step);
          State one = states[block.of_row[0]];
          for (size_t i = 0; i < count; ++i) {
            if (valid == nullptr || valid[i] != 0) one.add(values[i]...);
            write_result(one.result(), out, i);
          }
          states[block.of_row[0]] = one;
        });
        return Values{room.data, valid};
      };
    });
  }

  Term scan(Step step, MakeScanner make) const;
  /// Gives the kernel each group's rows side by side, to write a value for each.
  Term over_spans(Step step, SpanKernel kernel) const {
    return graph.over_spans(std::move(step), rows, Placement::Rows, std::move(kernel));
  }
};

/// The rows `[begin, end)` of some spans, which may start and end within a group.
struct Stretch {
  const Spans& spans;
  size_t begin;
  size_t end;

  /// Calls `visit(span, first, last)` for the rows that each group has here.
  template <class Visit>
  void each(Visit visit) const {
    spans.each([&](Span span) { visit(span, std::max(span.begin, begin), std::min(span.end, end)); });
  }
};

/// Visits all rows in stretches, so that threads share a long group. `rows_read(span, row)` is how many rows
/// the result at a row depends on. Where a group is cut follows from that group alone.
void for_stretches(const Spans& spans, const std::function<size_t(Span, size_t)>& rows_read,
                   const std::function<void(const Stretch&)>& visit);

/// One call of a window function.
struct Window : OrderedRows {
  Call& call;
  /// The argument named x, if there is one.
  Term x = nullptr;
};

/// The signature is given without `order_by`, which every such function gets. `adapt` checks and converts x.
void add_window(Registry& registry, std::string signature, std::string summary, Term (*adapt)(Term),
                std::function<Term(const Window&)> compute);

/// How many of its group's kept rows come before each kept row.
Term rows_before(Graph& graph, Term keep);

}  // namespace shoal
