#include "verbs/verb.h"

#include "functions/registry.h"

namespace shoal {
namespace {

// What other libraries call our verbs.
constexpr std::pair<std::string_view, std::string_view> kForeignNames[] = {
    {"arrange", "sort"},
    {"order_by", "sort"},
    {"sort_values", "sort"},
    {"sort_by", "sort"},
    {"subset", "filter"},
    {"where", "filter"},
    {"query", "filter"},
    {"drop_na", "filter(not is_null(x))"},
    {"drop_nulls", "filter(not is_null(x))"},
    {"dropna", "filter(not is_null(x))"},
    {"having", "filter_groups"},
    {"summarise", "summarize"},
    {"agg", "summarize"},
    {"aggregate", "summarize"},
    {"combine", "summarize"},
    {"with_columns", "mutate"},
    {"assign", "mutate"},
    {"transform", "mutate"},
    {"transmute", "select"},
    {"groupby", "group_by"},
    {"first", "head"},
    {"limit", "head"},
    {"slice_head", "head"},
    {"last", "tail"},
    {"slice_tail", "tail"},
    {"slice_max", "top"},
    {"nlargest", "top"},
    {"top_k", "top"},
    {"slice_min", "bottom"},
    {"nsmallest", "bottom"},
    {"slice_sample", "sample"},
    {"unique", "distinct"},
    {"drop_duplicates", "distinct"},
    {"tally", "count"},
    {"value_counts", "count"},
    {"merge", "join"},
    {"inner_join", "join"},
    {"left_join", "join(.., how = \"left\")"},
    {"join_asof", "join(.., on = closest(t >= t))"},
    {"rows_update", "update"},
    {"bind_rows", "concat"},
    {"vstack", "concat"},
    {"melt", "pivot_longer"},
    {"unpivot", "pivot_longer"},
    {"pivot", "pivot_wider"}};

}  // namespace

const Verbs& Verbs::instance() {
  static const Verbs verbs;
  return verbs;
}

Verbs::Verbs() {
  for (const auto add_family :
       {add_grouping_verbs, add_column_verbs, add_filters, add_sorts, add_picking_verbs, add_joins,
        add_reshaping_verbs, add_describe, add_part_verbs, add_targeting_verbs}) {
    add_family(*this);
  }
}

const Verb& Verbs::find(const std::string& name) const {
  for (const Verb& verb : verbs_) {
    if (verb.signature.name() == name) return verb;
  }
  for (const auto& [foreign, ours] : kForeignNames) {
    if (name == foreign) fail_query("No verb is named {:?}. In Shoal it is {}.", name, ours);
  }
  if (const std::string_view kind = Registry::instance().kind_of(name); !kind.empty())
    fail_query("{0} is a function, not a verb. Write {1}({0}(..)).", name,
               kind == "aggregate" ? "summarize" : "mutate");
  Names known;
  for (const Verb& verb : verbs_) known.push_back(verb.signature.name());
  fail_query("No verb is named {:?}.{}", name, did_you_mean(name, known));
}

std::string column_name(const Frame& frame, const Expr& name) {
  refuse_quoted_name(name);
  return blaming(name, [&] {
    if (!is_name(name)) fail_query("This must be a column's name.");
    return frame.at(expanded(name).node().name).name;
  });
}

Names column_names(const Frame& frame, const std::vector<Expr>& names) {
  Names found;
  for (const Expr& name : names) found.push_back(column_name(frame, name));
  return found;
}

void protect_key(const Frame& frame, const std::string& name, std::string_view changed) {
  if (frame.is_key(name))
    fail_query("{:?} is a group column, so it cannot be {}. Call ungroup() first.", name, changed);
}

}  // namespace shoal
