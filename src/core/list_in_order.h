#pragma once

#include <optional>

#include "core/buffer.h"
#include "core/values.h"

namespace shoal {

/// Puts parts end to end that threads finish nearly in order. Each is copied as soon as its place is known,
/// while it is still in cache. Room that no part reaches is never touched, and so takes no memory.
class ListInOrder {
 public:
  ListInOrder(size_t parts, size_t most_values) : waiting_(parts), whole_(most_values) {}

  void put(size_t index, Buffer<Index> part);
  Buffer<Index> whole() const { return {whole_, placed_values_}; }

 private:
  std::mutex mutex_;
  std::vector<std::optional<Buffer<Index>>> waiting_;
  size_t placed_parts_ = 0;
  size_t placed_values_ = 0;
  Buffer<Index> whole_;
};

}  // namespace shoal
