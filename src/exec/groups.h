#pragma once

#include <functional>
#include <mutex>

#include "keys/grouping.h"

namespace shoal {

/// What is known about how some key columns group their rows. Frames that share the columns share this, so
/// that the work is done once. Threads may share it too.
class Groups {
 public:
  using Keys = std::function<std::vector<Reader>()>;

  /// `inherited` gives the group numbers that the rows had in the table they came from, if those are known.
  Groups(size_t rows, bool clustered, std::function<Reader()> inherited = nullptr)
      : rows_(rows), clustered_(clustered), inherited_(std::move(inherited)) {}

  /// Whether equal keys are known to be adjacent.
  bool clustered() const { return clustered_; }

  /// The layout depends on `needs_spans` and the data, never on what was asked before, so bits repeat.
  GroupingPtr get(const Keys& keys, bool needs_spans);

 private:
  size_t rows_;
  bool clustered_;
  std::function<Reader()> inherited_;
  std::mutex mutex_;
  GroupingPtr for_states_;
  GroupingPtr for_spans_;
};

}  // namespace shoal
