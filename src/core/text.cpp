#include "core/text.h"

#include "core/simd.h"

namespace shoal {

TextMeasures measure_texts(Values texts, const Index* rows, size_t count) {
  return vectorized([=] {
    constexpr size_t kAhead = 16;
    auto row_at = [=](size_t i) { return rows ? rows[std::min(i, count - 1)] : std::min(i, count - 1); };
    size_t i = 0;
    while (i < count && !texts.has(row_at(i))) ++i;
    Prefix prefix(i < count ? texts.as<Text>()[row_at(i)] : Text());
    size_t longest = 0;
    for (; i < count; ++i) {
      if (rows) __builtin_prefetch(texts.as<Text>() + row_at(i + 2 * kAhead));
      prefetch_text(texts.as<Text>()[row_at(i + kAhead)]);
      if (!texts.has(row_at(i))) continue;
      const Text text = texts.as<Text>()[row_at(i)];
      if (!prefix.starts(text))
        prefix = Prefix({text.begin(), std::ranges::mismatch(text, prefix.text()).in1});
      longest = std::max(longest, text.size());
    }
    return TextMeasures{prefix.text(), longest};
  });
}

}  // namespace shoal
