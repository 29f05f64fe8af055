#include "plan/rewrites.h"

#include "plan/steps.h"

namespace shoal {
namespace {

using Steps = std::vector<RehearsedStep>;

bool is(const Steps& steps, size_t index, std::string_view verb) {
  return index < steps.size() && steps[index].input && is_call(steps[index].call, verb);
}

bool is_ungrouped(const RehearsedStep& step) { return step.input && step.input->keys().empty(); }

// `group_by(.., order = ..) | summarize(..)` orders only the summary. Another grouping could see the order of
// rows across groups.
void sort_summaries_late(Steps& steps) {
  for (size_t index = 0; index < steps.size(); ++index) {
    if (!is(steps, index, "group_by") || !is(steps, index + 1, "summarize") ||
        calls(steps[index + 1].call, {"over"}))
      continue;
    const std::string order = text_of(steps[index].call, "order");
    Arguments keys = rest_of(steps[index].call);
    steps[index].call = call("group_by", keys);
    for (Argument& key : keys) key = col(name_of(key));
    if (order == "sort")
      steps.insert(steps.begin() + static_cast<ptrdiff_t>(index) + 2, {call("sort", keys)});
  }
}

void sort_only_the_head(Steps& steps) {
  for (size_t index = 0; index < steps.size(); ++index) {
    if (!is(steps, index, "sort") || !is(steps, index + 1, "head") || !is_ungrouped(steps[index]) ||
        !looks_at_one_row(steps[index].call))
      continue;
    Arguments arguments = steps[index].call.node().arguments;
    arguments.emplace_back("n", whole_of(steps[index + 1].call, "n"));
    steps[index].call = call("top-n sort", std::move(arguments));
    steps.erase(steps.begin() + static_cast<ptrdiff_t>(index) + 1);
  }
}

// Comparisons of columns and constants, which fail on no row. Only a wider unit can overflow, so two columns
// are not compared.
bool cannot_fail(const Expr& condition) {
  const Expr::Node& node = expanded(condition).node();
  auto is_constant = [](const Argument& operand) { return names_in(operand.value).empty(); };
  if (is_any_call(condition, {"and", "or", "not", "is_null"}))
    return std::ranges::all_of(node.arguments, cannot_fail, &Argument::value);
  if (!is_any_call(condition, {"==", "!=", "<", "<=", ">", ">=", "in", "not in"})) return is_name(condition);
  const Arguments& sides = node.arguments;
  return (is_name(sides[0].value) && is_constant(sides[1])) ||
         (is_constant(sides[0]) && is_name(sides[1].value));
}

void add_conjuncts(const Expr& condition, std::vector<Expr>& conjuncts) {
  if (!is_call(condition, "and")) return conjuncts.push_back(condition);
  for (const Argument& side : expanded(condition).node().arguments) add_conjuncts(side.value, conjuncts);
}

bool has_all(const std::optional<Frame>& shape, const std::set<std::string>& names) {
  return shape && std::ranges::all_of(names, [&](const std::string& name) { return shape->find(name); });
}

// A join that checks its tables has to see all their rows.
bool is_unchecked_join(const Expr& step) {
  return is_call(step, "join") && text_of(step, "unmatched") == "drop" && text_of(step, "validate") == "m:m";
}

// Whether leaving out rows by these columns before the step leaves out just the same ones after it.
bool lets_through(const RehearsedStep& step, const std::set<std::string>& names) {
  if (!step.input || !has_all(step.input, names)) return false;
  const Expr& verb = step.call;
  if (is_unchecked_join(verb)) return text_of(verb, "how") != "right" && text_of(verb, "how") != "full";
  if (is_call(verb, "sort")) return is_ungrouped(step) && looks_at_one_row(verb);
  const bool redefines = std::ranges::any_of(verb.node().arguments, [&](const Argument& argument) {
    return names.contains(name_of(argument)) && (!argument.name.empty() || !is_name(argument.value));
  });
  if (redefines || is_call(verb, "pivot_longer")) return false;
  auto is_key = [&](const std::string& name) { return step.input->is_key(name); };
  return is_row_local(verb) ||
         (std::ranges::all_of(names, is_key) && !calls(verb, {"over"}) &&
          is_any_call(verb, {"summarize", "count", "mutate", "filter", "filter_groups"}));
}

bool comes_from_right(const RehearsedStep& step, const std::set<std::string>& names) {
  auto is_on_left = [&](const std::string& name) { return step.input->find(name) != nullptr; };
  return step.input && is_unchecked_join(step.call) && has_all(step.other, names) &&
         std::ranges::none_of(names, is_on_left) && !calls(step.call, {"closest"}) &&
         (text_of(step.call, "how") == "inner" || text_of(step.call, "how") == "cross");
}

// The filter stays where it is, to judge the nulls. Its copy only drops rows early that cannot pass it.
// Returns how many steps that added.
size_t filter_early(Steps& steps, size_t filter, const Expr& condition) {
  const std::set<std::string> names = names_in(condition);
  const Expr early = flag_of(steps[filter].call, "skip_nulls")
                         ? call("filter", {condition, {"skip_nulls", true}})
                         : call("filter", {call("coalesce", {condition, Expr(true)})});
  size_t reach = filter;
  size_t place = filter;
  for (; reach > 0 && lets_through(steps[reach - 1], names); --reach) {
    if (!is_row_local(steps[reach - 1].call)) place = reach - 1;
  }
  if (reach > 0 && comes_from_right(steps[reach - 1], names)) {
    steps[reach - 1].call = with_tables(steps[reach - 1].call, [&](const PlanPtr& other) {
      Plan filtered = *other;
      filtered.steps.push_back(early);
      return share(std::move(filtered));
    });
    return 0;
  }
  if (place == filter) return 0;
  steps.insert(steps.begin() + static_cast<ptrdiff_t>(place), {early, steps[place].input});
  return 1;
}

void push_filters_down(Steps& steps) {
  // Each filter looks back over all the steps before it.
  constexpr size_t kMostSteps = 200;
  for (size_t index = 0; index < std::min(steps.size(), kMostSteps); ++index) {
    if (!is(steps, index, "filter") || !is_row_local(steps[index].call)) continue;
    std::vector<Expr> conjuncts;
    for (const Argument& condition : rest_of(steps[index].call)) add_conjuncts(condition.value, conjuncts);
    for (const Expr& conjunct : std::span(conjuncts).first(std::min(conjuncts.size(), kMostSteps))) {
      if (!names_in(conjunct).empty() && cannot_fail(conjunct)) index += filter_early(steps, index, conjunct);
    }
  }
}

}  // namespace

std::vector<Expr> rewrite(std::vector<RehearsedStep> steps) {
  sort_summaries_late(steps);
  push_filters_down(steps);
  sort_only_the_head(steps);
  std::vector<Expr> calls;
  calls.reserve(steps.size());
  for (const auto& [verb, input, other] : steps)
    calls.push_back(input && is_call(verb, "drop") ? call("leave out", verb.node().arguments) : verb);
  return calls;
}

}  // namespace shoal
