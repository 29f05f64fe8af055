"""Functions of numbers agree with Python's, and give the same bits at every vector width."""

import bisect
import math
import operator
from datetime import date
from decimal import Decimal
from random import Random

import numpy as np
import pyarrow as pa
import pytest

import shoal
from harness import VECTOR_BITS, Setting, query
from row_functions import assert_agrees, values_of, with_nulls

EDGES = [
    0,
    5e-324,
    1e-310,
    1e-200,
    2**-28,
    0.25,
    0.5,
    1 - 2**-53,
    1,
    1 + 2**-52,
    2,
    3,
    math.pi / 2,
    math.pi,
    709.78,
    710.4,
    745.1,
    746,
    1024,
    2**20,
    2**20 + 1,
    2**53,
    1e22,
    1e300,
    1.7e308,
    math.inf,
    math.nan,
]
EDGES = np.array(EDGES + [-edge for edge in EDGES])

# With the most units in the last place by which each may be off.
OF_ONE = dict.fromkeys(["sqrt", "cbrt", "exp", "exp2", "log", "log2", "log10", "log1p", "sin", "cos"], 1)
OF_ONE |= dict.fromkeys(["tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh"], 3)
OF_ONE |= {"expm1": 2, "degrees": 2, "radians": 2}


def floats(seed):
    random, size = np.random.default_rng(seed), 5000
    sizes = [random.random(size) * scale for scale in (1, 4, 50, 800, 2e6)]
    sizes += [2 ** random.uniform(-1070, 1023, size), 2 ** random.uniform(-60, 60, size)]
    sizes += [
        1 + random.normal(size=size) * 2 ** random.uniform(-52, -1, size),
        random.integers(0, 400, size) / 2,
    ]
    values = np.concatenate([*sizes, random.integers(1, 600_000, size) * (math.pi / 2)])
    return random.permutation(values * random.choice([-1, 1], len(values)))


def pairs():
    left, right = np.meshgrid(EDGES, EDGES)
    return {"x": np.append(floats(1), left), "y": np.append(floats(2), right)}


def computed(expression, columns):
    pipeline = f"select(z = {expression})"
    got, *wider = (
        pa.table(Setting({"vector_bits": bits}).query(columns, pipeline))["z"].to_numpy()
        for bits in VECTOR_BITS
    )
    for other in wider:
        np.testing.assert_array_equal(other.view(np.int64), got.view(np.int64))
    return got


def assert_near(expression, function, units, columns):
    """The reference works in long doubles, which have 11 bits more."""
    got = computed(expression, columns)
    with np.errstate(all="ignore"):
        exact = function(*(column.astype(np.longdouble) for column in columns.values()))
        nearest = exact.astype(np.float64)
        is_near = (got == nearest) | (
            abs(got - exact) < units * np.spacing(abs(nearest)).astype(np.longdouble)
        )
    is_right = np.where(np.isnan(nearest), np.isnan(got), is_near & (np.signbit(got) == np.signbit(nearest)))
    assert is_right.all(), [values[~is_right][:3].tolist() for values in (*columns.values(), got, nearest)]


@pytest.mark.parametrize("name", OF_ONE)
def test_functions_of_one_float(name):
    function = getattr(np, name.replace("a", "arc", 1) if name.startswith("a") else name)
    assert_near(f"{name}(x)", function, OF_ONE[name], {"x": np.append(floats(0), EDGES)})


@pytest.mark.parametrize(
    ("expression", "function", "units"),
    [
        ("x ** y", np.power, 1),
        ("atan2(x, y)", np.arctan2, 2),
        ("hypot(x, y)", np.hypot, 2),
        ("copysign(x, y)", np.copysign, 0),
    ],
)
def test_functions_of_two_floats(expression, function, units):
    assert_near(expression, function, units, pairs())


