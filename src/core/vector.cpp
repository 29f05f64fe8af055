#include "core/vector.h"

#include "core/outflow.h"
#include "core/threads.h"

namespace shoal {

void Vector::stream(size_t index, size_t count, Values values, Storage from) const {
  if (size_ * width() <= kMostCachedBytes) return write(index, count, values, from);
  Block narrow;
  if (width_of(from) != width()) {
    convert(from, values.data, storage_, narrow.data, count);
    values.data = narrow.data;
  }
  stream_copy(at(index), values.data, count * width(), size_ * width());
  if (!all_set(values.valid, count)) std::copy_n(values.valid, count, valid() + index);
}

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
