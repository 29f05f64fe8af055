#include "keys/sorter.h"

#include <atomic>
#include <cstring>
#include <optional>

#include "core/simd.h"
#include "core/text.h"
#include "core/text_builder.h"
#include "core/threads.h"
#include "keys/grouping.h"
#include "keys/order.h"
#include "keys/ranges.h"

namespace shoal {
namespace {

// Up to this many pieces' worth of rows, taking them at random costs less than splitting them.
constexpr size_t kFewestPieces = 6;

// Settles the pairs of neighbours that are still `tied`. Returns whether none is the wrong way round.
template <class T>
bool neighbours_rise(const SortColumn& key, Values values, size_t pairs, Bool* tied) {
  return vectorized([=, direction = key.descending ? -1 : 1, nulls = key.nulls_first ? -1 : 1] {
    Bool falls = 0;
    for (size_t i = 0; i < pairs; ++i) {
      const int by_value = direction * compare_keys(values.as<T>()[i], values.as<T>()[i + 1]);
      const int order =
          values.has(i) && values.has(i + 1) ? by_value : nulls * (values.has(i + 1) - values.has(i));
      falls |= tied[i] & Bool{order > 0};
      tied[i] &= Bool{order == 0};
    }
    return falls == 0;
  });
}

bool is_sorted(std::span<const SortColumn> keys, size_t begin, size_t end) {
  auto rises = [&](size_t first, size_t pairs) {
    Block block;
    Bool tied[kBlockRows];
    std::fill_n(tied, pairs, 1);
    return std::ranges::all_of(keys, [&](const SortColumn& key) {
      const Values values = key.values.read(first, pairs + 1, block.room());
      return with_lane(key.values.lane(),
                       [&]<class T>(T) { return neighbours_rise<T>(key, values, pairs, tied); });
    });
  };
  const size_t pairs = std::max<size_t>(end - begin, 1) - 1;
  // Most tables show their disorder at once.
  constexpr size_t kGlance = 16;
  if (pairs > 0 && !rises(begin, std::min(pairs, kGlance))) return false;
  std::atomic<bool> sorted = true;
  parallel_ranges(pairs, tuning.morsel_rows, [&](size_t from, size_t to) {
    for (size_t at = from; at < to && sorted; at += kBlockRows - 1) {
      if (!rises(begin + at, std::min(kBlockRows - 1, to - at))) sorted = false;
    }
  });
  return sorted;
}

// One integer key with fewer values than rows needs only a counting sort. Gives nothing for other keys.
Buffer<Index> counted_rows(const SortColumn& key, size_t begin, size_t end) {
  const size_t rows = end - begin;
  if (key.values.lane() != Lane::Int || key.values.nullable() || rows == 0 ||
      rows > kFewestPieces * tuning.piece_rows)
    return {};
  const auto [least, most] = key.values.bounds(begin, end);
  const uint64_t span = static_cast<uint64_t>(most) - static_cast<uint64_t>(least);
  if (span >= std::min(rows, kMorselRows)) return {};
  const Buffer<Index> digits(rows);
  Block block;
  for_blocks(begin, end,
             [&, origin = static_cast<Index>(key.descending ? most : least)](size_t at, size_t count) {
               vectorized([=, values = key.values.read(at, count, block.room()).as<Int>(),
                           to = &digits[at - begin], descending = key.descending] {
                 for (size_t i = 0; i < count; ++i) {
                   const auto value = static_cast<Index>(values[i]);
                   to[i] = descending ? origin - value : value - origin;
                 }
               });
             });
  return order_rows(rows, digits.data(), span + 1, {}).rows;
}

// The values from `begin` on get the ones at `begin + rows[i]`.
void permute(const Vector& values, size_t begin, std::span<const Index> rows) {
  const Vector before(values.storage(), rows.size());
  parallel_ranges(rows.size(), 2 * tuning.morsel_rows, [&](size_t from, size_t to) {
    before.write(from, to - from, values.values(begin + from), values.storage());
  });
  const Reader reader(before, Lane::Int);
  parallel_ranges(rows.size(), 2 * tuning.morsel_rows, [&](size_t from, size_t to) {
    Bool* valid = reader.nullable() ? values.valid() + begin + from : nullptr;
    reader.gather(&rows[from], to - from, false, {values.at(begin + from), valid});
  });
}

// No `rows` means as they stand.
Column texts_in_order(const Type& type, Values texts, size_t count, std::span<const Index> rows) {
  return fetch_text(type, count, [&](size_t at, size_t length, Output room) {
    return rows.empty() ? texts.from(at, sizeof(Text)) : gather(sizeof(Text), texts, &rows[at], length, room);
  });
}

/// A column on its way through the pieces. One that cannot move as values sends its row numbers.
class Passenger {
 public:
  Passenger(const Column& column, const Partition& partition)
      : column_(column),
        type_(column),
        by_number_(!moves_as_values(column)),
        arranged_(partition.split(by_number_ ? Reader::row_numbers(column->length()) : Reader(column))),
        texts_(is_text() ? partition.pieces() : 0, no_rows(column->type())) {}

  bool carries(const Column& column) const { return column == column_ && !by_number_; }
  const Vector& arranged() const { return arranged_; }

  /// No `rows` means that the piece is in order. Text is packed at once, while its bytes are in cache.
  void order_piece(size_t piece, size_t begin, size_t end, std::span<const Index> rows) {
    if (is_text()) {
      texts_[piece] = texts_in_order(type_, arranged_.values(begin), end - begin, rows);
    } else if (!rows.empty()) {
      permute(arranged_, begin, rows);
    }
  }

