#include "io/parquet/encode.h"

#include <unordered_set>

#include <arrow/array/array_binary.h>
#include <arrow/buffer_builder.h>
#include <arrow/chunked_array.h>
#include <arrow/io/memory.h>
#include <arrow/util/byte_size.h>
#include <arrow/util/compression.h>
#include <parquet/arrow/schema.h>
#include <parquet/arrow/writer.h>
#include <parquet/column_page.h>
#include <parquet/column_writer.h>
#include <parquet/file_writer.h>
#include <parquet/statistics.h>

#include "core/array.h"
#include "core/errors.h"
#include "io/parquet/runs.h"

namespace shoal::io {
namespace {

constexpr int64_t kPageRows = 1 << 15;

using Properties = std::shared_ptr<parquet::WriterProperties>;

std::unique_ptr<parquet::arrow::FileWriter> open_file(const arrow::Schema& schema,
                                                      const std::shared_ptr<arrow::io::OutputStream>& output,
                                                      const Properties& properties) {
  // The stored Arrow schema brings back time zones, dictionaries and durations.
  const auto arrow_properties = parquet::ArrowWriterProperties::Builder().store_schema()->build();
  return unwrap(parquet::arrow::FileWriter::Open(schema, arrow::default_memory_pool(), output, properties,
                                                 arrow_properties));
}

bool has_plain_values(const arrow::DataType& type) {
  return arrow::is_primitive(type.id()) && type.byte_width() > 0;
}

// The bytes of values spread over the column, without the nulls. Empty unless it holds numbers or plain text.
std::vector<std::string_view> sample_of(const arrow::ChunkedArray& column) {
  constexpr int64_t kSample = 1024;
  const bool is_text = arrow::is_binary_like(column.type()->id());
  if (!is_text && !has_plain_values(*column.type())) return {};
  const size_t width = column.type()->byte_width();
  const int64_t step = (column.length() / kSample) | 1;
  std::vector<std::string_view> sample;
  int64_t row = 0;
  for (const Array& chunk : column.chunks()) {
    for (; row < chunk->length(); row += step) {
      if (chunk->IsNull(row)) continue;
      sample.push_back(
          is_text ? static_cast<const arrow::BinaryArray&>(*chunk).GetView(row)
                  : std::string_view(chunk->data()->GetValues<char>(1, 0) + (chunk->offset() + row) * width,
                                     width));
    }
    row -= chunk->length();
  }
  return sample;
}

// Among 1,024 values drawn from 16,000, one in 32 is a repeat. Larger dictionaries leave the cache.
bool dictionary_helps(const std::vector<std::string_view>& sample) {
  const std::unordered_set<std::string_view> distinct(sample.begin(), sample.end());
  return (sample.size() - distinct.size()) * 32 >= sample.size();
}

// Measurements with all their digits do not shrink.
bool snappy_helps(const arrow::ChunkedArray& column) {
  if (!has_plain_values(*column.type())) return true;
  constexpr int64_t kSampleRows = 2048;
  const Array sample = column.Slice(column.length() / 2, kSampleRows)->chunk(0);
  if (sample->length() == 0) return true;
  const int64_t width = column.type()->byte_width();
  const int64_t size = sample->length() * width;
  const uint8_t* const bytes = sample->data()->GetValues<uint8_t>(1, sample->offset() * width);
  const auto codec = unwrap(arrow::util::Codec::Create(Compression::SNAPPY));
  std::vector<uint8_t> packed(codec->MaxCompressedLen(size, bytes));
  return sample->null_count() > 0 ||
         unwrap(codec->Compress(size, bytes, std::ssize(packed), packed.data())) < size - size / 8;
}

// Numbers without nulls are stored as they are, behind one run of levels. Arrow would take twice as long,
// making a level for each and copying them four times.
template <class Stored>
EncodedColumn encode_plain(const std::shared_ptr<arrow::Field>& field, const arrow::ChunkedArray& column,
                           const Properties& properties,
                           const std::shared_ptr<arrow::io::BufferOutputStream>& output) {
  using Value = typename Stored::c_type;
  std::shared_ptr<parquet::SchemaDescriptor> schema;
  const arrow::Schema fields({field});
  check(parquet::arrow::ToParquetSchema(&fields, *properties, &schema));
  const auto footer = parquet::FileMetaDataBuilder::Make(schema.get(), properties);
  parquet::RowGroupMetaDataBuilder* const group = footer->AppendRowGroup();
  parquet::ColumnChunkMetaDataBuilder* const chunk = group->NextColumnChunk();
  // Offset zero would mean none.
  check(output->Write(parquet::kParquetMagic, sizeof(parquet::kParquetMagic)));
  const auto pages =
      parquet::PageWriter::Open(output, properties->compression(schema->Column(0)->path()), chunk);
  const auto statistics = parquet::MakeStatistics<Stored>(schema->Column(0));
  const std::shared_ptr<arrow::ResizableBuffer> packed = unwrap(arrow::AllocateResizableBuffer(0));
  arrow::BufferBuilder page;
  for (int64_t row = 0; row < column.length(); row += kPageRows) {
    const Column rows = column.Slice(row, kPageRows);
    page.Rewind(0);
    if (field->nullable()) {
      const std::string levels = run_of_ones(rows->length());
      const auto size = static_cast<uint32_t>(levels.size());
      check(page.Append(&size, sizeof(size)));
      check(page.Append(levels));
    }
    for (const Array& values : rows->chunks()) {
      if (values->length() == 0) continue;
      check(page.Append(values->data()->GetValues<Value>(1), values->length() * sizeof(Value)));
      statistics->Update(values->data()->GetValues<Value>(1), values->length(), 0);
    }
    const auto bytes = std::make_shared<arrow::Buffer>(page.data(), page.length());
    if (pages->has_compressor()) pages->Compress(*bytes, packed.get());
    using parquet::Encoding;
    pages->WriteDataPage(parquet::DataPageV1(pages->has_compressor() ? packed : bytes,
                                             static_cast<int32_t>(rows->length()), Encoding::PLAIN,
                                             Encoding::RLE, Encoding::RLE, bytes->size()));
  }
  chunk->SetStatistics(statistics->Encode());
  pages->Close(false, false);
  group->set_num_rows(column.length());
  group->Finish(unwrap(output->Tell()));
  return {unwrap(output->Finish()), footer->Finish()};
}

}  // namespace

EncodedColumn encode_column(const std::shared_ptr<arrow::Field>& field, const Column& column,
                            std::optional<Compression> compression) {
  const bool has_dictionary = dictionary_helps(sample_of(*column));
  parquet::WriterProperties::Builder properties;
  properties.compression(compression.value_or(
      has_dictionary || snappy_helps(*column) ? Compression::SNAPPY : Compression::UNCOMPRESSED));
  properties.disable_write_page_index()->max_rows_per_page(kPageRows)->write_batch_size(kPageRows / 8);
  if (!has_dictionary) properties.disable_dictionary();
  constexpr int64_t kHeaders = 1 << 14;
  const auto output = unwrap(arrow::io::BufferOutputStream::Create(
      arrow::util::ReferencedBufferSize(*column).ValueOr(0) + kHeaders));
  if (!has_dictionary && column->null_count() == 0) {
    auto plain = [&]<class Stored>(Stored /*type*/) {
      return encode_plain<Stored>(field, *column, properties.build(), output);
    };
    switch (field->type()->id()) {
      case arrow::Type::INT32:
      case arrow::Type::DATE32: return plain(parquet::Int32Type());
      case arrow::Type::INT64: return plain(parquet::Int64Type());
      case arrow::Type::FLOAT: return plain(parquet::FloatType());
      case arrow::Type::DOUBLE: return plain(parquet::DoubleType());
      default: break;
    }
  }
  const auto file = open_file(arrow::Schema({field}), output, properties.build());
  check(file->NewRowGroup());
  check(file->WriteColumnChunk(column));
  check(file->Close());
  return {unwrap(output->Finish()), file->metadata()};
}

std::shared_ptr<parquet::FileMetaData> empty_footer(const arrow::Schema& schema) {
  const auto file = open_file(schema, std::make_shared<arrow::io::MockOutputStream>(),
                              parquet::default_writer_properties());
  check(file->Close());
  return file->metadata();
}

}  // namespace shoal::io
