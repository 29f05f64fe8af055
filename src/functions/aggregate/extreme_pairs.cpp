// Two extremes, such as a group's first and last day, keep their states side by side: one miss finds both.

#include <array>

#include "functions/aggregate/reducer.h"

namespace shoal {
namespace {

template <class First, class Second>
struct TwoExtremes {
  static constexpr bool kAnyOrder = true;
  First first;
  Second second;
  void add(Int x, Int y) {
    first.add(x);
    second.add(y);
  }
  void merge(const TwoExtremes& later) { add(later.first.best, later.second.best); }
};

template <class State>
class ExtremePairs final : public SharedStates {
 public:
  explicit ExtremePairs(size_t slots) : states_(slots + 1, State()) {}

  void add(size_t part, Slots slots, const Bool* keep, Inputs arguments, size_t count) override {
    columns_[part] = arguments[0].as<Int>();
    if (part == 1) add_to_states(std::span(states_), slots, keep, count, columns_[0], columns_[1]);
  }
  void merge(const SharedStates& later) override {
    merge_states(states_, static_cast<const ExtremePairs&>(later).states_);
  }
  void finish(size_t part, const Index* slots, size_t count, Output room) const override {
    for (size_t i = 0; i < count; ++i)
      room.as<Int>()[i] = part == 0 ? states_[slots[i]].first.best : states_[slots[i]].second.best;
  }

 private:
  Buffer<State> states_;
  std::array<const Int*, 2> columns_{};
};

template <bool kGreatest>
using IntExtreme = Extreme<Int, kGreatest>;

template <template <bool> class One>
std::shared_ptr<SharedStates> pair_of(Term first, Term second, size_t slots) {
  auto after = [&]<class First>(First) -> std::shared_ptr<SharedStates> {
    if (second->bundling == Bundling::Greatest)
      return std::make_shared<ExtremePairs<TwoExtremes<First, One<true>>>>(slots);
    return std::make_shared<ExtremePairs<TwoExtremes<First, One<false>>>>(slots);
  };
  return first->bundling == Bundling::Greatest ? after(One<true>()) : after(One<false>());
}

}  // namespace

std::shared_ptr<SharedStates> pair_extremes(Term first, Term second, size_t slots) {
  return has_narrow_extremes(first->type) && has_narrow_extremes(second->type)
             ? pair_of<NarrowExtreme>(first, second, slots)
             : pair_of<IntExtreme>(first, second, slots);
}

}  // namespace shoal
