#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string_view>

namespace shoal {

struct Progress {
  /// What is being done, such as a verb's name.
  std::string_view activity;
  /// How much of that is over, from 0 to 1, if it is known.
  std::optional<double> share;
};

/// While a Watch lives, long work that was started on its thread calls `report` on that thread, about twenty
/// times a second. If `report` throws, the work stops, cleans up and passes the exception on.
class Watch {
 public:
  explicit Watch(std::function<void(const Progress&)> report);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

 private:
  friend void keep_watch();

  std::function<void(const Progress&)> report_;
  std::chrono::steady_clock::time_point next_;
  Watch* outer_;
};

}  // namespace shoal
