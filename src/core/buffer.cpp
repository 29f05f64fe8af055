#include "core/buffer.h"

#include <fstream>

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
    prefetch_text(texts[std::min(i + 16, texts.size() - 1)]);
    copy_text(next, texts[i]);
    texts[i] = {std::exchange(next, next + texts[i].size()), texts[i].size()};
  }
}

size_t memory_limit() {
  static const size_t limit = [] {
    const auto machine = static_cast<size_t>(arrow::internal::GetTotalMemoryBytes());
    size_t group = 0;
    return std::ifstream("/sys/fs/cgroup/memory.max") >> group ? std::min(machine, group) : machine;
  }();
  return limit;
}

}  // namespace shoal
