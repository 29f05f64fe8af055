#include "functions/binder.h"

#include <arrow/array/util.h>
#include <fmt/ranges.h>

#include "core/column.h"
#include "core/errors.h"
#include "functions/registry.h"
#include "functions/scalar/operations.h"

namespace shoal {
namespace {

struct LiteralBinder {
  Graph& graph;

  Term operator()(std::monostate /*null*/) const { return graph.null(arrow::null()); }
  Term operator()(bool value) const { return graph.constant(Bool{value}); }
  Term operator()(Float value) const { return graph.constant(value); }
  Term operator()(const std::string& value) const { return graph.constant(Text(value)); }
  Term operator()(Wide value) const {
    if (value < std::numeric_limits<Int>::min()) fail_query("This integer does not fit in 64 bits.");
    return value > std::numeric_limits<Int>::max() ? graph.constant(value, arrow::uint64())
                                                   : graph.constant(static_cast<Int>(value));
  }
};

}  // namespace

Term Binder::bind(const Expr& expr) {
  // A def that uses its parameter twice would otherwise double the work at each level.
  const std::tuple key(&expr.node(), graph.guard, in_aggregate);
  if (const auto known = bound_.find(key); known != bound_.end()) return known->second.second;
  const Term term = blaming(expr, [&] { return bind_node(expr); });
  bound_.emplace(key, std::pair(expr, term));
  return term;
}

Term Binder::bind(const Expr& expr, Term (*adapt)(Term)) {
  return blaming(expr, [&] { return adapt(bind(expr)); });
}

Term Binder::bind_column(const Expr& expr, Term (*adapt)(Term)) {
  if (const auto* text = std::get_if<std::string>(&expr.node().value); text && has_column(*text))
    refuse_quoted_name(expr);
  return bind(expr, adapt);
}

Term Binder::bind_node(const Expr& expr) {
  const Expr::Node& node = expr.node();
  if (node.expansion) return bind(*node.expansion);
  switch (node.kind) {
    case Syntax::Literal: return std::visit(LiteralBinder{graph}, node.value);
    case Syntax::Name: return lookup(node.name);
    case Syntax::List:
      fail_query("A list cannot stand here. It follows in, or gives an option several keys.");
    case Syntax::Pipe: fail_query("A pipeline cannot stand here, only where a verb takes a table.");
    case Syntax::Object:
      if (const auto* value = object_of<Scalar>(expr))
        return only_value(
            std::make_shared<arrow::ChunkedArray>(unwrap(arrow::MakeArrayFromScalar(**value, 1))));
      fail_query("A table cannot stand here, only where a verb takes one.");
    case Syntax::Call: break;
  }
  const FunctionEntry& function = Registry::instance().find(node.name, node.arguments.size());
  const Override origin(graph.origin, expr);
  Call call(*this, function.signature, node.arguments);
  return function.bind(call);
}

std::vector<OrderKey> Binder::bind_order(const std::vector<Expr>& keys) {
  std::vector<OrderKey> order;
  for (Expr key : keys) {
    const bool descending = is_call(key, "desc");
    if (descending) {
      key = blaming(
          key, [&] { return Signature("desc(e)").match(expanded(key).node().arguments).named[0].value; });
    }
    order.push_back({bind_column(key, sortable), descending});
  }
  return order;
}

Term Binder::over(const Expr& /*expr*/, const Arguments& /*keys*/) { fail_query("This must be a constant."); }

Term Binder::applied(const Expr& /*function*/, const Arguments& /*arguments*/) {
  fail_query("This must be a constant.");
}

Term Binder::only_value(const Column& column) {
  const Column usable = computable(column);
  Vector holder;
  return graph.constant(Reader(usable).read_all(holder), Type(usable));
}

Term Binder::lookup(const std::string& /*name*/) { fail_query("This must be a constant."); }

void refuse_quoted_name(const Argument& argument) {
  const auto* text = std::get_if<std::string>(&argument.value.node().value);
  if (text == nullptr || !argument.name.empty()) return;
  blaming(argument.value, [&] { fail_query("This is text, not a column. Write {}.", spell_name(*text)); });
}

const Expr& Call::expr(std::string_view name) const {
  return std::ranges::find(matched_.named, name, &Argument::name)->value;
}

std::vector<Expr> Call::rest_values() const {
  std::vector<Expr> values;
  for (const Argument& argument : rest()) values.push_back(argument.value);
  return values;
}

Terms Call::rest_terms() const {
  if (rest().empty()) fail_query("This needs at least one argument.");
  Terms terms;
  for (const Argument& argument : rest()) terms.push_back(binder.bind(argument.value));
  return terms;
}

void Call::reject(std::string_view name, const std::string& message) const {
  throw Blame{expr(name), Error(Error::Kind::Query, message)};
}

Term Call::constant(std::string_view name, std::string_view wanted,
                    std::initializer_list<Family> families) const {
  const Override unguarded(graph.guard, nullptr);
  const Term term = is_name(expr(name)) ? nullptr : (*this)[name];
  if (!term || term->level != Level::Constant || term->nullable ||
      std::ranges::count(families, term->type.family) == 0) {
    reject(name,
           fmt::format("{} must be {}{}. Write {}.", name, wanted,
                       !term || term->level != Level::Constant ? ", not a column" : "", signature_.text()));
  }
  return term;
}

bool Call::flag(std::string_view name) const {
  return constant(name, "true or false", {Family::Bool})->value<Bool>() == 1;
}

Int Call::whole(std::string_view name, Int least) const {
  const Term term = constant(name, "a whole number", {Family::Integer});
  const Int value =
      term->type.lane == Lane::Int ? term->value<Int>().value_or(0) : std::numeric_limits<Int>::max();
  if (value < least) reject(name, fmt::format("{} must be at least {}.", name, least));
  return value;
}

Float Call::fraction(std::string_view name) const {
  const Term term = constant(name, "a number", {Family::Integer, Family::Float});
  const Float value = to_float(term)->value<Float>().value_or(0);
  if (!(value >= 0 && value <= 1)) reject(name, fmt::format("{} must be from 0 to 1.", name));
  return value;
}

std::string Call::text(std::string_view name) const {
  return std::string(constant(name, "text in quotes", {Family::Text})->value<Text>().value_or(""));
}

size_t Call::choice(std::string_view name, std::initializer_list<std::string> choices) const {
  const std::string given = text(name);
  const auto* found = std::ranges::find(choices, given);
  if (found == choices.end()) {
    reject(name,
           fmt::format("{} must be one of {:?}.{}", name, fmt::join(choices.begin(), choices.end(), ", "),
                       did_you_mean(given, {choices.begin(), choices.end()})));
  }
  return found - choices.begin();
}

}  // namespace shoal
