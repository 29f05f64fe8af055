// The grouping that splits rows by key into pieces that fit in cache.

#include <mutex>
#include <numeric>

#include "core/bits.h"
#include "core/errors.h"
#include "core/simd.h"
#include "core/threads.h"
#include "keys/dense_table.h"
#include "keys/key_table.h"
#include "keys/partition.h"
#include "keys/strategies.h"

namespace shoal {
namespace {

constexpr size_t kShortIds = 1 << 16;

size_t piece_of_hash(Word hash, int bits) { return hash >> 1 >> (63 - bits); }

// A key that fills most of its piece makes every update wait for the one before. In a piece of its own it is
// one group, which vectorises, and need not be looked up. Gives the words of each piece's most frequent key
// in a sample, if such keys matter.
std::vector<Word> find_hot_keys(const KeyEncoder& keys, int bits) {
  const size_t fewest = std::min<size_t>(3, tuning.piece_rows);
  const KeySample sample(keys);
  const size_t width = keys.width();
  std::vector<Word> hashes(sample.table.size());
  hash_keys(sample.table.keys(), width, hashes.size(), hashes.data());
  std::vector<Word> hot(width << bits);
  std::vector<size_t> seen(size_t{1} << bits);
  for (size_t id = 0; id < hashes.size(); ++id) {
    const size_t piece = piece_of_hash(hashes[id], bits);
    if (sample.counts[id] <= std::max(seen[piece], fewest)) continue;
    seen[piece] = sample.counts[id];
    std::copy_n(sample.table.keys() + id * width, width, &hot[piece * width]);
  }
  return 4 * std::accumulate(seen.begin(), seen.end(), size_t{0}) > sample.rows ? hot : std::vector<Word>();
}

// As bits, a morsel's marks fit the first-level cache.
void gather_bits(const Word* source, const uint16_t* places, size_t count, uint8_t* bits) {
  vectorized([=] {
    auto bit = [=](size_t i) { return static_cast<unsigned>(source[places[i] / 64] >> places[i] % 64 & 1); };
    for (size_t byte = 0; byte < count / 8; ++byte) {
      unsigned eight = 0;
#pragma GCC unroll 8
      for (size_t i = 8; i-- > 0;) eight = 2 * eight + bit(8 * byte + i);
      bits[byte] = eight;
    }
    for (size_t i = count / 8 * 8; i < count; ++i)
      bits[i / 8] = (i % 8 == 0 ? 0 : bits[i / 8]) | bit(i) << i % 8;
  });
}

// Past 256 pieces, short slices cost more than larger pieces do, so their number grows slowly: 10^8 rows take
// a quarter less time in 512 pieces than in 2,048. Dense keys get as many as it takes to stay dense.
int choose_bits(const KeyEncoder& keys) {
  constexpr int kEasyBits = 8;
  const int wanted = std::bit_width(keys.rows() / tuning.piece_rows);
  const int for_dense = keys.range() <= 4 * keys.rows() ? std::bit_width(keys.range() / kShortIds) : 0;
  return std::min(
      {wanted, std::max(kEasyBits + (wanted - kEasyBits) / 3, for_dense), std::countr_zero(kMostPieces)});
}

class Partitioned final : public Grouping {
 public:
  Partitioned(const KeyEncoder& keys, int bits, const std::vector<Word>& hot)
      : partition_(keys.rows(), size_t{hot.empty() ? 1U : 2U} << bits), mixed_pieces_(size_t{1} << bits) {
    const Word range = keys.range();
    dense_ = tuning.direct && hot.empty() && range > 0 &&
             range <= std::min(kShortIds << bits, 4 * keys.rows() + 64);
    if (dense_) {
      // The low bits choose the piece, turned by the high ones so that no stride favours a piece.
      auto encode = [&](size_t begin, size_t count, uint16_t* rest, uint16_t* piece) {
        Index room[kBlockRows];
        vectorized([=, dense = keys.encode_dense(begin, count, room)] {
          for (size_t i = 0; i < count; ++i) {
            rest[i] = dense[i] >> bits;
            piece[i] = (dense[i] + ((dense[i] >> bits) * 0x9e3779b1U >> 20)) & ((1U << bits) - 1);
          }
        });
      };
      number_groups<DenseTable>(split_keys<uint16_t>(keys.rows(), 1, encode), 1, ((range - 1) >> bits) + 1);
    } else {
      auto encode = [&](size_t begin, size_t count, Word* words, uint16_t* piece) {
        Word hashes[kBlockRows];
        keys.encode(begin, count, words);
        hash_keys(words, keys.width(), count, hashes);
        vectorized([=, hash = +hashes] {
          for (size_t i = 0; i < count; ++i) piece[i] = piece_of_hash(hash[i], bits);
        });
        if (hot.empty()) return;
        with_words(keys.width(), [=, frequent = hot.data()](auto width) {
          for_keys(piece, count, [=](size_t i, Index own) {
            piece[i] = own | Index{same_key(words + i * width, frequent + own * width, width)} << bits;
          });
        });
      };
      number_groups<KeyTable>(split_keys<Word>(keys.rows(), keys.width(), encode), keys.width(),
                              keys.width());
    }
  }

