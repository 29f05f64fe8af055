#pragma once

#include <span>

#include "core/simd.h"
#include "core/values.h"

namespace shoal {

// Finding the value at one place of a sorted order, without sorting.

/// Ints or Floats, as Ints that order as they do.
template <class T>
void write_keys(const T* values, size_t count, Int* keys) {
  vectorized([=] {
    for (size_t i = 0; i < count; ++i) {
      if constexpr (std::is_same_v<T, Float>)
        keys[i] = float_key(values[i]);
      else
        keys[i] = values[i];
    }
  });
}

struct Ranked {
  Int at_rank;
  /// Only if the rank is not the last.
  Int next;
  Int last;
};

/// Reorders the keys, of which there is at least one.
Ranked find_rank(std::span<Int> keys, size_t rank);

/// The same for the keys of very many Ints or Floats, which it leaves alone. It uses all threads.
template <class T>
Ranked find_rank_among_many(std::span<const T> values, size_t rank);

}  // namespace shoal
