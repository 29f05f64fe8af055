#pragma once

#include "core/errors.h"
#include "core/simd.h"
#include "functions/scalar/operations.h"
#include "functions/scalar/steps.h"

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
  return row_step(std::move(step), [compute](Inputs arguments, size_t count, Output room) {
    with_typed<In...>(arguments, [&](const In*... values) {
      vectorized_for<Out, In...>([=, out = room.as<Out>()] {
        for (size_t i = 0; i < count; ++i) out[i] = compute(values[i]...);
      });
    });
    return Values{room.data, all_valid(arguments, count, room.valid)};
  });
}

/// The same, but where `is_rare(values...)`, `compute_rare` gives the result, outside the vector loop.
template <class... In, class Compute, class IsRare, class ComputeRare>
Term elementwise(Step step, Compute compute, IsRare is_rare, ComputeRare compute_rare) {
  using Out = std::invoke_result_t<Compute, In...>;
  return row_step(std::move(step), [=](Inputs arguments, size_t count, Output room) {
    with_typed<In...>(arguments, [&, out = room.as<Out>()](const In*... values) {
      const Int has_rare = vectorized_for<Out, In...>([=] {
        for (size_t i = 0; i < count; ++i) out[i] = compute(values[i]...);
        Int any = 0;
        for (size_t i = 0; i < count; ++i) any |= Int{is_rare(values[i]...)};
        return any;
      });
      for (size_t i = 0; has_rare != 0 && i < count; ++i) {
        if (is_rare(values[i]...)) out[i] = compute_rare(values[i]...);
      }
    });
    return Values{room.data, all_valid(arguments, count, room.valid)};
  });
}

/// The same for `failed = compute(result, values...)`, where a failure on a row that counts is an error
/// with the message `explain(values...)`. A block is first given to `attempt`, which is like `compute` but
/// may give up on values that do not suit vectors.
template <class Out, class... In, class Attempt, class Compute, class Explain>
Term checked(Step step, Attempt attempt, Compute compute, const Explain& explain) {
  return fallible(std::move(step), [=](Inputs arguments, size_t count, Output room) {
    const Values result{room.data, all_valid(arguments, count, room.valid)};
    with_typed<In...>(arguments, [&, out = room.as<Out>()](const In*... values) {
      const Int failed = vectorized_for<Out, In...>([=] {
        Int any = 0;
        for (size_t i = 0; i < count; ++i) any |= Int{attempt(out[i], values[i]...)};
        return any;
      });
      for (size_t i = 0; failed != 0 && i < count; ++i) {
        if (result.has(i) && compute(out[i], values[i]...)) throw ValueFailure{i, explain(values[i]...)};
      }
    });
    return result;
  });
}

template <class Out, class... In, class Compute, class Explain>
Term checked(Step step, Compute compute, const Explain& explain) {
  return checked<Out, In...>(std::move(step), compute, compute, explain);
}

/// Fails on the row that `each_valid` is at.
template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw ValueFailure{0, fmt::format(format, std::forward<Args>(args)...)};
}

/// Calls `visit(row, values...)` for the rows that `valid` flags, and `skip(row)` for the others.
template <class... In, class Visit, class Skip>
void each_valid(Inputs arguments, size_t count, const Bool* valid, Visit visit, Skip skip) {
  with_typed<In...>(arguments, [&](const In*... values) {
    size_t row = 0;
    try {
      for (; row < count; ++row) valid == nullptr || valid[row] != 0 ? visit(row, values[row]...) : skip(row);
    } catch (ValueFailure& failure) {
      failure.index = row;
      throw;
    }
  });
}

/// For work that is too branchy for vectors: `compute(values...)` on the rows without nulls. It gives an
/// optional, which may be empty if the step has `Nulls::Possible`, and it may `refuse` if it `can_fail`.
template <class... In, class Compute>
Term rowwise(Step step, Compute compute, KernelTraits traits = {}) {
  using Out = typename std::invoke_result_t<Compute, In...>::value_type;
  auto kernel = [compute](Inputs arguments, size_t count, Output room) {
    const Bool* valid = all_valid(arguments, count, room.valid);
    auto put = [room](size_t row, std::optional<Out> result) {
      room.as<Out>()[row] = result ? *result : Out{};
      room.valid[row] = result.has_value();
    };
    each_valid<In...>(
        arguments, count, valid, [&](size_t row, In... values) { put(row, compute(values...)); },
        [&](size_t row) { put(row, std::nullopt); });
    return Values{room.data, all_set(room.valid, count) ? nullptr : room.valid};
  };
  return row_step(std::move(step), kernel, traits);
}

}  // namespace shoal
