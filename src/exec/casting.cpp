#include "exec/casting.h"

#include "core/errors.h"
#include "exec/evaluation.h"
#include "functions/scalar/operations.h"

namespace shoal {
namespace {

DataType common_column_type(const DataType& a, const DataType& b) {
  if (a->Equals(*b) || b->id() == arrow::Type::NA) return a;
  if (a->id() == arrow::Type::NA) return b;
  const std::optional<Type> common = common_type(type_of_values(a), type_of_values(b));
  return common && !common->is(Family::Opaque) ? common->arrow : nullptr;
}

}  // namespace

Type type_of_values(const DataType& type) {
  if (type->id() == arrow::Type::DICTIONARY)
    return type_of_values(static_cast<const arrow::DictionaryType&>(*type).value_type());
  return computable(no_rows(type))->type();
}

Column convert_column(const Column& column, const DataType& type) {
  if (column->type()->Equals(*type)) return column;
  if (column->type()->id() == arrow::Type::NA) return null_column(type, column->length());
  const Frame frame({}, column->length());
  Evaluation evaluation(frame);
  return to_column(evaluation.vectors({convert(evaluation.graph.input(column), type)}, Level::Row)[0], type);
}

Column stack(std::vector<Column> parts, std::string_view what) {
  DataType type = parts[0]->type();
  for (const Column& part : parts) {
    const DataType common = common_column_type(type, part->type());
    if (!common) {
      fail_query("{} would mix {} and {}. Convert one first, with int, float, text, date or timestamp.", what,
                 Type(type).name(), Type(part->type()).name());
    }
    type = common;
  }
  for (Column& part : parts) part = convert_column(part, type);
  return chain(parts);
}

}  // namespace shoal
