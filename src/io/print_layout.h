// What a table shows of itself, whether in a terminal or in a notebook.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <arrow/type_fwd.h>

#include "shoal/file_options.h"

namespace shoal::io::print {

/// Each column starts with its name and its type.
inline constexpr size_t kHeadingRows = 2;
inline constexpr std::string_view kGap = "  ";

enum class Look : uint8_t { Plain, Strong, Faint };

struct Cell {
  std::string text;  ///< Without control characters.
  Look look = Look::Plain;
};

struct Column {
  std::vector<Cell> cells;
  bool right_aligned = false;
  bool is_key = false;
  int width = 0;
};

struct Layout {
  std::string shape;
  std::string grouping;  ///< Empty if there is none.
  std::vector<Column> columns;
  std::string hidden;  ///< A note on the columns that did not fit, if any.

  size_t rows() const { return columns.empty() ? 0 : columns.front().cells.size(); }
};

Layout lay_out(const arrow::Table& table, const std::vector<std::string>& group_keys,
               const PrintOptions& options);

}  // namespace shoal::io::print
