// The verbs that make groups, and those that turn each into a row.

#include "verbs/verb.h"

namespace shoal {
namespace {

Names names_of(const Arguments& arguments) {
  Names names;
  for (const Argument& argument : arguments) names.push_back(name_of(argument));
  return names;
}

// Other libraries' options would pass for constant keys.
void refuse_foreign_options(const VerbCall& call, std::string_view how_to_sort) {
  constexpr std::array<std::string_view, 6> kOptions = {"sort",           "drop",     "dropna",
                                                        "maintain_order", "as_index", "observed"};
  for (const Argument& key : call.rest()) {
    if (!std::holds_alternative<bool>(key.value.node().value) || std::ranges::count(kOptions, key.name) == 0)
      continue;
    blaming(key.value, [&] {
      fail_query(
          "There is no option {:?}. Groups come in order of first appearance, null keys included. To sort "
          "them, {}.",
          key.name, how_to_sort);
    });
  }
}

Frame group_by(const VerbCall& call) {
  refuse_foreign_options(call, "pass order = \"sort\"");
  enum Order : uint8_t { kOriginal, kCluster, kSort };
  const size_t order = call.choice("order", {"original", "cluster", "sort"});
  if (call.rest().empty()) fail_query("This needs at least one key. To remove the groups, use ungroup().");
  const Names keys = names_of(call.rest());
  Frame frame = define_columns(call.frame.grouped_by({}), call.rest());
  std::vector<Expr> columns;
  for (const std::string& key : keys) columns.push_back(col(key));
  if (order == kCluster) frame = cluster_rows(frame, columns);
  if (order == kSort) frame = sort_rows(frame, columns);
  return frame.grouped_by(keys);
}

Frame summarize(const Frame& frame, const Arguments& definitions) {
  Evaluation evaluation(frame, Level::Group);
  Terms terms;
  for (const Argument& definition : definitions) {
    blaming(definition.value, [&] {
      if (definition.name.empty() && frame.is_key(name_of(definition)))
        fail_query("A summary has its keys already. Leave this out.");
      protect_key(frame, name_of(definition), "overwritten");
      terms.push_back(evaluation.bind(definition.value));
      if (terms.back()->level != Level::Row) return;
      if (definition.name == "by") fail_query("To work by groups, call group_by(..) first.");
      fail_query(
          "This gives a value per row, and summarize needs one per group. Wrap it in an aggregate such as "
          "sum or first, or use mutate.");
    });
    evaluation.define(name_of(definition), terms.back());
  }
  const std::vector<Column> values = evaluation.columns(terms, Level::Group);
  Frame result = group_keys_of(frame, *evaluation.grouping()).grouped_by({});
  NamedColumns summaries;
  for (size_t index = 0; index < values.size(); ++index)
    summaries.push_back({name_of(definitions[index]), values[index]});
  result = result.with(summaries);
  return frame.keys().empty() ? result : result.known_clustered(frame.keys());
}

Frame count(const VerbCall& call) {
  refuse_foreign_options(call, "go on with sort(desc(n))");
  Names keys = call.frame.keys();
  std::ranges::copy(names_of(call.rest()), std::back_inserter(keys));
  const std::string name = call.text("name");
  if (std::ranges::count(keys, name) > 0) {
    fail_query("A key is named {:?} already. Give the counts another name: count(.., name = \"rows\").",
               name);
  }
  return summarize(define_columns(call.frame, call.rest()).grouped_by(keys), {{name, shoal::call("n")}});
}

}  // namespace

Frame group_keys_of(const Frame& frame, const Grouping& grouping) {
  if (frame.keys().empty()) return {{}, 1};
  NamedColumns columns;
  for (const std::string& key : frame.keys()) columns.push_back(frame.at(key));
  const Frame keys = frame.with_columns(std::move(columns), frame.keys());
  return grouping.groups() < frame.rows() ? keys.take({.rows = grouping.first_rows(), .ascends = true})
                                          : keys;
}

Frame subgroups(const Frame& frame, const std::vector<Expr>& keys) {
  const Arguments definitions(keys.begin(), keys.end());
  Names all = frame.keys();
  std::ranges::copy(names_of(definitions), std::back_inserter(all));
  return define_columns(frame, definitions).grouped_by(all);
}

void add_grouping_verbs(Verbs& verbs) {
  verbs.add("group_by(key = e.., order = \"original\")",
            "Groups the rows, in place of any earlier grouping. The orders \"cluster\" and \"sort\" first "
            "move the rows as those verbs do.",
            group_by);
  verbs.add("ungroup()", "Removes the grouping.",
            [](const VerbCall& call) { return call.frame.grouped_by({}); });
  verbs.add("summarize(name = e..)",
            "A row per group, in group order: the keys, then the new columns. The result is ungrouped.",
            [](const VerbCall& call) { return summarize(call.frame, call.rest()); });
  verbs.add("count(key = e.., name = \"n\")",
            "The number of rows for each combination of the groups and these keys.", count);
}

}  // namespace shoal
