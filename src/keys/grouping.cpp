#include "keys/grouping.h"

#include <numeric>
#include <optional>

#include "core/column.h"
#include "core/errors.h"
#include "core/threads.h"
#include "keys/hashed_texts.h"
#include "keys/order.h"
#include "keys/strategies.h"

namespace shoal {
namespace {

// Up to here, states that miss the second-level cache still cost less than splitting the columns.
constexpr Word kMostDirectSlots = 1 << 17;

bool fits_in_cache(size_t rows) { return rows <= 2 * tuning.piece_rows; }

// The choice rests on the data alone, so that it repeats on any machine. `encoder` is made once it is needed.
GroupingPtr choose_strategy(const std::vector<Reader>& columns, GroupingHints hints,
                            const std::function<const KeyEncoder&()>& encoder) {
  const Strategy forced = tuning.strategy;
  const size_t rows = columns[0].size();
  if (rows == 0 || (forced != Strategy::Partition && forced != Strategy::Stream)) {
    if (GroupingPtr runs = is_plain_integer(columns) ? group_by_runs(columns[0], hints.clustered)
                                                     : group_by_runs(encoder(), hints.clustered))
      return runs;
  }
  const KeyEncoder& keys = encoder();
  if (forced == Strategy::Partition) return group_by_partition(keys);
  if (forced == Strategy::Stream || !hints.needs_spans || fits_in_cache(rows)) {
    const Word slots = keys.range();
    if (tuning.direct && slots > 0 && slots <= std::min<Word>(kMostDirectSlots, 2 * rows + 64))
      return group_directly(keys);
    if (GroupingPtr listed = group_by_listing(keys)) return listed;
  }
  GroupingPtr split = group_by_partition(keys);
  return split->groups() == rows ? group_each_row(rows) : split;
}

// Hashed text must equal that of its group's first row.
bool is_confirmed(const KeyEncoder& encoder, const Grouping& grouping) {
  return encoder.hashed_keys().empty() || grouping.groups() == grouping.rows() ||
         HashedTexts(encoder.of_rows(grouping.first_rows()))
             .confirm(encoder.keys(), grouping.group_of_row().data());
}

}  // namespace

Slots Slots::first() {
  static constexpr Index kZeros[kBlockRows] = {};
  return {kZeros, true};
}

GroupingPtr group_rows(const std::vector<Reader>& keys, size_t rows, GroupingHints hints) {
  if (keys.empty()) return group_whole(rows);
  for (uint64_t attempt = 0;; ++attempt) {
    try {
      std::optional<KeyEncoder> encoder;
      GroupingPtr grouping = choose_strategy(keys, hints, [&]() -> const KeyEncoder& {
        return encoder ? *encoder : encoder.emplace(keys, attempt);
      });
      if (!encoder || is_confirmed(*encoder, *grouping)) return grouping;
    } catch (const KeyEncoder::Stray&) {
      continue;
    }
  }
}

bool suits_both_uses(const Grouping& grouping) {
  return grouping.strategy() == Strategy::Runs || grouping.groups() > kMostDirectSlots ||
         fits_in_cache(grouping.rows()) || tuning.strategy == Strategy::Stream ||
         tuning.strategy == Strategy::Partition;
}

bool is_int_as_key(const Type& type) {
  constexpr int kDigits = std::numeric_limits<Int>::digits10;
  return type.is(Family::Integer) ||
         (type.is(Family::Decimal) &&
          static_cast<const arrow::DecimalType&>(*type.arrow).precision() <= kDigits);
}

Reader key_reader(const Column& column, const std::string& name) {
  const Type type(column->type());
  if (type.arrow->id() == arrow::Type::DECIMAL256) return Reader(wide_decimal_keys(column));
  if (type.is(Family::Opaque)) {
    fail_query("\"{}\" cannot be a key: values of type {} cannot be compared.", name, type.name());
  }
  const Reader reader(column);
  return is_int_as_key(type) ? reader.as(Lane::Int) : reader;
}

Buffer<Index> group_of_slot(const Piece& piece) {
  Buffer<Index> groups(piece.slots, 0);
  for (size_t group = 0; group < piece.groups; ++group) {
    groups[piece.slot_of_group.empty() ? group : piece.slot_of_group[group]] = group;
  }
  return groups;
}

Buffer<Index> Grouping::group_positions() const {
  Buffer<Index> positions(groups());
  std::iota(positions.begin(), positions.end(), 0);
  if (strategy() != Strategy::Partition) return positions;
  const Vector arranged = restore_groups(Vector(positions));
  parallel_ranges(groups(), kMorselRows, [&](size_t begin, size_t end) {
    for (size_t group = begin; group < end; ++group) positions[arranged.data<Index>()[group]] = group;
  });
  return positions;
}

Buffer<Index> Grouping::group_of_row() const {
  const Buffer<Index> positions = group_positions();
  const Buffer<Index> arranged(rows());
  parallel_for(pieces_.size(), [&](size_t index) {
    const Piece& piece = pieces_[index];
    const Buffer<Index> position_of_slot = group_of_slot(piece);
    for (Index& group : position_of_slot) group = positions[piece.first_group + group];
    parallel_ranges(piece.rows(), 4 * kMorselRows, [&](size_t begin, size_t end) {
      Index room[kBlockRows];
      for_blocks(piece.begin + begin, piece.begin + end, [&](size_t at, size_t count) {
        gather(sizeof(Index), position_of_slot.data(), slots(piece, at, count, room).of_row, count,
               &arranged[at]);
      });
    });
  });
  return restore_rows(Vector(arranged)).indices();
}

GroupedRows rows_by_group(const Grouping& grouping) {
  const auto& pieces = grouping.pieces();
  std::vector<Arrangement> arrangements(pieces.size());
  const Buffer<Index> positions = grouping.group_positions();
  GroupedRows grouped{Buffer<Index>(grouping.groups() + 1, 0), Buffer<Index>(grouping.rows())};
  parallel_for(pieces.size(), [&](size_t index) {
    const Piece& piece = pieces[index];
    const Arrangement& found = arrangements[index] =
        order_rows(piece.rows(), groups_in_piece(grouping, piece).data(), piece.groups, {});
    for (size_t group = 0; group < piece.groups; ++group) {
      grouped.starts[positions[piece.first_group + group] + 1] =
          found.starts[group + 1] - found.starts[group];
    }
  });
  std::partial_sum(grouped.starts.begin(), grouped.starts.end(), grouped.starts.begin());
  const Reader source_rows = grouping.arrange(Reader::row_numbers(grouping.rows()));
  parallel_for(pieces.size(), [&](size_t index) {
    const Piece& piece = pieces[index];
    const Arrangement found = std::move(arrangements[index]);
    const Buffer<Index> room(piece.rows());
    const auto* sources = source_rows.stored(piece.begin, piece.rows(), {room.data()}).as<Index>();
    const Buffer<Index> targets(piece.groups);
    gather(sizeof(Index), grouped.starts.data(), &positions[piece.first_group], piece.groups, targets.data());
    for (size_t group = 0; group < piece.groups; ++group) {
      __builtin_prefetch(&grouped.rows[targets[std::min(group + 16, piece.groups - 1)]], 1);
      Index* target = &grouped.rows[targets[group]];
      for (size_t at = found.starts[group]; at < found.starts[group + 1]; ++at)
        *target++ = sources[found.rows[at]];
    }
  });
  return grouped;
}

Buffer<Index> groups_in_piece(const Grouping& grouping, const Piece& piece) {
  Buffer<Index> groups(piece.rows());
  const Buffer<Index> of_slot = piece.slot_of_group.empty() ? Buffer<Index>() : group_of_slot(piece);
  for_blocks(piece.begin, piece.end, [&](size_t at, size_t count) {
    Index* target = &groups[at - piece.begin];
    const Index* slots = grouping.slots(piece, at, count, target).of_row;
    if (!of_slot.empty()) return gather(sizeof(Index), of_slot.data(), slots, count, target);
    if (slots != target) std::copy_n(slots, count, target);
  });
  return groups;
}

}  // namespace shoal
