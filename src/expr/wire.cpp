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

[[noreturn]] void fail_damaged() {
  fail_data("These bytes are damaged, or come from another version of Shoal.");
}

}  // namespace

void WireWriter::put(const std::string& text) {
  put(text.size());
  bytes_ += text;
}

void WireWriter::put(const Expr& expr) {
  const Expr::Node& node = expr.node();
  const auto known = numbers_.find(&node);
  put(known == numbers_.end() ? kNew : known->second);
  if (known != numbers_.end()) return;
  put(node.kind);
  put(node.name);
  put(node.value.index());
  std::visit([&](const auto& value) { put(value); }, node.value);
  put(node.arguments.size());
  for (const Argument& argument : node.arguments) {
    put(argument.name);
    put(argument.value);
    put(argument.source);
  }
  put(node.expansion.has_value());
  if (node.expansion) put(*node.expansion);
  if (node.kind == Syntax::Object) {
    const auto* scalar = object_of<Scalar>(expr);
    if (!scalar && !put_object)
      fail_query("{} belongs to this process, and cannot be sent to another.", node.name);
    put(scalar != nullptr);
    scalar ? put(bytes_of(**scalar)) : put_object(expr);
  }
  numbers_.emplace(&node, numbers_.size());
}

std::string_view WireReader::take(size_t count) {
  if (count > rest_.size()) fail_damaged();
  return std::exchange(rest_, rest_.substr(count)).substr(0, count);
}

Expr WireReader::get_expr() {
  if (const auto number = get<size_t>(); number != kNew) {
    if (number >= known_.size()) fail_damaged();
    return known_[number];
  }
  Expr::Node node{.kind = get<Syntax>(), .name = get_text()};
  switch (get<size_t>()) {
    case 0: node.value = get<std::monostate>(); break;
    case 1: node.value = get<bool>(); break;
    case 2: node.value = get<Wide>(); break;
    case 3: node.value = get<Float>(); break;
    default: node.value = get_text();
  }
  node.arguments = get_all([](WireReader& reader) {
    Argument argument{reader.get_text(), reader.get_expr()};
    argument.source = reader.get_text();
    return argument;
  });
  if (get<bool>()) node.expansion = get_expr();
  if (node.kind == Syntax::Object) node.object = get<bool>() ? std::any(scalar_of(get_text())) : get_object();
  return known_.emplace_back(std::move(node));
}

std::string Expr::encode() const {
  WireWriter writer;
  writer.put(*this);
  return writer.bytes();
}

Expr Expr::decode(std::string_view bytes) {
  WireReader reader(bytes);
  reader.get_object = []() -> std::any { fail_damaged(); };
  return reader.get_expr();
}

}  // namespace shoal
