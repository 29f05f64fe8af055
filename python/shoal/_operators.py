"""What an expression and a selection of its rows share: Python's operators, and looking like an array."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NoReturn, Self

from shoal._errors import untraceable

if TYPE_CHECKING:
    from shoal._expr import Expr
    from shoal._types import Value


class ArrayLike:
    __slots__ = ()

    def _operate(self, operator: str, *operands: object) -> Self:
        raise NotImplementedError

    # fmt: off
    def __pos__(self) -> Self: return self._operate("+", self)
    def __neg__(self) -> Self: return self._operate("-", self)
    def __abs__(self) -> Self: return self._operate("abs", self)
    def __invert__(self) -> Self: return self._operate("not", self)
    def __floor__(self) -> Self: return self._operate("floor", self)
    def __ceil__(self) -> Self: return self._operate("ceil", self)
    def __trunc__(self) -> Self: return self._operate("trunc", self)
    def __round__(self, digits: int = 0) -> Self: return self._operate("round", self, digits)

    def __add__(self, other: Value) -> Self: return self._operate("+", self, other)
    def __sub__(self, other: Value) -> Self: return self._operate("-", self, other)
    def __mul__(self, other: Value) -> Self: return self._operate("*", self, other)
    def __truediv__(self, other: Value) -> Self: return self._operate("/", self, other)
    def __floordiv__(self, other: Value) -> Self: return self._operate("//", self, other)
    def __mod__(self, other: Value) -> Self: return self._operate("%", self, other)
    def __pow__(self, other: Value) -> Self: return self._operate("**", self, other)
    def __and__(self, other: Value) -> Self: return self._operate("and", self, other)
    def __or__(self, other: Value) -> Self: return self._operate("or", self, other)
    def __xor__(self, other: Value) -> Self: return self._operate("and", self | other, ~(self & other))
    def __divmod__(self, other: Value) -> tuple[Self, Self]: return self // other, self % other
    def __matmul__(self, other: Value) -> Any: return self._numpy_method("dot", other)

    def __radd__(self, other: Value) -> Self: return self._operate("+", other, self)
    def __rsub__(self, other: Value) -> Self: return self._operate("-", other, self)
    def __rmul__(self, other: Value) -> Self: return self._operate("*", other, self)
    def __rtruediv__(self, other: Value) -> Self: return self._operate("/", other, self)
    def __rfloordiv__(self, other: Value) -> Self: return self._operate("//", other, self)
    def __rmod__(self, other: Value) -> Self: return self._operate("%", other, self)
    def __rpow__(self, other: Value) -> Self: return self._operate("**", other, self)
    def __rand__(self, other: Value) -> Self: return self._operate("and", other, self)
    def __ror__(self, other: Value) -> Self: return self._operate("or", other, self)
    def __rxor__(self, other: Value) -> Self: return self ^ other

    def __lt__(self, other: Value) -> Self: return self._operate("<", self, other)
    def __le__(self, other: Value) -> Self: return self._operate("<=", self, other)
    def __gt__(self, other: Value) -> Self: return self._operate(">", self, other)
    def __ge__(self, other: Value) -> Self: return self._operate(">=", self, other)
    def __eq__(self, other: Value) -> Self: return self._operate("==", self, other)  # type: ignore[override]
    def __ne__(self, other: Value) -> Self: return self._operate("!=", self, other)  # type: ignore[override]
    # fmt: on

    @property
    def size(self) -> Expr:
        """The number of values, nulls included, as in NumPy."""
        size: Expr = self._numpy_method("size")
        return size

    @property
    def shape(self) -> tuple[Expr]:
        return (self.size,)

    def __getitem__(self, index: object) -> Any:
        """A value by its position, or a selection by a mask or a slice, as in NumPy."""
        from shoal._numpy.selection import subscript

        return subscript(self, index)

    def __array_ufunc__(self, ufunc: Any, method: str, *operands: object, **options: object) -> Any:
        from shoal._numpy import trace_ufunc

        return trace_ufunc(ufunc, method, operands, options)

    def __array_function__(
        self, function: Callable[..., Any], types: object, args: Iterable[Any], kwargs: Mapping[str, Any]
    ) -> Any:
        from shoal._numpy import trace_function

        return trace_function(function, tuple(args), kwargs)

    def _numpy_method(self, name: str, *positional: object, **keywords: object) -> Any:
        from shoal._numpy import trace

        return trace(name, (self, *positional), keywords)

    # What needs the values themselves, which an expression does not have.

    def __bool__(self) -> NoReturn:
        raise untraceable(
            f"Whether {self} is true",
            "Write & for and, | for or, ~ for not, (a < x) & (x < b) for a < x < b, x.is_in([..]) for in, "
            "and shoal.if_else or np.where for if.",
        )

    def __len__(self) -> NoReturn:
        raise untraceable("len(..)", "Write x.size.")

    def __iter__(self) -> NoReturn:
        raise untraceable(f"A loop over {self}", "For Python's sum, min and max, write NumPy's or Shoal's.")

    def __contains__(self, value: object) -> NoReturn:
        raise untraceable("The operator in", "Write (x == value).any().")

    def __setitem__(self, index: object, value: object) -> NoReturn:
        raise untraceable("Assigning to elements", "Write np.where(mask, new, x).")

    def __float__(self) -> NoReturn:
        raise untraceable(f"{self} as a Python number", "Leave out float and int, and use NumPy for math.")

    __int__ = __index__ = __float__

    def __array__(self, dtype: object = None, copy: object = None) -> NoReturn:
        raise untraceable(f"Making an array of {self}")
