// The verbs that pick some rows of each group: by position, at random or by a value.

#include "core/bits.h"
#include "core/text.h"
#include "core/threads.h"
#include "functions/aggregate/quantiles.h"
#include "functions/window/window.h"
#include "keys/encoder.h"
#include "verbs/verb.h"

namespace shoal {
namespace {

// No group is longer, and sums of such positions cannot overflow.
constexpr Int kFarthest = kNoIndex;

Frame slice(const Frame& frame, Int start, Int stop) {
  start = std::clamp(start, -kFarthest, kFarthest);
  stop = std::clamp(stop, -kFarthest, kFarthest);
  if (frame.keys().empty()) {
    const auto rows = static_cast<Int>(frame.rows());
    auto place = [&](Int position) {
      return std::clamp<Int>(position < 0 ? position + rows : position, 0, rows);
    };
    return frame.slice(place(start), std::max(place(start), place(stop)));
  }
  Evaluation evaluation(frame);
  Graph& graph = evaluation.graph;
  auto bounded = [&](Comparison comparison, Int position) {
    const Term constant = graph.constant(position);
    return compare(comparison, rows_before(graph, nullptr),
                   position < 0 ? add(KeptRows{graph}.count(), constant) : constant);
  };
  Term keep = start == 0 ? nullptr : bounded(Comparison::GreaterEqual, start);
  if (stop < kFarthest) keep = keep_if(keep, bounded(Comparison::Less, stop));
  const RowMask rows = evaluation.rows_where(keep);
  return frame.having_used(evaluation.grouping()).keep(rows);
}

Frame tail(const VerbCall& call) {
  const Int n = call.whole("n", 0);
  return slice(call.frame, -n, n == 0 ? 0 : kFarthest);
}

/// The least of the `kCount` greatest values.
template <size_t kCount>
struct Leaders {
  Leaders() { best.fill(std::numeric_limits<Int>::min()); }
  void add(Int x) {
    if (kCount > 4 && x <= best.back()) return;
    for (Int& held : best) x = std::min(x, std::exchange(held, std::max(held, x)));
  }
  void merge(const Leaders& later) {
    for (const Int x : later.best) add(x);
  }
  Int result() const { return best.back(); }

