#include "core/kept_texts.h"

#include <cstring>

#include <arrow/array/data.h>
#include <arrow/type_traits.h>

#include "core/bits.h"
#include "core/simd.h"
#include "core/vector.h"

namespace shoal {
namespace {

// The offsets at which runs of set bits begin and end, in turns.
template <class Offset>
Buffer<Offset> edges_of_runs(std::span<const Offset> offsets, const Buffer<uint8_t>& bits) {
  const Buffer<uint8_t> changes(bits.size() + 1);
  changes[0] = bits[0] ^ bits[0] << 1;
  vectorized([from = bits.data(), bytes = bits.size(), to = changes.data()] {
    for (size_t i = 1; i < bytes; ++i) to[i] = from[i] ^ (from[i] << 1 | from[i - 1] >> 7);
  });
  changes[bits.size()] = bits[bits.size() - 1] >> 7;
  Buffer<Offset> edges(offsets.size());
  edges.truncate(compress(sizeof(Offset), offsets.data(), changes.data(), offsets.size(), edges.data()));
  return edges;
}

// Copies the runs of bytes between `edges` end to end.
template <size_t kStep, class Offset>
void copy_runs_in_steps(std::span<const uint8_t> source, std::span<const Offset> edges, Outflow& target) {
  constexpr size_t kAhead = 2048;
  uint8_t staged[kBurstBytes + kStep] = {};
  size_t used = 0;
  size_t roomy = edges.size();
  while (roomy > 0 && edges[roomy - 1] + kStep > source.size()) roomy -= 2;
  // As in `for_keys`, a run is loaded before the stores of the one before. The last load is of the slack.
  auto run_at = [=](size_t i) { return std::pair<size_t, size_t>(edges.data()[i], edges.data()[i + 1]); };
  auto next = run_at(0);
  for (size_t i = 0; i < roomy; i += 2) {
    auto [at, end] = std::exchange(next, run_at(i + 2));
    for (;; at += kStep) {
      using Bytes [[gnu::vector_size(32), gnu::aligned(1)]] = uint8_t;
#pragma GCC unroll 8
      for (size_t byte = 0; byte < kStep; byte += sizeof(Bytes)) {
        if (byte % kCacheLine == 0) __builtin_prefetch(source.data() + at + byte + kAhead);
        *reinterpret_cast<Bytes*>(staged + used + byte) = *reinterpret_cast<const Bytes*>(&source[at + byte]);
      }
      used += std::min(kStep, end - at);
      if (used >= kBurstBytes) [[unlikely]]
        target.append(staged, std::exchange(used, 0));
      if (end - at <= kStep) [[likely]]
        break;
    }
  }
  target.append(staged, used);
  for (size_t i = roomy; i < edges.size(); i += 2)
    target.append(source.data() + edges[i], edges[i + 1] - edges[i]);
}

// Most runs take one step, so that their lengths need not be predicted.
template <class Offset>
void copy_runs(std::span<const uint8_t> source, const Buffer<Offset>& edges, std::span<uint8_t> kept,
               size_t whole_bytes) {
  Outflow target(kept.data(), whole_bytes);
  const size_t usual_bytes = kept.size() / (edges.size() / 2 + 1);
  vectorized([=, &target, all = std::span<const Offset>(edges)] {
    if (usual_bytes <= 10) return copy_runs_in_steps<32>(source, all, target);
    if (usual_bytes <= 24) return copy_runs_in_steps<64>(source, all, target);
    if (usual_bytes <= 56) return copy_runs_in_steps<128>(source, all, target);
    copy_runs_in_steps<192>(source, all, target);
  });
  target.flush();
}

// Turns lengths into where each text ends, and returns the last end. There is room for whole vectors. As many
// offsets at `upcoming` load meanwhile.
template <class Offset>
Offset add_up(Offset* lengths, size_t count, Offset start, const Offset* upcoming) {
  using Eight [[gnu::vector_size(8 * sizeof(Offset))]] = Offset;
  std::fill_n(lengths + count, 8, 0);
  return vectorized([=] {
    const Eight zeros{};
    Eight before = zeros + start;
    for (size_t i = 0; i < count; i += 8) {
      __builtin_prefetch(upcoming + i);
      Eight sums;
      std::memcpy(&sums, lengths + i, sizeof(sums));
      sums += __builtin_shufflevector(sums, zeros, 8, 0, 1, 2, 8, 4, 5, 6);
      sums += __builtin_shufflevector(sums, zeros, 8, 8, 0, 1, 8, 8, 4, 5);
      sums += __builtin_shufflevector(sums, zeros, 8, 8, 8, 8, 3, 3, 3, 3);
      const Eight ends = sums + before;
      std::memcpy(lengths + i, &ends, sizeof(ends));
      before += __builtin_shufflevector(sums, sums, 7, 7, 7, 7, 7, 7, 7, 7);
    }
    return before[0];
  });
}

// Returns how many bytes the texts have.
template <class Offset>
size_t keep_offsets(std::span<const Offset> offsets, const uint8_t* bits, Offset* kept, size_t whole_bytes) {
  Outflow target(kept, whole_bytes);
  Offset end = 0;
  target.append(&end, sizeof(end));
  Offset lengths[kBlockRows + 8];
  auto keep_block = [&](size_t at, size_t count) {
    vectorized([=, from = &offsets[at], to = +lengths] {
      for (size_t i = 0; i < count; ++i) to[i] = from[i + 1] - from[i];
    });
    const size_t found = compress(sizeof(Offset), lengths, bits + at / 8, count, lengths);
    end = add_up(lengths, found, end, &offsets[at + count]);
    target.append(lengths, found * sizeof(Offset));
  };
  for_blocks(0, offsets.size() - 1, keep_block, kBlockRows);
  target.flush();
  return end;
}

// The bytes of neighbours that stay move together.
template <class Offset>
Array flagged_texts(const arrow::ArrayData& texts, const Bool* flags, size_t whole_bytes) {
  const auto count = static_cast<size_t>(texts.length);
  const std::span offsets(texts.GetValues<Offset>(1), count + 1);
  const Buffer<uint8_t> bits(to_bits(flags, count), (count + 7) / 8);
  const size_t kept = count_set(flags, count);
  const Buffer<Offset> kept_offsets(kept + 1);
  const Buffer<uint8_t> bytes(keep_offsets(offsets, bits.data(), kept_offsets.data(), whole_bytes));
  const Buffer<Offset> edges = edges_of_runs(offsets, bits);
  copy_runs(std::span(texts.GetValues<uint8_t>(2, 0), offsets.back()), edges, std::span(bytes), whole_bytes);
  finish_streaming();
  Memory bitmap;
  if (texts.MayHaveNulls()) {
    const Buffer<Bool> valid(count);
    unpack_bits(texts.GetValues<uint8_t>(0, 0), texts.offset, count, valid.data());
    compress(1, valid.data(), bits.data(), count, valid.data());
    bitmap = to_bitmap(valid.data(), kept);
  }
  return make_array(texts.type, kept, {bitmap, kept_offsets, bytes});
}

}  // namespace

Array kept_texts(const arrow::ArrayData& texts, const Bool* flags, size_t whole_bytes) {
  return arrow::is_large_binary_like(texts.type->id()) ? flagged_texts<int64_t>(texts, flags, whole_bytes)
                                                       : flagged_texts<int32_t>(texts, flags, whole_bytes);
}

}  // namespace shoal