  Strategy strategy() const override { return Strategy::Partition; }
  std::string describe() const override {
    return fmt::format("partition by {} into {}{}, because the work would not fit in cache at once",
                       dense_ ? "dense keys" : "hash", counted(static_cast<int64_t>(pieces_.size()), "piece"),
                       partition_.pieces() > mixed_pieces_ ? ", with frequent keys apart" : "");
  }

  Slots slots(const Piece& piece, size_t begin, size_t count, Index* room) const override {
    if (piece.groups == 1) return Slots::first();
    const Memory& ids = found_[&piece - pieces_.data()].ids;
    if (piece.groups > kShortIds)
      return {reinterpret_cast<const Index*>(ids.bytes()) + (begin - piece.begin)};
    const auto* narrow = reinterpret_cast<const uint16_t*>(ids.bytes()) + (begin - piece.begin);
    vectorized([=] { std::copy_n(narrow, count, room); });
    return {room};
  }

  Reader arrange(const Reader& column) const override { return {partition_.split(column), column.lane()}; }
  Vector restore_rows(const Vector& arranged) const override { return partition_.unsplit(arranged); }
  Vector restore_groups(const Vector& arranged) const override {
    return arranged.pick(order().arranged_groups);
  }
  Buffer<Index> first_rows() const override { return order().first_rows; }

 private:
  struct Found {
    size_t piece = 0;  // in the partition, which may have empty ones
    Memory ids;
    Buffer<Index> first_positions;
  };

  struct Order {
    Buffer<Index> first_rows;
    Buffer<Index> arranged_groups;
  };

  // Places every row, and returns the keys with each morsel split in place.
  template <class Key, class Encode>
  Buffer<Key> split_keys(size_t rows, size_t width, Encode encode) {
    struct Scratch {
      Scratch(size_t rows, size_t width) : piece(rows), keys(rows * width), staged(rows * width) {}
      Buffer<uint16_t> piece;
      Buffer<Key> keys;
      Buffer<Key> staged;
    };
    Buffer<Key> split(rows * width);
    Reusable<Scratch> scratches;
    parallel_ranges(rows, partition_.morsel_rows(), [&](size_t begin, size_t end) {
      const auto scratch = scratches.borrow(std::min(rows, partition_.morsel_rows()), width);
      for_blocks(begin, end, [&](size_t at, size_t count) {
        encode(at, count, &scratch->keys[(at - begin) * width], &scratch->piece[at - begin]);
      });
      const uint16_t* places = partition_.place(begin, {scratch->piece.data(), end - begin});
      scatter_to_places(width * sizeof(Key), scratch->keys.data(), places, end - begin,
                        scratch->staged.data());
      const Partition::Slice last = partition_.slice(begin / partition_.morsel_rows(), mixed_pieces_ - 1);
      stream_copy(&split[begin * width], scratch->staged.data(),
                  (last.place + last.rows) * width * sizeof(Key), split.size() * sizeof(Key));
      finish_streaming();
    });
    partition_.finish();
    return split;
  }

