// Upper and lower case by Unicode's full rules, as in Python. Arrow knows the mappings from one character to
// one, and is asked for them once.

#include <arrow/compute/exec.h>
#include <arrow/scalar.h>

#include "core/column.h"
#include "functions/registry.h"
#include "functions/scalar/text_kernel.h"
#include "functions/scalar/utf8.h"

namespace shoal {
namespace {

// From Unicode's SpecialCasing.txt: a letter, then its several capitals, then a space.
constexpr Text kLongCapitals =
    "\u00dfSS \u0149\u02bcN \u01f0J\u030c \u0390\u0399\u0308\u0301 \u03b0\u03a5\u0308\u0301 "
    "\u0587\u0535\u0552 \u1e96H\u0331 \u1e97T\u0308 \u1e98W\u030a \u1e99Y\u030a \u1e9aA\u02be "
    "\u1f50\u03a5\u0313 \u1f52\u03a5\u0313\u0300 \u1f54\u03a5\u0313\u0301 \u1f56\u03a5\u0313\u0342 "
    "\u1fb2\u1fba\u0399 \u1fb3\u0391\u0399 \u1fb4\u0386\u0399 \u1fb6\u0391\u0342 \u1fb7\u0391\u0342\u0399 "
    "\u1fbc\u0391\u0399 \u1fc2\u1fca\u0399 \u1fc3\u0397\u0399 \u1fc4\u0389\u0399 \u1fc6\u0397\u0342 "
    "\u1fc7\u0397\u0342\u0399 \u1fcc\u0397\u0399 \u1fd2\u0399\u0308\u0300 \u1fd3\u0399\u0308\u0301 "
    "\u1fd6\u0399\u0342 \u1fd7\u0399\u0308\u0342 \u1fe2\u03a5\u0308\u0300 \u1fe3\u03a5\u0308\u0301 "
    "\u1fe4\u03a1\u0313 \u1fe6\u03a5\u0342 \u1fe7\u03a5\u0308\u0342 \u1ff2\u1ffa\u0399 \u1ff3\u03a9\u0399 "
    "\u1ff4\u038f\u0399 \u1ff6\u03a9\u0342 \u1ff7\u03a9\u0342\u0399 \u1ffc\u03a9\u0399 \ufb00FF \ufb01FI "
    "\ufb02FL \ufb03FFI \ufb04FFL \ufb05ST \ufb06ST \ufb13\u0544\u0546 \ufb14\u0544\u0535 "
    "\ufb15\u0544\u053b \ufb16\u054e\u0546 \ufb17\u0544\u053d ";

class CaseTable {
 public:
  explicit CaseTable(bool to_upper) : places_(kCased) {
    std::string all;
    for (char32_t code = 0; code < kCased; ++code) all += to_utf8(is_surrogate(code) ? 0 : code);
    use_arrow_compute();
    const auto result = unwrap(
        arrow::compute::CallFunction(to_upper ? "utf8_upper" : "utf8_lower", {arrow::Datum(std::move(all))}));
    const Text mapped = result.scalar_as<arrow::StringScalar>().view();
    for (size_t at = 0, code = 0; code < kCased; at = next_character(mapped, at), ++code) {
      const Text character = mapped.substr(at, next_character(mapped, at) - at);
      if (code_point(character) != code && !is_surrogate(code)) set(code, character);
    }
    if (to_upper) {
      add_long_capitals();
    } else {
      set(U'\u0130', "i\u0307");
    }
  }

  /// Nothing if the character stays as it is.
  Text operator[](char32_t code) const { return code < kCased ? Text(changed_[places_[code]]) : Text(); }

 private:
  static constexpr char32_t kCased = 0x1f000;
  static bool is_surrogate(char32_t code) { return code >= 0xd800 && code < 0xe000; }

  void set(char32_t code, Text text) {
    places_[code] = changed_.size();
    changed_.emplace_back(text);
  }

