"""NumPy's functions that run along an array, as Shoal's windows."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import shoal
from shoal._errors import untraceable
from shoal._expr import Expr, to_expr
from shoal._numpy.elementwise import is_missing
from shoal._numpy.selection import Selection, as_array, elementwise


def _accumulate(window: Callable[[Expr], Expr], a: object) -> Expr | Selection:
    """Shoal's windows carry on after a null. Here it spoils the rest, as it does a sum."""
    array = as_array(a)
    spoiled = array.or_null(array.values.is_null()).cumsum() > 0
    return array.holding(shoal.if_else(spoiled, None, window(array.or_null(array.values)))).simplest()


def _accumulate_present(window: Callable[[Expr], Expr], identity: int, a: object) -> Expr | Selection:
    array = as_array(a)
    filled = shoal.if_else(is_missing(array.values), identity, array.values)
    return array.holding(window(array.or_null(filled))).simplest()


def _step(later: Expr, earlier: Expr) -> Expr:
    """Between booleans, NumPy only says whether they differ."""
    return shoal.if_else(later.type_of() == "bool", abs(later - earlier), later - earlier)


def diff(a: Any, n: int = 1, *, prepend: object = None) -> Any:
    if prepend is not None:
        array = as_array(a)
        if n != 1 or array.rows is not None:
            raise untraceable("This use of prepend")
        earlier = shoal.if_else(shoal.row_index() == 0, to_expr(prepend), array.values.lag())
        return _step(array.values, earlier)
    for _ in range(n):
        array = as_array(a)
        if array.short_by is None:
            earlier = array.or_null(array.values).fill_forward().lag()
            was_null = array.or_null(array.values.is_null()).fill_forward().lag()
            steps = _step(array.values, shoal.if_else(was_null, None, earlier))
            a = array.holding(steps).keeping(array.positions() > 0)
        else:
            a = elementwise(_step, array[1:], array[:-1])
    return a


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "cumsum": functools.partial(_accumulate, shoal.cumsum),
    "cumprod": functools.partial(_accumulate, shoal.cumprod),
    "add.accumulate": functools.partial(_accumulate, shoal.cumsum),
    "multiply.accumulate": functools.partial(_accumulate, shoal.cumprod),
    "minimum.accumulate": functools.partial(_accumulate, shoal.cummin),
    "maximum.accumulate": functools.partial(_accumulate, shoal.cummax),
    "nancumsum": functools.partial(_accumulate_present, shoal.cumsum, 0),
    "nancumprod": functools.partial(_accumulate_present, shoal.cumprod, 1),
    "diff": diff,
}
