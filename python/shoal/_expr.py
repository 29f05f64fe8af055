"""Expression objects, and turning Python's arguments into the engine's."""

from __future__ import annotations

import functools
import sys
from collections.abc import Iterable
from types import FrameType
from typing import TYPE_CHECKING, Any, Self

from shoal import _native
from shoal._catalog import FUNCTIONS, Entry, Role
from shoal._errors import UnknownNameError, misplaced_type, unknown_function, untraceable
from shoal._generated import Functions
from shoal._native import Error
from shoal._operators import ArrayLike

if TYPE_CHECKING:
    from shoal._types import ColumnFunction, Condition, Name, Value
    from shoal._wrapping import Keywords, Positional

# Methods that only NumPy has, and keywords that make a method of both mean NumPy's.
_NUMPY_METHODS = {"argmax", "argmin", "astype", "copy", "dot", "flatten", "item", "ravel"}
_NUMPY_KEYWORDS = {"axis", "ddof", "decimals", "dtype", "initial", "keepdims", "max", "min", "out"}
_UNTRACED_ATTRIBUTES = {"T", "argsort", "dtype", "ndim", "nonzero", "reshape", "sort", "take", "tolist"}
_FOREIGN_METHODS = {
    "alias": "Name a column with a keyword: mutate(name=expression).",
    "isin": "In Shoal it is is_in.",
    "is_not_null": "Write ~x.is_null().",
    "notna": "Write ~x.is_null().",
    "filter": "Give an aggregate where=condition.",
    "dt": "Functions of dates and times are methods of the expression itself: x.year().",
    "str": "Functions of text are methods of the expression itself: x.upper().",
}


class Expr(Functions, ArrayLike):
    """A formula over columns, which gets its values and type from the table that it is used on.

    Start with `col`, then use operators, methods and NumPy's functions: `col("x") - col("x").mean()`.
    """

    __slots__ = ("_node", "_per_row")
    __module__ = "shoal"

    def __init__(self, node: _native.Expr, per_row: bool) -> None:
        self._node = node
        # To NumPy, a value per row is an array, and a value per group is a scalar.
        self._per_row = per_row

    def is_in(self, values: Iterable[Value]) -> Expr:
        """Whether the value is one of these. Null for null."""
        if isinstance(values, str):
            raise Error(f"is_in takes a list of values. Write is_in([{values!r}]).")
        if isinstance(values, list):
            return call("in", self, values)

        from shoal._inputs import to_members

        return call("in", self, to_members(values))

    def desc(self) -> Expr:
        """This key in descending order."""
        return desc(self)

    def var(self, *, where: Condition = True, skip_nulls: bool = True, **numpy_options: Any) -> Expr:
        """The variance, over n - 1. Given `ddof`, it is NumPy's.

        A function that is handed expressions may have been written for arrays, whose `var` divides by n.
        So there, `x.var()` alone is an error.
        """
        options: Keywords = {} if where is True else {"where": where}
        if not skip_nulls:
            options["skip_nulls"] = False
        if not options and not numpy_options and _was_handed_expressions(sys._getframe(1)):
            raise Error(
                "In a function of columns, x.var() could be NumPy's, over n, or Shoal's, over n - 1. "
                "Write np.var(x) or x.var(ddof=0) for the first, and shoal.var(x) for the second."
            )
        return self._call(FUNCTIONS["var"], (), options | numpy_options)

    def std(self, **numpy_options: Any) -> Expr:
        """NumPy's standard deviation, over n - ddof. Shoal's own is `sd`.

        Outside a function that is handed expressions it needs `ddof`, since other tables divide by n - 1.
        """
        if "ddof" not in numpy_options and not _was_handed_expressions(sys._getframe(1)):
            raise Error(
                "In Shoal it is sd, over n - 1. For NumPy's, over n, write np.std(x) or x.std(ddof=0)."
            )
        deviation: Expr = self._numpy_method("std", **numpy_options)
        return deviation

    def _call(self, entry: Entry, positional: Positional, keywords: Keywords) -> Expr:
        if not keywords or _NUMPY_KEYWORDS.isdisjoint(keywords.keys() - entry.roles.keys()):
            return call_function(entry, (self, *positional), keywords)
        traced: Expr = self._numpy_method(entry.name, *positional, **keywords)
        return traced

    def _operate(self, operator: str, *operands: object) -> Self:
        if any(map(_is_list, operands)):
            raise untraceable("Combining a column with an array of fixed length")
        # A selection knows how to combine with an expression.
        is_ours = all(isinstance(each, Expr) or not isinstance(each, ArrayLike) for each in operands)
        return call(operator, *operands) if is_ours else NotImplemented  # type: ignore[return-value]

    def __repr__(self) -> str:
        return self._node.text()

    def __reduce__(self) -> tuple[Any, ...]:
        return _decode, (self._node.encode(), self._per_row)

    def __deepcopy__(self, memo: object = None) -> Self:
        return self

    __copy__ = __deepcopy__

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name in _NUMPY_METHODS:
                return functools.partial(self._numpy_method, name)
            if name in _UNTRACED_ATTRIBUTES:
                raise UnknownNameError(str(untraceable(f"An array's {name}")))
            if name in FUNCTIONS:
                raise UnknownNameError(f"{name} takes no column. Write shoal.{name}().")
            if name in _FOREIGN_METHODS:
                raise UnknownNameError(f'No function is named "{name}". {_FOREIGN_METHODS[name]}')
            raise unknown_function(name)


