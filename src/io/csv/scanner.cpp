#include "io/csv/scanner.h"

#include <algorithm>
#include <array>

#include <hwy/highway.h>

#include "core/simd.h"

namespace shoal::io::csv {
namespace {

namespace simd = hwy::HWY_NAMESPACE;
constexpr size_t kLanes = 16;
constexpr simd::FixedTag<uint8_t, kLanes> kTag;
using Bytes = simd::Vec<decltype(kTag)>;
using Window = std::array<char, kWindowBytes>;

// The bytes from `start` on, or if they run out, a copy in `spare` that goes on with `filler`.
const char* window_at(std::string_view text, size_t start, char filler, Window& spare) {
  if (start + kWindowBytes <= text.size()) return &text[start];
  spare.fill(filler);
  std::ranges::copy(text.substr(std::min(start, text.size())), spare.begin());
  return spare.data();
}

auto is(Bytes bytes, char mark) { return simd::Eq(bytes, simd::Set(kTag, mark)); }
auto is_break(Bytes bytes) { return simd::Or(is(bytes, '\n'), is(bytes, '\r')); }

template <class Test>
uint64_t find_bytes(const char* window, const Test& test) {
  uint64_t found = 0;
  for (size_t first = 0; first < kWindowBytes; first += kLanes) {
    uint64_t bits = 0;
    simd::StoreMaskBits(kTag, test(simd::LoadU(kTag, reinterpret_cast<const uint8_t*>(window + first))),
                        reinterpret_cast<uint8_t*>(&bits));
    found |= bits << first;
  }
  return found;
}

}  // namespace

uint64_t find_marks(std::string_view text, size_t start, char delimiter, char quote) {
  Window spare;
  return find_bytes(window_at(text, start, '\n', spare), [&](Bytes bytes) {
    return simd::Or(simd::Or(is(bytes, delimiter), is(bytes, quote)), is_break(bytes));
  });
}

Census list_marks(std::string_view text, const Dialect& dialect, std::vector<uint32_t>& positions) {
  return vectorized([text, dialect, &positions] {
    Census census;
    Window spare;
    const char quote = dialect.quote.value_or('\xff');
    for (size_t start = 0; start < text.size() && !census.has_quote; start += kWindowBytes) {
      if (positions.size() <= census.marks + kWindowBytes)
        positions.resize(2 * (census.marks + kWindowBytes));
      const char* const window = window_at(text, start, '\x80', spare);  // which is no mark
      const uint64_t breaks = find_bytes(window, is_break);
      uint64_t marks = breaks | find_bytes(window, [&](Bytes bytes) { return is(bytes, dialect.delimiter); });
      census.has_quote = find_bytes(window, [&](Bytes bytes) { return is(bytes, quote); }) != 0;
      census.line_breaks += std::popcount(breaks);
      uint32_t* next = &positions[census.marks + 1];
      census.marks += std::popcount(marks);
      // In batches, whose number the processor can foresee. What is written too much is overwritten.
      for (constexpr int kBatch = 8; marks != 0; next += kBatch) {
#pragma GCC unroll 8
        for (int index = 0; index < kBatch; ++index, marks &= marks - 1)
          next[index] = start + 1 + std::countr_zero(marks);
      }
    }
    return census;
  });
}

size_t record_end(std::string_view text, size_t inside, const Dialect& dialect) {
  Scanner scanner(text, dialect);
  while (scanner.position() < text.size()) {
    const Scanner::Stop stop = scanner.skip_cell();
    if (stop == Scanner::Stop::Delimiter) continue;
    if (stop != Scanner::Stop::LineBreak) return line_end(text, scanner.cell_end());
    if (scanner.position() > inside) break;
  }
  return std::min(scanner.position(), text.size());
}

}  // namespace shoal::io::csv
