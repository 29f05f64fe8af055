// Sorting works on words: as many leading bits of the keys as fit, then the row's position, which makes an
// unstable vector sort stable. Rows whose bits tie are sorted again on what is left of their keys.

#include "keys/order.h"

#include <cstring>
#include <numeric>

#include "core/gather.h"
#include "core/simd.h"
#include "core/text.h"
#include "core/threads.h"
#include "keys/sort_words.h"

namespace shoal {
namespace {

// Below this many tied rows, comparing their keys beats encoding them again.
constexpr size_t kFewRows = 24;

size_t step_rows() { return 2 * tuning.stripe_rows; }

struct Run {
  Index begin;
  Index end;
};

/// Packs the leading bits of some rows' keys, above room for their positions.
class Packer {
 public:
  /// No `rows` means the first `count`.
  Packer(const Index* rows, size_t count, std::span<const SortKey> keys)
      : rows_(rows), count_(count), position_bits_(std::bit_width(count - 1)), packed_(count), part_(count) {
    for (const SortKey& key : keys) add(key);
    each([=, packed = packed_.data(), shift = position_bits_, any = used_ > 0](size_t i) {
      packed[i] = (any ? packed[i] << shift : 0) | i;
    });
  }

  const Buffer<Word>& words() const { return packed_; }
  const Buffer<Word>& spare() const { return part_; }
  int position_bits() const { return position_bits_; }
  int bits() const { return used_ + position_bits_; }
  /// Whether equal bits mean equal keys.
  bool complete() const { return complete_; }

 private:
  template <class Visit>
  void each(Visit visit) const {
    parallel_ranges(count_, step_rows(), [&](size_t begin, size_t end) {
      vectorized([=] {
        for (size_t i = begin; i < end; ++i) visit(i);
      });
    });
  }

  void add(const SortKey& key) {
    const Values values = key.values;
    if (values.valid)
      add_part(nullptr, !key.nulls_first, [=](size_t row) -> Word { return values.valid[row]; });
    auto add_values = [&](auto word_of) { add_part(values.valid, key.descending, word_of); };
    switch (key.lane) {
      case Lane::Bool: return add_values([=](size_t row) -> Word { return values.as<Bool>()[row]; });
      case Lane::Int: return add_values([=](size_t row) { return values.as<Word>()[row] ^ kSignBit; });
      case Lane::Float:
        return add_values([=](size_t row) { return float_key(values.as<Float>()[row]) ^ kSignBit; });
      case Lane::Wide:
        add_values([=](size_t row) { return values.as<Word>()[2 * row + 1] ^ kSignBit; });
        return add_values([=](size_t row) { return values.as<Word>()[2 * row]; });
      case Lane::Text: {
        if (!complete_) return;
        const auto [prefix, longest] = measure_texts(values, rows_, count_);
        const size_t shared = prefix.size();
        // Up to seven bytes after the shared prefix, then how many there were.
        add_values([=, unused = 8 * (sizeof(Word) - std::clamp<size_t>(longest - shared, 1, 7))](
                       size_t row) -> Word {
          const Text text = values.as<Text>()[row];
          const Text rest = text.substr(std::min(shared, text.size()));
          return leading_bytes(rest) >> unused << 4 | std::min(rest.size(), sizeof(Word));
        });
        complete_ &= longest - shared < sizeof(Word);
      }
    }
  }

