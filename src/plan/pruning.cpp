#include "plan/pruning.h"

#include "plan/steps.h"
#include "verbs/selectors.h"

namespace shoal {
namespace {

/// The columns that later steps may use: the named ones, or all but those.
struct Need {
  bool all_but = true;
  std::set<std::string> names;

  bool is_all() const { return all_but && names.empty(); }
  bool has(const std::string& name) const { return names.contains(name) != all_but; }
  void set(const std::string& name, bool needed) {
    if (needed == all_but) {
      names.erase(name);
    } else {
      names.insert(name);
    }
  }
  Expr step() const { return call(all_but ? "leave out" : "keep only", cols({names.begin(), names.end()})); }
};

bool uses_unnamed_columns(const Expr& step) {
  return (is_call(step, "distinct") && step.node().arguments.empty()) ||
         is_any_call(step, {"pivot_wider", "describe", "ordinals from last column"}) || has_selectors(step);
}

// A join renames the right table's column only if the left has one of that name.
void add_unsuffixed(Need& need, const Expr& join) {
  const Arguments& arguments = join.node().arguments;
  const auto given = std::ranges::find(arguments, "suffix", &Argument::name);
  const Expr suffix = given == arguments.end() ? Expr("_right") : given->value;
  const auto* text = std::get_if<std::string>(&suffix.node().value);
  if (text == nullptr) need = {};
  for (const std::string& name : std::set(need.names)) {
    if (name.ends_with(*text)) need.set(name.substr(0, name.size() - text->size()), true);
  }
}

// What a step needs of its input, and of its other tables.
Need need_before(const Expr& step, Need after) {
  if (uses_unnamed_columns(step) || (after.all_but && !tables_of(step).empty())) return {};
  Need need = is_any_call(step, {"summarize", "count", "select", "keep only", "count only"})
                  ? Need{.all_but = false}
                  : std::move(after);
  if (is_call(step, "join")) add_unsuffixed(need, step);
  if (is_call(step, "conform to")) {
    for (const std::string& key : std::get<Frame>(tables_of(step)[0]->source).keys()) need.set(key, true);
  }
  for (const std::string& name : names_in(step)) need.set(name, true);
  return need;
}

bool moves_rows(const Expr& step) {
  return (!is_row_local(step) && !is_call(step, "number rows")) ||
         is_any_call(step, {"filter", "pivot_longer"});
}

// Group columns stay unasked, so a table that is concatenated has to bring all that may be one.
void add_possible_keys(Need& need, const Plan& plan) {
  for_each_plan(plan, [&](const Plan& each) {
    if (const auto* frame = std::get_if<Frame>(&each.source)) {
      for (const std::string& key : frame->keys()) need.set(key, true);
    }
    for (const Expr& step : each.steps) {
      if (has_selectors(step)) need = {};
      if (!is_any_call(step, {"group_by", "rename"})) continue;
      for (const Argument& argument : step.node().arguments) need.set(name_of(argument), true);
    }
  });
}

Plan pruned(const Plan& plan, Need need) {
  std::vector<Expr> reversed;
  for (auto step = plan.steps.rbegin(); step != plan.steps.rend(); ++step) {
    reversed.push_back(*step);
    if (is_call(*step, "leave out")) {
      for (const std::string& name : names_in(*step)) need.set(name, false);
      continue;
    }
    need = need_before(*step, std::move(need));
    if (is_call(*step, "concat")) add_possible_keys(need, plan);
    reversed.back() = with_tables(*step, [&](const PlanPtr& other) { return share(pruned(*other, need)); });
    if (moves_rows(*step) && !need.is_all()) reversed.push_back(need.step());
  }
  if (!need.is_all() && (reversed.empty() || !is_call(reversed.back(), "keep only")))
    reversed.push_back(need.step());

  Plan result{plan.source, {reversed.rbegin(), reversed.rend()}};
  if (auto* source = std::get_if<SourcePtr>(&result.source)) {
    Names columns = (*source)->shape().names();
    std::erase_if(columns, [&](const std::string& name) { return !need.has(name); });
    if (const SourcePtr narrower = need.is_all() ? nullptr : (*source)->with_only(columns))
      *source = narrower;
  }
  return result;
}

}  // namespace

Plan prune_columns(const Plan& plan) { return pruned(plan, {}); }

}  // namespace shoal
