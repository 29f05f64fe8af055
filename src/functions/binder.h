#pragma once

#include <map>

#include "expr/blame.h"
#include "expr/signature.h"
#include "graph/graph.h"

namespace shoal {

/// Turns expressions into typed terms. By itself it knows no columns, which suits a verb's options.
class Binder {
 public:
  explicit Binder(bool has_empty_group = false) : graph(has_empty_group) {}
  Binder(const Binder&) = delete;
  Binder& operator=(const Binder&) = delete;
  virtual ~Binder() = default;

  Term bind(const Expr& expr);
  /// Binds it and puts it through `adapt`, which may refuse its type.
  Term bind(const Expr& expr, Term (*adapt)(Term));
  /// The same where a column is usual, so that a column's name in quotes is surely a slip.
  Term bind_column(const Expr& expr, Term (*adapt)(Term));
  /// Keys that may be wrapped in `desc`, as terms that sort as they should.
  std::vector<OrderKey> bind_order(const std::vector<Expr>& keys);

  /// `expr` under the grouping by `keys`, for each row.
  virtual Term over(const Expr& expr, const Arguments& keys);
  /// What a function of the user's own gives for these columns.
  virtual Term applied(const Expr& function, const Arguments& arguments);

  Graph graph;
  bool in_aggregate = false;
  /// Whether all rows are known to be one group.
  bool is_ungrouped = false;

 protected:
  virtual Term lookup(const std::string& name);
  virtual bool has_column(const std::string& /*name*/) const { return false; }
  /// The one value of a column, as a constant.
  Term only_value(const Column& column);
  /// To be called when a name changes its meaning.
  void forget_bound() { bound_.clear(); }

 private:
  Term bind_node(const Expr& expr);

  std::map<std::tuple<const Expr::Node*, Term, bool>, std::pair<Expr, Term>> bound_;
};

/// Fails for "g" where g was meant.
void refuse_quoted_name(const Argument& argument);

/// The arguments of one call, by the names in its signature.
class Call {
 public:
  Call(Binder& binder, const Signature& signature, const Arguments& arguments)
      : binder(binder), graph(binder.graph), signature_(signature), matched_(signature.match(arguments)) {}

  const Arguments& named() const { return matched_.named; }
  const Arguments& rest() const { return matched_.rest; }
  const Expr& expr(std::string_view name) const;
  /// Whether it is anything but the literal null.
  bool has(std::string_view name) const { return !is_null_literal(expr(name)); }

  Term operator[](std::string_view name) const { return binder.bind(expr(name)); }
  Term get(std::string_view name, Term (*adapt)(Term)) const { return binder.bind(expr(name), adapt); }
  std::vector<Expr> rest_values() const;
  Terms rest_terms() const;

  // Arguments that must be constants.
  Term constant(std::string_view name, std::string_view wanted, std::initializer_list<Family> families) const;
  bool flag(std::string_view name) const;
  Int whole(std::string_view name, Int least = -std::numeric_limits<Int>::max()) const;
  Float fraction(std::string_view name) const;
  std::string text(std::string_view name) const;
  /// The position of a text among `choices`.
  size_t choice(std::string_view name, std::initializer_list<std::string> choices) const;

  /// Fails with the argument underlined.
  [[noreturn]] void reject(std::string_view name, const std::string& message) const;

  Binder& binder;
  Graph& graph;

 private:
  const Signature& signature_;
  Matched matched_;
};

}  // namespace shoal