  // Appends the top bits of `word_of(row)`, counted from the least that occurs.
  template <class WordOf>
  void add_part(const Bool* valid, bool reversed, WordOf word_of) {
    if (!complete_) return;
    using Bounds = std::pair<Word, Word>;
    std::vector<Bounds> bounds((count_ + step_rows() - 1) / step_rows());
    Word* part = part_.data();
    const Word flip = reversed ? ~Word{0} : 0;
    parallel_ranges(count_, step_rows(), [&](size_t begin, size_t end) {
      auto fill = [=](auto row_of, auto has) {
        Word least = ~Word{0};
        Word most = 0;
        for (size_t i = begin; i < end; ++i) {
          const Word word = word_of(row_of(i)) ^ flip;
          part[i] = has(row_of(i)) ? word : 0;
          least = std::min(least, has(row_of(i)) ? word : ~Word{0});
          most = std::max(most, part[i]);
        }
        return Bounds(least, most);
      };
      bounds[begin / step_rows()] =
          rows_ ? fill([rows = rows_](size_t i) { return rows[i]; },
                       [=](size_t row) { return valid == nullptr || valid[row] != 0; })
          : valid
              ? vectorized([=] { return fill(std::identity(), [=](size_t row) { return valid[row] != 0; }); })
              : vectorized([=] { return fill(std::identity(), [](size_t) { return true; }); });
    });
    const Word least = std::ranges::min(bounds, {}, &Bounds::first).first;
    const Word most = std::ranges::max(bounds, {}, &Bounds::second).second;
    if (least >= most) return;
    const int bits = std::bit_width(most - least);
    const int taken = std::min(bits, 64 - position_bits_ - used_);
    complete_ = taken == bits;
    if (taken == 0) return;
    each([=, packed = packed_.data(), any = used_ > 0](size_t i) {
      packed[i] = (any ? packed[i] << taken : 0) | (std::max(part[i], least) - least) >> (bits - taken);
    });
    used_ += taken;
  }

