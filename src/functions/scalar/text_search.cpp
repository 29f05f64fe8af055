// Functions that look into text, or give a part of it without a copy.

#include "functions/registry.h"
#include "functions/scalar/text_kernel.h"
#include "functions/scalar/utf8.h"

namespace shoal {
namespace {

// The byte at which a character starts, counted as Python's slices do.
size_t byte_position(Text text, Int character) {
  size_t at = character < 0 ? text.size() : 0;
  for (; character > 0 && at < text.size(); --character) at = next_character(text, at);
  for (; character < 0 && at > 0; ++character) at = previous_character(text, at);
  return at;
}

Text substring(Text text, Int start, Int stop) {
  const auto size = static_cast<Int>(text.size());
  const bool is_ascii = text.size() <= 2 * kScanBytes && count_characters(text) == text.size();
  auto position = [&](Int character) -> size_t {
    if (character >= size) return size;
    return is_ascii ? std::max<Int>(character < 0 ? character + size : character, 0)
                    : byte_position(text, character);
  };
  const size_t begin = position(start);
  return {text.data() + begin, std::max(begin, position(stop)) - begin};
}

class CharacterSet {
 public:
  explicit CharacterSet(Text characters) {
    for (size_t at = 0; at < characters.size(); at = next_character(characters, at)) {
      const char32_t code = code_point(characters.substr(at, next_character(characters, at) - at));
      if (code >= 0x80) others_ += code;
      first_bytes_[static_cast<uint8_t>(characters[at])] = true;
    }
  }

  bool has(Text character) const {
    return first_bytes_[static_cast<uint8_t>(character[0])] &&
           (character.size() == 1 || others_.find(code_point(character)) != std::u32string::npos);
  }

 private:
  std::array<bool, 256> first_bytes_ = {};
  std::u32string others_;
};

// What Python's str.isspace accepts.
constexpr Text kSpaces =
    " \t\n\v\f\r\x1c\x1d\x1e\x1f\xc2\x85\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008"
    "\u2009\u200a\u2028\u2029\u202f\u205f\u3000";

Term strip(Call& call, bool left, bool right) {
  const Term x = call.get("x", to_characters);
  const std::string characters = call.has("characters") ? call.text("characters") : std::string(kSpaces);
  const Step step{fmt::format("strip {} {} {}", left, right, characters), x->type.arrow, {x}};
  return elementwise<Text>(step, [=, set = CharacterSet(characters)](Text text) {
    while (left && !text.empty() && set.has(text.substr(0, next_character(text, 0))))
      text.remove_prefix(next_character(text, 0));
    while (right && !text.empty() && set.has(text.substr(previous_character(text, text.size()))))
      text = text.substr(0, previous_character(text, text.size()));
    return text;
  });
}

std::optional<Text> split_part(Text text, Text separator, Int index) {
  if (index < 0) {
    for (size_t at = search(text, separator); at != Text::npos; ++index) {
      const size_t further = search(text.substr(at + separator.size()), separator);
      at = further == Text::npos ? further : at + separator.size() + further;
    }
    if (++index < 0) return std::nullopt;
  }
  for (;; --index) {
    const size_t at = search(text, separator);
    if (index == 0) return text.substr(0, at);
    if (at == Text::npos) return std::nullopt;
    text.remove_prefix(at + separator.size());
  }
}

template <class Test>
void add_test(Registry& registry, const char* signature, const char* summary, Test test) {
  registry.scalar(signature, summary, [=](Call& call) {
    return elementwise<Text, Text>(
        {signature, arrow::boolean(), {call.get("x", to_characters), call.get("part", to_characters)}},
        [test](Text text, Text part) -> Bool { return test(text, part); });
  });
}

}  // namespace

void add_text_search(Registry& registry) {
  registry.scalar("length(x)", "The number of characters (Unicode code points) in a text.", [](Call& call) {
    return elementwise<Text>({"length", arrow::int64(), {call.get("x", to_characters)}},
                             [](Text text) { return static_cast<Int>(count_characters(text)); });
  });
  add_test(registry, "starts_with(x, part)", "Whether it starts with the plain text part.",
           [](Text text, Text part) { return stands_at(text, 0, part, text.size() >= part.size()); });
  add_test(registry, "ends_with(x, part)", "Whether it ends with the plain text part.",
           [](Text text, Text part) {
             return stands_at(text, text.size() - part.size(), part, text.size() >= part.size());
           });
  add_test(registry, "contains(x, part)",
           "Whether the plain text part stands in it. For a pattern, use regex_contains.",
           [](Text text, Text part) { return search(text, part) != Text::npos; });
  registry.scalar("find(x, part)",
                  "The character, from 0, at which the plain text part first stands, or null if nowhere.",
                  [](Call& call) {
                    const Terms texts = {call.get("x", to_characters), call.get("part", to_characters)};
                    return rowwise<Text, Text>({"find", arrow::int64(), texts, Nulls::Possible},
                                               [](Text text, Text part) -> std::optional<Int> {
                                                 const size_t at = search(text, part);
                                                 if (at == Text::npos) return std::nullopt;
                                                 return count_characters(text.substr(0, at));
                                               });
                  });
  registry.scalar("substring(x, start, stop = null)",
                  "The characters that Python's x[start:stop] gives: from 0, or from the end if negative.",
                  [](Call& call) {
                    const Term x = call.get("x", to_characters);
                    const Term start = call.get("start", to_whole);
                    const Term stop = call.has("stop") ? call.get("stop", to_whole)
                                                       : call.graph.constant(std::numeric_limits<Int>::max());
                    return elementwise<Text, Int, Int>(
                        {"substring", x->type.arrow, {x, start, stop}},
                        [](Text text, Int from, Int to) { return substring(text, from, to); });
                  });
  registry.scalar("split_part(x, separator, index)",
                  "What Python's x.split(separator)[index] gives, or null if there is no such part.",
                  [](Call& call) {
                    const Term x = call.get("x", to_characters);
                    if (call.text("separator").empty()) call.reject("separator", "The separator is empty.");
                    const Terms arguments = {x, call["separator"], call.get("index", to_whole)};
                    return rowwise<Text, Text, Int>(
                        {"split_part", x->type.arrow, arguments, Nulls::Possible},
                        [](Text text, Text separator, Int at) { return split_part(text, separator, at); });
                  });
  registry.scalar("strip(x, characters = null)", "Without white space, or these characters, at both ends.",
                  [](Call& call) { return strip(call, true, true); });
  registry.scalar("lstrip(x, characters = null)", "Without white space, or these characters, at the start.",
                  [](Call& call) { return strip(call, true, false); });
  registry.scalar("rstrip(x, characters = null)", "Without white space, or these characters, at the end.",
                  [](Call& call) { return strip(call, false, true); });
}

}  // namespace shoal
