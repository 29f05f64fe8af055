#pragma once

#include "keys/encoder.h"

namespace shoal {

/// The texts that an encoder only hashes. Rows with equal words have equal keys once these are equal too.
class HashedTexts {
 public:
  explicit HashedTexts(const KeyEncoder& encoder);

  /// For one block of other `keys`, where each row has the words of the encoder's row `partners[i]`: turns
  /// the partners whose texts differ into kNoIndex, and returns whether there were none.
  bool confirm(std::span<const Reader> keys, size_t begin, size_t count, Index* partners) const;
  /// The same for all rows.
  bool confirm(std::span<const Reader> keys, Index* partners) const;

 private:
  struct Copy {
    size_t key;
    Vector texts;
  };

  std::vector<Copy> copies_;
  std::shared_ptr<Arena> arena_ = std::make_shared<Arena>();
};

}  // namespace shoal
