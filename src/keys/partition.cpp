#include "keys/partition.h"

#include <cstring>
#include <numeric>

#include "core/outflow.h"
#include "core/simd.h"
#include "core/threads.h"

namespace shoal {

namespace {

// Whole lines, so the last may overshoot into the next slice's place, or into the slack.
void copy_slice(std::byte* target, const std::byte* source, size_t bytes, const std::byte* upcoming) {
  for (size_t at = 0; at < bytes; at += kCacheLine) {
    __builtin_prefetch(upcoming + at);
    std::memcpy(target + at, source + at, kCacheLine);
  }
  __builtin_prefetch(upcoming + bytes);
}

}  // namespace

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
    const auto* from = static_cast<const T*>(source);
    auto look_ahead = [=](size_t i) {
      __builtin_prefetch(from + i + 256, 0, 0);
      __builtin_prefetch(places + i + 512, 0, 0);
    };
    for_keys(
        places, count, [=](size_t i, Index place) { static_cast<T*>(target)[place] = from[i]; }, look_ahead);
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

Partition::Partition(const Reader& source, size_t pieces, const Choose& choose)
    : Partition(source.size(), pieces) {
  parallel_ranges(rows_, morsel_rows_, [&](size_t begin, size_t) { place(begin, source, choose); });
  finish();
}

const uint16_t* Partition::place(size_t begin, const Reader& source, const Choose& choose) {
  Index* starts = &places_at_[begin / morsel_rows_ * (pieces_ + 1)];
  const size_t rows = std::min(morsel_rows_, rows_ - begin);
  for_blocks(begin, begin + rows, [&](size_t at, size_t count) {
    uint16_t* pieces = &places_[at];
    choose(at, count, pieces);
    // Counting needs no memory, so the next block loads meanwhile.
    auto look_ahead = [=, upcoming = source.address(std::min(at + count, rows_ - 1))](size_t i) {
      __builtin_prefetch(upcoming + i * sizeof(Int));
      __builtin_prefetch(pieces + count + i, 1);
    };
    for_keys(pieces, count, [sizes = starts + 1](size_t, Index own) { ++sizes[own]; }, look_ahead);
  });
  std::partial_sum(starts, starts + pieces_ + 1, starts);
  uint16_t* places = &places_[begin];
  take_turns(places, rows, std::vector(starts, starts + pieces_).data(),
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

void Partition::collect(size_t piece, size_t width, const void* split, void* target) const {
  auto source = [=, this](size_t morsel) {
    return static_cast<const std::byte*>(split) + slice_begin(morsel, piece) * width;
  };
  vectorized([=, this] {
    auto* next = static_cast<std::byte*>(target);
    for (size_t morsel = 0; morsel < morsels_; ++morsel) {
      const size_t bytes = slice(morsel, piece).rows * width;
      copy_slice(next, source(morsel), bytes, source(std::min(morsel + 4, morsels_ - 1)));
      next += bytes;
    }
  });
}

Vector Partition::split(const Reader& column) const {
  Vector arranged(column.storage(), rows_);
  const size_t width = arranged.width();
  Bool* valid = column.nullable() ? arranged.valid() : nullptr;
  // A piece's slices of neighbouring morsels share cache lines, so one task takes several.
  constexpr size_t kMorselsPerTask = 8;
  const auto workers = static_cast<size_t>(threads());
  const size_t tasks =
      std::min(morsels_, workers * std::max<size_t>(morsels_ / workers / kMorselsPerTask, 1));
  parallel_for(tasks, [&](size_t task) {
    const size_t first = morsels_ * task / tasks;
    const Buffer<std::byte> stage(morsel_rows_ * (width + 1));
    std::byte* staged_valid = stage.data() + morsel_rows_ * width;
    std::vector<Outflow> outflows;
    outflows.reserve(pieces_);
    for (size_t piece = 0; piece < pieces_; ++piece)
      outflows.emplace_back(arranged.at(slice(first, piece).arranged), rows_ * width);
    Block block;
    for (size_t morsel = first; morsel < morsels_ * (task + 1) / tasks; ++morsel) {
      for_blocks(morsel * morsel_rows_, std::min((morsel + 1) * morsel_rows_, rows_),
                 [&](size_t at, size_t count) {
                   const Values values = column.stored(at, count, block.room());
                   scatter_to_places(width, values.data, places(at), count, stage.data());
                   if (valid) scatter_to_places(1, values.valid, places(at), count, staged_valid);
                 });
      for (size_t piece = 0; piece < pieces_; ++piece) {
        const Slice part = slice(morsel, piece);
        outflows[piece].append(&stage[part.place * width], part.rows * width);
        if (valid) std::memcpy(valid + part.arranged, staged_valid + part.place, part.rows);
      }
    }
    for (Outflow& outflow : outflows) outflow.flush();
    finish_streaming();
  });
  return arranged;
}

void Partition::unsplit_morsel(size_t begin, size_t width, const void* source, void* target,
                               size_t whole_bytes) const {
  const size_t count = std::min(morsel_rows_, rows_ - begin);
  const Buffer<std::byte> stage(count * width);
  vectorized([=, this, from = static_cast<const std::byte*>(source), to = stage.data(),
              morsel = begin / morsel_rows_] {
    for (size_t piece = 0; piece < pieces_; ++piece) {
      const Slice part = slice(morsel, piece);
      const Slice later = slice(morsel, std::min(piece + 2, pieces_ - 1));
      copy_slice(to + part.place * width, from + part.arranged * width, part.rows * width,
                 from + later.arranged * width);
    }
  });
  if (whole_bytes <= kMostCachedBytes) return gather(width, stage.data(), places(begin), count, target);
  stream_gather(width, stage.data(), places(begin), count, target);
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
