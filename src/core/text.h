#pragma once

#include <array>
#include <cstring>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/pages.h"
#include "core/values.h"

namespace shoal {

constexpr size_t kShortText = 32;

/// Copies text to where kShortText bytes more may be overwritten. Short text moves in one step.
[[gnu::no_sanitize_address, gnu::no_sanitize_thread]] inline void copy_text(void* target, Text text) {
  if (text.size() - 1 < kShortText && lie_in_one_page(text.data(), kShortText)) {
    __builtin_memcpy(target, text.data(), kShortText);
  } else if (const size_t rest = text.size() - kShortText; rest <= kShortText) {
    std::memcpy(target, text.data(), kShortText);
    std::memcpy(static_cast<char*>(target) + rest, text.data() + rest, kShortText);
  } else {
    std::ranges::copy(text, static_cast<char*>(target));
  }
}

/// The first `length` bytes of a text, which fit the words, and then zeros.
template <size_t kWords>
[[gnu::no_sanitize_address, gnu::no_sanitize_thread]] std::array<uint64_t, kWords> padded_words(
    const char* text, size_t length) {
  constexpr size_t kBytes = kWords * sizeof(uint64_t);
  // `kKeep.data() + kBytes - n` masks the first n bytes.
  alignas(kShortText) static constexpr auto kKeep = [] {
    std::array<char, 2 * kBytes> mask{};
    std::fill_n(mask.begin(), kBytes, -1);
    return mask;
  }();
  if (length == 0) text = kKeep.data();
  char near_page_end[kBytes];
  if (!lie_in_one_page(text, kBytes)) [[unlikely]] {
    std::fill(std::copy_n(text, length, near_page_end), std::end(near_page_end), 0);
    text = near_page_end;
  }
  std::array<uint64_t, kWords> words;
#pragma GCC unroll 16
  for (size_t word = 0; word < kWords; ++word) {
    uint64_t bytes = 0;
    __builtin_memcpy(&bytes, text + word * sizeof(bytes), sizeof(bytes));
    std::memcpy(&words[word], kKeep.data() + kBytes - length + word * sizeof(bytes), sizeof(bytes));
    words[word] &= bytes;
  }
  return words;
}

using SixteenBytes [[gnu::vector_size(16)]] = uint64_t;

inline SixteenBytes sixteen_bytes(const char* text) {
  SixteenBytes bytes;
  std::memcpy(&bytes, text, sizeof(bytes));
  return bytes;
}

/// Whether `size` bytes are equal, which must be at least 16. Up to 32 take no loop.
inline bool same_bytes(const char* a, const char* b, size_t size) {
  constexpr size_t kStep = sizeof(SixteenBytes);
  auto difference_at = [=](size_t at) { return sixteen_bytes(a + at) ^ sixteen_bytes(b + at); };
  SixteenBytes difference = difference_at(0) | difference_at(size - kStep);
  for (size_t at = kStep; at + kStep < size; at += kStep) difference |= difference_at(at);
  return (difference[0] | difference[1]) == 0;
}

/// The same as `==`, without a call for texts of 16 bytes or more.
inline bool same_long_text(Text a, Text b) {
  return a.size() != b.size() || a.size() < sizeof(SixteenBytes) ? a == b
                                                                 : same_bytes(a.data(), b.data(), a.size());
}

/// A number that orders as the first eight bytes do.
inline uint64_t leading_bytes(Text text) {
  return __builtin_bswap64(padded_words<1>(text.data(), std::min(text.size(), sizeof(uint64_t)))[0]);
}

/// Tests many texts for one prefix, without a call.
class Prefix {
 public:
  explicit Prefix(Text text)
      : text_(text), head_(padded_words<2>(text.data(), std::min(text.size(), kStep))) {}

  Text text() const { return text_; }
  size_t size() const { return text_.size(); }

  bool starts(Text text) const {
    if (text.size() < size()) return false;
    if (size() > kStep) return same_bytes(text.data(), text_.data(), size());
    const auto head = padded_words<2>(text.data(), size());
    return ((head[0] ^ head_[0]) | (head[1] ^ head_[1])) == 0;
  }

 private:
  static constexpr size_t kStep = 16;

  Text text_;
  std::array<uint64_t, 2> head_;
};

struct TextMeasures {
  /// What all of them start with.
  Text prefix;
  size_t longest = 0;
};

/// Of the texts at `rows`, or without those the first `count`, nulls aside.
TextMeasures measure_texts(Values texts, const Index* rows, size_t count);

/// How far ahead a loop that copies scattered texts asks for them.
constexpr size_t kTextsAhead = 64;

/// Starts loading both ends of a text, which for most texts is all of it.
inline void prefetch_text(Text text) {
  __builtin_prefetch(text.begin(), 0, 2);
  __builtin_prefetch(text.end(), 0, 2);
}

/// For texts that are read as they lie. The processor's own prefetching stops at each page.
inline void prefetch_after(Text text) { __builtin_prefetch(text.data() + 2048); }

inline uint64_t hash_text(Text text, uint64_t seed) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

}  // namespace shoal
