#include "core/text.h"

namespace shoal {

TextMeasures measure_texts(Values texts, const Index* rows, size_t count) {
  constexpr size_t kAhead = 16;
  auto row_at = [=](size_t i) { return rows ? rows[std::min(i, count - 1)] : std::min(i, count - 1); };
  TextMeasures found;
  bool is_first = true;
  for (size_t i = 0; i < count; ++i) {
    __builtin_prefetch(texts.as<Text>() + row_at(i + 2 * kAhead));
    prefetch_text(texts.as<Text>()[row_at(i + kAhead)]);
    if (!texts.has(row_at(i))) continue;
    const Text text = texts.as<Text>()[row_at(i)];
    if (is_first) found.prefix = text;
    is_first = false;
    if (!has_prefix(text, found.prefix))
      found.prefix = {found.prefix.begin(), std::ranges::mismatch(found.prefix, text).in1};
    found.longest = std::max(found.longest, text.size());
  }
  return found;
}

}  // namespace shoal