  Column finish() const {
    if (by_number_) return take(column_, {arranged_.indices()});
    return is_text() ? chain(texts_) : to_column(arranged_, type_);
  }

 private:
  bool is_text() const { return !by_number_ && type_.lane == Lane::Text; }

  Column column_;
  Type type_;
  bool by_number_;
  Vector arranged_;
  std::vector<Column> texts_;
};

std::vector<Column> sorted_by_pieces(std::span<const Column> columns, std::span<const SortColumn> keys) {
  const size_t rows = keys[0].values.size();
  if (rows <= kFewestPieces * tuning.piece_rows) return take(columns, {sorted_rows(keys, 0, rows)});
  const Partition partition = partition_by_range(keys[0]);
  std::vector<Passenger> passengers;
  for (const Column& column : columns) passengers.emplace_back(column, partition);
  std::vector<SortColumn> arranged(keys.begin(), keys.end());
  std::vector<Vector> texts;
  for (SortColumn& key : arranged) {
    const auto same =
        std::ranges::find_if(passengers, [&](const auto& each) { return each.carries(key.source); });
    const Vector values = same == passengers.end() ? partition.split(key.values) : same->arranged();
    key.values = {values, key.values.lane()};
    if (key.values.lane() == Lane::Text) texts.push_back(values);
  }
  parallel_for(partition.pieces(), [&](size_t piece) {
    const size_t begin = partition.piece_begin(piece);
    const size_t end = partition.piece_begin(piece + 1);
    // Sorting reads a text several times, and these lie all over their column.
    Arena arena;
    if (end - begin <= kFewestPieces * tuning.piece_rows) {
      for (const Vector& key : texts) arena.keep_all({key.data<Text>() + begin, end - begin});
    }
    const Buffer<Index> order =
        is_sorted(arranged, begin, end) ? Buffer<Index>() : sorted_rows(arranged, begin, end);
    for (Passenger& passenger : passengers) passenger.order_piece(piece, begin, end, order);
  });
  std::vector<Column> sorted;
  for (const Passenger& passenger : passengers) sorted.push_back(passenger.finish());
  return sorted;
}

// Such text is sorted once per value, and only its rank travels with each row.
bool repeats_its_texts(const Reader& key) {
  if (key.lane() != Lane::Text || key.size() <= tuning.piece_rows) return false;
  const Reader sample = key.sample(4 * tuning.block_rows);
  return 2 * group_rows({sample}, sample.size())->groups() <= sample.size();
}

struct RankedTexts {
  /// For each row, how many distinct texts sort before its own. Null is one of them.
  Column ranks;
  Reader by_rank;
};

RankedTexts ranked_texts(SortColumn key) {
  const GroupingPtr grouping = group_rows({key.values}, key.values.size());
  key.values = key.values.pick(grouping->first_rows());
  const Buffer<Index> order = sorted_rows({&key, 1}, 0, grouping->groups());
  const Buffer<Index> ranks(order.size());
  for (size_t rank = 0; rank < order.size(); ++rank) ranks[order[rank]] = rank;
  return {to_column(Vector(ranks).pick(grouping->group_of_row()), arrow::uint32()), key.values.pick(order)};
}

Column texts_of_ranks(const Reader& ranks, const Reader& by_rank, const Type& type) {
  return fetch_text(type, ranks.size(), [&](size_t at, size_t count, Output room) {
    Index own[kBlockRows];
    return by_rank.gather(ranks.stored(at, count, {own}).as<Index>(), count, false, room);
  });
}

}  // namespace

bool is_sorted(std::span<const SortColumn> keys) { return is_sorted(keys, 0, keys[0].values.size()); }

Buffer<Index> sorted_rows(std::span<const SortColumn> keys, size_t begin, size_t end) {
  if (keys.size() == 1) {
    if (Buffer<Index> rows = counted_rows(keys[0], begin, end); !rows.empty()) return rows;
  }
  std::vector<Vector> holders(keys.size());
  std::vector<SortKey> whole;
  for (const SortColumn& key : keys) {
    const Values values = key.values.read_all(holders[whole.size()], begin, end);
    whole.push_back({values, key.values.lane(), key.descending, key.nulls_first});
  }
  return order_rows(end - begin, nullptr, 1, whole).rows;
}

std::vector<Column> sorted_columns(std::span<const Column> columns, std::span<const SortColumn> keys) {
  std::vector<Column> moving(columns.begin(), columns.end());
  std::vector<SortColumn> plain_keys(keys.begin(), keys.end());
  std::vector<std::optional<Reader>> texts_by_rank(columns.size());
  for (SortColumn& key : plain_keys) {
    if (!repeats_its_texts(key.values)) continue;
    const auto [ranks, texts] = ranked_texts(key);
    for (size_t index = 0; index < columns.size(); ++index) {
      if (columns[index] != key.source) continue;
      moving[index] = ranks;
      texts_by_rank[index] = texts;
    }
    key = {.values = Reader(ranks), .source = ranks};
  }
  std::vector<Column> sorted = sorted_by_pieces(moving, plain_keys);
  for (size_t index = 0; index < columns.size(); ++index) {
    if (const auto& texts = texts_by_rank[index])
      sorted[index] = texts_of_ranks(Reader(sorted[index]), *texts, Type(columns[index]));
  }
  return sorted;
}

}  // namespace shoal
