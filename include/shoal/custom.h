#pragma once

// Two ways to bring a function of your own: `define_aggregate` at native speed, and `apply` for anything
// else.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <arrow/type_fwd.h>

#include "shoal/expr.h"

namespace shoal {

/// The loops over an array of states, through which the engine runs a state of any type.
struct StateLoops {
  size_t state_size;
  size_t columns;
  void (*start)(void* states, size_t count);
  void (*add)(void* states, const uint32_t* state_of_row, const double* const* columns, size_t rows);
  void (*merge)(void* state, const void* later);
  std::optional<double> (*result)(const void* state);

  template <class State>
  static constexpr StateLoops of() {
    static_assert(std::is_trivially_copyable_v<State>, "States are moved as bytes.");
    return of<State>(positions(&State::add));
  }

 private:
  template <class Owner, class... Numbers>
  static constexpr auto positions(void (Owner::* /*add*/)(Numbers...)) {
    return std::index_sequence_for<Numbers...>();
  }

  template <class State, size_t... kColumn>
  static constexpr StateLoops of(std::index_sequence<kColumn...> /*positions*/) {
    return {sizeof(State),
            sizeof...(kColumn),
            [](void* states, size_t count) {
              std::uninitialized_fill_n(static_cast<State*>(states), count, State());
            },
            [](void* states, const uint32_t* state_of_row, const double* const* columns, size_t rows) {
              for (size_t row = 0; row < rows; ++row)
                static_cast<State*>(states)[state_of_row[row]].add(columns[kColumn][row]...);
            },
            [](void* state, const void* later) {
              static_cast<State*>(state)->merge(*static_cast<const State*>(later));
            },
            [](const void* state) -> std::optional<double> {
              return static_cast<const State*>(state)->result();
            }};
  }
};

Function define_aggregate(const std::string& name, const std::string& summary, const StateLoops& loops);

/// Adds an aggregate of one to three numbers, for expressions and pipeline text alike. It gets `where`,
/// `skip_nulls`, threads and streaming as the built-in ones do. A default-made `State` has seen no row, and
/// has
///
///     void add(double x);               // takes one more row
///     void merge(const State& later);   // takes what another state has seen of later rows, if any
///     double result() const;            // or std::optional<double>, for null
template <class State>
Function define_aggregate(const std::string& name, const std::string& summary = "") {
  return define_aggregate(name, summary, StateLoops::of<State>());
}

/// Whole columns with each group's rows side by side: group `g` has those from `starts[g]` up to
/// `starts[g + 1]`. Groups are in group order.
struct GroupedColumns {
  std::vector<std::shared_ptr<arrow::Array>> columns;
  std::span<const uint32_t> starts;
  /// For messages: `group shop = "b"`, or `the table`.
  std::function<std::string(size_t group)> name_group;
};

/// A value for each of the groups, or for each of their rows as they were given.
struct Applied {
  std::shared_ptr<arrow::ChunkedArray> values;
  bool per_row = false;
};

using GroupFunction = std::function<Applied(const GroupedColumns&)>;

/// An expression that hands all groups to `function` in one call, on the thread that runs the verb. Where
/// work spills to disk, there is a call for each batch of groups. With `by_row`, it gets the rows in their
/// order as one group, and must give a value for each. `name` is for messages.
Expr apply(std::string name, GroupFunction function, const std::vector<Expr>& columns, bool by_row = false);

}  // namespace shoal
