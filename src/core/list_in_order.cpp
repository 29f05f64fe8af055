#include "core/list_in_order.h"

#include "core/outflow.h"

namespace shoal {

void ListInOrder::put(size_t index, Buffer<Index> part) {
  std::vector<Buffer<Index>> ready;
  std::unique_lock lock(mutex_);
  waiting_[index] = std::move(part);
  Index* target = whole_.data() + placed_values_;
  for (auto& next : std::span(waiting_).subspan(placed_parts_)) {
    if (!next) break;
    placed_values_ += ready.emplace_back(std::move(*next)).size();
    ++placed_parts_;
  }
  lock.unlock();
  for (const Buffer<Index>& each : ready) {
    stream_copy(target, each.data(), each.size() * sizeof(Index), whole_.size() * sizeof(Index));
    target += each.size();
  }
  finish_streaming();
}

}  // namespace shoal
