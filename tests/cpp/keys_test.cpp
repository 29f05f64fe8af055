// Sorting, grouping and partitioning against naive references. Tiny sizes send small tables down every path.

#include <cmath>
#include <cstring>
#include <map>
#include <numeric>
#include <random>

#include <climits>
#include <gtest/gtest.h>

#include "keys/encoder.h"
#include "keys/grouping.h"
#include "keys/key_table.h"
#include "keys/order.h"
#include "keys/partition.h"

namespace shoal {
namespace {

using Indices = std::vector<Index>;

Indices listed(const Buffer<Index>& buffer) { return {buffer.begin(), buffer.end()}; }

// Each list ascends, so a key's position in its list is all that a reference needs.
constexpr Float kInfinity = std::numeric_limits<Float>::infinity();
constexpr Float kFloats[] = {-kInfinity, -1e300, -1.5, 0, 5e-324, 1, 1 + 1e-15, kInfinity, NAN};
constexpr Int kFarInts[] = {INT64_MIN, -(Int{1} << 40), -1, 0, 1, Int{1} << 40, Int{2} << 40, INT64_MAX};
constexpr Wide kWides[] = {-(Wide{1} << 100), -1, 0, INT64_MAX, Wide{1} << 64, (Wide{1} << 64) + 1};
constexpr Text kTexts[] = {"",
                           {"\0", 1},
                           "a",
                           {"a\0", 2},
                           "abcdefgh",
                           "abcdefghi",
                           "b, a text that is far too long to be its own key, and ends in 1",
                           "é",
                           "é, a text that is far too long to be its own key, and ends in 1",
                           "é, a text that is far too long to be its own key, and ends in 2"};

constexpr int kNull = -1;

struct Key {
  Lane lane;
  Vector values;
  /// Orders and equates as the values do.
  std::vector<int> ranks;
};

class Keys : public testing::Test {
 protected:
  void TearDown() override { tuning = {}; }

  /// Runs `check(rows)` under many seeds, each with its own tuning.
  void for_seeds(const std::function<void(size_t)>& check) {
    for (int seed = 0; seed < 400 && !HasFailure(); ++seed) {
      SCOPED_TRACE("seed " + std::to_string(seed));
      random_.seed(seed);
      tuning = {};
      if (below(4) > 0) {
        tuning.block_rows = 1 + below(40);
        tuning.morsel_rows = 1 + below(100);
        tuning.piece_rows = 1 + below(50);
        tuning.stripe_rows = 1 + below(50);
      }
      tuning.strategy = static_cast<Strategy>(below(4));
      tuning.direct = coin();
      tuning.inline_text = coin();
      tuning.vector_bits = 128 << below(3);
      check(coin() ? below(8) : below(600));
    }
  }

  size_t below(size_t limit) { return random_() % limit; }
  bool coin() { return below(2) == 0; }

  std::vector<Key> random_keys(size_t count, size_t rows) {
    std::vector<Key> keys(count);
    for (Key& key : keys) key = random_key(rows);
    return keys;
  }

 private:
  Key random_key(size_t rows) {
    std::vector<Int> near(1 + below(300));
    std::iota(near.begin(), near.end(), -100);
    switch (below(6)) {
      case 0: return key_among<Bool>({{0, 1}}, rows);
      case 1: return key_among<Int>(near, rows);
      case 2: return key_among<Int>(kFarInts, rows);
      case 3: return key_among<Float>(kFloats, rows);
      case 4: return key_among<Wide>(kWides, rows);
      default: return key_among<Text>(kTexts, rows);
    }
  }

