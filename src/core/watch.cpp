#include "core/watch.h"

#include <utility>

namespace shoal {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds kInterval(50);

thread_local Watch* current_watch = nullptr;
thread_local const Activity* current_activity = nullptr;

}  // namespace

Watch::Watch(std::function<void(const Progress&)> report)
    : report_(std::move(report)),
      next_(Clock::now() + kInterval),
      outer_(std::exchange(current_watch, this)) {}

Watch::~Watch() { current_watch = outer_; }

Activity::Activity(std::string name) : name_(std::move(name)), outer_(current_activity) {
  if (outer_ == nullptr || !outer_->share_) current_activity = this;
}

Activity::~Activity() { current_activity = outer_; }

void Activity::reach(size_t done, size_t total) {
  if (total > 1) share_ = static_cast<double>(done) / static_cast<double>(total);
  keep_watch();
}

void keep_watch() {
  Watch* watch = current_watch;
  if (watch == nullptr || Clock::now() < watch->next_) return;
  watch->next_ = Clock::now() + kInterval;
  watch->report_(current_activity ? Progress{current_activity->name_, current_activity->share_} : Progress());
}

}  // namespace shoal
