// The verbs that go by a row's position in the whole table.

#include "plan/steps.h"
#include "stages/hoisting.h"
#include "stages/strategies.h"

namespace shoal {

Spread sliced(Spread rows, const Expr& step) {
  auto bound = [&](const char* name, Int otherwise) {
    return is_null_literal(argument_of(step, name)) ? otherwise : whole_of(step, name);
  };
  constexpr Int kEnd = std::numeric_limits<Int>::max();
  const Int n = bound("n", 0);
  Int start = is_call(step, "tail") ? (n == 0 ? kEnd : -n) : bound("start", 0);
  Int stop = is_call(step, "head") ? n : bound("stop", kEnd);

  std::vector<Spread> results = {rows.with_parts({})};
  if (start == 0 && stop >= 0) {
    // No part after the last one that is needed is read.
    for (size_t next = 0; next < rows.parts.size() && stop > 0; ++next) {
      const std::vector<Parcel> parcels =
          parcels_of(then(in_part(rows.with_parts({rows.parts[next]})), call("head", {Expr(stop)})));
      results.push_back(rows.of_parcels(parcels));
      for (const Parcel& parcel : parcels) stop -= static_cast<Int>(parcel.rows);
    }
    return end_to_end(std::move(results));
  }
  const std::vector<size_t> counts = row_counts(rows);
  Int total = 0;
  for (const size_t count : counts) total += static_cast<Int>(count);
  for (Int* position : {&start, &stop})
    *position = std::clamp<Int>(*position < 0 ? *position + total : *position, 0, total);
  for (size_t index = 0; index < counts.size(); ++index) {
    const auto count = static_cast<Int>(counts[index]);
    if (start < count && stop > 0) {
      results.push_back(then(rows.with_parts({rows.parts[index]}),
                             call("slice", {Expr(std::max<Int>(start, 0)), Expr(stop)})));
    }
    start -= count;
    stop -= count;
  }
  return end_to_end(std::move(results));
}

bool is_row_index(const Expr& expr) {
  return expr.node().kind == Syntax::Call && expr.node().name == "row_index" && !expr.node().expansion &&
         expr.node().arguments.empty();
}

Spread with_row_numbers(Spread rows, const Expr& step) {
  const std::string name = rows.stages->fresh_name();
  const Arguments rest =
      Hoister(is_row_index, [&](const Hoister::Found&) { return col(name); }).rewritten(step, rows.shape);
  const std::vector<size_t> counts = row_counts(rows);
  return without(
      run_step(with_ordinals_as(numbered(std::move(rows), counts), name), call(step.node().name, rest)),
      {name});
}

// A row's lot is drawn from its number in the table, and each part's winners include its share of the
// table's.
Spread sampled(Spread rows, const Expr& step) {
  const std::vector<size_t> counts = row_counts(rows);
  Spread winners = then(numbered(std::move(rows), counts), step);
  if (winners.shape.keys().empty()) return as_one_group(std::move(winners), step);
  return in_buckets(std::move(winners), step, [&](Spread groups) { return then(std::move(groups), step); });
}

}  // namespace shoal