def _was_handed_expressions(frame: FrameType) -> bool:
    code = frame.f_code
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount] + code.co_freevars
    return any(isinstance(frame.f_locals.get(name), ArrayLike) for name in names)


def _is_list(value: object) -> bool:
    if isinstance(value, ArrayLike):
        return False
    return isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) == 1


def _decode(encoded: bytes, per_row: bool) -> Expr:
    return Expr(_native.decode(encoded), per_row)


def col(name: str) -> Expr:
    """The column with this name."""
    if not isinstance(name, str):
        raise Error(f"col takes one column's name, not {type(name).__name__}.")
    return Expr(_native.col(name), True)


def lit(value: Value) -> Expr:
    """A constant: a number, boolean, text, date, time, duration, Decimal or None, of any library."""
    return to_expr(value)


def parse(text: str) -> Expr:
    """An expression from pipeline text, which may start with `def`s."""
    return Expr(_native.parse(text), True)


def desc(key: str | Expr) -> Expr:
    """A key in descending order, for `sort`, the ranks and `order_by`."""
    return call("desc", to_expr(key, Role.NAME))


def closest(comparison: str | Expr, within: Value = None) -> Expr:
    """In a join's `on`, only the nearest row that meets the comparison, at most `within` away."""
    options = {} if within is None else {"within": within}
    return call("closest", to_expr(comparison, Role.CONDITION), **options)


def columns(*tests: str | Expr) -> Expr:
    """The columns, group columns aside, that pass every test: a regular expression, or `numeric`."""
    return call("columns", *(col("numeric") if test is numeric else test for test in tests))


numeric = Expr(_native.call("columns", [("", _native.col("numeric"))]), True)
"""The columns that hold numbers, group columns aside."""


def across(columns: Name, function: ColumnFunction, names: str = "{}") -> Expr:
    """In `mutate` and `summarize`, a definition for each of the columns.

    The function is the name of one of Shoal's, or any callable on an expression, NumPy's included.
    In `names`, `{}` stands for the column's name.
    """
    each = Expr(_native.each_column(), True)
    formula = function(each) if callable(function) else col(function)
    return call("across", to_expr(columns, Role.NAME), formula, names=names)


def call(name: str, /, *positional: object, **keywords: object) -> Expr:
    """A call that has a value per row if an argument has. Strings are literals."""
    given = [("", Role.VALUE, value) for value in positional]
    return _make_call("scalar", name, given + [(word, Role.VALUE, value) for word, value in keywords.items()])


def call_function(entry: Entry, positional: Positional, keywords: Keywords) -> Expr:
    return _make_call(entry.kind, entry.name, entry.with_roles(positional, keywords))


def _make_call(kind: str, name: str, given: list[tuple[str, Role, object]]) -> Expr:
    arguments, per_row = [], False
    for keyword, role, value in given:
        argument = to_expr(value, role)
        arguments.append((keyword, argument._node))
        per_row |= argument._per_row
    return Expr(_native.call(name, arguments), per_row if kind == "scalar" else kind == "window")


def to_expr(value: object, role: Role = Role.VALUE) -> Expr:
    if isinstance(value, Expr):
        return value
    if isinstance(value, str) and role is not Role.VALUE:
        if role is Role.COLUMN:
            raise Error(f"Inside an expression, {value!r} is text. For the column, write col({value!r}).")
        return parse(value) if role in (Role.CONDITION, Role.DEFINITION) else col(value)
    if value is None or isinstance(value, bool | int | float | str):
        return Expr(_native.literal(value), False)
    if isinstance(value, ArrayLike):
        raise untraceable(
            f"{value}, which leaves out some of the group's rows,",
            "Reduce it with a NumPy function, or keep every row with np.where or shoal.diff.",
        )
    if isinstance(value, type):
        raise misplaced_type()
    if callable(value):
        raise Error(
            'A function is not an expression. Call it, as in f(col("x")), or use shoal.apply(f, "x").'
        )
    if isinstance(value, dict):
        raise Error('A dict cannot stand here. Write keywords, as in rename(new="old"), or **keywords.')
    is_arrow = hasattr(value, "__arrow_c_stream__") or hasattr(value, "__arrow_c_array__")
    if (is_arrow or _is_list(value)) and role in (Role.CONDITION, Role.DEFINITION):
        raise Error(
            'A verb takes expressions such as col("x"), not arrays. '
            "To bring in other values, put them in a Table with a key, and join it."
        )
    if _is_list(value):
        items: Any = value
        # A list of members may be long, so plain values take the shortest way.
        plain = (int, float, str) if role is Role.VALUE else (int, float)
        nodes = [item if type(item) in plain else to_expr(item, role)._node for item in items]
        return Expr(_native.list_of(nodes), False)

    from shoal._inputs import to_literal

    return Expr(to_literal(value), False)