  std::array<Int, kCount> best;
};

// The kept rows whose key is at least their group's n-th greatest. Selecting that needs no sort.
Term within_best(const KeptRows& rows, Term key, size_t n) {
  if (n == 0) return rows.graph.constant(Bool{0});
  return keep_if(rows.keep, compare(Comparison::GreaterEqual, key, value_at_rank(rows, key, n - 1)));
}

// At least those rows. For a small n, a state per group sets the bar, and no row has to move.
Term contenders(const KeptRows& rows, Term key, size_t n, bool largest) {
  if (key->type.lane == Lane::Text) {
    key = elementwise<Text>({"prefix", arrow::int64(), {key}},
                            [](Text text) { return static_cast<Int>(leading_bytes(text) ^ kSignBit); });
  }
  if (key->type.lane != Lane::Int) return rows.keep;
  key = largest ? retype(key, arrow::int64())
                : elementwise<Int>({"reversed", arrow::int64(), {key}}, std::bit_not());
  if (n > 10) return within_best(rows, key, n);
  const Step step{"leaders", arrow::int64(), {key}};
  const Term bar = n <= 2   ? rows.fold<Leaders<2>>(step)
                   : n <= 4 ? rows.fold<Leaders<4>>(step)
                            : rows.fold<Leaders<10>>(step);
  return keep_if(rows.keep, compare(Comparison::GreaterEqual, key, bar));
}

// SplitMix64's finaliser: a bijection, so rows never tie.
uint64_t scramble(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

Frame sample(const VerbCall& call) {
  Evaluation evaluation(call.frame);
  const Column& ordinals = call.frame.ordinals();
  const Term row_number =
      ordinals ? evaluation.graph.input(ordinals) : evaluation.graph.row_numbers(call.frame.rows());
  const Term lot =
      elementwise<Int>({"lot", arrow::int64(), {row_number}}, [seed = scramble(call.whole("seed"))](Int row) {
        return static_cast<Int>(scramble(seed + (row + 1) * 0x9e3779b97f4a7c15));
      });
  const RowMask rows = evaluation.rows_where(within_best({evaluation.graph}, lot, call.whole("n", 0)));
  return call.frame.having_used(evaluation.grouping()).keep(rows);
}

template <bool kLargest>
Frame best(const VerbCall& call) {
  const Frame& frame = call.frame;
  const auto n = static_cast<size_t>(call.whole("n", 0));
  const bool keeps_ties = call.flag("ties");
  refuse_quoted_name(call.expr("key"));
  Evaluation evaluation(frame);
  const Column values = evaluation.column(evaluation.bind(call.expr("key")));
  const Term value = blaming(call.expr("key"), [&] { return sortable(evaluation.graph.input(values)); });
  KeptRows pickable{evaluation.graph, keep_valid(nullptr, value)};
  if (value->type.is(Family::Float))
    pickable.keep = keep_if(pickable.keep, compare(Comparison::Equal, value, value));
  const Buffer<Index> candidates =
      evaluation.rows_where(contenders(pickable, as_key(value), n, kLargest)).positions();

  const GroupingPtr grouping = evaluation.grouping() ? evaluation.grouping() : frame.grouping();
  const Buffer<Index> groups = grouping->groups() > 1 ? grouping->groups_of(candidates) : Buffer<Index>();
  const Frame few({}, candidates.size());
  Evaluation among(few);
  const Reader keys =
      sort_columns(among, {{sortable(among.graph.input(take(values, {candidates})))}})[0].values;
  Vector holder;
  const SortKey key{keys.read_all(holder), keys.lane(), kLargest};
  const Arrangement sorted = order_rows(candidates.size(), groups.data(), grouping->groups(), {&key, 1});
  const Buffer<Bool> wins(candidates.size());
  parallel_ranges(grouping->groups(), kMorselRows, [&](size_t first, size_t last) {
    for (size_t group = first; group < last; ++group) {
      for (size_t begin = sorted.starts[group], at = begin; at < sorted.starts[group + 1]; ++at) {
        wins[at] = at - begin < n || (keeps_ties && sorted.tied[at] != 0 && wins[at - 1] != 0);
      }
    }
  });
  const Buffer<Index> winners =
      Vector(candidates)
          .pick(Vector(sorted.rows).pick(positions_of(wins.data(), wins.size())).indices())
          .indices();
  Frame picked = frame.take({winners});
  if (frame.ordinals() && !frame.keys().empty()) {
    const Vector group_starts = Vector(grouping->first_rows()).pick(grouping->groups_of(winners));
    picked = picked.with_ordinals(take(frame.ordinals(), {group_starts.indices()}));
  }
  return frame.keys().empty() ? picked : picked.known_clustered(frame.keys());
}

}  // namespace

Frame contenders_for_head(const Frame& frame, const Expr& first_key, bool nulls_first, size_t n) {
  Evaluation evaluation(frame);
  const OrderKey key = evaluation.bind_order({first_key})[0];
  const KeptRows valid{evaluation.graph, keep_valid(nullptr, key.term)};
  Term keep = contenders(valid, as_key(key.term), n, key.descending);
  if (valid.keep) {
    const Term too_few =
        compare(Comparison::Less, valid.count(), evaluation.graph.constant(static_cast<Int>(n)));
    keep = either(keep, nulls_first ? negate(valid.keep) : too_few);
  }
  return frame.keep(evaluation.rows_where(keep));
}

void add_picking_verbs(Verbs& verbs) {
  verbs.add("head(n = 10)", "The first n rows of each group, in their order.",
            [](const VerbCall& call) { return slice(call.frame, 0, call.whole("n", 0)); });
  verbs.add("tail(n = 10)", "The last n rows of each group, in their order.", tail);
  verbs.add("slice(start, stop = null)", "Each group's rows from start up to stop, counted as in Python.",
            [](const VerbCall& call) {
              return slice(call.frame, call.has("start") ? call.whole("start") : 0,
                           call.has("stop") ? call.whole("stop") : kFarthest);
            });
  verbs.add("sample(n, seed = 0)",
            "n random rows of each group, in their order. The same seed picks the same rows.", sample);
  verbs.add("top(n, key, ties = false)",
            "Each group's n rows with the largest key, best first, group after group.", best<true>);
  verbs.add("bottom(n, key, ties = false)",
            "Each group's n rows with the smallest key, best first, group after group.", best<false>);
}

}  // namespace shoal
