// Windows that need only a state per group.

#include "functions/window/window.h"

namespace shoal {
namespace {

struct RowsBefore {
  Index count = 0;
  void add(Bool /*row*/) { ++count; }
  Int result() const { return Int{count} - 1; }
};

struct ExponentialMean {
  Float alpha = 1;
  Float level = 0;
  bool seen = false;
  void add(Float x) { level = std::exchange(seen, true) && alpha < 1 ? (1 - alpha) * level + alpha * x : x; }
  Float result() const { return level; }
};

template <class T>
struct Run {
  T key{};
  Bool valid = 0;
  Int id = -1;
  void add(T next, Bool next_valid) {
    id += id < 0 || next_valid != valid || (next_valid != 0 && next != key) ? 1 : 0;
    key = next;
    valid = next_valid;
  }
  Int result() const { return id; }
};

Term count_rows(const OrderedRows& rows, Term keep) {
  return rows.fold<RowsBefore>({"rows before", arrow::int64(), {mask(rows.graph.constant(Bool{1}), keep)}});
}

Term run_id(const Window& window) {
  const Term bits =
      window.graph.scalar({"ignore nulls", window.x->type, {window.graph.per_row(window.x)}, Nulls::Never},
                          [](Inputs arguments, size_t, Output) { return Values{arguments[0].data}; });
  return with_lane(bits->type.lane, [&]<class T>(T) {
    return window.fold<Run<T>>({"run_id", arrow::int64(), {bits, is_valid(window.x)}});
  });
}

Term ewm_mean(const Window& window) {
  const Float alpha = window.call.fraction("alpha");
  if (alpha == 0) window.call.reject("alpha", "alpha must be more than 0.");
  return window.fold({fmt::format("ewm {}", alpha), arrow::float64(), {window.x}}, ExponentialMean{alpha});
}

}  // namespace

Term rows_before(Graph& graph, Term keep) { return count_rows({graph}, keep); }

void add_cumulatives(Registry& registry) {
  add_window(registry, "row_index()", "The row's position in its group, from 0.", nullptr,
             [](const Window& window) { return count_rows(window, nullptr); });
  add_window(registry, "cumsum(x)", "The sum so far.", to_summable,
             [](const Window& window) { return sum_by(window, window.x); });
  add_window(registry, "cumprod(x)", "The product so far.", to_number,
             [](const Window& window) { return product_by(window, window.x); });
  add_window(registry, "cummin(x)", "The least value so far.", comparable,
             [](const Window& window) { return extreme_by<false>(window, window.x); });
  add_window(registry, "cummax(x)", "The greatest value so far.", comparable,
             [](const Window& window) { return extreme_by<true>(window, window.x); });
  add_window(registry, "cummean(x)", "The mean so far.", to_float,
             [](const Window& window) { return window.fold<Mean>({"mean", arrow::float64(), {window.x}}); });
  add_window(registry, "ewm_mean(x, alpha)",
             "A mean that starts at the first value and moves a share alpha toward each next one.", to_float,
             ewm_mean);
  add_window(registry, "run_id(x)", "The number of the run of equal values, from 0. Null counts as a value.",
             as_key, run_id);
}

}  // namespace shoal
