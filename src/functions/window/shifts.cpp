// Windows that take a value from another row of the group.

#include "core/column.h"
#include "functions/aggregate/aggregate.h"
#include "functions/window/window.h"

namespace shoal {
namespace {

// Slices it, and copies nothing.
Column shifted_column(const Column& column, Int offset) {
  const Int gap = std::abs(std::clamp(offset, -column->length(), column->length()));
  const Column nulls = null_column(column->type(), gap);
  return offset > 0 ? chain({nulls, column->Slice(0, column->length() - gap)})
                    : chain({column->Slice(gap), nulls});
}

template <class T>
void shift_values(const Stretch& stretch, Int offset, const Vector& result) {
  stretch.each([=, from = stretch.spans.arguments[0], out = result.data<T>(), valid = result.valid()](
                   Span span, size_t first, size_t last) {
    for (size_t row = first; row < last; ++row) {
      const bool inside = row - span.begin - offset < span.size();
      const size_t source = inside ? row - offset : row;
      out[row] = from.as<T>()[source];
      valid[row] = inside && from.has(source);
    }
  });
}

// The value `offset` rows earlier, or null outside the group.
Term shifted(const Window& window, Term x, Int offset) {
  const Column column = window.graph.column_of(x);
  if (column && window.call.binder.is_ungrouped && window.rows == RowChoice() &&
      column->type() == x->type.arrow && !x->type.is(Family::Dictionary, Family::Opaque))
    return window.graph.input(shifted_column(column, offset));
  const Step step{fmt::format("shift {}", offset), x->type, {x}, Nulls::Possible};
  return window.over_spans(step, [offset](const Spans& spans, const Vector& result) {
    for_stretches(
        spans, [](Span, size_t) { return 1; },
        [&](const Stretch& stretch) {
          with_width(result.width(), [&]<class T>(T) { shift_values<T>(stretch, offset, result); });
        });
  });
}

Term or_default(const Window& window, Term value, Int offset) {
  if (!window.call.has("default")) return value;
  const Term null_only_outside =
      window.x->nullable ? shifted(window, window.graph.constant(Bool{1}), offset) : value;
  return choose(is_valid(null_only_outside), value, window.call["default"]);
}

template <Int kDirection>
Term neighbour(const Window& window) {
  const Int offset = kDirection * window.call.whole("n");
  return or_default(window, shifted(window, window.x, offset), offset);
}

Term diff(const Window& window) {
  const Int offset = window.call.whole("n");
  return or_default(window, subtract(window.x, shifted(window, window.x, offset)), offset);
}

template <bool kForward>
Term fill(const Window& window) {
  if (!window.x->nullable) return window.graph.per_row(window.x);
  const Step step{kForward ? "fill_forward" : "fill_backward", window.x->type, {window.x}};
  return window.over_spans(step, [](const Spans& spans, const Vector& result) {
    with_width(result.width(), [&, from = spans.arguments[0], valid = result.valid()]<class T>(T) {
      spans.each([=, out = result.data<T>()](Span span) {
        size_t source = kForward ? span.begin : span.end - 1;
        for (size_t i = 0; i < span.size(); ++i) {
          const size_t row = kForward ? span.begin + i : span.end - 1 - i;
          source = from.has(row) ? row : source;
          out[row] = from.as<T>()[source];
          valid[row] = from.has(source);
        }
      });
    });
  });
}

}  // namespace

void add_shifts(Registry& registry) {
  add_window(registry, "lag(x, n = 1, default = null)",
             "The value n rows earlier, or the default outside the group.", any_type, neighbour<1>);
  add_window(registry, "lead(x, n = 1, default = null)",
             "The value n rows later, or the default outside the group.", any_type, neighbour<-1>);
  add_window(registry, "diff(x, n = 1, default = null)",
             "x less its value n rows earlier, or the default where there is no such row.", any_type, diff);
  add_window(registry, "fill_forward(x)", "x, with each null replaced by the last value before it.", any_type,
             fill<true>);
  add_window(registry, "fill_backward(x)", "x, with each null replaced by the next value after it.", any_type,
             fill<false>);
}

}  // namespace shoal
