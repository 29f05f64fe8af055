#pragma once

#include "core/threads.h"
#include "functions/states.h"

namespace shoal {

/// The slots of a block, with `discard` for the rows that `keep` does not flag.
const Index* kept_slots(const Index* slots, const Bool* keep, size_t count, Index discard, Index* room);

/// Updates the rows from `first` on, by their distance from it. An update may have a faster way of its own.
auto eight_updates(const auto& update, size_t first) {
  if constexpr (requires { update.eight(first); }) {
    return update.eight(first);
  } else {
    return [=](size_t i, auto& state) { update(first + i, state); };
  }
}

/// Calls `update(i, state)` for the kept rows of a block, with each slot's rows in their order. The last
/// state takes the other rows.
template <class State, class Update>
void for_states(Slots slots, const Bool* keep, size_t count, std::span<State> states, Update update) {
  constexpr size_t kWays = 4;
  constexpr size_t kRowsAhead = 32;
  constexpr size_t kCachedStateBytes = 256 << 10;
  Index room[kBlockRows];
  const Index* slot = kept_slots(slots.of_row, keep, count, states.size() - 1, room);
  auto visit = [update, all = states.data()](size_t i, Index own) { update(i, all[own]); };
  auto in_order = [=, all = states.data()](auto fetches_states) {
    size_t i = 0;
    for (; i + 8 <= count; i += 8) {
      slots.look_ahead(i);
      // Work that waits for a state fills the processor's queues, and then no further state is asked for.
      if (fetches_states && i + kRowsAhead + 8 <= count) {
#pragma GCC unroll 8
        for (size_t j = 0; j < 8; ++j) __builtin_prefetch(all + slot[i + kRowsAhead + j], 1);
      }
      const EightKeys own(slot + i);
      const auto add = eight_updates(update, i);
#pragma GCC unroll 8
      for (size_t j = 0; j < 8; ++j) add(j, all[own[j]]);
    }
    for (; i < count; ++i) visit(i, slot[i]);
  };
  if (!slots.in_runs && states.size_bytes() > kCachedStateBytes) return in_order(std::true_type());
  if (!slots.in_runs) return in_order(std::false_type());
  // Each row of a run would wait for the one before, so four stretches of whole runs take turns.
  size_t starts[kWays + 1] = {};
  size_t together = count;
  for (size_t way = 1; way <= kWays; ++way) {
    const Index* all = slots.of_row;
    starts[way] = way < kWays ? std::lower_bound(all, all + count, all[count * way / kWays]) - all : count;
    together = std::min(together, starts[way] - starts[way - 1]);
  }
  for (size_t i = 0; i < together; ++i) {
    slots.look_ahead(i * kWays);
    Index own[kWays];
#pragma GCC unroll 4
    for (size_t way = 0; way < kWays; ++way) own[way] = slot[starts[way] + i];
#pragma GCC unroll 4
    for (size_t way = 0; way < kWays; ++way) visit(starts[way] + i, own[way]);
  }
  for (size_t way = 0; way < kWays; ++way) {
    for (size_t i = starts[way] + together; i < starts[way + 1]; ++i) visit(i, slot[i]);
  }
}

/// Adds the kept rows of a block to one state. Where the order is free, they are spread over a fixed number
/// of lanes, so the bits do not depend on the width of the processor's vectors.
template <class State>
void add_to_one(State& target, const Bool* keep, size_t count, const auto*... values) {
  if constexpr (requires { target.add_block(keep, count, values...); })
    return target.add_block(keep, count, values...);
  constexpr size_t kLanes = 16;
  State state = target;
  size_t done = 0;
  if constexpr (requires { State::kAnyOrder; }) {
    done = count - count % kLanes;
    auto fold_in_lanes = [=](auto keeps) {
      State lanes[kLanes];
      for (size_t i = 0; i < done; i += kLanes) {
#pragma GCC unroll 1
        for (size_t lane = 0; lane < kLanes; ++lane) {
          State added = lanes[lane];
          added.add(values[i + lane]...);
          if (keeps(i + lane)) lanes[lane] = added;
        }
      }
      for (size_t lane = 1; lane < kLanes; ++lane) lanes[0].merge(lanes[lane]);
      return lanes[0];
    };
    if (done > 0) {
      state.merge(vectorized([=] {
        return keep ? fold_in_lanes([=](size_t i) { return keep[i] != 0; })
                    : fold_in_lanes([](size_t) { return true; });
      }));
    }
  }
  for (size_t i = done; i < count; ++i) {
    if (keep == nullptr || keep[i] != 0) state.add(values[i]...);
  }
  target = state;
}

template <class State>
void add_to_states(std::span<State> states, Slots slots, const Bool* keep, size_t count,
                   const auto*... values) {
  if (slots.uniform) return add_to_one(states[slots.of_row[0]], keep, count, values...);
  for_states(slots, keep, count, states,
             [=]([[maybe_unused]] size_t i, State& state) { state.add(values[i]...); });
}

/// So many states are worth a thread when they are merged.
constexpr size_t kStatesPerTask = 16 * kBlockRows;

template <class State>
void merge_states(const Buffer<State>& states, const Buffer<State>& later) {
  parallel_ranges(states.size(), kStatesPerTask, [&](size_t begin, size_t end) {
    const State* others = &later[begin];
    for (State& state : std::span(&states[begin], end - begin)) state.merge(*others++);
  });
}

/// Runs one kind of state for many groups at once.
template <class State>
class StateReducer final : public Reducer {
 public:
  explicit StateReducer(size_t slots) : states_(slots + 1, State()) {}

