// The verb that gives a first look at every column.

#include "core/interleave.h"
#include "exec/casting.h"
#include "functions/aggregate/aggregate.h"
#include "functions/scalar/text_kernel.h"
#include "verbs/verb.h"

namespace shoal {
namespace {

constexpr size_t kBins = 8;
constexpr std::array<Text, 9> kBars = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};

/// Counts the rows in each bin, and gives the height of each bin's bar in a byte.
struct Histogram {
  std::array<Index, kBins> counts{};
  void add(Int bin) { ++counts[bin]; }
  void merge(const Histogram& later) {
    std::ranges::transform(counts, later.counts, counts.begin(), std::plus());
  }
  std::optional<Int> result() const {
    const size_t most = std::ranges::max(counts);
    if (most == 0) return std::nullopt;
    std::array<uint8_t, kBins> heights{};
    for (size_t bin = 0; bin < kBins; ++bin)
      heights[bin] = (counts[bin] * (kBars.size() - 1) + most - 1) / most;
    return std::bit_cast<Int>(heights);
  }
};

// Of the finite values, in equal bins between the least and the greatest.
Term histogram(Term x) {
  const KeptRows finite{*x->graph,
                        is_true(elementwise<Float>({"finite", arrow::boolean(), {x}},
                                                   [](Float v) -> Bool { return std::isfinite(v); }))};
  const Step step{"bin", arrow::int64(), {x, extreme_by<false>(finite, x), extreme_by<true>(finite, x)}};
  const Term bin = elementwise<Float, Float, Float>(step, [](Float value, Float least, Float most) -> Int {
    const Float place = (value / 2 - least / 2) / (most / 2 - least / 2) * kBins;
    return static_cast<int32_t>(std::min<Float>(std::max(0.0, place), kBins - 1));
  });
  const Term heights = finite.fold<Histogram>({"bar heights", arrow::int64(), {bin}});
  return written<Int>({"bars", arrow::utf8(), {heights}}, [](TextWriter& out, Int all) {
    for (const uint8_t height : std::bit_cast<std::array<uint8_t, kBins>>(all)) out.append(kBars[height]);
  });
}

Expr as_text(const Expr& value, const Type& type) {
  if (!type.is(Family::Duration)) return call("text", {value});
  return call("text", {value / call("duration", {"1s"})}) + "s";
}

constexpr std::array kHeadings = {"column", "type",   "nulls", "distinct", "min",
                                  "mean",   "median", "max",   "histogram"};

// A value per group for each heading.
std::vector<Column> statistics(const Frame& frame, const NamedColumn& column) {
  Evaluation evaluation(frame);
  Graph& graph = evaluation.graph;
  const Expr x = col(column.name);
  const Type type = type_of_values(column.column->type());
  const bool is_number = type.is_number() || type.is(Family::Bool);
  const bool has_order = !type.is(Family::Opaque);
  auto number = [&](const char* name) {
    return is_number ? evaluation.bind(call(name, {x})) : graph.null(arrow::float64());
  };
  auto extreme = [&](const char* name) {
    if (!has_order || type.is(Family::Binary)) return graph.null(arrow::utf8());
    return convert(evaluation.bind(as_text(call(name, {x}), type)), arrow::utf8());
  };
  const Term values = decode(evaluation.bind(x));
  return evaluation.columns(
      {graph.constant(Text(column.name)), graph.constant(Text(Type(column.column->type()).name())),
       evaluation.bind(call("n") - call("count", {x})),
       has_order ? evaluation.bind(call("n_distinct", {x})) : graph.null(arrow::int64()), extreme("min"),
       number("mean"), number("median"), extreme("max"),
       is_number            ? histogram(to_float(values))
       : type.is_temporal() ? histogram(to_float(retype(values, arrow::int64())))
                            : graph.null(arrow::utf8())},
      Level::Group);
}

Frame describe(const VerbCall& call) {
  const Frame& frame = call.frame;
  std::vector<std::vector<Column>> parts(kHeadings.size());
  for (const NamedColumn& column : frame.columns()) {
    if (frame.is_key(column.name)) continue;
    const std::vector<Column> found = statistics(frame, column);
    for (size_t heading = 0; heading < found.size(); ++heading) parts[heading].push_back(found[heading]);
  }
  const size_t described = parts[0].size();
  if (described == 0)
    fail_query("There is no column to describe{}.", frame.keys().empty() ? "" : ", group columns aside");
  const Frame keys = group_keys_of(frame, *frame.grouping());
  check_size("The result", Wide{keys.rows()} * described, kHeadings.size() * sizeof(Text));
  const Frame repeated = keys.keep(each_row_repeated(keys.rows(), described));
  NamedColumns columns = repeated.columns();
  for (size_t heading = 0; heading < parts.size(); ++heading)
    columns.push_back({kHeadings[heading], interleaved(chain(parts[heading]), described)});
  return repeated.with_columns(std::move(columns), frame.keys());
}

}  // namespace

void add_describe(Verbs& verbs) {
  verbs.add("describe()",
            "A row per column and group: the type, counts of nulls and of distinct values, the least and the "
            "greatest as text, the mean, the median and a small histogram.",
            describe);
}

}  // namespace shoal
