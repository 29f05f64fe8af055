#pragma once

#include "shoal/file_options.h"
#include "shoal/lazy.h"
#include "stages/task.h"

namespace shoal {

/// What a task leaves. Targets without rows get no parcel.
struct Outcome {
  struct Addressed {
    size_t target;
    Parcel parcel;
  };
  std::vector<Addressed> parcels;
  Frame shape{{}, 0};
};

struct Destination {
  std::string path;
  WriteOptions options;
  /// Called once, before anything is written for good. It may throw.
  std::function<void()> confirm;
};

/// Where tasks run and their parcels wait: all that differs between spilling and a cluster.
class Executor {
 public:
  virtual ~Executor() = default;

  /// How many tasks run at once.
  virtual size_t width() const = 0;
  /// If several fail, it throws the first one's error.
  virtual std::vector<Outcome> run(std::vector<Task> tasks) = 0;
  /// The tasks' rows, here.
  virtual std::vector<Frame> collect(std::vector<Task> tasks) = 0;
  virtual void write(std::vector<Task> tasks, const Frame& shape, const Destination& destination) = 0;
};

/// Runs a task at a time on all threads. Parcels past `held_bytes` go to disk.
std::unique_ptr<Executor> local_executor(double held_bytes, const std::string& spill_directory);
std::unique_ptr<Executor> remote_executor(Cluster& cluster);

// What they share.

/// Adds a parcel without a place for each slice that has rows.
void address(const std::vector<Frame>& slices, Outcome& outcome);
/// Fails if a result of so many bytes cannot be held.
void check_collected(double bytes);
/// The step that gives a part this shape.
Expr conforming_to(const Frame& shape, const Expr& fill = null());
std::string show_bytes(double bytes);

}  // namespace shoal
