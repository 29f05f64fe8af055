#pragma once

#include "core/bits.h"
#include "keys/partition.h"

namespace shoal {

/// Numbers the dense keys of a piece in the order in which they come, as KeyTable does for any keys.
class DenseTable {
 public:
  explicit DenseTable(size_t range) : ids_(range), first_positions_(range) {}

  std::span<const Index> first_positions() const { return {first_positions_.data(), size_}; }

  void clear() {
    size_ = 0;
    std::ranges::fill(ids_, kNoIndex);
  }

  void insert(const uint16_t* keys, size_t count, Index position, Index* ids, const uint16_t* upcoming) {
    for (size_t i = 0; i < std::min(count, kBlockRows) + 32; i += 32) __builtin_prefetch(upcoming + i);
    Index* id_of_key = ids_.data();
    Index* first_positions = first_positions_.data();
    // Whether a key is new cannot be predicted, so the new ones are first listed without a branch.
    for_blocks(0, count, [&](size_t begin, size_t rows) {
      Bool is_unknown[kBlockRows];
      Index unknown[kBlockRows];
      gather_from_places(sizeof(Index), id_of_key, keys + begin, rows, ids + begin);
      flag_present(ids + begin, rows, false, is_unknown);
      Index size = size_;
      const size_t unknowns = list_set(is_unknown, rows, begin, unknown);
      // With its key beside each position, the loads can all come before the stores.
      for (Index& i : std::span(unknown, unknowns)) i |= Index{keys[i]} << 16;
      for_keys(unknown, unknowns, [&](size_t, Index both) {
        const uint16_t i = both;
        Index& id = id_of_key[both >> 16];
        if (id == kNoIndex) {
          first_positions[size] = position + i;
          id = size++;
        }
        ids[i] = id;
      });
      size_ = size;
    });
  }

 private:
  Buffer<Index> ids_;
  Buffer<Index> first_positions_;
  Index size_ = 0;
};

}  // namespace shoal
