"""Indexing: `x[0]`, `x[mask]` and `x[1:]`.

An expression has a value on every row of its group. So an array of fewer values is an expression together
with a condition for the rows that count, which becomes the `where` of whatever reduces it.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, Self

import numpy as np

import shoal
from shoal._errors import UnknownNameError, untraceable
from shoal._expr import Expr, call, to_expr
from shoal._operators import ArrayLike


class Selection(ArrayLike):
    """Some of a group's values. Its methods are all NumPy's."""

    __slots__ = ("rows", "short_by", "values")

    def __init__(self, values: Expr, rows: Expr | None = None, short_by: int | None = None) -> None:
        self.values = values
        # None for every row.
        self.rows = rows
        # Set if the rows are all but so many of the last, which lets slices line up with each other.
        self.short_by = 0 if rows is None else short_by

    @property
    def where(self) -> dict[str, Any]:
        """The keywords that limit an aggregate to these rows."""
        return {} if self.rows is None else {"where": self.rows}

    def length(self) -> Expr:
        return shoal.n(**self.where)

    def reduced(self, aggregate: str, *arguments: object) -> Expr:
        """One of Shoal's aggregates of these values, and null if one of them is."""
        result: Expr = getattr(self.values, aggregate)(*arguments, skip_nulls=False, **self.where)
        return result

    def positions(self) -> Expr:
        if self.rows is None or self.short_by is not None:
            return shoal.row_index()
        return shoal.coalesce(self.rows, False).cumsum() - 1

    def holding(self, values: Expr) -> Selection:
        return Selection(values, self.rows, self.short_by)

    def keeping(self, condition: Expr) -> Selection:
        return Selection(self.values, condition if self.rows is None else self.rows & condition)

    def or_null(self, values: Expr) -> Expr:
        """With nulls on the other rows, which windows pass over."""
        return values if self.rows is None else shoal.if_else(self.rows, values, None)

    def simplest(self) -> Expr | Selection:
        return self.values if self.rows is None else self

    def _operate(self, operator: str, *operands: object) -> Self:
        result: Self = elementwise(functools.partial(call, operator), *operands)
        return result

    def __repr__(self) -> str:
        return f"{self.values}[{self.rows}]"

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not callable(getattr(np.ndarray, name, None)):
            raise UnknownNameError(str(untraceable(f"An array's {name}")))
        return functools.partial(self._numpy_method, name)


def is_array(value: object) -> bool:
    return isinstance(value, Selection) or (isinstance(value, Expr) and value._per_row)


def as_array(value: object) -> Selection:
    if not is_array(value):
        raise untraceable(f"Using {value} as an array", "It does not have a value per row.")
    return value if isinstance(value, Selection) else Selection(to_expr(value))


def aligned(*operands: object) -> tuple[Selection | None, list[Expr]]:
    """The rows that all arrays among the operands share, and each operand's values on them."""
    if any(not isinstance(each, ArrayLike) and np.ndim(each) > 0 for each in operands):  # type: ignore[arg-type]
        raise untraceable("Combining a column with an array of fixed length")
    arrays = [as_array(each) for each in operands if is_array(each)]
    if any(not _same_rows(arrays[0], other) for other in arrays[1:]):
        raise untraceable("Combining arrays that hold different rows", "Index each with the same mask.")
    values = [each.values if isinstance(each, Selection) else to_expr(each) for each in operands]
    return (arrays[0] if arrays else None), values


def _same_rows(one: Selection, other: Selection) -> bool:
    if one.rows is None or other.rows is None:
        return one.rows is other.rows
    return one.rows._node.same_as(other.rows._node)


def elementwise(formula: Callable[..., Expr], *operands: object) -> Any:
    array, values = aligned(*operands)
    result = formula(*values)
    return result if array is None else array.holding(result).simplest()


def subscript(value: object, index: object) -> Expr | Selection:
    array = as_array(value)
    if isinstance(index, slice):
        return _slice(array, index).simplest()
    if is_array(index):
        return array.keeping(aligned(array, index)[1][1])
    if isinstance(index, Expr):
        return array.keeping(array.positions() == _from_start(array, index.int())).reduced("first")
    if isinstance(index, int | np.integer) and not isinstance(index, bool):
        if index in (0, -1):
            return array.reduced("first" if index == 0 else "last")
        return array.reduced("nth", index)
    raise untraceable(f"The index {index!r}")


def _from_start(array: Selection, index: Any) -> Any:
    if isinstance(index, Expr):
        return shoal.if_else(index < 0, index + array.length(), index)
    return index + array.length() if index < 0 else index


def _slice(array: Selection, index: slice) -> Selection:
    start, stop, step = 0 if index.start is None else index.start, index.stop, index.step
    if is_array(start) or is_array(stop) or not (step is None or (isinstance(step, int) and step > 0)):
        raise untraceable(f"The index {index!r}")
    trims_start = isinstance(start, int) and start >= 0
    trims_end = stop is None or (isinstance(stop, int) and stop < 0)
    if trims_start and trims_end and step in (None, 1) and array.short_by is not None:
        values = array.values.lead(start) if start else array.values
        short_by = array.short_by + start - (stop or 0)
        return Selection(values, shoal.row_index() < shoal.n() - short_by if short_by else None, short_by)
    positions = array.positions()
    first = shoal.greatest(_from_start(array, start), 0)
    kept = positions >= first
    if stop is not None:
        kept &= positions < _from_start(array, stop)
    if step is not None:
        kept &= (positions - first) % step == 0
    return array.keeping(kept)
