// Functions of the user's own, which see whole groups as Arrow arrays.

#include <arrow/array/util.h>

#include "core/dictionary.h"
#include "exec/context.h"
#include "exec/evaluation.h"
#include "functions/aggregate/aggregate.h"
#include "shoal/custom.h"

namespace shoal {
namespace {

struct UserFunction {
  GroupFunction function;
  bool by_row;
};

Buffer<Index> inverse(const Buffer<Index>& rows) {
  Buffer<Index> places(rows.size());
  for (size_t place = 0; place < rows.size(); ++place) places[rows[place]] = place;
  return places;
}

}  // namespace

Expr apply(std::string name, GroupFunction function, const std::vector<Expr>& columns, bool by_row) {
  Arguments arguments = {
      object(std::move(name), std::make_shared<UserFunction>(UserFunction{std::move(function), by_row}))};
  arguments.insert(arguments.end(), columns.begin(), columns.end());
  return call(by_row ? "apply_by_row" : "apply", std::move(arguments));
}

Term Evaluation::applied(const Expr& function, const Arguments& arguments) {
  const auto* user = object_of<std::shared_ptr<UserFunction>>(function);
  if (user == nullptr) fail_query("Text cannot hold a function. In Python, write shoal.apply(f, ..).");
  if (arguments.empty()) fail_query("This needs at least one column to give the function.");
  const bool by_row = (*user)->by_row;
  Terms terms;
  {
    const Override as_rows(in_aggregate, true);
    const Override unguarded(graph.guard, nullptr);
    for (const Argument& argument : arguments) terms.push_back(bind(argument.value));
  }
  if (rehearsing) throw Unforeseeable();
  std::vector<Column> inputs = columns(terms, Level::Row);

  const bool moves = !by_row && !frame_.keys().empty();
  const GroupingPtr groups = moves ? frame_.grouping(true) : nullptr;
  const GroupedRows arranged =
      moves ? rows_by_group(*groups)
            : GroupedRows{Buffer<Index>::copy_of({{0, static_cast<Index>(frame_.rows())}})};
  if (moves) inputs = take(inputs, {arranged.rows});
  GroupedColumns given{.starts = arranged.starts};
  given.name_group = [&](size_t group) {
    return moves ? "group " + frame_.show_row(frame_.keys(), groups->first_rows()[group]) : "the table";
  };
  for (const Column& input : inputs) given.columns.push_back(in_one_piece(input));
  const size_t count = given.starts.size() - 1;
  note([&] {
    return fmt::format("{} is not native: it is called for each of {}", function.text(),
                       by_row ? counted(static_cast<int64_t>(frame_.rows()), "row")
                              : counted(static_cast<int64_t>(count), "group"));
  });

  auto [values, per_row] = (*user)->function(given);
  // With no groups, nothing shows which kind of function it is.
  per_row = by_row || (count == 0 ? level_ == Level::Row : per_row);
  if (const size_t wanted = per_row ? frame_.rows() : count;
      !values || std::cmp_not_equal(values->length(), wanted)) {
    fail_data("{} gave {} for {}.", function.text(), counted(values ? values->length() : 0, "value"),
              counted(static_cast<int64_t>(wanted), per_row ? "row" : "group"));
  }
  if (per_row) return graph.input(moves ? take(values, {inverse(arranged.rows)}) : values);
  if (frame_.rows() == 0 && !moves) return only_value(values);
  return KeptRows{graph}.first(
      graph.input(take(values, {moves ? groups->group_of_row() : Buffer<Index>(frame_.rows(), 0)})));
}

}  // namespace shoal
