#include <algorithm>
#include <set>

#include <arrow/io/memory.h>
#include <arrow/table.h>
#include <arrow/type_traits.h>
#include <parquet/column_reader.h>
#include <parquet/size_statistics.h>
#include <parquet/statistics.h>

#include "core/column.h"
#include "core/errors.h"
#include "core/threads.h"
#include "io/formats.h"
#include "io/parquet/cursor.h"

namespace shoal::io {
namespace {

using File = std::shared_ptr<parquet::arrow::FileReader>;

// Parquet's classes throw, where Arrow's return a status.
template <class Work>
auto blaming_parquet(Input& input, const Work& work) {
  return blaming(input, [&](const Source& source) {
    try {
      return work(source);
    } catch (const parquet::ParquetException& error) {
      fail_data("{}", error.what());
    }
  });
}

// The mean length of a leaf's first values. Encodings hide it from the footer.
double mean_text_bytes(parquet::ParquetFileReader& file, int group, int leaf) {
  constexpr int64_t kSample = 1024;
  std::vector<int16_t> definitions(kSample);
  std::vector<int16_t> repetitions(kSample);
  std::vector<parquet::ByteArray> values(kSample);
  int64_t count = 0;
  std::static_pointer_cast<parquet::ByteArrayReader>(file.RowGroup(group)->Column(leaf))
      ->ReadBatch(kSample, definitions.data(), repetitions.data(), values.data(), &count);
  double bytes = 0;
  for (const parquet::ByteArray& value : std::span(values).first(count)) bytes += value.len;
  return count == 0 ? 0 : bytes / static_cast<double>(count);
}

// Arrow fails on the nulls of a list of fixed size, or of what holds it, unless it reads it as a plain list.
bool may_hold_null_fixed_lists(const parquet::RowGroupMetaData& group,
                               const parquet::arrow::SchemaField& field) {
  if (field.field->type()->storage_id() != arrow::Type::FIXED_SIZE_LIST) {
    return std::ranges::any_of(field.children,
                               [&](const auto& child) { return may_hold_null_fixed_lists(group, child); });
  }
  const auto statistics = group.ColumnChunk(leaves_of(field).front())->statistics();
  return !statistics || !statistics->HasNullCount() || statistics->null_count() > 0;
}

std::shared_ptr<parquet::FileMetaData> without_arrow_types(const parquet::FileMetaData& footer) {
  const std::shared_ptr<parquet::FileMetaData> plain =
      parquet::FileMetaDataBuilder::Make(footer.schema(), parquet::default_writer_properties())->Finish();
  plain->AppendRowGroups(footer);
  return plain;
}

// An offset is a row of the file.
class ParquetReader final : public FormatReader {
 public:
  explicit ParquetReader(Input& input) : input_(input) {}

  TablePointer start() override {
    schema();
    for (int leaf = 0; leaf < footer_->num_columns(); ++leaf) {
      if (footer_->schema()->Column(leaf)->physical_type() == parquet::Type::INT96)
        int96_unit_ = arrow::TimeUnit::NANO;
    }
    return nullptr;
  }

  std::shared_ptr<arrow::Schema> schema() override {
    return blaming_parquet(input_, [&](const Source& source) { return schema_of(*open(source)); });
  }

  std::vector<Extent> extents(const Names& columns) override {
    return blaming_parquet(input_, [&](const Source& source) {
      const File file = open(source);
      const std::vector<int> fields = field_indices(*schema_of(*file), columns);
      std::map<int, double> means;
      std::vector<Extent> result;
      for (int group = 0; group < footer_->num_row_groups(); ++group) {
        const Range rows{0, first_rows_[group], first_rows_[group + 1]};
        if (rows.begin == rows.end) continue;
        double bytes = 0;
        for (const int field : fields) {
          for (const int leaf : leaves_of(file->manifest().schema_fields[field]))
            bytes += leaf_bytes(*file, group, leaf, means);
        }
        result.push_back({rows, std::max(bytes, static_cast<double>(rows.end - rows.begin))});
      }
      return result;
    });
  }

