#include "core/vector.h"

#include "core/threads.h"

namespace shoal {

Vector Vector::pick(std::span<const Index> indices) const {
  Vector picked(storage_, indices.size());
  const Values source = values();
  Bool* picked_valid = source.valid ? picked.valid() : nullptr;
  parallel_ranges(indices.size(), kMorselRows, [&](size_t begin, size_t end) {
    const Output room{picked.at(begin), picked_valid ? picked_valid + begin : nullptr};
    gather(width(), source, indices.data() + begin, end - begin, room);
  });
  return picked;
}

}  // namespace shoal
