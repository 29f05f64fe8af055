#pragma once

#include "core/errors.h"
#include "core/simd.h"
#include "functions/scalar/operations.h"

namespace shoal {

/// Where none of the arguments is null.
inline const Bool* all_valid(Inputs arguments, size_t count, Bool* room) {
  const Bool* valid = nullptr;
  for (const Values& argument : arguments) valid = both_valid(valid, argument.valid, count, room);
  return valid;
}

/// Calls `visit` with each argument's values, as the types `In`.
template <class... In, class Visit>
auto with_typed(Inputs arguments, Visit visit) {
  return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    return visit(arguments[kIndex].template as<In>()...);
  }(std::index_sequence_for<In...>());
}

/// Vectors help the narrow lanes only, and each use of them triples the code.
template <class... Types, class Loop>
auto vectorized_for(const Loop& loop) {
  if constexpr (((sizeof(Types) <= sizeof(Int)) && ...)) {
    return vectorized(loop);
  } else {
    return loop();
  }
}

/// `compute(values...)` for each row, and null where an argument is. It also runs on what lies under nulls.
template <class... In, class Compute>
Term elementwise(Step step, Compute compute) {
  using Out = std::invoke_result_t<Compute, In...>;
  Graph& graph = *step.arguments[0]->graph;
  return graph.scalar(std::move(step), [compute](Inputs arguments, size_t count, Output room) {
    with_typed<In...>(arguments, [&](const In*... values) {
      vectorized_for<Out, In...>([=, out = room.as<Out>()] {
        for (size_t i = 0; i < count; ++i) out[i] = compute(values[i]...);
      });
    });
    return Values{room.data, all_valid(arguments, count, room.valid)};
  });
}

/// The same for `failed = compute(result, values...)`, where a failure on a row that counts is an error
/// with the message `explain(values...)`.
template <class Out, class... In, class Compute, class Explain>
Term checked(Step step, Compute compute, Explain explain) {
  return fallible(std::move(step), [compute, explain](Inputs arguments, size_t count, Output room) {
    const Values result{room.data, all_valid(arguments, count, room.valid)};
    with_typed<In...>(arguments, [&, out = room.as<Out>()](const In*... values) {
      const Int failed = vectorized_for<Out, In...>([=] {
        Int any = 0;
        for (size_t i = 0; i < count; ++i) any |= Int{compute(out[i], values[i]...)};
        return any;
      });
      for (size_t i = 0; failed != 0 && i < count; ++i) {
        if (result.has(i) && compute(out[i], values[i]...)) throw ValueFailure{i, explain(values[i]...)};
      }
    });
    return result;
  });
}

}  // namespace shoal
