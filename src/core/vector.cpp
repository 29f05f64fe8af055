#include "core/vector.h"

#include "core/threads.h"

namespace shoal {

Vector Vector::picked(Values source, Storage storage, std::span<const Index> indices) {
  Vector picked(storage, indices.size());
  Bool* picked_valid = source.valid ? picked.valid() : nullptr;
  parallel_ranges(indices.size(), kMorselRows, [&](size_t begin, size_t end) {
    const Output room{picked.at(begin), picked_valid ? picked_valid + begin : nullptr};
    gather(picked.width(), source, indices.data() + begin, end - begin, room);
  });
  return picked;
}

}  // namespace shoal
