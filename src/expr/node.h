#pragma once

#include <any>
#include <functional>
#include <map>
#include <optional>
#include <variant>

#include "core/values.h"
#include "shoal/expr.h"

namespace shoal {

constexpr size_t kDeepestNesting = 500;
constexpr size_t kMostNodes = 1'000'000;

struct Expr::Node {
  enum class Kind : uint8_t {
    Literal,
    Name,
    Call,  ///< of a function, an operator or a verb
    List,
    Pipe,    ///< a table's name, then verbs
    Object,  ///< what no text can spell, such as a table or an Arrow scalar; `name` stands for it in messages
  };

  Kind kind = Kind::Literal;
  std::string name;
  Arguments arguments;
  std::variant<std::monostate, bool, Wide, Float, std::string> value;
  /// For a call of a `def`, its body with the arguments put in.
  std::optional<Expr> expansion;
  std::any object;
  // Of the whole tree once expanded. Making an Expr works them out and enforces the limits.
  size_t depth = 1;
  size_t size = 1;
};
using Syntax = Expr::Node::Kind;

using Scalar = std::shared_ptr<arrow::Scalar>;

[[noreturn]] void fail_too_deep();
[[noreturn]] void fail_too_large();

/// The expression that a call of a `def` stands for; any other as it is.
const Expr& expanded(const Expr& expr);

Expr object(std::string name, std::any value);
/// The object that the expression is, if it is one of this type.
template <class T>
const T* object_of(const Expr& expr) {
  return std::any_cast<T>(&expanded(expr).node().object);
}
bool is_name(const Expr& expr);
bool is_null_literal(const Expr& expr);
bool is_call(const Expr& expr, std::string_view name);

/// A list's items, nothing for null, or else the expression alone.
std::vector<Expr> items_of(const Expr& expr);

/// Whether `test` holds for some node, looking into the expansions of `def`s.
bool any_node(const Expr& expr, const std::function<bool(const Expr&)>& test);

/// The expression with these names replaced. Adds the nodes that it had to make to `made`.
Expr substitute(const Expr& expr, const std::map<std::string, Expr>& values, size_t& made);

/// The column name that a verb's argument gives: its keyword, or else its text.
std::string name_of(const Argument& argument);

}  // namespace shoal