  template <class T>
  Key key_among(std::span<const T> choices, size_t rows) {
    Key key{kLaneOf<T>, Vector(kLaneOf<T>, rows), std::vector<int>(rows)};
    const size_t used = 1 + below(choices.size());
    const size_t first = below(choices.size() - used + 1);
    for (int& rank : key.ranks) rank = static_cast<int>(first + below(used));
    if (below(4) == 0) std::ranges::sort(key.ranks);
    const bool has_nulls = coin();
    for (size_t row = 0; row < rows; ++row) {
      T& value = key.values.data<T>()[row] = choices[key.ranks[row]];
      if constexpr (std::is_same_v<T, Float>) {
        if ((value == 0 || std::isnan(value)) && coin()) value = -value;
      }
      if (!has_nulls || below(5) > 0) continue;
      key.values.valid()[row] = 0;
      key.ranks[row] = kNull;
    }
    return key;
  }

  std::mt19937_64 random_;
};

TEST_F(Keys, OrderRowsIsAStableSortByGroupAndKeys) {
  for_seeds([&](size_t rows) {
    const size_t groups = coin() ? 1 : 1 + below(20);
    Indices group_of_row(rows);
    Indices starts(groups + 1);
    std::vector<std::vector<int>> places(rows);
    for (size_t row = 0; row < rows; ++row) {
      group_of_row[row] = below(groups);
      ++starts[group_of_row[row] + 1];
      places[row].push_back(static_cast<int>(group_of_row[row]));
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    const std::vector<Key> keys = random_keys(below(4), rows);
    std::vector<SortKey> order;
    for (const Key& key : keys) {
      const SortKey& how = order.emplace_back(SortKey{key.values.values(), key.lane, coin(), coin()});
      const int null_place = how.nulls_first ? INT_MIN : INT_MAX;
      for (size_t row = 0; row < rows; ++row) {
        const int rank = key.ranks[row];
        places[row].push_back(rank == kNull ? null_place : how.descending ? -rank : rank);
      }
    }
    Indices expected(rows);
    std::iota(expected.begin(), expected.end(), 0);
    std::ranges::stable_sort(expected, [&](Index a, Index b) { return places[a] < places[b]; });

    const Arrangement found = order_rows(rows, groups > 1 ? group_of_row.data() : nullptr, groups, order);
    ASSERT_EQ(listed(found.rows), expected);
    ASSERT_EQ(listed(found.starts), starts);
    for (size_t at = 0; at < rows && !keys.empty(); ++at)
      ASSERT_EQ(found.tied[at] != 0, at > 0 && places[expected[at]] == places[expected[at - 1]]) << at;
  });
}

TEST_F(Keys, GroupRowsNumbersGroupsByFirstAppearance) {
  std::map<Strategy, int> uses;
  for_seeds([&](size_t rows) {
    const std::vector<Key> keys = random_keys(1 + below(3), rows);
    std::map<std::vector<int>, Index> group_of_key;
    std::vector<Indices> members;
    Indices group_of_row;
    for (size_t row = 0; row < rows; ++row) {
      std::vector<int> ranks(keys.size());
      std::ranges::transform(keys, ranks.begin(), [&](const Key& key) { return key.ranks[row]; });
      group_of_row.push_back(group_of_key.try_emplace(ranks, group_of_key.size()).first->second);
      members.resize(group_of_key.size());
      members[group_of_row.back()].push_back(row);
    }

    std::vector<Reader> readers;
    readers.reserve(keys.size());
    for (const Key& key : keys) readers.emplace_back(key.values, key.lane);
    const GroupingPtr grouping = group_rows(readers, rows, {.needs_spans = coin()});
    SCOPED_TRACE(grouping->describe());
    ++uses[grouping->strategy()];
    ASSERT_EQ(grouping->groups(), members.size());
    ASSERT_EQ(listed(grouping->group_of_row()), group_of_row);
    const Buffer<Index> first_rows = grouping->first_rows();
    const GroupedRows grouped = rows_by_group(*grouping);
    for (size_t group = 0; group < members.size(); ++group) {
      ASSERT_EQ(first_rows[group], members[group][0]);
      const Index* all = grouped.rows.data();
      ASSERT_EQ(Indices(all + grouped.starts[group], all + grouped.starts[group + 1]), members[group]);
    }
  });
  for (const Strategy strategy : {Strategy::Stream, Strategy::Partition, Strategy::Runs})
    EXPECT_GT(uses[strategy], 10);
}

// Whether `got` holds the values and nulls that `source` has in `rows`.
bool holds_rows(const Vector& got, const Vector& source, const Indices& rows) {
  for (size_t at = 0; at < rows.size(); ++at) {
    const bool valid = source.values().has(rows[at]);
    if (got.values().has(at) != valid) return false;
    if (valid && std::memcmp(got.at(at), source.at(rows[at]), source.width()) != 0) return false;
  }
  return got.size() == rows.size();
}

TEST_F(Keys, PartitionSplitsStablyAndBack) {
  for_seeds([&](size_t rows) {
    if (rows == 0) return;  // an empty table is never split
    const size_t pieces = 1 + below(coin() ? 4 : 300);
    std::vector<uint16_t> piece_of_row(rows);
    for (uint16_t& piece : piece_of_row) piece = below(pieces);
    const Partition partition(Reader::row_numbers(rows), pieces,
                              [&](size_t begin, size_t count, uint16_t* chosen) {
                                std::copy_n(&piece_of_row[begin], count, chosen);
                              });

    Indices original(rows);
    std::iota(original.begin(), original.end(), 0);
    Indices arranged;
    for (size_t piece = 0; piece < pieces; ++piece) {
      ASSERT_EQ(partition.piece_begin(piece), arranged.size());
      std::ranges::copy_if(original, std::back_inserter(arranged),
                           [&](Index row) { return piece_of_row[row] == piece; });
    }
    ASSERT_EQ(partition.piece_begin(pieces), rows);
    for (const Key& column : random_keys(2, rows)) {
      const Vector split = partition.split(Reader(column.values, column.lane));
      EXPECT_TRUE(holds_rows(split, column.values, arranged));
      EXPECT_TRUE(holds_rows(partition.unsplit(split), column.values, original));
    }
  });
}

// Crowded slots give no wrong answer, only a lookup that is many times slower.
TEST(KeyWords, EvenlySpacedOnesSpreadOverSlotsAndPieces) {
  constexpr size_t kKeys = 1 << 13;
  constexpr size_t kSlots = 4 * kKeys;
  constexpr int kPieceBits = 6;
  for (const auto& [width, varied] : {std::pair<size_t, size_t>(1, 0), {2, 0}, {2, 1}, {3, 2}}) {
    for (int shift = 0; shift <= 50; ++shift) {
      std::vector<Word> words(kKeys * width, 1);
      for (size_t key = 0; key < kKeys; ++key) words[key * width + varied] = key << shift;
      std::vector<Word> hashes(kKeys);
      hash_keys(words.data(), width, kKeys, hashes.data());
      std::vector<Bool> taken(kSlots);
      std::vector<size_t> pieces(1 << kPieceBits);
      size_t detours = 0;
      for (const Word hash : hashes) {
        for (size_t slot = hash >> kSlotShift; std::exchange(taken[slot % kSlots], 1) != 0; ++slot) ++detours;
        ++pieces[hash >> (64 - kPieceBits)];
      }
      SCOPED_TRACE(testing::Message() << "word " << varied << " of " << width << ", shifted by " << shift);
      EXPECT_LT(detours, kKeys / 4);  // a sixth, for random hashes
      EXPECT_LT(std::ranges::max(pieces), 3 * kKeys / pieces.size() / 2);
    }
  }
}

TEST(KeyWords, BytesUnderANullDoNotWidenThem) {
  const Vector texts(Lane::Text, 2);
  texts.data<Text>()[0] = "a";
  texts.data<Text>()[1] = kTexts[6];
  texts.valid()[1] = 0;
  EXPECT_EQ(KeyEncoder({Reader(texts, Lane::Text)}).width(), 1);
}

}  // namespace
}  // namespace shoal
