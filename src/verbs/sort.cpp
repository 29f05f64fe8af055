// The verbs that reorder rows, always within the rows that each group owns.

#include "exec/context.h"
#include "functions/scalar/operations.h"
#include "verbs/verb.h"

namespace shoal {
namespace {

void refuse_group_value(const Frame& frame, const Expr& key, Term term, std::string_view verb) {
  refuse_quoted_name(key);
  if (term->level == Level::Row) return;
  blaming(key, [&] {
    if (frame.keys().empty()) fail_query("This has one value for all rows, so it would move none.");
    fail_query(
        "This has one value per group, and {0} moves rows only within their groups, so it would do nothing. "
        "Either\n"
        "  {0} before grouping:  {0}(..) | group_by(..)\n"
        "  {0} after ungrouping: ungroup() | {0}(..)\n"
        "  {0} while grouping:   group_by(.., order = \"{0}\")",
        verb);
  });
}

Frame sorted_whole(const Frame& frame, const std::vector<SortColumn>& keys) {
  if (!is_sorted(keys))
    return frame.with_rows_moved(frame.rows(),
                                 [&](std::span<const Column> all) { return sorted_columns(all, keys); });
  note([] { return "no row moves"; });
  return frame;
}

Frame reordered(const Frame& frame, Evaluation& evaluation, std::vector<OrderKey> order) {
  if (frame.keys().empty()) return sorted_whole(frame, sort_columns(evaluation, order));
  const Term sources = evaluation.graph.over_spans({"sources", arrow::uint32()}, {.order = std::move(order)},
                                                   Placement::Sources, nullptr);
  const Buffer<Index> positions = evaluation.arranged_vectors({sources}, Level::Row)[0].indices();
  return frame.permute_within_groups(*evaluation.grouping(), positions).having_used(evaluation.grouping());
}

// The group keys, followed by as many of `keys` as are plain columns.
Names leading_columns(const Frame& frame, const std::vector<Expr>& keys) {
  Names names = frame.keys();
  for (const Expr& key : keys) {
    const Expr& column = is_call(key, "desc") ? expanded(key).node().arguments[0].value : key;
    if (!is_name(column)) break;
    names.push_back(expanded(column).node().name);
  }
  return names;
}

bool has_adjacent_groups(const Frame& frame) {
  return frame.keys().empty() || frame.is_clustered(frame.keys());
}

void require_keys(const std::vector<Expr>& keys) {
  if (keys.empty()) fail_query("This needs at least one key.");
}

}  // namespace

std::vector<SortColumn> sort_columns(Evaluation& evaluation, const std::vector<OrderKey>& order) {
  std::vector<SortColumn> keys;
  for (const auto& [term, descending, nulls_first] : order) {
    const auto* input = term->as<Node::Input>();
    const Column source = evaluation.graph.column_of(term);
    keys.push_back(
        {input ? input->reader : Reader(evaluation.vectors({term}, Level::Row)[0], term->type.lane),
         descending, nulls_first, source && computable(source) == source ? source : nullptr});
  }
  return keys;
}

Frame sort_rows(const Frame& frame, const std::vector<Expr>& keys, bool nulls_first) {
  require_keys(keys);
  Evaluation evaluation(frame, Level::Group);
  std::vector<OrderKey> order = evaluation.bind_order(keys);
  for (size_t index = 0; index < keys.size(); ++index) {
    refuse_group_value(frame, keys[index], order[index].term, "sort");
    order[index].nulls_first = nulls_first;
  }
  Frame sorted = reordered(frame, evaluation, std::move(order));
  if (!has_adjacent_groups(frame)) return sorted;
  for (Names names = leading_columns(frame, keys); names.size() > frame.keys().size(); names.pop_back())
    sorted = sorted.known_clustered(names);
  return sorted;
}

Frame cluster_rows(const Frame& frame, const std::vector<Expr>& keys) {
  require_keys(keys);
  Evaluation evaluation(frame, Level::Group);
  for (const Expr& key : keys) refuse_group_value(frame, key, evaluation.bind(key), "cluster");
  GroupingPtr clusters = subgroups(frame, keys).grouping(true);
  Frame clustered = frame;
  if (clusters->strategy() == Strategy::Runs) {
    note([] { return "no row moves"; });
  } else if (frame.keys().empty()) {
    const Reader groups(Vector(clusters->group_of_row()), Lane::Int);
    clusters.reset();  // the result can use its memory
    clustered = sorted_whole(frame, {{groups}});
  } else {
    const Term first_appearance =
        evaluation.graph.input(to_column(Vector(clusters->group_of_row()), arrow::uint32()));
    clustered = reordered(frame, evaluation, {{first_appearance}});
  }
  const Names names = leading_columns(frame, keys);
  const bool all_named = names.size() == frame.keys().size() + keys.size();
  return all_named && has_adjacent_groups(frame) ? clustered.known_clustered(names) : clustered;
}

void add_sorts(Verbs& verbs) {
  verbs.add("sort(key.., nulls = \"last\")",
            "Sorts each group, stably, within the rows it owns. desc(key) reverses a key.",
            [](const VerbCall& call) {
              return sort_rows(call.frame, call.rest_values(), call.choice("nulls", {"last", "first"}) == 1);
            });
  verbs.add("cluster(key..)",
            "Brings equal keys together, in order of first appearance, within the rows each group owns.",
            [](const VerbCall& call) { return cluster_rows(call.frame, call.rest_values()); });
}

}  // namespace shoal
