"""Operators and functions that work row by row."""

import operator
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from .frame import INTEGERS, Failure, Level, Unspecified, common_kind, fit, is_nan


@dataclass(frozen=True)
class Fault:
    """An error held as a value, so that a branch which is not taken can discard it."""

    error: Exception


def attempt(function, *arguments, **options):
    try:
        return function(*arguments, **options)
    except Failure as error:
        return Fault(error)


def check(values):
    for value in values:
        if isinstance(value, Fault):
            raise value.error
    return values


def strict(function):
    """Fails if an argument does."""
    return lambda *values: function(*check(values))


def nullable(function):
    """Also null if an argument is."""
    return strict(lambda *values: None if any(value is None for value in values) else function(*values))


def ieee(function):
    """A NumPy function on Python numbers: NaN and infinity where `math` would raise."""

    def on_floats(*values):
        with np.errstate(all="ignore"):
            return function(*map(float, values)).item()

    return on_floats


divide = ieee(np.divide)


def arithmetic(exact, floating):
    def compute(*values):
        if any(isinstance(value, float) for value in values):
            return ieee(floating)(*values)
        try:
            result = fit(exact(*values))
        except ZeroDivisionError:
            raise Failure("division by zero") from None
        if any(isinstance(value, int) and value >= 2**63 for value in values):
            raise Unspecified("the result fits in int64 but an operand does not")
        return result

    return nullable(compute)


def true_divide(a, b):
    if b == 0 and not isinstance(a, float) and not isinstance(b, float):
        raise Unspecified("an exact zero divisor under /")
    return divide(a, b)


def integer_power(base, exponent):
    if exponent < 0:
        raise Failure("negative exponent")
    if abs(base) > 1 and exponent > 64:
        raise Failure("overflow")
    return base**exponent


def inequality(compare):
    def compute(a, b):
        if isinstance(a, Level) or isinstance(b, Level):
            raise Unspecified("levels compare by text or by position")
        return compare(a, b)

    return nullable(compute)


def three_valued(decisive):
    return strict(
        lambda *values: decisive if decisive in values else None if None in values else not decisive
    )


def extreme(pick):
    """The least or greatest of a list: NaN if it holds one."""

    def compute(values):
        nans = list(filter(is_nan, values))
        return nans[0] if nans else pick(values, key=lambda value: getattr(value, "position", value))

    return compute


smallest, largest = extreme(min), extreme(max)


def skipping_nulls(function):
    def compute(*values):
        present = [value for value in values if value is not None]
        return function(present) if present else None

    return strict(compute)


def rounding(function):
    return nullable(lambda x: x if isinstance(x, int | Decimal) else ieee(function)(x))


def if_else(condition, then, otherwise):
    check([condition])
    return None if condition is None else then if condition else otherwise


def case_when(*values):
    *branches, default = values
    conditions = branches[::2]
    if any(isinstance(condition, Fault) for condition in conditions[1:]):
        raise Unspecified("a failing condition that may not be reached")
    check(conditions)
    return next((value for taken, value in zip(conditions, branches[1::2], strict=True) if taken), default)


def widened(*kinds):
    kind = common_kind(*kinds)
    if kind not in INTEGERS | {"float", "decimal", "null"}:
        raise Failure(f"{kind} is not a number")
    return "int" if kind in INTEGERS else kind


def summed(kind, *_):
    return kind if kind == "uint64" else widened(kind)


def always(kind):
    return lambda *kinds: kind


def first_kind(kind, *kinds):
    return kind


def comparable(*kinds):
    common_kind(*kinds)
    return "bool"


MATHEMATICS = "sqrt cbrt exp expm1 log log2 log10 log1p sin cos tan asin acos atan atan2 sinh cosh tanh hypot"

# Each entry is (the result's kind from the arguments' kinds, the function). Operators go by Python's names.
SCALARS = {
    "Add": (widened, arithmetic(operator.add, np.add)),
    "Sub": (widened, arithmetic(operator.sub, np.subtract)),
    "Mult": (widened, arithmetic(operator.mul, np.multiply)),
    "FloorDiv": (widened, arithmetic(operator.floordiv, np.floor_divide)),
    "Mod": (widened, arithmetic(operator.mod, np.mod)),
    "Pow": (widened, arithmetic(integer_power, np.power)),
    "USub": (widened, arithmetic(operator.neg, np.negative)),
    "UAdd": (widened, arithmetic(operator.pos, np.positive)),
    "Div": (always("float"), nullable(true_divide)),
    "Eq": (comparable, nullable(operator.eq)),
    "NotEq": (comparable, nullable(operator.ne)),
    "Lt": (comparable, inequality(operator.lt)),
    "LtE": (comparable, inequality(operator.le)),
    "Gt": (comparable, inequality(operator.gt)),
    "GtE": (comparable, inequality(operator.ge)),
    "In": (comparable, nullable(lambda x, *members: any(x == member for member in members))),
    "NotIn": (comparable, nullable(lambda x, *members: all(x != member for member in members))),
    "And": (always("bool"), three_valued(False)),
    "Or": (always("bool"), three_valued(True)),
    "Not": (always("bool"), nullable(operator.not_)),
    "abs": (summed, nullable(lambda x: +x if x > 0 else fit(abs(x)))),
    "sign": (widened, arithmetic(lambda x: (x > 0) - (x < 0), np.sign)),
    "floor": (first_kind, rounding(np.floor)),
    "ceil": (first_kind, rounding(np.ceil)),
    "trunc": (first_kind, rounding(np.trunc)),
    "round": (first_kind, nullable(lambda x, digits=0: round(x, digits))),
    "is_null": (always("bool"), strict(lambda x: x is None)),
    "is_nan": (always("bool"), nullable(is_nan)),
    "is_finite": (always("bool"), nullable(ieee(np.isfinite))),
    "coalesce": (common_kind, skipping_nulls(operator.itemgetter(0))),
    "least": (common_kind, skipping_nulls(smallest)),
    "greatest": (common_kind, skipping_nulls(largest)),
    "if_else": (lambda condition, *branches: common_kind(*branches), if_else),
    "case_when": (lambda *kinds: common_kind(*kinds[1::2], kinds[-1]), case_when),
    **{name: (always("float"), nullable(ieee(getattr(np, name)))) for name in MATHEMATICS.split()},
}
