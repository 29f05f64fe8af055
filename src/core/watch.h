#pragma once

#include <string>

#include "shoal/watch.h"

namespace shoal {

/// Lets this thread's Watch report, if it has one and it is time. That may throw.
void keep_watch();

/// Names what this thread is doing until the end of the scope. An outer activity that knows its share hides
/// the inner ones.
class Activity {
 public:
  explicit Activity(std::string name);
  Activity(const Activity&) = delete;
  Activity& operator=(const Activity&) = delete;
  ~Activity();

  void reach(size_t done, size_t total);

 private:
  friend void keep_watch();

  std::string name_;
  std::optional<double> share_;
  const Activity* outer_;
};

}  // namespace shoal
