#include "core/row_mask.h"

#include <cstring>
#include <numeric>

#include <arrow/array/array_base.h>
#include <arrow/type_traits.h>

#include "core/array.h"
#include "core/bits.h"
#include "core/simd.h"
#include "core/text.h"
#include "core/threads.h"

namespace shoal {
namespace {

// Below one row in this many, fetching the rows by number reads less.
constexpr size_t kSparse = 8;

// Each chunk gives a chunk, so they must be long enough to be worth one.
bool is_packed_text(const Column& column) {
  return arrow::is_base_binary_like(column->type()->id()) &&
         column->length() >= static_cast<int64_t>(tuning.morsel_rows / 4) * (column->num_chunks() - 1);
}

// The bytes of neighbours that both stay are copied together.
template <class Offset>
void copy_runs(const char* bytes, const Offset* offsets, const Bool* flags, size_t count, char* target) {
  auto copy_block = [&](size_t at, size_t rows) {
    Bool is_edge[kBlockRows + 1];
    Index edges[kBlockRows + 1];
    is_edge[0] = flags[at];
    is_edge[rows] = flags[at + rows - 1];
    vectorized([rows, from = flags + at, to = +is_edge] {
      for (size_t i = 1; i < rows; ++i) to[i] = from[i] ^ from[i - 1];
    });
    target =
        vectorized([=, first = offsets + at, edge = +edges, found = list_set(is_edge, rows + 1, 0, edges)] {
          char* next = target;
          for (size_t i = 0; i < found; i += 2) {
            const Text run(bytes + first[edge[i]], bytes + first[edge[i + 1]]);
            copy_text(next, run);
            next += run.size();
          }
          return next;
        });
  };
  for_blocks(0, count, copy_block, kBlockRows);
}

template <class Offset>
Array flagged_texts(const arrow::ArrayData& texts, const Bool* flags) {
  const auto count = static_cast<size_t>(texts.length);
  const Memory packed = to_bits(flags, count);
  const auto* bits = reinterpret_cast<const uint8_t*>(packed.bytes());
  const auto* offsets = texts.GetValues<Offset>(1);
  const size_t kept = count_set(flags, count);
  const Buffer<Offset> kept_offsets(kept + 1);
  Offset* last = &(kept_offsets[0] = 0);
  auto add_block = [&](size_t at, size_t rows) {
    Offset lengths[kBlockRows];
    Offset kept_lengths[kBlockRows];
    vectorized([rows, from = offsets + at, to = +lengths] {
      for (size_t i = 0; i < rows; ++i) to[i] = from[i + 1] - from[i];
    });
    const size_t found = compress(sizeof(Offset), lengths, bits + at / 8, rows, kept_lengths);
    Offset end = *last;
#pragma GCC unroll 8
    for (size_t i = 0; i < found; ++i) last[i + 1] = end += kept_lengths[i];
    last += found;
  };
  for_blocks(0, count, add_block, kBlockRows);
  const Buffer<char> bytes(*last);
  copy_runs(texts.GetValues<char>(2, 0), offsets, flags, count, bytes.data());
  Memory bitmap;
  if (texts.MayHaveNulls()) {
    const Buffer<Bool> valid(count);
    unpack_bits(texts.GetValues<uint8_t>(0, 0), texts.offset, count, valid.data());
    bitmap = to_bitmap(valid.data(), compress(1, valid.data(), bits, count, valid.data()));
  }
  return make_array(texts.type, kept, {bitmap, kept_offsets, bytes});
}

}  // namespace

RowMask::RowMask(size_t rows, const Fill& fill)
    : rows_(rows), bits_((rows + 7) / 8), kept_before_(rows / stretch_rows() + 2) {
  parallel_ranges(rows, stretch_rows(), [&](size_t begin, size_t end) {
    const Buffer<Bool> flags(end - begin);
    if (!fill(begin, end, flags.data())) return std::fill(&bits_[begin / 8], &bits_[(end + 7) / 8], 0);
    pack_bits(flags.data(), flags.size(), &bits_[begin / 8]);
    kept_before_[begin / stretch_rows() + 1] = count_set(flags.data(), flags.size());
  });
  std::partial_sum(kept_before_.begin(), kept_before_.end(), kept_before_.begin());
}

RowMask::RowMask(const Reader& flags)
    : RowMask(flags.size(), [&](size_t begin, size_t end, Bool* room) {
        convert(Storage::U8, flags.stored(begin, end - begin, {room}).data, Storage::U8, room, end - begin);
        return true;
      }) {}

Buffer<Index> RowMask::positions() const {
  Buffer<Index> rows(kept());
  parallel_ranges(rows_, stretch_rows(), [&](size_t begin, size_t end) {
    const size_t* before = &kept_before_[begin / stretch_rows()];
    if (before[1] > before[0]) list_bits(&bits_[begin / 8], end - begin, begin, &rows[before[0]]);
  });
  return rows;
}

void RowMask::keep_values(const Reader& column, size_t begin, size_t end, const Vector& kept,
                          size_t all_bytes) const {
  constexpr size_t kLine = 64;
  const size_t width = kept.width();
  size_t done = kept_before_[begin / stretch_rows()];
  auto* target = static_cast<std::byte*>(kept.at(done));
  Block block;
  // Only whole lines can be written past the cache, so the rest waits here for the next block.
  alignas(kLine) std::byte staged[sizeof(block.data) + kLine];
  size_t waiting = 0;
  auto keep_block = [&](size_t at, size_t count) {
    const Values values = column.stored(at, count, block.room());
    const size_t found = compress(width, values.data, &bits_[at / 8], count, staged + waiting);
    const size_t bytes = waiting + found * width;
    waiting = at + count == end ? 0 : std::min(bytes, reinterpret_cast<uintptr_t>(target + bytes) % kLine);
    stream_copy(target, staged, bytes - waiting, all_bytes);
    std::memmove(staged, staged + bytes - waiting, waiting);
    target += bytes - waiting;
    if (!all_set(values.valid, count)) {
      compress(1, values.valid, &bits_[at / 8], count, block.valid);
      std::copy_n(block.valid, found, kept.valid() + done);
    }
    done += found;
  };
  for_blocks(begin, end, keep_block, kBlockRows);
  finish_streaming();
}

Column RowMask::keep_text(const Column& column) const {
  arrow::ArrayVector parts;
  std::vector<size_t> starts = {0};
  for (const Array& chunk : column->chunks()) {
    const auto step = static_cast<int64_t>(stretch_rows());
    for (int64_t at = 0; at < chunk->length(); at += step)
      starts.push_back(starts.back() + parts.emplace_back(chunk->Slice(at, step))->length());
  }
  parallel_for(parts.size(), [&](size_t part) {
    const Buffer<Bool> flags(starts[part + 1] - starts[part]);
    unpack_bits(bits_.data(), starts[part], flags.size(), flags.data());
    parts[part] = arrow::is_large_binary_like(column->type()->id())
                      ? flagged_texts<int64_t>(*parts[part]->data(), flags.data())
                      : flagged_texts<int32_t>(*parts[part]->data(), flags.data());
  });
  std::erase_if(parts, [](const Array& part) { return part->length() == 0; });
  return std::make_shared<arrow::ChunkedArray>(std::move(parts), column->type());
}

std::vector<Column> RowMask::keep(std::span<const Column> columns) const {
  if (kept() <= rows_ / kSparse) return take(columns, {.rows = positions(), .ascends = true});
  struct Plain {
    size_t index;
    Reader reader;
    Vector kept;
  };
  std::vector<Column> results(columns.size());
  std::vector<Plain> plain;
  size_t all_bytes = 0;
  Selection by_number{.ascends = true};
  for (size_t index = 0; index < columns.size(); ++index) {
    const Column& column = columns[index];
    const Type type(column->type());
    if (is_packed_text(column)) {
      results[index] = keep_text(column);
    } else if (type.lane != Lane::Text && moves_as_values(column)) {
      plain.push_back({index, Reader(column), Vector(type.storage, kept())});
      all_bytes += kept() * width_of(type.storage);
    } else {
      if (by_number.rows.empty()) by_number.rows = positions();
      results[index] = take(column, by_number);
    }
  }
  parallel_ranges(rows_, stretch_rows(), [&](size_t begin, size_t end) {
    for (const Plain& each : plain) keep_values(each.reader, begin, end, each.kept, all_bytes);
  });
  for (const Plain& each : plain) results[each.index] = to_column(each.kept, Type(columns[each.index]));
  return results;
}

}  // namespace shoal
