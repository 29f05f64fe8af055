#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace shoal::io {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_space(char c) { return c == ' ' || c == '\t'; }
inline bool is_line_break(char c) { return c == '\n' || c == '\r'; }

inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

/// With ASCII letters in lower case.
std::string lowered(std::string_view text);

bool is_utf8(std::string_view text);

/// The position after the first LF, CRLF or CR at or after `from`, else the end of the text.
size_t line_end(std::string_view text, size_t from);

int64_t count_line_breaks(std::string_view text);

/// With control characters and broken UTF-8 spelled as escapes, so that a terminal shows them as text.
std::string printable(std::string_view text);

/// How many terminal cells printable text takes.
int display_width(std::string_view text);

/// Printable text, cut to `width` cells with an ellipsis if it is wider.
std::string shortened(std::string_view text, int width);

/// A value from a file as a message shows it: printable, short and in quotes.
std::string excerpt(std::string_view text);

}  // namespace shoal::io
