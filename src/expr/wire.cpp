#include "expr/wire.h"

#include <arrow/array/util.h>
#include <arrow/buffer.h>
#include <arrow/scalar.h>
#include <arrow/table.h>

#include "core/ipc.h"

namespace shoal {
namespace {

constexpr size_t kNew = std::numeric_limits<size_t>::max();

std::string bytes_of(const arrow::Scalar& value) {
  const auto schema = arrow::schema({arrow::field("", value.type)});
  return to_stream(*arrow::Table::Make(schema, {unwrap(arrow::MakeArrayFromScalar(value, 1))}))->ToString();
}

Scalar scalar_of(std::string bytes) {
  const auto table = from_stream(arrow::Buffer::FromString(std::move(bytes)));
  check(table->ValidateFull());
  return unwrap(table->column(0)->GetScalar(0));
}

}  // namespace

void WireWriter::put_expr(const Expr& expr) {
  WireWriter& put = *this;
  const Expr::Node& node = expr.node();
  const auto known = numbers_.find(&node);
  put(known == numbers_.end() ? kNew : known->second);
  if (known != numbers_.end()) return;
  put(node.kind, node.name, node.value.index());
  std::visit(
      [&]<class T>(const T& value) {
        if constexpr (!std::is_same_v<T, std::monostate>) put(value);
      },
      node.value);
  put(node.arguments.size());
  for (const Argument& argument : node.arguments) {
    put(argument.name);
    put_expr(argument.value);
    put(argument.source);
  }
  put(node.expansion.has_value());
  if (node.expansion) put_expr(*node.expansion);
  if (node.kind == Syntax::Object) {
    const auto* scalar = object_of<Scalar>(expr);
    if (!scalar && !put_object)
      fail_query("{} belongs to this process, and cannot be sent to another.", node.name);
    put(scalar != nullptr);
    if (scalar) {
      put(bytes_of(**scalar));
    } else {
      put_object(expr);
    }
  }
  numbers_.emplace(&node, numbers_.size());
}

Expr WireReader::get_expr() {
  if (const auto number = next<size_t>(); number != kNew) {
    if (number >= known_.size()) fail_damaged();
    return known_[number];
  }
  Expr::Node node{.kind = next<Syntax>(), .name = next<std::string>()};
  switch (next<size_t>()) {
    case 0: break;
    case 1: node.value = next<bool>(); break;
    case 2: node.value = next<Wide>(); break;
    case 3: node.value = next<Float>(); break;
    default: node.value = next<std::string>();
  }
  for (auto left = next<size_t>(); left > 0; --left) {
    node.arguments.push_back({next<std::string>(), get_expr()});
    node.arguments.back().source = next<std::string>();
  }
  if (next<bool>()) node.expansion = get_expr();
  if (node.kind == Syntax::Object)
    node.object = next<bool>() ? std::any(scalar_of(next<std::string>())) : get_object();
  return known_.emplace_back(std::move(node));
}

std::string Expr::encode() const {
  WireWriter writer;
  writer.put_expr(*this);
  return writer.bytes;
}

Expr Expr::decode(std::string_view bytes) {
  WireReader reader(bytes);
  reader.get_object = []() -> std::any { fail_damaged(); };
  return reader.get_expr();
}

}  // namespace shoal
