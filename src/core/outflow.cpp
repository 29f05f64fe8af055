#include "core/outflow.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include "core/values.h"

namespace shoal {
namespace {

constexpr size_t kVector = 16;

template <class T>
auto pick_vector(const T* source, const auto* at) {
  using Four [[gnu::vector_size(kVector)]] = uint32_t;
  using Two [[gnu::vector_size(kVector)]] = uint64_t;
  if constexpr (sizeof(T) == kVector) {
    Two both;
    std::memcpy(&both, source + at[0], kVector);
    return both;
  } else if constexpr (sizeof(T) == sizeof(uint64_t)) {
    return Two{source[at[0]], source[at[1]]};
  } else {
    return Four{source[at[0]], source[at[1]], source[at[2]], source[at[3]]};
  }
}

template <size_t kBytes>
void stream(std::byte* target, const std::byte* source) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::Full128<uint8_t> lanes;
  for (size_t at = 0; at < kBytes; at += kVector) {
    hn::Stream(hn::LoadU(lanes, reinterpret_cast<const uint8_t*>(source) + at), lanes,
               reinterpret_cast<uint8_t*>(target) + at);
  }
}

}  // namespace

void Outflow::append(const void* source, size_t bytes) {
  if (bytes == 0) return;
  std::byte* target = next_;
  next_ += bytes;
  if (!streams_) return static_cast<void>(std::memcpy(target, source, bytes));
  const auto* from = static_cast<const std::byte*>(source);
  std::byte* line = lines_ + kCacheLine;
  const size_t waiting = reinterpret_cast<uintptr_t>(target) % kCacheLine;
  const bool is_long = bytes >= kCacheLine;
  is_long ? std::memcpy(line + waiting, from, kCacheLine) : std::memcpy(line + waiting, from, bytes);
  if (waiting + bytes < kCacheLine) return;
  size_t done = kCacheLine - waiting;
  for (; done + kCacheLine <= bytes; done += kCacheLine) stream<kCacheLine>(target + done, from + done);
  if (const std::ptrdiff_t foreign = first_ - (target - waiting); foreign > 0) {
    std::memcpy(first_, line + foreign, kCacheLine - foreign);
  } else {
    stream<kCacheLine>(target - waiting, line);
  }
  is_long ? std::memcpy(line + (bytes - done) - kCacheLine, from + bytes - kCacheLine, kCacheLine)
          : std::memcpy(line, from + done, bytes - done);
}

void Outflow::flush() {
  const size_t filled = reinterpret_cast<uintptr_t>(next_) % kCacheLine;
  const size_t own = std::min<size_t>(filled, next_ - first_);
  if (streams_) std::copy_n(lines_ + kCacheLine + filled - own, own, next_ - own);
}

void stream_copy(void* target, const void* source, size_t bytes, size_t whole_bytes) {
  Outflow outflow(target, whole_bytes);
  outflow.append(source, bytes);
  outflow.flush();
}

template <class Place>
void stream_gather(size_t width, const void* source, const Place* indices, size_t count, void* target) {
  with_width(width, [=]<class T>(T) {
    const auto* from = static_cast<const T*>(source);
    auto* to = static_cast<T*>(target);
    size_t i = 0;
    if constexpr (sizeof(T) >= sizeof(uint32_t)) {
      for (; i < count && reinterpret_cast<uintptr_t>(to + i) % kCacheLine != 0; ++i)
        to[i] = from[indices[i]];
      for (; i + kCacheLine / sizeof(T) <= count; i += kCacheLine / sizeof(T)) {
        __builtin_prefetch(indices + i + 512);
#pragma GCC unroll 4
        for (size_t j = 0; j < kCacheLine / sizeof(T); j += kVector / sizeof(T)) {
          const auto values = pick_vector(from, indices + i + j);
          stream<kVector>(reinterpret_cast<std::byte*>(to + i + j),
                          reinterpret_cast<const std::byte*>(&values));
        }
      }
    }
#pragma GCC unroll 8
    for (; i < count; ++i) to[i] = from[indices[i]];
  });
}

template void stream_gather(size_t, const void*, const uint16_t*, size_t, void*);
template void stream_gather(size_t, const void*, const uint32_t*, size_t, void*);

void finish_streaming() { hwy::FlushStream(); }

}  // namespace shoal
