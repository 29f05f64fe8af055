"""Tracing: a NumPy call on expressions gives the expression that means the same for each group."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import Any

from shoal import _native
from shoal._errors import untraceable
from shoal._expr import Expr, to_expr
from shoal._numpy import elementwise, reductions, running, selection

_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: functools.partial(selection.elementwise, f) for name, f in elementwise.UFUNCS.items()},
    **elementwise.FUNCTIONS,
    **reductions.FUNCTIONS,
    **running.FUNCTIONS,
}
# Values of options that change nothing for one-dimensional arrays and their scalars.
_NEUTRAL = {"axis": (None, 0, -1), "keepdims": (False, True), "out": (None,), "dtype": (None,)}


def trace_ufunc(ufunc: Any, method: str, operands: tuple[Any, ...], options: Mapping[str, Any]) -> Any:
    if method == "__call__":
        return trace(ufunc.__name__, operands, options)
    return trace(f"{ufunc.__name__}.{method}", operands, options)


def trace_function(
    function: Callable[..., Any], positional: tuple[Any, ...], keywords: Mapping[str, Any]
) -> Any:
    name = f"{function.__module__}.{function.__name__}".removeprefix("numpy.")
    return trace(name, positional, keywords)


def trace(name: str, positional: tuple[Any, ...], keywords: Mapping[str, Any]) -> Any:
    if name not in _FUNCTIONS:
        raise untraceable(f"np.{name}")
    keywords = {word: value for word, value in keywords.items() if not _is_neutral(word, value)}
    try:
        result = _FUNCTIONS[name](*positional, **keywords)
    except (TypeError, ValueError) as error:
        raise untraceable(f"np.{name} with these arguments") from error
    if isinstance(result, Expr) and name not in elementwise.OPERATORS:
        return _shown_as(f"np.{name}", positional, keywords, result)
    return result


def _is_neutral(option: str, value: object) -> bool:
    return (value is None or isinstance(value, int)) and value in _NEUTRAL.get(option, ())


def _shown_as(name: str, positional: tuple[Any, ...], keywords: Mapping[str, Any], formula: Expr) -> Expr:
    """Errors, plans and column names then quote the user's call, not the formula that it stands for."""

    def shown(value: object) -> _native.Expr:
        if isinstance(value, selection.Selection):
            parts = (value.values, True if value.rows is None else value.rows)
            return _native.call("np.compress", [("", shown(part)) for part in reversed(parts)])
        if isinstance(value, list | tuple):
            return _native.list_of([shown(item) for item in value])
        is_plain = value is None or isinstance(value, Expr | int | float | str)
        return to_expr(value if is_plain else getattr(value, "__name__", str(value)))._node

    arguments = [("", shown(value)) for value in positional]
    arguments += [(keyword, shown(value)) for keyword, value in keywords.items()]
    return Expr(_native.call(name, arguments).standing_for(formula._node), formula._per_row)
