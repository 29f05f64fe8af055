#pragma once

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>
#include <string_view>

namespace shoal {

/// How tightly operators bind, loosest first, as in Python.
enum class Precedence : uint8_t { Or, And, Not, Comparison, Sum, Product, Sign, Power, Atom };

inline Precedence tighter(Precedence precedence) {
  return static_cast<Precedence>(static_cast<int>(precedence) + 1);
}

/// Atom for anything that is not an operator between two operands.
inline Precedence infix_precedence(std::string_view name) {
  using enum Precedence;
  constexpr std::pair<std::string_view, Precedence> kOperators[] = {
      {"or", Or},         {"and", And},      {"==", Comparison}, {"!=", Comparison}, {"<", Comparison},
      {"<=", Comparison}, {">", Comparison}, {">=", Comparison}, {"in", Comparison}, {"not in", Comparison},
      {"+", Sum},         {"-", Sum},        {"*", Product},     {"/", Product},     {"//", Product},
      {"%", Product},     {"**", Power}};
  for (const auto& [spelling, precedence] : kOperators) {
    if (spelling == name) return precedence;
  }
  return Atom;
}

inline Precedence prefix_precedence(std::string_view name) {
  if (name == "not") return Precedence::Not;
  return name == "+" || name == "-" ? Precedence::Sign : Precedence::Atom;
}

inline bool is_keyword(std::string_view word) {
  constexpr std::array<std::string_view, 8> kKeywords = {"and",  "or",    "not",  "in",
                                                         "true", "false", "null", "def"};
  return std::ranges::find(kKeywords, word) != kKeywords.end();
}

/// Any character beyond ASCII counts as a letter.
inline bool is_name_byte(char byte) {
  const auto code = static_cast<unsigned char>(byte);
  return code >= 0x80 || code == '_' || std::isalnum(code) != 0;
}

}  // namespace shoal
