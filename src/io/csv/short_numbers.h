#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

#include "core/pages.h"

// The commonest numbers, read eight digits at a time: a loop over digits ends where the processor cannot
// foresee. Each function returns false for all that it is not sure of, which values.h then decides.

namespace shoal::io::csv {
namespace digits {

constexpr size_t kPerWord = 8;
constexpr uint64_t kEachByte = 0x0101'0101'0101'0101;
constexpr std::array<uint32_t, kPerWord + 1> kPowersOfTen = {
    1, 10, 100, 1000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000};

/// Whether a text is short, and the words that hold it end on its page, so that they can be read.
inline bool fits_words(std::string_view text) {
  return text.size() - 1 <= 2 * kPerWord && lie_in_one_page(text.data(), 3 * kPerWord);
}

/// Eight bytes, with each digit turned into its value.
[[gnu::no_sanitize_address]] inline uint64_t load(const char* text) {
  uint64_t word = 0;
  __builtin_memcpy(&word, text, sizeof(word));
  return word ^ ('0' * kEachByte);
}

inline size_t leading(uint64_t word) {
  return std::countr_zero(((word + 0x76 * kEachByte) | word) & (0x80 * kEachByte)) / 8;
}

/// The number that the first `count` digits spell, where there is at least one.
inline uint64_t value(uint64_t word, size_t count) {
  word <<= 8 * (kPerWord - count);
  word = (word * 10 + (word >> 8)) & 0x00FF'00FF'00FF'00FF;
  word = (word * 100 + (word >> 16)) & 0x0000'FFFF'0000'FFFF;
  return (word * 10'000 + (word >> 32)) & 0xFFFF'FFFF;
}

/// Reads a minus sign, up to eight digits, and up to eight more that follow at once or after `mark`.
struct Number {
  [[gnu::always_inline]] bool parse(std::string_view text, char mark) {
    if (!fits_words(text)) return false;
    is_negative = text.front() == '-';
    text.remove_prefix(is_negative ? 1 : 0);
    const uint64_t first = load(text.data());
    const size_t count = std::min(leading(first), text.size());
    if (count == 0 || (text.front() == '0' && count > 1)) return false;
    whole = value(first, count);
    if (count == text.size()) return true;
    const bool has_mark = text[count] == mark;
    text.remove_prefix(count + (has_mark ? 1 : 0));
    const uint64_t second = load(text.data());
    if (text.empty() || leading(second) < text.size()) return false;
    whole = whole * kPowersOfTen[text.size()] + value(second, text.size());
    decimals = has_mark ? text.size() : 0;
    return true;
  }

  bool is_negative = false;
  uint64_t whole = 0;
  size_t decimals = 0;
};

}  // namespace digits

[[gnu::always_inline]] inline bool parse_short_integer(std::string_view text, int64_t& value) {
  digits::Number number;
  if (!number.parse(text, '.') || number.decimals > 0) return false;
  value = static_cast<int64_t>(number.is_negative ? -number.whole : number.whole);
  return true;
}

[[gnu::always_inline]] inline bool parse_short_float(std::string_view text, char mark, double& value) {
  digits::Number number;
  if (!number.parse(text, mark) || number.whole >= uint64_t{1} << 53) return false;
  // Both operands are exact, so the quotient is rounded correctly.
  const double size =
      static_cast<double>(static_cast<int64_t>(number.whole)) / digits::kPowersOfTen[number.decimals];
  value = std::bit_cast<double>(std::bit_cast<uint64_t>(size) | (uint64_t{number.is_negative} << 63));
  return true;
}

}  // namespace shoal::io::csv
