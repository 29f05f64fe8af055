#pragma once

#include <map>

#include "exec/frame.h"
#include "expr/node.h"

namespace shoal {

/// Takes calls out of a step, so that they can be computed beforehand as columns.
class Hoister {
 public:
  using Definitions = std::map<std::string, Expr>;
  struct Found {
    /// Without `def`s around it. The calls inside it have been hoisted too, unless it is an `over`.
    Expr call;
    /// What the names that the step defined earlier mean inside the call.
    const Definitions& earlier;
    /// Whether it stands where only some rows or groups need its value, so that it must not fail on others.
    bool is_in_branch;
  };

  /// `hoist` gives what is to stand for each call that `is_wanted`.
  Hoister(std::function<bool(const Expr&)> is_wanted, std::function<Expr(const Found&)> hoist)
      : is_wanted_(std::move(is_wanted)), hoist_(std::move(hoist)) {}

  /// The step's arguments, which still print as they did.
  Arguments rewritten(const Expr& step, const Frame& shape);

 private:
  Expr replace(const Expr& expr, bool is_in_branch);

  std::function<bool(const Expr&)> is_wanted_;
  std::function<Expr(const Found&)> hoist_;
  Definitions inside_;
  std::map<std::pair<const Expr::Node*, bool>, Expr> done_;
};

/// `meaning`, printed as `shown`.
Expr disguised(const Expr& shown, const Expr& meaning);
Expr with_definitions(const Expr& expr, const Hoister::Definitions& definitions);

}  // namespace shoal
