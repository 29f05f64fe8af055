#include "core/column.h"

#include <arrow/array/array_base.h>
#include <arrow/array/array_decimal.h>
#include <arrow/array/concatenate.h>
#include <arrow/array/util.h>
#include <arrow/compute/api_vector.h>
#include <arrow/compute/cast.h>
#include <arrow/compute/initialize.h>
#include <arrow/extension_type.h>
#include <arrow/scalar.h>

#include "core/array.h"
#include "core/dictionary.h"
#include "core/errors.h"
#include "core/text_builder.h"

namespace shoal {
namespace {

// Arrow's cast would wrap around instead of failing.
bool fits_38_digits(const Column& wide_decimals) {
  return std::ranges::all_of(wide_decimals->chunks(), [](const Array& chunk) {
    const auto& values = static_cast<const arrow::Decimal256Array&>(*chunk);
    for (int64_t row = 0; row < values.length(); ++row) {
      if (values.IsValid(row) && !arrow::Decimal256(values.GetValue(row)).FitsInPrecision(38)) return false;
    }
    return true;
  });
}

}  // namespace

Column extension_storage(const Column& column) {
  arrow::ArrayVector chunks;
  for (const Array& chunk : column->chunks())
    chunks.push_back(static_cast<arrow::ExtensionArray&>(*chunk).storage());
  const auto& type = static_cast<const arrow::ExtensionType&>(*column->type()).storage_type();
  return std::make_shared<arrow::ChunkedArray>(std::move(chunks), type);
}

Column as_type(const Column& column, const DataType& type) {
  if (column->length() == 0) return no_rows(type);
  if (type->id() == arrow::Type::EXTENSION) {
    return arrow::ExtensionType::WrapArray(
        type, as_type(column, static_cast<const arrow::ExtensionType&>(*type).storage_type()));
  }
  use_arrow_compute();
  return column->type()->Equals(*type) ? column : unwrap(arrow::compute::Cast(column, type)).chunked_array();
}

void use_arrow_compute() {
  static const arrow::Status status = arrow::compute::Initialize();
  check(status);
}

Column to_column(const Vector& vector, const Type& type) {
  if (type.original) return as_type(to_column(vector, Type(type.arrow, type.levels)), type.original);
  const size_t rows = vector.size();
  const Values values = vector.values();
  if (type.is(Family::Null)) return null_column(type.arrow, rows);
  if (type.is(Family::Opaque)) {
    const Selection selection{Buffer<Index>(rows), values.valid != nullptr};
    for (size_t i = 0; i < rows; ++i) selection.rows[i] = values.has(i) ? values.as<Index>()[i] : kNoIndex;
    return take(type.levels, selection);
  }
  if (type.lane == Lane::Text) {
    return fetch_text(type, rows, [&](size_t begin, size_t, Output) { return vector.values(begin); });
  }
  const Memory data = type.is(Family::Bool) ? to_bits(values.as<Bool>(), rows) : vector.memory();
  return std::make_shared<arrow::ChunkedArray>(make_array(type, rows, {to_bitmap(values.valid, rows), data}));
}

bool moves_as_values(const Column& column) {
  const Type type(column->type());
  return type.is(Family::Dictionary) ? shares_levels(column) : !type.is(Family::Opaque, Family::Null);
}

Column chain(const std::vector<Column>& columns) {
  arrow::ArrayVector chunks;
  for (const Column& column : columns)
    chunks.insert(chunks.end(), column->chunks().begin(), column->chunks().end());
  return std::make_shared<arrow::ChunkedArray>(std::move(chunks), columns.front()->type());
}

Array in_one_piece(const Column& column) {
  if (column->num_chunks() == 1) return column->chunk(0);
  // Unlike Arrow's empty arrays, its arrays of nulls have exactly the type that is asked for.
  return unwrap(column->num_chunks() == 0 ? arrow::MakeArrayOfNull(column->type(), 0)
                                          : arrow::Concatenate(column->chunks()));
}

Column null_column(const DataType& type, size_t rows) {
  return std::make_shared<arrow::ChunkedArray>(
      unwrap(arrow::MakeArrayOfNull(type, static_cast<int64_t>(rows))));
}

Column computable(const Column& column) {
  auto cast = [&](const DataType& type) {
    use_arrow_compute();
    auto result = arrow::compute::Cast(column, type);
    return result.ok() ? result->chunked_array() : column;
  };
  switch (column->type()->id()) {
    case arrow::Type::DICTIONARY: {
      // Floats can be equal as keys and differ in their bytes.
      const Type values(static_cast<const arrow::DictionaryType&>(*column->type()).value_type());
      if (values.is(Family::Float, Family::Opaque, Family::Dictionary)) return computable(decoded(column));
      return with_distinct_levels(column);
    }
    case arrow::Type::HALF_FLOAT: return cast(arrow::float32());
    case arrow::Type::DECIMAL256:
      if (!fits_38_digits(column)) return column;
      return cast(arrow::decimal128(38, static_cast<const arrow::DecimalType&>(*column->type()).scale()));
    case arrow::Type::EXTENSION: return computable(extension_storage(column));
    case arrow::Type::RUN_END_ENCODED:
      use_arrow_compute();
      return computable(unwrap(arrow::compute::RunEndDecode(column)).chunked_array());
    default: return column;
  }
}

Column wide_decimal_keys(const Column& column) {
  if (column->type()->id() != arrow::Type::DECIMAL256) return column;
  constexpr size_t kWidth = arrow::Decimal256Type::kByteWidth;
  arrow::ArrayVector chunks;
  for (const Array& chunk : column->chunks()) {
    const auto& values = static_cast<const arrow::Decimal256Array&>(*chunk);
    const Buffer<uint8_t> bytes(values.length() * kWidth);
    const Buffer<Bool> valid(values.length());
    for (int64_t row = 0; row < values.length(); ++row) {
      std::reverse_copy(values.GetValue(row), values.GetValue(row) + kWidth, &bytes[row * kWidth]);
      bytes[row * kWidth] ^= 0x80;
      valid[row] = values.IsValid(row);
    }
    chunks.push_back(make_array(arrow::fixed_size_binary(kWidth), valid.size(),
                                {to_bitmap(valid.data(), valid.size()), bytes}));
  }
  return std::make_shared<arrow::ChunkedArray>(std::move(chunks), arrow::fixed_size_binary(kWidth));
}

std::string show_value(const Column& column, size_t row) {
  const Column one = decoded(column->Slice(static_cast<int64_t>(row), 1));
  const auto scalar = unwrap(one->GetScalar(0));
  if (!scalar->is_valid) return "null";
  if (!Type(one->type()).is(Family::Text, Family::Binary)) return scalar->ToString();
  constexpr size_t kLongest = 200;
  const Text text = static_cast<const arrow::BaseBinaryScalar&>(*scalar).view();
  return fmt::format("{:?}{}", text.substr(0, kLongest), text.size() > kLongest ? "..." : "");
}

}  // namespace shoal
