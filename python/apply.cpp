// The loops that call a Python function on each group or row. shoal/_apply.py converts what goes in and out.

#include <arrow/array/array_base.h>
#include <arrow/table.h>
#include <fmt/format.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "core/errors.h"

namespace shoal::python {
namespace {

/// The groups or rows that a function is called on. Python has it only during one call.
class Calls {
 public:
  Calls(const GroupedColumns& given, bool by_row) : given_(given), by_row_(by_row) {}

  /// The function's results, from slices of these arrays, or by row from items of these lists.
  nb::list run(nb::handle function, const std::vector<nb::object>& columns) const {
    nb::list results;
    std::vector<nb::object> owners(columns.size());
    std::vector<PyObject*> arguments(columns.size());
    const size_t count = by_row_ ? given_.starts.back() : given_.starts.size() - 1;
    for (size_t position = 0; position < count; ++position) {
      for (size_t column = 0; column < columns.size(); ++column) {
        owners[column] = checked(part_of(columns[column], position));
        arguments[column] = owners[column].ptr();
      }
      PyObject* result = PyObject_Vectorcall(function.ptr(), arguments.data(), arguments.size(), nullptr);
      if (result == nullptr && PyErr_ExceptionMatches(PyExc_Exception) != 0)
        blame(position, nb::python_error());
      results.append(checked(result));
      // A function written in C would not notice Ctrl-C by itself.
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
    }
    return results;
  }

  std::vector<uint32_t> starts() const { return {given_.starts.begin(), given_.starts.end()}; }

  std::string name(size_t position) const {
    return by_row_ ? fmt::format("row {}", position) : given_.name_group(position);
  }

 private:
  static nb::object checked(PyObject* result) {
    if (result == nullptr) throw nb::python_error();
    return nb::steal(result);
  }

  PyObject* part_of(nb::handle column, size_t position) const {
    return by_row_ ? PySequence_GetItem(column.ptr(), static_cast<Py_ssize_t>(position))
                   : PySequence_GetSlice(column.ptr(), given_.starts[position], given_.starts[position + 1]);
  }

  [[noreturn]] void blame(size_t position, const nb::python_error& error) const {
    set_cause(error.value());
    fail_data("In {}: the function raised {}: {}", name(position), utf8(error.type().attr("__name__")),
              utf8(nb::str(error.value())));
  }

  const GroupedColumns& given_;
  bool by_row_;
};

Table table_of(const arrow::ArrayVector& columns) {
  arrow::FieldVector fields;
  for (const auto& column : columns)
    fields.push_back(arrow::field(std::to_string(fields.size()), column->type()));
  return Table(arrow::Table::Make(arrow::schema(fields), columns));
}

// The engine copies and drops expressions without the interpreter's lock.
std::shared_ptr<PyObject> shared(nb::handle object) {
  return {object.inc_ref().ptr(), [](PyObject* last) {
            if (!nb::is_alive()) return;
            const nb::gil_scoped_acquire locked;
            Py_DECREF(last);
          }};
}

Expr apply_python(nb::handle name, nb::handle run, const std::vector<Expr>& columns, bool by_row) {
  auto function = [run = shared(run), by_row](const GroupedColumns& given) -> Applied {
    Table inputs = table_of(given.columns);
    const nb::gil_scoped_acquire locked;
    try {
      const nb::object result = nb::handle(run.get())(std::move(inputs), Calls(given, by_row));
      return {nb::cast<Table>(result[0]).to_arrow()->column(0), nb::cast<bool>(result[1])};
    } catch (const nb::python_error& error) {
      if (!error.matches(PyExc_Exception)) throw;
      // As one of the engine's own, the error gains the verb and the argument.
      set_cause(nb::steal(PyException_GetCause(error.value().ptr())));
      fail_data("{}", utf8(nb::str(error.value())));
    }
  };
  return shoal::apply(utf8(name), function, columns, by_row);
}

}  // namespace

void bind_apply(nb::module_& module) {
  nb::class_<Calls>(module, "Calls")
      .def("run", &Calls::run)
      .def("starts", &Calls::starts)
      .def("name", [](const Calls& calls, size_t position) { return to_str(calls.name(position)); });
  module.def("apply", apply_python);
}

}  // namespace shoal::python
