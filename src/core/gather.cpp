#include "core/gather.h"

#include <cstring>

#include "core/outflow.h"
#include "core/simd.h"

namespace shoal {

template <class Place>
void gather(size_t width, const void* source, const Place* indices, size_t count, void* target) {
  with_width(width, [=]<class T>(T) {
    for_keys(indices, count, [=](size_t i, Index index) {
      static_cast<T*>(target)[i] = static_cast<const T*>(source)[index];
    });
  });
}

template void gather(size_t, const void*, const uint16_t*, size_t, void*);
template void gather(size_t, const void*, const Index*, size_t, void*);

void scatter(size_t width, const void* source, const Index* indices, size_t count, void* target) {
  with_width(width, [=]<class T>(T) {
    for_keys(indices, count, [=](size_t i, Index index) {
      static_cast<T*>(target)[index] = static_cast<const T*>(source)[i];
    });
  });
}

Values gather(size_t width, Values source, const Index* indices, size_t count, Output room) {
  gather(width, source.data, indices, count, room.data);
  if (source.valid == nullptr) return {room.data};
  gather(1, source.valid, indices, count, room.valid);
  return {room.data, room.valid};
}

Values repeat(size_t width, Values source, size_t count, Output room) {
  with_width(width, [=]<class T>(T) {
    vectorized([=, value = *source.as<T>()] { std::fill_n(room.as<T>(), count, value); });
  });
  if (source.valid == nullptr) return {room.data};
  std::fill_n(room.valid, count, *source.valid);
  return {room.data, room.valid};
}

// A burst of prefetches would be dropped.
void warm(const void* data, size_t bytes) {
  for (size_t at = 0; bytes <= kMostCachedBytes && at < bytes; at += kCacheLine)
    static_cast<void>(static_cast<const volatile uint8_t*>(data)[at]);
}

Reach reach_of(const Index* rows, size_t count) {
  return vectorized([=] {
    Index least = kNoIndex;
    Index beyond = 0;
    for (size_t i = 0; i < count; ++i) {
      const Index row = rows[i];
      least = row < least ? row : least;
      beyond = row + 1 > beyond ? row + 1 : beyond;  // kNoIndex wraps to 0
    }
    return Reach{least, beyond == 0 ? 0 : beyond - 1};
  });
}

size_t gather_dense(size_t width, const uint8_t* source, size_t size, const Index* rows, size_t count,
                    void* target) {
  using Eight [[gnu::vector_size(32)]] = uint32_t;
  auto run = [=]<class T>(T) {
    constexpr size_t kStep = sizeof(Eight) / sizeof(T);
    size_t i = 0;
    for (; i + 8 <= count && rows[i] + 2 * kStep <= size; i += kStep) {
      if (rows[i + kStep - 1] - rows[i] >= 2 * kStep) {
        for (size_t j = i; j < i + kStep; ++j)
          static_cast<T*>(target)[j] = reinterpret_cast<const T*>(source)[rows[j]];
        continue;
      }
      Eight window[2];
      Eight picks;
      std::memcpy(&window[0], source + rows[i] * sizeof(T), sizeof(Eight));
      std::memcpy(&window[1], source + rows[i] * sizeof(T) + sizeof(Eight), sizeof(Eight));
      std::memcpy(&picks, rows + i, sizeof(picks));
      picks -= rows[i];
      if constexpr (sizeof(T) == 8)
        picks =
            2 * __builtin_shufflevector(picks, picks, 0, 0, 1, 1, 2, 2, 3, 3) + Eight{0, 1, 0, 1, 0, 1, 0, 1};
#if defined(__clang__)
      Eight picked;
      for (size_t j = 0; j < 8; ++j) picked[j] = window[picks[j] / 8][picks[j] % 8];
#else
      const Eight picked = __builtin_shuffle(window[0], window[1], picks);
#endif
      std::memcpy(static_cast<T*>(target) + i, &picked, sizeof(picked));
    }
    return i;
  };
  return vectorized([=] { return width == 4 ? run(uint32_t{}) : width == 8 ? run(uint64_t{}) : 0; });
}

}  // namespace shoal
