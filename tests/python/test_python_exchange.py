"""Tables to and from other libraries, and through pickle."""

import datetime as dt
import math
import pickle
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import shoal

DATA = {
    "id": [2**60 + 1, None, 3],
    "x": [0.5, 1.5, 2.5],
    "name": ["a", None, "longer than a view holds"],
    "flag": [True, None, False],
    "day": [dt.date(2024, 1, 31), None, dt.date(1969, 1, 1)],
    "price": [Decimal("1.10"), Decimal("2.25"), None],
}


def address(table, name):
    return table[name].chunk(0).buffers()[1].address


def test_a_round_trip_through_each_library_keeps_every_value():
    table = shoal.Table(DATA)
    for other in (table.to_arrow(), table.to_pandas(), table.to_polars(), duckdb.from_arrow(table)):
        assert shoal.Table(other).to_dict() == DATA
    assert duckdb.sql('select sum(x) from "table"').fetchall() == [(4.5,)]


def test_numbers_cross_without_a_copy():
    x = np.arange(1000.0)
    sources = ({"x": x}, pa.table({"x": x}), pl.DataFrame({"x": x}), pd.DataFrame({"x": x}, copy=False))
    for source in (*sources, {"x": pl.Series(x)}, {"x": pd.Series(x, copy=False)}):
        assert address(shoal.Table(source), "x") == x.ctypes.data
    table = shoal.Table({"x": x})
    assert np.shares_memory(table.to_numpy(), x)
    assert np.shares_memory(table.to_polars()["x"].to_numpy(), x)


FRAME = pd.DataFrame({"k": [5, 6, 7], "x": [1.0, math.nan, 3.0]})


@pytest.mark.parametrize(
    ("frame", "expected"),
    [
        (FRAME, {"k": [5, 6, 7], "x": [1, None, 3]}),
        (FRAME.set_index("k"), {"k": [5, 6, 7], "x": [1, None, 3]}),
        (FRAME.set_index("k", drop=False), {"k": [5, 6, 7], "x": [1, None, 3]}),
        (FRAME[["k"]].rename_axis("k"), {"k_index": [0, 1, 2], "k": [5, 6, 7]}),
        (FRAME[["k"]].set_axis(range(2020, 2023)), {"index": [2020, 2021, 2022], "k": [5, 6, 7]}),
        (
            FRAME.set_index(["k", ["a", "b", "c"]]),
            {"k": [5, 6, 7], "level_1": list("abc"), "x": [1, None, 3]},
        ),
        (FRAME.set_index("k")["x"], {"k": [5, 6, 7], "x": [1, None, 3]}),
        (pd.DataFrame([[1, 2]]), {"0": [1], "1": [2]}),
    ],
)
def test_a_pandas_index_that_holds_data_becomes_columns(frame, expected):
    assert list(shoal.Table(frame).to_dict().items()) == list(expected.items())


def test_a_pandas_frame_keeps_its_types_and_can_be_written_to():
    frame = pd.DataFrame(
        {
            "level": pd.Categorical(["low", None], ["low", "high"], ordered=True),
            "count": pd.array([None, 200], "UInt8"),
            "t": pd.to_datetime(["2024-01-31", None]).tz_localize("Asia/Tokyo"),
            "x": [1.0, 2.0],
        }
    )
    table = shoal.Table(frame)
    back = table.to_pandas()
    pd.testing.assert_frame_equal(back, frame)
    back.loc[0, "x"] = 9
    assert table["x"].to_pylist() == [1, 2]


def test_polars_categories_reach_pandas_and_numpy():
    table = shoal.Table(pl.DataFrame({"c": pl.Series(["b", None, "a"], dtype=pl.Categorical)}))
    assert table.to_numpy()[:, 0].tolist() == ["b", None, "a"]
    assert table.to_pandas()["c"].dropna().tolist() == ["b", "a"]


