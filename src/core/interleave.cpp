#include "core/interleave.h"

#include <arrow/array/array_base.h>

#include "core/simd.h"
#include "core/threads.h"

namespace shoal {
namespace {

// For each row in turn, `row * per_row + turn * per_turn` for each turn.
Buffer<Index> rows_in_turns(size_t rows, size_t turns, Index per_row, Index per_turn) {
  const Buffer<Index> picked(rows * turns);
  // Later rows follow from the ones a block before, in vectors.
  const size_t period = kBlockRows / turns + 1;
  parallel_ranges(rows, 64 * period, [&](size_t begin, size_t end) {
    Index* next = &picked[begin * turns];
    const size_t listed = std::min(begin + period, end);
    for (size_t row = begin; row < listed; ++row) {
      for (size_t turn = 0; turn < turns; ++turn) *next++ = row * per_row + turn * per_turn;
    }
    vectorized([=, before = next - (listed - begin) * turns, step = static_cast<Index>(period * per_row)] {
      for (size_t i = 0; i < (end - listed) * turns; ++i) next[i] = before[i] + step;
    });
  });
  return picked;
}

template <class T>
void write_apart(const T* values, size_t count, size_t stride, T* target) {
  for (size_t i = 0; i < count; ++i) target[i * stride] = values[i];
}

}  // namespace

Buffer<Index> each_row_repeated(size_t rows, size_t times) { return rows_in_turns(rows, times, 1, 0); }

Column cycled(const Column& column, size_t times) {
  const size_t length = column->length();
  const size_t per_chunk = std::min(tuning.morsel_rows / length + 1, times);
  Column chunk = take(column, {rows_in_turns(per_chunk, length, 0, 1)});
  if (times == per_chunk) return chunk;
  std::vector<Column> chunks(times / per_chunk, chunk);
  chunks.push_back(chunk->Slice(0, static_cast<int64_t>(times % per_chunk * length)));
  return chain(chunks);
}

Column interleaved(const Column& column, size_t parts) {
  const size_t rows = column->length() / parts;
  if (rows == 0 || !moves_as_values(column)) return take(column, {rows_in_turns(rows, parts, 1, rows)});
  const Type type(column);
  const Reader reader(column);
  const Vector result(type.storage, reader.size());
  // What a task writes stays in cache until all parts have had their turn.
  const size_t step = std::clamp<size_t>(kMorselRows / 2 / parts, 1, 16 * tuning.block_rows);
  parallel_ranges(rows, step, [&](size_t begin, size_t end) {
    Block block;
    for (size_t part = 0; part < parts; ++part) {
      for_blocks(begin, end, [&](size_t at, size_t count) {
        const Values values = reader.stored(part * rows + at, count, block.room());
        const size_t first = at * parts + part;
        with_width(result.width(),
                   [&]<class T>(T) { write_apart(values.as<T>(), count, parts, result.data<T>() + first); });
        if (!all_set(values.valid, count)) write_apart(values.valid, count, parts, result.valid() + first);
      });
    }
  });
  return to_column(result, type);
}

}  // namespace shoal
