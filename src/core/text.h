#pragma once

#include <array>
#include <cstring>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/values.h"

namespace shoal {

constexpr size_t kShortText = 32;

/// Whether kShortText bytes from here on lie in one page, so that all can be read if the first can.
inline bool can_read_short_text(const void* source) {
  constexpr size_t kPage = 4096;
  return reinterpret_cast<uintptr_t>(source) % kPage <= kPage - kShortText;
}

/// Copies text to where kShortText bytes more may be overwritten. Short text moves in one step.
[[gnu::no_sanitize_address, gnu::no_sanitize_thread]] inline void copy_text(void* target, Text text) {
  if (text.size() - 1 < kShortText && can_read_short_text(text.data())) {
    __builtin_memcpy(target, text.data(), kShortText);
  } else {
    std::ranges::copy(text, static_cast<char*>(target));
  }
}

/// The first `length` bytes of a text, at most kShortText, and then zeros.
template <size_t kWords>
[[gnu::no_sanitize_address, gnu::no_sanitize_thread]] std::array<uint64_t, kWords> padded_words(
    const char* text, size_t length) {
  using Unaligned [[gnu::aligned(1), gnu::may_alias]] = uint64_t;
  // `kKeep.data() + kShortText - n` masks the first n bytes.
  alignas(kShortText) static constexpr auto kKeep = [] {
    std::array<char, 2 * kShortText> mask{};
    std::fill_n(mask.begin(), kShortText, -1);
    return mask;
  }();
  if (length == 0) text = kKeep.data();
  char near_page_end[kShortText];
  if (!can_read_short_text(text)) [[unlikely]] {
    std::fill(std::copy_n(text, length, near_page_end), std::end(near_page_end), 0);
    text = near_page_end;
  }
  const auto* keep = reinterpret_cast<const Unaligned*>(kKeep.data() + kShortText - length);
  std::array<uint64_t, kWords> words;
  for (size_t word = 0; word < kWords; ++word)
    words[word] = reinterpret_cast<const Unaligned*>(text)[word] & keep[word];
  return words;
}

/// A number that orders as the first eight bytes do.
inline uint64_t leading_bytes(Text text) {
  return __builtin_bswap64(padded_words<1>(text.data(), std::min(text.size(), sizeof(uint64_t)))[0]);
}

/// Like `starts_with`, without a call.
inline bool has_prefix(Text text, Text prefix) {
  constexpr size_t kStep = 2 * sizeof(uint64_t);
  if (text.size() < prefix.size()) return false;
  auto differ = [](std::array<uint64_t, 2> a, std::array<uint64_t, 2> b) {
    return (a[0] ^ b[0]) | (a[1] ^ b[1]);
  };
  if (prefix.size() < kStep)
    return differ(padded_words<2>(text.data(), prefix.size()),
                  padded_words<2>(prefix.data(), prefix.size())) == 0;
  auto differ_at = [&](size_t at) {
    std::array<uint64_t, 2> a;
    std::array<uint64_t, 2> b;
    std::memcpy(a.data(), &text[at], kStep);
    std::memcpy(b.data(), &prefix[at], kStep);
    return differ(a, b);
  };
  for (size_t at = 0; at + kStep < prefix.size(); at += kStep) {
    if (differ_at(at) != 0) return false;
  }
  return differ_at(prefix.size() - kStep) == 0;
}

struct TextMeasures {
  /// What all of them start with.
  Text prefix;
  size_t longest = 0;
};

/// Of the texts at `rows`, or without those the first `count`, nulls aside.
TextMeasures measure_texts(Values texts, const Index* rows, size_t count);

/// Starts loading both ends of a text, which for most texts is all of it.
inline void prefetch_text(Text text) {
  __builtin_prefetch(text.begin(), 0, 2);
  __builtin_prefetch(text.end(), 0, 2);
}

inline uint64_t hash_text(Text text, uint64_t seed) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

}  // namespace shoal
