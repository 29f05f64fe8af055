#include "core/row_mask.h"

#include <numeric>

#include <arrow/array/array_base.h>
#include <arrow/type_traits.h>

#include "core/bits.h"
#include "core/kept_texts.h"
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
    const size_t found = compress(width, values.data, &bits_[at / 8], count, outflow);
    if (!all_set(values.valid, count)) {
      compress(1, values.valid, &bits_[at / 8], count, block.valid);
      std::copy_n(block.valid, found, kept.valid() + done);
    }
    done += found;
  };
  for_blocks(begin, end, keep_block, kBlockRows);
  outflow.flush();
  finish_streaming();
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
    parts[part] = kept_texts(*parts[part]->data(), flags.data(), usual_bytes);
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
