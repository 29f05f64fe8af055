// Aggregates whose state is known only by its loops: those of users, and any that is merged between parts.

#include "shoal/custom.h"

#include <cstring>

#include "functions/aggregate/aggregate.h"
#include "functions/aggregate/merging.h"

namespace shoal {
namespace {

std::mutex loops_mutex;

std::map<std::string, NamedLoops>& known_loops() {
  static std::map<std::string, NamedLoops> known;
  return known;
}

/// States travel between parts as values of fixed-size binary, which need not be aligned.
class LoopsReducer final : public Reducer {
 public:
  /// With `takes_states`, its one argument holds states to merge. With an arena, it gives states.
  LoopsReducer(const StateLoops& loops, size_t slots, bool takes_states, Arena* arena)
      : loops_(loops),
        slots_(slots),
        takes_states_(takes_states),
        arena_(arena),
        states_((slots + 1) * loops.state_size) {
    loops_.start(states_.bytes(), slots + 1);
  }

  void add(Slots slots, const Bool* keep, Inputs arguments, size_t count) override {
    Index room[kBlockRows];
    const Index* slot = kept_slots(slots.of_row, keep, count, slots_, room);
    if (takes_states_) {
      for (size_t i = 0; i < count; ++i) {
        if (slot[i] == slots_) continue;
        std::memcpy(state(slots_), arguments[0].as<Text>()[i].data(), loops_.state_size);
        loops_.merge(state(slot[i]), state(slots_));
      }
      return;
    }
    std::vector<const Float*> columns;
    for (const Values& argument : arguments) columns.push_back(argument.as<Float>());
    loops_.add(states_.bytes(), slot, columns.data(), count);
  }

  void merge(const Reducer& later) override {
    for (size_t slot = 0; slot < slots_; ++slot)
      loops_.merge(state(slot), static_cast<const LoopsReducer&>(later).state(slot));
  }

  Values finish(const Index* slots, size_t count, Output room) const override {
    if (arena_ == nullptr) {
      for (size_t i = 0; i < count; ++i)
        room.valid[i] = write_result(loops_.result(state(slots[i])), room.data, i);
      return {room.data, room.valid};
    }
    for (size_t i = 0; i < count; ++i)
      room.as<Text>()[i] = {reinterpret_cast<char*>(state(slots[i])), loops_.state_size};
    arena_->keep_all({room.as<Text>(), count});
    return {room.data};
  }

 private:
  std::byte* state(size_t slot) const { return states_.bytes() + slot * loops_.state_size; }

  StateLoops loops_;
  size_t slots_;
  bool takes_states_;
  Arena* arena_;
  Memory states_;
};

NamedLoops named_loops(const Call& call) {
  const std::optional<NamedLoops> found = state_loops_of(call.text("name"));
  if (!found) fail_query("No aggregate is named {:?} in this process.", call.text("name"));
  return *found;
}

Term as_states(const Aggregation& rows, Terms arguments, bool takes_states) {
  const StateLoops loops = named_loops(rows.call).loops;
  const Step step{fmt::format("{} {}", takes_states ? "merged" : "state of", rows.call.text("name")),
                  arrow::fixed_size_binary(static_cast<int32_t>(loops.state_size)), std::move(arguments),
                  Nulls::Never};
  return rows.graph.reduce(
      step, rows.keep,
      [=, arena = &rows.graph.arena()](size_t slots) {
        return std::make_unique<LoopsReducer>(loops, slots, takes_states, arena);
      },
      Bundling::None);
}

Term low_digits(Term x) {
  if (!x->type.is(Family::Integer) || width_of(x->type.storage) < sizeof(Int)) return x->graph->constant(0.0);
  return elementwise<Wide>({"low digits", arrow::float64(), {convert(x, decimal_type(0))}}, [](Wide value) {
    return value > -kExactInFloat && value < kExactInFloat
               ? 0.0
               : static_cast<Float>(value - static_cast<Wide>(static_cast<Float>(value)));
  });
}

Term state_of(const Aggregation& rows) {
  Terms numbers;
  for (const Term column : rows.columns) {
    numbers.push_back(to_float(column));
    if (named_loops(rows.call).splits_columns) numbers.push_back(low_digits(column));
  }
  return as_states(rows, std::move(numbers), false);
}

Term result_of(Call& call) {
  const Step step{"result of " + call.text("name"), arrow::float64(), {call["x"]}, Nulls::Possible};
  return call.graph.scalar(step, [loops = named_loops(call).loops](Inputs states, size_t count, Output room) {
    const Memory aligned(loops.state_size);
    for (size_t i = 0; i < count; ++i) {
      if (states[0].has(i)) std::memcpy(aligned.bytes(), states[0].as<Text>()[i].data(), loops.state_size);
      room.valid[i] =
          write_result(states[0].has(i) ? loops.result(aligned.bytes()) : std::nullopt, room.data, i);
    }
    return Values{room.data, room.valid};
  });
}

constexpr std::array kParameters = {"x", "x, y", "x, y, w"};

}  // namespace

void add_state_loops(const std::string& aggregate, const StateLoops& loops, bool splits_columns) {
  const std::lock_guard lock(loops_mutex);
  known_loops().emplace(aggregate, NamedLoops{loops, splits_columns});
}

std::optional<NamedLoops> state_loops_of(const std::string& aggregate) {
  const std::lock_guard lock(loops_mutex);
  const auto found = known_loops().find(aggregate);
  return found == known_loops().end() ? std::nullopt : std::optional(found->second);
}

void add_states(Registry& registry) {
  for (size_t columns = 1; columns <= kParameters.size(); ++columns)
    add_aggregate(registry, {fmt::format("state of {}(name, {})", columns, kParameters[columns - 1]), "",
                             to_number, state_of});
  add_aggregate(registry, {"merged state(name, x)", "", any_type,
                           [](const Aggregation& rows) { return as_states(rows, rows.columns, true); }});
  registry.scalar("result of(name, x)", "", result_of);
}

Function define_aggregate(const std::string& name, const std::string& summary, const StateLoops& loops) {
  if (loops.columns - 1 >= kParameters.size()) fail_query("An aggregate takes one to three numbers.");
  if (spell_name(name) != name) fail_query("{:?} cannot be a function's name.", name);
  auto compute = [=](const Aggregation& rows) {
    return rows.graph.reduce(
        {"own " + name, arrow::float64(), rows.columns, Nulls::Possible}, rows.keep,
        [=](size_t slots) { return std::make_unique<LoopsReducer>(loops, slots, false, nullptr); },
        Bundling::None);
  };
  Registry::extend(name, [&](Registry& registry) {
    add_aggregate(registry,
                  {fmt::format("{}({})", name, kParameters[loops.columns - 1]), summary, to_float, compute});
    add_state_loops(name, loops);
  });
  return {Registry::instance().find(name, 0).signature.name().c_str()};
}

}  // namespace shoal
