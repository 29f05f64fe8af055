"""One group so long that threads share it: its windows, its quantiles and its most frequent value."""

from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pytest

from harness import Setting, query

ROWS = 300_000
RANDOM = np.random.default_rng(8)
VALUES = np.where(RANDOM.random(ROWS) < 0.05, np.nan, RANDOM.normal(size=ROWS))
SECONDS = np.sort(RANDOM.integers(ROWS // 2, size=ROWS))
TABLE = pa.table({"x": pa.array(VALUES, from_pandas=True), "at": pa.array(SECONDS, pa.timestamp("s"))})
PANDAS_NAMES = {"sum": "sum", "mean": "mean", "min": "min", "max": "max", "sd": "std", "median": "median"}


def window(expression):
    """Its values, which must not depend on the threads."""
    alone, shared = (Setting(threads=n).query(TABLE, f"select(z = {expression})").to_arrow() for n in (1, 3))
    assert alone.equals(shared)
    return shared["z"].to_numpy()


@pytest.mark.parametrize("name", PANDAS_NAMES)
@pytest.mark.parametrize("width", [3, 1000, 70_000])
def test_a_window_of_rows_reaches_across_the_cuts(name, width):
    wanted = pd.Series(VALUES).rolling(width, min_periods=2).agg(PANDAS_NAMES[name])
    np.testing.assert_allclose(window(f"rolling_{name}(x, {width}, 2)"), wanted, atol=1e-6)


@pytest.mark.parametrize("name", ["sum", "max", "median"])
@pytest.mark.parametrize("seconds", [1, 500, 40_000])
def test_a_window_of_time_reaches_across_the_cuts(name, seconds):
    series = pd.Series(VALUES, pd.to_datetime(SECONDS, unit="s"))
    up_to_each_row = series.rolling(f"{seconds}s").agg(name).to_numpy()
    last_of_its_time = np.searchsorted(SECONDS, SECONDS, side="right") - 1
    found = window(f'rolling_{name}(x, duration("{seconds}s"), order_by = at)')
    np.testing.assert_allclose(found, up_to_each_row[last_of_its_time], atol=1e-6)


@pytest.mark.parametrize("x", ["x", "x * 1"])
@pytest.mark.parametrize("n", [0, 1, 100_000, ROWS, 2**63 - 1])
def test_shifts_of_a_column_and_of_an_expression(x, n):
    series, steps = pd.Series(VALUES), min(n, ROWS)
    np.testing.assert_array_equal(window(f"lag({x}, {n})"), series.shift(steps))
    np.testing.assert_array_equal(window(f"lead({x}, {n}, 7)"), series.shift(-steps, fill_value=7))


SPREADS = {
    "normal": RANDOM.normal(size=ROWS),
    "sorted": np.arange(ROWS, dtype=float),
    "constant": np.full(ROWS, 2.5),
    "two values": np.arange(ROWS) % 2.0,
    "one outlier": np.where(np.arange(ROWS) == 12_345, 1e9, 0),
}


@pytest.mark.parametrize("spread", SPREADS)
def test_quantiles_are_exact(spread):
    values, shares = SPREADS[spread], [0, 1e-6, 0.25, 0.5, 0.999999, 1]
    found = query({"x": values}, f"summarize({', '.join(f'quantile(x, {p:f})' for p in shares)})")
    np.testing.assert_allclose([column[0].as_py() for column in found.columns], np.quantile(values, shares))


def test_a_single_nan_among_many_values_is_their_median():
    values = np.where(np.arange(ROWS) == 12_345, np.nan, SPREADS["normal"])
    assert np.isnan(query({"x": values}, "summarize(m = median(x))")["m"][0].as_py())


def test_a_misleading_sample_does_not_change_the_median():
    """Just the rows that `Reader::sample` picks are huge."""
    count, values = 4096, SPREADS["normal"].copy()
    for i in range(count):
        values[ROWS * i // count + (i * i * 0x9E3779B97F4A7C15 % 2**64 >> 32) % (ROWS // count)] = 1e6 + i
    assert query({"x": values}, "summarize(m = median(x))")["m"][0].as_py() == pytest.approx(
        np.median(values)
    )


def test_the_mode_of_many_values_is_the_earliest_of_the_most_frequent():
    values = RANDOM.permutation(ROWS) % 1000
    values[0] = 5000
    counts = np.bincount(values)
    wanted = next(value for value in values if counts[value] == counts.max())
    table = {"i": values, "x": values / 4, "s": values.astype(str)}
    found = query(table, "summarize(i = mode(i), x = mode(x), s = mode(s))")
    assert found.to_pylist() == [{"i": wanted, "x": wanted / 4, "s": str(wanted)}]


def test_covariance_keeps_its_digits_far_from_zero():
    near, far = pd.Series(VALUES), pd.Series(SPREADS["normal"] + np.nan_to_num(VALUES) + 1e9)
    table = TABLE.append_column("y", [far.to_numpy()])
    found = query(table, "summarize(cov = cov(x, y), cor = cor(x, y), own = cor(y, y))").to_pylist()[0]
    assert found == pytest.approx({"cov": near.cov(far - 1e9), "cor": near.corr(far - 1e9), "own": 1})
    assert found["own"] == 1


CODES = pa.array(RANDOM.integers(100, size=ROWS), mask=np.isnan(VALUES))
TEXTS = CODES.cast(pa.string())
TYPED = {
    "bool": pc.greater(CODES, 60),
    "uint64": CODES.cast(pa.uint64()),
    "float32": CODES.cast(pa.float32()),
    "decimal": CODES.cast(pa.decimal128(30, 2)),
    "date": CODES.cast(pa.int32()).cast(pa.date32()),
    "text": TEXTS,
    "views": TEXTS.cast(pa.string_view()),
    "dictionary": TEXTS.dictionary_encode(),
    "list": pa.ListArray.from_arrays(np.arange(ROWS + 1, dtype=np.int32), TEXTS),
}


@pytest.mark.parametrize("kind", [kind for kind in TYPED if kind != "list"])
def test_frequencies_of_each_type(kind):
    counts = Counter(value for value in TYPED[kind].to_pylist() if value is not None)
    found = query({"v": TYPED[kind]}, "summarize(mode = mode(v), count = n_distinct(v))")
    assert found.to_pylist() == [{"mode": counts.most_common(1)[0][0], "count": len(counts)}]


@pytest.mark.parametrize("kind", TYPED)
def test_each_type_is_shifted_and_pivoted(kind):
    column = TYPED[kind][:50_001]
    values = column.to_pylist()
    found = query({"a": column}, "mutate(b = lag(a), c = lead(a, 2)) | pivot_longer(a, b, c)")
    rows = zip(values, [None, *values[:-1]], [*values[2:], None, None], strict=True)
    assert found["value"].to_pylist() == [value for row in rows for value in row]
    assert found["name"].to_pylist() == ["a", "b", "c"] * len(values)


def test_nested_values_are_taken_in_stretches():
    chunks = pa.chunked_array([TYPED["list"][:1000], TYPED["list"][1000:]])
    found = query({"v": chunks, "x": SPREADS["normal"]}, "sort(x)")
    assert found["v"].equals(chunks.take(np.argsort(SPREADS["normal"])))
