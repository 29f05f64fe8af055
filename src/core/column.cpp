#include "core/column.h"

#include <arrow/array/array_base.h>
#include <arrow/array/array_decimal.h>
#include <arrow/array/builder_base.h>
#include <arrow/array/util.h>
#include <arrow/compute/api_vector.h>
#include <arrow/compute/cast.h>
#include <arrow/compute/initialize.h>
#include <arrow/extension_type.h>
#include <arrow/scalar.h>

#include "core/array.h"
#include "core/bits.h"
#include "core/dictionary.h"
#include "core/errors.h"
#include "core/outflow.h"
#include "core/text_builder.h"
#include "core/threads.h"

namespace shoal {
namespace {

// Text is built in chunks of this many rows, each by one thread and in its cache.
constexpr size_t kTextChunkRows = 2 * kMorselRows;

// `fetch(begin, count, room)` gives a block of texts.
template <class Fetch>
Column fetch_text(const Type& type, size_t rows, Fetch fetch) {
  return text_column(type, rows, kTextChunkRows, [&](TextBuilder& builder, size_t begin, size_t end) {
    Block block;
    for_blocks(begin, end,
               [&](size_t at, size_t count) { builder.append(fetch(at, count, block.room()), count); });
  });
}

// Arrow's `take` lacks some types, such as lists of text views. Its builders know them all.
Column take_by_building(const Column& column, const Selection& selection) {
  const auto builder = unwrap(arrow::MakeBuilderExactIndex(column->type()));
  const arrow::ChunkResolver resolver(column->chunks());
  std::vector<arrow::ArraySpan> chunks;
  for (const Array& chunk : column->chunks()) chunks.emplace_back(*chunk->data());
  for (const Index row : selection.rows) {
    const auto place = resolver.Resolve(row == kNoIndex ? 0 : row);
    check(row == kNoIndex ? builder->AppendNull()
                          : builder->AppendArraySlice(chunks[place.chunk_index], place.index_in_chunk, 1));
  }
  return std::make_shared<arrow::ChunkedArray>(unwrap(builder->Finish()));
}

Column extension_storage(const Column& column) {
  arrow::ArrayVector chunks;
  for (const Array& chunk : column->chunks())
    chunks.push_back(static_cast<arrow::ExtensionArray&>(*chunk).storage());
  const auto& type = static_cast<const arrow::ExtensionType&>(*column->type()).storage_type();
  return std::make_shared<arrow::ChunkedArray>(std::move(chunks), type);
}

// Undoes `computable`, where that only changed the type of the same values.
Column as_type(const Column& column, const DataType& type) {
  if (column->length() == 0) return no_rows(type);
  if (type->id() == arrow::Type::EXTENSION) {
    return arrow::ExtensionType::WrapArray(
        type, as_type(column, static_cast<const arrow::ExtensionType&>(*type).storage_type()));
  }
  use_arrow_compute();
  return column->type()->Equals(*type) ? column : unwrap(arrow::compute::Cast(column, type)).chunked_array();
}

Column take_opaque(const Column& column, const Selection& selection) {
  if (column->type()->id() == arrow::Type::EXTENSION) {
    return as_type(take(extension_storage(column), selection), column->type());
  }
  use_arrow_compute();
  const Vector indices(selection.rows);
  for (size_t i = 0; selection.missing && i < indices.size(); ++i) {
    if (selection.rows[i] == kNoIndex) indices.valid()[i] = 0;
  }
  auto taken = arrow::compute::Take(column, to_column(indices, arrow::uint32()));
  if (taken.status().IsNotImplemented()) return take_by_building(column, selection);
  return unwrap(std::move(taken)).chunked_array();
}

/// Takes from a column of fixed width, in stretches that start at multiples of eight rows.
class PlainTaker {
 public:
  PlainTaker(const Column& column, const Selection& selection)
      : selection_(selection), type_(column), reader_(column), taken_(type_.storage, selection.rows.size()) {
    if (reader_.nullable() || selection.missing) bitmap_ = Buffer<uint8_t>((taken_.size() + 7) / 8);
  }

