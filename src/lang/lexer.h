#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace shoal {

struct Token {
  enum class Kind : uint8_t { Name, Number, Text, Mark, End };

  Kind kind = Kind::End;
  /// Without quotes and escapes. Keywords and operators are marks.
  std::string text;
  size_t begin = 0;
  size_t end = 0;
};

/// The tokens of pipeline text, then an End.
std::vector<Token> tokenize(std::string_view source);

/// Fails with the line that holds `[begin, end)`, underlined.
[[noreturn]] void fail_syntax(std::string_view source, size_t begin, size_t end, std::string_view message);

}  // namespace shoal
