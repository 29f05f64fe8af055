#pragma once

#include "functions/states.h"

namespace shoal {

/// The slots of a block, with `discard` for the rows that `keep` does not flag.
const Index* kept_slots(const Index* slots, const Bool* keep, size_t count, Index discard, Index* room);

/// Runs one kind of state for many groups at once.
template <class State>
class StateReducer final : public Reducer {
 public:
  explicit StateReducer(size_t slots) : states_(slots + 1, State()) {}

  void add(Slots slots, const Bool* keep, Inputs arguments, size_t count) override {
    with_state_inputs<State>(arguments, [&](const auto*... values) {
      if (slots.uniform) return add_to_one(states_[slots.of_row[0]], keep, count, values...);
      Index room[kBlockRows];
      const Index* slot = kept_slots(slots.of_row, keep, count, states_.size() - 1, room);
      State* states = states_.data();
#pragma GCC unroll 4
      for (size_t i = 0; i < count; ++i) states[slot[i]].add(values[i]...);
    });
  }

  void merge(const Reducer& later) override {
    const State* others = static_cast<const StateReducer&>(later).states_.data();
    for (State& state : states_) state.merge(*others++);
  }

  Values finish(const Index* slots, size_t count, Output room) const override {
    const State* states = states_.data();
    for (size_t i = 0; i < count; ++i) {
      const bool valid = write_result(states[slots[i]].result(), room.data, i);
      if constexpr (kMayBeNull<State>) room.valid[i] = valid;
    }
    return {room.data, kMayBeNull<State> ? room.valid : nullptr};
  }

 private:
  // The number of lanes is fixed, so the bits do not depend on the width of the processor's vectors.
  static constexpr size_t kLanes = 16;

  static void add_to_one(State& target, const Bool* keep, size_t count, const auto*... values) {
    State state = target;
    size_t done = 0;
    if constexpr (requires { State::kAnyOrder; }) {
      done = count - count % kLanes;
      if (done > 0) state.merge(vectorized([=] { return fold_in_lanes(keep, done, values...); }));
    }
    for (size_t i = done; i < count; ++i) {
      if (keep == nullptr || keep[i] != 0) state.add(values[i]...);
    }
    target = state;
  }

  static State fold_in_lanes(const Bool* keep, size_t count, const auto*... values) {
    State lanes[kLanes];
    auto fold = [&](auto keeps) {
      for (size_t i = 0; i < count; i += kLanes) {
#pragma GCC unroll 1
        for (size_t lane = 0; lane < kLanes; ++lane) {
          State added = lanes[lane];
          added.add(values[i + lane]...);
          if (keeps(i + lane)) lanes[lane] = added;
        }
      }
    };
    keep ? fold([=](size_t i) { return keep[i] != 0; }) : fold([](size_t) { return true; });
    for (size_t lane = 1; lane < kLanes; ++lane) lanes[0].merge(lanes[lane]);
    return lanes[0];
  }

  Buffer<State> states_;
};

/// The rows of each group that an aggregate sees.
struct KeptRows {
  Graph& graph;
  Term keep = nullptr;

  template <class State>
  Term fold(Step step) const {
    step.nulls = kMayBeNull<State> ? Nulls::Possible : Nulls::Never;
    return graph.reduce(std::move(step), keep,
                        [](size_t slots) { return std::make_unique<StateReducer<State>>(slots); });
  }

  Term count() const;
  KeptRows where(Term condition) const { return {graph, keep_if(keep, condition)}; }
  /// Null for the groups that have none of these rows.
  Term null_if_none(Term result) const;
  /// The value on the first of these rows, null or not, for groups that have one.
  Term first(Term x) const;

  /// Gives the kernel each group's kept rows side by side.
  Term over_spans(Step step, std::vector<OrderKey> order, SpanKernel kernel) const;
};

}  // namespace shoal
