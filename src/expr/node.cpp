#include "expr/node.h"

#include <unordered_map>
#include <unordered_set>

#include <arrow/scalar.h>

#include "core/errors.h"

namespace shoal {

void fail_too_deep() {
  fail_query("This is nested more than {} deep, which is the limit. Name some parts in a mutate first.",
             kDeepestNesting);
}

void fail_too_large() {
  fail_query("This expands to more than {} nodes, which is the limit.", fmt::group_digits(kMostNodes));
}

Expr::Expr(Node node) {
  node.depth = node.size = 1;
  for (const Argument& argument : node.arguments) {
    node.depth = std::max(node.depth, argument.value.node().depth + 1);
    node.size += argument.value.node().size;
  }
  if (node.expansion) {
    node.depth = std::max(node.depth, node.expansion->node().depth + 1);
    node.size = std::max(node.size, node.expansion->node().size);
  }
  // A verb and its pipeline do not count against an argument's depth.
  if (node.depth > kDeepestNesting + 3) fail_too_deep();
  if (node.size > kMostNodes) fail_too_large();
  node_ = std::make_shared<const Node>(std::move(node));
}

Expr::Expr(double value) : Expr(Node{.value = value}) {}
Expr::Expr(std::string text) : Expr(Node{.value = std::move(text)}) {}
Expr Expr::boolean(bool value) { return Expr(Node{.value = value}); }
Expr Expr::integer(Wide value) { return Expr(Node{.value = value}); }

Expr col(std::string name) { return Expr({.kind = Syntax::Name, .name = std::move(name)}); }
Expr each_column() { return col("·"); }
Expr object(std::string name, std::any value) {
  return Expr({.kind = Syntax::Object, .name = std::move(name), .object = std::move(value)});
}

Expr literal(Scalar value) {
  if (!value) fail_query("A literal cannot be made from a null pointer.");
  std::string text = value->ToString();
  return object(std::move(text), std::move(value));
}

Expr null() { return Expr(Expr::Node{}); }
Expr list(const std::vector<Expr>& items) {
  return Expr({.kind = Syntax::List, .arguments = {items.begin(), items.end()}});
}
Expr call(std::string name, Arguments arguments) {
  return Expr({.kind = Syntax::Call, .name = std::move(name), .arguments = std::move(arguments)});
}

const Expr& expanded(const Expr& expr) {
  const Expr* inner = &expr;
  while (inner->node().expansion)
    inner = &*inner->node().expansion;  // NOLINT(bugprone-unchecked-optional-access)
  return *inner;
}

bool is_name(const Expr& expr) { return expanded(expr).node().kind == Syntax::Name; }

bool is_null_literal(const Expr& expr) {
  const Expr::Node& node = expanded(expr).node();
  return node.kind == Syntax::Literal && std::holds_alternative<std::monostate>(node.value);
}

bool is_call(const Expr& expr, std::string_view name) {
  const Expr::Node& node = expanded(expr).node();
  return node.kind == Syntax::Call && node.name == name;
}

std::vector<Expr> items_of(const Expr& expr) {
  if (is_null_literal(expr)) return {};
  const Expr::Node& node = expanded(expr).node();
  if (node.kind != Syntax::List) return {expr};
  std::vector<Expr> items;
  items.reserve(node.arguments.size());
  for (const Argument& item : node.arguments) items.push_back(item.value);
  return items;
}

bool any_node(const Expr& expr, const std::function<bool(const Expr&)>& test) {
  std::unordered_set<const Expr::Node*> seen;
  for (std::vector<const Expr*> open = {&expr}; !open.empty();) {
    const Expr& next = *open.back();
    open.pop_back();
    const Expr::Node& node = next.node();
    // A long list would fill the set with literals, which cost nothing to see again.
    if ((node.kind != Syntax::Literal || node.expansion) && !seen.insert(&node).second) continue;
    if (test(next)) return true;
    if (node.expansion) {
      open.push_back(&*node.expansion);
    } else {
      for (const Argument& argument : node.arguments) open.push_back(&argument.value);
    }
  }
  return false;
}

Expr substitute(const Expr& expr, const std::map<std::string, Expr>& values, size_t& made) {
  std::unordered_map<const Expr::Node*, Expr> done;
  const std::function<Expr(const Expr&)> replace = [&](const Expr& part) {
    const Expr::Node& node = part.node();
    if (node.kind == Syntax::Name && values.contains(node.name)) return values.at(node.name);
    if (node.arguments.empty() && !node.expansion) return part;
    if (const auto known = done.find(&node); known != done.end()) return known->second;
    Expr::Node copy = node;
    for (Argument& argument : copy.arguments) argument.value = replace(argument.value);
    if (copy.expansion) copy.expansion = replace(*copy.expansion);
    made += copy.arguments.size();
    return done.emplace(&node, Expr(std::move(copy))).first->second;
  };
  return replace(expr);
}

std::string name_of(const Argument& argument) {
  if (!argument.name.empty()) return argument.name;
  if (argument.value.node().kind == Syntax::Name) return argument.value.node().name;
  return argument.source.empty() ? argument.value.text() : argument.source;
}

}  // namespace shoal
