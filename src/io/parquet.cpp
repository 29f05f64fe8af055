#include <arrow/io/memory.h>
#include <arrow/table.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/arrow/writer.h>

#include "core/errors.h"
#include "core/threads.h"
#include "io/readers_writers.h"

namespace shoal::io {
namespace {

// Parquet stores a nested column as one column per leaf.
std::vector<int> leaves_of(const parquet::arrow::SchemaField& field) {
  if (field.is_leaf()) return {field.column_index};
  std::vector<int> leaves;
  for (const auto& child : field.children) {
    for (const int leaf : leaves_of(child)) leaves.push_back(leaf);
  }
  return leaves;
}

std::unique_ptr<parquet::arrow::FileReader> open_reader(const Source& source) {
  parquet::ReaderProperties file_properties;
  file_properties.set_page_checksum_verification(true);
  parquet::ArrowReaderProperties properties;
  properties.set_pre_buffer(false);  // the bytes are at hand, and its cache is not safe across threads
  parquet::arrow::FileReaderBuilder builder;
  check(builder.Open(std::make_shared<arrow::io::BufferReader>(source.bytes), file_properties));
  return unwrap(builder.properties(properties)->Build());
}

}  // namespace

std::shared_ptr<arrow::Table> read_parquet(const Source& source, const ReadOptions& options) {
  const auto reader = open_reader(source);
  std::shared_ptr<arrow::Schema> schema;
  check(reader->GetSchema(&schema));
  const std::vector<int> wanted = wanted_fields(source, *schema, options);
  const size_t groups = reader->num_row_groups();

  std::vector<std::shared_ptr<arrow::ChunkedArray>> pieces(wanted.size() * groups);
  parallel_for(pieces.size(), [&](size_t piece) {
    const auto leaves = leaves_of(reader->manifest().schema_fields[wanted[piece / groups]]);
    pieces[piece] = unwrap(reader->ReadRowGroup(static_cast<int>(piece % groups), leaves))->column(0);
  });

  arrow::FieldVector fields;
  arrow::ChunkedArrayVector columns;
  for (size_t column = 0; column < wanted.size(); ++column) {
    arrow::ArrayVector chunks;
    for (const auto& piece : std::span(pieces).subspan(column * groups, groups)) {
      chunks.insert(chunks.end(), piece->chunks().begin(), piece->chunks().end());
    }
    fields.push_back(schema->field(wanted[column]));
    columns.push_back(unwrap(arrow::ChunkedArray::Make(chunks, fields.back()->type())));
  }
  // Some writers leave the file's own row count at zero, so the row groups are asked.
  int64_t rows = 0;
  for (int group = 0; group < reader->num_row_groups(); ++group) {
    rows += reader->parquet_reader()->metadata()->RowGroup(group)->num_rows();
  }
  const auto table = arrow::Table::Make(arrow::schema(fields, schema->metadata()), columns, rows);
  check(table->Validate());
  return table;
}

void write_parquet(const arrow::Table& table, const Output& output, Compression compression) {
  const auto properties = parquet::WriterProperties::Builder().compression(compression)->build();
  // The stored Arrow schema brings back time zones, dictionaries and durations.
  const auto arrow_properties = parquet::ArrowWriterProperties::Builder().store_schema()->build();
  check(parquet::arrow::WriteTable(table, arrow::default_memory_pool(), output,
                                   parquet::DEFAULT_MAX_ROW_GROUP_LENGTH, properties, arrow_properties));
}

}  // namespace shoal::io
