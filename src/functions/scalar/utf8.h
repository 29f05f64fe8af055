#pragma once

#include <string>

#include "functions/scalar/text_scan.h"

namespace shoal {

// Characters are Unicode code points, as in Python. Bytes that are not UTF-8 give odd results, but no harm.

inline bool continues_character(char byte) { return (byte & 0xc0) == 0x80; }

inline size_t count_characters(Text text) {
  if (!can_overread(text)) [[unlikely]]
    return text.size() - std::ranges::count_if(text, continues_character);
  size_t characters = text.size();
  for (size_t at = 0; at < text.size(); at += kScanBytes) {
    const uint32_t continuing =
        flag_bytes(text.data() + at, [](auto bytes) { return bytes < -64; }) & first_flags(text.size() - at);
    if (continuing != 0) characters -= std::popcount(continuing);
  }
  return characters;
}

/// Where the character after the one at `at` starts.
inline size_t next_character(Text text, size_t at) {
  for (++at; at < text.size() && continues_character(text[at]);) ++at;
  return at;
}

inline size_t previous_character(Text text, size_t at) {
  for (--at; at > 0 && continues_character(text[at]);) --at;
  return at;
}

/// The code point of one character's bytes.
inline char32_t code_point(Text character) {
  char32_t code = static_cast<uint8_t>(character[0]);
  if (character.size() == 1) return code;
  code &= 0x7f >> std::min<size_t>(character.size(), 4);
  for (const char byte : character.substr(1)) code = code << 6 | (byte & 0x3f);
  return code;
}

inline std::string to_utf8(char32_t code) {
  const int following = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  std::string bytes(1, static_cast<char>((following > 0 ? 0xff80 >> following : 0) | code >> 6 * following));
  for (int i = following; i-- > 0;) bytes += static_cast<char>(0x80 | (code >> 6 * i & 0x3f));
  return bytes;
}

}  // namespace shoal
