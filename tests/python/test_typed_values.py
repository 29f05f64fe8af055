"""Casts, and arithmetic on decimals, dates, times, durations and ordered levels."""

import math
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import pyarrow as pa
import pytest

import shoal
from harness import SETTINGS, query

LATE = datetime(2024, 3, 30, 23, 30)  # in Berlin, the night when the clocks go forward
EVE = datetime(1969, 12, 31, 23, 59, 59)
TABLE = pa.table(
    {
        "i": [1, 2, None],
        "price": pa.array([Decimal("1.25"), Decimal("-2.35"), None], pa.decimal128(9, 2)),
        "rate": pa.array([Decimal("0.001"), Decimal(3), None], pa.decimal64(12, 3)),
        "huge": pa.array([Decimal(9 * 10**37), Decimal(9 * 10**37), None], pa.decimal128(38, 0)),
        "unsigned": pa.array([2**64 - 1, 2**63, None], pa.uint64()),
        "day": [date(2024, 2, 29), date(1969, 12, 31), None],
        "t": pa.array([LATE, EVE, None], pa.timestamp("s")),
        "nanos": pa.array([LATE, EVE, None], pa.timestamp("ns")),
        "berlin": pa.array([LATE, EVE, None], pa.timestamp("us", "Europe/Berlin")),
        "wait": pa.array([90, -1, None], pa.duration("s")),
        "clock": pa.array([time(23, 30), time(0, 1), None], pa.time32("s")),
        "level": pa.DictionaryArray.from_arrays([2, 0, None], ["low", "mid", "high"], ordered=True),
    }
)


def decimals(*texts):
    return list(map(Decimal, texts))


def seconds(*counts):
    return [timedelta(seconds=count) for count in counts]


# The first two rows' results. The third row is null.
PER_ROW = {
    "price + rate": decimals("1.251", "0.650"),
    "price * rate": decimals("0.00125", "-7.05"),
    "price * i - 1": decimals("0.25", "-5.70"),
    "price // rate": decimals("1250", "-1"),
    "price % rate": decimals("0", "0.65"),
    "price / 2": [0.625, -1.175],
    "price == -2.35": [False, True],
    "price < rate": [False, True],
    "price < huge": [True, True],
    "round(price, 1)": decimals("1.2", "-2.4"),
    "floor(price)": decimals("1", "-3"),
    "cumsum(price)": decimals("1.25", "-1.10"),
    "int(rate * 1000)": [1, 3000],
    "float(price)": [1.25, -2.35],
    "text(price)": ["1.25", "-2.35"],
    "unsigned % 10": [5, 8],
    "unsigned == 18446744073709551615": [True, False],
    "text(unsigned)": [str(2**64 - 1), str(2**63)],
    "int(i > 1)": [0, 1],
    "int(text(-i))": [-1, -2],
    'day + duration("1d")': [date(2024, 3, 1), date(1970, 1, 1)],
    'day + duration("12h")': [datetime(2024, 2, 29, 12), datetime(1969, 12, 31, 12)],
    'day - date("2024-01-01")': [timedelta(59), timedelta(-19724)],
    '(day - date("2024-01-01")) // duration("1w")': [8, -2818],
    'day in [date("2024-02-29")]': [True, False],
    "t - day": [timedelta(30, 84_600), timedelta(0, 86_399)],
    't + duration("1ms")': [moment + timedelta(milliseconds=1) for moment in (LATE, EVE)],
    "t == nanos": [True, True],
    'nanos < date("9999-12-31")': [True, True],
    "date(t)": [LATE.date(), EVE.date()],
    "date(text(day))": [date(2024, 2, 29), date(1969, 12, 31)],
    "timestamp(text(t))": [LATE, EVE],
    "date(berlin)": [date(2024, 3, 31), date(1970, 1, 1)],
    'timestamp(berlin + duration("1d"), "UTC")': [
        at.replace(tzinfo=UTC) + timedelta(1) for at in (LATE, EVE)
    ],
    'berlin - timestamp(t, "Europe/Berlin")': seconds(3600, 3600),
    "wait * i": seconds(90, -2),
    "wait // 7": seconds(12, -1),
    'wait % duration("1m")': seconds(30, 59),
    'wait / duration("500ms")': [180.0, -2.0],
    'wait > duration("1500ms")': [True, False],
    "abs(wait)": seconds(90, 1),
    "cumsum(wait)": seconds(90, 89),
    "clock - first(clock)": seconds(0, -84_540),
    'level > "mid"': [True, False],
    'if_else(i > 0, greatest(level, "mid"), null)': ["high", "mid"],
    'rank(if_else(i == 1, level, "mid"))': [2, 1],
}

