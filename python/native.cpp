// The bindings behind the Python package. Tables cross as Arrow streams, so no column is copied.

#include <arrow/c/abi.h>
#include <arrow/c/bridge.h>
#include <arrow/table.h>
#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "core/errors.h"
#include "core/tuning.h"
#include "shoal/shoal.h"

namespace nb = nanobind;

namespace shoal {
namespace {

constexpr const char* kStreamName = "arrow_array_stream";

using Settings = std::vector<std::pair<std::string, std::string>>;
using WithoutLock = nb::call_guard<nb::gil_scoped_release>;

std::string_view view_of(const nb::bytes& text) { return {text.c_str(), text.size()}; }

Table import_stream(const nb::capsule& capsule) {
  auto* stream = static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(capsule.ptr(), kStreamName));
  if (stream == nullptr) throw nb::python_error();
  const nb::gil_scoped_release unlocked;
  return Table(unwrap(unwrap(arrow::ImportRecordBatchReader(stream))->ToTable()));
}

nb::capsule export_stream(const Table& table) {
  auto stream = std::make_unique<ArrowArrayStream>();
  check(arrow::ExportRecordBatchReader(std::make_shared<arrow::TableBatchReader>(table.to_arrow()),
                                       stream.get()));
  return {stream.release(), kStreamName, [](void* pointer) noexcept {
            const std::unique_ptr<ArrowArrayStream> owned(static_cast<ArrowArrayStream*>(pointer));
            if (owned->release) owned->release(owned.get());
          }};
}

template <class Options>
Options options_from(const Settings& settings) {
  Options options;
  for (const auto& [name, value] : settings) options.set(name, value);
  return options;
}

std::pair<Table, std::vector<std::string>> read_with_warnings(const std::vector<std::string>& paths,
                                                              const Settings& settings) {
  std::vector<std::string> warnings;
  auto options = options_from<ReadOptions>(settings);
  options.warn = [&](const std::string& message) { warnings.push_back(message); };
  const Table table = read(paths, options);
  return {table, warnings};
}

void tune(const std::string& strategy, bool direct, bool inline_text, bool simd, size_t block_rows,
          size_t morsel_rows, size_t piece_rows, size_t stripe_rows) {
  const std::map<std::string, Strategy> strategies = {{"auto", Strategy::Auto},
                                                      {"stream", Strategy::Stream},
                                                      {"partition", Strategy::Partition},
                                                      {"runs", Strategy::Runs}};
  auto within = [](size_t rows, size_t most) { return std::clamp<size_t>(rows, 1, most); };
  tuning = {strategies.at(strategy),
            direct,
            inline_text,
            simd,
            within(block_rows, kBlockRows),
            within(morsel_rows, kMorselRows),
            within(piece_rows, UINT32_MAX),
            within(stripe_rows, UINT32_MAX)};
}

}  // namespace
}  // namespace shoal

NB_MODULE(_native, module) {
  using namespace shoal;
  using namespace nb::literals;

  const nb::exception<Error> error(module, "Error");

  nb::class_<Table>(module, "Table")
      .def_static("from_stream", import_stream)
      .def("to_stream", export_stream)
      .def_prop_ro("nrow", &Table::nrow)
      .def_prop_ro("columns", &Table::columns)
      .def_prop_ro("group_keys", &Table::group_keys)
      .def(
          "query",
          [](const Table& table, const nb::bytes& text, const std::map<std::string, Table>& tables) {
            return table.query(view_of(text), {tables.begin(), tables.end()});
          },
          WithoutLock())
      .def(
          "explain",
          [](const Table& table, const nb::bytes& text, const std::map<std::string, Table>& tables) {
            return table.lazy().query(view_of(text), {tables.begin(), tables.end()}).explain();
          },
          WithoutLock())
      .def(
          "write",
          [](const Table& table, const std::string& path, const Settings& settings) {
            table.write(path, options_from<WriteOptions>(settings));
          },
          WithoutLock())
      .def("to_text", [](const Table& table) { return table.to_text(); }, WithoutLock());

  module.def("read", read_with_warnings, WithoutLock());
  module.def("threads", threads, "How many threads Shoal uses.");
  module.def("set_threads", set_threads, "count"_a,
             "Sets how many threads Shoal uses. That never changes a result.");
  module.def("version", version);
  module.def("catalog", [] {
    std::vector<std::tuple<std::string, std::string, std::string, std::string>> entries;
    for (const Entry& entry : catalog())
      entries.emplace_back(entry.kind, entry.name, entry.signature, entry.summary);
    return entries;
  });

  const Tuning usual;
  module.def("tune", tune, "strategy"_a = "auto", "direct"_a = usual.direct,
             "inline_text"_a = usual.inline_text, "simd"_a = usual.simd, "block_rows"_a = usual.block_rows,
             "morsel_rows"_a = usual.morsel_rows, "piece_rows"_a = usual.piece_rows,
             "stripe_rows"_a = usual.stripe_rows,
             "For tests: forces a strategy and shrinks the sizes that cut work up.");
}
