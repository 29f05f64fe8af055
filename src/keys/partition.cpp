#include "keys/partition.h"

#include <cstring>
#include <numeric>

#include "core/simd.h"
#include "core/threads.h"

namespace shoal {

void gather_from_places(size_t width, const void* source, const uint16_t* places, size_t count,
                        void* target) {
  with_width(width, [=]<class T>(T) {
#pragma GCC unroll 8
    for (size_t i = 0; i < count; ++i) static_cast<T*>(target)[i] = static_cast<const T*>(source)[places[i]];
  });
}

void scatter_to_places(size_t width, const void* source, const uint16_t* places, size_t count, void* target) {
  if (width > 16) {
    return for_keys(places, count, [=, words = width / 8](size_t i, Index place) {
      auto* to = static_cast<uint64_t*>(target) + place * words;
      const auto* from = static_cast<const uint64_t*>(source) + i * words;
      for (size_t word = 0; word + 2 < words; word += 2) std::memcpy(to + word, from + word, 16);
      std::memcpy(to + words - 2, from + words - 2, 16);
    });
  }
  with_width(width, [=]<class T>(T) {
    for_keys(places, count, [=](size_t i, Index place) {
      static_cast<T*>(target)[place] = static_cast<const T*>(source)[i];
    });
  });
}

Partition::Partition(size_t rows, size_t pieces)
    : rows_(rows),
      pieces_(pieces),
      morsel_rows_(tuning.morsel_rows),
      morsels_((rows + morsel_rows_ - 1) / morsel_rows_),
      places_(rows),
      places_at_(morsels_ * (pieces + 1), 0),
      arranged_at_(morsels_ * (pieces + 1)) {}

const uint16_t* Partition::place(size_t begin, std::span<const uint16_t> piece_of_row) {
  Index* starts = &places_at_[begin / morsel_rows_ * (pieces_ + 1)];
  uint16_t* places = &places_[begin];
  const uint16_t* piece = piece_of_row.data();
  const size_t count = piece_of_row.size();
  for_keys(piece, count, [sizes = starts + 1](size_t, Index own) { ++sizes[own]; });
  std::partial_sum(starts, starts + pieces_ + 1, starts);
  take_turns(piece, count, std::vector(starts, starts + pieces_).data(),
             [=](size_t i, Index place) { places[i] = place; });
  return places;
}

void Partition::finish() {
  size_t arranged = 0;
  for (size_t piece = 0; piece < pieces_; ++piece) {
    for (size_t morsel = 0; morsel < morsels_; ++morsel) {
      arranged_at_[morsel * (pieces_ + 1) + piece] = arranged;
      arranged += slice(morsel, piece).rows;
    }
  }
  arranged_at_[pieces_] = arranged;
}

Vector Partition::split(const Reader& column) const {
  Vector arranged(column.storage(), rows_);
  const size_t width = arranged.width();
  Bool* valid = column.nullable() ? arranged.valid() : nullptr;
  Reusable<Buffer<std::byte>> stages;
  parallel_ranges(rows_, morsel_rows_, [&](size_t begin, size_t end) {
    const auto stage = stages.borrow(morsel_rows_ * (width + 1));
    std::byte* staged_valid = stage->data() + morsel_rows_ * width;
    Block block;
    for_blocks(begin, end, [&](size_t at, size_t count) {
      const Values values = column.stored(at, count, block.room());
      scatter_to_places(width, values.data, places(at), count, stage->data());
      if (valid) scatter_to_places(1, values.valid, places(at), count, staged_valid);
    });
    for (size_t piece = 0; piece < pieces_; ++piece) {
      const Slice part = slice(begin / morsel_rows_, piece);
      stream_copy(arranged.at(part.arranged), stage->data() + part.place * width, part.rows * width,
                  rows_ * width);
      if (valid) std::memcpy(valid + part.arranged, staged_valid + part.place, part.rows);
    }
    finish_streaming();
  });
  return arranged;
}

void Partition::unsplit_morsel(size_t begin, size_t width, const void* source, void* target,
                               size_t whole_bytes) const {
  constexpr size_t kLine = 64;
  const size_t count = std::min(morsel_rows_, rows_ - begin);
  const Buffer<std::byte> stage(count * width);
  const auto* bytes = static_cast<const std::byte*>(source);
  for (size_t piece = 0; piece < pieces_; ++piece) {
    const Slice part = slice(begin / morsel_rows_, piece);
    const Slice later = slice(begin / morsel_rows_, std::min(piece + 2, pieces_ - 1));
    // The last line may overshoot into the next slice's place, or into the slack.
    vectorized([size = part.rows * width, from = bytes + part.arranged * width,
                to = &stage[part.place * width], ahead = bytes + later.arranged * width] {
      for (size_t at = 0; at < size; at += kLine) {
        __builtin_prefetch(ahead + at);
        std::memcpy(to + at, from + at, kLine);
      }
      __builtin_prefetch(ahead + size);
    });
  }
  if (whole_bytes <= kMostCachedBytes)
    return gather_from_places(width, stage.data(), places(begin), count, target);
  // Short stretches let the stores drain during the next one's loads.
  constexpr size_t kStretchBytes = 1024;
  alignas(kLine) std::byte stretch[kStretchBytes];
  auto write = [&](size_t at, size_t rows) {
    gather_from_places(width, stage.data(), places(begin + at), rows, stretch);
    stream_copy(static_cast<std::byte*>(target) + at * width, stretch, rows * width, whole_bytes);
  };
  for_blocks(0, count, write, kStretchBytes / width);
  finish_streaming();
}

Values Partition::unsplit_morsel(size_t begin, const Vector& arranged, Output room,
                                 size_t whole_bytes) const {
  const Bool* valid = arranged.values().valid;
  unsplit_morsel(begin, arranged.width(), arranged.data(), room.data, whole_bytes);
  if (valid) unsplit_morsel(begin, 1, valid, room.valid, 0);
  return {room.data, valid ? room.valid : nullptr};
}

Vector Partition::unsplit(const Vector& arranged) const {
  Vector restored(arranged.storage(), rows_);
  Bool* valid = arranged.values().valid ? restored.valid() : nullptr;
  parallel_ranges(rows_, morsel_rows_, [&](size_t begin, size_t) {
    unsplit_morsel(begin, arranged, {restored.at(begin), valid ? valid + begin : nullptr},
                   rows_ * restored.width());
  });
  return restored;
}

}  // namespace shoal
