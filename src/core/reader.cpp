#include "core/reader.h"

#include <cstring>

#include <arrow/array/array_base.h>
#include <arrow/array/data.h>
#include <arrow/type_traits.h>
#include <arrow/util/binary_view_util.h>

#include "core/bits.h"
#include "core/gather.h"
#include "core/simd.h"
#include "core/threads.h"

namespace shoal {
namespace {

constexpr int kShift = 10;
constexpr size_t kCachedBytes = 1 << 20;
// Far enough ahead to cover a miss in memory: a random gather takes 16 ms where it took 22.
constexpr size_t kPrefetchDistance = 64;

template <class Length>
constexpr uint32_t length_bit(Length length) {
  return uint32_t{1} << (std::clamp<Length>(length, 1, 32) - 1);
}

template <class Offset>
uint32_t lengths_between(const uint8_t* data, size_t count) {
  const auto* offsets = reinterpret_cast<const Offset*>(data);
  return vectorized([=] {
    uint32_t lengths = 0;
    for (size_t i = 0; i < count; ++i) lengths |= length_bit(offsets[i + 1] - offsets[i]);
    return lengths;
  });
}

using Bounds = std::pair<Int, Int>;
constexpr Bounds kNoBounds = {std::numeric_limits<Int>::max(), std::numeric_limits<Int>::min()};

template <class T>
Bounds widen_bounds(Bounds bounds, Values values, size_t count) {
  return vectorized([=] {
    constexpr T kMost = std::numeric_limits<T>::max();
    constexpr T kLeast = std::numeric_limits<T>::min();
    T least = kMost;
    T most = kLeast;
    for (size_t i = 0; i < count; ++i) {
      const T value = values.as<T>()[i];
      const T kept = values.valid ? -T{values.valid[i]} : -1;
      least = std::min<T>(least, (value & kept) | (kMost & ~kept));
      most = std::max<T>(most, (value & kept) | (kLeast & ~kept));
    }
    return least > most ? bounds
                        : Bounds(std::min<Int>(bounds.first, least), std::max<Int>(bounds.second, most));
  });
}

}  // namespace

Reader::Reader(Column column) : column_(std::move(column)) {
  const Type type(column_->type());
  storage_ = type.storage;
  lane_ = type.lane;
  stride_ = width_of(storage_);
  auto lay_out = [&](Layout layout, size_t stride) {
    layout_ = layout;
    stride_ = stride;
  };
  switch (type.arrow->id()) {
    case arrow::Type::NA: lay_out(Layout::Nulls, 0); break;
    case arrow::Type::BOOL: lay_out(Layout::Bits, 0); break;
    case arrow::Type::STRING:
    case arrow::Type::BINARY: lay_out(Layout::Offsets32, 4); break;
    case arrow::Type::LARGE_STRING:
    case arrow::Type::LARGE_BINARY: lay_out(Layout::Offsets64, 8); break;
    case arrow::Type::STRING_VIEW:
    case arrow::Type::BINARY_VIEW: lay_out(Layout::Views, 16); break;
    case arrow::Type::FIXED_SIZE_BINARY: lay_out(Layout::FixedText, type.arrow->byte_width()); break;
    default:
      if (type.is(Family::Opaque)) lay_out(Layout::RowNumbers, 0);
  }
  for (const auto& chunk : column_->chunks()) add_chunk(*chunk->data());
  if (arrow::is_union(type.arrow->id())) find_union_nulls();
  if (chunks_.size() <= 1) return;
  for (size_t row = 0, chunk = 0; row < size_; row += size_t{1} << kShift) {
    while (chunks_[chunk].end <= row) ++chunk;
    chunk_at_.push_back(chunk);
  }
}

Reader::Reader(Vector vector, Lane lane)
    : vector_(std::move(vector)),
      chunks_{{.end = vector_.size(), .data = vector_.data<uint8_t>()}},
      valid_(vector_.values().valid),
      size_(vector_.size()),
      stride_(vector_.width()),
      storage_(vector_.storage()),
      lane_(lane),
      nullable_(valid_ != nullptr) {}

Reader Reader::row_numbers(size_t size) {
  Reader reader;
  reader.layout_ = Layout::RowNumbers;
  reader.size_ = size;
  reader.chunks_ = {{.end = size}};
  return reader;
}

Reader Reader::as(Lane lane) const {
  Reader other = *this;
  other.lane_ = lane;
  return other;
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

// A union has no bitmap. It is null where the member that it holds is.
void Reader::find_union_nulls() {
  vector_ = Vector(Storage::U8, size_);
  for (const Chunk& chunk : chunks_) {
    const arrow::ArraySpan array(*chunk.array);
    for (size_t row = chunk.begin; row < chunk.end; ++row)
      vector_.valid()[row] = array.IsValid(static_cast<int64_t>(row - chunk.begin));
  }
  valid_ = vector_.valid();
  nullable_ = true;
}

void Reader::add_chunk(const arrow::ArrayData& array) {
  if (array.length == 0) return;
  const auto offset = static_cast<size_t>(array.offset);
  Chunk chunk{.begin = size_, .end = size_ + array.length, .first_bit = offset, .array = &array};
  size_ = chunk.end;
  if (array.dictionary) levels_ = std::max<size_t>(levels_, array.dictionary->length);
  if (array.GetNullCount() > 0) {
    nullable_ = true;
    chunk.bitmap = array.GetValues<uint8_t>(0, 0);
  }
  if (layout_ != Layout::Nulls && layout_ != Layout::RowNumbers) {
    chunk.data = array.GetValues<uint8_t>(1, static_cast<int64_t>(offset * stride_));
  }
  if (layout_ == Layout::Offsets32 || layout_ == Layout::Offsets64) chunk.text = array.GetValues<char>(2, 0);
  // Record batches often slice one long array, which reads faster whole.
  if (layout_ == Layout::Plain && !chunks_.empty()) {
    Chunk& last = chunks_.back();
    const size_t rows = last.end - last.begin;
    if (last.data + rows * stride_ == chunk.data && last.bitmap == chunk.bitmap &&
        (chunk.bitmap == nullptr || last.first_bit + rows == chunk.first_bit)) {
      last.end = chunk.end;
      return;
    }
  }
  chunks_.push_back(chunk);
}

inline const Reader::Chunk& Reader::chunk_of(size_t row) const {
  if (chunk_at_.empty()) return chunks_.front();
  const Chunk* chunk = &chunks_[chunk_at_[row >> kShift]];
  while (chunk->end <= row) ++chunk;
  return *chunk;
}

// Calls `visit` with a function that gives the stored value at a position in a chunk.
template <class Visit>
void Reader::with_decoder(Visit visit) const {
  auto between_offsets = []<class Offset>(Offset) {
    return [](const Chunk& chunk, size_t at) {
      const auto* offsets = reinterpret_cast<const Offset*>(chunk.data) + at;
      return Text(chunk.text + offsets[0], offsets[1] - offsets[0]);
    };
  };
  switch (layout_) {
    case Layout::Plain:
      return with_width(stride_, [&]<class T>(T) {
        visit([](const Chunk& chunk, size_t at) { return reinterpret_cast<const T*>(chunk.data)[at]; });
      });
    case Layout::Bits:
      return visit([](const Chunk& chunk, size_t at) { return bit_at(chunk.data, chunk.first_bit + at); });
    case Layout::Offsets32: return visit(between_offsets(int32_t{}));
    case Layout::Offsets64: return visit(between_offsets(int64_t{}));
    case Layout::Views:
      return visit([](const Chunk& chunk, size_t at) {
        // A null's view may point anywhere.
        if (chunk.bitmap && bit_at(chunk.bitmap, chunk.first_bit + at) == 0) return Text();
        const auto& view = reinterpret_cast<const arrow::BinaryViewType::c_type*>(chunk.data)[at];
        return arrow::util::FromBinaryView(view, chunk.array->buffers.data() + 2);
      });
    case Layout::FixedText:
      return visit([width = stride_](const Chunk& chunk, size_t at) {
        return Text(reinterpret_cast<const char*>(chunk.data) + at * width, width);
      });
    case Layout::RowNumbers:
      return visit([](const Chunk& chunk, size_t at) { return static_cast<Index>(chunk.begin + at); });
    case Layout::Nulls: return visit([](const Chunk&, size_t) { return Bool{0}; });
  }
}

void Reader::copy(const Chunk& chunk, size_t from, size_t count, void* target) const {
  if (layout_ == Layout::Bits)
    return unpack_bits(chunk.data, chunk.first_bit + from, count, static_cast<Bool*>(target));
  if (layout_ == Layout::Plain)
    return static_cast<void>(std::memcpy(target, chunk.data + from * stride_, count * stride_));
  with_decoder([=](auto decode) {
    auto* out = static_cast<decltype(decode(chunk, 0))*>(target);
    for (size_t i = 0; i < count; ++i) out[i] = decode(chunk, from + i);
  });
}

Values Reader::stored(size_t begin, size_t count, Output room) const {
  Values values{room.data, valid_ ? valid_ + begin : nullptr};
  const bool has_bitmaps = nullable_ && valid_ == nullptr;
  for (size_t done = 0; done < count;) {
    const Chunk& chunk = chunk_of(begin + done);
    const size_t from = begin + done - chunk.begin;
    const size_t rows = std::min(count - done, chunk.end - chunk.begin - from);
    // Arrow aligns decimals to 8 bytes only.
    const uint8_t* plain = chunk.data + from * stride_;
    if (layout_ == Layout::Plain && rows == count && reinterpret_cast<uintptr_t>(plain) % stride_ == 0) {
      values.data = plain;
    } else {
      copy(chunk, from, rows, room.as<std::byte>() + done * width_of(storage_));
    }
    if (chunk.bitmap) {
      unpack_bits(chunk.bitmap, chunk.first_bit + from, rows, room.valid + done);
    } else if (has_bitmaps) {
      std::memset(room.valid + done, layout_ == Layout::Nulls ? 0 : 1, rows);
    }
    done += rows;
  }
  if (has_bitmaps) values.valid = room.valid;
  return values;
}

Values Reader::read(size_t begin, size_t count, Output room) const {
  if (width_of(storage_) == width_of(lane_)) return stored(begin, count, room);
  Values values{room.data};
  Wide as_stored[kBlockRows];
  auto widen = [&](size_t at, size_t rows) {
    const Values part = stored(begin + at, rows, {as_stored, nullable_ ? room.valid + at : nullptr});
    convert(storage_, part.data, storage_of(lane_), room.as<std::byte>() + at * width_of(lane_), rows);
    if (at == 0) values.valid = part.valid;
  };
  for_blocks(0, count, widen, kBlockRows);
  return values;
}

Values Reader::read_all(Vector& holder, size_t first, size_t last) const {
  const bool in_place = layout_ == Layout::Plain && chunks_.size() == 1 && stride_ == width_of(lane_) &&
                        reinterpret_cast<uintptr_t>(chunks_[0].data) % stride_ == 0;
  if (in_place && chunks_[0].bitmap == nullptr) return Values{chunks_[0].data, valid_}.from(first, stride_);
  holder = Vector(lane_, last - first);
  parallel_ranges(last - first, kMorselRows, [&](size_t begin, size_t end) {
    Block block;
    for_blocks(begin, end, [&](size_t at, size_t count) {
      holder.write(at, count, read(first + at, count, {holder.at(at), block.valid}), holder.storage());
    });
  });
  return holder.values();
}

void Reader::gather_block(const Picks& picks, void* target) const {
  const Index* rows = picks.rows;
  const size_t count = picks.count;
  const Reach reach = picks.reach;
  const Chunk& only = chunk_of(reach.last);
  const bool in_one_chunk = reach.least >= only.begin;
  const bool is_local = (reach.last - std::min(reach.least, reach.last)) * stride_ <= kCachedBytes;
  Index room[kBlockRows];
  const Index* places = rows;
  if (const auto base = static_cast<Index>(in_one_chunk ? only.begin : 0); picks.missing || base > 0) {
    vectorized([=, last = reach.last, to = +room] {
      for (size_t i = 0; i < count; ++i)
        to[i] = std::min(rows[i], last) - base;  // a row stands in for a missing one
    });
    places = room;
  }
  if (layout_ == Layout::Plain && in_one_chunk && is_local) {
    const bool is_dense = picks.ascends && reach.last - reach.least < count + count / 2;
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

Values Reader::gather(const Index* rows, size_t count, bool missing, Output room, bool ascends) const {
  if (size_ == 0 || layout_ == Layout::Nulls) {
    std::memset(room.data, 0, count * width_of(storage_));
    if (count > 0) std::memset(room.valid, 0, count);
    return {room.data, room.valid};
  }
  const bool has_nulls = nullable_ || missing;
  auto gather_at = [&](size_t at, size_t length) {
    const bool is_small = chunks_.size() == 1 && size_ * stride_ <= kCachedBytes;
    const Reach reach = ascends    ? Reach{rows[at], rows[at + length - 1]}
                        : is_small ? Reach{0, static_cast<Index>(size_ - 1)}
                                   : reach_of(rows + at, length);
    gather_block({rows + at, length, count - at - length, reach, missing, ascends},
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

const uint8_t* Reader::address(size_t row) const {
  if (row >= size_) return nullptr;
  const Chunk& chunk = chunk_of(row);
  return chunk.data + (row - chunk.begin) * stride_;
}

void Reader::gather_within(size_t first, size_t last, std::span<const Index> rows, Output room) const {
  warm(address(first), (std::min(last, chunk_of(first).end) - first) * stride_);
  const Reach reach{static_cast<Index>(first), static_cast<Index>(last - 1)};
  const size_t width = width_of(storage_);
  Block block;
  for_blocks(0, rows.size(), [&](size_t at, size_t count) {
    gather_block({&rows[at], count, rows.size() - at - count, reach, false, false}, block.data);
    stream_copy(room.as<std::byte>() + at * width, block.data, count * width, size_ * width);
    if (nullable_) gather_validity(&rows[at], count, reach, room.valid + at);
  });
  finish_streaming();
}

std::pair<Int, Int> Reader::bounds() const {
  if (lane_ == Lane::Bool) return {0, 1};
  if (levels_ > 0) return {0, levels_ - 1};
  std::vector<Bounds> bounds(size_ / kMorselRows + 1, kNoBounds);
  parallel_ranges(size_, kMorselRows, [&](size_t begin, size_t end) {
    Block block;
    Bounds& found = bounds[begin / kMorselRows];
    for_blocks(begin, end, [&](size_t at, size_t count) {
      found = storage_ == Storage::I32 ? widen_bounds<int32_t>(found, stored(at, count, block.room()), count)
                                       : widen_bounds<Int>(found, read(at, count, block.room()), count);
    });
  });
  return {std::ranges::min(bounds, {}, &Bounds::first).first,
          std::ranges::max(bounds, {}, &Bounds::second).second};
}

uint32_t Reader::lengths(size_t begin, size_t count) const {
  uint32_t found = 0;
  for (size_t row = begin, rows = 0; row < begin + count; row += rows) {
    const Chunk& chunk = chunk_of(row);
    const uint8_t* data = chunk.data + (row - chunk.begin) * stride_;
    rows = std::min(begin + count, chunk.end) - row;
    if (layout_ == Layout::Offsets32) {
      found |= lengths_between<int32_t>(data, rows);
    } else if (layout_ == Layout::Offsets64) {
      found |= lengths_between<int64_t>(data, rows);
    } else {
      for (size_t i = 0; i < rows; ++i) {
        found |= length_bit(layout_ == Layout::FixedText ? stride_
                            : layout_ == Layout::Views
                                ? reinterpret_cast<const arrow::BinaryViewType::c_type*>(data)[i].size()
                                : reinterpret_cast<const Text*>(data)[i].size());
      }
    }
  }
  return found;
}

}  // namespace shoal
