#pragma once

#include <cstring>

#include "core/pages.h"
#include "core/values.h"

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace shoal {

// Looking at text many bytes at a time. Most texts are short, so the cost lies in branches that depend on
// their lengths. These avoid them by reading past the end, where that cannot cross into an unmapped page.

constexpr size_t kScanBytes = 32;

inline bool can_overread(Text text) { return !text.empty() && lie_in_one_page(&text.back(), 1 + kScanBytes); }

/// A bit for each of kScanBytes bytes, set where `test` holds. It is given vectors of signed bytes.
template <class Test>
[[gnu::no_sanitize_address, gnu::no_sanitize_thread]] uint32_t flag_bytes(const char* bytes, Test test) {
  using Bytes [[gnu::vector_size(16), gnu::aligned(1), gnu::may_alias]] = int8_t;
  uint32_t flags = 0;
  for (size_t at = 0; at < kScanBytes; at += sizeof(Bytes)) {
    const Bytes holds = test(*reinterpret_cast<const Bytes*>(bytes + at));
#if defined(__SSE2__)
    flags |= static_cast<uint32_t>(_mm_movemask_epi8(reinterpret_cast<__m128i>(holds))) << at;
#else
    for (size_t i = 0; i < sizeof(Bytes); ++i) flags |= static_cast<uint32_t>(holds[i] & 1) << (at + i);
#endif
  }
  return flags;
}

/// The bits for the first `count` bytes of a scan.
inline uint32_t first_flags(size_t count) { return (uint64_t{1} << std::min(count, kScanBytes)) - 1; }

/// Whether `part` stands at `at`, given that `fits`, which says that the text is long enough.
[[gnu::no_sanitize_address, gnu::no_sanitize_thread]] inline bool stands_at(Text text, size_t at, Text part,
                                                                            bool fits) {
  using Word [[gnu::aligned(1), gnu::may_alias]] = uint64_t;
  if (!can_overread(text) || !can_overread(part)) [[unlikely]]
    return fits && text.substr(at, part.size()) == part;
  const uint64_t difference = *reinterpret_cast<const Word*>(text.data() + (at & -size_t{fits})) ^
                              *reinterpret_cast<const Word*>(part.data());
  const bool starts_alike =
      fits & (difference << 8 * (sizeof(Word) - std::min(part.size(), sizeof(Word))) == 0);
  if (part.size() <= sizeof(Word)) return starts_alike;
  return starts_alike && std::memcmp(text.data() + at, part.data(), part.size()) == 0;
}

inline bool same_text(Text a, Text b) { return stands_at(a, 0, b, a.size() == b.size()); }

/// Where `part` first stands in `text`, or npos. Only places where its first and last bytes stand are
/// compared.
inline size_t search(Text text, Text part) {
  if (part.empty() || !can_overread(text)) [[unlikely]]
    return text.find(part);
  for (size_t at = 0; at + part.size() <= text.size(); at += kScanBytes) {
    auto places_of = [&](size_t index) {
      return flag_bytes(text.data() + at + index,
                        [byte = static_cast<int8_t>(part[index])](auto bytes) { return bytes == byte; });
    };
    uint32_t places =
        places_of(0) & places_of(part.size() - 1) & first_flags(text.size() - part.size() + 1 - at);
    for (; places != 0; places &= places - 1) {
      const size_t place = at + std::countr_zero(places);
      if (part.size() <= 2 || stands_at(text, place, part, true)) return place;
    }
  }
  return Text::npos;
}

}  // namespace shoal
