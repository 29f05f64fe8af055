#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shoal/file_options.h"

namespace arrow::csv {
class BlockParser;
}

namespace shoal::io::csv {

/// The delimiters that are recognised. Where several fit, the one that is rarest inside cells comes first.
inline constexpr std::string_view kDelimiters = "\t;,|";

struct Dialect {
  char delimiter;
  std::optional<char> quote;
};

/// `NA` and its kin: null in a column that is otherwise not text.
inline bool is_missing_word(std::string_view text) {
  return text == "NA" || text == "N/A" || text == "n/a" || text == "#N/A" || text == "null" || text == "NULL";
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
  int64_t lines_down;  ///< From the start of the text.
  std::string message;
};

/// The end of the record that holds position `inside`, given that one starts at `start`.
size_t record_end(std::string_view text, size_t start, size_t inside, const Dialect& dialect);

/// Whole records, split into cells by Arrow. Blank lines are no records, unless there is one column.
class Records {
 public:
  static constexpr int kAnyWidth = -1;

  Records(std::string_view text, const Dialect& dialect, int width, const ReadOptions& options);
  ~Records();

  /// If there is a fault, there are no cells.
  const std::optional<Fault>& fault() const { return fault_; }
  int width() const;
  int64_t size() const { return size_; }

  /// Fills `cells` with a column, which lives as long as the records do.
  void column(int index, std::vector<Cell>& cells) const;

 private:
  void split(std::string_view text, const Dialect& dialect, int width);
  void mark_empty_rows();

  const ReadOptions& options_;
  std::unique_ptr<arrow::csv::BlockParser> parser_;
  std::optional<Fault> fault_;
  std::vector<bool> dropped_;  // by row, or empty if all are kept
  int64_t size_ = 0;
};

}  // namespace shoal::io::csv
