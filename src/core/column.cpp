#include "core/column.h"

#include <cstring>

#include <arrow/array/array_base.h>
#include <arrow/array/array_decimal.h>
#include <arrow/array/builder_base.h>
#include <arrow/array/util.h>
#include <arrow/compute/api_vector.h>
#include <arrow/compute/cast.h>
#include <arrow/compute/initialize.h>
#include <arrow/extension_type.h>
#include <arrow/scalar.h>
#include <arrow/util/binary_view_util.h>

#include "core/bits.h"
#include "core/dictionary.h"
#include "core/errors.h"
#include "core/text.h"
#include "core/threads.h"

namespace shoal {
namespace {

using Array = std::shared_ptr<arrow::Array>;

// Text is built in chunks of this many rows, each by one thread and in its cache.
constexpr size_t kTextChunkRows = 2 * kMorselRows;
constexpr size_t kMostTextBytes = std::numeric_limits<int32_t>::max();

Memory to_bits(const Bool* flags, size_t count) {
  const Buffer<uint8_t> bits((count + 7) / 8);
  parallel_ranges(count, 16 * kMorselRows, [&](size_t begin, size_t end) {
    pack_bits(flags + begin, end - begin, bits.data() + begin / 8);
  });
  return bits;
}

Memory to_bitmap(const Bool* valid, size_t count) {
  return all_set(valid, count) ? Memory() : to_bits(valid, count);
}

Array make_array(const Type& type, size_t rows, const std::vector<Memory>& buffers) {
  auto data = arrow::ArrayData::Make(type.arrow, static_cast<int64_t>(rows));
  for (const Memory& buffer : buffers) data->buffers.push_back(buffer.to_arrow());
  if (buffers[0].bytes() == nullptr) data->null_count = 0;
  if (type.is(Family::Dictionary)) data->dictionary = type.levels->chunk(0)->data();
  return arrow::MakeArray(data);
}

template <class Offset>
Memory pack_text(std::span<const Text> texts, char* bytes) {
  constexpr size_t kAhead = 32;
  const Buffer<Offset> offsets(texts.size() + 1);
  Offset* ends = offsets.data() + 1;
  Offset end = offsets[0] = 0;
  for (size_t i = 0; i < texts.size(); ++i) {
    __builtin_prefetch(texts[std::min(i + kAhead, texts.size() - 1)].data());
    copy_text(bytes + end, texts[i]);
    ends[i] = end += static_cast<Offset>(texts[i].size());
  }
  return offsets;
}

Memory pack_views(std::span<const Text> texts, char* bytes) {
  const Buffer<arrow::BinaryViewType::c_type> views(texts.size());
  int32_t end = 0;
  for (size_t i = 0; i < texts.size(); ++i) {
    views[i] = arrow::util::ToBinaryView(texts[i], 0, end);
    if (views[i].is_inline()) continue;
    copy_text(bytes + end, texts[i]);
    end += views[i].size();
  }
  return views;
}

// Appends one array, or several if the text is more than 32-bit offsets can address.
void build_text(const Type& type, std::span<Text> texts, const Bool* valid, arrow::ArrayVector& chunks) {
  const arrow::Type::type id = type.arrow->id();
  const size_t inlined = arrow::is_binary_view_like(id) ? arrow::BinaryViewType::kInlineSize : 0;
  for (size_t i = 0; valid && i < texts.size(); ++i) texts[i] = {texts[i].data(), texts[i].size() * valid[i]};
  size_t size = 0;
  for (const Text text : texts) size += text.size() > inlined ? text.size() : 0;
  if (size > kMostTextBytes && !arrow::is_large_binary_like(id)) {
    if (texts.size() == 1)
      fail_data("One text has {} bytes, and the limit is 2 GB.", fmt::group_digits(size));
    const size_t half = texts.size() / 2;
    build_text(type, texts.first(half), valid, chunks);
    build_text(type, texts.subspan(half), valid ? valid + half : nullptr, chunks);
    return;
  }
  const Memory bitmap = to_bitmap(valid, texts.size());
  if (id == arrow::Type::FIXED_SIZE_BINARY) {
    const size_t width = type.arrow->byte_width();
    const Buffer<char> bytes(texts.size() * width, 0);
    for (size_t i = 0; i < texts.size(); ++i) std::ranges::copy(texts[i], &bytes[i * width]);
    chunks.push_back(make_array(type, texts.size(), {bitmap, bytes}));
    return;
  }
  const Buffer<char> bytes(size);
  const Memory positions = inlined > 0                       ? pack_views(texts, bytes.data())
                           : arrow::is_large_binary_like(id) ? pack_text<int64_t>(texts, bytes.data())
                                                             : pack_text<int32_t>(texts, bytes.data());
  chunks.push_back(make_array(type, texts.size(), {bitmap, positions, bytes}));
}

// `fetch(begin, count, room)` writes texts to the room, and returns their validity.
template <class Fetch>
Column text_column(const Type& type, size_t rows, Fetch fetch) {
  std::vector<arrow::ArrayVector> parts(rows / kTextChunkRows + 1);
  parallel_ranges(rows, kTextChunkRows, [&](size_t begin, size_t end) {
    const Buffer<Text> texts(end - begin);
    const Buffer<Bool> room(end - begin);
    const Bool* valid = fetch(begin, end - begin, Output{texts.data(), room.data()});
    build_text(type, texts, valid, parts[begin / kTextChunkRows]);
  });
  arrow::ArrayVector chunks;
  for (const auto& part : parts) chunks.insert(chunks.end(), part.begin(), part.end());
  return std::make_shared<arrow::ChunkedArray>(std::move(chunks), type.arrow);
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

Column take_opaque(const Column& column, const Selection& selection) {
  if (column->type()->id() == arrow::Type::EXTENSION) {
    return arrow::ExtensionType::WrapArray(column->type(), take(extension_storage(column), selection));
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
  const size_t rows = vector.size();
  const Values values = vector.values();
  if (type.is(Family::Null)) return null_column(type.arrow, rows);
  if (type.is(Family::Opaque)) {
    const Selection selection{Buffer<Index>(rows), values.valid != nullptr};
    for (size_t i = 0; i < rows; ++i) selection.rows[i] = values.has(i) ? values.as<Index>()[i] : kNoIndex;
    return take(type.levels, selection);
  }
  if (type.lane == Lane::Text) {
    return text_column(type, rows, [&](size_t begin, size_t count, Output room) {
      std::copy_n(values.as<Text>() + begin, count, room.as<Text>());
      return vector.values(begin).valid;
    });
  }
  const Memory data = type.is(Family::Bool) ? to_bits(values.as<Bool>(), rows) : vector.memory();
  return std::make_shared<arrow::ChunkedArray>(make_array(type, rows, {to_bitmap(values.valid, rows), data}));
}

Column take(const Column& column, const Selection& selection) {
  const size_t rows = selection.rows.size();
  if (column->length() == 0) return null_column(column->type(), rows);
  const Type type(column);
  if (type.is(Family::Opaque)) return take_opaque(column, selection);
  if (type.is(Family::Dictionary) && !shares_levels(column))
    return take(with_distinct_levels(column), selection);
  const Reader reader(column);
  auto fetch = [&](size_t begin, size_t count, Output room) {
    return reader.gather(selection.rows.data() + begin, count, selection.missing, room).valid;
  };
  if (type.lane == Lane::Text) return text_column(type, rows, fetch);
  const Vector taken(type.storage, rows);
  const bool nullable = reader.nullable() || selection.missing;
  if (type.is(Family::Null, Family::Bool) || !nullable) {
    parallel_ranges(rows, kMorselRows, [&](size_t begin, size_t end) {
      fetch(begin, end - begin, {taken.at(begin), nullable ? taken.valid() + begin : nullptr});
    });
    return to_column(taken, type);
  }
  const Buffer<uint8_t> bitmap((rows + 7) / 8);
  parallel_ranges(rows, kMorselRows, [&](size_t begin, size_t end) {
    const Buffer<Bool> valid(end - begin);
    pack_bits(fetch(begin, end - begin, {taken.at(begin), valid.data()}), end - begin, &bitmap[begin / 8]);
  });
  return std::make_shared<arrow::ChunkedArray>(make_array(type, rows, {bitmap, taken.memory()}));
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