  TablePointer read(std::span<const Range> ranges, const Names& columns) override {
    return blaming_parquet(input_, [&](const Source& source) {
      File file = open(source);
      const std::vector<int> fields = field_indices(*schema_of(*file), columns);
      const Range rows{0, ranges.front().begin, std::min(ranges.front().end, first_rows_.back())};
      std::vector<Piece> pieces = pieces_of(rows, fields);
      if (int96_unit_ && needs_microseconds(*file, pieces)) {
        use_microseconds();
        file = open(source);
      }
      const auto schema = select_fields(*schema_of(*file), columns);
      // Arrow's cursors read ahead to the end of a batch.
      file->set_batch_size(
          std::clamp<int64_t>(static_cast<int64_t>(rows.end - rows.begin), 1, kLargestBatch));
      for (Piece& piece : pieces) resume(piece);
      paused_.clear();
      auto needs_plain_lists = [&](const Piece& piece) {
        return may_hold_null_fixed_lists(*footer_->RowGroup(piece.group),
                                         file->manifest().schema_fields[piece.field]);
      };
      const File plain = std::ranges::any_of(pieces, needs_plain_lists)
                             ? open(source, without_arrow_types(*footer_))
                             : nullptr;
      parallel_for(pieces.size(), [&](size_t index) {
        Piece& piece = pieces[index];
        if (!plain || !needs_plain_lists(piece)) return read_piece(file, piece);
        read_piece(plain, piece);
        piece.chunks = as_type(std::make_shared<arrow::ChunkedArray>(piece.chunks),
                               file->manifest().schema_fields[piece.field].field->type())
                           ->chunks();
      });
      source.release(source.text());

      std::vector<arrow::ArrayVector> chunks(fields.size());
      for (size_t index = 0; index < pieces.size(); ++index) {
        std::ranges::move(std::exchange(pieces[index].chunks, {}),
                          std::back_inserter(chunks[index % fields.size()]));
        if (pieces[index].cursor) paused_.push_back(std::move(pieces[index]));
      }
      arrow::ChunkedArrayVector values;
      for (const auto& field : schema->fields()) {
        values.push_back(unwrap(arrow::ChunkedArray::Make(chunks[values.size()], field->type())));
      }
      return arrow::Table::Make(schema, values, static_cast<int64_t>(rows.end - rows.begin));
    });
  }

  std::string guesses() const override { return int96_unit_ ? Encoder()(int96_unit_).bytes : ""; }

  void adopt(std::string_view guesses, std::string_view /*findings*/) override {
    if (guesses.empty()) return;
    if (!int96_unit_) int96_unit_ = arrow::TimeUnit::NANO;
    if (Decoder(guesses).next<decltype(int96_unit_)>() == arrow::TimeUnit::MICRO) use_microseconds();
  }

  Names warnings(const Names& /*columns*/, bool /*saw_all_rows*/) override {
    if (int96_unit_ != arrow::TimeUnit::MICRO) return {};
    return {input_.name() +
            ": Times are read in microseconds, since some lie outside the years 1678 to 2261."};
  }

 private:
  static constexpr int64_t kLargestBatch = 1 << 17;

  // Rows of one column of one row group, counted from the group's start.
  struct Piece {
    int group;
    int field;
    int64_t begin;
    int64_t end;
    std::unique_ptr<ColumnCursor> cursor = {};
    arrow::ArrayVector chunks = {};
  };

  static std::shared_ptr<arrow::Schema> schema_of(parquet::arrow::FileReader& file) {
    std::shared_ptr<arrow::Schema> schema;
    check(file.GetSchema(&schema));
    return schema;
  }

  File open(const Source& source, const std::shared_ptr<parquet::FileMetaData>& footer) const {
    parquet::ReaderProperties file_properties;
    file_properties.set_page_checksum_verification(true);
    parquet::ArrowReaderProperties properties;
    properties.set_pre_buffer(false);  // the bytes are at hand, and its cache is not safe across threads
    properties.set_coerce_int96_timestamp_unit(int96_unit_.value_or(arrow::TimeUnit::NANO));
    parquet::arrow::FileReaderBuilder builder;
    check(builder.Open(std::make_shared<arrow::io::BufferReader>(source.bytes), file_properties, footer));
    return unwrap(builder.properties(properties)->Build());
  }

  File open(const Source& source) {
    File file = open(source, footer_);
    if (footer_) return file;
    const auto footer = file->parquet_reader()->metadata();
    // Some writers leave the file's own row count at zero, so the row groups are asked.
    first_rows_ = {0};
    for (int group = 0; group < footer->num_row_groups(); ++group) {
      const int64_t rows = footer->RowGroup(group)->num_rows();
      if (rows < 0) fail_data("A row group has {} rows.", rows);
      first_rows_.push_back(first_rows_.back() + rows);
    }
    footer_ = footer;
    return file;
  }

