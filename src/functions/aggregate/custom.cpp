// Aggregates whose state is known only by its loops.

#include "shoal/custom.h"

#include "expr/operators.h"
#include "functions/aggregate/aggregate.h"

namespace shoal {
namespace {

class LoopsReducer final : public Reducer {
 public:
  LoopsReducer(const StateLoops& loops, size_t slots)
      : loops_(loops), slots_(slots), states_((slots + 1) * loops.state_size) {
    loops_.start(states_.bytes(), slots + 1);
  }

  void add(Slots slots, const Bool* keep, Inputs arguments, size_t count) override {
    std::vector<const Float*> columns;
    for (const Values& argument : arguments) columns.push_back(argument.as<Float>());
    Index room[kBlockRows];
    loops_.add(states_.bytes(), kept_slots(slots.of_row, keep, count, slots_, room), columns.data(), count);
  }

  void merge(const Reducer& later) override {
    for (size_t slot = 0; slot < slots_; ++slot)
      loops_.merge(state(slot), static_cast<const LoopsReducer&>(later).state(slot));
  }

  Values finish(const Index* slots, size_t count, Output room) const override {
    for (size_t i = 0; i < count; ++i)
      room.valid[i] = write_result(loops_.result(state(slots[i])), room.data, i);
    return {room.data, room.valid};
  }

 private:
  std::byte* state(size_t slot) const { return states_.bytes() + slot * loops_.state_size; }

  StateLoops loops_;
  size_t slots_;
  Memory states_;
};

}  // namespace

Function define_aggregate(const std::string& name, const std::string& summary, const StateLoops& loops) {
  constexpr std::array kParameters = {"(x)", "(x, y)", "(x, y, w)"};
  if (loops.columns - 1 >= kParameters.size()) fail_query("An aggregate takes one to three numbers.");
  if (spell_name(name) != name) fail_query("{:?} cannot be a function's name.", name);
  auto compute = [=](const Aggregation& rows) {
    return rows.graph.reduce(
        {"own " + name, arrow::float64(), rows.columns, Nulls::Possible}, rows.keep,
        [=](size_t slots) { return std::make_unique<LoopsReducer>(loops, slots); }, false);
  };
  Registry::extend(name, [&](Registry& registry) {
    add_aggregate(registry, {name + kParameters[loops.columns - 1], summary, to_float, compute});
  });
  return {Registry::instance().find(name, 0).signature.name().c_str()};
}

}  // namespace shoal
