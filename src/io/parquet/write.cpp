#include <algorithm>

#include <arrow/io/memory.h>
#include <arrow/table.h>
#include <arrow/util/byte_size.h>
#include <parquet/arrow/writer.h>
#include <parquet/file_writer.h>
#include <parquet/size_statistics.h>
#include <parquet/statistics.h>

#include "core/dictionary.h"
#include "core/errors.h"
#include "core/hidden_values.h"
#include "core/threads.h"
#include "core/views.h"
#include "io/formats.h"
#include "io/parquet/encode.h"

namespace shoal::io {
namespace {

constexpr int64_t kGroupRows = 1 << 19;
constexpr int64_t kGroupBytes = 16 << 20;

// Describes a leaf that was encoded elsewhere, and now lies `shift` bytes further on.
void describe(const parquet::ColumnChunkMetaData& leaf, int64_t shift,
              parquet::ColumnChunkMetaDataBuilder& builder) {
  if (const auto statistics = leaf.encoded_statistics()) builder.SetStatistics(*statistics);
  if (const auto sizes = leaf.size_statistics()) builder.SetSizeStatistics(*sizes);
  std::map<parquet::Encoding::type, int32_t> dictionary_pages;
  std::map<parquet::Encoding::type, int32_t> data_pages;
  for (const parquet::PageEncodingStats& pages : leaf.encoding_stats()) {
    (pages.page_type == parquet::PageType::DICTIONARY_PAGE ? dictionary_pages : data_pages)[pages.encoding] +=
        pages.count;
  }
  const bool has_dictionary = leaf.has_dictionary_page();
  builder.Finish(leaf.num_values(), has_dictionary ? leaf.dictionary_page_offset() + shift : 0, -1,
                 leaf.data_page_offset() + shift, leaf.total_compressed_size(),
                 leaf.total_uncompressed_size(), has_dictionary, has_dictionary && data_pages.size() > 1,
                 dictionary_pages, data_pages);
}

// Arrow's writer encodes on one thread, or on a pool of its own. So each column of each row group is encoded
// apart, and the file is put together here.
class ParquetWriter final : public FormatWriter {
 public:
  ParquetWriter(OutputStream& output, const arrow::Schema& schema, std::optional<Compression> compression)
      : output_(output),
        schema_(without_inner_views(schema)),
        compression_(compression),
        footer_(empty_footer(*schema_)) {
    check(output_.Write(parquet::kParquetMagic, sizeof(parquet::kParquetMagic)));
  }

  void append(const arrow::Table& table) override {
    if (table.num_rows() == 0) return;
    arrow::ChunkedArrayVector columns = table.columns();
    // Of the values that no row has, this format stores only levels.
    for (Column& column : columns) {
      if (holds_dictionary(*column->type())) column = without_hidden_values(column);
    }
    add_to_groups(
        *without_inner_views(*arrow::Table::Make(table.schema(), std::move(columns), table.num_rows())));
  }

  void finish() override {
    if (!open_.empty()) close_group();
    while (!closed_.empty() || !encoded_.empty()) advance();
    parquet::WriteFileMetaData(*footer_, &output_);
  }

 private:
  struct Group {
    TablePointer rows;
    int64_t count;
    std::vector<EncodedColumn> columns;
  };

