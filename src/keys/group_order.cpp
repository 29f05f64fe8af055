// Each morsel marks the places where a group starts, and reads the marks back in row order: no sort.

#include "keys/group_order.h"

#include <numeric>

#include "core/bits.h"
#include "core/simd.h"
#include "core/threads.h"

namespace shoal {
namespace {

/// Some places of a morsel. As bits, they fit the first-level cache.
class Marks {
 public:
  /// From a multiple of 64 flags.
  explicit Marks(std::span<const Bool> flags) : words_(flags.size() / 64), before_word_(words_.size()) {
    pack_bits(flags.data(), flags.size(), reinterpret_cast<uint8_t*>(words_.data()));
    vectorized([words = std::span(words_), before = before_word_.data()] {
      std::transform_exclusive_scan(words.begin(), words.end(), before, 0, std::plus(),
                                    [](uint64_t word) { return std::popcount(word); });
    });
  }

  /// A bit for each of `places`: whether it is marked.
  void test(const uint16_t* places, size_t count, uint8_t* bits) const {
    vectorized([=, words = words_.data()] {
      auto bit = [=](size_t i) { return static_cast<unsigned>(words[places[i] / 64] >> places[i] % 64 & 1); };
      for (size_t byte = 0; byte < count / 8; ++byte) {
        __builtin_prefetch(places + 8 * byte + kBlockRows);
        unsigned eight = 0;
#pragma GCC unroll 8
        for (size_t i = 8; i-- > 0;) eight = 2 * eight + bit(8 * byte + i);
        bits[byte] = eight;
      }
      for (size_t i = count / 8 * 8; i < count; ++i)
        bits[i / 8] = (i % 8 == 0 ? 0 : bits[i / 8]) | bit(i) << i % 8;
    });
  }

  /// How many marks come before the place of each of `rows`.
  void rank(const uint16_t* place_of_row, std::span<const Index> rows, Index* ranks) const {
    vectorized([=, words = words_.data(), before = before_word_.data()] {
      for (size_t i = 0; i < rows.size(); ++i) {
        const size_t place = place_of_row[rows[i]];
        ranks[i] = before[place / 64] + std::popcount(words[place / 64] & ((uint64_t{1} << place % 64) - 1));
      }
    });
  }

 private:
  Buffer<uint64_t> words_;
  Buffer<uint16_t> before_word_;
};

/// The groups that start in each slice of a partition.
class Beginnings {
 public:
  Beginnings(const Partition& partition, std::span<const std::span<const Index>> first_positions)
      : partition_(partition),
        first_positions_(first_positions),
        first_groups_(partition.pieces()),
        before_slice_(partition.pieces() * (partition.morsels() + 1)),
        before_morsel_(partition.morsels() + 1) {
    const size_t morsels = partition.morsels();
    parallel_ranges(partition.pieces(), 8, [&](size_t first, size_t last) {
      for (size_t piece = first; piece < last; ++piece) {
        const std::span<const Index> positions = first_positions[piece];
        Index* before = before_slices(piece);
        for (size_t morsel = 0, seen = 0; morsel < morsels; ++morsel) {
          const size_t start = partition.slice(morsel, piece).arranged;
          while (seen < positions.size() && positions[seen] < start) ++seen;
          before[morsel] = seen;
        }
        before[morsels] = positions.size();
      }
    });
    for (size_t piece = 0; piece < partition.pieces(); ++piece) {
      first_groups_[piece] = before_morsel_.back();
      std::transform(before_morsel_.begin(), before_morsel_.end(), before_slices(piece),
                     before_morsel_.begin(), std::plus());
    }
  }

  /// How many groups start in earlier morsels.
  size_t before(size_t morsel) const { return before_morsel_[morsel]; }

  /// Flags the places at which groups start in a morsel, and lists those groups by place.
  void find(size_t morsel, Bool* flags, Index* groups) const {
    constexpr size_t kPiecesAhead = 4;
    for (size_t piece = 0; piece < partition_.pieces(); ++piece) {
      const auto later = positions_in(morsel, std::min(piece + kPiecesAhead, partition_.pieces() - 1));
      for (size_t i = 0; i < later.size(); i += 16) __builtin_prefetch(&later[i]);
      const Partition::Slice slice = partition_.slice(morsel, piece);
      const auto positions = positions_in(morsel, piece);
      for_keys(positions.data(), positions.size(),
               [=, first = first_groups_[piece] + before_slices(piece)[morsel]](size_t i, size_t position) {
                 flags[position - slice.arranged + slice.place] = 1;
                 groups[i] = first + i;
               });
      groups += positions.size();
    }
  }

 private:
  Index* before_slices(size_t piece) const { return &before_slice_[piece * before_morsel_.size()]; }

  std::span<const Index> positions_in(size_t morsel, size_t piece) const {
    const Index* before = before_slices(piece) + morsel;
    return first_positions_[piece].subspan(before[0], before[1] - before[0]);
  }

  const Partition& partition_;
  std::span<const std::span<const Index>> first_positions_;
  std::vector<Index> first_groups_;
  Buffer<Index> before_slice_;
  std::vector<Index> before_morsel_;
};

}  // namespace

GroupOrder order_groups(const Partition& partition, std::span<const std::span<const Index>> first_positions) {
  const Beginnings beginnings(partition, first_positions);
  const size_t groups = beginnings.before(partition.morsels());
  GroupOrder order{Buffer<Index>(groups), Buffer<Index>(groups)};
  parallel_ranges(partition.rows(), partition.morsel_rows(), [&](size_t begin, size_t end) {
    const size_t morsel = begin / partition.morsel_rows();
    const size_t first = beginnings.before(morsel);
    const size_t count = beginnings.before(morsel + 1) - first;
    if (count == 0) return;
    const Buffer<Bool> flags((end - begin + 63) / 64 * 64, 0);
    const Buffer<Index> by_place(count);
    beginnings.find(morsel, flags.data(), by_place.data());
    const Marks marks(flags);
    const Buffer<uint8_t> is_first((end - begin + 7) / 8);
    marks.test(partition.places(begin), end - begin, is_first.data());
    list_bits(is_first.data(), end - begin, begin, &order.first_rows[first]);
    Index* arranged = &order.arranged_groups[first];
    marks.rank(partition.places(0), {&order.first_rows[first], count}, arranged);
    gather(sizeof(Index), by_place.data(), arranged, count, arranged);
  });
  return order;
}

}  // namespace shoal
