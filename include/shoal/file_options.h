#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shoal {

/// One option that `set` understands, for front ends to list.
struct OptionHelp {
  std::string name;
  std::string value;  ///< What the value looks like, such as `CHAR`.
  std::string help;
  bool repeats = false;  ///< Each `set` adds an element instead of replacing the value.
};

/// How to read files. Whatever is left unset is worked out from the file.
struct ReadOptions {
  std::string format;                ///< csv, tsv, parquet, arrow or jsonl.
  std::vector<std::string> columns;  ///< Only these, in this order.
  std::string encoding;              ///< An iconv name. Unset means UTF-8: encodings are never guessed.

  // For delimited files.
  std::optional<char> delimiter;
  std::optional<char> quote = '"';           ///< Without one, quotes are ordinary text.
  std::optional<char> decimal;               ///< A point or a comma. The other may then group thousands.
  std::optional<int64_t> skip;               ///< Lines above the header.
  std::optional<bool> header;                ///< Without one, columns are `column_1`, `column_2` and so on.
  bool trim = true;                          ///< Remove the spaces around unquoted text.
  std::optional<bool> empty_rows;            ///< Keep rows whose cells are all empty.
  std::map<std::string, std::string> types;  ///< Type names by column name.
  std::optional<std::vector<std::string>> null_values;  ///< Null in every column, as an empty cell is.
  std::string date_format;                              ///< As for `strptime`.

  /// Receives each warning, on the calling thread. Unset, warnings go to standard error.
  std::function<void(const std::string& message)> warn;

  /// Sets an option from text: `set("delimiter", ";")`, `set("types", "zip=text")`.
  void set(std::string_view name, std::string_view value);
  static std::vector<OptionHelp> help();
};

/// How to write a file. Whatever is left unset follows from its extension.
struct WriteOptions {
  std::string format;       ///< csv, tsv, parquet, arrow, arrows or jsonl.
  std::string compression;  ///< none, gzip or zstd; inside Parquet also snappy or lz4.

  // For delimited files.
  std::optional<char> delimiter;
  char decimal = '.';
  bool header = true;

  /// Sets an option from text: `set("format", "tsv")`.
  void set(std::string_view name, std::string_view value);
  static std::vector<OptionHelp> help();
};

/// How to lay a table out for people.
struct PrintOptions {
  int64_t max_rows = 20;    ///< A longer table shows its first and last rows.
  int width = 100;          ///< Columns that do not fit are named below the table.
  int max_cell_width = 40;  ///< Longer text is cut.
  bool color = false;       ///< Use a terminal's bold and dim styles.
};

/// With control characters other than line feeds and tabs spelled as escapes, so that a terminal obeys none.
std::string safe_for_terminal(std::string_view text);

/// The key of the field metadata that says why a delimited file's column stayed text, and which option
/// changes that.
inline constexpr std::string_view kWhyTextKey = "shoal.why_text";

}  // namespace shoal
