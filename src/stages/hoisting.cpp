#include "stages/hoisting.h"

#include "plan/steps.h"

namespace shoal {

Arguments Hoister::rewritten(const Expr& step, const Frame& shape) {
  const bool summarizes = is_call(step, "summarize");
  const bool defines = summarizes || is_any_call(step, {"mutate", "select"});
  Definitions outside;
  Arguments arguments = step.node().arguments;
  for (Argument& argument : arguments) {
    const std::string name = name_of(argument);
    const bool is_plain_name = argument.name.empty() && argument.value.node().kind == Syntax::Name;
    done_.clear();
    argument.value = replace(argument.value, false);
    if (!defines || is_plain_name) continue;
    outside.insert_or_assign(name, with_definitions(argument.value, outside));
    // Inside a summary's aggregates, an input column's name means that column.
    if (!summarizes || !shape.find(name)) inside_.insert_or_assign(name, outside.at(name));
  }
  return arguments;
}

Expr Hoister::replace(const Expr& expr, bool is_in_branch) {
  if (!any_node(expr, is_wanted_)) return expr;
  const std::pair key(&expr.node(), is_in_branch);
  if (const auto known = done_.find(key); known != done_.end()) return known->second;
  Expr::Node node = expr.node();
  const bool is_hoisted = !node.expansion && is_wanted_(expr);
  if (node.expansion) {
    node.expansion = replace(*node.expansion, is_in_branch);
  } else if (node.name != "over") {
    const bool chooses = node.name == "if_else" || node.name == "case_when";
    const bool has_where = std::ranges::count(node.arguments, "where", &Argument::name) > 0;
    for (Argument& argument : node.arguments) {
      const bool is_first = &argument == node.arguments.data() && argument.name.empty();
      argument.value = replace(argument.value, is_in_branch || has_where || (chooses && !is_first));
    }
  }
  const Expr rebuilt(std::move(node));
  return done_.emplace(key, is_hoisted ? disguised(expr, hoist_({rebuilt, inside_, is_in_branch})) : rebuilt)
      .first->second;
}

Expr disguised(const Expr& shown, const Expr& meaning) {
  Expr::Node node = shown.node();
  node.expansion = meaning;
  return Expr(std::move(node));
}

Expr with_definitions(const Expr& expr, const Hoister::Definitions& definitions) {
  size_t made = 0;
  return definitions.empty() ? expr : substitute(expr, definitions, made);
}

}  // namespace shoal
