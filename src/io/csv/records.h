#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/csv/scanner.h"
#include "shoal/file_options.h"

namespace shoal::io::csv {

/// The delimiters that are recognised. Where several fit, the one that is rarest inside cells comes first.
inline constexpr std::string_view kDelimiters = "\t;,|";

/// `NA` and its kin: null in a column that is otherwise not text.
inline constexpr std::array<std::string_view, 6> kMissingWords = {"NA", "N/A", "n/a", "#N/A", "null", "NULL"};

inline bool is_missing_word(std::string_view text) {
  return std::ranges::find(kMissingWords, text) != kMissingWords.end();
}

struct Cell {
  enum class Kind : uint8_t {
    Value,
    Null,
    MissingWord,    ///< Null, except in a text column, where it deserves a warning.
    QuotedMissing,  ///< Null, except in a text column: `""` or `"NA"`.
  };

  const char* data = nullptr;
  uint32_t size = 0;
  Kind kind = Kind::Null;

  std::string_view text() const { return {data, size}; }
};

/// What keeps text from being split into cells.
struct Fault {
  enum class Kind : uint8_t { UnclosedQuote, TextAfterQuote, RaggedRow };

  Kind kind;
  const char* position;
  std::string message;
};

/// Whole records, split into cells. Blank lines are no records, unless there is one column.
/// One object may split many texts in turn, which spares it new memory.
class Records {
 public:
  static constexpr size_t kAnyWidth = 0;

  explicit Records(const ReadOptions& options);

  /// With `kAnyWidth`, the first record sets the width. After a fault, the cells mean nothing.
  std::optional<Fault> split(std::string_view text, const Dialect& dialect, size_t width);

  size_t width() const { return width_; }
  size_t size() const { return size_; }
  const char* row_start(size_t row) const { return text_.data() + bounds_[row * stride_]; }
  /// Where the first row is that was kept although all its cells are empty, or null.
  const char* first_empty_row() const { return first_empty_row_; }
  bool has_quoted_line_break() const { return has_quoted_line_break_; }

  /// A column's cells, which last until the next call.
  std::span<const Cell> column(size_t index);

 private:
  bool split_regular_rows();
  std::string_view unquoted(std::string_view cell);

  const ReadOptions& options_;
  std::array<bool, 256> starts_value_;  // whether a cell that starts with this byte is surely a bare value
  std::string_view text_;
  Dialect dialect_{};
  size_t width_ = 0;
  size_t size_ = 0;
  size_t stride_ = 0;             // the bounds of a row, less the last if that is also the first of the next
  std::vector<uint32_t> bounds_;  // for each row, where each cell starts, and where one more would
  const char* first_empty_row_ = nullptr;
  bool has_doubled_quotes_ = false;
  bool has_quoted_line_break_ = false;
  std::string unescaped_;  // the cells of a column that had doubled quotes
  std::vector<Cell> cells_;
};

}  // namespace shoal::io::csv
