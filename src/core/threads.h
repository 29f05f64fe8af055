#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "shoal/threads.h"

namespace shoal {

/// Calls `task(0)` to `task(count - 1)` on the engine's threads. All parallelism goes through here.
/// If several tasks throw, the lowest one's exception is rethrown, so errors repeat as results do.
void parallel_for(size_t count, const std::function<void(size_t)>& task);

/// Calls `task(begin, end)` for consecutive ranges of `step` that cover `[0, size)`.
void parallel_ranges(size_t size, size_t step, const std::function<void(size_t, size_t)>& task);

/// Scratch objects that tasks borrow in turn, so that their memory stays in cache.
template <class T>
class Reusable {
 public:
  using Loan = std::unique_ptr<T, std::function<void(T*)>>;

  template <class... Args>
  Loan borrow(Args&&... args) {
    std::unique_ptr<T> item = pop();
    if (!item) item = std::make_unique<T>(std::forward<Args>(args)...);
    return Loan(item.release(), [this](T* returned) {
      const std::lock_guard lock(mutex_);
      idle_.emplace_back(returned);
    });
  }

 private:
  std::unique_ptr<T> pop() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return nullptr;
    std::unique_ptr<T> item = std::move(idle_.back());
    idle_.pop_back();
    return item;
  }

  std::mutex mutex_;
  std::vector<std::unique_ptr<T>> idle_;
};

}  // namespace shoal
