#pragma once

#include <array>
#include <cstring>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/values.h"

namespace shoal {

constexpr size_t kShortText = 32;

/// Copies text to where kShortText bytes more may be overwritten. Short text moves in one step, unless
/// reading that much might cross into an unmapped page.
[[gnu::no_sanitize_address]] inline void copy_text(void* target, Text text) {
  constexpr size_t kPage = 4096;
  const char* source = text.data();
  if (text.size() - 1 < kShortText && reinterpret_cast<uintptr_t>(source) % kPage <= kPage - kShortText) {
    __builtin_memcpy(target, source, kShortText);
  } else {
    std::ranges::copy(text, static_cast<char*>(target));
  }
}

/// The first `length` bytes of a text of at most kShortText, and then zeros.
template <size_t kWords>
std::array<uint64_t, kWords> padded_words(Text text, size_t length) {
  // `kKeep.data() + kShortText - n` masks the first n bytes.
  static constexpr auto kKeep = [] {
    std::array<uint8_t, 2 * kShortText> mask{};
    std::fill_n(mask.begin(), kShortText, 0xff);
    return mask;
  }();
  uint64_t bytes[kShortText / sizeof(uint64_t)] = {};
  std::array<uint64_t, kWords> words;
  copy_text(bytes, text);
  std::memcpy(words.data(), kKeep.data() + kShortText - length, sizeof(words));
  for (size_t word = 0; word < kWords; ++word) words[word] &= bytes[word];
  return words;
}

/// Starts loading both ends of a text, which for most texts is all of it.
inline void prefetch_text(Text text) {
  __builtin_prefetch(text.begin(), 0, 2);
  __builtin_prefetch(text.end(), 0, 2);
}

inline uint64_t hash_text(Text text, uint64_t seed) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

}  // namespace shoal
