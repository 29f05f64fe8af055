// What the parts of the Python module share.

#pragma once

#include <string>

#include <nanobind/nanobind.h>

#include "shoal/shoal.h"

namespace nb = nanobind;

namespace shoal::python {

/// While it lives, other Python threads run, and Ctrl-C stops the engine's work on this one.
class Working {
 public:
  Working();

 private:
  nb::gil_scoped_release unlocked_;
  Watch watch_;
};
using AsWork = nb::call_guard<Working>;

/// A str as UTF-8. nanobind's own conversion would answer a lone surrogate with a TypeError.
std::string utf8(nb::handle text);
/// Text as a str, with any bytes that are not UTF-8 spelled as escapes.
nb::str to_str(std::string_view text);
/// From a list of (keyword, Expr).
Arguments to_arguments(const nb::list& arguments);

/// Makes a Python exception the `__cause__` of the next Error that this thread raises.
void set_cause(nb::handle exception);

void bind_expressions(nb::module_& module);
void bind_tables(nb::module_& module);
void bind_apply(nb::module_& module);
void bind_cluster(nb::module_& module);

}  // namespace shoal::python
