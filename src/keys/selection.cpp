#include "keys/selection.h"

#include <array>
#include <cmath>
#include <optional>

#include "core/bits.h"
#include "core/reader.h"
#include "core/threads.h"
#include "keys/sort_words.h"

namespace shoal {
namespace {

constexpr Int kLeastKey = std::numeric_limits<Int>::min();
constexpr Int kGreatestKey = std::numeric_limits<Int>::max();

/// The keys between two bounds, and what is needed of the others.
struct Bracket {
  Buffer<Int> within;
  size_t below = 0;
  Int greatest = kLeastKey;
};

template <class T>
Bracket bracket_of(std::span<const T> values, Int low, Int high) {
  Bracket found{Buffer<Int>(values.size())};
  size_t kept = 0;
  for_blocks(0, values.size(), [&](size_t at, size_t count) {
    Int keys[kBlockRows];
    Bool is_within[kBlockRows];
    write_keys(&values[at], count, keys);
    const auto [below, greatest] = vectorized([=, key = +keys, flag = +is_within, most = found.greatest] {
      std::pair<size_t, Int> seen(0, most);
      for (size_t i = 0; i < count; ++i) {
        seen.first += key[i] < low ? 1 : 0;
        seen.second = std::max(seen.second, key[i]);
        flag[i] = Bool{key[i] >= low} & Bool{key[i] <= high};
      }
      return seen;
    });
    found.below += below;
    found.greatest = greatest;
    uint8_t bits[kBlockRows / 8];
    pack_bits(is_within, count, bits);
    kept += compress(sizeof(Int), keys, bits, count, &found.within[kept]);
  });
  found.within = Buffer<Int>::copy_of({found.within.data(), kept});
  return found;
}

// Only the keys between the bounds are copied, on all threads. Gives nothing if the answer is not among them.
template <class T>
std::optional<Ranked> find_rank_between(std::span<const T> values, size_t rank, Int low, Int high) {
  const size_t step = tuning.morsel_rows;
  std::vector<Bracket> parts((values.size() + step - 1) / step);
  parallel_ranges(values.size(), step, [&](size_t begin, size_t end) {
    parts[begin / step] = bracket_of(values.subspan(begin, end - begin), low, high);
  });
  size_t below = 0;
  size_t within = 0;
  for (const Bracket& part : parts) {
    below += part.below;
    within += part.within.size();
  }
  if (rank < below || std::min(rank + 1, values.size() - 1) >= below + within) return std::nullopt;
  const Buffer<Int> keys(within);
  Int* next = keys.data();
  for (const Bracket& part : parts) next = std::ranges::copy(part.within, next).out;
  Ranked found = find_rank(keys, rank - below);
  found.last = std::ranges::max(parts, {}, &Bracket::greatest).greatest;
  return found;
}

}  // namespace

Ranked find_rank(std::span<Int> keys, size_t rank) {
  if (keys.size() == 1) return {keys[0], keys[0], keys[0]};
  if (can_place_by_rank(keys.size())) {
    constexpr Int kGap = kLeastKey;
    std::array<Int, kMostPlacedByRank + 1> placed;
    placed.fill(kGap);
    place_by_rank(keys, placed.data());
    auto at = [&](size_t position) {
      while (placed[position] == kGap && position > 0) --position;
      return placed[position];
    };
    return {at(rank), at(rank + 1), at(keys.size() - 1)};
  }
  select_rank(keys, rank);
  Ranked found{keys[rank], kGreatestKey, keys[rank]};
  for (const Int key : keys.subspan(rank + 1)) {
    found.next = std::min(found.next, key);
    found.last = std::max(found.last, key);
  }
  return found;
}

// A sample nearly always gives close bounds on the answer.
template <class T>
Ranked find_rank_among_many(std::span<const T> values, size_t rank) {
  const Reader sample =
      Reader::borrowing(values.data(), values.size(), kLaneOf<T>).sample(4 * tuning.block_rows);
  const Buffer<Int> sampled(sample.size());
  Vector holder;
  write_keys(sample.read_all(holder).as<T>(), sample.size(), sampled.data());
  const size_t place = rank * sample.size() / values.size();
  // Four standard errors of a median's place.
  const auto margin = static_cast<size_t>(2 * std::sqrt(sample.size()));
  const Int low = place < margin ? kLeastKey : find_rank(sampled, place - margin).at_rank;
  const Int high =
      place + margin >= sample.size() ? kGreatestKey : find_rank(sampled, place + margin).at_rank;
  const std::optional<Ranked> found = find_rank_between(values, rank, low, high);
  if (found) return *found;
  const Buffer<Int> keys(values.size());
  write_keys(values.data(), values.size(), keys.data());
  return find_rank(keys, rank);
}

template Ranked find_rank_among_many(std::span<const Int>, size_t);
template Ranked find_rank_among_many(std::span<const Float>, size_t);

}  // namespace shoal
