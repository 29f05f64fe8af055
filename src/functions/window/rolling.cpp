// Windows that trail each row by a number of rows or by a duration.

#include "functions/aggregate/quantiles.h"
#include "functions/window/window.h"
#include "keys/order.h"

namespace shoal {
namespace {

/// A row's window, `[low, high)`. Both ends only move forward.
struct Bounds {
  size_t low;
  size_t high;
};

struct Extent {
  /// In rows, or in ticks of the times, which are then the kernel's second argument.
  uint64_t width = 0;
  bool by_time = false;
  size_t min_count = 0;

  Bounds window_of(const Spans& spans, Span span, size_t row) const {
    if (!by_time) return {row + 1 - std::min(width, row + 1 - span.begin), row + 1};
    const auto* times = spans.arguments[1].as<uint64_t>();
    const uint64_t now = times[row];
    const uint64_t* low = std::partition_point(times + span.begin, times + row,
                                               [&](uint64_t time) { return now - time >= width; });
    const uint64_t* high =
        std::partition_point(times + row, times + span.end, [=](uint64_t time) { return time == now; });
    return {static_cast<size_t>(low - times), static_cast<size_t>(high - times)};
  }

  /// Calls `visit(row, window)` for the rows `[first, last)` of a group.
  template <class Visit>
  void each_window(const Spans& spans, Span span, size_t first, size_t last, Visit visit) const {
    const uint64_t reach = width;  // a copy that no store can change
    if (!by_time) {
      for (size_t row = first; row < last; ++row)
        visit(row, Bounds{row + 1 - std::min(reach, row + 1 - span.begin), row + 1});
      return;
    }
    const auto* times = spans.arguments[1].as<uint64_t>();
    Bounds window = first > span.begin ? window_of(spans, span, first) : Bounds{first, first};
    for (size_t row = first; row < last; ++row) {
      while (window.high < span.end && times[window.high] == times[row]) ++window.high;
      while (times[row] - times[window.low] >= reach) ++window.low;
      visit(row, window);
    }
  }
};

template <class State>
struct Counted {
  State state;
  size_t count = 0;
};

/// Joins the state of the window's older part, kept for each possible start, with that of its newer part.
/// Nothing is ever subtracted, so a value that has left the window leaves no rounding error behind.
template <class State, class T>
[[gnu::flatten]] void roll_state(const Extent& extent, const Stretch& stretch, const Vector& result) {
  auto add = [values = stretch.spans.arguments[0]](Counted<State>& counted, size_t row) {
    if (!values.has(row)) return;
    counted.state.add(values.as<T>()[row]);
    ++counted.count;
  };
  std::vector<Counted<State>> room(1);
  stretch.each([&, add, out = result.data(), valid = result.valid(), fewest = extent.min_count](
                   Span span, size_t first, size_t last) {
    Counted<State>* older = room.data();  // by their lengths; they all end at `middle`
    Counted<State> newer;
    size_t middle = span.begin;
    size_t added = span.begin;
    extent.each_window(stretch.spans, span, first, last, [&](size_t row, Bounds window) {
      if (window.low > middle) [[unlikely]] {
        middle = added = window.high;
        newer = {};
        if (room.size() <= middle - window.low) room.resize(middle - window.low + 1);
        older = room.data();
        Counted<State> part;
        for (size_t length = 1; length <= middle - window.low; ++length) {
          add(part, middle - length);
          older[length] = part;
        }
      }
      for (; added < window.high; ++added) add(newer, added);
      State all = older[middle - window.low].state;
      all.merge(newer.state);
      valid[row] =
          write_result(all.result(), out, row) && older[middle - window.low].count + newer.count >= fewest;
    });
  });
}

/// A set of ranks that finds its k-th member, starting from where it found the last.
class RankSet {
 public:
  explicit RankSet(size_t ranks) : words_(ranks / 64 + 1) {}

  size_t size() const { return size_; }
  /// `by` is 1 to add the rank, or -1 to remove it.
  void change(size_t rank, Index by) {
    words_[rank / 64] ^= uint64_t{1} << (rank % 64);
    before_ += rank / 64 < word_ ? by : 0;
    size_ += by;
  }
  size_t member(size_t index) {
    while (index < before_) before_ -= std::popcount(words_[--word_]);
    while (index >= before_ + std::popcount(words_[word_])) before_ += std::popcount(words_[word_++]);
    uint64_t bits = words_[word_];
    for (size_t skipped = before_; skipped < index; ++skipped) bits &= bits - 1;
    return word_ * 64 + std::countr_zero(bits);
  }

