#include "io/json/guesses.h"

#include <functional>

#include <arrow/type_traits.h>

namespace shoal::io::json {
namespace {

using Field = std::shared_ptr<arrow::Field>;

// The fields with `change` applied to each type that has no children. It may drop one by giving null.
Fields with_leaves(const Fields& fields, const std::function<DataType(const DataType&, bool in_list)>& change,
                   bool in_list = false) {
  Fields result;
  for (const Field& field : fields) {
    const arrow::Type::type id = field->type()->id();
    const Fields children = with_leaves(field->type()->fields(), change, id == arrow::Type::LIST);
    const DataType type = id == arrow::Type::STRUCT ? arrow::struct_(children)
                          : id != arrow::Type::LIST ? change(field->type(), in_list)
                          : children.empty()        ? nullptr
                                                    : arrow::list(children.front());
    if (type) result.push_back(field->WithType(type));
  }
  return result;
}

// Arrow takes text that looks like a date for a timestamp, and drops its zone.
DataType without_timestamp(const DataType& type, bool /*in_list*/) {
  return type->id() == arrow::Type::TIMESTAMP ? arrow::utf8() : type;
}

// Arrow miscounts the nulls that a list starts with, unless it is given a type.
DataType with_typed_items(const DataType& type, bool in_list) {
  return in_list && type->id() == arrow::Type::NA ? arrow::utf8() : type;
}

DataType widest(const DataType& type, bool /*in_list*/) {
  if (type->id() == arrow::Type::NA) return nullptr;
  return type->id() == arrow::Type::INT64 ? arrow::float64() : type;
}

}  // namespace

std::optional<Fields> merged(Fields fields, const Fields& others) {
  std::map<std::string, size_t> index_of;
  for (const Field& field : fields) index_of.emplace(field->name(), index_of.size());
  for (const Field& other : others) {
    const size_t index = index_of.emplace(other->name(), index_of.size()).first->second;
    if (index == fields.size()) fields.push_back(other);
    Field& field = fields[index];
    const arrow::Type::type own = field->type()->id();
    const arrow::Type::type theirs = other->type()->id();
    if (own == arrow::Type::NA || (own == arrow::Type::INT64 && theirs == arrow::Type::DOUBLE)) {
      field = other;
    } else if (own == theirs && arrow::is_nested(own)) {
      const auto children = merged(field->type()->fields(), other->type()->fields());
      if (!children) return std::nullopt;
      field = field->WithType(own == arrow::Type::LIST ? arrow::list(children->front())
                                                       : arrow::struct_(*children));
    } else if (own != theirs && theirs != arrow::Type::NA &&
               (own != arrow::Type::DOUBLE || theirs != arrow::Type::INT64)) {
      return std::nullopt;
    }
  }
  return fields;
}

const std::vector<DataType>& exact_types() {
  static const std::vector<DataType> types = {
      nullptr, arrow::uint64(), arrow::decimal128(arrow::Decimal128Type::kMaxPrecision, 0), nullptr};
  return types;
}

const std::vector<DataType>& types_of_text() {
  using arrow::TimeUnit;
  static const std::vector<DataType> types = {arrow::date32(),
                                              arrow::timestamp(TimeUnit::MICRO),
                                              arrow::timestamp(TimeUnit::MICRO, "UTC"),
                                              arrow::timestamp(TimeUnit::NANO),
                                              arrow::timestamp(TimeUnit::NANO, "UTC"),
                                              arrow::utf8()};
  return types;
}

Fields without_timestamps(const Fields& inferred) { return with_leaves(inferred, without_timestamp); }
Fields widened(const Fields& fields) { return with_leaves(fields, widest); }

uint8_t Guesses::step(const std::map<std::string, uint8_t>& steps, const std::string& column) {
  const auto found = steps.find(column);
  return found == steps.end() ? 0 : found->second;
}

std::shared_ptr<arrow::Schema> Guesses::to_parse() const {
  Fields parsed = with_leaves(fields, with_typed_items);
  for (Field& field : parsed) {
    if (const DataType& type = exact_types()[step(exact, field->name())]) field = field->WithType(type);
  }
  return arrow::schema(parsed);
}

std::shared_ptr<arrow::Schema> Guesses::schema() const {
  Fields result = to_parse()->fields();
  for (Field& field : result) {
    if (field->type()->id() == arrow::Type::STRING)
      field = field->WithType(types_of_text()[step(text, field->name())]);
  }
  return arrow::schema(result);
}

}  // namespace shoal::io::json
