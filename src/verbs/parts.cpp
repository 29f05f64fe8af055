// The verbs that only plans use. Their names have a space, to keep them apart from those of users.

#include <numeric>
#include <set>

#include "core/threads.h"
#include "exec/casting.h"
#include "functions/scalar/operations.h"
#include "verbs/verb.h"

namespace shoal {
namespace {

// Names that the frame lacks are no error, and group columns always stay.
template <bool kKeepsNamed>
Frame prune(const VerbCall& call) {
  std::set<std::string_view> named;
  for (const Argument& argument : call.rest()) named.insert(expanded(argument.value).node().name);
  NamedColumns columns = call.frame.columns();
  std::erase_if(columns, [&](const NamedColumn& column) {
    return named.contains(column.name) != kKeepsNamed && !call.frame.is_key(column.name);
  });
  return call.frame.with_columns(std::move(columns), call.frame.keys());
}

Frame sorted_head(const VerbCall& call) {
  const std::vector<Expr> keys = call.rest_values();
  const bool nulls_first = call.choice("nulls", {"last", "first"}) == 1;
  const auto n = static_cast<size_t>(call.whole("n", 0));
  // With few rows to leave out, finding them costs more than sorting them.
  const Frame few =
      n < call.frame.rows() / 4 ? contenders_for_head(call.frame, keys[0], nulls_first, n) : call.frame;
  return sort_rows(few, keys, nulls_first).slice(0, std::min(n, few.rows()));
}

Frame number_rows(const VerbCall& call) {
  const Vector ordinals(Lane::Int, call.frame.rows());
  parallel_ranges(ordinals.size(), kMorselRows, [&, first = call.whole("first")](size_t begin, size_t end) {
    std::iota(ordinals.data<Int>() + begin, ordinals.data<Int>() + end, first + static_cast<Int>(begin));
  });
  return call.frame.with_ordinals(to_column(ordinals, arrow::int64()));
}

Frame ordinals_as(const VerbCall& call) {
  return call.frame.with({{call.text("name"), ordinals_of(call.frame)}}).with_ordinals(nullptr);
}

// Mostly each ordinal of a range stands once, and so is its row's place. Gives nothing otherwise.
Buffer<Index> rows_by_place(std::span<const Int> ordinals, Int least, Int most) {
  if (std::cmp_not_equal(most - least + 1, ordinals.size())) return {};
  Buffer<Index> rows(ordinals.size(), kNoIndex);
  // Threads that took parts of the ordinals would write to the same cache lines, so each takes a part of the
  // places.
  const size_t share = ordinals.size() / std::min(threads(), 4) + 1;
  parallel_ranges(ordinals.size(), share, [&](size_t begin, size_t end) {
    for (size_t row = 0; row < ordinals.size(); ++row) {
      if (const size_t place = ordinals[row] - least; place - begin < end - begin) rows[place] = row;
    }
  });
  return std::ranges::count(rows, kNoIndex) == 0 ? rows : Buffer<Index>();
}

// Stably. The ordinals are kept only with `rows`, and not if they are just each of so many once.
Frame ordered(const Frame& frame, std::optional<size_t> rows = std::nullopt) {
  Vector holder;
  const Reader reader(ordinals_of(frame));
  const SortKey key{reader.read_all(holder)};
  const std::span ordinals(key.values.as<Int>(), reader.size());
  Frame moved = rows ? frame : frame.with_ordinals(nullptr);
  if (std::ranges::is_sorted(ordinals)) return moved;
  const auto [least, most] = reader.bounds();
  const Buffer<Index> places = rows_by_place(ordinals, least, most);
  if (places.empty()) return moved.take({order_rows(frame.rows(), nullptr, 1, {&key, 1}).rows});
  return (rows == frame.rows() ? frame.with_ordinals(nullptr) : moved).take({places});
}

// The other table's rows were made from this part's, whose ordinals started at `first`.
Frame rejoin(const VerbCall& call) {
  const Frame other = ordered(call.table(call.expr("other")), call.frame.rows());
  if (!other.ordinals() && other.rows() > 0) return call.frame.with(other.columns());
  Evaluation evaluation(other);
  const Term row =
      subtract(evaluation.graph.input(ordinals_of(other)), evaluation.graph.constant(call.whole("first")));
  return call.frame.keep(evaluation.vectors({convert(row, arrow::uint32())}, Level::Row)[0].indices())
      .with(other.columns());
}

Frame ordinals_from(const VerbCall& call) {
  NamedColumns columns = call.frame.columns();
  const Column last = columns.back().column;
  columns.pop_back();
  return call.frame.with_columns(std::move(columns), call.frame.keys()).with_ordinals(last);
}

// The other table's columns, types and grouping. A column that this one lacks is filled.
Frame conform(const VerbCall& call) {
  const Frame shape = call.table(call.expr("other"));
  Arguments missing;
  for (const std::string& name : shape.names()) {
    if (!call.frame.find(name)) missing.emplace_back(name, call.expr("fill"));
  }
  return conformed(define_columns(call.frame.grouped_by({}), missing), shape);
}

}  // namespace

void add_part_verbs(Verbs& verbs) {
  verbs.add("count only()", "", [](const VerbCall& call) { return Frame({}, call.frame.rows()); });
  verbs.add("number rows(first)", "", number_rows);
  verbs.add("ordinals as(name)", "", ordinals_as);
  verbs.add("ordinals from last column()", "", ordinals_from);
  verbs.add("order by ordinals()", "", [](const VerbCall& call) { return ordered(call.frame); });
  verbs.add("rejoin with(other, first)", "", rejoin);
  verbs.add("conform to(other, fill)", "", conform);
  verbs.add("keep only(name..)", "", prune<true>);
  verbs.add("leave out(name..)", "", prune<false>);
  verbs.add("top-n sort(key.., nulls = \"last\", n)", "", sorted_head);
}

}  // namespace shoal
