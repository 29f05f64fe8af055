// Frames as Arrow streams that are as small as can be had cheaply, since disks and networks are slow.

#include <numeric>

#include <arrow/array/array_dict.h>
#include <arrow/table.h>
#include <arrow/type_traits.h>
#include <arrow/util/key_value_metadata.h>

#include "core/errors.h"
#include "core/reader.h"
#include "core/simd.h"
#include "stages/parcel.h"

namespace shoal {
namespace {

// A slice points to the bytes of other rows.
Column compacted(const Column& column) {
  const Type type(column->type());
  if (arrow::is_binary_view_like(column->type()->id())) {
    const Buffer<Index> rows(column->length());
    std::iota(rows.begin(), rows.end(), 0);
    return take(column, {.rows = rows, .ascends = true});
  }
  // An ordered dictionary's levels mean something even where no row has them.
  if (!type.is(Family::Dictionary) || type.is_ordered_dictionary()) return column;
  constexpr int64_t kFewLevels = 1000;
  arrow::ArrayVector chunks = column->chunks();
  for (auto& chunk : chunks) {
    const auto& coded = static_cast<const arrow::DictionaryArray&>(*chunk);
    if (coded.dictionary()->length() > std::max(kFewLevels, chunk->length()))
      chunk = coded.Compact().ValueOr(chunk);
  }
  return std::make_shared<arrow::ChunkedArray>(std::move(chunks), column->type());
}

template <class From, class To>
Column shifted(const Column& column, uint64_t shift, const DataType& type) {
  const Reader reader(column);
  const Vector result(Type(type).storage, reader.size());
  Block block;
  for_blocks(0, reader.size(), [&](size_t at, size_t count) {
    const Values values = reader.stored(at, count, block.room());
    vectorized([=, from = values.as<From>(), to = result.data<To>() + at] {
      for (size_t i = 0; i < count; ++i) to[i] = static_cast<To>(from[i] + shift);
    });
    if (values.valid) std::copy_n(values.valid, count, result.valid() + at);
  });
  return to_column(result, type);
}

// The least value of an int64 column, if counting from there fits 32 bits, as it does for most keys and
// ordinals.
std::optional<Int> narrow_origin(const Column& column) {
  if (column->type()->id() != arrow::Type::INT64) return std::nullopt;
  const auto [least, most] = Reader(column).bounds();
  return least <= most && Wide{most} - least <= UINT32_MAX ? std::optional(least) : std::nullopt;
}

}  // namespace

// The last column holds the ordinals, or else nulls, which keep the row count where there is no other. The
// schema's metadata has the origin of each narrowed column, by its position.
Bytes packed(const Frame& frame) {
  const auto table = to_arrow(frame);
  arrow::FieldVector fields = table->fields();
  arrow::ChunkedArrayVector columns = table->columns();
  columns.push_back(frame.ordinals() ? frame.ordinals() : null_column(arrow::null(), frame.rows()));
  fields.push_back(arrow::field("", columns.back()->type()));
  const auto origins = std::make_shared<arrow::KeyValueMetadata>();
  for (size_t index = 0; index < columns.size(); ++index) {
    const std::optional<Int> origin = narrow_origin(columns[index]);
    columns[index] =
        origin ? shifted<uint64_t, uint32_t>(columns[index], -static_cast<uint64_t>(*origin), arrow::uint32())
               : compacted(columns[index]);
    fields[index] = fields[index]->WithType(columns[index]->type());
    if (origin) origins->Append(std::to_string(index), std::to_string(*origin));
  }
  return to_stream(
      *arrow::Table::Make(arrow::schema(std::move(fields), origins), std::move(columns), table->num_rows()));
}

Frame unpacked(const Bytes& bytes) {
  const auto table = from_stream(bytes);
  NamedColumns columns;
  for (int index = 0; index < table->num_columns(); ++index)
    columns.push_back({table->field(index)->name(), table->column(index), table->field(index)->metadata()});
  const auto& origins = table->schema()->metadata();
  for (int64_t entry = 0; origins && entry < origins->size(); ++entry) {
    Column& column = columns[std::stoul(origins->key(entry))].column;
    column = shifted<uint32_t, uint64_t>(column, std::stoll(origins->value(entry)), arrow::int64());
  }
  const Column last = columns.back().column;
  columns.pop_back();
  return Frame(std::move(columns), table->num_rows())
      .with_ordinals(last->type()->id() == arrow::Type::NA ? nullptr : last);
}

}  // namespace shoal