def test_results_that_a_float_holds_are_exact():
    n = list(range(23))
    assert values_of("10.0 ** n", n=n) == [float(10**power) for power in n]
    assert values_of("log10(10.0 ** n)", n=n) == n
    n = list(range(-1074, 1024))
    assert values_of("exp2(n)", n=n) == [math.ldexp(1, power) for power in n]
    assert values_of("log2(exp2(n))", n=n) == n
    assert values_of("cbrt(n ** 3)", n=n) == n
    assert values_of("float(n) ** 5", n=n) == [base**5 for base in n]


def test_floats_divide_as_in_python():
    columns = pairs()
    with np.errstate(all="ignore"):
        quotient, rest = np.divmod(*columns.values())
    np.testing.assert_array_equal(computed("x % y", columns), rest)
    np.testing.assert_array_equal(
        np.signbit(computed("x % y", columns))[rest == 0], np.signbit(rest[rest == 0])
    )
    is_exact = ~(abs(quotient) > 2**50)
    np.testing.assert_array_equal(computed("x // y", columns)[is_exact], quotient[is_exact])


@pytest.mark.parametrize("bits", [(10, 5), (49, 1), (62, 14), (63, 63), (63, 2), (31, 31)], ids=str)
def test_integers_of_every_size_divide_and_multiply_exactly(bits):
    random = Random(str(bits))
    a, b = ([random.choice([-1, 1]) * max(1, random.getrandbits(size)) for _ in range(300)] for size in bits)
    a[::2] = [
        x - x % y + random.choice([-1, 0, 1]) if abs(x) < 2**62 else x
        for x, y in zip(a[::2], b[::2], strict=True)
    ]
    assert_agrees("a // b", operator.floordiv, a=with_nulls(random, a), b=b)
    assert_agrees("a % b", operator.mod, a=a, b=with_nulls(random, b))
    if sum(bits) < 63:
        assert_agrees("a * b", operator.mul, a=a, b=b)


@pytest.mark.parametrize(
    "kind", [int, float, str, lambda n: n * 10**9], ids=["int", "float", "text", "sparse"]
)
def test_long_lists(kind):
    random = Random(0)
    members = [kind(random.randrange(-500, 500)) for _ in range(300)]
    x = with_nulls(random, [kind(random.randrange(-600, 600)) for _ in range(500)])
    assert_agrees(f"x in {members}", members.__contains__, x=x)


@pytest.mark.parametrize("edge", [2**31 - 1, 2**31, -(2**31), -(2**31) - 1, 2**32 - 1])
def test_products_at_the_edge_of_half_a_word(edge):
    assert_agrees("a * b", operator.mul, a=[edge, 3] * 20, b=[-(2**31), edge] * 20)


@pytest.mark.parametrize("members", [[5, -1, 2**40], [7, 0, 5, -3]])
def test_short_lists(members):
    assert_agrees(f"x in {members}", members.__contains__, x=[*range(-40, 40), None, 2**40])


def test_clip():
    x = [-1.0, 0.5, 3.0, None]
    assert values_of("clip(x, 0, 1)", x=x) == [0, 0.5, 1, None]
    assert values_of("clip(x, high = 1)", x=x) == [-1, 0.5, 1, None]
    assert values_of("clip(x, low)", x=x, low=[None, 2, 2, 2]) == [-1, 2, 3, None]
    assert values_of("is_nan(clip(x, 0, 1))", x=[math.nan]) == [True]
    assert values_of("is_inf(x)", x=[math.nan, -math.inf, 1e308, None]) == [False, True, False, None]


@pytest.mark.parametrize("count", [2, 5, 16, 17, 100])
@pytest.mark.parametrize("kind", [int, float, Decimal])
def test_cut_finds_the_bin(count, kind):
    random = Random(count)
    breaks = sorted(random.sample(range(-100, 100), count))
    x = with_nulls(random, [kind(random.randrange(-220, 220) / 2) for _ in range(500)])

    def label(value, ends):
        place = bisect.bisect_right(ends, value)
        return f"[{ends[place - 1]}, {ends[place]})" if 0 < place < len(ends) else None

    assert_agrees(f"cut(x, {breaks})", lambda x: label(x, breaks), x=x)
    opened = f"[null, {str(breaks)[1:-1]}, null]"
    assert_agrees(f"cut(x, {opened})", lambda x: label(x, [-math.inf, *breaks, math.inf]), x=x)


