#include "keys/sort_words.h"

#include <cstring>
#include <numeric>

#include <hwy/contrib/sort/vqsort.h>
#include <hwy/highway.h>

#include "core/simd.h"
#include "core/threads.h"

namespace shoal {
namespace {

constexpr size_t kBuckets = 256;
constexpr int kCellBits = 16;

// Every value is compared with all others, four at a time, which needs no branch. The last vectors overlap.
template <class T>
void place_few_by_rank(const T* values, size_t count, T* target) {
  using Four [[gnu::vector_size(4 * sizeof(Int))]] = Int;
  constexpr size_t kVectors = kMostPlacedByRank / 4;
  constexpr Int kToSigned = std::is_signed_v<T> ? 0 : std::numeric_limits<Int>::min();
  Four own[kVectors];
  Four smaller[kVectors] = {};
  T held[kMostPlacedByRank];
  for (size_t vector = 0; vector < kVectors; ++vector) {
    std::memcpy(&own[vector], values + std::min(4 * vector, count - 4), sizeof(Four));
    std::memcpy(held + 4 * vector, &own[vector], sizeof(Four));
    own[vector] ^= kToSigned;
  }
  for (size_t i = 0; i < count; ++i) {
    const Four other = (Four{} + static_cast<Int>(values[i])) ^ kToSigned;
    for (size_t vector = 0; vector < kVectors; ++vector) smaller[vector] -= other < own[vector];
  }
  Word ranks[kMostPlacedByRank];
  std::memcpy(ranks, smaller, sizeof(ranks));
  asm("" : : "r"(ranks), "r"(held) : "memory");  // loads are cheaper than taking vectors apart
  for (size_t i = 0; i < kMostPlacedByRank; i += 8)
    for_keys(ranks + i, 8, [&](size_t j, Word rank) { target[rank] = held[i + j]; });
}

// Cuts the range of the words into buckets of about equal size, judging by a sample.
Buffer<uint8_t> choose_buckets(std::span<const Word> words, int shift) {
  const Buffer<Index> sampled(size_t{1} << kCellBits, 0);
  const size_t stride = words.size() / (64 * kBuckets) + 1;
  for (size_t i = 0; i < words.size(); i += stride) ++sampled[words[i] >> shift];
  Buffer<uint8_t> bucket_of_cell(sampled.size());
  for (size_t cell = 0, before = 0; cell < sampled.size(); before += sampled[cell++]) {
    bucket_of_cell[cell] = before * kBuckets / (words.size() / stride + 2);
  }
  return bucket_of_cell;
}

// A stable counting sort by `bits` bits above the lowest `shift`.
void count_digit(std::span<const Word> words, int shift, int bits, Word* target) {
  const Buffer<Index> cursors(size_t{1} << bits, 0);
  const Buffer<uint16_t> digits(words.size());
  vectorized([=, mask = cursors.size() - 1, to = digits.data()] {
    for (size_t i = 0; i < words.size(); ++i) to[i] = words[i] >> shift & mask;
  });
  for_keys(digits.data(), digits.size(), [sizes = cursors.data()](size_t, Index digit) { ++sizes[digit]; });
  std::exclusive_scan(cursors.begin(), cursors.end(), cursors.begin(), Index{0});
  take_turns(digits.data(), digits.size(), cursors.data(),
             [=](size_t i, Index place) { target[place] = words[i]; });
}

// One or two counting sorts by the leading bits leave few neighbours the wrong way round, unless the words
// are very uneven. Comparing sorts those.
void sort_in_cache(std::span<Word> words, int sorted_bits, int bits, Word* spare) {
  // Below this, the vector sort is faster.
  constexpr size_t kFewestCounted = 512;
  constexpr int kWidestDigit = 12;
  if (words.size() < std::min(kFewestCounted, 2 * tuning.block_rows)) return sort_words(words);
  const int digit = std::min<int>(std::bit_width(words.size()) - 1, kWidestDigit);
  const int counted = std::min(bits - sorted_bits, 2 * digit);
  const int low = bits - counted;
  if (counted <= digit + 2) {
    count_digit(words, low, counted, spare);
    std::copy_n(spare, words.size(), words.begin());
  } else {
    count_digit(words, low, counted / 2, spare);
    count_digit({spare, words.size()}, low + counted / 2, counted - counted / 2, words.data());
  }
  if (low == sorted_bits) return;
  for (auto end = words.begin(); (end = std::is_sorted_until(end, words.end())) != words.end();) {
    auto differs = [=, leading = *end >> low](Word word) { return word >> low != leading; };
    const auto begin = std::find_if(std::reverse_iterator(end), words.rend(), differs).base();
    end = std::find_if(end, words.end(), differs);
    sort_words({begin, end});
  }
}

}  // namespace

#if HWY_MAJOR > 1 || HWY_MINOR >= 2

void sort_words(std::span<Word> words) {
  if (words.size() > 1) hwy::VQSort(words.data(), words.size(), hwy::SortAscending());
}

void select_rank(std::span<Int> values, size_t rank) {
  if (values.size() > 1) hwy::VQSelect(values.data(), values.size(), rank, hwy::SortAscending());
}

#else

void sort_words(std::span<Word> words) {
  // Highway 1.0.3 seeds each sort with a system call, which only pays from about this many words.
  constexpr size_t kFewestForVectors = 48;
  if (words.size() < kFewestForVectors) return std::sort(words.begin(), words.end());
  thread_local const hwy::Sorter sorter;
  sorter(words.data(), words.size(), hwy::SortAscending());
}

void select_rank(std::span<Int> values, size_t rank) {
  std::ranges::nth_element(values, values.begin() + rank);
}

#endif

void place_by_rank(std::span<const Int> values, Int* target) {
  vectorized([=] { place_few_by_rank<Int>(values.data(), values.size(), target); });
}

void sort_words(std::span<Word> words, int sorted_bits, int bits, Word* spare) {
  if (can_place_by_rank(words.size()))
    return vectorized([words] { place_few_by_rank<Word>(words.data(), words.size(), words.data()); });
  if (words.size() <= 4 * tuning.stripe_rows) return sort_in_cache(words, sorted_bits, bits, spare);
  if (std::ranges::is_sorted(words)) return;

  const int shift = std::max(bits - kCellBits, 0);
  const Buffer<uint8_t> buckets = choose_buckets(words, shift);
  auto bucket_of = [=, of_cell = buckets.data()](Word word) { return of_cell[word >> shift]; };
  const size_t step = std::max(tuning.stripe_rows, words.size() / 64);
  std::vector<std::array<Index, kBuckets>> cursors((words.size() + step - 1) / step);
  parallel_ranges(words.size(), step, [&](size_t begin, size_t end) {
    std::array<Index, kBuckets> sizes{};
    for (const Word word : words.subspan(begin, end - begin)) ++sizes[bucket_of(word)];
    cursors[begin / step] = sizes;
  });
  std::array<Index, kBuckets + 1> starts{};
  for (size_t bucket = 0; bucket < kBuckets; ++bucket) {
    Index& end = starts[bucket + 1] = starts[bucket];
    for (auto& stripe : cursors) end += std::exchange(stripe[bucket], end);
  }
  parallel_ranges(words.size(), step, [&](size_t begin, size_t end) {
    std::array<Index, kBuckets> next = cursors[begin / step];
    uint8_t of_word[kBlockRows];
    for_blocks(begin, end, [&](size_t at, size_t count) {
      std::transform(&words[at], &words[at] + count, of_word, bucket_of);
      take_turns(of_word, count, next.data(), [=, from = &words[at]](size_t i, Index place) {
        __builtin_prefetch(spare + place + 16, 1);
        spare[place] = from[i];
      });
    });
  });
  parallel_for(kBuckets, [&](size_t bucket) {
    sort_words({spare + starts[bucket], spare + starts[bucket + 1]});
    std::copy(spare + starts[bucket], spare + starts[bucket + 1], words.begin() + starts[bucket]);
  });
}

}  // namespace shoal
