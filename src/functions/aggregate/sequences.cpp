// Aggregates that read a group as a sequence: of points on a curve, or of words.

#include "functions/aggregate/aggregate.h"
#include "functions/aggregate/quantiles.h"

namespace shoal {
namespace {

struct Trapezoids {
  struct Point {
    Float x = 0;
    Float y = 0;
  };
  Point first;
  Point last;
  Float area = 0;
  bool seen = false;

  void add(Float x, Float y) { merge({{x, y}, {x, y}, 0, true}); }
  void merge(const Trapezoids& later) {
    if (!seen)
      *this = later;
    else if (later.seen) {
      area += (later.first.x - last.x) * (last.y + later.first.y) / 2 + later.area;
      last = later.last;
    }
  }
  Float result() const { return area; }
};

Float interpolate_at(Float at, std::span<const Float> xs, const Float* ys) {
  if (xs.empty() || at != at || xs.back() != xs.back()) return NAN;
  const size_t next = std::ranges::upper_bound(xs, at) - xs.begin();
  if (next == 0 || next == xs.size()) return ys[next == 0 ? 0 : next - 1];
  return interpolate(ys[next - 1], ys[next], (at - xs[next - 1]) / (xs[next] - xs[next - 1]));
}

Term interp(const Aggregation& rows) {
  const Term at = rows.call.get("at", to_float);
  if (at->level == Level::Row)
    rows.call.reject("at", "at must have one value per group, such as 0.5 or mean(x).");
  const Step step{"interp", arrow::float64(), {at, rows[0], rows[1]}};
  auto kernel = [](const Spans& spans, const Vector& result) {
    spans.each([&](Span span) {
      auto column = [&](size_t index) { return spans.arguments[index].as<Float>() + span.begin; };
      result.data<Float>()[span.group] =
          span.size() == 0 ? 0 : interpolate_at(*column(0), {column(1), span.size()}, column(2));
    });
  };
  return mask(rows.over_spans(step, kernel, {{rows[0]}}), keep_valid(nullptr, at));
}

Term to_text(Term x) {
  x = decode(x);
  if (!x->type.is(Family::Text, Family::Null))
    fail_query("This needs text, not {}. Convert it with text(..).", x->type.name());
  return convert(x, arrow::utf8());
}

Term join_text(const Aggregation& rows) {
  const std::string separator = rows.call.text("separator");
  const Step step{"join_text " + separator, arrow::utf8(), rows.columns};
  return rows.over_spans(step, [=, &arena = rows.graph.arena()](const Spans& spans, const Vector& result) {
    const auto* texts = spans.arguments[0].as<Text>();
    size_t bytes = 0;
    for (size_t i = spans.starts[spans.first_group]; i < spans.starts[spans.last_group]; ++i)
      bytes += texts[i].size() + separator.size();
    char* next = arena.allocate(bytes);
    spans.each([&](Span span) {
      const char* begin = next;
      for (size_t i = span.begin; i < span.end; ++i) {
        if (i > span.begin) next = std::ranges::copy(separator, next).out;
        next = std::ranges::copy(texts[i], next).out;
      }
      result.data<Text>()[span.group] = Text(begin, next);
    });
  });
}

}  // namespace

void add_sequences(Registry& registry) {
  add_aggregate<Trapezoids>(registry, "trapz(x, y)",
                            "The area under y along x, by trapezoids between rows in their order.");
  add_aggregate(registry,
                {"interp(at, x, y)",
                 "y where x is at, on the line between its neighbours. Beyond the ends, the end's y.",
                 to_float, interp});
  add_aggregate(registry, {"join_text(x, separator)",
                           "The texts in row order, with the separator between them.", to_text, join_text});
}

}  // namespace shoal
