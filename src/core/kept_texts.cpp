#include "core/kept_texts.h"

#include <cstring>

#include <arrow/array/data.h>
#include <arrow/type_traits.h>

#include "core/bits.h"
#include "core/simd.h"
#include "core/vector.h"

namespace shoal {
namespace {

// Where runs of set flags begin and end, in turns.
Buffer<Index> edges_of_runs(const Bool* flags, size_t count) {
  const Buffer<Bool> changes(count + 1);
  vectorized([=, to = changes.data()] {
    for (size_t i = 1; i < count; ++i) to[i] = flags[i] ^ flags[i - 1];
  });
  changes[0] = flags[0];
  changes[count] = flags[count - 1];
  Buffer<Index> edges(count_set(changes.data(), count + 1));
  list_set(changes.data(), count + 1, 0, edges.data());
  return edges;
}

// Copies the runs between `edges` end to end, and adds `shift_of(begin, end)` to the values of each.
template <size_t kVectors, class T, class Edge, class ShiftOf>
void copy_runs_in_steps(std::span<const T> source, std::span<const Edge> edges, Outflow& target,
                        ShiftOf shift_of) {
  using Lanes [[gnu::vector_size(32)]] = T;
  constexpr size_t kLanes = sizeof(Lanes) / sizeof(T);
  constexpr size_t kStep = kVectors * kLanes;
  constexpr size_t kFull = kBurstBytes / sizeof(T);
  constexpr size_t kAhead = 2048 / sizeof(T);
  T staged[kFull + kStep] = {};
  size_t used = 0;
  size_t roomy = edges.size();
  while (roomy > 0 && edges[roomy - 1] + kStep > source.size()) roomy -= 2;
  // As in `for_keys`, a run is loaded before the stores of the one before. The last load is of the slack.
  auto run_at = [=](size_t i) { return std::pair<size_t, size_t>(edges.data()[i], edges.data()[i + 1]); };
  auto next = run_at(0);
  for (size_t i = 0; i < roomy; i += 2) {
    auto [at, end] = std::exchange(next, run_at(i + 2));
    const T shift = shift_of(i);
    for (;; at += kStep) {
      for (size_t vector = 0; vector < kVectors; ++vector) {
        if (vector % 2 == 0) __builtin_prefetch(source.data() + at + vector * kLanes + kAhead);
        Lanes values;
        std::memcpy(&values, &source[at + vector * kLanes], sizeof(values));
        values += shift;
        std::memcpy(staged + used + vector * kLanes, &values, sizeof(values));
      }
      used += std::min(kStep, end - at);
      if (used >= kFull) [[unlikely]]
        target.append(staged, std::exchange(used, 0) * sizeof(T));
      if (end - at <= kStep) [[likely]]
        break;
    }
  }
  target.append(staged, used * sizeof(T));
  for (size_t i = roomy; i < edges.size(); i += 2) {
    auto copy = [&, shift = shift_of(i)](size_t at, size_t count) {
      for (size_t j = 0; j < count; ++j) staged[j] = source[at + j] + shift;
      target.append(staged, count * sizeof(T));
    };
    for_blocks(edges[i], edges[i + 1], copy, kFull);
  }
}

// Most runs take one step, so that their lengths need not be predicted.
template <class T, class Edge, class ShiftOf>
void copy_runs(std::span<const T> source, const Buffer<Edge>& edges, std::span<T> kept, size_t whole_bytes,
               ShiftOf shift_of) {
  Outflow target(kept.data(), whole_bytes);
  const size_t usual_bytes = kept.size_bytes() / (edges.size() / 2 + 1);
  vectorized([=, &target, all = std::span<const Edge>(edges)] {
    if (usual_bytes <= 10) return copy_runs_in_steps<1>(source, all, target, shift_of);
    if (usual_bytes <= 24) return copy_runs_in_steps<2>(source, all, target, shift_of);
    copy_runs_in_steps<4>(source, all, target, shift_of);
  });
  target.flush();
}

// Neighbours that stay move together: their bytes as they are, and their offsets by one distance.
template <class Offset>
Array flagged_texts(const arrow::ArrayData& texts, const Bool* flags, size_t whole_bytes) {
  const auto count = static_cast<size_t>(texts.length);
  const auto* offsets = texts.GetValues<Offset>(1);
  const Buffer<Index> rows = edges_of_runs(flags, count);
  const Buffer<Offset> places(rows.size());
  gather(sizeof(Offset), offsets, rows.data(), rows.size(), places.data());
  const size_t kept = count_set(flags, count);
  const Buffer<Offset> kept_offsets(kept + 1);
  const Buffer<uint8_t> bytes(vectorized([place = places.data(), edges = places.size()] {
    Offset total = 0;
    for (size_t i = 0; i < edges; i += 2) total += place[i + 1] - place[i];
    return total;
  }));
  kept_offsets[0] = 0;
  copy_runs(std::span(offsets + 1, count), rows, std::span(kept_offsets).subspan(1), whole_bytes,
            [place = places.data(), done = Offset{0}](size_t i) mutable {
              return std::exchange(done, done + place[i + 1] - place[i]) - place[i];
            });
  copy_runs(std::span(texts.GetValues<uint8_t>(2, 0), offsets[count]), places, std::span(bytes), whole_bytes,
            [](size_t) { return uint8_t{0}; });
  finish_streaming();
  Memory bitmap;
  if (texts.MayHaveNulls()) {
    const Buffer<Bool> valid(count);
    const Memory bits = to_bits(flags, count);
    unpack_bits(texts.GetValues<uint8_t>(0, 0), texts.offset, count, valid.data());
    compress(1, valid.data(), reinterpret_cast<const uint8_t*>(bits.bytes()), count, valid.data());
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
