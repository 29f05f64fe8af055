// Lets the engine drive a cluster that Python talks to, and lets that cluster's workers run tasks.

#include <arrow/buffer.h>
#include <nanobind/ndarray.h>

#include "bindings.h"

namespace shoal::python {
namespace {

using ByteArray = nb::ndarray<nb::numpy, const uint8_t, nb::ndim<1>, nb::c_contig>;
using Bytes = std::shared_ptr<arrow::Buffer>;

class ArrayBuffer final : public arrow::Buffer {
 public:
  explicit ArrayBuffer(const ByteArray& array)
      : Buffer(array.data(), static_cast<int64_t>(array.size())), array_(array) {}

 private:
  ByteArray array_;  // which takes the interpreter's lock to let go
};

Bytes to_buffer(nb::handle array) { return std::make_shared<ArrayBuffer>(nb::cast<ByteArray>(array)); }

nb::object to_array(const Bytes& buffer) {
  const nb::capsule owner(new Bytes(buffer), [](void* held) noexcept { delete static_cast<Bytes*>(held); });
  return ByteArray(buffer->data(), {static_cast<size_t>(buffer->size())}, owner).cast();
}

nb::bytes to_bytes(const std::string& text) { return nb::bytes(text.data(), text.size()); }

Cluster::Handle to_handle(nb::handle future) {
  return {future.inc_ref().ptr(), [](void* held) {
            const nb::gil_scoped_acquire locked;
            Py_DECREF(static_cast<PyObject*>(held));
          }};
}

nb::handle from_handle(const Cluster::Handle& handle) { return static_cast<PyObject*>(handle.get()); }

class PythonCluster final : public Cluster {
 public:
  explicit PythonCluster(nb::object scheduler) : scheduler_(std::move(scheduler)) {}

  size_t width() override {
    const nb::gil_scoped_acquire locked;
    return nb::cast<size_t>(scheduler_.attr("width"));
  }

  std::vector<Done> run(std::vector<Job> jobs) override {
    const nb::gil_scoped_acquire locked;
    nb::list given;
    for (const Job& job : jobs) {
      nb::list parcels;
      for (const Handle& parcel : job.parcels) parcels.append(from_handle(parcel));
      given.append(nb::make_tuple(to_bytes(job.task), parcels));
    }
    jobs.clear();
    std::vector<Done> all;
    for (const nb::handle outcome : scheduler_.attr("run")(given)) {
      const auto report = nb::cast<nb::bytes>(outcome[0]);
      all.push_back({{report.c_str(), report.size()}});
      for (const nb::handle future : outcome[1]) all.back().parcels.push_back(to_handle(future));
    }
    return all;
  }

  Bytes fetch(const Handle& parcel) override {
    const nb::gil_scoped_acquire locked;
    return to_buffer(scheduler_.attr("fetch")(from_handle(parcel)));
  }

 private:
  nb::object scheduler_;
};

nb::tuple run_on_worker(const nb::bytes& task, const nb::tuple& arrays) {
  std::vector<Bytes> given;
  for (const nb::handle array : arrays) given.push_back(to_buffer(array));
  const TaskResult result = [&, bytes = std::string_view(task.c_str(), task.size())] {
    const nb::gil_scoped_release unlocked;
    return run_task(bytes, given);
  }();
  nb::list parcels;
  for (const Bytes& parcel : result.parcels) parcels.append(to_array(parcel));
  return nb::make_tuple(to_bytes(result.report), parcels);
}

}  // namespace

void bind_cluster(nb::module_& module) {
  nb::class_<PythonCluster>(module, "Cluster")
      .def(nb::init<nb::object>())
      .def(
          "serve", [](PythonCluster& cluster, RunOptions& run) { run.cluster = &cluster; },
          nb::keep_alive<2, 1>());
  module.def("run_task", run_on_worker);
}

}  // namespace shoal::python
