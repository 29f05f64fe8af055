#include "io/csv/scanner.h"

#include <algorithm>
#include <array>

#include <hwy/highway.h>

namespace shoal::io::csv {

uint64_t find_marks(std::string_view text, size_t start, char delimiter, char quote) {
  namespace simd = hwy::HWY_NAMESPACE;
  std::array<char, kWindowBytes> last;
  const char* window = last.data();
  if (start + kWindowBytes <= text.size()) {
    window = &text[start];
  } else {
    last.fill('\n');
    std::ranges::copy(text.substr(std::min(start, text.size())), last.begin());
  }
  constexpr size_t kLanes = 16;
  const simd::FixedTag<uint8_t, kLanes> lanes;
  uint64_t marks = 0;
  for (size_t first = 0; first < kWindowBytes; first += kLanes) {
    const auto bytes = simd::LoadU(lanes, reinterpret_cast<const uint8_t*>(window + first));
    auto is = [&](char mark) { return simd::Eq(bytes, simd::Set(lanes, mark)); };
    std::array<uint8_t, sizeof(uint64_t)> bits{};
    simd::StoreMaskBits(lanes, simd::Or(simd::Or(is(delimiter), is(quote)), simd::Or(is('\n'), is('\r'))),
                        bits.data());
    marks |= (bits[0] | (uint64_t{bits[1]} << 8)) << first;
  }
  return marks;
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