 private:
  std::vector<uint64_t> words_;
  size_t word_ = 0;
  Index before_ = 0;  // members in the words before `word_`
  Index size_ = 0;
};

// Ranks the values of a few windows' length, then slides the window through the set of ranks.
void medians_of_windows(Values values, std::span<const Bounds> windows, size_t min_count, Output out) {
  const size_t begin = windows.front().low;
  const size_t length = windows.back().high - begin;
  const SortKey key{values.from(begin, sizeof(Float)), Lane::Float};
  const Buffer<Index> sorted = order_rows(length, nullptr, 1, {&key, 1}).rows;
  std::vector<Index> rank_of(length);
  for (size_t rank = 0; rank < length; ++rank) rank_of[sorted[rank]] = rank;
  vectorized([&] {
    RankSet present(length);
    Index nans = 0;
    auto change = [&](size_t row, Index by) {
      if (!values.has(row)) return;
      present.change(rank_of[row - begin], by);
      nans += std::isnan(values.as<Float>()[row]) ? by : 0;
    };
    auto value = [&](size_t index) { return key.values.as<Float>()[sorted[present.member(index)]]; };
    Bounds held{begin, begin};
    for (size_t i = 0; i < windows.size(); ++i) {
      while (held.high < windows[i].high) change(held.high++, 1);
      while (held.low < windows[i].low) change(held.low++, ~Index{0});
      const size_t count = present.size();
      const Float low = count == 0 || nans > 0 ? NAN : value((count - 1) / 2);
      out.valid[i] = count >= min_count;
      out.as<Float>()[i] = count % 2 == 1 || std::isnan(low) ? low : interpolate(low, value(count / 2), 0.5);
    }
  });
}

void roll_median(const Extent& extent, const Stretch& stretch, const Vector& result) {
  std::vector<Bounds> windows;
  auto flush = [&](size_t end) {
    const size_t first = end - windows.size();
    if (!windows.empty())
      medians_of_windows(stretch.spans.arguments[0], windows, extent.min_count,
                         {result.at(first), result.valid() + first});
    windows.clear();
  };
  stretch.each([&](Span span, size_t first, size_t last) {
    extent.each_window(stretch.spans, span, first, last, [&](size_t row, Bounds window) {
      const size_t width = window.high - window.low;
      if (!windows.empty() && window.high - windows[0].low > std::max(tuning.block_rows / 4, 3 * width))
        flush(row);
      windows.push_back(window);
    });
  });
  flush(stretch.end);
}

class Rolling {
 public:
  explicit Rolling(const Window& window) : rows_{window.graph, window.rows} {
    Call& call = window.call;
    const Term width =
        call.constant("width", "a number of rows or a duration", {Family::Integer, Family::Duration});
    extent_.by_time = width->type.is(Family::Duration);
    extent_.width = extent_.by_time ? ticks_of(width, call) : call.whole("width", 1);
    extent_.min_count = call.has("min_count") ? call.whole("min_count", 1)
                        : extent_.by_time     ? 1
                                              : extent_.width;
    if (!extent_.by_time && extent_.min_count > extent_.width)
      call.reject("min_count", "min_count cannot be more than the width.");
  }

  template <class State>
  Term fold(Step step) const {
    return run(std::move(step),
               []<class Owner, class T>(void (Owner::*)(T)) { return roll_state<State, T>; }(&State::add));
  }

  Term run(Step step, void (*kernel)(const Extent&, const Stretch&, const Vector&)) const {
    step.name = fmt::format("rolling {} {} {}", step.name, extent_.width, extent_.min_count);
    step.nulls = Nulls::Possible;
    if (extent_.by_time) step.arguments.push_back(rows_.rows.order[0].term);
    return rows_.over_spans(
        std::move(step), [kernel, extent = extent_](const Spans& spans, const Vector& result) {
          auto rows_read = [&](Span span, size_t row) {
            const Bounds window = extent.window_of(spans, span, row);
            return window.high - window.low;
          };
          for_stretches(spans, rows_read, [&](const Stretch& stretch) { kernel(extent, stretch, result); });
        });
  }

 private:
  uint64_t ticks_of(Term duration, const Call& call) {
    auto& order = rows_.rows.order;
    if (order.size() != 1 || !order[0].term->type.is_temporal() || order[0].descending) {
      call.reject("width", "A duration needs order_by = one ascending time, such as a date or a timestamp.");
    }
    const Wide nanoseconds = Wide{duration->value<Int>().value_or(0)} * duration->type.tick();
    if (nanoseconds <= 0) call.reject("width", "width must be more than zero.");
    rows_.rows.keep = keep_valid(nullptr, order[0].term);
    return std::min<Wide>((nanoseconds - 1) / order[0].term->type.tick() + 1,
                          std::numeric_limits<uint64_t>::max());
  }

  OrderedRows rows_;
  Extent extent_;
};

void add(Registry& registry, const std::string& name, const std::string& what, Term (*adapt)(Term),
         Term (*compute)(const Rolling&, Term)) {
  add_window(registry, "rolling_" + name + "(x, width, min_count = null)",
             "The " + what + " of the trailing window.", adapt,
             [compute](const Window& window) { return compute(Rolling(window), window.x); });
}

}  // namespace

void add_rolling(Registry& registry) {
  add(registry, "sum", "sum", to_summable, sum_by);
  add(registry, "mean", "mean", to_float,
      [](const Rolling& rolling, Term x) { return rolling.fold<Mean>({"mean", x->type, {x}}); });
  add(registry, "min", "least value", comparable, extreme_by<false>);
  add(registry, "max", "greatest value", comparable, extreme_by<true>);
  add(registry, "sd", "standard deviation", to_number, [](const Rolling& rolling, Term x) {
    const Term real = to_float_for_spread({*x->graph, keep_valid(nullptr, x)}, x);
    return rolling.fold<Deviation>({"sd", real->type, {real}});
  });
  add(registry, "median", "median", to_float,
      [](const Rolling& rolling, Term x) { return rolling.run({"median", x->type, {x}}, roll_median); });
}

}  // namespace shoal
