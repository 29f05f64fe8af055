// Runs tasks on a cluster.

#include <arrow/table.h>

#include "core/errors.h"
#include "core/watch.h"
#include "shoal/cluster.h"
#include "stages/messages.h"
#include "stages/part_files.h"

namespace shoal {
namespace {

struct Remote final : Parcel::Place {
  Remote(Cluster& owner, Cluster::Handle parcel) : cluster(owner), handle(std::move(parcel)) {}
  Frame load() const override { return unpacked(cluster.fetch(handle)); }

  Cluster& cluster;
  Cluster::Handle handle;
};

class RemoteExecutor final : public Executor {
 public:
  explicit RemoteExecutor(Cluster& cluster)
      : cluster_(cluster), width_(std::max<size_t>(cluster.width(), 1)) {}

  size_t width() const override { return width_; }

  std::vector<Outcome> run(std::vector<Task> tasks) override { return submit(std::move(tasks), nullptr); }

  std::vector<Frame> collect(std::vector<Task> tasks) override {
    const std::vector<Outcome> outcomes = run(std::move(tasks));
    double bytes = 0;
    for (const Outcome& outcome : outcomes) {
      for (const auto& [target, parcel] : outcome.parcels) check_collected(bytes += parcel.bytes);
    }
    std::vector<Frame> frames;
    for (const Outcome& outcome : outcomes) {
      for (const auto& [target, parcel] : outcome.parcels) frames.push_back(parcel.place->load());
    }
    return frames;
  }

  void write(std::vector<Task> tasks, const Frame& shape, const Destination& destination) override {
    PartFiles files(destination, tasks.size());
    for (Task& task : tasks) task.plan.steps.push_back(conforming_to(shape));
    submit(std::move(tasks), &files);
    destination.confirm();
    files.commit();
  }

 private:
  std::vector<Outcome> submit(std::vector<Task> tasks, const PartFiles* files) {
    std::vector<Cluster::Job> jobs;
    std::vector<Scans> scans;
    for (Task& task : tasks) {
      Order order{std::move(task), files ? std::optional(files->part(jobs.size())) : std::nullopt};
      Cluster::Job& job = jobs.emplace_back(Cluster::Job{encode(order)});
      for (const auto& place : order.places) job.parcels.push_back(static_cast<const Remote&>(*place).handle);
      scans.push_back(std::move(order.scans));
    }
    const std::vector<Cluster::Done> done = cluster_.run(std::move(jobs));

    std::vector<Outcome> outcomes;
    std::optional<Error> error;
    bool is_revised = false;
    for (size_t task = 0; task < done.size(); ++task) {
      Report report = decode_report(done[task].report);
      for (size_t scan = 0; scan < report.scans.size(); ++scan)
        is_revised |= scans[task][scan]->adopt(report.scans[scan]);
      is_revised |= report.is_revised;
      if (!error) error = report.error;
      if (error || is_revised) continue;
      for (size_t index = 0; index < report.outcome.parcels.size(); ++index)
        report.outcome.parcels[index].parcel.place =
            std::make_shared<const Remote>(cluster_, done[task].parcels.at(index));
      outcomes.push_back(std::move(report.outcome));
    }
    if (is_revised) throw io::Scan::Revised();
    if (error) throw Error(*error);
    return outcomes;
  }

  Cluster& cluster_;
  size_t width_;
};

}  // namespace

std::unique_ptr<Executor> remote_executor(Cluster& cluster) {
  return std::make_unique<RemoteExecutor>(cluster);
}

}  // namespace shoal
