#pragma once

#include <cstddef>

#include "core/tuning.h"

namespace shoal {

/// A whole of more bytes will have left the caches before it is read.
constexpr size_t kMostCachedBytes = 4 << 20;

/// Short bursts of stores past the caches drain while the next one is prepared.
constexpr size_t kBurstBytes = 1024;

/// Appends to memory, past the caches if that is part of so large a whole. Only whole cache lines can skip
/// being read first, so the rest of one append waits for the next.
class Outflow {
 public:
  Outflow(void* target, size_t whole_bytes)
      : first_(static_cast<std::byte*>(target)), next_(first_), streams_(whole_bytes > kMostCachedBytes) {}

  void append(const void* source, size_t bytes);
  /// Writes what still waits. End with `finish_streaming`.
  void flush();

 private:
  std::byte* first_;
  std::byte* next_;
  bool streams_;
  // The middle one is the line that `next_` lies in. Copies of a whole line overshoot into the others.
  std::byte lines_[3 * kCacheLine]{};
};

/// One append. End with `finish_streaming`.
void stream_copy(void* target, const void* source, size_t bytes, size_t whole_bytes);

/// `target[i] = source[indices[i]]` past the caches, for `uint16_t` or `uint32_t` indices. Straight from the
/// registers, the stores drain during the loads. End with `finish_streaming`.
template <class Place>
void stream_gather(size_t width, const void* source, const Place* indices, size_t count, void* target);

/// Lets other threads see what this one has written past the caches.
void finish_streaming();

}  // namespace shoal
