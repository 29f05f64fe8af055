#include "core/bits.h"

#include <array>
#include <cstring>
#include <numeric>

#include <hwy/highway.h>

#include "core/outflow.h"
#include "core/simd.h"
#include "core/threads.h"

namespace shoal {
namespace {

static_assert(std::endian::native == std::endian::little);

using TwoWords [[gnu::vector_size(16)]] = uint64_t;
using EightIndices [[gnu::vector_size(8 * sizeof(Index))]] = Index;

// For each mask of `kValues` bits, the lanes of the values that it keeps, where a value has `kParts` lanes.
template <class Lane, size_t kValues, size_t kParts>
constexpr auto kKeptLanes = [] {
  std::array<std::array<Lane, kValues * kParts>, 1 << kValues> table{};
  for (unsigned mask = 0; mask < table.size(); ++mask) {
    for (unsigned rest = mask, found = 0; rest != 0; rest &= rest - 1) {
      for (unsigned part = 0; part < kParts; ++part)
        table[mask][found++] = std::countr_zero(rest) * kParts + part;
    }
  }
  return table;
}();

// Keeps some of `kValues` values with one shuffle, and returns the end of those.
template <class Lane, size_t kValues, size_t kParts>
std::byte* shuffle_kept(const std::byte* source, unsigned mask, std::byte* target) {
  constexpr size_t kBytes = kValues * kParts * sizeof(Lane);
  using Lanes [[gnu::vector_size(std::max<size_t>(kBytes, 16))]] = Lane;
  auto load = [](const void* from, Lanes& lanes) {
    if constexpr (kBytes == sizeof(Lanes)) {
      std::memcpy(&lanes, from, kBytes);
    } else {
      uint64_t half = 0;
      std::memcpy(&half, from, kBytes);
      lanes = reinterpret_cast<Lanes>(TwoWords{half, 0});
    }
  };
  Lanes values;
  Lanes picks;
  load(source, values);
  load(kKeptLanes<Lane, kValues, kParts>[mask].data(), picks);
#if defined(__clang__)
  Lanes kept;
  for (size_t lane = 0; lane < kValues * kParts; ++lane) kept[lane] = values[picks[lane]];
#else
  const Lanes kept = __builtin_shuffle(values, picks);
#endif
  std::memcpy(target, &kept, kBytes);
  return target + std::popcount(mask) * kParts * sizeof(Lane);
}

template <size_t kWidth>
size_t compress_as(const std::byte* source, const uint8_t* bits, size_t count, std::byte* target) {
  using Lane = std::conditional_t < kWidth<sizeof(Index), uint8_t, Index>;
  constexpr size_t kValues = std::min<size_t>(8, sizeof(EightIndices) / kWidth);
  // The processor's own prefetching stops at each page.
  constexpr size_t kAhead = 2048;
  std::byte* next = target;
#pragma GCC unroll 2
  for (size_t at = 0; at + 8 <= count; at += 8) {
    const unsigned eight = bits[at / 8];
    __builtin_prefetch(source + at * kWidth + kAhead);
    for (size_t i = 0; i < 8; i += kValues) {
      next = shuffle_kept<Lane, kValues, kWidth / sizeof(Lane)>(source + (at + i) * kWidth,
                                                                eight >> i & ((1U << kValues) - 1), next);
    }
  }
  for (size_t at = count / 8 * 8; at < count; ++at) {
    std::memmove(next, source + at * kWidth, kWidth);
    next += bit_at(bits, at) * kWidth;
  }
  return (next - target) / kWidth;
}

// `list_bits` for one block.
size_t list_block(const uint8_t* bits, size_t count, Index first, Index* positions) {
  uint64_t room[kBlockRows / 64];
  const std::span words(room, (count + 63) / 64);
  words.back() = 0;
  count == kBlockRows ? std::memcpy(room, bits, sizeof(room)) : std::memcpy(room, bits, (count + 7) / 8);
  words.back() &= ~uint64_t{0} >> -count % 64;
  size_t total = 0;
  for (const uint64_t word : words) total += std::popcount(word);
  if (2 * total < words.size()) {
    for (size_t i = 0, found = 0; found < total; ++i) {
      for (uint64_t word = words[i]; word != 0; word &= word - 1)
        positions[found++] = first + 64 * i + std::countr_zero(word);
    }
    return total;
  }
  // Unless they are rare, bits are listed eight at a time, which writes too many.
  Index listed[kBlockRows];
  Index* next = listed;
  EightIndices start = EightIndices{} + first;
  for (const uint64_t word : words) {
#pragma GCC unroll 8
    for (size_t bit = 0; bit < 64; bit += 8, start += 8) {
      const uint8_t eight = word >> bit;
      EightIndices places;
      std::memcpy(&places, kKeptLanes<Index, 8, 1>[eight].data(), sizeof(places));
      places += start;
      std::memcpy(next, &places, sizeof(places));
      next += std::popcount(eight);
    }
  }
  std::copy(listed, next, positions);
  return total;
}

using ThirtyTwoFlags [[gnu::vector_size(32)]] = Bool;

// Each byte goes to eight places, of which each tests one bit.
void unpack_thirty_two(const uint8_t* bits, Bool* flags) {
  Index word = 0;
  std::memcpy(&word, bits, sizeof(word));
  const auto bytes = reinterpret_cast<ThirtyTwoFlags>(EightIndices{} + word);
  const ThirtyTwoFlags spread =
      __builtin_shufflevector(bytes, bytes, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 18, 18, 18, 18,
                              18, 18, 18, 18, 19, 19, 19, 19, 19, 19, 19, 19);
  constexpr ThirtyTwoFlags kBits = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128,
                                    1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
  const auto set = ((spread & kBits) == kBits) & 1;
  std::memcpy(flags, &set, sizeof(set));
}

uint8_t pack_eight(const Bool* flags) {
  uint64_t eight = 0;
  std::memcpy(&eight, flags, 8);
  return (eight * 0x0102040810204080) >> 56;
}

}  // namespace

void unpack_bits(const uint8_t* bits, size_t first, size_t count, Bool* flags) {
  size_t i = 0;
  for (; i < count && (first + i) % 8 != 0; ++i) flags[i] = bit_at(bits, first + i);
  const size_t words = (count - i) / 32;
  vectorized([words, from = bits + (first + i) / 8, to = flags + i] {
#pragma GCC unroll 4
    for (size_t word = 0; word < words; ++word) unpack_thirty_two(from + word * 4, to + word * 32);
  });
  i += words * 32;
  for (; i < count; ++i) flags[i] = bit_at(bits, first + i);
}

void pack_bits(const Bool* flags, size_t count, uint8_t* bits) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::Full128<Bool> lanes;
  size_t byte = 0;
  // Highway may write eight bytes for a mask.
#pragma GCC unroll 4
  for (; byte + 8 <= count / 8; byte += 2)
    hn::StoreMaskBits(lanes, hn::Eq(hn::LoadU(lanes, flags + byte * 8), hn::Set(lanes, 1)), bits + byte);
  for (; byte < count / 8; ++byte) bits[byte] = pack_eight(flags + byte * 8);
  if (count % 8 == 0) return;
  Bool rest[8] = {};
  std::copy_n(flags + count / 8 * 8, count % 8, rest);
  bits[count / 8] = pack_eight(rest);
}