  double leaf_bytes(parquet::arrow::FileReader& file, int group, int leaf,
                    std::map<int, double>& means) const {
    const auto chunk = footer_->RowGroup(group)->ColumnChunk(leaf);
    const auto values = static_cast<double>(chunk->num_values());
    const arrow::DataType& type = *file.manifest().column_index_to_field.at(leaf)->field->type();
    const double list_bytes =
        values * sizeof(int32_t) * footer_->schema()->Column(leaf)->max_repetition_level();
    const bool is_dictionary = type.id() == arrow::Type::DICTIONARY;
    if (type.bit_width() > 0 && !is_dictionary) return list_bytes + values * type.bit_width() / 8;
    double text_bytes = static_cast<double>(chunk->total_uncompressed_size());
    if (chunk->type() == parquet::Type::BYTE_ARRAY && !is_dictionary) {
      const auto sizes = chunk->size_statistics();
      if (sizes && sizes->unencoded_byte_array_data_bytes) {
        text_bytes = static_cast<double>(*sizes->unencoded_byte_array_data_bytes);
      } else {
        // The first row group stands for the others, once it has had a value.
        double& mean = means[leaf];
        if (mean == 0) mean = mean_text_bytes(*file.parquet_reader(), group, leaf);
        text_bytes = std::max(text_bytes, values * mean);
      }
    }
    return list_bytes + text_bytes + values * (arrow::is_binary_view_like(type.id()) ? 16 : sizeof(int32_t));
  }

  std::vector<Piece> pieces_of(const Range& rows, const std::vector<int>& fields) const {
    std::vector<Piece> pieces;
    for (int group = 0; group < footer_->num_row_groups(); ++group) {
      const uint64_t begin = std::max(rows.begin, first_rows_[group]);
      const uint64_t end = std::min(rows.end, first_rows_[group + 1]);
      for (const int field : begin < end ? fields : std::vector<int>()) {
        pieces.push_back({group, field, static_cast<int64_t>(begin - first_rows_[group]),
                          static_cast<int64_t>(end - first_rows_[group])});
      }
    }
    return pieces;
  }

  bool needs_microseconds(parquet::arrow::FileReader& file, const std::vector<Piece>& pieces) {
    std::vector<uint8_t> is_distant(pieces.size());
    parallel_for(pieces.size(), [&](size_t index) {
      const Piece& piece = pieces[index];
      is_distant[index] =
          !checked_.contains({piece.group, piece.field}) && has_distant_times(file, piece.group, piece.field)
              ? 1
              : 0;
    });
    for (const Piece& piece : pieces) checked_.emplace(piece.group, piece.field);
    return std::ranges::count(is_distant, 1) > 0;
  }

  void use_microseconds() {
    if (std::exchange(int96_unit_, arrow::TimeUnit::MICRO) != arrow::TimeUnit::MICRO) paused_.clear();
  }

  void resume(Piece& piece) {
    if (piece.begin == 0) return;
    for (Piece& last : paused_) {
      if (last.group == piece.group && last.field == piece.field && last.end == piece.begin) {
        piece.cursor = std::move(last.cursor);
      }
    }
  }

  void read_piece(const File& file, Piece& piece) const {
    if (!piece.cursor) {
      piece.cursor = open_cursor(file, piece.group, piece.field);
      piece.cursor->skip(piece.begin);
    }
    piece.chunks = piece.cursor->next(piece.end - piece.begin);
    if (first_rows_[piece.group] + piece.end == first_rows_[piece.group + 1]) piece.cursor.reset();
  }

  Input& input_;
  std::shared_ptr<parquet::FileMetaData> footer_;
  std::vector<uint64_t> first_rows_;                 // of each row group, and of one more
  std::optional<arrow::TimeUnit::type> int96_unit_;  // unset if the file has no such times
  std::set<std::pair<int, int>> checked_;  // the row groups and fields whose times have been looked at
  std::vector<Piece> paused_;              // where the last reading ended inside a row group
};

}  // namespace

std::unique_ptr<FormatReader> parquet_reader(Input& input) { return std::make_unique<ParquetReader>(input); }

}  // namespace shoal::io
