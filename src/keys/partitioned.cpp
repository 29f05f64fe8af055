// The grouping that splits rows by key into pieces that fit in cache.

#include <mutex>
#include <numeric>

#include "core/bits.h"
#include "core/errors.h"
#include "core/outflow.h"
#include "core/simd.h"
#include "core/threads.h"
#include "keys/group_order.h"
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

// Where each key below `range` first comes, ascending. Going backward, the last store of each is the right
// one.
Buffer<Index> first_occurrences(std::span<const uint16_t> keys, size_t range) {
  const Buffer<Index> first_of_key(range, keys.size());
  Index* first = first_of_key.data();
  size_t end = keys.size();
  for (; end % 8 != 0; --end) first[keys[end - 1]] = end - 1;
  for (; end > 0; end -= 8) {
    const EightKeys batch(&keys[end - 8]);
#pragma GCC unroll 8
    for (size_t i = 8; i-- > 0;) first[batch[i]] = end - 8 + i;
  }
  const Buffer<Bool> is_first(keys.size() + 1, 0);
  for_keys(first_of_key.data(), range, [flags = is_first.data()](size_t, Index at) { flags[at] = 1; });
  return positions_of(is_first.data(), keys.size());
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
      const Buffer<uint16_t> split = split_keys<uint16_t>(keys, 1, encode);
      number_groups(
          [&](Piece& piece, Found& found) { number_dense(split, ((range - 1) >> bits) + 1, piece, found); });
    } else {
      auto encode = [&](size_t begin, size_t count, Word* words, uint16_t* piece) {
        Word hashes[kBlockRows];
        keys.encode(begin, count, words);
        hash_keys(words, keys.width(), count, hashes);
        vectorized([=, hash = +hashes] {
          for (size_t i = 0; i < count; ++i) piece[i] = piece_of_hash(hash[i], bits);
        });
        if (hot.empty()) return;
        if (keys.width() == 1) {
          gather(sizeof(Word), hot.data(), piece, count, hashes);
          return vectorized([=, frequent = +hashes] {
            for (size_t i = 0; i < count; ++i) piece[i] |= Word{words[i] == frequent[i]} << bits;
          });
        }
        with_words(keys.width(), [=, frequent = hot.data()](auto width) {
          for_keys(piece, count, [=](size_t i, Index own) {
            piece[i] = own | Index{same_key(words + i * width, frequent + own * width, width)} << bits;
          });
        });
      };
      const Buffer<Word> split = split_keys<Word>(keys, keys.width(), encode);
      Reusable<KeyTable> tables;
      number_groups([&](Piece& piece, Found& found) {
        number_hashed(split, *tables.borrow(keys.width()), piece, found);
      });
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
    if (piece.groups > kShortIds) return {&found_[&piece - pieces_.data()].long_ids[begin - piece.begin]};
    vectorized([=, ids = short_ids(piece) + (begin - piece.begin)] { std::copy_n(ids, count, room); });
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
    Buffer<Index> long_ids;
    Buffer<Index> first_positions;
    Buffer<Index> slot_of_group;
  };

  // Each piece's are followed by room for `collect` to overshoot.
  uint16_t* short_ids(const Piece& piece) const {
    return &short_ids_[piece.begin + (&piece - pieces_.data()) * kCacheLine];
  }

  // Places every row, and returns the keys with each morsel split in place.
  template <class Key, class Encode>
  Buffer<Key> split_keys(const KeyEncoder& keys, size_t width, Encode encode) {
    const size_t rows = keys.rows();
    Buffer<Key> split(rows * width);
    Reusable<Buffer<Key>> scratches;
    const size_t most = std::min(rows, partition_.morsel_rows()) * width;
    parallel_ranges(rows, partition_.morsel_rows(), [&](size_t begin, size_t end) {
      const auto scratch = scratches.borrow(2 * most);
      Key* encoded = scratch->data();
      Key* staged = encoded + most;
      const uint16_t* places =
          partition_.place(begin, keys.keys().front(), [&](size_t at, size_t count, uint16_t* pieces) {
            encode(at, count, encoded + (at - begin) * width, pieces);
          });
      scatter_to_places(width * sizeof(Key), encoded, places, end - begin, staged);
      const Partition::Slice last = partition_.slice(begin / partition_.morsel_rows(), mixed_pieces_ - 1);
      stream_copy(&split[begin * width], staged, (last.place + last.rows) * width * sizeof(Key),
                  split.size() * sizeof(Key));
      finish_streaming();
    });
    partition_.finish();
    return split;
  }

  void number_dense(const Buffer<uint16_t>& split, size_t slots, Piece& piece, Found& found) const {
    const size_t rows = piece.rows();
    uint16_t* keys = short_ids(piece);
    partition_.collect(found.piece, sizeof(uint16_t), split.data(), keys);
    found.first_positions = first_occurrences({keys, rows}, slots);
    const size_t groups = piece.groups = found.first_positions.size();
    const Buffer<Index> slot_of_group(groups);
    for (size_t group = 0; group < groups; ++group) {
      slot_of_group[group] = keys[found.first_positions[group]];
      found.first_positions[group] += piece.begin;
    }
    // Keys that fill most of their range serve as slots themselves.
    if (groups > 1 && 4 * groups > 3 * slots) {
      piece.slots = slots;
      piece.slot_of_group = found.slot_of_group = slot_of_group;
      return;
    }
    piece.slots = groups;
    const Buffer<uint16_t> group_of_key(slots);
    for_keys(slot_of_group.data(), groups,
             [of_key = group_of_key.data()](size_t group, Index key) { of_key[key] = group; });
    gather(sizeof(uint16_t), group_of_key.data(), keys, rows, keys);
  }

  void number_hashed(const Buffer<Word>& split, KeyTable& table, Piece& piece, Found& found) const {
    table.clear();
    const Buffer<Index> ids(piece.rows());
    auto keys_of = [&, width = split.size() / rows()](size_t morsel) {
      return &split[partition_.slice_begin(morsel, found.piece) * width];
    };
    for (size_t morsel = 0; morsel < partition_.morsels(); ++morsel) {
      const Partition::Slice slice = partition_.slice(morsel, found.piece);
      table.insert(keys_of(morsel), slice.rows, slice.arranged, &ids[slice.arranged - piece.begin],
                   keys_of(std::min(morsel + 2, partition_.morsels() - 1)));
    }
    found.first_positions = Buffer<Index>::copy_of(table.first_positions());
    piece.slots = piece.groups = found.first_positions.size();
    if (piece.groups > kShortIds) {
      found.long_ids = ids;
    } else if (piece.groups > 1) {
      vectorized(
          [from = ids.data(), count = ids.size(), to = short_ids(piece)] { std::copy_n(from, count, to); });
    }
  }

  void number_groups(const std::function<void(Piece&, Found&)>& number) {
    for (size_t piece = 0; piece < partition_.pieces(); ++piece) {
      const Piece rows{.begin = partition_.piece_begin(piece), .end = partition_.piece_begin(piece + 1)};
      if (rows.rows() == 0) continue;
      pieces_.push_back(rows);
      found_.push_back({.piece = piece});
    }
    short_ids_ = Buffer<uint16_t>(partition_.piece_begin(mixed_pieces_) + pieces_.size() * kCacheLine);
    parallel_for(pieces_.size(), [&](size_t index) {
      Piece& piece = pieces_[index];
      Found& found = found_[index];
      if (found.piece < mixed_pieces_) return number(piece, found);
      found.first_positions = Buffer<Index>(1, piece.begin);
      piece.slots = piece.groups = 1;
    });
    for (size_t index = 1; index < pieces_.size(); ++index) {
      pieces_[index].first_group = pieces_[index - 1].first_group + pieces_[index - 1].groups;
    }
  }

  const GroupOrder& order() const {
    std::call_once(ordered_, [&] {
      std::vector<std::span<const Index>> first_positions(partition_.pieces());
      for (const Found& found : found_) first_positions[found.piece] = found.first_positions;
      order_ = order_groups(partition_, first_positions);
    });
    return order_;
  }

  Partition partition_;
  size_t mixed_pieces_;  // any further ones have one hot key each
  bool dense_;
  std::vector<Found> found_;
  Buffer<uint16_t> short_ids_;
  mutable std::once_flag ordered_;
  mutable GroupOrder order_;
};

}  // namespace

GroupingPtr group_by_partition(const KeyEncoder& keys) {
  const int bits = choose_bits(keys);
  return std::make_shared<Partitioned>(keys, bits, find_hot_keys(keys, bits));
}

}  // namespace shoal
