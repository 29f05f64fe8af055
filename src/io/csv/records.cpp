#include "io/csv/records.h"

#include <algorithm>
#include <limits>

#include <arrow/csv/parser.h>

#include "core/errors.h"
#include "io/text.h"

namespace shoal::io::csv {
namespace {

constexpr size_t kNone = std::string_view::npos;

// A quoted cell, with any spaces between its quotes and the delimiters.
struct Quoted {
  size_t begin;
  size_t open;
  size_t close;  // after the closing quote, or kNone
  size_t end;
};

bool ends_cell(char c, const Dialect& dialect) { return c == dialect.delimiter || is_line_break(c); }
bool is_padding(char c, const Dialect& dialect) { return is_space(c) && c != dialect.delimiter; }

// The first quoted cell that opens in `[from, limit)`. A quote in the middle of a cell is ordinary text.
std::optional<Quoted> next_quoted(std::string_view text, size_t from, size_t limit, const Dialect& dialect) {
  if (!dialect.quote) return std::nullopt;
  const char quote = *dialect.quote;
  const std::string_view searched = text.substr(0, limit);
  for (size_t open = searched.find(quote, from); open != kNone; open = searched.find(quote, open + 1)) {
    size_t begin = open;
    while (begin > from && is_padding(text[begin - 1], dialect)) --begin;
    if (begin > 0 && !ends_cell(text[begin - 1], dialect)) continue;

    size_t close = text.find(quote, open + 1);
    while (close != kNone && close + 1 < text.size() && text[close + 1] == quote)
      close = text.find(quote, close + 2);
    if (close == kNone) return Quoted{begin, open, kNone, text.size()};
    size_t end = ++close;
    while (end < text.size() && is_padding(text[end], dialect)) ++end;
    return Quoted{begin, open, close, end};
  }
  return std::nullopt;
}

// Arrow accepts a quote that never closes, or that closes in the middle of a later cell, and so swallows
// rows.
std::optional<Fault> fault_of(const Quoted& cell, std::string_view text, const Dialect& dialect) {
  const bool closed = cell.close != kNone;
  if (closed && (cell.end == text.size() || ends_cell(text[cell.end], dialect))) return std::nullopt;
  const std::string_view rest = text.substr(cell.open + 1);
  return Fault{
      closed ? Fault::Kind::TextAfterQuote : Fault::Kind::UnclosedQuote,
      count_line_breaks(text.substr(0, cell.open)),
      fmt::format(
          "The quote before {} is {}. If quotes are ordinary text here, set the option quote to none.",
          excerpt(rest.substr(0, rest.find_first_of("\r\n"))),
          closed ? "not closed at the end of its cell" : "never closed")};
}

std::string_view view(const uint8_t* data, uint32_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

}  // namespace

size_t record_end(std::string_view text, size_t start, size_t inside, const Dialect& dialect) {
  size_t end = line_end(text, inside);
  while (const auto cell = next_quoted(text, start, end, dialect)) {
    start = cell->end;
    if (start >= end) end = line_end(text, start);
  }
  return end;
}

Records::Records(std::string_view text, const Dialect& dialect, int width, const ReadOptions& options)
    : options_(options) {
  // Arrow sees a quote only right after a delimiter, so spaces outside quotes are taken out of a copy.
  std::string unpadded;
  size_t copied = 0;
  for (size_t from = 0; const auto cell = next_quoted(text, from, text.size(), dialect); from = cell->end) {
    fault_ = fault_of(*cell, text, dialect);
    if (fault_) return;
    if (cell->begin == cell->open && cell->close == cell->end) continue;
    unpadded += text.substr(copied, cell->begin - copied);
    unpadded += text.substr(cell->open, cell->close - cell->open);
    copied = cell->end;
  }
  split(copied == 0 ? text : unpadded.append(text.substr(copied)), dialect, width);
  if (!fault_ && !options.empty_rows) mark_empty_rows();
}

Records::~Records() = default;

void Records::split(std::string_view text, const Dialect& dialect, int width) {
  constexpr int32_t kMost = std::numeric_limits<int32_t>::max();
  if (text.size() > kMost) {
    fault_ = {Fault::Kind::RaggedRow, 0, "A row from here on is longer than 2 GB."};
    return;
  }
  arrow::csv::ParseOptions parsing;
  parsing.delimiter = dialect.delimiter;
  parsing.quoting = dialect.quote.has_value();
  parsing.quote_char = dialect.quote.value_or('"');
  parsing.newlines_in_values = true;
  parsing.ignore_empty_lines = width > 1;
  parsing.invalid_row_handler = [this, text](const arrow::csv::InvalidRow& row) {
    if (trimmed(row.text).empty()) return arrow::csv::InvalidRowResult::Skip;
    fault_ = {
        Fault::Kind::RaggedRow, count_line_breaks({text.data(), row.text.data()}),
        fmt::format("Expected {} but found {}: {}. If the header or the delimiter was mistaken, set the "
                    "option skip or delimiter.",
                    counted(row.expected_columns, "cell"), row.actual_columns, excerpt(row.text))};
    return arrow::csv::InvalidRowResult::Error;
  };
  // The parser reserves room for this many rows, and a row takes at least a byte per cell.
  const auto most_rows = static_cast<int32_t>(width == kAnyWidth ? 1 : (text.size() + 1) / width + 1);
  parser_ = std::make_unique<arrow::csv::BlockParser>(parsing, width, /*first_row=*/-1, most_rows);
  uint32_t parsed = 0;
  const arrow::Status status = parser_->ParseFinal(text, &parsed);
  if (fault_) return;
  check(status);
  size_ = parser_->num_rows();
}

void Records::mark_empty_rows() {
  dropped_.assign(size_, true);
  for (int index = 0; index < width(); ++index) {
    size_t row = 0;
    check(parser_->VisitColumn(index, [&](const uint8_t* data, uint32_t size, bool /*quoted*/) {
      if (!trimmed(view(data, size)).empty()) dropped_[row] = false;
      ++row;
      return arrow::Status::OK();
    }));
  }
  size_ = std::count(dropped_.begin(), dropped_.end(), false);
}

int Records::width() const { return parser_->num_cols(); }

void Records::column(int index, std::vector<Cell>& cells) const {
  auto kind_of = [nulls = options_.null_values ? &*options_.null_values : nullptr](std::string_view text,
                                                                                   bool quoted) {
    if (text.empty()) return quoted ? Cell::Kind::QuotedMissing : Cell::Kind::Null;
    if (nulls) return std::ranges::find(*nulls, text) == nulls->end() ? Cell::Kind::Value : Cell::Kind::Null;
    if (is_digit(text.front()) || !is_missing_word(text)) return Cell::Kind::Value;
    return quoted ? Cell::Kind::QuotedMissing : Cell::Kind::MissingWord;
  };
  cells.resize(parser_->num_rows());
  Cell* next = cells.data();
  check(
      parser_->VisitColumn(index, [&, trim = options_.trim](const uint8_t* data, uint32_t size, bool quoted) {
        const std::string_view text = quoted || !trim ? view(data, size) : trimmed(view(data, size));
        *next++ = {text.data(), static_cast<uint32_t>(text.size()), kind_of(text, quoted)};
        return arrow::Status::OK();
      }));
  if (dropped_.empty()) return;
  size_t kept = 0;
  for (size_t row = 0; row < cells.size(); ++row) {
    if (!dropped_[row]) cells[kept++] = cells[row];
  }
  cells.resize(kept);
}

}  // namespace shoal::io::csv
