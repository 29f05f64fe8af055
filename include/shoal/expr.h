#pragma once

#include <concepts>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <arrow/type_fwd.h>

namespace shoal {

/// An immutable expression, cheap to copy. It gets its meaning and type from the table that it is used on.
class Expr {
 public:
  struct Node;

  // Numbers, booleans and text stand for themselves.
  // NOLINTBEGIN(google-explicit-constructor)
  template <std::same_as<bool> Boolean>
  Expr(Boolean value) : Expr(boolean(value)) {}
  template <std::integral Integer>
    requires(!std::same_as<Integer, bool>)
  Expr(Integer value) : Expr(integer(value)) {}
  Expr(double value);
  Expr(std::string text);
  Expr(const char* text) : Expr(std::string(text)) {}
  // NOLINTEND(google-explicit-constructor)
  explicit Expr(Node node);

  const Node& node() const { return *node_; }
  /// The expression in the pipeline language.
  std::string text() const;
  /// Bytes for another process of the same version. Tables and `apply`'s functions cannot be encoded.
  std::string encode() const;
  static Expr decode(std::string_view bytes);

 private:
  static Expr boolean(bool value);
  static Expr integer(__int128 value);

  std::shared_ptr<const Node> node_;
};

/// What a function or a verb is given: `col("x")`, or with a name, `{"total", call("sum", {col("x")})}`.
struct Argument {
  Argument(Expr unnamed) : value(std::move(unnamed)) {}  // NOLINT(google-explicit-constructor)
  // Without this, a vector would take {"a", "b"} for a pair of iterators.
  Argument(const char* text) : value(text) {}  // NOLINT(google-explicit-constructor)
  Argument(std::string keyword, Expr named) : name(std::move(keyword)), value(std::move(named)) {}

  std::string name;
  Expr value;
  /// How a verb's argument was typed, if it came from text.
  std::string source;
};
using Arguments = std::vector<Argument>;

Expr col(std::string name);
Expr null();
/// A value of any Arrow type.
Expr literal(std::shared_ptr<arrow::Scalar> value);
Expr list(const std::vector<Expr>& items);
/// Any function, verb or operator, by its name in the pipeline language.
Expr call(std::string name, Arguments arguments = {});
/// An expression from text, which may start with `def`s.
Expr parse(std::string_view text);

/// A function by its name: `sum(col("x"), Argument("where", col("x") > 0))`.
struct Function {
  const char* name;

  template <class... Given>
  Expr operator()(Given&&... arguments) const {
    return call(name, {argument(std::forward<Given>(arguments))...});
  }

 private:
  static Argument argument(Argument named) { return named; }
  template <std::convertible_to<Expr> Value>
  static Argument argument(const Value& value) {
    return Expr(value);
  }
};

/// What stands for each column in turn in `across`.
Expr each_column();
/// A definition for each of the columns: `across(call("columns", {"^price"}), each_column() * 2)`. In
/// `names`,
/// `{}` stands for the column's name.
inline Expr across(const Expr& columns, const Expr& value, const std::string& names = "{}") {
  return call("across", {columns, value, {"names", names}});
}

inline Expr operator+(const Expr& a) { return call("+", {a}); }
inline Expr operator-(const Expr& a) { return call("-", {a}); }
inline Expr operator!(const Expr& a) { return call("not", {a}); }
inline Expr operator+(const Expr& a, const Expr& b) { return call("+", {a, b}); }
inline Expr operator-(const Expr& a, const Expr& b) { return call("-", {a, b}); }
inline Expr operator*(const Expr& a, const Expr& b) { return call("*", {a, b}); }
inline Expr operator/(const Expr& a, const Expr& b) { return call("/", {a, b}); }
inline Expr operator%(const Expr& a, const Expr& b) { return call("%", {a, b}); }
inline Expr operator==(const Expr& a, const Expr& b) { return call("==", {a, b}); }
inline Expr operator!=(const Expr& a, const Expr& b) { return call("!=", {a, b}); }
inline Expr operator<(const Expr& a, const Expr& b) { return call("<", {a, b}); }
inline Expr operator<=(const Expr& a, const Expr& b) { return call("<=", {a, b}); }
inline Expr operator>(const Expr& a, const Expr& b) { return call(">", {a, b}); }
inline Expr operator>=(const Expr& a, const Expr& b) { return call(">=", {a, b}); }
inline Expr operator&&(const Expr& a, const Expr& b) { return call("and", {a, b}); }
inline Expr operator||(const Expr& a, const Expr& b) { return call("or", {a, b}); }

}  // namespace shoal