def test_bins_sort_and_compare_by_level():
    bins = 'mutate(bin = cut(x, [null, 10, 20, null], ["low", "middle", "high"]))'
    result = query({"x": [25, math.nan, 10, -math.inf]}, f'{bins} | sort(bin) | mutate(above = bin > "low")')
    assert result["bin"].type.ordered
    assert result["bin"].to_pylist() == ["low", "middle", "high", None]
    assert result["above"].to_pylist() == [False, True, True, None]
    halves = 'cut(d, [date("2024-01-01"), date("2024-07-01"), null])'
    assert values_of(halves, d=[date(2024, 6, 30), date(2023, 1, 1)]) == ["[2024-01-01, 2024-07-01)", None]


@pytest.mark.parametrize("name", [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)])
def test_integer_casts_keep_what_fits(name):
    limits = np.iinfo(name)
    numbers = [edge + step for edge in (0, int(limits.min), int(limits.max)) for step in (-1, 0, 1)]
    sources = [
        [str(number) for number in numbers],
        [Decimal(number) + Decimal(fraction) for number in numbers for fraction in ("0.0", "0.5")],
        [float(number) + fraction for number in numbers for fraction in (0, 0.5)],
        [number for number in numbers if -(2**63) <= number < 2**63],
    ]

    def fitted(x):
        return int(x) if Decimal(x) == int(x) and limits.min <= int(x) <= limits.max else None

    for x in sources:
        assert_agrees(f'cast(x, "{name}", strict = false)', fitted, x=x)
        good = [value for value in x if fitted(value) is not None]
        assert query({"x": good}, f'select(z = cast(x, "{name}"))')["z"].type == pa.type_for_alias(name)
        for bad in set(x) - set(good):
            with pytest.raises(shoal.Error, match="In row 1"):
                values_of(f'cast(x, "{name}")', x=[good[0], bad])


def test_other_casts():
    def lenient(call, x):
        return values_of(f"{call[:-1]}, strict = false)", x=x)

    assert lenient("bool(x)", [" TRUE", "false", "1", "0", "yes", ""]) == [
        True,
        False,
        True,
        False,
        None,
        None,
    ]
    assert lenient("bool(x)", [0.0, 1.0, 0.5, math.nan]) == [False, True, None, None]
    assert lenient('cast(x, "float32")', [0.1, 1e39, math.inf]) == [float(np.float32(0.1)), None, math.inf]
    texts = ["1.5", "-.25", "+12e-2", "3.000", "1e37", "0e99", "1.234", "1e", ".", "1.2.3", "abc"]
    assert lenient("decimal(x, 2)", texts) == [*map(Decimal, texts[:4]), None, 0, *[None] * 5]
    reals = [0.1, -19.99, 1e20, 0.125, math.nan]
    assert lenient("decimal(x, 2)", reals) == [Decimal("0.1"), Decimal("-19.99"), 10**20, None, None]
    assert lenient("decimal(x, 1, precision = 3)", [Decimal("99.90"), Decimal(100), Decimal("0.05")]) == [
        Decimal("99.9"),
        None,
        None,
    ]
    assert values_of("text(x)", x=[0.1, 1.0, 1e16, 123456789012.5, -math.inf, -math.nan]) == [
        "0.1",
        "1",
        "1e+16",
        "123456789012.5",
        "-inf",
        "nan",
    ]
    assert values_of("type_of(x > 0)", x=[1]) == ["bool"]


def test_integers_become_the_nearest_float():
    halfway = [
        2**bits + 2 ** (bits - 53) * odd + nudge
        for bits in (54, 62)
        for odd in (1, 3)
        for nudge in (-1, 0, 1)
    ]
    values = [0, 1, 2**32 - 1, 2**32, 2**53 + 1, 2**63 - 1, *halfway]
    values += [-value for value in values] + [-(2**63)]
    assert query({"i": values}, "select(x = float(i))")["x"].to_pylist() == [float(value) for value in values]
