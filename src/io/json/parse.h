#pragma once

#include <vector>

#include "io/formats.h"

namespace shoal::io::json {

/// The start of the first object that begins a line after the one that holds `offset`. Offset 0 stays 0.
size_t object_start(std::string_view text, uint64_t offset);

/// Whole objects of a JSON Lines file.
class Objects {
 public:
  /// Fails with the line if they are not UTF-8, too deep, or have other text between them.
  Objects(const Source& source, std::string_view text);

  /// Fields that the schema lacks get the types that Arrow infers.
  arrow::Result<TablePointer> parse(const std::shared_ptr<arrow::Schema>& schema) const;
  TablePointer parse_or_fail(const std::shared_ptr<arrow::Schema>& schema) const;

  /// Arrow rounds an integer to a float if it is beyond int64, or in a column with fractions.
  bool has_rounded_integer(const arrow::ChunkedArray& column) const;

 private:
  const Source& source_;
  std::string_view text_;
  std::vector<double> long_integers_;  // their sizes, as a float rounds them
};

}  // namespace shoal::io::json
