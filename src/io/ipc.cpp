#include <cstring>

#include <arrow/array/array_base.h>
#include <arrow/device.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/table.h>

#include "core/column.h"
#include "core/errors.h"
#include "core/threads.h"
#include "io/readers_writers.h"

namespace shoal::io {
namespace {

// This format stores what lies under a null, which may be a value from a row that the result left out.
Column with_blank_nulls(const Column& column) {
  const Type type(column);
  if (column->null_count() == 0 || type.lane == Lane::Text || !moves_as_values(column)) return column;
  const Reader reader(column);
  const Vector blanked(type.storage, reader.size());
  Block block;
  for_blocks(0, reader.size(), [&](size_t at, size_t count) {
    const Values values = reader.stored(at, count, block.room());
    blanked.write(at, count, values, type.storage);
    for (size_t i = 0; i < count; ++i) {
      if (!values.has(i)) std::memset(blanked.at(at + i), 0, blanked.width());
    }
  });
  return to_column(blanked, type);
}

}  // namespace

std::shared_ptr<arrow::Table> read_ipc(const Source& source, const ReadOptions& options) {
  const bool is_stream = format_of_content(source.text()) == Format::ArrowStream;
  const auto input = std::make_shared<arrow::io::BufferReader>(source.bytes);
  auto settings = arrow::ipc::IpcReadOptions::Defaults();
  settings.use_threads = false;
  auto open_stream = [&] {
    check(input->Seek(0));
    return unwrap(arrow::ipc::RecordBatchStreamReader::Open(input, settings));
  };
  auto open_file = [&] { return unwrap(arrow::ipc::RecordBatchFileReader::Open(input, settings)); };

  settings.included_fields =
      wanted_fields(source, is_stream ? *open_stream()->schema() : *open_file()->schema(), options);
  const auto mapped = unwrap(is_stream ? open_stream()->ToTable() : open_file()->ToTable());
  // To Arrow, including no field means including all.
  if (settings.included_fields.empty()) return unwrap(mapped->SelectColumns({}));

  // The arrays point into the file, which another program may change, and nothing has checked them yet.
  arrow::ChunkedArrayVector columns(mapped->num_columns());
  parallel_for(columns.size(), [&](size_t index) {
    const auto& column = mapped->columns()[index];
    arrow::ArrayVector chunks = column->chunks();
    for (auto& chunk : chunks) {
      check(chunk->ValidateFull());
      chunk = unwrap(chunk->CopyTo(arrow::default_cpu_memory_manager()));
    }
    columns[index] = std::make_shared<arrow::ChunkedArray>(chunks, column->type());
  });
  const auto table = arrow::Table::Make(mapped->schema(), columns, mapped->num_rows());
  check(table->Validate());
  return table;
}

void write_ipc(const arrow::Table& table, const Output& output, Format format) {
  auto settings = arrow::ipc::IpcWriteOptions::Defaults();
  settings.unify_dictionaries = true;  // a file holds one dictionary per column
  const auto writer =
      unwrap(format == Format::ArrowStream ? arrow::ipc::MakeStreamWriter(output, table.schema(), settings)
                                           : arrow::ipc::MakeFileWriter(output, table.schema(), settings));
  arrow::ChunkedArrayVector columns = table.columns();
  for (Column& column : columns) column = with_blank_nulls(column);
  check(writer->WriteTable(*arrow::Table::Make(table.schema(), columns, table.num_rows())));
  check(writer->Close());
}

}  // namespace shoal::io
