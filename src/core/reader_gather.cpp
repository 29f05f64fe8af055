// Reading a column's rows in any order.

#include <cstring>

#include "core/gather.h"
#include "core/outflow.h"
#include "core/reader_layouts.h"
#include "core/simd.h"
#include "core/threads.h"

namespace shoal {
namespace {

// Far enough ahead to cover a miss in memory: a random gather takes 16 ms where it took 22.
constexpr size_t kPrefetchDistance = 64;

}  // namespace

void Reader::gather_block(const Picks& picks, void* target) const {
  const Index* rows = picks.rows;
  const size_t count = picks.count;
  const Reach reach = picks.reach;
  const Chunk& only = chunk_of(reach.last);
  const bool in_one_chunk = reach.least >= only.begin;
  const bool is_local = (reach.last - std::min(reach.least, reach.last)) * stride_ <= kNearBytes;
  const bool is_simple = layout_ == Layout::Plain && in_one_chunk && is_local;
  const bool is_dense = picks.ascends && reach.last - reach.least < count + count / 2;
  const bool streams = picks.whole_bytes > kMostCachedBytes;
  if (streams && (!is_simple || is_dense)) {
    Block block;
    gather_block({rows, count, picks.following, reach, picks.missing, picks.ascends, 0}, block.data);
    return stream_copy(target, block.data, count * width_of(storage_), picks.whole_bytes);
  }
  Index room[kBlockRows];
  const Index* places = rows;
  if (const auto base = static_cast<Index>(in_one_chunk ? only.begin : 0); picks.missing || base > 0) {
    vectorized([=, last = reach.last, to = +room] {
      for (size_t i = 0; i < count; ++i)
        to[i] = std::min(rows[i], last) - base;  // a row stands in for a missing one
    });
    places = room;
  }
  if (streams) return stream_gather(stride_, only.data, places, count, target);
  if (is_simple) {
    const size_t done =
        is_dense ? gather_dense(stride_, only.data, only.end - only.begin, places, count, target) : 0;
    return shoal::gather(stride_, only.data, places + done, count - done,
                         static_cast<std::byte*>(target) + done * stride_);
  }
  const size_t prefetched =
      is_local
          ? 0
          : std::min(count, count + picks.following - std::min(count + picks.following, kPrefetchDistance));
  auto run = [=, stride = stride_, last = static_cast<Index>(size_ - 1)](auto decode, auto locate,
                                                                         auto place_in) {
    auto* out = static_cast<decltype(decode(locate(0), 0))*>(target);
    auto fetch = [&](size_t i) {
      const Chunk& chunk = locate(places[i]);
      out[i] = decode(chunk, place_in(chunk, places[i]));
    };
    for (size_t i = 0; i < prefetched; ++i) {
      const Index ahead = std::min(rows[i + kPrefetchDistance], last);
      const Chunk& chunk = locate(ahead);
      __builtin_prefetch(chunk.data + (ahead - chunk.begin) * stride);
      fetch(i);
    }
#pragma GCC unroll 4
    for (size_t i = prefetched; i < count; ++i) fetch(i);
  };
  with_decoder([&](auto decode) {
    if (in_one_chunk)
      return run(
          decode, [chunk = only](Index) -> const Chunk& { return chunk; },
          [](const Chunk&, size_t place) { return place; });
    run(
        decode, [this](Index row) -> const Chunk& { return chunk_of(row); },
        [](const Chunk& chunk, size_t row) { return row - chunk.begin; });
  });
}

Values Reader::gather(const Index* rows, size_t count, bool missing, Output room, bool ascends,
                      size_t whole_bytes) const {
  if (size_ == 0 || layout_ == Layout::Nulls) {
    std::memset(room.data, 0, count * width_of(storage_));
    if (count > 0) std::memset(room.valid, 0, count);
    return {room.data, room.valid};
  }
  const bool has_nulls = (nullable_ || missing) && room.valid != nullptr;
  auto gather_at = [&](size_t at, size_t length) {
    const bool is_small = chunks_.size() == 1 && size_ * stride_ <= kNearBytes;
    const Reach reach = ascends    ? Reach{rows[at], rows[at + length - 1]}
                        : is_small ? Reach{0, static_cast<Index>(size_ - 1)}
                                   : reach_of(rows + at, length);
    gather_block({rows + at, length, count - at - length, reach, missing, ascends, whole_bytes},
                 room.as<std::byte>() + at * width_of(storage_));
    if (has_nulls) gather_validity(rows + at, length, reach, room.valid + at);
  };
  for_blocks(0, count, gather_at, kBlockRows);
  return {room.data, has_nulls ? room.valid : nullptr};
}

void Reader::gather_validity(const Index* rows, size_t count, Reach reach, Bool* valid) const {
  flag_present(rows, count, true, valid);
  if (!nullable_ || reach.least > reach.last) return;
  Bool found[kBlockRows];
  Index places[kBlockRows];
  vectorized([=, to = +places] {
    for (size_t i = 0; i < count; ++i) to[i] = std::min(rows[i], reach.last) - reach.least;
  });
  constexpr size_t kNearRows = 8 * kBlockRows;
  const Chunk& only = chunk_of(reach.last);
  if (valid_) {
    shoal::gather(1, valid_ + reach.least, places, count, found);
  } else if (reach.least < only.begin) {
    for (size_t i = 0; i < count; ++i) {
      const size_t row = reach.least + places[i];
      const Chunk& chunk = chunk_of(row);
      found[i] = chunk.bitmap ? bit_at(chunk.bitmap, chunk.first_bit + row - chunk.begin) : 1;
    }
  } else if (only.bitmap == nullptr) {
    return;
  } else if (const size_t first = only.first_bit + reach.least - only.begin;
             reach.last - reach.least < kNearRows) {
    Bool near[kNearRows];
    unpack_bits(only.bitmap, first, reach.last - reach.least + 1, near);
    shoal::gather(1, near, places, count, found);
  } else {
    for (size_t i = 0; i < count; ++i) found[i] = bit_at(only.bitmap, first + places[i]);
  }
  both_valid(valid, found, count, valid);
}

void Reader::gather_within(size_t first, size_t last, std::span<const Index> rows, Output room) const {
  shoal::warm(address(first), (std::min(last, chunk_of(first).end) - first) * stride_);
  const Reach reach{static_cast<Index>(first), static_cast<Index>(last - 1)};
  const size_t width = width_of(storage_);
  auto gather_at = [&](size_t at, size_t count) {
    gather_block({&rows[at], count, rows.size() - at - count, reach, false, false, size_ * width},
                 room.as<std::byte>() + at * width);
    if (nullable_) gather_validity(&rows[at], count, reach, room.valid + at);
  };
  // The later blocks then fill whole cache lines.
  const size_t head = std::min(rows.size(), -reinterpret_cast<uintptr_t>(room.data) % kCacheLine / width);
  for_blocks(0, head, gather_at);
  for_blocks(head, rows.size(), gather_at);
  finish_streaming();
}

void Reader::warm() const {
  if (chunks_.size() == 1) shoal::warm(address(0), size_ * stride_);
}

// Among short chunks, finding a row's takes several times as long as fetching the row.
Reader Reader::for_gathering(size_t count) const {
  const bool has_short_chunks = size_ < chunks_.size() * 8 * kBlockRows;
  if (chunks_.size() <= 1 || count < (has_short_chunks ? size_ / 4 : 2 * size_)) return *this;
  Reader joined(copied(), lane_);
  joined.column_ = column_;
  return joined;
}

Reader Reader::pick(std::span<const Index> rows) const {
  const Vector picked(storage_, rows.size());
  Bool* valid = nullable_ || size_ == 0 ? picked.valid() : nullptr;
  parallel_ranges(rows.size(), kMorselRows / 4, [&](size_t begin, size_t end) {
    gather(&rows[begin], end - begin, false, {picked.at(begin), valid ? valid + begin : nullptr});
  });
  return {picked, lane_};
}

// One from each stretch, at an uneven place in it, so that no period in the rows can hide values.
Reader Reader::sample(size_t count) const {
  if (count >= size_) return *this;
  const Buffer<Index> rows(count);
  for (size_t i = 0; i < count; ++i)
    rows[i] = size_ * i / count + (i * i * 0x9e3779b97f4a7c15 >> 32) % (size_ / count);
  return pick(rows);
}

}  // namespace shoal
