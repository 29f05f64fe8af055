// Sorting values into bins.

#include <set>

#include "core/column.h"
#include "functions/registry.h"
#include "functions/scalar/elementwise.h"

namespace shoal {
namespace {

std::vector<Expr> list_of(Call& call, const char* name, const char* example) {
  if (expanded(call.expr(name)).node().kind != Syntax::List)
    call.reject(name, fmt::format("{} must be a list in square brackets, such as {}.", name, example));
  return items_of(call.expr(name));
}

Term to_constant(Term term) {
  if (term->level != Level::Constant || term->nullable) fail_query("This must be a constant.");
  return term;
}

/// The breaks, without the nulls that leave an end open.
struct Breaks {
  Terms terms;
  bool open_below = false;
  bool open_above = false;

  size_t bins() const { return terms.size() - 1 + (open_below ? 1 : 0) + (open_above ? 1 : 0); }
};

Breaks breaks_of(Call& call) {
  const std::vector<Expr> items = list_of(call, "breaks", "[0, 18, 65]");
  const Override unguarded(call.graph.guard, nullptr);
  Breaks breaks;
  if (items.size() >= 2) {
    breaks = {{}, is_null_literal(items.front()), is_null_literal(items.back())};
    for (size_t i = breaks.open_below ? 1 : 0; i < items.size() - (breaks.open_above ? 1 : 0); ++i)
      breaks.terms.push_back(call.binder.bind(items[i], to_constant));
  }
  if (breaks.terms.empty())
    call.reject("breaks",
                "A bin needs two breaks. The first or last may be null, which leaves that end open.");
  for (size_t i = 0; i < breaks.terms.size(); ++i) {
    const Term before = breaks.terms[i == 0 ? 0 : i - 1];
    if (compare(i == 0 ? Comparison::Equal : Comparison::Less, before, breaks.terms[i])->value<Bool>() != 1)
      call.reject("breaks", "Each break must be greater than the one before it.");
  }
  return breaks;
}

std::vector<std::string> labels_of(Call& call, const Breaks& breaks) {
  std::vector<std::string> labels;
  if (!call.has("labels")) {
    std::vector<std::string> ends(breaks.open_below ? 1 : 0, "-inf");
    for (const Term term : breaks.terms) {
      const std::string shown = show_value(term->as<Node::Constant>()->value.values(), term->type);
      ends.push_back(term->type.is(Family::Duration) && term->origin ? term->origin->text() : shown);
    }
    if (breaks.open_above) ends.emplace_back("inf");
    for (size_t i = 1; i < ends.size(); ++i) labels.push_back(fmt::format("[{}, {})", ends[i - 1], ends[i]));
    return labels;
  }
  for (const Expr& item : list_of(call, "labels", "[\"low\", \"high\"]")) {
    const Term label = call.binder.bind(item, to_constant);
    if (!label->type.is(Family::Text)) call.reject("labels", "Each label must be text in quotes.");
    labels.emplace_back(label->value<Text>().value_or(""));
  }
  if (labels.size() != breaks.bins()) {
    call.reject("labels", fmt::format("The breaks make {}, so this needs as many labels, not {}.",
                                      counted(static_cast<int64_t>(breaks.bins()), "bin"), labels.size()));
  }
  if (std::set(labels.begin(), labels.end()).size() < labels.size())
    call.reject("labels", "Two bins cannot have the same label.");
  return labels;
}

Type ordered_type(const std::vector<std::string>& labels) {
  const Vector texts(Lane::Text, labels.size());
  std::ranges::copy(labels, texts.data<Text>());
  return {arrow::dictionary(arrow::int32(), arrow::utf8(), true), to_column(texts, arrow::utf8())};
}

// How many of the ascending breaks each value has reached: a binary search that all rows take in step.
template <class T>
void count_reached(const std::vector<T>& breaks, const T* values, size_t count, Int* reached) {
  vectorized_for<T>([=, all = breaks.data(), size = breaks.size()] {
    constexpr size_t kFew = 16;
    std::fill_n(reached, count, 0);
    if (size <= kFew) {
      for (const T bound : std::span(all, size)) {
        for (size_t i = 0; i < count; ++i) reached[i] += values[i] >= bound ? 1 : 0;
      }
      return;
    }
    for (size_t left = size + 1; left > 1; left -= left / 2) {
      const auto half = static_cast<Int>(left / 2);
      for (size_t i = 0; i < count; ++i) reached[i] += half * Int{values[i] >= all[reached[i] + half - 1]};
    }
  });
}

Term cut(Call& call) {
  constexpr size_t kMostBins = kMorselRows;
  const Term x = call.get("x", [](Term term) { return comparable(decode(term)); });
  const Breaks breaks = breaks_of(call);
  if (breaks.bins() > kMostBins)
    call.reject("breaks", fmt::format("There can be {} bins at most.", kMostBins));
  Terms alike = breaks.terms;
  alike.insert(alike.begin(), x);
  alike = unify(alike);
  // Each call has levels of its own, which keeps its step apart from others.
  const Step step{"cut", ordered_type(labels_of(call, breaks)), {alike[0]}, Nulls::Possible};
  return with_lane(alike[0]->type.lane, [&]<class T>(T) {
    std::vector<T> bounds;
    for (const Term term : std::span(alike).subspan(1)) bounds.push_back(term->value<T>().value_or(T{}));
    return row_step(step, [bounds, skipped = breaks.open_below ? 0 : 1, bins = breaks.bins()](
                              Inputs arguments, size_t count, Output room) {
      const T* values = arguments[0].as<T>();
      count_reached(bounds, values, count, room.as<Int>());
      vectorized_for<T>([values, count, skipped, bins, codes = room.as<Int>(), valid = room.valid] {
        for (size_t i = 0; i < count; ++i) {
          const uint64_t bin = codes[i] - skipped;
          valid[i] = (bin < bins) & (values[i] == values[i]);  // NOLINT(misc-redundant-expression): NaN
          codes[i] = static_cast<Int>(bin < bins ? bin : 0);
        }
      });
      return Values{room.data, both_valid(room.valid, arguments[0].valid, count, room.valid)};
    });
  });
}

}  // namespace

void add_cut(Registry& registry) {
  registry.scalar(
      "cut(x, breaks, labels = null)",
      "The bin [a, b) between neighbouring breaks that holds x, as an ordered dictionary, or null "
      "outside them. A null as the first or last break leaves that end open.",
      cut);
}

}  // namespace shoal