  template <class Table, class Key>
  void number_groups(const Buffer<Key>& split, size_t width, size_t table_size) {
    for (size_t piece = 0; piece < partition_.pieces(); ++piece) {
      const Piece rows{.begin = partition_.piece_begin(piece), .end = partition_.piece_begin(piece + 1)};
      if (rows.rows() == 0) continue;
      pieces_.push_back(rows);
      found_.push_back({.piece = piece});
    }
    Reusable<Table> tables;
    parallel_for(pieces_.size(), [&](size_t index) {
      Piece& piece = pieces_[index];
      Found& found = found_[index];
      if (found.piece >= mixed_pieces_) {
        found.first_positions = Buffer<Index>(1, piece.begin);
        piece.slots = piece.groups = 1;
        return;
      }
      const auto table = tables.borrow(table_size);
      table->clear();
      const Buffer<Index> ids(piece.rows());
      auto keys_of = [&](size_t morsel) {
        return &split[(morsel * partition_.morsel_rows() + partition_.slice(morsel, found.piece).place) *
                      width];
      };
      for (size_t morsel = 0; morsel < partition_.morsels(); ++morsel) {
        const Partition::Slice slice = partition_.slice(morsel, found.piece);
        table->insert(keys_of(morsel), slice.rows, slice.arranged, &ids[slice.arranged - piece.begin],
                      keys_of(std::min(morsel + 2, partition_.morsels() - 1)));
      }
      found.first_positions = Buffer<Index>::copy_of(table->first_positions());
      piece.slots = piece.groups = found.first_positions.size();
      if (piece.groups > kShortIds) {
        found.ids = ids;
      } else if (piece.groups > 1) {
        const Buffer<uint16_t> narrow(piece.rows());
        vectorized(
            [from = ids.data(), count = ids.size(), to = narrow.data()] { std::copy_n(from, count, to); });
        found.ids = narrow;
      }
    });
    for (size_t index = 1; index < pieces_.size(); ++index) {
      pieces_[index].first_group = pieces_[index - 1].first_group + pieces_[index - 1].groups;
    }
  }

  const Order& order() const {
    std::call_once(ordered_, [&] { order_ = find_order(); });
    return order_;
  }

  // Each morsel marks the places where a group starts, and reads the marks back in row order: no sort.
  Order find_order() const {
    const size_t morsels = partition_.morsels();
    const size_t pieces = pieces_.size();
    const Buffer<Index> groups_before((morsels + 1) * pieces);
    parallel_for(pieces, [&](size_t index) {
      const Buffer<Index>& firsts = found_[index].first_positions;
      const Index* next = firsts.begin();
      for (size_t morsel = 0; morsel <= morsels; ++morsel) {
        const size_t start =
            morsel < morsels ? partition_.slice(morsel, found_[index].piece).arranged : rows();
        while (next != firsts.end() && *next < start) ++next;
        groups_before[index * (morsels + 1) + morsel] = next - firsts.begin();
      }
    });
    std::vector<size_t> starts(morsels + 1);
    for (size_t at = 0; at < groups_before.size(); ++at) starts[at % (morsels + 1)] += groups_before[at];
    Order order{Buffer<Index>(groups()), Buffer<Index>(groups())};
    parallel_ranges(rows(), partition_.morsel_rows(), [&](size_t begin, size_t end) {
      const size_t morsel = begin / partition_.morsel_rows();
      if (starts[morsel] == starts[morsel + 1]) return;
      const Buffer<Word> marks((end - begin + 63) / 64, 0);
      const Buffer<Index> group_at(end - begin);
      for (size_t index = 0; index < pieces; ++index) {
        const Partition::Slice slice = partition_.slice(morsel, found_[index].piece);
        const Index* before = &groups_before[index * (morsels + 1) + morsel];
        for (Index group = before[0]; group < before[1]; ++group) {
          const size_t place = found_[index].first_positions[group] - slice.arranged + slice.place;
          marks[place / 64] |= Word{1} << place % 64;
          group_at[place] = pieces_[index].first_group + group;
        }
      }
      const Buffer<uint8_t> is_first((end - begin + 7) / 8);
      gather_bits(marks.data(), partition_.places(begin), end - begin, is_first.data());
      list_bits(is_first.data(), end - begin, begin, &order.first_rows[starts[morsel]]);
      for (size_t group = starts[morsel]; group < starts[morsel + 1]; ++group) {
        order.arranged_groups[group] = group_at[*partition_.places(order.first_rows[group])];
      }
    });
    return order;
  }

  Partition partition_;
  size_t mixed_pieces_;  // any further ones have one hot key each
  bool dense_;
  std::vector<Found> found_;
  mutable std::once_flag ordered_;
  mutable Order order_;
};

}  // namespace

GroupingPtr group_by_partition(const KeyEncoder& keys) {
  const int bits = choose_bits(keys);
  return std::make_shared<Partitioned>(keys, bits, find_hot_keys(keys, bits));
}

}  // namespace shoal
