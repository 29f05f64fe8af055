#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "io/text.h"

namespace shoal::io::csv {

struct Dialect {
  char delimiter;
  std::optional<char> quote;
};

constexpr size_t kWindowBytes = 64;

/// A bit for each delimiter, quote and line break among the `kWindowBytes` from `start` on. Past its end, the
/// text counts as line breaks.
uint64_t find_marks(std::string_view text, size_t start, char delimiter, char quote);

/// What `list_marks` has seen.
struct Census {
  size_t marks = 0;
  size_t line_breaks = 0;  ///< CRLF counts twice.
  bool has_quote = false;  ///< If so, the list is incomplete.
};

/// Lists the position after each delimiter and line break, from `positions[1]` on. It makes room for them.
Census list_marks(std::string_view text, const Dialect& dialect, std::vector<uint32_t>& positions);

/// Steps through delimited text a cell at a time. Arrow's parser would swallow the rows after a stray quote,
/// and copies every cell, wanted or not.
class Scanner {
 public:
  enum class Stop : uint8_t { Delimiter, LineBreak, UnclosedQuote, TextAfterQuote };

  Scanner(std::string_view text, const Dialect& dialect)
      : text_(text),
        delimiter_(dialect.delimiter),
        quote_(dialect.quote.value_or('\n')),
        marks_(find_marks(text, 0, delimiter_, quote_)) {}

  /// Where the next cell starts. After a fault, where the faulty one does.
  size_t position() const { return position_; }
  /// Of the last cell, with its quotes and spaces.
  size_t cell_end() const { return end_; }
  bool saw_doubled_quote() const { return saw_doubled_quote_; }
  bool saw_quoted_line_break() const { return saw_quoted_line_break_; }

  [[gnu::always_inline]] Stop skip_cell() {
    for (char mark = next_mark();; mark = next_mark()) {
      if (mark == delimiter_) {
        position_ = end_ + 1;
        return Stop::Delimiter;
      }
      if (is_line_break(mark)) {
        position_ = end_ + 1;
        if (mark == '\r' && position_ < text_.size() && text_[position_] == '\n') {
          next_mark();
          ++position_;
          --end_;
        }
        return Stop::LineBreak;
      }
      // A quote in the middle of a cell is ordinary text.
      if (after_padding(position_) != end_) continue;
      if (!skip_quoted()) return Stop::UnclosedQuote;
      const char next = at(after_padding(end_ + 1));
      if (next != delimiter_ && !is_line_break(next)) return Stop::TextAfterQuote;
    }
  }

 private:
  char at(size_t index) const { return index < text_.size() ? text_[index] : '\n'; }

  size_t after_padding(size_t index) const {
    while (is_space(at(index)) && at(index) != delimiter_) ++index;
    return index;
  }

  [[gnu::always_inline]] char next_mark() {
    while (marks_ == 0) marks_ = find_marks(text_, window_ += kWindowBytes, delimiter_, quote_);
    end_ = window_ + std::countr_zero(marks_);
    marks_ &= marks_ - 1;
    return at(end_);
  }

  [[gnu::always_inline]] bool skip_quoted() {
    while (end_ < text_.size()) {
      if (const char mark = next_mark(); mark != quote_) {
        saw_quoted_line_break_ |= mark != delimiter_;
        continue;
      }
      if (at(end_ + 1) != quote_) return true;
      saw_doubled_quote_ = true;
      next_mark();
    }
    return false;
  }

  std::string_view text_;
  char delimiter_;
  char quote_;      // without one, a line break, which is never taken for a quote
  uint64_t marks_;  // those of the window that are still ahead
  size_t window_ = 0;
  size_t position_ = 0;
  size_t end_ = 0;
  bool saw_doubled_quote_ = false;
  bool saw_quoted_line_break_ = false;
};

/// The end of the record that holds position `inside`, given that the text starts with a record.
size_t record_end(std::string_view text, size_t inside, const Dialect& dialect);

}  // namespace shoal::io::csv
