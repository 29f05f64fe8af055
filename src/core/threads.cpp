#include "core/threads.h"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdlib>
#include <exception>
#include <pthread.h>
#include <string_view>
#include <thread>

#include <arrow/util/thread_pool.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include "core/errors.h"
#include "core/watch.h"

namespace shoal {
namespace {

constexpr int kMostThreads = 4096;

// oneTBB's workers do not survive fork, so a child process runs serially.
std::atomic<bool> forked = false;

int threads_from_environment() {
  const char* setting = std::getenv("SHOAL_THREADS");
  if (setting == nullptr || *setting == '\0') return 0;
  const std::string_view text = setting;
  int count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc() || end != text.end() || count < 1 || count > kMostThreads) {
    fail_query("SHOAL_THREADS must be a whole number from 1 to {}, not \"{}\".", kMostThreads, text);
  }
  return count;
}

class Workers {
 public:
  static Workers& instance() {
    static auto* workers = new Workers;  // never destroyed: other threads may still work at exit
    return *workers;
  }

  std::shared_ptr<tbb::task_arena> arena() {
    const std::lock_guard lock(mutex_);
    return arena_;
  }

  void resize(int count) {
    const std::lock_guard lock(mutex_);
    // An arena alone cannot have more threads than the machine has cores.
    oversubscription_.reset();
    if (count > tbb::info::default_concurrency()) {
      oversubscription_ =
          std::make_unique<tbb::global_control>(tbb::global_control::max_allowed_parallelism, count);
    }
    arena_ = std::make_shared<tbb::task_arena>(count);
    check(arrow::SetCpuThreadPoolCapacity(count));
  }

 private:
  Workers() {
    if (const int count = threads_from_environment(); count > 0) resize(count);
    pthread_atfork(nullptr, nullptr, [] { forked = true; });
  }

  std::mutex mutex_;
  std::unique_ptr<tbb::global_control> oversubscription_;
  std::shared_ptr<tbb::task_arena> arena_ = std::make_shared<tbb::task_arena>();
};

void run_on_threads(size_t count, const auto& work) {
#if defined(__SANITIZE_THREAD__)
  // ThreadSanitizer cannot see how oneTBB orders its tasks.
  std::vector<std::jthread> others;
  for (size_t worker = 1; worker < count; ++worker) others.emplace_back(work, worker);
  work(0);
#else
  // Isolation keeps a thread that waits here, perhaps holding a lock, from starting unrelated work.
  Workers::instance().arena()->execute([&] {
    tbb::this_task_arena::isolate(
        [&] { tbb::parallel_for(size_t{0}, count, work, tbb::simple_partitioner()); });
  });
#endif
}

}  // namespace

int threads() { return forked ? 1 : Workers::instance().arena()->max_concurrency(); }

void set_threads(int count) {
  if (count < 1 || count > kMostThreads) {
    fail_query("The number of threads must be from 1 to {}, not {}.", kMostThreads, count);
  }
  if (!forked) Workers::instance().resize(count);
}

void parallel_for(size_t count, const std::function<void(size_t)>& task) {
  const size_t workers = count <= 1 ? 1 : std::min<size_t>(count, threads());
  if (workers == 1) {
    for (size_t index = 0; index < count; ++index) {
      if (index > 0) keep_watch();
      task(index);
    }
    return;
  }
  // Tasks are handed out in order, so every task below a failed one has started and will report too.
  std::atomic<size_t> next = 0;
  std::mutex mutex;
  size_t failed = count;
  std::exception_ptr failure;
  auto work = [&](size_t /*worker*/) {
    for (size_t index = 0; (index = next.fetch_add(1, std::memory_order_relaxed)) < count;) {
      try {
        keep_watch();
        task(index);
      } catch (...) {
        next = count;
        const std::lock_guard lock(mutex);
        if (index < failed) {
          failed = index;
          failure = std::current_exception();
        }
      }
    }
  };
  run_on_threads(workers, work);
  if (failure) std::rethrow_exception(failure);
}

void parallel_ranges(size_t size, size_t step, const std::function<void(size_t, size_t)>& task) {
  parallel_for((size + step - 1) / step,
               [&](size_t index) { task(index * step, std::min(size, (index + 1) * step)); });
}

}  // namespace shoal
