#pragma once

#include <span>
#include <string>

#include "core/reader.h"

namespace shoal {

/// To be called before any of Arrow's compute functions.
void use_arrow_compute();

/// Makes an Arrow column of values in `type`'s storage, without a copy where the layouts agree.
Column to_column(const Vector& vector, const Type& type);

/// Which rows a result has, as rows of its source.
struct Selection {
  Buffer<Index> rows;
  /// Whether a row may be kNoIndex, which stands for nulls.
  bool missing = false;
  /// Whether the rows are known never to go backward.
  bool ascends = false;
};

/// The selected rows of a column of any type.
Column take(const Column& column, const Selection& selection);
std::vector<Column> take(std::span<const Column> columns, const Selection& selection);

/// The same through Arrow's builders, which is slow.
Column take_by_building(const Column& column, const Selection& selection);

/// Whether a column's rows can be moved as the values that a Reader stores, and rebuilt by `to_column`.
bool moves_as_values(const Column& column);

/// The columns end to end. They have one type.
Column chain(const std::vector<Column>& columns);

std::shared_ptr<arrow::Array> in_one_piece(const Column& column);

Column null_column(const DataType& type, size_t rows);
inline Column no_rows(const DataType& type) {
  return std::make_shared<arrow::ChunkedArray>(arrow::ArrayVector(), type);
}

/// The column in a type that has a lane, if its own has none but its values do, and with distinct levels.
Column computable(const Column& column);

/// Undoes `computable`, where that only changed the type of the same values.
Column as_type(const Column& column, const DataType& type);
Column extension_storage(const Column& column);

/// 256-bit decimals, which may be too wide for any lane, as bytes that order as they do. Any other column
/// stays as it is.
Column wide_decimal_keys(const Column& column);

/// One value, as messages show it.
std::string show_value(const Column& column, size_t row);

}  // namespace shoal
