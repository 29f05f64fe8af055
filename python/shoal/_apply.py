"""Calling any Python function on each group or row."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from shoal import _native
from shoal._catalog import Role
from shoal._expr import Expr, to_expr
from shoal._native import Error

if TYPE_CHECKING:
    import pyarrow as pa

    from shoal._types import Name


def apply(function: Callable[..., Any], /, *columns: Name, by_row: bool = False) -> Expr:
    """Calls a function once per group, with a read-only NumPy array for each column.

    Numeric nulls arrive as NaN. The function returns one value, or an array or list with a value per row.
    With `by_row`, it is called once per row on Python values, where null is None, and returns one value.
    This runs at Python's speed, on one thread. A function that can be traced needs no `apply`.
    """
    if not callable(function) or not columns:
        raise Error('apply takes a function and at least one column: shoal.apply(f, "x", "y").')
    name = getattr(function, "__name__", type(function).__name__)
    run = functools.partial(_run_by_row if by_row else _run_by_group, function)
    listed = (item for each in columns for item in (each if isinstance(each, list | tuple) else [each]))
    arguments = [to_expr(column, Role.NAME)._node for column in listed]
    return Expr(_native.apply(name, run, arguments, by_row), True)


def _columns_of(table: _native.Table) -> list[pa.ChunkedArray]:
    import pyarrow as pa

    columns: list[pa.ChunkedArray] = pa.table(table.without_inner_views()).columns
    return columns


def _run_by_row(
    function: Callable[..., Any], table: _native.Table, calls: _native.Calls
) -> tuple[_native.Table, bool]:
    return _to_result(calls.run(function, [each.to_pylist() for each in _columns_of(table)])), True


def _run_by_group(
    function: Callable[..., Any], table: _native.Table, calls: _native.Calls
) -> tuple[_native.Table, bool]:
    import numpy as np

    from shoal._outputs import to_array

    arrays = [to_array(column) for column in _columns_of(table)]
    for array in arrays:
        array.flags.writeable = False
    results = calls.run(function, arrays)
    if not any(map(_is_sequence, set(map(type, results)))):
        return _to_result(results), False

    results = [each[()] if type(each) is np.ndarray and each.ndim == 0 else each for each in results]
    lengths = np.array([len(each) if _is_sequence(type(each)) else -1 for each in results])
    if lengths.max() < 0:
        return _to_result(results), False
    rows = np.diff(calls.starts())
    for group in np.flatnonzero(lengths != rows)[:1]:
        given = "one value" if lengths[group] < 0 else f"a sequence of {lengths[group]}"
        raise Error(
            f"In {calls.name(group)}: the function returned {given}, and the row count is {rows[group]}. "
            "It must return one value for every group, or a value per row for every group."
        )
    if all(type(each) is np.ndarray and each.dtype == results[0].dtype for each in results):
        return _to_result(np.concatenate(results)), True
    return _to_result([None if value is np.ma.masked else value for each in results for value in each]), True


def _is_sequence(kind: type) -> bool:
    return hasattr(kind, "__len__") and not issubclass(kind, str | bytes | dict)


def _to_result(values: Any) -> _native.Table:
    from shoal._inputs import converting, to_column, to_table

    with converting("The function's results do not make a column"):
        return to_table({"result": to_column(values)})
