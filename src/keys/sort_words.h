#pragma once

#include <span>

#include "keys/encoder.h"

namespace shoal {

/// Sorts on this thread.
void sort_words(std::span<Word> words);

/// Sorts, on all threads if there are many, distinct words that use only their low `bits` and already ascend
/// in their lowest `sorted_bits`. `spare` is room for as many.
void sort_words(std::span<Word> words, int sorted_bits, int bits, Word* spare);

constexpr size_t kMostPlacedByRank = 16;
inline bool can_place_by_rank(size_t values) { return values >= 4 && values <= kMostPlacedByRank; }

/// Writes each of a few values at the number of smaller ones. Equal values leave gaps behind them.
void place_by_rank(std::span<const Int> values, Int* target);

/// Moves the value of rank `rank` to that position, with none larger before it and none smaller after.
void select_rank(std::span<Int> values, size_t rank);

}  // namespace shoal
