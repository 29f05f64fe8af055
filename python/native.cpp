// The module behind the Python package: errors, the interpreter's lock, and settings.

#include <algorithm>
#include <map>
#include <utility>

#include <nanobind/stl/string.h>

#include "bindings.h"
#include "core/errors.h"
#include "core/tuning.h"

namespace shoal::python {
namespace {

// The engine passes on only an error's text, so its cause waits here.
thread_local PyObject* pending_cause = nullptr;

void check_signals(const Progress& /*progress*/) {
  const nb::gil_scoped_acquire locked;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

void translate(const std::exception_ptr& thrown, void* type) {
  auto raise = [&](std::string_view message) {
    const nb::object error = nb::handle(static_cast<PyObject*>(type))(to_str(message));
    if (pending_cause) PyException_SetCause(error.ptr(), std::exchange(pending_cause, nullptr));
    PyErr_SetObject(static_cast<PyObject*>(type), error.ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    raise(error.what());
  } catch (const std::bad_alloc&) {
    raise("There is not enough memory for this.");
  }
}

nb::list catalog_entries() {
  nb::list entries;
  for (const Entry& entry : catalog())
    entries.append(nb::make_tuple(entry.kind, entry.name, entry.signature, entry.summary));
  return entries;
}

void tune(const std::string& strategy, bool direct, bool inline_text, int vector_bits, size_t block_rows,
          size_t morsel_rows, size_t piece_rows, size_t stripe_rows) {
  const std::map<std::string, Strategy> strategies = {{"auto", Strategy::Auto},
                                                      {"stream", Strategy::Stream},
                                                      {"partition", Strategy::Partition},
                                                      {"runs", Strategy::Runs}};
  auto within = [](size_t rows, size_t most) { return std::clamp<size_t>(rows, 1, most); };
  tuning = {strategies.at(strategy),
            direct,
            inline_text,
            vector_bits,
            within(block_rows, kBlockRows),
            within(morsel_rows, kMorselRows),
            within(piece_rows, UINT32_MAX),
            within(stripe_rows, UINT32_MAX)};
}

}  // namespace

Working::Working() : watch_(check_signals) {}

std::string utf8(nb::handle text) {
  Py_ssize_t size = 0;
  if (const char* bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size))
    return {bytes, static_cast<size_t>(size)};
  PyErr_Clear();
  fail_query("{} is not text that UTF-8 can hold.", nb::repr(text).c_str());
}

nb::str to_str(std::string_view text) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace"));
}

void set_cause(nb::handle exception) { Py_XDECREF(std::exchange(pending_cause, exception.inc_ref().ptr())); }

}  // namespace shoal::python

NB_MODULE(_native, module) {
  using namespace shoal;
  using namespace shoal::python;
  using namespace nb::literals;

  // A function given to apply can hold tables in a cycle that Python cannot see through.
  nb::set_leak_warnings(false);
  PyObject* error = PyErr_NewExceptionWithDoc(
      "shoal.Error", "A failure of a query, of its data or of a file.", nullptr, nullptr);
  module.attr("Error") = nb::handle(error);
  nb::register_exception_translator(translate, error);

  bind_expressions(module);
  bind_tables(module);
  bind_apply(module);
  bind_cluster(module);

  module.def("threads", threads, "How many threads Shoal uses.");
  module.def("set_threads", set_threads, "count"_a,
             "Sets how many threads Shoal uses. That never changes a result.");
  module.def("version", version);
  module.def("catalog", catalog_entries);

  const Tuning usual;
  module.def("tune", tune, "strategy"_a = "auto", "direct"_a = usual.direct,
             "inline_text"_a = usual.inline_text, "vector_bits"_a = usual.vector_bits,
             "block_rows"_a = usual.block_rows, "morsel_rows"_a = usual.morsel_rows,
             "piece_rows"_a = usual.piece_rows, "stripe_rows"_a = usual.stripe_rows,
             "For tests: forces a strategy and shrinks the sizes that cut work up.");
}
