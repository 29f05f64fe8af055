// The verbs that change columns and leave the rows alone.

#include "verbs/verb.h"

namespace shoal {
namespace {

Frame select(const VerbCall& call) {
  if (call.rest().empty()) fail_query("This needs at least one column.");
  for (const Argument& argument : call.rest()) {
    const Arguments& operands = argument.value.node().arguments;
    if (!argument.name.empty() || !is_call(argument.value, "-") || operands.size() != 1 ||
        !is_name(operands[0].value))
      continue;
    blaming(argument.value,
            [] { fail_query("To leave a column out, use drop. To negate it, give the result a name."); });
  }
  const Frame defined = define_columns(call.frame, call.rest());
  Names chosen;
  for (const Argument& argument : call.rest()) {
    if (std::ranges::count(chosen, name_of(argument)) == 0) chosen.push_back(name_of(argument));
  }
  NamedColumns columns;
  for (const std::string& key : defined.keys()) {
    if (std::ranges::count(chosen, key) == 0) columns.push_back(defined.at(key));
  }
  for (const std::string& name : chosen) columns.push_back(defined.at(name));
  return defined.with_columns(std::move(columns), defined.keys());
}

Frame drop(const VerbCall& call) {
  NamedColumns columns = call.frame.columns();
  for (const Argument& argument : call.rest()) {
    const std::string name = column_name(call.frame, argument.value);
    blaming(argument.value, [&] { protect_key(call.frame, name, "dropped"); });
    std::erase_if(columns, [&](const NamedColumn& column) { return column.name == name; });
  }
  return call.frame.with_columns(std::move(columns), call.frame.keys());
}

Frame rename(const VerbCall& call) {
  std::map<std::string, std::string> new_names;
  for (const Argument& argument : call.rest()) {
    blaming(argument.value, [&] {
      if (argument.name.empty()) fail_query("Write rename(new = old).");
      const std::string& old = expanded(argument.value).node().name;
      if (is_name(argument.value) && !call.frame.find(old) && call.frame.find(argument.name))
        fail_query("No column is named {:?}. The new name comes first: rename(new = old).", old);
      if (!new_names.emplace(column_name(call.frame, argument.value), argument.name).second)
        fail_query("This column is renamed twice.");
    });
  }
  auto change = [&](std::string& name) {
    if (new_names.contains(name)) name = new_names.at(name);
  };
  NamedColumns columns = call.frame.columns();
  Names keys = call.frame.keys();
  for (NamedColumn& column : columns) change(column.name);
  std::ranges::for_each(keys, change);
  return call.frame.with_columns(std::move(columns), keys);
}

}  // namespace

Frame define_columns(const Frame& frame, const Arguments& definitions) {
  Evaluation evaluation(frame);
  NamedColumns changed;
  Terms terms;
  for (const Argument& definition : definitions) {
    refuse_quoted_name(definition);
    const std::string name = name_of(definition);
    if (definition.name.empty() && definition.value.node().kind == Syntax::Name) {
      if (std::ranges::count(changed, name, &NamedColumn::name) == 0) column_name(frame, definition.value);
      continue;
    }
    blaming(definition.value, [&] { protect_key(frame, name, "overwritten"); });
    terms.push_back(evaluation.bind(definition.value));
    evaluation.define(name, terms.back());
    changed.push_back({name});
  }
  const std::vector<Column> columns = evaluation.columns(terms, Level::Row);
  for (size_t index = 0; index < columns.size(); ++index) changed[index].column = columns[index];
  return frame.with(changed).having_used(evaluation.grouping());
}

void add_column_verbs(Verbs& verbs) {
  verbs.add("mutate(name = e..)",
            "Adds or replaces columns. A value per group is repeated over the group's rows.",
            [](const VerbCall& call) { return define_columns(call.frame, call.rest()); });
  verbs.add("select(name = e..)", "Keeps the named and the newly defined columns, and the group columns.",
            select);
  verbs.add("drop(name..)", "Removes columns.", drop);
  verbs.add("rename(new = old..)", "Renames columns, group columns included.", rename);
}

}  // namespace shoal
