#include "io/text.h"

#include <algorithm>
#include <clocale>
#include <cwchar>

#include <arrow/util/utf8.h>
#include <fmt/format.h>

#include "core/simd.h"
#include "shoal/file_options.h"

namespace shoal::io {
namespace {

struct Character {
  std::string_view bytes;
  char32_t code;
  bool valid;
};

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return {text.substr(0, 1), lead, true};
  const size_t size = 2 + (lead >= 0xE0 ? 1 : 0) + (lead >= 0xF0 ? 1 : 0);
  const std::string_view bytes = text.substr(0, size);
  if (!is_utf8(bytes)) return {text.substr(0, 1), lead, false};
  char32_t code = lead & (0x7FU >> size);
  for (const char next : bytes.substr(1)) code = (code << 6) | (next & 0x3FU);
  return {bytes, code, true};
}

// Besides the control codes, line separators and changes of writing direction can forge a table's layout.
bool controls_terminal(char32_t code) {
  return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

int width_of(char32_t code) {
  if (code < 0x80) return 1;
  // wcwidth knows Unicode only in a UTF-8 locale, which the process need not have.
  static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous = uselocale(unicode);
  const int width = wcwidth(static_cast<wchar_t>(code));
  uselocale(previous);
  return width < 0 ? 1 : width;
}

}  // namespace

std::string lowered(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return result;
}

bool is_utf8(std::string_view text) {
  const bool is_ascii = vectorized([text] {
    uint8_t all = 0;
    for (const char c : text) all |= c;
    return all < 0x80;
  });
  if (is_ascii) return true;
  arrow::util::InitializeUTF8();
  return arrow::util::ValidateUTF8(text);
}

size_t line_end(std::string_view text, size_t from) {
  while (from < text.size() && !is_line_break(text[from])) ++from;
  if (from >= text.size()) return text.size();
  return from + (text.substr(from, 2) == "\r\n" ? 2 : 1);
}

int64_t count_line_breaks(std::string_view text) {
  int64_t count = 0;
  for (size_t at = 0; at < text.size();) {
    at = line_end(text, at);
    if (is_line_break(text[at - 1])) ++count;
  }
  return count;
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto [bytes, code, valid] = first_character(text);
    text.remove_prefix(bytes.size());
    if (valid && !controls_terminal(code)) {
      result += bytes;
    } else if (const size_t known = std::string_view("\n\r\t").find(bytes); known != std::string_view::npos) {
      result += {'\\', "nrt"[known]};
    } else if (bytes.size() == 1) {
      result += fmt::format("\\x{:02x}", static_cast<uint32_t>(code));
    } else {
      result += fmt::format("\\u{:04x}", static_cast<uint32_t>(code));
    }
  }
  return result;
}

int display_width(std::string_view text) {
  int width = 0;
  while (!text.empty()) {
    const Character character = first_character(text);
    width += width_of(character.code);
    text.remove_prefix(character.bytes.size());
  }
  return width;
}

std::string shortened(std::string_view text, int width) {
  if (display_width(text) <= width) return std::string(text);
  size_t size = 0;
  for (int used = 0; size < text.size();) {
    const Character character = first_character(text.substr(size));
    used += width_of(character.code);
    if (used >= width) break;
    size += character.bytes.size();
  }
  return fmt::format("{}…", text.substr(0, size));
}

std::string excerpt(std::string_view text) {
  constexpr int kWidth = 60;
  constexpr size_t kEnoughBytes = 1000;
  return fmt::format("\"{}\"", shortened(printable(text.substr(0, kEnoughBytes)), kWidth));
}

}  // namespace shoal::io

std::string shoal::safe_for_terminal(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of("\n\t"), text.size());
    result.append(io::printable(text.substr(0, end))).append(text.substr(end, 1));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return result;
}
