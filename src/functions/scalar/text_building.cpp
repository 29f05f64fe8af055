// Functions that put new text together.

#include "functions/registry.h"
#include "functions/scalar/text_kernel.h"
#include "functions/scalar/utf8.h"

namespace shoal {
namespace {

// As in Python, the empty text stands before each character and at the end.
void write_replaced(TextWriter& out, Text text, Text old, Text replacement, Int count) {
  for (; count > 0; --count) {
    const size_t at = search(text, old);
    if (at == Text::npos) break;
    out.append(text.substr(0, at));
    out.append(replacement);
    text.remove_prefix(at + old.size());
    if (!old.empty()) continue;
    if (text.empty()) break;
    out.append(text.substr(0, next_character(text, 0)));
    text.remove_prefix(next_character(text, 0));
  }
  out.append(text);
}

Term replace(Call& call) {
  const Term x = call.get("x", to_characters);
  const Terms texts = {x, call.get("old", to_characters), call.get("new", to_characters)};
  const Int count = call.has("count") ? call.whole("count", 0) : std::numeric_limits<Int>::max();
  return written<Text, Text, Text>({fmt::format("replace {}", count), x->type.arrow, texts},
                                   [count](TextWriter& out, Text text, Text old, Text replacement) {
                                     write_replaced(out, text, old, replacement, count);
                                   });
}

Term pad(Call& call, bool left) {
  constexpr size_t kWidest = 1 << 20;
  const Term x = call.get("x", to_characters);
  const size_t width = call.whole("width", 0);
  if (width > kWidest) call.reject("width", fmt::format("width must be at most {}.", kWidest));
  const std::string fill = call.text("fill");
  if (count_characters(fill) != 1) call.reject("fill", "fill must be one character.");
  std::string padding;
  for (size_t i = 0; i < width; ++i) padding += fill;
  return written<Text>({fmt::format("pad {} {} {}", left, width, fill), x->type.arrow, {x}},
                       [=, bytes = fill.size()](TextWriter& out, Text text) {
                         const Text filler(padding.data(),
                                           (width - std::min(width, count_characters(text))) * bytes);
                         out.append(left ? filler : text);
                         out.append(left ? text : filler);
                       });
}

}  // namespace

Term concatenate(const Terms& texts, const std::string& separator) {
  // A literal should not decide the layout.
  const Step step{"concatenate " + separator, std::ranges::max(texts, {}, &Node::level)->type.arrow, texts};
  auto kernel = [separator, rooms = std::make_shared<TextRooms>()](Inputs parts, size_t count, Output room) {
    auto write = [parts, between = Text(separator)](TextWriter& out, size_t row, Text text) {
      out.append(text);
      for (const Values& part : parts.subspan(1)) {
        if (!between.empty()) out.append(between);
        out.append(part.as<Text>()[row]);
      }
    };
    return write_block<Text>(parts, count, all_valid(parts, count, room.valid), (*rooms)[room],
                             room.as<Text>(), write);
  };
  return row_step(step, kernel, {.makes_text = true});
}

void add_text_building(Registry& registry) {
  registry.scalar("concat_text(x.., separator = \"\")",
                  "Texts end to end, or null if one of them is. For two, a + b does the same.",
                  [](Call& call) {
                    Terms texts = call.rest_terms();
                    for (size_t i = 0; i < texts.size(); ++i)
                      texts[i] = call.binder.bind(call.rest()[i].value, to_characters);
                    return concatenate(texts, call.text("separator"));
                  });
  registry.scalar("replace(x, old, new, count = null)",
                  "With new in place of the plain text old: everywhere, or the first count times. For a "
                  "pattern, use regex_replace.",
                  replace);
  registry.scalar("pad_left(x, width, fill = \" \")", "Filled at the start to at least width characters.",
                  [](Call& call) { return pad(call, true); });
  registry.scalar("pad_right(x, width, fill = \" \")", "Filled at the end to at least width characters.",
                  [](Call& call) { return pad(call, false); });
}

}  // namespace shoal
