#include <algorithm>
#include <limits>
#include <span>

#include <arrow/io/memory.h>
#include <arrow/table.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/arrow/writer.h>
#include <parquet/column_reader.h>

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

std::unique_ptr<parquet::arrow::FileReader> open_reader(const Source& source,
                                                        arrow::TimeUnit::type int96_unit) {
  parquet::ReaderProperties file_properties;
  file_properties.set_page_checksum_verification(true);
  parquet::ArrowReaderProperties properties;
  properties.set_pre_buffer(false);  // the bytes are at hand, and its cache is not safe across threads
  properties.set_coerce_int96_timestamp_unit(int96_unit);
  parquet::arrow::FileReaderBuilder builder;
  check(builder.Open(std::make_shared<arrow::io::BufferReader>(source.bytes), file_properties));
  return unwrap(builder.properties(properties)->Build());
}

// How many days from 1970 the farthest time lies, if the leaf holds times of 96 bits, as Spark writes them.
int64_t farthest_int96_day(parquet::ParquetFileReader& file, int leaf) {
  if (file.metadata()->schema()->Column(leaf)->physical_type() != parquet::Type::INT96) return 0;
  int64_t farthest = 0;
  constexpr int64_t kBatch = 1024;
  std::vector<int16_t> definitions(kBatch);
  std::vector<int16_t> repetitions(kBatch);
  std::vector<parquet::Int96> times(kBatch);
  for (int group = 0; group < file.metadata()->num_row_groups(); ++group) {
    const auto column = std::static_pointer_cast<parquet::Int96Reader>(file.RowGroup(group)->Column(leaf));
    for (int64_t count = 0;
         column->ReadBatch(kBatch, definitions.data(), repetitions.data(), times.data(), &count) > 0;) {
      for (const parquet::Int96& time : std::span(times).first(count)) {
        farthest = std::max(farthest, std::abs(time.value[2] - parquet::kJulianToUnixEpochDays));
      }
    }
  }
  return farthest;
}

// Arrow lets such a time wrap if nanoseconds cannot hold it, as with 9999-12-31.
bool needs_microseconds(parquet::arrow::FileReader& reader, const std::vector<int>& wanted,
                        const Source& source, const ReadOptions& options) {
  int64_t farthest = 0;
  for (const int field : wanted) {
    for (const int leaf : leaves_of(reader.manifest().schema_fields[field])) {
      farthest = std::max(farthest, farthest_int96_day(*reader.parquet_reader(), leaf));
    }
  }
  constexpr int64_t kMost = std::numeric_limits<int64_t>::max();
  if (farthest < kMost / parquet::kNanosecondsPerDay) return false;
  warn(options,
       fmt::format("{}: Times are read in microseconds, since some lie outside the years 1678 to 2261.{}",
                   source.name,
                   farthest < kMost / parquet::kMicrosecondsPerDay
                       ? ""
                       : " Some lie beyond microseconds too, and are wrong."));
  return true;
}

}  // namespace

std::shared_ptr<arrow::Table> read_parquet(const Source& source, const ReadOptions& options) try {
  auto reader = open_reader(source, arrow::TimeUnit::NANO);
  std::shared_ptr<arrow::Schema> schema;
  check(reader->GetSchema(&schema));
  const std::vector<int> wanted = wanted_fields(source, *schema, options);
  if (needs_microseconds(*reader, wanted, source, options)) {
    reader = open_reader(source, arrow::TimeUnit::MICRO);
    check(reader->GetSchema(&schema));
  }
  const size_t groups = reader->num_row_groups();

  std::vector<std::shared_ptr<arrow::ChunkedArray>> pieces(wanted.size() * groups);
  parallel_for(pieces.size(), [&](size_t piece) {
    const auto& field = reader->manifest().schema_fields[wanted[piece / groups]];
    pieces[piece] =
        unwrap(reader->ReadRowGroup(static_cast<int>(piece % groups), leaves_of(field)))->column(0);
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
} catch (const parquet::ParquetException& error) {
  fail_data("{}", error.what());
}

void write_parquet(const arrow::Table& table, const Output& output, Compression compression) {
  const auto properties = parquet::WriterProperties::Builder().compression(compression)->build();
  // The stored Arrow schema brings back time zones, dictionaries and durations.
  const auto arrow_properties = parquet::ArrowWriterProperties::Builder().store_schema()->build();
  check(parquet::arrow::WriteTable(table, arrow::default_memory_pool(), output,
                                   parquet::DEFAULT_MAX_ROW_GROUP_LENGTH, properties, arrow_properties));
}

}  // namespace shoal::io
