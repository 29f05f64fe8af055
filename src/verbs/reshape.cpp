// The verbs that lay the same values out in other rows and columns.

#include "core/dictionary.h"
#include "core/interleave.h"
#include "exec/context.h"
#include "verbs/verb.h"

namespace shoal {
namespace {

Frame concat(const VerbCall& call) {
  const bool fills = call.flag("fill");
  if (call.rest().empty()) fail_query("This needs at least one other table.");
  std::vector<Frame> frames = {call.frame};
  for (const Argument& other : call.rest()) frames.push_back(call.table(other.value));
  NamedColumns columns;
  size_t rows = 0;
  for (const Frame& frame : frames) {
    rows += frame.rows();
    for (const NamedColumn& column : frame.columns()) {
      if (std::ranges::count(columns, column.name, &NamedColumn::name) == 0) columns.push_back(column);
    }
  }
  check_size("The result", rows, 0);
  for (NamedColumn& column : columns) {
    std::vector<Column> parts;
    for (const Frame& frame : frames) {
      const NamedColumn* own = frame.find(column.name);
      if (!own && !fills) {
        const std::string table =
            parts.empty() ? "The first table" : call.rest()[parts.size() - 1].value.text();
        fail_query("{} has no column {:?}.{} To fill it with nulls, add fill = true.", table, column.name,
                   did_you_mean(column.name, frame.names()));
      }
      parts.push_back(own ? own->column : null_column(arrow::null(), frame.rows()));
    }
    column.column = stack(std::move(parts), fmt::format("Column {:?}", column.name));
  }
  return {std::move(columns), rows, call.frame.keys()};
}

Frame without(const Frame& frame, const Names& names) {
  for (const std::string& name : names) protect_key(frame, name, "pivoted");
  NamedColumns columns = frame.columns();
  std::erase_if(columns,
                [&](const NamedColumn& column) { return std::ranges::count(names, column.name) > 0; });
  return frame.with_columns(std::move(columns), frame.keys());
}

Frame pivot_longer(const VerbCall& call) {
  const Frame& frame = call.frame;
  const Names names = column_names(frame, call.rest_values());
  if (names.empty()) fail_query("This needs at least one column.");
  const Frame others = without(frame, names);
  if (others.columns().size() + names.size() != frame.columns().size())
    fail_query("A column is named twice.");
  check_size("The result", Wide{frame.rows()} * names.size(), bytes_per_row(others) + 4 * sizeof(Int));
  std::vector<Column> parts;
  const Vector labels(Lane::Text, names.size());
  for (const std::string& name : names) {
    labels.data<Text>()[parts.size()] = name;
    parts.push_back(frame[name]);
  }
  const Column values = stack(std::move(parts), "The values");
  const Frame repeated = others.keep(each_row_repeated(frame.rows(), names.size()));
  NamedColumns columns = repeated.columns();
  columns.push_back({call.text("names_to"), cycled(to_column(labels, arrow::utf8()), frame.rows())});
  columns.push_back({call.text("values_to"), interleaved(values, names.size())});
  return repeated.with_columns(std::move(columns), frame.keys());
}

// The columns that identify a row of the wide table.
Frame line_keys(const VerbCall& call, const Names& pivoted) {
  Frame others = without(call.frame, pivoted);
  if (!call.has("keys")) return others;
  const Names named = column_names(call.frame, items_of(call.expr("keys")));
  if (std::ranges::find_first_of(named, pivoted) != named.end())
    call.reject("keys", "keys cannot include names_from or values_from.");
  NamedColumns columns;
  for (const std::string& key : others.keys()) {
    if (std::ranges::count(named, key) == 0) columns.push_back(others.at(key));
  }
  for (const std::string& name : named) columns.push_back(others.at(name));
  return others.with_columns(std::move(columns), others.keys());
}

std::string label_at(const Column& labels, size_t row) {
  const Column one = decoded(labels->Slice(static_cast<int64_t>(row), 1));
  if (!Type(one->type()).is(Family::Text) || one->null_count() > 0) return show_value(one, 0);
  Vector holder;
  return std::string(*Reader(one).read_all(holder).as<Text>());
}

Frame pivot_wider(const VerbCall& call) {
  const Frame& frame = call.frame;
  const std::string names_from = column_name(frame, call.expr("names_from"));
  const std::string values_from = column_name(frame, call.expr("values_from"));
  Column values = frame[values_from];
  if (call.has("fill")) {
    const Frame one({}, 1);
    Evaluation evaluation(one);
    values = blaming(call.expr("fill"), [&] {
      return stack({values, evaluation.column(evaluation.bind(call.expr("fill")))}, "The cells");
    });
  }
  const Frame keys = line_keys(call, {names_from, values_from});
  const GroupingPtr lines = keys.grouped_by(keys.names()).grouping();
  const GroupingPtr labels = frame.grouped_by({names_from}).grouping();
  Buffer<Index> first_rows = lines->first_rows();
  first_rows.truncate(std::min(first_rows.size(), frame.rows()));
  const double cell_bytes = bytes_per_row(Frame({frame.at(values_from)}, frame.rows()));
  check_size(
      fmt::format("With {}, the result", counted(static_cast<int64_t>(labels->groups()), "new column")),
      first_rows.size(), cell_bytes * static_cast<double>(labels->groups()));

  const Buffer<Index> line_of_row = lines->group_of_row();
  const GroupedRows by_label = rows_by_group(*labels);
  const Index absent = call.has("fill") ? frame.rows() : kNoIndex;
  const Frame firsts = keys.take({first_rows});
  NamedColumns columns = firsts.columns();
  for (size_t label = 0; label < labels->groups(); ++label) {
    const Selection cells{Buffer<Index>(first_rows.size(), absent), absent == kNoIndex};
    for (const Index row :
         std::span(&by_label.rows[by_label.starts[label]], &by_label.rows[by_label.starts[label + 1]])) {
      if (std::exchange(cells.rows[line_of_row[row]], row) == absent) continue;
      Names cell = keys.names();
      cell.push_back(names_from);
      fail_data("There are two values for the cell of {}. Summarize them first, or add a column to keys.",
                frame.show_row(cell, row));
    }
    columns.push_back(
        {label_at(frame[names_from], by_label.rows[by_label.starts[label]]), take(values, cells)});
  }
  if (rehearsing) throw Unforeseeable();
  return firsts.with_columns(std::move(columns), frame.keys());
}

}  // namespace

void add_reshaping_verbs(Verbs& verbs) {
  verbs.add("concat(other.., fill = false)",
            "The rows of the tables end to end, with columns matched by name.", concat);
  verbs.add("pivot_longer(name.., names_to = \"name\", values_to = \"value\")",
            "Turns columns into rows, with each row's values together.", pivot_longer);
  verbs.add("pivot_wider(names_from, values_from, keys = null, fill = null)",
            "Turns rows into columns: a row per distinct keys, by default all other columns, and a column "
            "per name.",
            pivot_wider);
}

}  // namespace shoal
