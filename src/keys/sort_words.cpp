#include "keys/sort_words.h"

#include <hwy/contrib/sort/vqsort.h>
#include <hwy/highway.h>

#include "core/threads.h"

namespace shoal {
namespace {

constexpr size_t kBuckets = 256;
constexpr int kCellBits = 16;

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

void sort_words(std::span<Word> words, int bits, Word* spare) {
  if (words.size() <= 4 * tuning.stripe_rows) return sort_words(words);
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
