"""Results too large for the caches are written another way. Arrow's own kernels say what they should be."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import shoal

ROWS = 1_200_003
GROUPS = 200_000


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(1)
    return pa.table(
        {
            "key": random.integers(0, GROUPS, ROWS, dtype=np.int32),
            "x": random.random(ROWS),
            "whole": pa.array(random.integers(0, 1000, ROWS), mask=random.random(ROWS) < 0.1),
            "text": pa.array(random.integers(0, 10 ** random.integers(1, 12, ROWS))).cast(pa.string()),
        }
    )


def query(table, pipeline, **others):
    return shoal.Table(table).query(pipeline, **others).to_arrow()


@pytest.mark.parametrize("share", [0.5, 0.9, 0.9999])
def test_a_filter(table, share):
    assert query(table, f"filter(x < {share})") == table.filter(pc.less(table["x"], share))


@pytest.mark.parametrize("key", ["key", "x", "text"])
@pytest.mark.parametrize("order", ["ascending", "descending"])
def test_a_sort(table, key, order):
    pipeline = f"sort({key})" if order == "ascending" else f"sort(desc({key}))"
    assert query(table, pipeline) == table.sort_by([(key, order)])


def test_a_sort_within_groups(table):
    keys = table["key"].to_numpy()
    sources = np.empty(ROWS, np.int64)
    sources[np.argsort(keys, kind="stable")] = np.lexsort((table["x"].to_numpy(), keys))
    assert query(table, "group_by(key) | sort(x)") == table.take(sources)


def test_groups_in_order_and_back_in_their_rows(table):
    keys = table["key"].to_numpy()
    totals = np.bincount(keys, table["x"].to_numpy())
    in_order = keys[np.sort(np.unique(keys, return_index=True)[1])]
    summary = query(table, "group_by(key) | summarize(total = sum(x))")
    assert summary == pa.table({"key": in_order, "total": totals[in_order]})
    assert query(table, "group_by(key) | mutate(total = sum(x))") == table.append_column(
        "total", pa.array(totals[keys])
    )


@pytest.mark.parametrize("how", ["inner", "left"])
@pytest.mark.parametrize("right_rows", [1000, GROUPS])
def test_a_join(table, how, right_rows):
    random = np.random.default_rng(2)
    left = table.set_column(0, "key", pa.array(random.integers(0, right_rows * 1.05, ROWS)))
    right = table.slice(0, right_rows).rename_columns(["a", "b", "c", "d"])
    keys = pa.array(random.permutation(right_rows))
    found = right.take(pc.index_in(left["key"], keys))
    wanted = pa.table(left.columns + found.columns, names=left.column_names + found.column_names)
    joined = query(left, f"join(right, on = key, how = '{how}')", right=right.append_column("key", keys))
    assert joined == (wanted if how == "left" else wanted.filter(pc.is_valid(wanted["a"])))