  /// `all_bytes` are those of all columns that are taken together.
  void fill(size_t begin, size_t end, size_t all_bytes) const {
    const Buffer<Bool> valid = bitmap_.empty() ? Buffer<Bool>() : Buffer<Bool>(end - begin);
    auto gather_into = [&](size_t at, size_t count, void* target) {
      Bool* own_valid = valid.empty() ? nullptr : &valid[at - begin];
      reader_.gather(&selection_.rows[at], count, selection_.missing, {target, own_valid},
                     selection_.ascends);
    };
    if (all_bytes <= kMostCachedBytes) gather_into(begin, end - begin, taken_.at(begin));
    Block block;
    auto stream_block = [&](size_t at, size_t count) {
      gather_into(at, count, block.data);
      stream_copy(taken_.at(at), block.data, count * taken_.width(), all_bytes);
    };
    if (all_bytes > kMostCachedBytes)
      for_blocks(begin, end, stream_block, sizeof(block.data) / taken_.width());
    finish_streaming();
    if (!valid.empty()) pack_bits(valid.data(), end - begin, &bitmap_[begin / 8]);
  }

  Column finish() const {
    const Memory data =
        type_.is(Family::Bool) ? to_bits(taken_.data<Bool>(), taken_.size()) : taken_.memory();
    return std::make_shared<arrow::ChunkedArray>(make_array(type_, taken_.size(), {bitmap_, data}));
  }

 private:
  const Selection& selection_;
  Type type_;
  Reader reader_;
  Vector taken_;
  Buffer<uint8_t> bitmap_;
};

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

std::vector<Column> take(std::span<const Column> columns, const Selection& selection) {
  const size_t rows = selection.rows.size();
  std::vector<Column> results(columns.size());
  std::vector<std::pair<size_t, PlainTaker>> plain;
  size_t all_bytes = 0;
  for (size_t index = 0; index < columns.size(); ++index) {
    Column column = columns[index];
    const Type type(column->type());
    if (type.is(Family::Dictionary) && !shares_levels(column)) column = with_distinct_levels(column);
    if (column->length() == 0 || type.is(Family::Null)) {
      results[index] = null_column(column->type(), rows);
    } else if (type.is(Family::Opaque)) {
      results[index] = take_opaque(column, selection);
    } else if (type.lane == Lane::Text) {
      results[index] =
          fetch_text(type, rows, [&, reader = Reader(column)](size_t begin, size_t count, Output room) {
            return reader.gather(&selection.rows[begin], count, selection.missing, room, selection.ascends);
          });
    } else {
      plain.emplace_back(index, PlainTaker(column, selection));
      all_bytes += rows * width_of(type.storage);
    }
  }
  // What is read again should still be in cache: a long column that is read at random, or else the selection.
  constexpr size_t kStep = kMorselRows / 4;
  const bool by_column =
      !plain.empty() && !selection.ascends && static_cast<size_t>(columns[0]->length()) > kMorselRows;
  auto fill_column = [&](size_t column) {
    parallel_ranges(rows, kStep,
                    [&](size_t begin, size_t end) { plain[column].second.fill(begin, end, all_bytes); });
  };
  if (by_column && rows > kStep && rows <= 4 * kMorselRows) {
    parallel_for(plain.size(), fill_column);
  } else if (by_column) {
    for (size_t column = 0; column < plain.size(); ++column) fill_column(column);
  } else {
    parallel_ranges(plain.empty() ? 0 : rows, kStep, [&](size_t begin, size_t end) {
      for (const auto& [index, taker] : plain) taker.fill(begin, end, all_bytes);
    });
  }
  for (const auto& [index, taker] : plain) results[index] = taker.finish();
  return results;
}

Column take(const Column& column, const Selection& selection) { return take({&column, 1}, selection)[0]; }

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
