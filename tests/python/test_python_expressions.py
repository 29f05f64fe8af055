"""Expression objects, and what strings and Python's values mean in them."""

import datetime as dt
import inspect
import pickle
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import shoal
from shoal import col, lit
from shoal._catalog import FUNCTIONS

X, Y = col("x"), col("y")
TABLE = shoal.Table({"g": ["a", "b", "a"], "x": [1, 2, 4], "y": [3.0, None, 0.5]})


@pytest.mark.parametrize(
    ("expr", "text"),
    [
        (-X + 2 * Y - X / Y, "-x + 2 * y - x / y"),
        ((1 - X) // 2 % 3**X, "(1 - x) // 2 % 3 ** x"),
        ((X > 1) & ~(Y <= 2) | (X != Y), "x > 1 and not y <= 2 or x != y"),
        (col("g") == "x", 'g == "x"'),
        (X.is_in(range(3)), "x in [0, 1, 2]"),
        (abs(round(Y, 1)), "abs(round(y, 1))"),
        (X.sum(where="y > 1"), "sum(x, where = y > 1)"),
        (X.lag(2, order_by=["g", shoal.desc("y")]), "lag(x, 2, order_by = [g, desc(y)])"),
        (X.mean().over("g"), "over(mean(x), g)"),
        (X.max_by("y"), "max_by(x, y)"),
        (shoal.rank("g", X.desc()), "rank(g, desc(x))"),
        (shoal.coalesce(col("g"), "none"), 'coalesce(g, "none")'),
        (shoal.if_else(X > 1, "x", None), 'if_else(x > 1, "x", null)'),
        (shoal.n() + shoal.parse("sum(x)"), "n() + sum(x)"),
    ],
    ids=repr,
)
def test_an_expression_is_its_text(expr, text):
    assert repr(expr) == text
    expected = TABLE.query(f"select(z = {text})").to_dict()
    assert TABLE.select(z=expr).to_dict() == expected
    assert TABLE.select(z=pickle.loads(pickle.dumps(expr))).to_dict() == expected


def test_every_function_is_a_member_and_a_method():
    for name, entry in FUNCTIONS.items():
        function = getattr(shoal, name)
        assert function.__doc__.startswith(entry.summary)
        assert repr(function(X)) == f"{name}(x)"
        if name not in ("n", "row_index"):
            assert repr(getattr(X, name)()) == f"{name}(x)"
    assert str(inspect.signature(shoal.lag)) == "(x, n=1, default=None, *, order_by=None)"
    assert str(inspect.signature(X.quantile)) == "(p, *, where=True, skip_nulls=True)"


def test_importing_everything_hides_no_builtin():
    names = {}
    exec("from shoal import *", names)
    assert "mean" in names
    assert not {"sum", "min", "int", "abs"} & names.keys()


NOON = dt.datetime(2024, 1, 31, 12, 0, 0, 5)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        *((same, same) for same in (True, -3, 2**64 - 1, 0.1, "é", b"\xff", None, Decimal("1.50"), NOON)),
        *((same, same) for same in (NOON.date(), NOON.time(), dt.timedelta(days=1, microseconds=1))),
        (NOON.replace(tzinfo=ZoneInfo("Asia/Tokyo")), NOON.replace(tzinfo=ZoneInfo("Asia/Tokyo"))),
        (np.int8(3), 3),
        (np.float32(0.5), 0.5),
        (np.True_, True),
        (np.str_("a"), "a"),
        (np.array(7), 7),
        (np.datetime64("2024-01"), dt.date(2024, 1, 1)),
        (np.datetime64("2024-01-31T12:30"), dt.datetime(2024, 1, 31, 12, 30)),
        (np.timedelta64(2, "D"), dt.timedelta(2)),
        (pd.Timestamp("2024-01-31 00:00:00.000000001Z"), pd.Timestamp("2024-01-31 00:00:00.000000001Z")),
        (pd.Timedelta(1), pd.Timedelta(1)),
        (pd.NA, None),
        (pd.NaT, None),
        (pa.scalar(Decimal("2.5")), Decimal("2.5")),
        (pa.scalar(5, pa.int16()), 5),
    ],
    ids=repr,
)
def test_scalars_of_any_library_are_literals(value, expected):
    got = TABLE.head(1).select(z=pickle.loads(pickle.dumps(lit(value))))["z"][0].as_py()
    assert (got, type(got)) == (expected, type(expected))


