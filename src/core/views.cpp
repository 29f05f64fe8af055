#include "core/views.h"

#include <arrow/table.h>

#include "core/column.h"

namespace shoal {
namespace {

// Parquet's reader gives a dictionary's levels narrow offsets.
DataType without_views(const DataType& type, bool are_levels = false) {
  if (type->id() == arrow::Type::STRING_VIEW) return are_levels ? arrow::utf8() : arrow::large_utf8();
  if (type->id() == arrow::Type::BINARY_VIEW) return are_levels ? arrow::binary() : arrow::large_binary();
  return without_inner_views(type);
}

}  // namespace

DataType without_inner_views(const DataType& type) {
  arrow::FieldVector children = type->fields();
  for (auto& child : children) child = child->WithType(without_views(child->type()));
  switch (type->id()) {
    case arrow::Type::STRUCT: return arrow::struct_(children);
    case arrow::Type::LIST: return arrow::list(children[0]);
    case arrow::Type::LARGE_LIST: return arrow::large_list(children[0]);
    case arrow::Type::FIXED_SIZE_LIST:
      return arrow::fixed_size_list(children[0],
                                    static_cast<const arrow::FixedSizeListType&>(*type).list_size());
    case arrow::Type::MAP:
      return std::make_shared<arrow::MapType>(children[0],
                                              static_cast<const arrow::MapType&>(*type).keys_sorted());
    case arrow::Type::DICTIONARY: {
      const auto& coded = static_cast<const arrow::DictionaryType&>(*type);
      return arrow::dictionary(coded.index_type(), without_views(coded.value_type(), true), coded.ordered());
    }
    default: return type;
  }
}

std::shared_ptr<arrow::Schema> without_inner_views(const arrow::Schema& schema) {
  arrow::FieldVector fields = schema.fields();
  for (auto& field : fields) field = field->WithType(without_inner_views(field->type()));
  return arrow::schema(std::move(fields), schema.metadata());
}

std::shared_ptr<arrow::Table> without_inner_views(const arrow::Table& table) {
  arrow::ChunkedArrayVector columns = table.columns();
  for (Column& column : columns) {
    if (const DataType type = without_inner_views(column->type()); !type->Equals(*column->type()))
      column = as_type(column, type);
  }
  return arrow::Table::Make(without_inner_views(*table.schema()), std::move(columns), table.num_rows());
}

}  // namespace shoal
