#include "io/csv/scanner.h"

#include <algorithm>
#include <array>
#include <cstring>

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

using Eight [[gnu::vector_size(8 * sizeof(uint32_t))]] = uint32_t;

// For each byte, the places after its bits. Writing all eight takes half the time of stepping through the
// bits.
constexpr auto kAfterBits = [] {
  std::array<std::array<uint32_t, 8>, 256> table{};
  for (uint32_t byte = 0; byte < table.size(); ++byte) {
    for (uint32_t bits = byte, index = 0; bits != 0; bits &= bits - 1)
      table[byte][index++] = std::countr_zero(bits) + 1;
  }
  return table;
}();

}  // namespace

uint64_t find_marks(std::string_view text, size_t start, char delimiter, char quote) {
  Window spare;
  return find_bytes(window_at(text, start, '\n', spare), [&](Bytes bytes) {
    return simd::Or(simd::Or(is(bytes, delimiter), is(bytes, quote)), is_break(bytes));
  });
}

Census list_marks(std::string_view text, const Dialect& dialect, std::vector<uint32_t>& positions) {
  return vectorized([text, dialect, &positions] {
    size_t count = 0;
    size_t line_breaks = 0;
    bool has_quote = false;
    Window spare;
    const char quote = dialect.quote.value_or('\xff');
    for (size_t start = 0; start < text.size() && !has_quote; start += kWindowBytes) {
      if (positions.size() <= count + kWindowBytes) positions.resize(2 * (count + kWindowBytes));
      const char* const window = window_at(text, start, '\x80', spare);  // which is no mark
      const uint64_t breaks = find_bytes(window, is_break);
      uint64_t marks = breaks | find_bytes(window, [&](Bytes bytes) { return is(bytes, dialect.delimiter); });
      has_quote = find_bytes(window, [&](Bytes bytes) { return is(bytes, quote); }) != 0;
      line_breaks += std::popcount(breaks);
      uint32_t* const next = &positions[1];
      for (size_t first = 0; first < kWindowBytes; first += 8, marks >>= 8) {
        Eight after;
        std::memcpy(&after, &kAfterBits[marks & 0xFF], sizeof(after));
        after += static_cast<uint32_t>(start + first);
        std::memcpy(next + count, &after, sizeof(after));
        count += std::popcount(marks & 0xFF);
      }
    }
    return Census{count, line_breaks, has_quote};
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
