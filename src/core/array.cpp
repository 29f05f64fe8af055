#include "core/array.h"

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>

#include "core/bits.h"
#include "core/threads.h"
#include "core/tuning.h"

namespace shoal {

Memory to_bits(const Bool* flags, size_t count) {
  Buffer<uint8_t> bits((count + 7) / 8);
  parallel_ranges(count, 16 * kMorselRows, [&](size_t begin, size_t end) {
    pack_bits(flags + begin, end - begin, bits.data() + begin / 8);
  });
  return bits;
}

Memory to_bitmap(const Bool* valid, size_t count) {
  return all_set(valid, count) ? Memory() : to_bits(valid, count);
}

Array make_array(const Type& type, size_t rows, const std::vector<Memory>& buffers) {
  auto data = arrow::ArrayData::Make(type.arrow, static_cast<int64_t>(rows));
  for (const Memory& buffer : buffers) data->buffers.push_back(buffer.to_arrow());
  if (buffers[0].bytes() == nullptr) data->null_count = 0;
  if (type.is(Family::Dictionary)) data->dictionary = type.levels->chunk(0)->data();
  return arrow::MakeArray(data);
}

}  // namespace shoal
