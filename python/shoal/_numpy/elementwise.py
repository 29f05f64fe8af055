"""NumPy's functions of single elements, as formulas over expressions."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

import shoal
from shoal._errors import untraceable
from shoal._expr import Expr, call
from shoal._numpy.selection import as_array, elementwise

OPERATORS = {
    "positive": "+",
    "negative": "-",
    "invert": "not",
    "add": "+",
    "subtract": "-",
    "multiply": "*",
    "divide": "/",
    "floor_divide": "//",
    "remainder": "%",
    "power": "**",
    "bitwise_and": "and",
    "bitwise_or": "or",
    "equal": "==",
    "not_equal": "!=",
    "less": "<",
    "less_equal": "<=",
    "greater": ">",
    "greater_equal": ">=",
}
_SAME_NAME = [
    *("sign", "copysign", "floor", "ceil", "trunc", "sqrt", "cbrt", "hypot", "degrees", "radians"),
    *("exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "sin", "cos", "tan", "sinh", "cosh", "tanh"),
]
_OTHER_NAME = {
    **{f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")},
    "absolute": "abs",
    "deg2rad": "radians",
    "rad2deg": "degrees",
}


def truth(x: Expr) -> Expr:
    return x.float() != 0


def is_missing(x: Expr) -> Expr:
    """Null or NaN, whatever the type."""
    return shoal.coalesce(x != x, True)


def _extreme(pick: Callable[..., Expr], a: Expr, b: Expr) -> Expr:
    return shoal.if_else(a.is_null() | b.is_null(), None, pick(a, b))


def _extreme_present(pick: Callable[..., Expr], a: Expr, b: Expr) -> Expr:
    return shoal.if_else(is_missing(a), b, shoal.if_else(is_missing(b), a, pick(a, b)))


maximum = functools.partial(_extreme, shoal.greatest)
minimum = functools.partial(_extreme, shoal.least)

UFUNCS: dict[str, Callable[..., Expr]] = {
    **{name: functools.partial(call, name) for name in _SAME_NAME},
    **{name: functools.partial(call, ours) for name, ours in (OPERATORS | _OTHER_NAME).items()},
    "bitwise_xor": lambda a, b: a ^ b,
    "logical_not": lambda x: ~truth(x),
    "logical_and": lambda a, b: truth(a) & truth(b),
    "logical_or": lambda a, b: truth(a) | truth(b),
    "logical_xor": lambda a, b: truth(a) != truth(b),
    "maximum": maximum,
    "minimum": minimum,
    "fmax": functools.partial(_extreme_present, shoal.greatest),
    "fmin": functools.partial(_extreme_present, shoal.least),
    "isnan": is_missing,
    "isnat": is_missing,
    "isfinite": lambda x: shoal.coalesce(x.is_finite(), False),
    "isinf": lambda x: shoal.coalesce(x.is_inf(), False),
    "fabs": lambda x: abs(x.float()),
    "rint": lambda x: x.float().round(),
    "square": lambda x: x * x,
    "float_power": lambda a, b: a.float() ** b,
}


def where(condition: object, x: object, y: object) -> Any:
    return elementwise(lambda test, a, b: shoal.if_else(truth(test), a, b), condition, x, y)


def select(condlist: list[object], choicelist: list[object], default: object = 0) -> Any:
    for condition, choice in reversed(list(zip(condlist, choicelist, strict=True))):
        default = where(condition, choice, default)
    return default


def clip(
    a: object, a_min: object = None, a_max: object = None, *, min: object = None, max: object = None
) -> Any:
    for bound, limit in ((a_min, maximum), (min, maximum), (a_max, minimum), (max, minimum)):
        if bound is not None:
            a = elementwise(limit, a, bound)
    return a


def round_(a: object, decimals: int = 0) -> Any:
    """NumPy scales, rounds and scales back, which is not always the nearest."""
    scale = 10.0 ** abs(decimals)
    if decimals > 0:
        return elementwise(lambda x: (x * scale).round() / scale, a)
    return elementwise(lambda x: (x / scale).round() * scale if decimals else x.round(), a)


def nan_to_num(
    x: object, *, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None
) -> Any:
    largest = float(np.finfo(float).max)
    high, low = largest if posinf is None else posinf, -largest if neginf is None else neginf
    return elementwise(
        lambda v: shoal.case_when(is_missing(v), nan, v == math.inf, high, v == -math.inf, low, default=v), x
    )


def isclose(a: object, b: object, rtol: float = 1e-5, atol: float = 1e-8) -> Any:
    return elementwise(
        lambda x, y: (abs(x.float() - y) <= atol + rtol * abs(y)) & y.is_finite() | (x == y), a, b
    )


def isin(element: object, test_elements: Any, *, invert: bool = False) -> Any:
    found = elementwise(lambda x: x.is_in(test_elements), element)
    return ~found if invert else found


def astype(x: object, dtype: Any, *, copy: bool = True) -> Any:
    casts: dict[str, Callable[[Expr], Expr]] = {
        "float64": shoal.float,
        "int64": lambda v: v.trunc().int(),
        "bool": truth,
    }
    name = np.dtype(dtype).name
    if name not in casts:
        raise untraceable(f"A cast to {name}", "Shoal computes in int64 and float64.")
    return elementwise(casts[name], x)


def _filled_like(value: int, a: object, dtype: Any = None) -> Any:
    array = as_array(a)
    filled = array.holding(shoal.row_index() * 0 + value).simplest()
    return filled if dtype is None else astype(filled, dtype)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "where": where,
    "select": select,
    "clip": clip,
    "round": round_,
    "around": round_,
    "nan_to_num": nan_to_num,
    "isclose": isclose,
    "isin": isin,
    "astype": astype,
    "zeros_like": functools.partial(_filled_like, 0),
    "ones_like": functools.partial(_filled_like, 1),
    **dict.fromkeys(["copy", "ravel", "flatten", "item"], lambda a: a),
}