size_t count_set(const Bool* flags, size_t count) {
  return vectorized([=] {
    // Bytes add up four times as fast as wider numbers, and 128 flags cannot overflow one.
    constexpr size_t kStep = 128;
    size_t total = 0;
    for (size_t i = 0; i + kStep <= count; i += kStep)
      total += std::accumulate(flags + i, flags + i + kStep, uint8_t{0});
    return std::accumulate(flags + count - count % kStep, flags + count, total);
  });
}

size_t list_bits(const uint8_t* bits, size_t count, Index first, Index* positions) {
  return vectorized([=] {
    size_t found = 0;
    for (size_t at = 0; at < count; at += kBlockRows)
      found += list_block(bits + at / 8, std::min(kBlockRows, count - at), first + at, positions + found);
    return found;
  });
}

size_t list_set(const Bool* flags, size_t count, Index first, Index* positions) {
  constexpr size_t kStep = 16 * kBlockRows;
  uint8_t bits[kStep / 8];
  size_t found = 0;
  for (size_t at = 0; at < count; at += kStep) {
    const size_t rows = std::min(kStep, count - at);
    pack_bits(flags + at, rows, bits);
    found += list_bits(bits, rows, first + at, positions + found);
  }
  return found;
}

size_t compress(size_t width, const void* source, const uint8_t* bits, size_t count, void* target) {
  return with_width(width, [=]<class T>(T) {
    return vectorized([=] {
      return compress_as<sizeof(T)>(static_cast<const std::byte*>(source), bits, count,
                                    static_cast<std::byte*>(target));
    });
  });
}

size_t compress(size_t width, const void* source, const uint8_t* bits, size_t count, Outflow& target) {
  return with_width(width, [=, &target]<class T>(T) {
    return vectorized([=, &target] {
      constexpr size_t kStep = kBurstBytes / sizeof(T);
      alignas(kCacheLine) std::byte burst[kBurstBytes];
      size_t found = 0;
      for (size_t at = 0; at < count; at += kStep) {
        const size_t more = compress_as<sizeof(T)>(static_cast<const std::byte*>(source) + at * sizeof(T),
                                                   bits + at / 8, std::min(kStep, count - at), burst);
        target.append(burst, more * sizeof(T));
        found += more;
      }
      return found;
    });
  });
}

void flag_present(const Index* indices, size_t count, bool present, Bool* flags) {
  vectorized([=] {
    for (size_t i = 0; i < count; ++i) flags[i] = (indices[i] != kNoIndex) == present;
  });
}

Buffer<Index> joined(std::span<const Buffer<Index>> parts) {
  std::vector<size_t> starts = {0};
  for (const Buffer<Index>& part : parts) starts.push_back(starts.back() + part.size());
  Buffer<Index> whole(starts.back());
  parallel_for(parts.size(), [&](size_t index) {
    if (parts[index].empty()) return;
    stream_copy(&whole[starts[index]], parts[index].data(), parts[index].size() * sizeof(Index),
                whole.size() * sizeof(Index));
    finish_streaming();
  });
  return whole;
}

Buffer<Index> positions_of(const Bool* flags, size_t count) {
  std::vector<size_t> starts(count / kMorselRows + 2);
  parallel_ranges(count, kMorselRows, [&](size_t begin, size_t end) {
    starts[begin / kMorselRows + 1] = count_set(flags + begin, end - begin);
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Buffer<Index> positions(starts.back());
  parallel_ranges(count, kMorselRows, [&](size_t begin, size_t end) {
    list_set(flags + begin, end - begin, begin, positions.data() + starts[begin / kMorselRows]);
  });
  return positions;
}

}  // namespace shoal
