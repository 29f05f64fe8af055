"""Any Python function, called on each group or row."""

import datetime as dt
import math

import numpy as np
import pyarrow as pa
import pytest

import shoal
from shoal import apply, col

TABLE = shoal.Table({"g": ["b", "a", "b", "b"], "x": [3, 5, 1, 2], "s": ["p", None, "q", "r"]}).group_by("g")


def test_results_agree_with_a_loop_over_the_groups():
    rng = np.random.default_rng(0)
    g, x, y = rng.integers(0, 300, 2000), rng.normal(size=2000), rng.integers(0, 9, 2000)
    grouped = shoal.Table({"g": g, "x": x, "y": y}).group_by("g")
    got = grouped.mutate(dot=apply(np.dot, "x", col("y") + 1), ordered=apply(np.sort, "x"))
    dot, ordered = np.empty((2, 2000))
    for group in set(g):
        rows = g == group
        dot[rows], ordered[rows] = np.dot(x[rows], y[rows] + 1), np.sort(x[rows])
    np.testing.assert_allclose(got["dot"], dot)
    np.testing.assert_array_equal(got["ordered"], ordered)


def test_it_works_in_summarize_and_both_filters_and_explain_marks_it():
    assert TABLE.summarize(n=apply(len, "x") * 2).to_dict() == {"g": ["b", "a"], "n": [6, 2]}
    assert TABLE.filter(apply(lambda x: x > x.min(), "x"))["x"].to_pylist() == [3, 2]
    assert TABLE.filter_groups(apply(lambda x: len(x) == 1, "x"))["x"].to_pylist() == [5]
    assert "len is not native" in TABLE.lazy().summarize(n=apply(len, "x")).explain()


def test_each_group_is_seen_once_in_group_order_as_read_only_arrays():
    seen = []
    TABLE.summarize(z=apply(lambda x, s: seen.append((x.tolist(), s.tolist(), x.flags.writeable)), "x", "s"))
    assert seen == [([3, 1, 2], ["p", "q", "r"], False), ([5], [None], False)]


def test_an_ungrouped_column_is_not_copied():
    x = np.arange(10.0)
    assert (
        shoal.Table({"x": x}).summarize(z=apply(lambda seen: np.shares_memory(seen, x), "x"))["z"][0].as_py()
    )


@pytest.mark.parametrize("value", [1, 2**53 + 1, 0.5])
def test_numeric_nulls_are_nan_and_no_integer_is_rounded(value):
    seen = []
    shoal.Table({"x": [value, None]}).summarize(z=apply(lambda x: seen.extend(x.tolist()), "x"))
    assert seen[0] == value
    assert math.isnan(seen[1])


def test_by_row_gets_python_values():
    got = TABLE.mutate(z=apply(lambda s, x: s and s * x, "s", "x", by_row=True))
    assert got["z"].to_pylist() == ["ppp", None, "q", "rr"]


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda x: "many" if len(x) > 1 else None, ["many", None, "many", "many"]),
        (lambda x: x.mean() if len(x) > 1 else 0, [2, 0, 2, 2]),
        (lambda x: np.array(x[0]), [3, 5, 3, 3]),
        (lambda x: dt.date(2024, 1, x[0]), [dt.date(2024, 1, day) for day in (3, 5, 3, 3)]),
        (lambda x: sorted(x.tolist()), [1, 5, 2, 3]),
        (lambda x: x / 2 if len(x) > 1 else x, [1.5, 5, 0.5, 1]),
        (lambda x: np.ma.masked_less(x, 3), [3, 5, None, None]),
        (lambda x: x.astype(str), ["3", "5", "1", "2"]),
    ],
)
def test_results_of_any_kind(function, expected):
    assert TABLE.mutate(z=apply(function, "x"))["z"].to_pylist() == expected


def test_no_groups_need_no_call():
    empty = shoal.Table({"g": pa.array([], pa.int64())}).group_by("g")
    assert empty.summarize(z=apply(np.max, "g")).shape == empty.mutate(z=apply(np.sort, "g")).shape == (0, 2)


def test_an_exception_names_the_group_and_is_kept_as_the_cause():
    with pytest.raises(
        shoal.Error, match=r"(?s)summarize: z = .*In group g = \"a\".*raised IndexError"
    ) as caught:
        TABLE.summarize(z=apply(lambda x: x[1], "x"))
    assert isinstance(caught.value.__cause__, IndexError)
    with pytest.raises(shoal.Error, match="In row 1: .*TypeError"):
        TABLE.mutate(z=apply(len, "s", by_row=True))
    with pytest.raises(shoal.Error) as caught:
        TABLE.select("y")
    assert caught.value.__cause__ is None


def test_an_interrupt_passes_through():
    def interrupted(x):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        TABLE.summarize(z=apply(interrupted, "x"))


@pytest.mark.parametrize(
    ("function", "advice"),
    [
        (lambda x: x[:1], "a sequence of 1, and the row count is 3"),
        (lambda x: x if len(x) > 1 else 0, "one value for every group"),
        (lambda x: "a" if len(x) > 1 else 0, "do not make a column"),
        (lambda x: x.sort(), "read-only"),
    ],
)
def test_results_that_make_no_column_are_refused(function, advice):
    with pytest.raises(shoal.Error, match=advice):
        TABLE.mutate(z=apply(function, "x"))


def test_the_function_may_use_shoal():
    got = TABLE.summarize(z=apply(lambda x: shoal.Table({"x": x}).summarize(m="max(x)")["m"][0].as_py(), "x"))
    assert got["z"].to_pylist() == [3, 5]
