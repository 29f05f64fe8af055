"""Shoal: a data frame engine for grouped data.

Start with `read`, `scan` or `Table`, and write expressions with `col`, as text, or in plain NumPy.
"""

import builtins as _builtins

try:
    from shoal._native import Error, set_threads, threads
except ImportError:
    # pyarrow is slow to import, but it is the only one who knows where its Arrow is in another site folder.
    import pyarrow as _pyarrow  # noqa: F401

    from shoal._native import Error, set_threads, threads

from shoal import _catalog, _errors, _expr, _native, _wrapping
from shoal._apply import apply
from shoal._expr import Expr, across, closest, col, columns, desc, lit, numeric, parse
from shoal._table import LazyTable, Table, read, scan

__version__ = _native.version()
__all__ = [
    "Error",
    "Expr",
    "LazyTable",
    "Table",
    "across",
    "apply",
    "closest",
    "col",
    "columns",
    "desc",
    "lit",
    "numeric",
    "parse",
    "read",
    "scan",
    "set_threads",
    "threads",
]

for _name, _entry in _catalog.FUNCTIONS.items():
    globals()[_name] = _wrapping.make_function(_entry, _expr.call_function)
    # `from shoal import *` must not hide Python's own sum, min or int.
    if _name not in vars(_builtins):
        __all__.append(_name)


def __getattr__(name: str) -> object:
    if name.startswith(("read_", "scan_")):
        raise _errors.UnknownNameError(f"In Shoal it is {name[:4]}, which goes by the file's extension.")
    if name in ("DataFrame", "from_pandas", "from_arrow"):
        raise _errors.UnknownNameError("In Shoal it is Table.")
    if name in _catalog.VERBS:
        raise _errors.UnknownNameError(f"{name} is a verb, and so a method of a table: t.{name}(..).")
    raise _errors.unknown_function(name)
