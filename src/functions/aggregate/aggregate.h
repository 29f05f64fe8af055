#pragma once

#include "functions/aggregate/merging.h"
#include "functions/aggregate/reducer.h"
#include "functions/registry.h"

namespace shoal {

/// One call of an aggregate. Its rows are those that `where` and the nulls leave.
struct Aggregation : KeptRows {
  Call& call;
  /// The arguments named x, y, w or key, in the signature's order.
  Terms columns;

  Term operator[](size_t index) const { return columns[index]; }
};

struct Aggregate {
  /// Without `where` and `skip_nulls`, which every aggregate gets.
  std::string signature;
  std::string summary;
  /// Checks and converts each of the columns.
  Term (*adapt)(Term);
  std::function<Term(const Aggregation&)> compute;

  enum class Kind : uint8_t {
    Plain,
    Counts,      ///< gives a value even for no rows
    ByPosition,  ///< takes nulls as they come, unless asked to skip them
  };
  Kind kind = Kind::Plain;
};

void add_aggregate(Registry& registry, Aggregate aggregate);

/// An aggregate of floats from its state alone.
template <class State>
void add_aggregate(Registry& registry, const std::string& signature, std::string summary) {
  add_state_loops(Signature(signature).name(), StateLoops::of<State>());
  add_aggregate(registry, {signature, std::move(summary), to_float, [signature](const Aggregation& rows) {
                             return rows.fold<State>({signature, arrow::float64(), rows.columns});
                           }});
}

inline Term any_type(Term term) { return term; }

/// For averages: numbers, durations and timestamps as floats, and such a float in the type of `like`.
Term to_averageable(Term x);
Term average_like(Term average, const Type& like);

}  // namespace shoal
