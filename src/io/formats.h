#pragma once

#include <limits>
#include <memory>
#include <span>

#include <arrow/io/type_fwd.h>
#include <arrow/type_fwd.h>

#include "io/input.h"
#include "io/text.h"

// What each format gives to Scan and to Writer.

namespace shoal::io {

using Names = std::vector<std::string>;
using TablePointer = std::shared_ptr<arrow::Table>;

/// Rows of one of a reader's files. What an offset counts is up to the format.
struct Range {
  static constexpr uint64_t kEnd = std::numeric_limits<uint64_t>::max();

  size_t file = 0;
  uint64_t begin = 0;
  uint64_t end = kEnd;
};

/// Rows that are best read together, but can be cut at any offset.
struct Extent {
  Range range;
  double bytes;  ///< In memory.
};

/// Reads one file, or several text files, whose columns then get types that fit them all.
/// One thread uses it at a time, and it opens no file before it must.
class FormatReader {
 public:
  virtual ~FormatReader() = default;

  /// Looks at the beginning, which a reader that adopts the guesses of another need not do.
  /// Returns the rows if that has read them all.
  virtual TablePointer start() { return nullptr; }
  virtual std::shared_ptr<arrow::Schema> schema() = 0;
  virtual std::vector<Extent> extents(const Names& columns) = 0;
  /// Revises the guesses until they fit these rows.
  virtual TablePointer read(std::span<const Range> ranges, const Names& columns) = 0;

  /// Whatever decides how rows are read, encoded, or nothing if that is certain.
  virtual std::string guesses() const { return {}; }
  /// What else has been noticed for the warnings, encoded.
  virtual std::string findings() const { return {}; }
  virtual void adopt(std::string_view /*guesses*/, std::string_view /*findings*/) {}

  /// About the files, and about columns whose rows have all been read, and about the rows if those have.
  virtual Names warnings(const Names& /*columns*/, bool /*saw_all_rows*/) { return {}; }
};

std::unique_ptr<FormatReader> delimited_reader(const std::vector<Input*>& inputs, const ReadOptions& options);
std::unique_ptr<FormatReader> json_lines_reader(const std::vector<Input*>& inputs,
                                                const ReadOptions& options);
std::unique_ptr<FormatReader> parquet_reader(Input& input);
std::unique_ptr<FormatReader> ipc_reader(Input& input);

/// How much text types are first guessed from.
constexpr uint64_t kBeginningBytes = 1 << 17;
/// How much text one task reads.
constexpr uint64_t kBlockBytes = 1 << 20;

/// Ranges of text files of these sizes, cut at each multiple of `kBlockBytes`.
std::vector<Range> cut_into_blocks(std::span<const Range> ranges, std::span<const uint64_t> sizes);

/// Whether the option `columns` lets a column through.
bool is_wanted(const std::string& column, const ReadOptions& options);

/// Fails if an option names a column that the file lacks.
void check_named_columns(const std::string& file, const Names& names, const ReadOptions& options);

/// Fails unless two files have the same columns, in any order.
void check_same_columns(const std::string& first, const Names& first_names, const std::string& other,
                        const Names& other_names);

/// Those of the named fields that the schema has, each once, in the order of the names.
std::vector<int> field_indices(const arrow::Schema& schema, const Names& names);
std::shared_ptr<arrow::Schema> select_fields(const arrow::Schema& schema, const Names& names);

/// The tables end to end, with their columns widened to the schema's types.
TablePointer concatenated(const std::vector<TablePointer>& tables,
                          const std::shared_ptr<arrow::Schema>& schema);

/// Files that are read together, as messages show them.
std::string name_of(const std::vector<Input*>& inputs);

/// Gives `work` the opened input, and adds its name to errors that come from Arrow, which does not know it.
template <class Work>
auto blaming(Input& input, const Work& work) {
  const Source source = input.open();
  try {
    return work(source);
  } catch (const Error& error) {
    fail_data("Cannot read {}: {}", source.name, printable(error.what()));
  }
}

class FormatWriter {
 public:
  virtual ~FormatWriter() = default;
  virtual void append(const arrow::Table& table) = 0;
  virtual void finish() {}
};

/// It outlives its writer.
using OutputStream = arrow::io::OutputStream;

std::unique_ptr<FormatWriter> delimited_writer(OutputStream& output, const arrow::Schema& schema,
                                               char delimiter, const WriteOptions& options);
std::unique_ptr<FormatWriter> json_lines_writer(OutputStream& output);
/// Without a compression, Snappy is used where it helps.
std::unique_ptr<FormatWriter> parquet_writer(OutputStream& output,
                                             const std::shared_ptr<arrow::Schema>& schema,
                                             std::optional<Compression> compression);
std::unique_ptr<FormatWriter> ipc_writer(OutputStream& output, const std::shared_ptr<arrow::Schema>& schema,
                                         Format format);

}  // namespace shoal::io
