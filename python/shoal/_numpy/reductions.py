"""NumPy's functions from arrays to scalars, as Shoal's aggregates.

A null makes the result null. So does having no values, where NumPy would warn or raise.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

import shoal
from shoal._errors import untraceable
from shoal._expr import Expr, to_expr
from shoal._numpy.elementwise import astype, truth
from shoal._numpy.selection import Selection, aligned, as_array, elementwise, is_array

Reduction = Callable[..., Any]


def _or_if_empty(array: Selection, aggregate: str, identity: int) -> Expr:
    return shoal.if_else(array.length() == 0, identity, array.reduced(aggregate))


def _truths(array: Selection) -> Selection:
    return array.holding(truth(array.values))


def total(a: object) -> Expr:
    return _or_if_empty(as_array(a), "sum", 0)


def mean(a: object) -> Expr:
    return as_array(a).reduced("mean")


def _covariance(x: Any, y: Any, ddof: float) -> Expr:
    products = as_array((x - mean(x)) * (y - mean(y)))
    return products.reduced("sum") / shoal.greatest(products.length() - ddof, 0)


def _variance(a: Selection, *, ddof: float = 0, correction: float | None = None) -> Expr:
    return _covariance(a, a, ddof if correction is None else correction)


def _deviation(a: Selection, *, ddof: float = 0, correction: float | None = None) -> Expr:
    return _variance(a, ddof=ddof, correction=correction).sqrt()


def _quantile(a: Selection, q: Any, *, method: str = "linear") -> Any:
    if method != "linear":
        raise untraceable(f"The quantile method {method!r}")
    if np.ndim(q) == 0:
        return a.reduced("quantile", q)
    return _array_of([a.reduced("quantile", share) for share in q])


def _percentile(a: Selection, q: Any, *, method: str = "linear") -> Any:
    return _quantile(a, np.true_divide(q, 100), method=method)


def _array_of(scalars: list[Expr]) -> Any:
    """A short array of fixed length, whose elements are expressions."""
    return np.fromiter(scalars, object)


def _position_of(extreme: str, array: Selection, positions: Expr) -> Expr:
    best, values = array.reduced(extreme), array.values
    # A NaN is the extreme, and equals nothing.
    found = array.keeping((values == best) | (values != values)).holding(positions)
    return shoal.if_else(best.is_null(), None, found.reduced("first"))


def _present(array: Selection) -> Selection:
    return array.keeping(array.values == array.values)


_SKIPPABLE: dict[str, Reduction] = {
    "sum": total,
    "prod": lambda a: _or_if_empty(a, "prod", 1),
    "mean": mean,
    "var": _variance,
    "std": _deviation,
    "min": lambda a: a.reduced("min"),
    "max": lambda a: a.reduced("max"),
    "median": lambda a: a.reduced("median"),
    "quantile": _quantile,
    "percentile": _percentile,
}
_OTHERS: dict[str, Reduction] = {
    "amin": _SKIPPABLE["min"],
    "amax": _SKIPPABLE["max"],
    "ptp": lambda a: a.reduced("max") - a.reduced("min"),
    "any": lambda a: _or_if_empty(_truths(a), "any", False),
    "all": lambda a: _or_if_empty(_truths(a), "all", True),
    "count_nonzero": lambda a: total(_truths(a)),
    "argmin": lambda a: _position_of("min", a, a.positions()),
    "argmax": lambda a: _position_of("max", a, a.positions()),
    "nanargmin": lambda a: _position_of("min", _present(a), a.positions()),
    "nanargmax": lambda a: _position_of("max", _present(a), a.positions()),
    "size": Selection.length,
    "shape": lambda a: (a.length(),),
}


def _with_usual_options(reduce: Reduction, skips_missing: bool = False) -> Reduction:
    def traced(a: object, *positional: Any, dtype: Any = None, where: Any = None, **keywords: Any) -> Any:
        array = as_array(a if where is None else as_array(a)[where])
        if skips_missing:
            array = _present(array)
        return reduce(array if dtype is None else as_array(astype(array, dtype)), *positional, **keywords)

    return traced


def dot(a: object, b: object) -> Any:
    product = elementwise(lambda x, y: x * y, a, b)
    return total(product) if is_array(a) and is_array(b) else product


def average(a: Any, *, weights: object = None) -> Expr:
    return (
        mean(a)
        if weights is None
        else total(elementwise(lambda x, w: x.float() * w, a, weights)) / total(weights)
    )


def norm(x: Any, ord: float | None = None) -> Expr:
    sizes = abs(astype(x, float))
    if ord in (None, 2):
        return total(sizes * sizes).sqrt()
    if ord == 1:
        return total(sizes)
    if ord == math.inf:
        return _or_if_empty(as_array(sizes), "max", 0)
    raise untraceable(f"The norm of order {ord}")


def cov(m: object, y: object = None, *, bias: bool = False, ddof: int | None = None) -> Any:
    lost = int(not bias) if ddof is None else ddof
    if y is None:
        return _covariance(m, m, lost)
    return _array_of([_covariance(a, b, lost) for a in (m, y) for b in (m, y)]).reshape(2, 2)


def corrcoef(x: object, y: object) -> Any:
    def correlation(a: object, b: object) -> Expr:
        _, (_, other) = aligned(as_array(a), as_array(b))
        return as_array(a).reduced("cor", other)

    return _array_of([correlation(a, b) for a in (x, y) for b in (x, y)]).reshape(2, 2)


def polyfit(x: object, y: object, deg: int) -> Any:
    if deg != 1:
        raise untraceable(f"A polynomial fit of degree {deg}")
    slope = _covariance(x, y, 0) / _covariance(x, x, 0)
    return _array_of([slope, mean(y) - slope * mean(x)])


def trapezoid(y: Any, x: Any = None, dx: float = 1.0) -> Expr:
    array, (heights, places) = aligned(as_array(y), as_array(y if x is None else x))
    assert array is not None
    steps = array.holding(array.positions() * dx if x is None else places)
    return shoal.if_else(array.length() == 0, 0, steps.reduced("trapz", heights))


def interp(x: object, xp: object, fp: object) -> Expr:
    if is_array(x):
        raise untraceable("Interpolating at a point per row")
    _, (at, places, heights) = aligned(to_expr(x), as_array(xp), as_array(fp))
    return shoal.interp(at, places, heights, skip_nulls=False, **as_array(xp).where)


FUNCTIONS: dict[str, Reduction] = {
    **{name: _with_usual_options(reduce) for name, reduce in (_SKIPPABLE | _OTHERS).items()},
    **{f"nan{name}": _with_usual_options(reduce, skips_missing=True) for name, reduce in _SKIPPABLE.items()},
    **dict.fromkeys(["dot", "inner", "vdot", "vecdot", "matmul"], dot),
    "average": average,
    "linalg.norm": norm,
    "cov": cov,
    "corrcoef": corrcoef,
    "polyfit": polyfit,
    "trapezoid": trapezoid,
    "interp": interp,
    "add.reduce": _with_usual_options(total),
    "multiply.reduce": _with_usual_options(_SKIPPABLE["prod"]),
    "minimum.reduce": _with_usual_options(_SKIPPABLE["min"]),
    "maximum.reduce": _with_usual_options(_SKIPPABLE["max"]),
}
