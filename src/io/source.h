#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <arrow/type_fwd.h>

#include "io/format.h"
#include "shoal/file_options.h"

namespace shoal::io {

/// One input, decompressed, and as UTF-8 without a byte-order mark if its format is text.
struct Source {
  std::string name;  ///< As messages show it.
  Format format;
  std::shared_ptr<arrow::Buffer> bytes;  ///< May map the file, so tables must not point into it.

  std::string_view text() const;

  /// "name, line 3" for a position in `text()`.
  std::string place(const char* position) const;

  /// Fails with the line unless this part of `text()` is UTF-8.
  void check_utf8(std::string_view part) const;
};

/// The paths, each glob replaced by its matches in byte order.
std::vector<std::string> expand_globs(const std::vector<std::string>& paths);

Source load(const std::string& path, const ReadOptions& options);

/// Whether `columns` and `needs_column` both let a column through.
bool is_wanted(const std::string& column, const ReadOptions& options);

/// Fails if an option names a column that the source lacks.
void check_named_columns(const Source& source, const std::vector<std::string>& names,
                         const ReadOptions& options);

/// The positions of the wanted fields, after checking the names in the options.
std::vector<int> wanted_fields(const Source& source, const arrow::Schema& schema, const ReadOptions& options);

/// Fails unless two sources have the same columns, in any order.
void check_same_columns(const Source& first, const std::vector<std::string>& first_names, const Source& other,
                        const std::vector<std::string>& other_names);

void warn(const ReadOptions& options, const std::string& message);

}  // namespace shoal::io
