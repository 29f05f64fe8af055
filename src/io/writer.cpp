#include "io/writer.h"

#include <arrow/io/compressed.h>
#include <arrow/table.h>
#include <arrow/util/compression.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/exception.h>

#include "core/errors.h"
#include "io/formats.h"
#include "io/io.h"
#include "io/sink.h"
#include "io/text.h"

namespace shoal::io {
namespace {

Format output_format(const std::string& path, const WriteOptions& options) {
  if (const auto format = chosen_format(options.format, path)) return *format;
  if (path == "-" || path.starts_with("/dev/") || lowered(path).ends_with(".txt")) return Format::Csv;
  fail_query(
      "The extension of {} names no format. Use .csv, .tsv, .parquet, .arrow or .jsonl, or set the option "
      "format.",
      excerpt(path));
}

// Why a column was read as text is about the file it came from, and has no place in another.
std::shared_ptr<arrow::Schema> without_reading_notes(const arrow::Schema& schema) {
  arrow::FieldVector fields = schema.fields();
  for (auto& field : fields) {
    if (field->HasMetadata() && field->metadata()->Contains(kWhyTextKey)) field = field->RemoveMetadata();
  }
  return arrow::schema(fields, schema.metadata());
}

// Parquet compresses its own pages. Any other compression wraps the whole file.
struct Compressions {
  std::optional<Compression> pages;
  Compression file;
};

Compressions compressions_for(const std::string& path, Format format, const std::string& option) {
  const Compression by_path = compression_of_path(path);
  if (option.empty()) return {std::nullopt, by_path};
  const Compression named = compression_named(option);
  if (format == Format::Parquet) return {named, by_path};
  if (named == Compression::SNAPPY || named == Compression::LZ4) {
    fail_query("The compression {} is for Parquet alone. Use gzip or zstd.", option);
  }
  return {Compression::UNCOMPRESSED, named};
}

}  // namespace

struct Writer::State {
  template <class Work>
  void blaming_file(const Work& work) const {
    try {
      work();
    } catch (const Error& error) {
      fail_data("Cannot write {}: {}.", name, printable(error.what()));
    } catch (const parquet::ParquetException& error) {
      fail_data("Cannot write {}: {}.", name, printable(error.what()));
    }
  }

  // Made late, because a format's first bytes cannot be taken back from a pipe.
  FormatWriter& writer() {
    if (format_writer) return *format_writer;
    output = sink;
    if (codec) output = unwrap(arrow::io::CompressedOutputStream::Make(codec.get(), sink));
    const char delimiter = options.delimiter.value_or(format == Format::Tsv ? '\t' : ',');
    format_writer = is_delimited(format)          ? delimited_writer(*output, *schema, delimiter, options)
                    : format == Format::JsonLines ? json_lines_writer(*output)
                    : format == Format::Parquet   ? parquet_writer(*output, schema, page_compression)
                                                  : ipc_writer(*output, schema, format);
    return *format_writer;
  }

  std::string name;
  std::shared_ptr<arrow::Schema> schema;
  WriteOptions options;
  Format format;
  std::optional<Compression> page_compression;
  std::unique_ptr<arrow::util::Codec> codec;
  std::shared_ptr<Sink> sink;
  std::shared_ptr<OutputStream> output;
  std::unique_ptr<FormatWriter> format_writer;
};

Writer::Writer(const std::string& path, const std::shared_ptr<arrow::Schema>& schema,
               const WriteOptions& options) {
  if (path.find('\0') != std::string::npos) fail_query("The path {} holds a NUL.", excerpt(path));
  check_marks(options.delimiter, '"', options.decimal);
  const Format format = output_format(path, options);
  const Compressions compression = compressions_for(path, format, options.compression);
  state_ = std::make_unique<State>(State{path == "-" ? "standard output" : printable(path),
                                         without_reading_notes(*schema), options, format, compression.pages});
  state_->blaming_file([&] {
    state_->sink = std::make_shared<Sink>(path);
    state_->codec = unwrap(arrow::util::Codec::Create(compression.file));
    if (state_->sink->is_terminal() && (state_->codec || !is_text(format))) {
      fail_data("A terminal cannot show this format. Name a file, or use a pipe");
    }
  });
}

// Arrow's compressor closes itself when it goes, which would make what a pipe has got look complete.
Writer::~Writer() { state_->sink->abandon(); }

void Writer::append(const arrow::Table& table) {
  state_->blaming_file([&] {
    const auto rows = arrow::Table::Make(state_->schema, table.columns(), table.num_rows());
    check(rows->Validate());
    state_->writer().append(*rows);
  });
}

void Writer::commit() {
  state_->blaming_file([&] {
    state_->writer().finish();
    check(state_->output->Close());
    state_->sink->commit();
  });
}

bool Writer::can_be_undone() const { return state_->sink->can_be_undone(); }

void write(const arrow::Table& table, const std::string& path, const WriteOptions& options) {
  Writer writer(path, table.schema(), options);
  writer.append(table);
  writer.commit();
}

}  // namespace shoal::io
