#include <arrow/io/compressed.h>
#include <arrow/table.h>
#include <arrow/util/compression.h>
#include <arrow/util/key_value_metadata.h>

#include "core/errors.h"
#include "io/io.h"
#include "io/readers_writers.h"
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
std::shared_ptr<arrow::Table> without_reading_notes(const arrow::Table& table) {
  arrow::FieldVector fields = table.fields();
  for (auto& field : fields) {
    if (field->HasMetadata() && field->metadata()->Contains(kWhyTextKey)) field = field->RemoveMetadata();
  }
  return arrow::Table::Make(arrow::schema(fields, table.schema()->metadata()), table.columns(),
                            table.num_rows());
}

// Parquet compresses its own pages. Any other compression wraps the whole file.
struct Compressions {
  Compression pages;
  Compression file;
};

Compressions compressions_for(const std::string& path, Format format, const std::string& option) {
  const Compression by_path = compression_of_path(path);
  if (option.empty()) return {Compression::SNAPPY, by_path};
  const Compression named = compression_named(option);
  if (format == Format::Parquet) return {named, by_path};
  if (named == Compression::SNAPPY || named == Compression::LZ4) {
    fail_query("The compression {} is for Parquet alone. Use gzip or zstd.", option);
  }
  return {Compression::UNCOMPRESSED, named};
}

}  // namespace

void write(const arrow::Table& table, const std::string& path, const WriteOptions& options) {
  if (path.find('\0') != std::string::npos) fail_query("The path {} holds a NUL.", excerpt(path));
  check_marks(options.delimiter, '"', options.decimal);
  const Format format = output_format(path, options);
  const Compressions compression = compressions_for(path, format, options.compression);
  try {
    const auto sink = std::make_shared<Sink>(path);
    const auto codec = unwrap(arrow::util::Codec::Create(compression.file));
    if (sink->is_terminal() && (codec || !is_text(format))) {
      fail_data("A terminal cannot show this format. Name a file, or use a pipe");
    }
    Output output = sink;
    if (codec) output = unwrap(arrow::io::CompressedOutputStream::Make(codec.get(), sink));

    if (is_delimited(format)) {
      write_delimited(table, output, options.delimiter.value_or(format == Format::Tsv ? '\t' : ','), options);
    } else if (format == Format::JsonLines) {
      write_json_lines(table, output);
    } else if (format == Format::Parquet) {
      write_parquet(*without_reading_notes(table), output, compression.pages);
    } else {
      write_ipc(*without_reading_notes(table), output, format);
    }
    check(output->Close());
    sink->commit();
  } catch (const Error& error) {
    fail_data("Cannot write {}: {}.", path == "-" ? "standard output" : printable(path),
              printable(error.what()));
  }
}

}  // namespace shoal::io