def test_numpy_arrays_of_every_shape():
    grid = np.arange(6).reshape(3, 2)
    assert shoal.Table(grid).to_dict() == {"column_1": [0, 2, 4], "column_2": [1, 3, 5]}
    np.testing.assert_array_equal(
        np.asarray(shoal.Table(grid, columns=["a", "b"]).select("b", "a")), grid[:, ::-1]
    )
    records = np.array([(1, 0.5, "2024-01-31")], [("k", "i4"), ("x", "f8"), ("day", "M8[D]")])
    np.testing.assert_array_equal(shoal.Table(records).to_numpy(structured=True), records)
    columns = {
        "masked": np.ma.masked_less([1, 2], 2),
        "swapped": np.array([1, 2], ">i4"),
        "hour": np.array(["2024-01-31T09", "NaT"], "M8[h]"),
        "text": np.array(["a", "bc"], np.dtypes.StringDType()),
    }
    assert shoal.Table(columns).to_dict() == {
        "masked": [None, 2],
        "swapped": [1, 2],
        "hour": [dt.datetime(2024, 1, 31, 9), None],
        "text": ["a", "bc"],
    }


def test_to_numpy_rounds_no_integer():
    assert shoal.Table({"k": [1], "x": [0.5]}).to_numpy().dtype == float
    assert shoal.Table({"k": [2**53 + 1], "x": [0.5]}).to_numpy().tolist() == [[2**53 + 1, 0.5]]


NOON = dt.datetime(2024, 1, 31, 12)


@pytest.mark.parametrize("times", [[NOON.date(), NOON], [NOON, NOON.replace(tzinfo=dt.UTC)], [NOON, 5]])
def test_times_of_different_kinds_are_not_forced_into_one(times):
    for column in (times, np.array(times, object)):
        with pytest.raises(shoal.Error, match="mixes"):
            shoal.Table({"t": column})


def test_lists_of_times_keep_their_nanoseconds():
    columns = {"t": [None, pd.Timestamp(1, tz="Asia/Tokyo")], "gap": [pd.Timedelta(1), None]}
    assert shoal.Table(columns).to_dict() == columns
    assert shoal.Table({"day": [None, np.datetime64("2024-01-31")]}).to_dict() == {"day": [None, NOON.date()]}


def test_names_that_are_alike_as_text_are_refused():
    with pytest.raises(shoal.Error, match="Two columns"):
        shoal.Table({1: [1], "1": [2]})


def test_rows_as_dicts_lose_no_key():
    assert shoal.Table([{"a": 1}, {"b": 2}]).to_dict() == {"a": [1, None], "b": [None, 2]}


@pytest.mark.parametrize(
    "data",
    [5, "a.csv", np.zeros(3), {"x": [1, "a"]}, {"x": [1], "y": [1, 2]}, {"x": "abc"}, {"x": 1}],
    ids=repr,
)
def test_what_makes_no_table_is_an_error(data):
    with pytest.raises(shoal.Error, match="table"):
        shoal.Table(data)


@pytest.mark.parametrize("protocol", [2, 5])
def test_a_pickle_keeps_values_types_and_grouping(protocol):
    table = shoal.Table(pl.DataFrame(DATA)).group_by("name", "flag")
    back = pickle.loads(pickle.dumps(table, protocol))
    assert (back.to_dict(), back.schema, back.group_keys) == (DATA, table.schema, ["name", "flag"])


def test_a_pickled_slice_leaves_its_parent_behind():
    text = pa.array([f"a text too long to lie inside a view, number {row}" for row in range(20_000)])
    columns = {"x": np.arange(20_000), "text": text, "view": text.cast(pa.string_view())}
    part = shoal.Table(columns | {"coded": text.dictionary_encode()}).slice(500, 503)
    assert len(pickle.dumps(part)) < 4000
    assert pickle.loads(pickle.dumps(part)).to_dict() == part.to_dict()
