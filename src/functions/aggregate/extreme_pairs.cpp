// Two extremes, such as a group's first and last day, keep their states side by side: one miss finds both.

#include <array>

#include "functions/aggregate/reducer.h"

namespace shoal {
namespace {

template <bool kFirstGreatest, bool kSecondGreatest>
struct TwoExtremes {
  static constexpr bool kAnyOrder = true;
  Extreme<Int, kFirstGreatest> first;
  Extreme<Int, kSecondGreatest> second;
  void add(Int x, Int y) {
    first.add(x);
    second.add(y);
  }
  void merge(const TwoExtremes& later) { add(later.first.best, later.second.best); }
};

template <bool kFirstGreatest, bool kSecondGreatest>
class ExtremePairs final : public SharedStates {
 public:
  explicit ExtremePairs(size_t slots) : states_(slots + 1, State()) {}

  void add(size_t part, Slots slots, const Bool* keep, Inputs arguments, size_t count) override {
    columns_[part] = arguments[0].as<Int>();
    if (part == 1) add_to_states(std::span(states_), slots, keep, count, columns_[0], columns_[1]);
  }
  void merge(const SharedStates& later) override {
    const State* others = static_cast<const ExtremePairs&>(later).states_.data();
    for (State& state : states_) state.merge(*others++);
  }
  void finish(size_t part, const Index* slots, size_t count, Output room) const override {
    for (size_t i = 0; i < count; ++i)
      room.as<Int>()[i] = part == 0 ? states_[slots[i]].first.best : states_[slots[i]].second.best;
  }

 private:
  using State = TwoExtremes<kFirstGreatest, kSecondGreatest>;

  Buffer<State> states_;
  std::array<const Int*, 2> columns_{};
};

template <bool kFirstGreatest>
std::shared_ptr<SharedStates> pair_with(Bundling second, size_t slots) {
  if (second == Bundling::Greatest) return std::make_shared<ExtremePairs<kFirstGreatest, true>>(slots);
  return std::make_shared<ExtremePairs<kFirstGreatest, false>>(slots);
}

}  // namespace

std::shared_ptr<SharedStates> pair_extremes(Bundling first, Bundling second, size_t slots) {
  return first == Bundling::Greatest ? pair_with<true>(second, slots) : pair_with<false>(second, slots);
}

}  // namespace shoal
