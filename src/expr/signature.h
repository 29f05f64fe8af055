#pragma once

#include "expr/node.h"

namespace shoal {

/// A call's arguments, sorted out by parameter.
struct Matched {
  /// Each parameter with its argument or its default, in the signature's order.
  Arguments named;
  /// What the `..` parameter took.
  Arguments rest;
};

/// The parameters of a function, a verb or a `def`.
class Signature {
 public:
  struct Parameter {
    std::string name;
    std::optional<Expr> fallback;
  };

  /// From its line in the reference, such as `lag(x, n = 1, *, order_by = null)`. A parameter `x..` takes any
  /// number of arguments, and `name = e..` named ones too. Those after it, or after `*`, go by name only.
  explicit Signature(std::string text);
  Signature(std::string name, std::vector<Parameter> parameters);

  const std::string& name() const { return name_; }
  const std::string& text() const { return text_; }

  bool takes_many() const { return rest_ != Rest::None; }
  Matched match(const Arguments& arguments) const;

 private:
  enum class Rest : uint8_t { None, Unnamed, Any };

  std::string name_;
  std::string text_;
  std::vector<Parameter> parameters_;
  size_t positional_ = 0;
  Rest rest_ = Rest::None;
};

}  // namespace shoal
