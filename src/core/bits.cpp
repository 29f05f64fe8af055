#include "core/bits.h"

#include <cstring>
#include <numeric>

#include "core/simd.h"
#include "core/threads.h"

namespace shoal {
namespace {

static_assert(std::endian::native == std::endian::little);

uint8_t pack_eight(const Bool* flags) {
  uint64_t eight = 0;
  std::memcpy(&eight, flags, 8);
  return (eight * 0x0102040810204080) >> 56;
}

}  // namespace

void unpack_bits(const uint8_t* bits, size_t first, size_t count, Bool* flags) {
  size_t i = 0;
  for (; i < count && (first + i) % 8 != 0; ++i) flags[i] = bit_at(bits, first + i);
  for (; i + 8 <= count; i += 8) {
    const uint64_t spread = (bits[(first + i) / 8] * uint64_t{0x0101010101010101}) & 0x8040201008040201;
    const uint64_t eight = ((spread + 0x7f7f7f7f7f7f7f7f) >> 7) & 0x0101010101010101;
    std::memcpy(flags + i, &eight, 8);
  }
  for (; i < count; ++i) flags[i] = bit_at(bits, first + i);
}

void pack_bits(const Bool* flags, size_t count, uint8_t* bits) {
  for (size_t byte = 0; byte < count / 8; ++byte) bits[byte] = pack_eight(flags + byte * 8);
  if (count % 8 == 0) return;
  Bool rest[8] = {};
  std::copy_n(flags + count / 8 * 8, count % 8, rest);
  bits[count / 8] = pack_eight(rest);
}

size_t count_set(const Bool* flags, size_t count) {
  return vectorized([=] { return std::accumulate(flags, flags + count, Index{0}); });
}

size_t list_set(const Bool* flags, size_t count, Index first, Index* positions) {
  size_t found = 0;
  size_t i = 0;
  for (; i + 64 <= count; i += 64) {
    uint64_t word = 0;
    for (size_t byte = 0; byte < 8; ++byte) word |= uint64_t{pack_eight(flags + i + byte * 8)} << (byte * 8);
    for (; word != 0; word &= word - 1) positions[found++] = first + i + std::countr_zero(word);
  }
  for (; i < count; ++i) {
    if (flags[i] != 0) positions[found++] = first + i;
  }
  return found;
}

void list_present(std::span<const Index> values, Index first, Index* positions, Index* present) {
  // There is no branch to mispredict, and the one write too many lands in the slack.
  for (size_t i = 0, found = 0; i < values.size(); ++i) {
    positions[found] = first + i;
    present[found] = values[i];
    found += values[i] != kNoIndex;
  }
}

Buffer<Index> joined(std::span<const Buffer<Index>> parts) {
  std::vector<size_t> starts = {0};
  for (const Buffer<Index>& part : parts) starts.push_back(starts.back() + part.size());
  Buffer<Index> whole(starts.back());
  parallel_for(parts.size(), [&](size_t index) { std::ranges::copy(parts[index], &whole[starts[index]]); });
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