IN_ALL = {
    "sum(price)": Decimal("-1.10"),
    "mean(price)": -0.55,
    "mean(huge)": 9e37,
    "sum(wait)": timedelta(seconds=89),
    "max(day) - min(day)": timedelta(19783),
    "mean(nanos)": EVE + (LATE - EVE) / 2,
    "max(level)": "high",
    'duration("1d 12h") + duration("1h30m") - duration("1.5h")': timedelta(hours=36),
    "int(-3.0)": -3,
    'int("-9223372036854775808")': -(2**63),
    'float("-inf")': -math.inf,
    "text(0.1 + 0.2)": "0.30000000000000004",
    "text(true)": "true",
    "round(1250, -2)": 1200,
}


def test_each_result_is_the_same_under_every_setting():
    pipeline = (
        "select(price + rate, cumsum(wait), t - day, date(berlin), level > 'mid', text(price), sum(price))"
    )
    wanted = query(TABLE, pipeline).to_pydict()
    for setting in SETTINGS:
        assert setting.query(TABLE, pipeline).to_dict() == wanted, setting


@pytest.mark.parametrize("expression", PER_ROW)
def test_per_row(expression):
    got = query(TABLE, f"select(z = {expression})")["z"].to_pylist()
    assert got == [*PER_ROW[expression], None]
    assert type(got[0]) is type(PER_ROW[expression][0])


@pytest.mark.parametrize("expression", IN_ALL)
def test_in_all(expression):
    assert query(TABLE, f"summarize(z = {expression})")["z"].to_pylist() == [IN_ALL[expression]]


@pytest.mark.parametrize(
    "expression",
    [
        "int(price)",
        "int(0.5)",
        "int(9223372036854775808.0)",
        "int(0.0 / 0)",
        "int(unsigned)",
        'int("9223372036854775808")',
        'int("")',
        'float("1,5")',
        'date("2023-02-29")',
        'date("2024-01-05 10:00")',
        "huge + huge",
        "sum(huge)",
        "sum(unsigned)",
        "round(9223372036854775807, -1)",
        'day + duration("1w") * 1000000000',
        'nanos + duration("20000w")',
        'duration("99999999999999w")',
    ],
)
def test_a_value_is_never_lost_or_wrapped(expression):
    with pytest.raises(shoal.Error):
        query(TABLE, f"select(z = {expression})")


@pytest.mark.parametrize(
    "pipeline", ["update(b, on = k)", "concat(b)", "mutate(w = 0.5) | pivot_longer(v, w)"]
)
def test_an_integer_that_no_float_holds_is_not_mixed_with_floats(pipeline):
    fractions = {"k": [2], "v": [1.5]}
    assert query({"k": [1, 2], "v": [2**53, 5]}, pipeline, b=fractions).columns[-1][0].as_py() == 2**53
    with pytest.raises(shoal.Error):
        query({"k": [1, 2], "v": [2**53 + 1, 5]}, pipeline, b=fractions)


def test_times_in_nanoseconds_join_with_dates_beyond_their_range():
    spans = {"start": [date(1, 1, 1), date(2000, 1, 1)], "stop": [date(2000, 1, 1), date(9999, 12, 31)]}
    result = query(TABLE, "join(b, on = [nanos >= start, nanos < stop])", b=spans)
    assert result["stop"].to_pylist() == spans["stop"][::-1]


@pytest.mark.parametrize("type", [pa.int64(), pa.uint64()])
def test_moments_keep_the_digits_of_large_integers(type):
    table = {"i": pa.array([None, 2**62 + 1, 2**62 + 3, 2**62 + 5], type)}
    got = query(table, "summarize(v = var(i), s = sd(i + 0), c = cov(i, i), r = cor(i, i))").to_pylist()
    assert got == [{"v": 4.0, "s": 2.0, "c": 4.0, "r": 1.0}]
    assert query(table, "select(s = rolling_sd(i, 3))")["s"].to_pylist() == [None, None, None, 2.0]


def test_a_full_join_keeps_the_keys_of_both_signs():
    left, right = {"k": pa.array([2**64 - 1, 1], pa.uint64())}, {"k": pa.array([1, -1], pa.int8())}
    for setting in SETTINGS:
        keys = setting.query(left, 'join(b, on = k, how = "full")', b=right)["k"]
        assert (keys.type, keys.to_pylist()) == (pa.decimal128(38, 0), [2**64 - 1, 1, -1])


def test_the_middle_of_dates_is_a_time():
    days = pa.array([0, 1, None, 4, 3], pa.date32())
    for setting in SETTINGS:
        result = setting.query(
            {"d": days}, "summarize(a = text(mean(d, where = d < max(d))), b = text(median(d)))"
        )
        assert result.to_dict() == {"a": ["1970-01-02 08:00:00.000"], "b": ["1970-01-03 00:00:00.000"]}
