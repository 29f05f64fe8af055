// Tables, eager and lazy. They cross to other libraries as Arrow streams, so no column is copied.

#include <arrow/c/abi.h>
#include <arrow/c/bridge.h>
#include <arrow/table.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "core/column.h"
#include "core/errors.h"
#include "core/hidden_values.h"
#include "core/views.h"

namespace shoal::python {
namespace {

constexpr const char* kStreamName = "arrow_array_stream";

using Settings = std::vector<std::pair<std::string, std::string>>;

// Paths and pipelines come as bytes, since they need not be UTF-8 to be opened or quoted.
std::string string_of(const nb::bytes& text) { return {text.c_str(), text.size()}; }

std::vector<std::string> strings_of(const std::vector<nb::bytes>& texts) {
  std::vector<std::string> strings;
  strings.reserve(texts.size());
  for (const nb::bytes& text : texts) strings.push_back(string_of(text));
  return strings;
}

template <class Work>
auto working(const Work& work) {
  const Working guard;
  return work();
}

Table import_stream(const nb::capsule& capsule) {
  auto* stream = static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(capsule.ptr(), kStreamName));
  if (stream == nullptr) throw nb::python_error();
  return working([&] { return Table(unwrap(unwrap(arrow::ImportRecordBatchReader(stream))->ToTable())); });
}

nb::capsule export_stream(const Table& table, nb::handle /*requested_schema*/) {
  auto stream = std::make_unique<ArrowArrayStream>();
  const auto columns = working([&] { return table.to_arrow(); });
  check(arrow::ExportRecordBatchReader(std::make_shared<arrow::TableBatchReader>(columns), stream.get()));
  return {stream.release(), kStreamName, [](void* pointer) noexcept {
            const std::unique_ptr<ArrowArrayStream> owned(static_cast<ArrowArrayStream*>(pointer));
            if (owned->release) owned->release(owned.get());
          }};
}

Table without_rows(const std::shared_ptr<arrow::Schema>& schema) {
  arrow::ChunkedArrayVector columns;
  for (const auto& field : schema->fields()) columns.push_back(no_rows(field->type()));
  return Table(arrow::Table::Make(schema, std::move(columns), 0));
}

template <class Options>
Options options_from(const Settings& settings) {
  Options options;
  for (const auto& [name, value] : settings) options.set(name, value);
  return options;
}

void warn(const std::string& message) {
  const nb::gil_scoped_acquire locked;
  if (PyErr_WarnEx(PyExc_UserWarning, to_str(message).c_str(), 2) != 0) throw nb::python_error();
}

template <auto kOpen>
auto open_files(const std::vector<nb::bytes>& paths, const Settings& settings) {
  auto options = options_from<ReadOptions>(settings);
  options.warn = warn;
  return working([&, names = strings_of(paths)] { return kOpen(names, options); });
}

LazyTable scan_files(const std::vector<std::string>& paths, const ReadOptions& options) {
  return scan(paths, options);
}

template <class Self>
nb::class_<Self> bind_verbs(nb::module_& module, const char* name) {
  return nb::class_<Self>(module, name)
      .def("group_keys", &Self::group_keys, AsWork())
      .def(
          "without_rows", [](const Self& table) { return without_rows(table.schema()); }, AsWork())
      .def("as_argument", [](const Self& table) { return Expr(table); })
      .def("lazy", [](const Self& table) { return LazyTable(table); })
      .def("apply",
           [](const Self& table, nb::handle verb, const nb::list& given) {
             return working([&, name = utf8(verb), arguments = to_arguments(given)] {
               return table.apply(name, arguments);
             });
           })
      .def("query", [](const Self& table, const nb::bytes& pipeline, const Tables& tables) {
        return working([&, text = string_of(pipeline)] { return table.query(text, tables); });
      });
}

template <auto kPrint>
nb::str print(const Table& table, int64_t max_rows, int width) {
  return to_str(working([&] { return (table.*kPrint)({.max_rows = max_rows, .width = width}); }));
}

void bind_eager(nb::module_& module) {
  bind_verbs<Table>(module, "Table")
      .def("__init__",
           [](Table* table) { new (table) Table(without_rows(arrow::schema(arrow::FieldVector()))); })
      .def_static("from_stream", import_stream)
      .def("__arrow_c_stream__", export_stream, nb::arg("requested_schema") = nb::none())
      .def("nrow", &Table::nrow)
      .def("columns", &Table::columns)
      .def("groups", &Table::groups, AsWork())
      .def("first_value",
           [](const Table& table) { return literal(unwrap(table.to_arrow()->column(0)->GetScalar(0))); })
      .def(
          "without_hidden_values",
          [](const Table& table) { return Table(without_hidden_values(*table.to_arrow())); }, AsWork())
      .def(
          "without_inner_views",
          [](const Table& table) { return Table(without_inner_views(*table.to_arrow())); }, AsWork())
      .def("to_text", print<&Table::to_text>)
      .def("to_html", print<&Table::to_html>);

  nb::class_<TableGroups>(module, "TableGroups")
      .def("__len__", &TableGroups::size)
      .def("keys", &TableGroups::keys, AsWork())
      .def("at", &TableGroups::operator[], AsWork())
      .def("find", &TableGroups::find, AsWork());
}

void bind_lazy(nb::module_& module) {
  nb::class_<RunOptions>(module, "RunOptions")
      .def("__init__", [](RunOptions* run, const std::string& memory, const nb::bytes& spill_directory) {
        new (run) RunOptions{memory.empty() ? 0 : parse_bytes(memory), string_of(spill_directory)};
      });

  bind_verbs<LazyTable>(module, "LazyTable")
      .def("collect", &LazyTable::collect, AsWork())
      .def("explain",
           [](const LazyTable& table, const RunOptions& run) {
             return to_str(working([&] { return table.explain(run); }));
           })
      .def("write", [](const LazyTable& table, const nb::bytes& path, const Settings& settings,
                       const RunOptions& run) {
        working(
            [&, name = string_of(path)] { table.write(name, options_from<WriteOptions>(settings), run); });
      });
}

}  // namespace

void bind_tables(nb::module_& module) {
  bind_eager(module);
  bind_lazy(module);
  module.def("read", open_files<shoal::read>);
  module.def("scan", open_files<scan_files>);
}

}  // namespace shoal::python
