// What runs on a cluster's workers.

#include <arrow/table.h>

#include "core/threads.h"
#include "shoal/cluster.h"
#include "stages/messages.h"

namespace shoal {
namespace {

struct Received final : Parcel::Place {
  explicit Received(Bytes stream) : bytes(std::move(stream)) {}
  Frame load() const override { return unpacked(bytes); }

  Bytes bytes;
};

void carry_out(const Order& order, Outcome& outcome, std::vector<Bytes>& parcels) {
  const Task& task = order.task;
  if (order.destination) {
    // The plan's last step gives every part the same types.
    const Frame shape = std::get<Frame>(tables_of(task.plan.steps.back())[0]->source);
    return local_executor(0, "")->write({task}, shape,
                                        {order.destination->path, order.destination->options, [] {}});
  }
  run_in_batches(task, [&](Frame batch) {
    const std::vector<Frame> slices = split(std::exchange(batch, {{}, 0}), task.targets);
    outcome.shape = shape_of(slices[0]);
    const size_t first = parcels.size();
    address(slices, outcome);
    parcels.resize(outcome.parcels.size());
    parallel_for(parcels.size() - first, [&](size_t index) {
      parcels[first + index] = packed(slices[outcome.parcels[first + index].target]);
    });
  });
}

}  // namespace

TaskResult run_task(std::string_view task, const std::vector<Bytes>& parcels) {
  Places places;
  for (const Bytes& bytes : parcels) places.push_back(std::make_shared<const Received>(bytes));
  Report report;
  TaskResult result;
  Scans scans;
  try {
    const Order order = decode_order(task, std::move(places));
    scans = order.scans;
    carry_out(order, report.outcome, result.parcels);
  } catch (const io::Scan::Revised&) {
    report.is_revised = true;
  } catch (const Error& error) {
    report.error = error;
  }
  for (const auto& scan : scans) report.scans.push_back(scan->encode());
  result.report = encode(report);
  return result;
}

}  // namespace shoal
