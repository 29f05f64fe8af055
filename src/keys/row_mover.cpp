#include "keys/row_mover.h"

#include "core/simd.h"
#include "core/text_builder.h"
#include "core/threads.h"

namespace shoal {
namespace {

// Smaller columns stay in the last-level cache, and a sparse selection does not use what a stretch brings in.
bool pays_to_split(std::span<const Index> rows, size_t source_rows) {
  constexpr size_t kProbes = 64;
  if (source_rows < 64 * tuning.piece_rows || rows.size() < source_rows / 4) return false;
  size_t jumps = 0;
  for (size_t probe = 0; probe < kProbes; ++probe) {
    const size_t at = (rows.size() - 1) * probe / kProbes;
    const auto [low, high] = std::minmax(rows[at], rows[at + 1]);
    jumps += high != kNoIndex && high - low > tuning.piece_rows ? 1 : 0;
  }
  return jumps > kProbes / 3;
}

}  // namespace

RowMover::RowMover(Selection selection, size_t source_rows)
    : selection_(std::move(selection)), source_rows_(source_rows) {
  const Buffer<Index>& rows = selection_.rows;
  if (!pays_to_split(rows, source_rows)) return;
  shift_ = std::bit_width(std::max(tuning.piece_rows / 2, source_rows / kMostPieces));
  const auto stretches = static_cast<Index>(((source_rows - 1) >> shift_) + 1);
  const Reader numbers(Vector(rows), Lane::Int);
  partition_.emplace(numbers, stretches + 1, [&](size_t at, size_t count, uint16_t* pieces) {
    vectorized([=, shift = shift_, from = &rows[at]] {
      for (size_t i = 0; i < count; ++i) pieces[i] = from[i] == kNoIndex ? stretches : from[i] >> shift;
    });
  });
  arranged_rows_ = partition_->split(numbers);
}

std::vector<Column> RowMover::take(std::span<const Column> columns) {
  if (!partition_) return shoal::take(columns, selection_);
  std::vector<Column> taken;
  for (const Column& column : columns) taken.push_back(take(column));
  return taken;
}

Column RowMover::take(const Column& column) {
  const Type type(column);
  if (!partition_ || !moves_as_values(column)) return shoal::take(column, selection_);
  const Reader reader(column);
  if (const size_t bytes = arranged_rows_.size() * std::max(width_of(type.storage), sizeof(Int));
      bytes > room_.size()) {
    room_ = {};
    room_ = Buffer<std::byte>(bytes);
  }
  const Vector arranged(type.storage, arranged_rows_.size(), room_);
  Bool* valid = reader.nullable() || selection_.missing ? arranged.valid() : nullptr;
  Arena arena;
  parallel_for(partition_->pieces(), [&](size_t piece) {
    const size_t begin = partition_->piece_begin(piece);
    const size_t count = partition_->piece_begin(piece + 1) - begin;
    const bool is_missing = piece + 1 == partition_->pieces();
    if (count == 0) return;
    const std::span rows(arranged_rows_.data<Index>() + begin, count);
    const Output room{arranged.at(begin), valid ? valid + begin : nullptr};
    if (is_missing)
      reader.gather(rows.data(), count, true, room);
    else
      reader.gather_within(piece << shift_, std::min((piece + 1) << shift_, source_rows_), rows, room);
    // Each morsel of the result then finds its bytes in a few runs, not all over the column.
    if (type.lane == Lane::Text) arena.keep_all({arranged.data<Text>() + begin, count});
  });
  if (type.lane != Lane::Text) return to_column(partition_->unsplit(arranged), type);
  return text_column(
      type, arranged.size(), partition_->morsel_rows(), [&](TextBuilder& builder, size_t begin, size_t end) {
        const Vector room(Lane::Text, end - begin);
        const Values texts = partition_->unsplit_morsel(begin, arranged, {room.data(), room.valid()});
        for_blocks(0, end - begin,
                   [&](size_t at, size_t count) { builder.append(texts.from(at, sizeof(Text)), count); });
      });
}

}  // namespace shoal
