#include "plan/rewrites.h"

namespace shoal {
namespace {

bool mentions(const Expr& step, std::string_view name) {
  return any_node(
      step, [&](const Expr& part) { return part.node().kind == Syntax::Name && part.node().name == name; });
}

// Another grouping could see the order of rows across groups.
bool summarizes_each_group_alone(const Expr& step) {
  return is_call(step, "summarize") &&
         !any_node(step, [](const Expr& part) { return is_call(part, "over"); });
}

bool uses_unnamed_columns(const Expr& step) {
  return (is_call(step, "distinct") && step.node().arguments.empty()) || is_call(step, "pivot_wider") ||
         is_call(step, "concat") || is_call(step, "update");
}

}  // namespace

std::vector<Expr> sort_summaries_late(std::span<const Expr> steps) {
  std::vector<Expr> rewritten;
  for (size_t index = 0; index < steps.size(); ++index) {
    rewritten.push_back(steps[index]);
    if (!is_call(steps[index], "group_by") || index + 1 == steps.size() ||
        !summarizes_each_group_alone(steps[index + 1]))
      continue;
    Arguments keys = steps[index].node().arguments;
    const auto order = std::ranges::find(keys, "order", &Argument::name);
    const auto* how = order == keys.end() ? nullptr : std::get_if<std::string>(&order->value.node().value);
    if (how == nullptr) continue;
    const bool sorts = *how == "sort";
    keys.erase(order);
    rewritten.back() = call("group_by", keys);
    rewritten.push_back(steps[++index]);
    for (Argument& key : keys) key = col(name_of(key));
    if (sorts) rewritten.push_back(call("sort", keys));
  }
  return rewritten;
}

// A column is needed unless a verb that keeps only what it names comes before any use of it.
bool may_need_column(std::span<const Expr> steps, const std::string& name) {
  const bool reads_input_again =
      std::ranges::any_of(steps, [](const Expr& step) { return mentions(step, "input"); });
  if (reads_input_again) return true;
  bool may_clash = false;
  for (const Expr& step : steps) {
    if (mentions(step, name) || uses_unnamed_columns(step)) return true;
    // A join renames the right table's column only if the left has one of that name.
    may_clash |= is_call(step, "join");
    auto may_be_renamed = [&](const Expr& part) {
      return part.node().kind == Syntax::Name && part.node().name.starts_with(name);
    };
    if (may_clash && any_node(step, may_be_renamed)) return true;
    if (is_call(step, "summarize") || is_call(step, "count") || is_call(step, "select")) return false;
  }
  return true;
}

}  // namespace shoal
