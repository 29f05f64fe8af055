"""Columns cross from and to Arrow without a copy, and a verb shares the ones it leaves alone."""

import gc

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import shoal
from generate.large import large_table
from harness import query


def addresses(column):
    return {buffer.address for chunk in column.chunks for buffer in chunk.buffers() if buffer}


def shared_columns(result, table):
    names = set(result.column_names) & set(table.column_names)
    return {name for name in names if addresses(result[name]) == addresses(table[name])}


def test_slices_and_chunks_go_in_and_out_without_a_copy():
    whole = large_table("dictionary")
    table = pa.concat_tables([whole.slice(3, 1000), whole.slice(5000, 77)])
    result = pa.table(shoal.Table(table))
    assert result.equals(table)
    assert shared_columns(result, table) == set(table.column_names)


@pytest.mark.parametrize("wrap", [dict, lambda columns: pd.DataFrame(columns, copy=False)])
def test_numpy_numbers_are_not_copied(wrap):
    numbers = np.arange(1000)
    assert np.shares_memory(pa.table(shoal.Table(wrap({"x": numbers})))["x"].to_numpy(), numbers)


def test_a_result_outlives_its_input():
    table = shoal.Table({"x": np.arange(1_000_000)})
    result = pa.table(table.query("mutate(y = x + 1) | tail(2)"))
    del table
    gc.collect()
    assert result.to_pydict() == {"x": [999_998, 999_999], "y": [999_999, 1_000_000]}


@pytest.mark.parametrize(
    ("pipeline", "changed"),
    [
        ("group_by(k) | ungroup()", []),
        ("group_by(k) | mutate(z = x - mean(x), y = cumsum(y))", ["y"]),
        ("select(k, code, x, y, i, s, row, z = 1) | drop(z)", []),
        ("rename(z = x) | rename(x = z)", []),
        ("mutate(z = x) | mutate(x = z)", []),
        ("filter(row >= 0)", []),
        ("head(1000000)", []),
        ("cluster(row // 3)", []),
        ("group_by(k) | sort(x)", ["code", "x", "y", "i", "s", "row"]),
        ('join(few, on = k, how = "left")', []),
        ('join(many, on = k, how = "left")', []),
        ('join(few, on = closest(code >= k_code), how = "left")', []),
        ("update(few, on = k)", ["x"]),
        ("update(many, on = k)", ["x"]),
    ],
)
@pytest.mark.parametrize("shape", ["dense", "long_text"])
def test_columns_left_alone_are_shared(shape, pipeline, changed):
    table = large_table(shape)
    many = query(table, "distinct(k) | tail(40000) | select(k, x = -x, k_code = code)")
    result = query(table, pipeline, few=many.slice(0, 10), many=many)
    assert shared_columns(result, table) == set(table.column_names) - set(changed)


def test_concat_shares_its_tables():
    first, second = large_table("ten"), large_table("dense")
    result = query(first, "concat(b)", b=second)
    assert shared_columns(result, pa.concat_tables([first, second])) == set(first.column_names)