def test_times_and_decimals_compare_with_python_values():
    table = shoal.Table({"t": [NOON, NOON + dt.timedelta(2)], "price": [Decimal("1.10"), Decimal("2.20")]})
    assert table.filter(col("t") > NOON + dt.timedelta(1)).nrow == 1
    assert table.filter(pd.Timestamp(NOON) == col("t"), col("price").is_in([Decimal("1.1")])).nrow == 1


def test_across_takes_a_name_or_any_callable():
    grouped = TABLE.group_by("g")
    assert grouped.summarize(shoal.across(shoal.numeric, "max")).to_dict() == {
        "g": ["a", "b"],
        "x": [4, 2],
        "y": [3.0, None],
    }
    got = grouped.summarize(
        shoal.across("x", np.ptp, names="{}_range"),
        shoal.across(["x"], lambda c: c.sum() + 1, names="{}_more"),
        shoal.across(shoal.columns("^x$"), lambda c: shoal.apply(len, c), names="{}_rows"),
    )
    assert got.to_dict() == {"g": ["a", "b"], "x_range": [3, 0], "x_more": [6, 3], "x_rows": [2, 1]}
    assert (
        TABLE.select(shoal.numeric).columns
        == TABLE.select(shoal.columns(shoal.numeric)).columns
        == ["x", "y"]
    )


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (lambda: (X > 1) and (Y > 1), "Write & for and"),
        (lambda: 0 < X < 5, r"\(a < x\) & \(x < b\)"),
        (lambda: X in [1, 2], "is_in"),
        (lambda: X.is_in("abc"), "list of values"),
        (lambda: shoal.mean("x"), r"col\('x'\)"),
        (lambda: X.nunique(), "In Shoal it is n_distinct"),
        (lambda: shoal.avg(X), "In Shoal it is mean"),
        (lambda: X.maen(), 'Did you mean "mean"'),
        (lambda: X.alias("z"), "keyword"),
        (lambda: X.n(), r"shoal\.n\(\)"),
        (lambda: shoal.read_csv("a.csv"), "In Shoal it is read"),
        (lambda: shoal.concat([TABLE, TABLE]), r"t\.concat"),
        (lambda: TABLE.to_csv("a.csv"), "In Shoal it is write"),
        (lambda: TABLE.filter(TABLE["x"] == 1), "plain False"),
        (lambda: TABLE.mutate(z=TABLE["x"]), "not arrays"),
        (lambda: TABLE.mutate(z="late"), r"shoal\.lit\('late'\)"),
        (lambda: TABLE.summarize("mean(x)"), r"shoal\.parse\('mean\(x\)'\)"),
        (lambda: X.cast(float), "A type cannot stand here"),
        (lambda: X.cast(pa.float32()), "A type cannot stand here"),
        (lambda: X + object(), "neither an expression nor a constant"),
        (lambda: TABLE.rename({"x": "z"}), "keywords"),
        (lambda: TABLE.mutate(z=np.mean), r"shoal\.apply"),
        (lambda: TABLE.mutate(z=np.arange(3)), "join"),
        (lambda: X + 2**64, "64 bits"),
        (lambda: X == "\ud800", "UTF-8"),
        (lambda: col(0), "name"),
        (lambda: TABLE.mutate(z=X.lag(m=1)), 'no argument "m"'),
        (lambda: sum([X] * 1000), "nested more than 500"),
        (lambda: pickle.dumps(shoal.apply(len, "x")), "this process"),
    ],
)
def test_a_mistake_says_what_to_write(mistake, advice):
    with pytest.raises(shoal.Error, match=advice):
        mistake()


def test_unknown_names_are_attribute_errors_too():
    assert not any(hasattr(owner, name) for owner in (X, TABLE, shoal) for name in ("arrange", "_repr_png_"))


@pytest.mark.parametrize("container", [np.array, pa.array, lambda values: pa.chunked_array([values])])
@pytest.mark.parametrize("values", [[3, 1, 2**62], [0.5, 0.1, 2.0], ["a", "b", "é"]])
def test_is_in_takes_arrays(container, values):
    found = shoal.Table({"x": values}).select(found=X.is_in(container(values[1:])))
    assert found.to_dict() == {"found": [False, True, True]}