  void add_long_capitals() {
    for (Text rest = kLongCapitals; !rest.empty(); rest.remove_prefix(rest.find(' ') + 1)) {
      const size_t letter = next_character(rest, 0);
      set(code_point(rest.substr(0, letter)), rest.substr(letter, rest.find(' ') - letter));
    }
    // Three rows of Greek vowels with an iota below, which becomes a letter of its own.
    constexpr char32_t kPlainCapitals[] = {0x1f08, 0x1f28, 0x1f68};
    for (char32_t i = 0; i < 48; ++i) set(0x1f80 + i, to_utf8(kPlainCapitals[i / 16] + i % 8) + "\u0399");
  }

  std::vector<uint16_t> places_;
  std::vector<std::string> changed_ = {""};
};

template <bool kToUpper>
const CaseTable& case_table() {
  static const CaseTable table(kToUpper);
  return table;
}

// Whether a letter with case is next, looking past accents and the marks that may stand within a word.
bool meets_letter(Text text, bool backward) {
  constexpr std::u32string_view kWithinWords = U"'.:^`\u00ad\u00b7\u2018\u2019";
  while (!text.empty()) {
    const size_t cut = backward ? previous_character(text, text.size()) : next_character(text, 0);
    const char32_t code = code_point(backward ? text.substr(cut) : text.substr(0, cut));
    if ((code < 0x300 || code >= 0x370) && kWithinWords.find(code) == Text::npos)
      return !case_table<true>()[code].empty() || !case_table<false>()[code].empty();
    text = backward ? text.substr(0, cut) : text.substr(cut);
  }
  return false;
}

template <bool kToUpper>
char change_ascii(char byte) {
  return static_cast<char>(static_cast<uint8_t>(byte - (kToUpper ? 'a' : 'A')) < 26 ? byte ^ 0x20 : byte);
}

template <bool kToUpper>
void write_changed(TextWriter& out, Text text, const CaseTable& table) {
  // No character grows to more than three times its bytes.
  char* next = out.reserve(3 * text.size());
  for (size_t at = 0; at < text.size();) {
    if ((text[at] & 0x80) == 0) {
      *next++ = change_ascii<kToUpper>(text[at++]);
      continue;
    }
    const size_t end = next_character(text, at);
    const Text character = text.substr(at, end - at);
    const char32_t code = code_point(character);
    const bool is_final_sigma = !kToUpper && code == U'\u03a3' && meets_letter(text.substr(0, at), true) &&
                                !meets_letter(text.substr(end), false);
    const Text changed = table[code].empty() ? character : table[code];
    copy_text(next, changed);
    next += changed.size();
    if (is_final_sigma) --next[-1];  // it comes just before the usual one
    at = end;
  }
  out.advance_to(next);
}

// A block is copied and changed in vectors, and done again with care if it proves not to be ASCII.
template <bool kToUpper>
Term change_case(Term x) {
  x = to_characters(x);
  auto kernel = [rooms = std::make_shared<TextRooms>()](Inputs arguments, size_t count, Output room) {
    Buffer<char>& bytes = (*rooms)[room];
    auto* texts = room.as<Text>();
    const Values copies = write_block<Text>(arguments, count, arguments[0].valid, bytes, texts,
                                            [](TextWriter& out, size_t, Text text) { out.append(text); });
    const size_t size = texts[count - 1].end() - bytes.begin();
    const bool is_ascii = vectorized([size, data = bytes.data()] {
      uint8_t all = 0;
      for (size_t i = 0; i < size; ++i) all |= data[i] = change_ascii<kToUpper>(data[i]);
      return all < 0x80;
    });
    if (is_ascii) return copies;
    return write_block<Text>(arguments, count, arguments[0].valid, bytes, texts,
                             [&table = case_table<kToUpper>()](TextWriter& out, size_t, Text text) {
                               write_changed<kToUpper>(out, text, table);
                             });
  };
  return row_step({kToUpper ? "upper" : "lower", x->type.arrow, {x}}, kernel, {.makes_text = true});
}

}  // namespace

void add_letter_case(Registry& registry) {
  registry.scalar("lower(x)", "Text in lower case.",
                  [](Call& call) { return call.get("x", change_case<false>); });
  registry.scalar("upper(x)", "Text in upper case.",
                  [](Call& call) { return call.get("x", change_case<true>); });
}

}  // namespace shoal
