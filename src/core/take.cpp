// Selected rows of columns of any type.

#include <arrow/array/array_base.h>
#include <arrow/array/builder_base.h>
#include <arrow/compute/api_vector.h>
#include <arrow/datum.h>

#include "core/array.h"
#include "core/bits.h"
#include "core/column.h"
#include "core/dictionary.h"
#include "core/errors.h"
#include "core/outflow.h"
#include "core/text_builder.h"
#include "core/threads.h"

namespace shoal {
namespace {

Column take_opaque(const Column& column, const Selection& selection) {
  if (column->type()->id() == arrow::Type::EXTENSION) {
    return as_type(take(extension_storage(column), selection), column->type());
  }
  use_arrow_compute();
  const Vector indices(selection.rows);
  for (size_t i = 0; selection.missing && i < indices.size(); ++i) {
    if (selection.rows[i] == kNoIndex) indices.valid()[i] = 0;
  }
  const Column rows = to_column(indices, arrow::uint32());
  // Arrow would join the chunks anew for each stretch.
  const Array whole = in_one_piece(column);
  const auto step = static_cast<int64_t>(2 * tuning.morsel_rows);
  auto take_stretch = [&](size_t index) {
    return arrow::compute::Take(*whole, *rows->chunk(0)->Slice(static_cast<int64_t>(index) * step, step));
  };
  std::vector<arrow::Result<Array>> taken(std::max<int64_t>(rows->length() - 1, 0) / step + 1);
  parallel_for(taken.size(), [&](size_t index) { taken[index] = take_stretch(index); });
  // Arrow's `take` lacks some types, such as lists of text views.
  if (taken[0].status().IsNotImplemented()) return take_by_building(column, selection);
  arrow::ArrayVector chunks;
  for (auto& stretch : taken) chunks.push_back(unwrap(std::move(stretch)));
  return std::make_shared<arrow::ChunkedArray>(std::move(chunks));
}

Memory bitmap_of_present(const Buffer<Index>& rows) {
  Buffer<uint8_t> bitmap((rows.size() + 7) / 8);
  parallel_ranges(rows.size(), kMorselRows, [&](size_t begin, size_t end) {
    auto flag_block = [&](size_t at, size_t count) {
      Bool flags[kBlockRows];
      flag_present(&rows[at], count, true, flags);
      pack_bits(flags, count, &bitmap[at / 8]);
    };
    for_blocks(begin, end, flag_block, kBlockRows);
  });
  return bitmap;
}

Reader reader_for(const Column& column, const Selection& selection) {
  return selection.ascends ? Reader(column) : Reader(column).for_gathering(selection.rows.size());
}

/// Takes from a column of fixed width, in stretches that start at multiples of eight rows.
class PlainTaker {
 public:
  /// A column without nulls of its own shares `present`, the bitmap of the selection.
  PlainTaker(const Column& column, const Selection& selection, const Memory& present)
      : selection_(selection),
        type_(column),
        reader_(reader_for(column, selection)),
        taken_(type_.storage, selection.rows.size()),
        bitmap_(reader_.nullable() ? Memory((taken_.size() + 7) / 8) : present) {
    if (!selection.ascends && 4 * taken_.size() >= reader_.size()) reader_.warm();
  }

  /// `all_bytes` are those of all columns that are taken together.
  void fill(size_t begin, size_t end, size_t all_bytes) const {
    const Buffer<Bool> valid = reader_.nullable() ? Buffer<Bool>(end - begin) : Buffer<Bool>();
    reader_.gather(&selection_.rows[begin], end - begin, selection_.missing, {taken_.at(begin), valid.data()},
                   selection_.ascends, all_bytes);
    finish_streaming();
    if (!valid.empty())
      pack_bits(valid.data(), end - begin, reinterpret_cast<uint8_t*>(bitmap_.bytes()) + begin / 8);
  }

  Column finish() const {
    const Memory data =
        type_.is(Family::Bool) ? to_bits(taken_.data<Bool>(), taken_.size()) : taken_.memory();
    return std::make_shared<arrow::ChunkedArray>(make_array(type_, taken_.size(), {bitmap_, data}));
  }

 private:
  const Selection& selection_;
  Type type_;
  Reader reader_;
  Vector taken_;
  Memory bitmap_;
};

}  // namespace

Column take_by_building(const Column& column, const Selection& selection) {
  const auto builder = unwrap(arrow::MakeBuilderExactIndex(column->type()));
  const arrow::ChunkResolver resolver(column->chunks());
  std::vector<arrow::ArraySpan> chunks;
  for (const Array& chunk : column->chunks()) chunks.emplace_back(*chunk->data());
  for (const Index row : selection.rows) {
    const auto place = resolver.Resolve(row == kNoIndex ? 0 : row);
    check(row == kNoIndex ? builder->AppendNull()
                          : builder->AppendArraySlice(chunks[place.chunk_index], place.index_in_chunk, 1));
  }
  return std::make_shared<arrow::ChunkedArray>(unwrap(builder->Finish()));
}

std::vector<Column> take(std::span<const Column> columns, const Selection& selection) {
  const size_t rows = selection.rows.size();
  std::vector<Column> results(columns.size());
  std::vector<size_t> plain;  // whose results stand in for them until they are taken
  size_t all_bytes = 0;
  Memory present;
  for (size_t index = 0; index < columns.size(); ++index) {
    Column column = columns[index];
    const Type type(column->type());
    if (type.is(Family::Dictionary) && !shares_levels(column)) column = with_distinct_levels(column);
    if (column->length() == 0 || type.is(Family::Null)) {
      results[index] = null_column(column->type(), rows);
    } else if (type.is(Family::Opaque)) {
      results[index] = take_opaque(column, selection);
    } else if (type.lane == Lane::Text) {
      results[index] = fetch_text(
          type, rows, [&, reader = reader_for(column, selection)](size_t begin, size_t count, Output room) {
            return reader.gather(&selection.rows[begin], count, selection.missing, room, selection.ascends);
          });
    } else {
      if (selection.missing && present.bytes() == nullptr) present = bitmap_of_present(selection.rows);
      plain.push_back(index);
      results[index] = column;
      all_bytes += rows * width_of(type.storage);
    }
  }
  // What is read again should still be in cache: a long column that is read at random, or else the selection.
  constexpr size_t kStep = kMorselRows / 4;
  const bool by_column =
      !plain.empty() && !selection.ascends && static_cast<size_t>(columns[0]->length()) > kMorselRows;
  auto take_together = [&](std::span<const size_t> indices) {
    std::vector<PlainTaker> takers;
    for (const size_t index : indices) takers.emplace_back(results[index], selection, present);
    parallel_ranges(rows, kStep, [&](size_t begin, size_t end) {
      for (const PlainTaker& taker : takers) taker.fill(begin, end, all_bytes);
    });
    for (size_t i = 0; i < indices.size(); ++i) results[indices[i]] = takers[i].finish();
  };
  auto take_alone = [&](size_t column) { take_together({&plain[column], 1}); };
  if (by_column && rows > kStep && rows <= 4 * kMorselRows) {
    parallel_for(plain.size(), take_alone);
  } else if (by_column) {
    for (size_t column = 0; column < plain.size(); ++column) take_alone(column);
  } else if (!plain.empty()) {
    take_together(plain);
  }
  return results;
}

Column take(const Column& column, const Selection& selection) { return take({&column, 1}, selection)[0]; }

}  // namespace shoal
