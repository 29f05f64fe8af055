#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include "core/encoding.h"
#include "expr/node.h"

namespace shoal {

/// Encodes expressions too.
class WireWriter : public Encoder {
 public:
  /// Writes the objects that are not literals. Without it, they are an error.
  std::function<void(const Expr& object)> put_object;

  /// A part that stands several times is written once.
  void put_expr(const Expr& expr);

 private:
  std::unordered_map<const Expr::Node*, size_t> numbers_;
};

class WireReader : public Decoder {
 public:
  using Decoder::Decoder;

  std::function<std::any()> get_object;

  Expr get_expr();

 private:
  std::vector<Expr> known_;
};

}  // namespace shoal
