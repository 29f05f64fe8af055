#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <arrow/type_fwd.h>

#include "shoal/file_options.h"

namespace shoal::io {

/// A place among a scan's files: a row of a Parquet or Arrow file, or a byte of a text file.
struct Position {
  uint64_t file = 0;
  uint64_t offset = 0;

  auto operator<=>(const Position&) const = default;
};

/// Consecutive rows of a scan, from `begin` up to `end`.
struct Part {
  Position begin;
  Position end;
  uint64_t bytes = 0;  ///< About what the rows take in memory.
};

/// Files as one table that is read a part at a time. Threads may share it.
///
/// A text file's types are guessed from its beginning. A part that refutes the guess revises it, and whoever
/// holds earlier parts, or a plan for the earlier types, starts again.
class Scan {
 public:
  /// Thrown by `read` if the schema or the parts are no longer what they were.
  struct Revised {};

  /// Reads only footers, headers and a first block. A path may be a glob, or `-` for standard input.
  /// What has to be unpacked or taken from a pipe, and is large, waits in an unnamed file in
  /// `spool_directory`, or if that is empty in the system's directory for temporary files.
  Scan(const std::vector<std::string>& paths, const ReadOptions& options,
       const std::string& spool_directory = {});
  Scan(Scan&&) noexcept;
  ~Scan();

  /// All the columns that the options let through.
  std::shared_ptr<arrow::Schema> schema() const;

  /// At least one part, in row order, each of about `bytes` at most when these columns are read.
  /// They follow from the files and the arguments alone.
  std::vector<Part> parts(const std::vector<std::string>& columns, size_t bytes) const;
  /// All rows as one part, without an estimate of its bytes.
  Part whole() const;

  /// The part's rows, with these columns in this order, as `schema()` has them. The call that completes the
  /// reading of a column gives the warnings about it.
  std::shared_ptr<arrow::Table> read(const Part& part, const std::vector<std::string>& columns);

  /// Checks the guesses about these columns against all rows, so that `read` will not revise them, and says
  /// whether they changed. What was checked before is not read again.
  bool settle(const std::vector<std::string>& columns);

  /// Grows with each revision. A query whose start and end see the same number saw one schema, even if
  /// another thread read too.
  uint64_t revision() const;

  /// Whether another process can read the same files.
  bool is_shareable() const;
  /// The absolute paths, the options and what is known so far. A decoded scan gives no warnings.
  std::string encode() const;
  static Scan decode(std::string_view bytes, const std::string& spool_directory = {});
  /// Takes over what a decoded copy has learned since, and says whether that revises this scan.
  bool adopt(std::string_view bytes);

 private:
  struct State;
  explicit Scan(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace shoal::io
