#pragma once

// The small states that aggregates, cumulative windows and rolling windows all fold values into.
//
// A state has `add(values...)`, `merge(later)` and `result()`, which may be optional. With `kAnyOrder`, it
// allows a block to be spread over several states that are merged afterwards. It may also have
// `add_block(keep, count, values...)`, a faster way to add many rows of one group.

#include <cmath>

#include "core/bits.h"
#include "functions/scalar/elementwise.h"

namespace shoal {

struct Count {
  static constexpr Bundling kBundling = Bundling::Sum;
  Index count = 0;
  void add() { ++count; }
  void add_block(const Bool* keep, size_t rows) { count += keep ? count_set(keep, rows) : rows; }
  void merge(const Count& later) { count += later.count; }
  Int result() const { return count; }
};

template <class T>
struct Sum {
  static constexpr bool kAnyOrder = true;
  static constexpr Bundling kBundling = Bundling::Sum;
  T sum = 0;
  void add(T x) {
    // What lies under nulls is added to a state of its own, and may overflow it.
    if constexpr (std::is_same_v<T, Int>)
      sum = static_cast<Int>(static_cast<uint64_t>(sum) + x);
    else
      sum += x;
  }
  void merge(const Sum& later) { add(later.sum); }
  T result() const { return sum; }
};

/// Counts its wrap-arounds, so that only the true total decides about overflow, not the order of the values.
template <class T>
struct ExactSum {
  T sum = 0;
  Int wraps = 0;
  void add(T x) {
    if (__builtin_add_overflow(sum, x, &sum)) [[unlikely]]
      wraps += x < 0 ? -1 : 1;
  }
  // The halves of a block's values can be summed apart without any check.
  void add_block(const Bool* keep, size_t rows, const Int* values)
    requires std::is_same_v<T, Int>
  {
    const Wide total = result() + vectorized([=] {
                         Int high = 0;
                         Int low = 0;
                         for (size_t i = 0; i < rows; ++i) {
                           const Int x = values[i] & (keep ? -Int{keep[i]} : -1);
                           high += x >> 32;
                           low += x & 0xffffffff;
                         }
                         return high * (Wide{1} << 32) + low;
                       });
    sum = static_cast<Int>(total);
    wraps = static_cast<Int>((total - sum) >> 64);
  }
  void merge(const ExactSum& later) {
    add(later.sum);
    wraps += later.wraps;
  }
  Wide result() const {
    if constexpr (std::is_same_v<T, Int>) return sum + wraps * (Wide{1} << 64);
    return wraps == 0 ? sum : kTooLarge;
  }
};

struct Product {
  Float product = 1;
  void add(Float x) { product *= x; }
  void merge(const Product& later) { add(later.product); }
  Float result() const { return product; }
};

/// Sticks at kTooLarge, which only a zero undoes.
struct ExactProduct {
  Wide product = 1;
  void add(Wide x) {
    if (__builtin_mul_overflow(product, x, &product)) product = kTooLarge;
  }
  void merge(const ExactProduct& later) { add(later.product); }
  Wide result() const { return product; }
};

struct Mean {
  Float sum = 0;
  Float count = 0;
  void add(Float x) { merge({x, 1}); }
  void merge(const Mean& later) {
    sum += later.sum;
    count += later.count;
  }
  Float result() const { return sum / count; }
};

/// Welford's update and Chan's merge, which keep their digits at a large mean.
struct Variance {
  Float count = 0;
  Float mean = 0;
  Float squares = 0;
  void add(Float x) {
    const Float step = x - mean;
    mean += step / ++count;
    squares += step * (x - mean);
  }
  void add_block(const Bool* keep, size_t rows, const Float* values);
  void merge(const Variance& later) {
    if (count == 0)
      *this = later;
    else if (later.count > 0) {
      const Float step = later.mean - mean;
      const Float share = later.count / (count + later.count);
      squares += later.squares + step * step * count * share;
      mean += step * share;
      count += later.count;
    }
  }
  std::optional<Float> result() const {
    return count > 1 ? std::optional(squares / (count - 1)) : std::nullopt;
  }
};

struct Deviation : Variance {
  std::optional<Float> result() const {
    return count > 1 ? std::optional(std::sqrt(squares / (count - 1))) : std::nullopt;
  }
};

/// The least or the greatest value. A NaN stays.
template <class T, bool kGreatest>
struct Extreme {
  static constexpr bool kAnyOrder = true;
  static constexpr Bundling kBundling = !std::is_same_v<T, Int> && !std::is_same_v<T, int32_t>
                                            ? Bundling::None
                                        : kGreatest ? Bundling::Greatest
                                                    : Bundling::Least;
  static constexpr T worst() {
    if constexpr (std::is_same_v<T, Float>)
      return kGreatest ? -INFINITY : INFINITY;
    else if constexpr (std::is_same_v<T, Wide>)
      return kGreatest ? -kTooLarge : kTooLarge;
    else if constexpr (std::is_same_v<T, Bool>)
      return kGreatest ? 0 : 1;
    else
      return kGreatest ? std::numeric_limits<T>::min() : std::numeric_limits<T>::max();
  }
  T best = worst();
  void add(T x) {
    const T better = kGreatest ? std::max(best, x) : std::min(best, x);
    if constexpr (std::is_same_v<T, Float>) {
      // Adds -0, or a NaN for a NaN. Choosing would become a branch that cannot be predicted.
      best = better + std::bit_cast<Float>(uint64_t{1} << 63 ^ -uint64_t{x != x} << 51);
    } else {
      best = better;
    }
  }
  void merge(const Extreme& later) { add(later.best); }
  T result() const { return best; }
};

template <bool kGreatest>
struct Extreme<Text, kGreatest> {
  Text best;
  bool seen = false;
  void add(Text x) {
    if (!std::exchange(seen, true) || (kGreatest ? x > best : x < best)) best = x;
  }
  void merge(const Extreme& later) {
    if (later.seen) add(later.best);
  }
  Text result() const { return best; }
};

/// Writes a state's result, and says whether it had one.
template <class T>
bool write_result(const T& result, void* values, size_t index) {
  if constexpr (requires { result.has_value(); }) {
    return write_result(result.value_or(typename T::value_type()), values, index) && result.has_value();
  } else {
    static_cast<T*>(values)[index] = result;
    return true;
  }
}

template <class State>
constexpr bool kMayBeNull = requires(State state) { state.result().has_value(); };

/// Calls `visit` with each argument's values, as the types that the state's `add` takes.
template <class State, class Visit>
void with_state_inputs(Inputs arguments, Visit visit) {
  [&]<class Owner, class... In>(void (Owner::*)(In...)) { with_typed<In...>(arguments, visit); }(&State::add);
}

// These pick the state for a type. A `driver` has `fold<State>(step)`, which runs it over groups or windows.

inline Term to_summable(Term x) { return decode(x)->type.is(Family::Duration) ? decode(x) : to_number(x); }

/// The sum before it is checked: a float, or a number that may be beyond `widened(x->type)`.
Term unchecked_sum(const auto& driver, Term x) {
  const Type& type = x->type;
  if (type.is(Family::Float)) return driver.template fold<Sum<Float>>({"sum", arrow::float64(), {x}});
  if (type.lane == Lane::Wide)
    return driver.template fold<ExactSum<Wide>>({"sum", decimal_type(type.scale()), {x}});
  // A table has under 2^32 rows, so narrow integers cannot overflow.
  if (type.storage != Storage::I64 && type.storage != Storage::U32)
    return driver.template fold<Sum<Int>>({"sum", arrow::int64(), {x}});
  return driver.template fold<ExactSum<Int>>({"sum", decimal_type(0), {x}});
}

Term sum_by(const auto& driver, Term x) {
  const Term sum = unchecked_sum(driver, x);
  return sum->type.lane == Lane::Wide ? fit(sum, widened(x->type)) : sum;
}

Term product_by(const auto& driver, Term x) {
  if (!x->type.is(Family::Integer))
    return driver.template fold<Product>({"product", arrow::float64(), {to_float(x)}});
  const Type wide = decimal_type(0);
  return fit(driver.template fold<ExactProduct>({"product", wide, {convert(x, wide)}}), widened(x->type));
}

/// Half the size, so that twice as many groups stay in cache.
template <bool kGreatest>
struct NarrowExtreme : Extreme<int32_t, kGreatest> {
  void add(Int x) { Extreme<int32_t, kGreatest>::add(static_cast<int32_t>(x)); }
  Int result() const { return this->best; }
};

inline bool has_narrow_extremes(const Type& type) {
  return type.storage == Storage::I32 && type.lane == Lane::Int;
}

template <bool kGreatest>
Term extreme_by(const auto& driver, Term x) {
  if (has_narrow_extremes(x->type)) {
    return driver.template fold<NarrowExtreme<kGreatest>>({kGreatest ? "max" : "min", x->type, {x}});
  }
  return with_lane(x->type.lane, [&]<class T>(T) {
    return driver.template fold<Extreme<T, kGreatest>>({kGreatest ? "max" : "min", x->type, {x}});
  });
}

}  // namespace shoal
