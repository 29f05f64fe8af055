// Expressions as the engine holds them. Their operators and methods are Python's business.

#include <algorithm>

#include "bindings.h"
#include "expr/node.h"

namespace shoal::python {
namespace {

Expr plain_literal(nb::handle value) {
  if (value.is_none()) return null();
  if (PyBool_Check(value.ptr())) return value.is(Py_True);
  if (PyFloat_Check(value.ptr())) return PyFloat_AsDouble(value.ptr());
  if (!PyLong_Check(value.ptr())) return utf8(value);
  if (int64_t whole = 0; nb::try_cast(value, whole)) return whole;
  if (uint64_t whole = 0; nb::try_cast(value, whole)) return whole;
  throw Error(Error::Kind::Query, "This integer does not fit in 64 bits. Write it as a float or a Decimal.");
}

// Of expressions, and of plain values, since a long list of those should not need a Python object for each.
Expr list_of(const nb::list& items) {
  std::vector<Expr> values;
  for (const nb::handle item : items)
    values.push_back(nb::isinstance<Expr>(item) ? nb::cast<Expr>(item) : plain_literal(item));
  return list(values);
}

Expr standing_for(const Expr& shown, const Expr& formula) {
  Expr::Node node = shown.node();
  node.expansion = formula;
  return Expr(std::move(node));
}

bool written_alike(const Expr& one, const Expr& other) {
  const Expr::Node& a = expanded(one).node();
  const Expr::Node& b = expanded(other).node();
  if (&a == &b) return true;
  // A value's name is its text, but two functions may share one.
  if (a.kind == Syntax::Object && !object_of<std::shared_ptr<arrow::Scalar>>(one)) return false;
  return a.kind == b.kind && a.name == b.name && a.value == b.value &&
         std::ranges::equal(a.arguments, b.arguments, [](const Argument& x, const Argument& y) {
           return x.name == y.name && written_alike(x.value, y.value);
         });
}

}  // namespace

Arguments to_arguments(const nb::list& arguments) {
  Arguments converted;
  converted.reserve(arguments.size());
  for (const nb::handle pair : arguments) converted.emplace_back(utf8(pair[0]), nb::cast<Expr>(pair[1]));
  return converted;
}

void bind_expressions(nb::module_& module) {
  nb::class_<Expr>(module, "Expr")
      .def("text", [](const Expr& expr) { return to_str(expr.text()); })
      .def("standing_for", standing_for)
      .def("same_as", written_alike)
      .def("encode", [](const Expr& expr) {
        const std::string bytes = expr.encode();
        return nb::bytes(bytes.data(), bytes.size());
      });

  module.def("col", [](nb::handle name) { return col(utf8(name)); });
  module.def("each_column", [] { return each_column(); });
  module.def("literal", plain_literal, nb::arg().none());
  module.def("list_of", list_of);
  module.def("call",
             [](nb::handle name, const nb::list& given) { return call(utf8(name), to_arguments(given)); });
  module.def("parse", [](nb::handle text) { return parse(utf8(text)); });
  module.def("decode", [](const nb::bytes& bytes) { return Expr::decode({bytes.c_str(), bytes.size()}); });
}

}  // namespace shoal::python
