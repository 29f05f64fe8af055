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
  std::array<Int, 2> result() const { return {first.best, second.best}; }
};

struct Pair {
  std::unique_ptr<Reducer> both;
  std::array<Values, 2> arguments;
};

/// The second half adds each block, and merges, for both.
class Half final : public Reducer {
 public:
  Half(std::shared_ptr<Pair> pair, size_t part) : pair_(std::move(pair)), part_(part) {}

  void add(Slots slots, const Bool* keep, Inputs arguments, size_t count) override {
    pair_->arguments[part_] = arguments[0];
    if (part_ == 1) pair_->both->add(slots, keep, pair_->arguments, count);
  }
  void merge(const Reducer& later) override {
    if (part_ == 1) pair_->both->merge(*static_cast<const Half&>(later).pair_->both);
  }
  Values finish(const Index* slots, size_t count, Output room) const override {
    std::array<Int, 2> results[kBlockRows];
    pair_->both->finish(slots, count, {results});
    for (size_t i = 0; i < count; ++i) room.as<Int>()[i] = results[i][part_];
    return {room.data};
  }

 private:
  std::shared_ptr<Pair> pair_;
  size_t part_;
};

template <bool kFirstGreatest>
std::unique_ptr<Reducer> two_extremes(Bundling second, size_t slots) {
  if (second == Bundling::Greatest)
    return std::make_unique<StateReducer<TwoExtremes<kFirstGreatest, true>>>(slots);
  return std::make_unique<StateReducer<TwoExtremes<kFirstGreatest, false>>>(slots);
}

}  // namespace

Reducers pair_extremes(Bundling first, Bundling second, size_t slots) {
  const auto pair = std::make_shared<Pair>();
  pair->both =
      first == Bundling::Greatest ? two_extremes<true>(second, slots) : two_extremes<false>(second, slots);
  Reducers halves;
  for (const size_t part : {0, 1}) halves.push_back(std::make_unique<Half>(pair, part));
  return halves;
}

}  // namespace shoal
