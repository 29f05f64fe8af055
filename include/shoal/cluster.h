#pragma once

// For those who bring a scheduler of their own. Python users pass a Dask client instead.

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <arrow/type_fwd.h>

namespace shoal {

/// Runs tasks on other machines. Shoal cuts the work up and decides what moves; the cluster schedules,
/// transports and retries. Tasks repeat exactly, so one may run again at any time.
class Cluster {
 public:
  /// Stands for a parcel of rows that stays on the workers, for as long as a copy of it lives.
  using Handle = std::shared_ptr<void>;

  struct Job {
    std::string task;
    std::vector<Handle> parcels;
  };
  struct Done {
    std::string report;
    std::vector<Handle> parcels;
  };

  virtual ~Cluster() = default;

  /// How many tasks can run at once.
  virtual size_t width() = 0;
  /// Has a worker call `run_task` for each job, with the bytes of its parcels, and waits for all the reports.
  virtual std::vector<Done> run(std::vector<Job> jobs) = 0;
  virtual std::shared_ptr<arrow::Buffer> fetch(const Handle& parcel) = 0;
};

struct TaskResult {
  /// Small, and for the caller. It also carries the task's error, if it had one.
  std::string report;
  /// Arrow streams.
  std::vector<std::shared_ptr<arrow::Buffer>> parcels;
};

/// What a worker does. It must have the caller's version of Shoal, and see the same files under the same
/// paths.
TaskResult run_task(std::string_view task, const std::vector<std::shared_ptr<arrow::Buffer>>& parcels);

}  // namespace shoal
