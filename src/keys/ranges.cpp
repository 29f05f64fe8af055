#include "keys/ranges.h"

#include <numeric>

#include "core/simd.h"
#include "core/text.h"
#include "core/threads.h"
#include "keys/sort_words.h"

namespace shoal {
namespace {

// With this many, few pieces are half as large again as they should be.
constexpr size_t kSamplesPerPiece = 16;

/// Turns keys into words that never fall where the keys rise.
class Leads {
 public:
  Leads(const Reader& sample, bool descending) : lane_(sample.lane()), flip_(descending ? ~Word{0} : 0) {
    Vector holder;
    if (lane_ == Lane::Text) prefix_ = measure_texts(sample.read_all(holder), nullptr, sample.size()).prefix;
  }

  void write(Values values, size_t count, Word* words) const {
    with_lane(lane_, [&]<class T>(T) {
      vectorized([=, flip = flip_, prefix = Prefix(prefix_)] {
        for (size_t i = 0; i < count; ++i) words[i] = lead(values.as<T>()[i], prefix) ^ flip;
      });
    });
  }

 private:
  static Word lead(Bool value, const Prefix&) { return value; }
  static Word lead(Int value, const Prefix&) { return value ^ kSignBit; }
  static Word lead(Float value, const Prefix&) { return float_key(value) ^ kSignBit; }
  static Word lead(Wide value, const Prefix&) {
    using Limits = std::numeric_limits<Int>;
    return static_cast<Word>(std::clamp<Wide>(value, Limits::min(), Limits::max())) ^ kSignBit;
  }
  static Word lead(Text text, const Prefix& prefix) {
    prefetch_after(text);
    if (!prefix.starts(text)) return text < prefix.text() ? 0 : ~Word{0};
    return leading_bytes(text.substr(prefix.size()));
  }

  Lane lane_;
  Word flip_;
  Text prefix_;
};

/// Counts how many of some bounds a word has reached. Its leading bits settle most of the search.
class Bounds {
 public:
  explicit Bounds(std::vector<Word> ascending) : size_(ascending.size()), bounds_(std::move(ascending)) {
    constexpr int kCellBits = 13;
    if (size_ > 0) {
      least_ = bounds_.front();
      span_ = bounds_.back() - least_;
    }
    shift_ = std::max(static_cast<int>(std::bit_width(span_)) - kCellBits, 0);
    before_cell_.resize((span_ >> shift_) + 2);
    for (const Word bound : bounds_) ++before_cell_[((bound - least_) >> shift_) + 1];
    widest_step_ = std::bit_floor(std::ranges::max(before_cell_));
    // A bound that has its cell to itself may as well stand at the end of it, which saves the search.
    if (widest_step_ == 1 && shift_ > 0) widest_step_ = 0;
    std::partial_sum(before_cell_.begin(), before_cell_.end(), before_cell_.begin());
    bounds_.resize(size_ + 2 * widest_step_, ~Word{0});
  }

  size_t size() const { return size_; }

  void count_reached(const Word* words, size_t count, uint16_t* reached) const {
    Index cells[kBlockRows];
    Index found[kBlockRows];
    vectorized([=, least = least_, beyond = (span_ >> shift_) + 1, shift = shift_, to = +cells] {
      for (size_t i = 0; i < count; ++i)
        to[i] = std::min((std::max(words[i], least) - least) >> shift, beyond);
    });
    const uint16_t* before_cell = before_cell_.data();
    const Word* bounds = bounds_.data();
    for (size_t i = 0; i < count; ++i) found[i] = before_cell[cells[i]];
    for (Index step = widest_step_; step > 0; step /= 2) {
      for (size_t i = 0; i < count; ++i) found[i] += step & -Index{words[i] >= bounds[found[i] + step - 1]};
    }
    vectorized([=, from = +found, most = static_cast<Index>(size_)] {
      for (size_t i = 0; i < count; ++i) reached[i] = std::min(from[i], most);
    });
  }

 private:
  size_t size_;
  std::vector<Word> bounds_;
  Word least_ = 0;
  Word span_ = 0;
  int shift_;
  std::vector<uint16_t> before_cell_;
  size_t widest_step_;
};

// A word that would fill several pieces gets one to itself, where there is nothing left to sort.
Bounds choose_bounds(const Reader& sample, const Leads& leads) {
  std::vector<Word> words;
  Block block;
  for_blocks(0, sample.size(), [&](size_t at, size_t count) {
    Word all[kBlockRows];
    const Values values = sample.read(at, count, block.room());
    leads.write(values, count, all);
    for (size_t i = 0; i < count; ++i) {
      if (values.has(i)) words.push_back(all[i]);
    }
  });
  sort_words(words);
  std::vector<Word> bounds;
  for (size_t at = kSamplesPerPiece; at < words.size(); at += kSamplesPerPiece) {
    const bool repeats = words[at] == words[at - kSamplesPerPiece] && words[at] != ~Word{0};
    const Word bound = words[at] + (repeats ? 1 : 0);
    if (bounds.empty() || bound > bounds.back()) bounds.push_back(bound);
  }
  return Bounds(std::move(bounds));
}

}  // namespace

Partition partition_by_range(const SortColumn& key) {
  const size_t rows = key.values.size();
  const size_t pieces = std::min(rows / (tuning.piece_rows * 3 / 4 + 1) + 1, kMostPieces);
  const Reader sample = key.values.sample(pieces * kSamplesPerPiece);
  const Leads leads(sample, key.descending);
  const Bounds bounds = choose_bounds(sample, leads);
  const uint16_t null_piece = key.nulls_first ? 0 : bounds.size() + 1;
  auto choose = [&](size_t at, size_t count, uint16_t* piece) {
    Block block;
    Word words[kBlockRows];
    const Values values = key.values.read(at, count, block.room());
    leads.write(values, count, words);
    bounds.count_reached(words, count, piece);
    vectorized([=, first = key.nulls_first ? 1 : 0] {
      for (size_t i = 0; i < count; ++i) piece[i] = values.has(i) ? piece[i] + first : null_piece;
    });
  };
  return {key.values, bounds.size() + 2, choose};
}

}  // namespace shoal
