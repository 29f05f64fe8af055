#include "plan/steps.h"

#include "exec/context.h"
#include "functions/registry.h"
#include "verbs/verb.h"

namespace shoal {
namespace {

template <class Read>
auto read_call(const Expr& step, Read read) {
  Binder constants;
  return read(Call(constants, Verbs::instance().find(step.node().name).signature, step.node().arguments));
}

}  // namespace

bool is_any_call(const Expr& expr, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(names, [&](std::string_view name) { return is_call(expr, name); });
}

bool calls(const Expr& expr, std::initializer_list<std::string_view> functions) {
  return any_node(
      expr, [&](const Expr& part) { return &part.node() != &expr.node() && is_any_call(part, functions); });
}

bool looks_at_one_row(const Expr& expr) {
  return !any_node(expr, [](const Expr& part) {
    if (part.node().kind != Syntax::Call || part.node().expansion) return false;
    const std::string_view kind = Registry::instance().kind_of(part.node().name);
    return kind == "aggregate" || kind == "window" || part.node().name == "across";
  });
}

bool is_row_local(const Expr& step) {
  if (is_call(step, "group_by")) {
    const Arguments& arguments = step.node().arguments;
    const auto order = std::ranges::find(arguments, "order", &Argument::name);
    if (order != arguments.end() && order->value.text() != "\"original\"") return false;
  } else if (!is_pruning(step) && !is_any_call(step, {"mutate", "select", "drop", "rename", "filter",
                                                      "ungroup", "pivot_longer"})) {
    return false;
  }
  return looks_at_one_row(step);
}

bool joins_each_row_alone(const Expr& step) {
  if (!is_call(step, "join")) return is_call(step, "update");
  const std::string how = text_of(step, "how");
  return how != "right" && how != "full" && text_of(step, "validate").starts_with('m') &&
         (text_of(step, "unmatched") == "drop" || how == "semi" || how == "anti");
}

void trace_step(const Expr& step) {
  const bool is_plumbing = step.node().name.find(' ') != std::string::npos && !is_call(step, "top-n sort");
  if (trace && !is_plumbing) *trace += step.text() + "\n";
}

std::set<std::string> names_in(const Expr& expr) {
  std::set<std::string> names;
  any_node(expr, [&](const Expr& part) {
    if (part.node().kind == Syntax::Name) names.insert(part.node().name);
    return false;
  });
  return names;
}

Expr argument_of(const Expr& step, std::string_view parameter) {
  return read_call(step, [&](const Call& call) {
    const auto found = std::ranges::find(call.named(), parameter, &Argument::name);
    return found == call.named().end() ? null() : found->value;
  });
}

Arguments rest_of(const Expr& step) {
  return read_call(step, [](const Call& call) { return call.rest(); });
}

std::string text_of(const Expr& step, std::string_view parameter) {
  return read_call(step, [&](const Call& call) { return call.text(parameter); });
}

Int whole_of(const Expr& step, std::string_view parameter) {
  return read_call(step, [&](const Call& call) { return call.whole(parameter); });
}

bool flag_of(const Expr& step, std::string_view parameter) {
  return read_call(step, [&](const Call& call) { return call.flag(parameter); });
}

Expr with_argument(const Expr& step, const std::string& parameter, const Expr& value) {
  Arguments arguments = step.node().arguments;
  const Expr before = argument_of(step, parameter);
  const auto given = std::ranges::find_if(arguments, [&](const Argument& argument) {
    return &argument.value.node() == &before.node() && (argument.name.empty() || argument.name == parameter);
  });
  (given == arguments.end() ? arguments.emplace_back(parameter, value) : *given).value = value;
  return call(step.node().name, std::move(arguments));
}

Arguments cols(const Names& names) {
  Arguments all;
  for (const std::string& name : names) all.emplace_back(col(name));
  return all;
}

void indent_trace(size_t start) {
  for (size_t line = start; trace && line < trace->size(); line = trace->find('\n', line) + 1)
    trace->insert(line, "    ");
}

}  // namespace shoal
