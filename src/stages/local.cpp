// Runs tasks in this process.

#include <arrow/table.h>

#include "core/threads.h"
#include "core/watch.h"
#include "exec/casting.h"
#include "exec/context.h"
#include "io/writer.h"
#include "stages/executor.h"
#include "stages/spill.h"

namespace shoal {
namespace {

/// Counts bytes as held for as long as it lives.
class Claim {
 public:
  Claim(std::shared_ptr<double> held, double bytes) : held_(std::move(held)), bytes_(bytes) {
    *held_ += bytes_;
  }
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim() { *held_ -= bytes_; }

 private:
  std::shared_ptr<double> held_;
  double bytes_;
};

// The parcels of one batch are slices of the same memory, so they share a claim. What is known about their
// groups is not kept, since no claim counts it.
struct Held final : Parcel::Place {
  Held(const Frame& rows, std::shared_ptr<const Claim> shared)
      : frame(Frame(rows.columns(), rows.rows()).with_ordinals(rows.ordinals())), claim(std::move(shared)) {}
  Frame load() const override { return frame; }

  Frame frame;
  std::shared_ptr<const Claim> claim;
};

class LocalExecutor final : public Executor {
 public:
  LocalExecutor(double most_held, const std::string& spill_directory)
      : most_held_(most_held), spill_(spill_directory) {}

  size_t width() const override { return 1; }

  std::vector<Outcome> run(std::vector<Task> tasks) override {
    std::vector<Outcome> outcomes(tasks.size());
    double spilled = 0;
    run_all("preparing", tasks, [&](size_t index, Frame batch) {
      const std::vector<Frame> slices = split(std::exchange(batch, {{}, 0}), tasks[index].targets);
      outcomes[index].shape = shape_of(slices[0]);
      spilled += keep(slices, outcomes[index]);
    });
    if (spilled > 0) note([&] { return show_bytes(spilled) + " spilled to disk"; });
    return outcomes;
  }

  std::vector<Frame> collect(std::vector<Task> tasks) override {
    std::vector<Frame> frames;
    double bytes = 0;
    run_all("collecting", tasks, [&](size_t /*index*/, Frame batch) {
      if (tasks.size() > 1 || !frames.empty()) check_collected(bytes += bytes_of(batch));
      frames.push_back(std::move(batch));
    });
    return frames;
  }

  void write(std::vector<Task> tasks, const Frame& shape, const Destination& destination) override {
    io::Writer writer(destination.path, to_arrow(shape)->schema(), destination.options);
    bool is_confirmed = false;
    run_all("writing", tasks, [&](size_t /*index*/, const Frame& batch) {
      if (!writer.can_be_undone() && !std::exchange(is_confirmed, true)) destination.confirm();
      writer.append(*to_arrow(conformed(batch, shape)));
    });
    if (!is_confirmed) destination.confirm();
    writer.commit();
  }

 private:
  static void run_all(const char* name, std::vector<Task>& tasks,
                      const std::function<void(size_t, Frame)>& take) {
    Activity activity(name);
    for (size_t index = 0; index < tasks.size(); ++index) {
      activity.reach(index, tasks.size());
      run_in_batches(tasks[index], std::bind_front(take, index));
      tasks[index].plan = {Frame({}, 0)};  // which lets go of its parcels
    }
  }

  // Returns the bytes that went to disk.
  double keep(const std::vector<Frame>& slices, Outcome& outcome) {
    const size_t first = outcome.parcels.size();
    address(slices, outcome);
    double bytes = 0;
    for (const auto& [target, parcel] : std::span(outcome.parcels).subspan(first)) bytes += parcel.bytes;
    const auto claim = *held_ + bytes <= most_held_ ? std::make_shared<const Claim>(held_, bytes) : nullptr;
    parallel_for(outcome.parcels.size() - first, [&](size_t index) {
      auto& [target, parcel] = outcome.parcels[first + index];
      parcel.place =
          claim ? std::make_shared<const Held>(slices[target], claim) : spill_.keep(slices[target]);
    });
    return claim ? 0 : bytes;
  }

  double most_held_;
  std::shared_ptr<double> held_ = std::make_shared<double>(0);
  Spill spill_;
};

}  // namespace

std::unique_ptr<Executor> local_executor(double held_bytes, const std::string& spill_directory) {
  return std::make_unique<LocalExecutor>(held_bytes, spill_directory);
}

}  // namespace shoal
