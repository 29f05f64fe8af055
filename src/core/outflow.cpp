#include "core/outflow.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

namespace shoal {
namespace {

template <size_t kBytes>
void stream(std::byte* target, const std::byte* source) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::Full128<uint8_t> lanes;
  for (size_t at = 0; at < kBytes; at += 16) {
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
  std::byte* line = lines_ + kLine;
  const size_t waiting = reinterpret_cast<uintptr_t>(target) % kLine;
  const bool is_long = bytes >= kLine;
  is_long ? std::memcpy(line + waiting, from, kLine) : std::memcpy(line + waiting, from, bytes);
  if (waiting + bytes < kLine) return;
  size_t done = kLine - waiting;
  for (; done + kLine <= bytes; done += kLine) stream<kLine>(target + done, from + done);
  if (const std::ptrdiff_t foreign = first_ - (target - waiting); foreign > 0) {
    std::memcpy(first_, line + foreign, kLine - foreign);
  } else {
    stream<kLine>(target - waiting, line);
  }
  is_long ? std::memcpy(line + (bytes - done) - kLine, from + bytes - kLine, kLine)
          : std::memcpy(line, from + done, bytes - done);
}

void Outflow::flush() {
  const size_t filled = reinterpret_cast<uintptr_t>(next_) % kLine;
  const size_t own = std::min<size_t>(filled, next_ - first_);
  if (streams_) std::copy_n(lines_ + kLine + filled - own, own, next_ - own);
}

void stream_copy(void* target, const void* source, size_t bytes, size_t whole_bytes) {
  Outflow outflow(target, whole_bytes);
  outflow.append(source, bytes);
  outflow.flush();
}

void finish_streaming() { hwy::FlushStream(); }

}  // namespace shoal
