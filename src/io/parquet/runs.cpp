#include "io/parquet/runs.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "core/errors.h"

namespace shoal::io {
namespace {

constexpr size_t kGroup = 8;  // numbers that are packed together, into as many bytes as each has bits
constexpr int kMostBits = 32;

[[noreturn]] void fail_damaged() { fail_data("A page is damaged."); }

uint64_t take_varint(std::string_view& bytes) {
  uint64_t value = 0;
  for (int shift = 0; shift <= kMostBits && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    value |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return value;
  }
  fail_damaged();
}

// Reads up to a word beyond the groups.
template <size_t kBits>
void unpack(const char* bytes, size_t groups, uint32_t* numbers) {
  for (; groups > 0; --groups, bytes += kBits, numbers += kGroup) {
#pragma GCC unroll 8
    for (size_t index = 0; index < kGroup; ++index) {
      uint64_t word = 0;
      std::memcpy(&word, bytes + index * kBits / 8, sizeof(word));
      numbers[index] = (word >> (index * kBits % 8)) & ((uint64_t{1} << kBits) - 1);
    }
  }
}

constexpr auto kUnpackers = []<size_t... kBits>(std::index_sequence<kBits...>) {
  return std::array{unpack<kBits>...};
}(std::make_index_sequence<kMostBits + 1>());

}  // namespace

void decode_runs(std::string_view bytes, int bits, std::span<uint32_t> numbers) {
  if (bits > kMostBits) fail_damaged();
  while (!numbers.empty()) {
    const uint64_t header = take_varint(bytes);
    const bool is_packed = header % 2 == 1;
    const size_t count = std::min<uint64_t>(numbers.size(), header / 2 * (is_packed ? kGroup : 1));
    // Some writers leave out the padding of the last group.
    const size_t size = ((is_packed ? count : 1) * bits + 7) / 8;
    if (size > bytes.size()) fail_damaged();
    if (is_packed) {
      const size_t groups = (count + kGroup - 1) / kGroup;
      std::string_view packed = bytes;
      std::string padded;
      if (bytes.size() < groups * bits + sizeof(uint64_t)) {
        packed = padded.append(bytes).append(kMostBits + sizeof(uint64_t), '\0');
      }
      kUnpackers[bits](packed.data(), groups, numbers.data());
    } else {
      uint32_t number = 0;
      std::memcpy(&number, bytes.data(), size);
      std::fill_n(numbers.data(), count, number);
    }
    bytes.remove_prefix(size);
    numbers = numbers.subspan(count);
  }
}

bool starts_with_ones(std::string_view bytes, size_t count) {
  const uint64_t header = take_varint(bytes);
  return header % 2 == 0 && header / 2 >= count && bytes.starts_with('\1');
}

std::string run_of_ones(size_t count) {
  std::string bytes;
  for (size_t header = 2 * count; header > 0; header >>= 7) {
    bytes += static_cast<char>((header & 0x7F) | (header > 0x7F ? 0x80 : 0));
  }
  return bytes + '\1';
}

}  // namespace shoal::io
