"""The column types that Polars and pandas really make, through verbs and then to every way out."""

import datetime
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import shoal

WORDS = ["a word too long to be inlined", None, "b"]
ENUM = pl.Enum(["b", "unused", WORDS[0]])
FROM_POLARS = {
    "categorical": pl.Series(WORDS, dtype=pl.Categorical),
    "enum": pl.Series(WORDS, dtype=ENUM),
    "list of text": pl.Series([WORDS, None, []]),
    "list of categorical": pl.Series([WORDS, None, ["b"]], dtype=pl.List(pl.Categorical)),
    "array": pl.Series([[1, 2], None, [3, None]], dtype=pl.Array(pl.Int32, 2)),
    "array of text": pl.Series([["a"], ["b"], None], dtype=pl.Array(pl.String, 1)),
    "list of arrays": pl.Series([[[1, 2], None], None, []], dtype=pl.List(pl.Array(pl.Int32, 2))),
    "struct with an array": pl.Series(
        [{"a": None, "b": "b", "c": datetime.timedelta(1)}, None, {"a": [1.5], "b": None, "c": None}],
        dtype=pl.Struct({"a": pl.Array(pl.Float32, 1), "b": ENUM, "c": pl.Duration}),
    ),
    "struct of text": pl.Series([{"a": WORDS[0], "b": 1}, None, {"a": None, "b": 2}]),
    "duration": pl.Series([datetime.timedelta(1), None, datetime.timedelta(2)]),
}
FROM_PANDAS = {
    "pandas categorical": pd.Categorical(WORDS),
    "pandas bins": pd.cut([1, 5, 9], 2),
    "pandas periods": pd.period_range("2020", periods=3, freq="M"),
    "pandas categorical periods": pd.Categorical(pd.period_range("2020", periods=3, freq="M")),
}
FRAMES = {name: pl.DataFrame({"row": [0, 1, 2], "value": values}) for name, values in FROM_POLARS.items()} | {
    name: pd.DataFrame({"row": [0, 1, 2], "value": values}) for name, values in FROM_PANDAS.items()
}
PIPELINES = [
    "select(row, value)",
    "head(0)",
    "tail(2)",
    "sort(desc(row))",
    "mutate(value = lag(value))",
    'select(row = row * 2) | join(input, on = row, how = "left")',
]


@pytest.mark.parametrize("name", FRAMES)
@pytest.mark.parametrize("pipeline", PIPELINES)
def test_every_way_out(tmp_path, name, pipeline):
    table = shoal.Table(FRAMES[name])
    result, lazy = table.query(pipeline), table.lazy().query(pipeline)
    wanted = result.to_dict()
    assert lazy.schema == result.schema == result.to_arrow().schema
    assert pickle.loads(pickle.dumps(result)).to_dict() == wanted
    assert result.to_pandas()["value"].isna().tolist() == [value is None for value in wanted["value"]]
    assert result.to_numpy().shape == (result.nrow, 2)
    for extension in ["arrow", "arrows", "parquet"]:
        for memory in [None, 1]:
            path = tmp_path / f"result.{extension}"
            lazy.write(path, memory=memory)
            assert shoal.read(path).to_dict() == wanted, (extension, memory)


@pytest.mark.parametrize("name", FROM_POLARS)
def test_polars_reads_its_own_types_from_parquet(tmp_path, name):
    shoal.Table(FRAMES[name]).write(tmp_path / "t.parquet")
    back = pl.read_parquet(tmp_path / "t.parquet")
    assert (back.schema, back.to_dicts()) == (FRAMES[name].schema, FRAMES[name].to_dicts())


def test_the_bins_of_pandas_are_keys_in_their_own_order():
    table = shoal.Table(pd.DataFrame({"bin": pd.cut([15, 3, 99, 7, 4], [0, 5, 10, 20])}))
    assert table.query("count(bin) | sort(bin)").to_dict() == {
        "bin": ["(0, 5]", "(5, 10]", "(10, 20]", None],
        "n": [2, 1, 1, 1],
    }


@pytest.mark.parametrize("name", ["pandas categorical", "pandas periods"])
def test_pandas_gets_its_own_types_back(name):
    pd.testing.assert_frame_equal(shoal.Table(FRAMES[name]).to_pandas(), FRAMES[name])


@pytest.mark.parametrize("container", [list, set, np.array, pa.array, pl.Series, pd.Series])
@pytest.mark.parametrize("values", [[5, 3, -1, 8], ["e", "c", "z", "h"]])
def test_members_from_any_library(container, values):
    table = shoal.Table({"x": [*values, None]})
    found = table.select(found=shoal.col("x").is_in(container(values[1:])))
    assert found.to_dict() == {"found": [False, True, True, True, None]}