  void add(Slots slots, const Bool* keep, Inputs arguments, size_t count) override {
    with_state_inputs<State>(arguments, [&](const auto*... values) {
      add_to_states(std::span(states_), slots, keep, count, values...);
    });
  }

  void merge(const Reducer& later) override {
    merge_states(states_, static_cast<const StateReducer&>(later).states_);
  }

  Values finish(const Index* slots, size_t count, Output room) const override {
    const State* states = states_.data();
#pragma GCC unroll 4
    for (size_t i = 0; i < count; ++i) {
      const bool valid = write_result(states[slots[i]].result(), room.data, i);
      if constexpr (kMayBeNull<State>) room.valid[i] = valid;
    }
    return {room.data, kMayBeNull<State> ? room.valid : nullptr};
  }

 private:
  Buffer<State> states_;
};

using Reducers = std::vector<std::unique_ptr<Reducer>>;

/// A reducer for each of a pass's reductions. They are to be given every block in this order, since some may
/// share their states and one loop.
Reducers make_reducers(const Terms& reductions, size_t slots);

/// The states of several reductions side by side, with what a Reducer does for each `part`.
class SharedStates {
 public:
  SharedStates() = default;
  SharedStates(const SharedStates&) = delete;
  SharedStates& operator=(const SharedStates&) = delete;
  virtual ~SharedStates() = default;

  /// The last part to be given a block adds it for all.
  virtual void add(size_t part, Slots slots, const Bool* keep, Inputs arguments, size_t count) = 0;
  /// Of all parts.
  virtual void merge(const SharedStates& later) = 0;
  virtual void finish(size_t part, const Index* slots, size_t count, Output room) const = 0;
};

/// For two extremes that bundle, and keep the same rows.
std::shared_ptr<SharedStates> pair_extremes(Term first, Term second, size_t slots);

/// The guard for what an aggregate or a window reads: all rows of each group that takes the branch anywhere.
Term guard_of_groups(Graph& graph);

/// The rows of each group that an aggregate sees.
struct KeptRows {
  Graph& graph;
  Term keep = nullptr;

  template <class State>
  Term fold(Step step) const {
    step.nulls = kMayBeNull<State> ? Nulls::Possible : Nulls::Never;
    Bundling bundling = Bundling::None;
    if constexpr (requires { State::kBundling; }) bundling = State::kBundling;
    return graph.reduce(
        std::move(step), keep, [](size_t slots) { return std::make_unique<StateReducer<State>>(slots); },
        bundling);
  }

  Term count() const;
  KeptRows where(Term condition) const { return {graph, keep_if(keep, condition)}; }
  /// Null for the groups that have none of these rows.
  Term null_if_none(Term result) const;
  /// The value on the first of these rows, null or not, for groups that have one.
  Term first(Term x) const;

  /// Gives the kernel each group's kept rows side by side.
  Term over_spans(Step step, SpanKernel kernel, std::vector<OrderKey> order = {}) const;
};

/// Numbers as floats, where a shift changes nothing: integers too large for a float count from the group's
/// first.
Term to_float_for_spread(const KeptRows& rows, Term x);

}  // namespace shoal
