#include "io/csv/records.h"

#include <algorithm>
#include <limits>

#include "core/errors.h"
#include "io/text.h"

namespace shoal::io::csv {
namespace {

Fault quote_fault(std::string_view text, size_t cell, Scanner::Stop stop) {
  const bool closed = stop == Scanner::Stop::TextAfterQuote;
  const std::string_view rest = trimmed(text.substr(cell)).substr(1);
  return {closed ? Fault::Kind::TextAfterQuote : Fault::Kind::UnclosedQuote, &text[cell],
          fmt::format(
              "The quote before {} is {}. If quotes are ordinary text here, set the option quote to none.",
              excerpt(rest.substr(0, rest.find_first_of("\r\n"))),
              closed ? "not closed at the end of its cell" : "never closed")};
}

Fault ragged_row(std::string_view row, size_t expected, size_t found) {
  return {Fault::Kind::RaggedRow, row.data(),
          fmt::format("Expected {} but found {}: {}. If the header or the delimiter was mistaken, set the "
                      "option skip or delimiter.",
                      counted(static_cast<int64_t>(expected), "cell"), found, excerpt(row))};
}

bool has_only_empty_cells(std::string_view row, const Dialect& dialect) {
  return std::ranges::all_of(row, [&](char c) { return c == dialect.delimiter || is_space(c); });
}

}  // namespace

Records::Records(const ReadOptions& options) : options_(options) {
  starts_value_.fill(true);
  auto exclude = [&](std::string_view start) {
    if (!start.empty()) starts_value_[static_cast<uint8_t>(start.front())] = false;
  };
  for (const std::string_view start : {" ", "\t"}) exclude(start);
  for (const std::string_view word : kMissingWords) exclude(word);
  if (options.null_values) std::ranges::for_each(*options.null_values, exclude);
}

// Most text has no quotes, and rows that are full and end alike. Then every mark is a bound.
bool Records::split_regular_rows() {
  if (text_.empty() || !is_line_break(text_.back())) return false;
  const Census census = list_marks(text_, dialect_, bounds_);
  const size_t ending = text_.ends_with("\r\n") ? 2 : 1;
  stride_ = width_ + ending - 1;
  size_ = census.line_breaks / ending;
  if (census.has_quote || census.marks != size_ * stride_ || census.line_breaks % ending != 0) return false;
  bounds_[0] = 0;
  for (size_t first = 0; first < census.marks; first += stride_) {
    const size_t end = bounds_[first + stride_] - ending;
    const bool ends_right = text_[end + ending - 1] == text_.back() && (ending == 1 || text_[end] == '\r');
    if (!ends_right || has_only_empty_cells({&text_[bounds_[first]], &text_[end]}, dialect_)) return false;
  }
  return true;
}

std::optional<Fault> Records::split(std::string_view text, const Dialect& dialect, size_t width) {
  if (text.size() >= std::numeric_limits<int32_t>::max()) {
    return Fault{Fault::Kind::RaggedRow, text.data(), "A row from here on is longer than 2 GB."};
  }
  text_ = text;
  dialect_ = dialect;
  if (dialect.quote) starts_value_[static_cast<uint8_t>(*dialect.quote)] = false;
  first_empty_row_ = nullptr;
  width_ = width;
  has_doubled_quotes_ = has_quoted_line_break_ = false;
  if (width != kAnyWidth && split_regular_rows()) return std::nullopt;
  size_t used = 0;
  auto add_bound = [&](size_t position) {
    if (used == bounds_.size()) [[unlikely]] {
      bounds_.resize(2 * used + 1);
    }
    bounds_[used++] = static_cast<uint32_t>(position);
  };
  Scanner scanner(text, dialect);
  while (scanner.position() < text.size()) {
    const size_t first = used;
    Scanner::Stop stop{};
    do {
      add_bound(scanner.position());
      stop = scanner.skip_cell();
    } while (stop == Scanner::Stop::Delimiter);
    if (stop != Scanner::Stop::LineBreak) return quote_fault(text, scanner.position(), stop);
    const size_t cells = used - first;
    add_bound(scanner.cell_end() + 1);

    if (width == kAnyWidth) width = cells;
    const std::string_view row(text.data() + bounds_[first], text.data() + scanner.cell_end());
    if (!has_only_empty_cells(row, dialect)) {
      if (cells != width) return ragged_row(row, width, cells);
    } else if (cells != width || options_.empty_rows == false) {
      used = first;
    } else if (first_empty_row_ == nullptr) {
      first_empty_row_ = row.data();
    }
  }
  width_ = width;
  stride_ = width + 1;
  size_ = used / stride_;
  has_doubled_quotes_ = scanner.saw_doubled_quote();
  has_quoted_line_break_ = scanner.saw_quoted_line_break();
  return std::nullopt;
}

inline std::string_view Records::unquoted(std::string_view cell) {
  const std::string_view inside(cell.data() + 1, cell.size() - 2);
  if (!has_doubled_quotes_ || inside.find(cell.front()) == std::string_view::npos) return inside;
  const size_t start = unescaped_.size();
  for (size_t at = 0; at < inside.size(); at += inside[at] == cell.front() ? 2 : 1) unescaped_ += inside[at];
  return std::string_view(unescaped_).substr(start);
}

std::span<const Cell> Records::column(size_t index) {
  auto kind_of = [nulls = options_.null_values ? &*options_.null_values : nullptr](std::string_view text,
                                                                                   bool quoted) {
    if (text.empty()) return quoted ? Cell::Kind::QuotedMissing : Cell::Kind::Null;
    if (nulls) return std::ranges::find(*nulls, text) == nulls->end() ? Cell::Kind::Value : Cell::Kind::Null;
    if (is_digit(text.front()) || !is_missing_word(text)) return Cell::Kind::Value;
    return quoted ? Cell::Kind::QuotedMissing : Cell::Kind::MissingWord;
  };
  unescaped_.clear();
  if (has_doubled_quotes_) unescaped_.reserve(text_.size());  // cells point into it, so it must not move
  cells_.resize(size_);
  const char* const start = text_.data();
  const std::optional<char> quote = dialect_.quote;
  const bool trim = options_.trim;
  const size_t stride = stride_;
  const uint32_t* const bounds = bounds_.data();
  for (Cell& cell : cells_) {
    const std::string_view whole(start + bounds[index], start + bounds[index + 1] - 1);
    index += stride;
    if (!whole.empty() && starts_value_[static_cast<uint8_t>(whole.front())] && !is_space(whole.back()))
        [[likely]] {
      cell = {whole.data(), static_cast<uint32_t>(whole.size()), Cell::Kind::Value};
      continue;
    }
    std::string_view text = trimmed(whole);
    const bool quoted = !text.empty() && text.front() == quote;
    if (quoted) {
      text = unquoted(text);
    } else if (!trim) {
      text = whole;
    }
    cell = {text.data(), static_cast<uint32_t>(text.size()), kind_of(text, quoted)};
  }
  return cells_;
}

}  // namespace shoal::io::csv
