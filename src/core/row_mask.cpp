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

/// Appends to memory in blocks, past the cache if it is part of a large whole. That takes whole lines, so the
/// rest of a block waits for the next.
class Outflow {
 public:
  Outflow(void* target, size_t whole_bytes)
      : target_(static_cast<std::byte*>(target)), whole_bytes_(whole_bytes) {}

  /// Where the next block is to be made.
  std::byte* room(size_t bytes) {
    if (staged_.size() < kLine + bytes) staged_.grow(kLine + 2 * bytes);
    return &staged_[waiting_];
  }

  void advance(size_t bytes) {
    const size_t ready = waiting_ + bytes;
    waiting_ = std::min(ready, reinterpret_cast<uintptr_t>(target_ + ready) % kLine);
    stream_copy(target_, staged_.data(), ready - waiting_, whole_bytes_);
    std::memmove(staged_.data(), &staged_[ready - waiting_], kLine);
    target_ += ready - waiting_;
  }

  void finish() {
    std::copy_n(staged_.data(), waiting_, target_);
    finish_streaming();
  }

 private:
  static constexpr size_t kLine = 64;

  std::byte* target_;
  size_t whole_bytes_;
  Buffer<std::byte> staged_;
  size_t waiting_ = 0;
};

template <class Offset>
Array flagged_texts(const arrow::ArrayData& texts, const Bool* flags, size_t whole_bytes) {
  const auto count = static_cast<size_t>(texts.length);
  const Memory packed = to_bits(flags, count);
  const auto* bits = reinterpret_cast<const uint8_t*>(packed.bytes());
  const auto* offsets = texts.GetValues<Offset>(1);
  const size_t kept = count_set(flags, count);
  const Buffer<Offset> kept_offsets(kept + 1);
  const Buffer<char> bytes(vectorized([=] {
    Offset total = 0;
    for (size_t i = 0; i < count; ++i) total += (offsets[i + 1] - offsets[i]) & -Offset{flags[i]};
    return total;
  }));
  Outflow to_offsets(&kept_offsets[1], whole_bytes);
  Outflow to_bytes(bytes.data(), whole_bytes);
  Offset done = kept_offsets[0] = 0;
  auto keep_block = [&](size_t at, size_t rows) {
    Offset begins[kBlockRows];
    Offset lengths[kBlockRows];
    const size_t found = compress(sizeof(Offset), offsets + at, bits + at / 8, rows, begins);
    compress(sizeof(Offset), offsets + at + 1, bits + at / 8, rows, lengths);
    auto* ends = reinterpret_cast<Offset*>(to_offsets.room(found * sizeof(Offset)));
    const Offset before = done;
    done = vectorized([=, begin = +begins, length = +lengths] {
      for (size_t i = 0; i < found; ++i) length[i] -= begin[i];
      Offset end = before;
#pragma GCC unroll 8
      for (size_t i = 0; i < found; ++i) ends[i] = end += length[i];
      return end;
    });
    vectorized([=, begin = +begins, length = +lengths, from = texts.GetValues<char>(2, 0),
                to = to_bytes.room(done - before)] {
      std::byte* next = to;
#pragma GCC unroll 4
      for (size_t i = 0; i < found; ++i) {
        const Text text(from + begin[i], length[i]);
        prefetch_after(text);
        copy_text(next, text);
        next += text.size();
      }
    });
    to_offsets.advance(found * sizeof(Offset));
    to_bytes.advance(done - before);
  };
  for_blocks(0, count, keep_block, kBlockRows);
  to_offsets.finish();
  to_bytes.finish();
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
  const size_t width = kept.width();
  size_t done = kept_before_[begin / stretch_rows()];
  Outflow outflow(kept.at(done), all_bytes);
  Block block;
  auto keep_block = [&](size_t at, size_t count) {
    const Values values = column.stored(at, count, block.room());
    const size_t found = compress(width, values.data, &bits_[at / 8], count, outflow.room(count * width));
    outflow.advance(found * width);
    if (!all_set(values.valid, count)) {
      compress(1, values.valid, &bits_[at / 8], count, block.valid);
      std::copy_n(block.valid, found, kept.valid() + done);
    }
    done += found;
  };
  for_blocks(begin, end, keep_block, kBlockRows);
  outflow.finish();
}

Column RowMask::keep_text(const Column& column) const {
  const size_t usual_bytes = kept() * sizeof(Text);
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
                      ? flagged_texts<int64_t>(*parts[part]->data(), flags.data(), usual_bytes)
                      : flagged_texts<int32_t>(*parts[part]->data(), flags.data(), usual_bytes);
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
  const size_t stretches = (rows_ + stretch_rows() - 1) / stretch_rows();
  auto keep_stretch = [&](size_t task) {
    const Plain& each = plain[task / stretches];
    const size_t begin = task % stretches * stretch_rows();
    keep_values(each.reader, begin, std::min(begin + stretch_rows(), rows_), each.kept, all_bytes);
  };
  // Waking threads takes longer than a few thousand values do.
  parallel_ranges(plain.size() * stretches, stretch_rows() / std::min(rows_, stretch_rows()),
                  [&](size_t first, size_t last) {
                    for (size_t task = first; task < last; ++task) keep_stretch(task);
                  });
  for (const Plain& each : plain) results[each.index] = to_column(each.kept, Type(columns[each.index]));
  return results;
}

}  // namespace shoal
