#include "core/reader.h"

#include <cstring>

#include <arrow/array/array_base.h>
#include <arrow/array/data.h>
#include <arrow/type_traits.h>

#include "core/bits.h"
#include "core/reader_layouts.h"
#include "core/simd.h"
#include "core/threads.h"

namespace shoal {
namespace {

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
  chunks_.reserve(column_->num_chunks());
  for (const auto& chunk : column_->chunks()) add_chunk(*chunk->data());
  if (arrow::is_union(type.arrow->id())) find_union_nulls();
  if (chunks_.size() <= 1) return;
  for (size_t row = 0, chunk = 0; row < size_; row += size_t{1} << kChunkShift) {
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

Reader Reader::borrowing(const void* values, size_t size, Lane lane) {
  Reader reader;
  reader.chunks_ = {{.end = size, .data = static_cast<const uint8_t*>(values)}};
  reader.size_ = size;
  reader.stride_ = width_of(lane);
  reader.storage_ = storage_of(lane);
  reader.lane_ = lane;
  return reader;
}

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

void Reader::copy(const Chunk& chunk, size_t from, size_t count, void* target) const {
  if (layout_ == Layout::Bits)
    return unpack_bits(chunk.data, chunk.first_bit + from, count, static_cast<Bool*>(target));
  if (layout_ == Layout::Plain)
    return static_cast<void>(std::memcpy(target, chunk.data + from * stride_, count * stride_));
  with_decoder([=](auto decode) {
    auto* out = static_cast<decltype(decode(chunk, 0))*>(target);
    vectorized([=, own = chunk] {
      for (size_t i = 0; i < count; ++i) out[i] = decode(own, from + i);
    });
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
  holder = copied(first, last, storage_of(lane_));
  return holder.values();
}

// `storage` is the column's own, or its lane's.
Vector Reader::copied(size_t first, size_t last, Storage storage) const {
  const Vector copy(storage, last - first);
  parallel_ranges(copy.size(), kMorselRows, [&](size_t begin, size_t end) {
    Bool valid[kBlockRows];
    for_blocks(begin, end, [&](size_t at, size_t count) {
      const Output room{copy.at(at), valid};
      copy.write(at, count,
                 storage == storage_ ? stored(first + at, count, room) : read(first + at, count, room),
                 storage);
    });
  });
  return copy;
}

const uint8_t* Reader::address(size_t row) const {
  if (row >= size_) return nullptr;
  const Chunk& chunk = chunk_of(row);
  return chunk.data + (row - chunk.begin) * stride_;
}

void Reader::prefetch(size_t begin, size_t count) const {
  if (begin >= size_) return;
  const uint8_t* first = address(begin);
  for (size_t at = 0, bytes = count * stride_; at < bytes; at += kCacheLine)
    __builtin_prefetch(first + at, 0, 2);
}

std::pair<Int, Int> Reader::bounds(size_t first, size_t last) const {
  if (lane_ == Lane::Bool) return {0, 1};
  if (levels_ > 0) return {0, levels_ - 1};
  std::vector<Bounds> bounds((last - first) / kMorselRows + 1, kNoBounds);
  parallel_ranges(last - first, kMorselRows, [&](size_t begin, size_t end) {
    Block block;
    Bounds found = kNoBounds;
    for_blocks(first + begin, first + end, [&](size_t at, size_t count) {
      found = storage_ == Storage::I32 ? widen_bounds<int32_t>(found, stored(at, count, block.room()), count)
                                       : widen_bounds<Int>(found, read(at, count, block.room()), count);
    });
    bounds[begin / kMorselRows] = found;
  });
  return {std::ranges::min(bounds, {}, &Bounds::first).first,
          std::ranges::max(bounds, {}, &Bounds::second).second};
}

// `fold(so_far, length)` works in the width of the offsets, so that it vectorises well.
template <class Fold>
uint64_t Reader::fold_lengths(size_t begin, size_t count, Fold fold) const {
  uint64_t found = 0;
  for (size_t row = begin, rows = 0; row < begin + count; row += rows) {
    const Chunk& chunk = chunk_of(row);
    const uint8_t* data = chunk.data + (row - chunk.begin) * stride_;
    rows = std::min(begin + count, chunk.end) - row;
    auto between = [=]<class Offset>(const Offset* offsets) {
      return vectorized([=] {
        auto so_far = static_cast<Offset>(found);
        for (size_t i = 0; i < rows; ++i) so_far = fold(so_far, offsets[i + 1] - offsets[i]);
        return so_far;
      });
    };
    if (layout_ == Layout::Offsets32) {
      found = between(reinterpret_cast<const uint32_t*>(data));
    } else if (layout_ == Layout::Offsets64) {
      found = between(reinterpret_cast<const uint64_t*>(data));
    } else {
      for (size_t i = 0; i < rows; ++i) {
        found = fold(found, layout_ == Layout::FixedText ? stride_
                            : layout_ == Layout::Views
                                ? static_cast<uint32_t>(
                                      reinterpret_cast<const arrow::BinaryViewType::c_type*>(data)[i].size())
                                : reinterpret_cast<const Text*>(data)[i].size());
      }
    }
  }
  return found;
}

uint32_t Reader::lengths(size_t begin, size_t count) const {
  return fold_lengths(begin, count, []<class T>(T found, T length) {
    return found | T{1} << (std::clamp<T>(length, 1, 32) - 1);
  });
}

size_t Reader::longest() const {
  std::vector<size_t> longest(size_ / kMorselRows + 1);
  parallel_ranges(size_, kMorselRows, [&](size_t begin, size_t end) {
    size_t& found = longest[begin / kMorselRows];
    Block block;
    for_blocks(begin, end, [&](size_t at, size_t count) {
      // Offsets show quickly that most blocks have nothing longer, but they count the bytes under nulls.
      if (fold_lengths(at, count, []<class T>(T most, T length) { return std::max(most, length); }) <= found)
        return;
      const Values texts = stored(at, count, block.room());
      size_t most = found;
      for (size_t i = 0; i < count; ++i) most = std::max(most, texts.has(i) ? texts.as<Text>()[i].size() : 0);
      found = most;
    });
  });
  return std::ranges::max(longest);
}

}  // namespace shoal
