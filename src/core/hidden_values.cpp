#include "core/hidden_values.h"

#include <cstring>
#include <numeric>

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/extension_type.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <arrow/type_traits.h>
#include <arrow/util/byte_size.h>

#include "core/bits.h"
#include "core/column.h"
#include "core/dictionary.h"
#include "core/errors.h"
#include "core/text_builder.h"
#include "core/threads.h"

namespace shoal {
namespace {

Column column_of(const Array& array) { return std::make_shared<arrow::ChunkedArray>(array); }

// Arrow counts neither single bits, nor the bytes that views refer to.
bool uses_all_its_memory(const Array& array) {
  const arrow::Type::type id = array->type_id();
  if (id == arrow::Type::BOOL || arrow::is_binary_view_like(id) || arrow::is_list_view(id)) return false;
  return array->null_count() == 0 && array->offset() == 0 &&
         arrow::util::ReferencedBufferSize(*array).ValueOr(-1) == arrow::util::TotalBufferSize(*array);
}

Column copied_values(const Column& column) {
  const Type type(column);
  const Reader reader(column);
  if (type.lane == Lane::Text) {
    auto fetch = [&](size_t at, size_t count, Output room) { return reader.stored(at, count, room); };
    return fetch_text(type, reader.size(), fetch, reader.size() + 1);
  }
  const Vector copy = reader.copied();
  const Values values = copy.values();
  for (size_t row = 0; values.valid && row < copy.size(); ++row) {
    if (!values.has(row)) std::memset(copy.at(row), 0, copy.width());
  }
  return to_column(copy, type);
}

// Taking all rows leaves the children only those that are used, except in a list of views.
Array copied_nesting(const Column& column) {
  const Selection all{.rows = Buffer<Index>(column->length()), .ascends = true};
  std::iota(all.rows.begin(), all.rows.end(), 0);
  return in_one_piece(arrow::is_list_view(column->type()->id()) ? take_by_building(column, all)
                                                                : take(column, all));
}

Array clean_array(const Array& array) {
  const Column column = column_of(array);
  if (array->type_id() == arrow::Type::NA) return array;
  const bool is_tight = uses_all_its_memory(array);
  if (moves_as_values(column)) return is_tight ? array : in_one_piece(copied_values(column));
  const auto data = (is_tight ? array : copied_nesting(column))->data()->Copy();
  for (auto& child : data->child_data)
    child = in_one_piece(without_hidden_values(column_of(arrow::MakeArray(child))))->data();
  return arrow::MakeArray(data);
}

Buffer<Index> used_levels(const Reader& codes, size_t levels) {
  const Buffer<Bool> is_used(levels, 0);
  Block block;
  for_blocks(0, codes.size(), [&, flags = is_used.data()](size_t at, size_t count) {
    const Values values = codes.read(at, count, block.room());
    for (size_t i = 0; i < count; ++i) {
      if (values.has(i)) flags[values.as<Int>()[i]] = 1;
    }
  });
  return positions_of(is_used.data(), levels);
}

// For chunks that share their levels, which keep their order.
Column clean_dictionary(const Column& column) {
  const Type type(column);
  const Buffer<Index> new_codes(type.levels->length());
  std::iota(new_codes.begin(), new_codes.end(), 0);
  Column levels = type.levels;
  if (!type.is_ordered_dictionary()) {
    const Buffer<Index> used = used_levels(Reader(column), new_codes.size());
    for (size_t code = 0; code < used.size(); ++code) new_codes[used[code]] = code;
    if (used.size() < new_codes.size()) levels = take(levels, {.rows = used, .ascends = true});
  }
  return recoded(column, new_codes,
                 Type(column->type(), column_of(in_one_piece(without_hidden_values(levels)))));
}

}  // namespace

Column without_hidden_values(const Column& column) {
  const DataType& type = column->type();
  if (column->num_chunks() == 0) return column;
  if (type->id() == arrow::Type::EXTENSION)
    return arrow::ExtensionType::WrapArray(type, without_hidden_values(extension_storage(column)));
  const bool is_dictionary = type->id() == arrow::Type::DICTIONARY;
  if (is_dictionary && shares_levels(column)) return clean_dictionary(column);
  arrow::ArrayVector chunks = column->chunks();
  parallel_for(chunks.size(), [&](size_t index) {
    Array& chunk = chunks[index];
    chunk = is_dictionary ? in_one_piece(clean_dictionary(column_of(chunk))) : clean_array(chunk);
  });
  return std::make_shared<arrow::ChunkedArray>(std::move(chunks), type);
}

std::shared_ptr<arrow::Table> without_hidden_values(const arrow::Table& table) {
  arrow::ChunkedArrayVector columns = table.columns();
  std::shared_ptr<arrow::Table> in_batches;
  for (int index = 0; index < table.num_columns(); ++index) {
    // A batch stores all the text behind its views, so their chunks must end where the other columns' do.
    if (arrow::is_binary_view_like(columns[index]->type()->id())) {
      if (!in_batches) in_batches = unwrap(arrow::TableBatchReader(table).ToTable());
      columns[index] = in_batches->column(index);
    }
    columns[index] = without_hidden_values(columns[index]);
  }
  return arrow::Table::Make(table.schema(), std::move(columns), table.num_rows());
}

}  // namespace shoal
