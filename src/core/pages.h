#pragma once

#include <cstddef>
#include <cstdint>

namespace shoal {

/// Whether so many bytes from here on lie in one page, so that all can be read if the first can.
inline bool lie_in_one_page(const char* first, size_t bytes) {
  constexpr size_t kPage = 4096;
  return reinterpret_cast<uintptr_t>(first) % kPage <= kPage - bytes;
}

}  // namespace shoal
