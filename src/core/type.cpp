#include "core/type.h"

#include <tuple>

#include <arrow/array/array_base.h>
#include <arrow/array/data.h>
#include <arrow/array/util.h>

#include "core/errors.h"

namespace shoal {
namespace {

using Id = arrow::Type;

std::tuple<Family, Lane, Storage> classify(const arrow::DataType& type) {
  switch (type.id()) {
    case Id::NA: return {Family::Null, Lane::Bool, Storage::U8};
    case Id::BOOL: return {Family::Bool, Lane::Bool, Storage::U8};
    case Id::INT8: return {Family::Integer, Lane::Int, Storage::I8};
    case Id::INT16: return {Family::Integer, Lane::Int, Storage::I16};
    case Id::INT32: return {Family::Integer, Lane::Int, Storage::I32};
    case Id::INT64: return {Family::Integer, Lane::Int, Storage::I64};
    case Id::UINT8: return {Family::Integer, Lane::Int, Storage::U8};
    case Id::UINT16: return {Family::Integer, Lane::Int, Storage::U16};
    case Id::UINT32: return {Family::Integer, Lane::Int, Storage::U32};
    case Id::UINT64: return {Family::Integer, Lane::Wide, Storage::U64};
    case Id::FLOAT: return {Family::Float, Lane::Float, Storage::F32};
    case Id::DOUBLE: return {Family::Float, Lane::Float, Storage::F64};
    case Id::DECIMAL32: return {Family::Decimal, Lane::Wide, Storage::I32};
    case Id::DECIMAL64: return {Family::Decimal, Lane::Wide, Storage::I64};
    case Id::DECIMAL128: return {Family::Decimal, Lane::Wide, Storage::I128};
    case Id::STRING:
    case Id::LARGE_STRING:
    case Id::STRING_VIEW: return {Family::Text, Lane::Text, Storage::View};
    case Id::BINARY:
    case Id::LARGE_BINARY:
    case Id::BINARY_VIEW:
    case Id::FIXED_SIZE_BINARY: return {Family::Binary, Lane::Text, Storage::View};
    case Id::DATE32: return {Family::Date, Lane::Int, Storage::I32};
    case Id::DATE64: return {Family::Date, Lane::Int, Storage::I64};
    case Id::TIME32: return {Family::Time, Lane::Int, Storage::I32};
    case Id::TIME64: return {Family::Time, Lane::Int, Storage::I64};
    case Id::TIMESTAMP: return {Family::Timestamp, Lane::Int, Storage::I64};
    case Id::DURATION: return {Family::Duration, Lane::Int, Storage::I64};
    case Id::DICTIONARY: {
      const auto& indices = *static_cast<const arrow::DictionaryType&>(type).index_type();
      return {Family::Dictionary, Lane::Int, std::get<Storage>(classify(indices))};
    }
    default: return {Family::Opaque, Lane::Int, Storage::U32};
  }
}

}  // namespace

Type::Type(DataType type, Column coded_levels) : arrow(std::move(type)), levels(std::move(coded_levels)) {
  std::tie(family, lane, storage) = classify(*arrow);
}

Type::Type(const Column& column) : Type(column->type()) {
  if (is(Family::Opaque)) levels = column;
  if (!is(Family::Dictionary)) return;
  const auto& values = static_cast<const arrow::DictionaryType&>(*arrow).value_type();
  levels = std::make_shared<arrow::ChunkedArray>(
      column->num_chunks() == 0 ? unwrap(arrow::MakeArrayOfNull(values, 0))
                                : arrow::MakeArray(column->chunk(0)->data()->dictionary));
}

bool Type::is_ordered_dictionary() const {
  return is(Family::Dictionary) && static_cast<const arrow::DictionaryType&>(*arrow).ordered();
}

int Type::scale() const {
  return is(Family::Decimal) ? static_cast<const arrow::DecimalType&>(*arrow).scale() : 0;
}

Int Type::tick() const {
  constexpr Int kTicks[] = {1'000'000'000, 1'000'000, 1'000, 1};
  switch (family) {
    case Family::Date: return arrow->id() == Id::DATE32 ? 86400 * kTicks[0] : kTicks[1];
    case Family::Time: return kTicks[static_cast<const arrow::TimeType&>(*arrow).unit()];
    case Family::Timestamp: return kTicks[static_cast<const arrow::TimestampType&>(*arrow).unit()];
    case Family::Duration: return kTicks[static_cast<const arrow::DurationType&>(*arrow).unit()];
    default: return 1;
  }
}

std::string Type::zone() const {
  return is(Family::Timestamp) ? static_cast<const arrow::TimestampType&>(*arrow).timezone() : "";
}

std::string Type::name() const {
  if (is(Family::Text)) return "text";
  if (is(Family::Date)) return "date";
  if (is(Family::Float)) return storage == Storage::F32 ? "float32" : "float64";
  return arrow->ToString();
}

DataType plain_type(Lane lane) {
  switch (lane) {
    case Lane::Bool: return arrow::boolean();
    case Lane::Int: return arrow::int64();
    case Lane::Float: return arrow::float64();
    case Lane::Wide: return arrow::decimal128(38, 0);
    default: return arrow::utf8();
  }
}

}  // namespace shoal
