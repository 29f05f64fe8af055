#include "core/buffer.h"

#include <fstream>
#include <sys/resource.h>

#include <arrow/buffer.h>
#include <arrow/util/io_util.h>

#include "core/errors.h"
#include "core/text.h"

namespace shoal {

Memory::Memory(size_t bytes) {
  // The system grants more than it has, and kills the process when the pages are touched.
  if (bytes > memory_limit()) {
    fail_data("There is not enough memory: this needs {} bytes at once, and the machine allows {}.",
              fmt::group_digits(bytes), fmt::group_digits(memory_limit()));
  }
  auto buffer = unwrap(arrow::AllocateResizableBuffer(static_cast<int64_t>(bytes + kSlack)));
  check(buffer->Resize(static_cast<int64_t>(bytes), /*shrink_to_fit=*/false));
  bytes_ = reinterpret_cast<std::byte*>(buffer->mutable_data());
  owner_ = std::move(buffer);
}

char* Arena::allocate(size_t bytes) {
  const Memory block(bytes);
  const std::lock_guard lock(mutex_);
  return reinterpret_cast<char*>(blocks_.emplace_back(block).bytes());
}

void Arena::keep_all(std::span<Text> texts) {
  size_t bytes = 0;
  for (const Text text : texts) bytes += text.size();
  char* next = allocate(bytes);
  for (size_t i = 0; i < texts.size(); ++i) {
    prefetch_text(texts[std::min(i + kTextsAhead, texts.size() - 1)]);
    copy_text(next, texts[i]);
    texts[i] = {std::exchange(next, next + texts[i].size()), texts[i].size()};
  }
}

size_t memory_limit() {
  static const size_t limit = [] {
    rlimit address_space{RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &address_space);
    size_t least = std::min<size_t>(arrow::internal::GetTotalMemoryBytes(), address_space.rlim_cur);
    // Lines are "0::/path" in version 2 of control groups, and "4:memory:/path" in version 1. Any ancestor
    // may limit.
    std::ifstream groups("/proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
      const bool is_version_2 = line.starts_with("0::");
      if (!is_version_2 && line.find(":memory:") == std::string::npos) continue;
      for (std::string path = line.substr(line.find(":/") + 1) + "/"; !path.empty();) {
        path.erase(path.rfind('/'));
        std::ifstream file(is_version_2 ? "/sys/fs/cgroup" + path + "/memory.max"
                                        : "/sys/fs/cgroup/memory" + path + "/memory.limit_in_bytes");
        if (size_t bytes = 0; file >> bytes) least = std::min(least, bytes);
      }
    }
    return least;
  }();
  return limit;
}

}  // namespace shoal