  const Index* rows_;
  size_t count_;
  int position_bits_;
  int used_ = 0;
  bool complete_ = true;
  Buffer<Word> packed_;
  Buffer<Word> part_;
};

int compare_rows(std::span<const SortKey> keys, Index a, Index b) {
  for (const SortKey& key : keys) {
    if (key.values.has(a) != key.values.has(b)) return key.values.has(a) == key.nulls_first ? 1 : -1;
    if (!key.values.has(a)) continue;
    const int order = with_lane(
        key.lane, [&]<class T>(T) { return compare_keys(key.values.as<T>()[a], key.values.as<T>()[b]); });
    if (order != 0) return key.descending ? -order : order;
  }
  return 0;
}

// Turns sorted words into positions, and flags those whose key bits equal the ones before.
void unpack(const Word* words, size_t count, int position_bits, Index* positions, Bool* tied) {
  parallel_ranges(count, step_rows(), [=](size_t begin, size_t end) {
    vectorized([=] {
      const Word mask = (Word{1} << position_bits) - 1;
      for (size_t i = begin; i < end; ++i) positions[i] = words[i] & mask;
      for (size_t i = std::max<size_t>(begin, 1); i < end; ++i) tied[i] = (words[i] ^ words[i - 1]) <= mask;
    });
  });
  tied[0] = 0;
}

// Adds the runs of tied rows that start within `[begin, end)`.
void find_runs(const Buffer<Bool>& tied, size_t begin, size_t end, size_t limit, std::vector<Run>& runs) {
  auto next = [&](size_t from, size_t to, Bool flag) -> size_t {
    const void* found = from < to ? std::memchr(&tied[from], flag, to - from) : nullptr;
    return found ? static_cast<const Bool*>(found) - tied.data() : to;
  };
  const size_t last = std::min(end + 1, limit);
  for (size_t at = next(next(begin, end, 0) + 1, last, 1); at < last; at = next(runs.back().end, last, 1)) {
    runs.push_back({static_cast<Index>(at - 1), static_cast<Index>(next(at, limit, 0))});
  }
}

// Most ties turn out to be equal keys, which take one comparison each.
void sort_by_insertion(std::span<const SortKey> keys, std::span<Index> rows, Bool* tied) {
  for (size_t i = 1; i < rows.size(); ++i) {
    size_t place = i;
    int order = 0;
    while (place > 0 && (order = compare_rows(keys, rows[place - 1], rows[i])) > 0) --place;
    if (place < i) {
      std::rotate(&rows[place], &rows[i], &rows[i] + 1);
      std::copy_backward(tied + place, tied + i, tied + i + 1);
    }
    tied[place] = order == 0;
  }
}

void refine(const Arrangement& arrangement, std::span<const SortKey> keys, std::vector<Run> runs) {
  while (!runs.empty()) {
    const Run run = runs.back();
    runs.pop_back();
    const size_t count = run.end - run.begin;
    Index* rows = &arrangement.rows[run.begin];
    Bool* tied = &arrangement.tied[run.begin];
    if (count <= kFewRows && tuning.block_rows > kFewRows) {
      sort_by_insertion(keys, {rows, count}, tied);
      continue;
    }
    const Packer packer(rows, count, keys);
    if (packer.bits() == packer.position_bits()) continue;
    sort_words(packer.words(), packer.position_bits(), packer.bits(), packer.spare().data());
    const Buffer<Index> before = Buffer<Index>::copy_of({rows, count});
    unpack(packer.words().data(), count, packer.position_bits(), rows, tied);
    gather(sizeof(Index), before.data(), rows, count, rows);
    if (!packer.complete()) find_runs(arrangement.tied, run.begin, run.end, run.end, runs);
  }
}

Buffer<Index> find_starts(size_t count, const Index* group_of_row, size_t groups) {
  Buffer<Index> starts(groups + 1, 0);
  Index* sizes = starts.data() + 1;
  if (group_of_row == nullptr) sizes[0] = count;
  if (group_of_row != nullptr) for_keys(group_of_row, count, [=](size_t, Index group) { ++sizes[group]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return starts;
}

// A stable counting sort of `value_of(row)`.
template <class T, class ValueOf>
void distribute(const Buffer<Index>& starts, const Index* group_of_row, T* target, ValueOf value_of) {
  const Buffer<Index> cursors = Buffer<Index>::copy_of(starts);
  take_turns(group_of_row, starts[starts.size() - 1], cursors.data(),
             [=](size_t row, Index place) { target[place] = value_of(row); });
}

}  // namespace

Arrangement order_rows(size_t count, const Index* group_of_row, size_t groups,
                       std::span<const SortKey> keys) {
  if (groups == 1) group_of_row = nullptr;
  Arrangement result{Buffer<Index>(count), find_starts(count, group_of_row, groups)};
  if (keys.empty() || count == 0) {
    if (group_of_row == nullptr) std::iota(result.rows.begin(), result.rows.end(), 0);
    if (group_of_row != nullptr) distribute(result.starts, group_of_row, result.rows.data(), std::identity());
    return result;
  }

  result.tied = Buffer<Bool>(count);
  {
    const Packer packer(nullptr, count, keys);
    Word* words = packer.words().data();
    Word* spare = packer.spare().data();
    if (group_of_row) {
      distribute(result.starts, group_of_row, spare, [=](size_t row) { return words[row]; });
      std::swap(words, spare);
    }
    const Index* starts = result.starts.data();
    parallel_ranges(count, step_rows(), [&](size_t begin, size_t end) {
      for (const Index* start = std::lower_bound(starts, starts + groups, begin); *start < end; ++start) {
        sort_words({words + start[0], words + start[1]}, packer.position_bits(), packer.bits(),
                   spare + start[0]);
      }
    });
    unpack(words, count, packer.position_bits(), result.rows.data(), result.tied.data());
    for (const Index start : result.starts) result.tied[start] = 0;  // the end lands in the slack
    if (packer.complete()) return result;
  }

  std::vector<std::vector<Run>> runs((count + step_rows() - 1) / step_rows());
  parallel_ranges(count, step_rows(), [&](size_t begin, size_t end) {
    find_runs(result.tied, begin, end, count, runs[begin / step_rows()]);
  });
  parallel_for(runs.size(), [&](size_t index) { refine(result, keys, std::move(runs[index])); });
  return result;
}

}  // namespace shoal