  void add_to_groups(const arrow::Table& table) {
    const int64_t bytes =
        arrow::util::ReferencedBufferSize(table).ValueOr(arrow::util::TotalBufferSize(table));
    const double row_bytes =
        std::max(1.0, static_cast<double>(bytes) / static_cast<double>(table.num_rows()));
    // A wide table's row groups grow, or else its footer would.
    const double most_bytes =
        static_cast<double>(std::max<int64_t>(kGroupBytes, int64_t{table.num_columns()} << 16));
    for (int64_t row = 0; row < table.num_rows();) {
      const auto room =
          std::min(kGroupRows - open_rows_, static_cast<int64_t>((most_bytes - open_bytes_) / row_bytes) + 1);
      open_.push_back(table.Slice(row, room));
      const int64_t rows = std::min(room, table.num_rows() - row);
      row += rows;
      open_rows_ += rows;
      open_bytes_ += static_cast<double>(rows) * row_bytes;
      if (open_rows_ >= kGroupRows || open_bytes_ >= most_bytes) close_group();
      // Enough to keep the threads busy, and no more, since it waits in memory.
      const size_t workers = threads();
      if (closed_.size() >= workers || closed_.size() * schema_->num_fields() >= 8 * workers) advance();
    }
    // The last rows would keep a large table alive.
    if (!open_.empty() && arrow::util::TotalBufferSize(table) > 2 * kGroupBytes) close_group();
    if (!closed_.empty()) advance();
  }

  void close_group() {
    closed_.push_back({concatenated(std::exchange(open_, {}), schema_), std::exchange(open_rows_, 0),
                       std::vector<EncodedColumn>(schema_->num_fields())});
    open_bytes_ = 0;
  }

  // Encodes the closed row groups, while one thread writes those that were encoded before.
  void advance() {
    const size_t columns = schema_->num_fields();
    parallel_for(1 + closed_.size() * columns, [&](size_t task) {
      if (task == 0) {
        for (const Group& group : encoded_) write(group);
        return;
      }
      Group& group = closed_[(task - 1) / columns];
      const auto column = static_cast<int>((task - 1) % columns);
      group.columns[column] = encode_column(schema_->field(column), group.rows->column(column), compression_);
    });
    for (Group& group : closed_) group.rows.reset();
    encoded_ = std::exchange(closed_, {});
  }

  void write(const Group& group) {
    parquet::WriterProperties::Builder properties;
    int leaves = 0;
    for (const EncodedColumn& column : group.columns) {
      for (int leaf = 0; leaf < column.footer->num_columns(); ++leaf) {
        properties.compression(footer_->schema()->Column(leaves++)->path(),
                               column.footer->RowGroup(0)->ColumnChunk(leaf)->compression());
      }
    }
    const auto footer = parquet::FileMetaDataBuilder::Make(footer_->schema(), properties.build());
    parquet::RowGroupMetaDataBuilder& builder = *footer->AppendRowGroup();
    builder.set_num_rows(group.count);
    int64_t bytes = 0;
    for (const EncodedColumn& column : group.columns) {
      const auto described = column.footer->RowGroup(0);
      for (int index = 0; index < described->num_columns(); ++index) {
        const auto leaf = described->ColumnChunk(index);
        const int64_t start =
            leaf->has_dictionary_page() ? leaf->dictionary_page_offset() : leaf->data_page_offset();
        describe(*leaf, position_ - start, *builder.NextColumnChunk());
        check(output_.Write(column.bytes->data() + start, leaf->total_compressed_size()));
        position_ += leaf->total_compressed_size();
        bytes += leaf->total_uncompressed_size();
      }
    }
    builder.Finish(bytes);
    footer_->AppendRowGroups(*footer->Finish());
  }

  OutputStream& output_;
  std::shared_ptr<arrow::Schema> schema_;
  std::optional<Compression> compression_;
  std::shared_ptr<parquet::FileMetaData> footer_;
  int64_t position_ = sizeof(parquet::kParquetMagic);
  std::vector<TablePointer> open_;  // the rows of a group that has room
  int64_t open_rows_ = 0;
  double open_bytes_ = 0;
  std::vector<Group> closed_;
  std::vector<Group> encoded_;
};

}  // namespace

std::unique_ptr<FormatWriter> parquet_writer(OutputStream& output,
                                             const std::shared_ptr<arrow::Schema>& schema,
                                             std::optional<Compression> compression) {
  return std::make_unique<ParquetWriter>(output, *schema, compression);
}

}  // namespace shoal::io
