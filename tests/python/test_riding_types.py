"""Every Arrow type rides along through every verb: each value stays with its row, and keeps its type."""

import pyarrow as pa
import pytest

import shoal
from generate.riders import RIDERS, ROWS
from harness import TINY, Setting

# In each result, `v` must be what the input has in row `row`, and null where `row` is null.
PIPELINES = [
    "mutate(z = row + 1) | rename(w = v) | select(row, v = w)",
    'group_by(g, order = "sort")',
    "group_by(g) | sort(desc(row))",
    "cluster(g)",
    "filter(row % 3 != 1)",
    "filter(row < 0) | sort(g)",
    "group_by(g) | filter_groups(min(row) > 0)",
    "distinct(g)",
    "slice(3, 11) | tail(5)",
    "group_by(g) | head(2)",
    "group_by(g) | sample(2, seed = 1)",
    "group_by(g) | top(2, row)",
    "concat(input, (input | head(0))) | sort(g)",
    "concat((input | select(g)), fill = true) | sort(g)",
    "drop(name) | mutate(a = 1) | pivot_longer(a, g)",
    "pivot_wider(names_from = name, values_from = v, keys = row) | rename(v = only)",
    "select(row, w = v) | pivot_longer(w, values_to = 'v')",
    "join(keys, on = g)",
    'join(keys, on = g, how = "full")',
    'join(keys, on = g, how = "anti")',
    'join(keys, how = "cross")',
    'keys | join(input, on = g, how = "left")',
    'keys | join((input | head(0)), on = g, how = "left")',
    'keys | join(input, on = closest(g > g), how = "left")',
    "keys | update((input | distinct(g)), on = g)",
    "update((input | filter(row > 4) | distinct(g) | filter(g > 0)), on = g)",
]
PICKS = [
    "group_by(g) | summarize(v = last(v), row = last(row))",
    "group_by(g) | summarize(v = nth(v, 4), row = nth(row, 4))",
    "group_by(g) | mutate(v = max_by(v, row, skip_nulls = false), row = if_else(is_null(v), null, max(row)))",
    "group_by(g) | mutate(v = lag(v), row = lag(row))",
]
# A function may give these as the plain type that it computes in.
DECODED = {"half_float", "dictionary_of_lists", "run_end_numbers", "run_end_text"}


def layouts(array):
    yield Setting(), array
    yield Setting({"strategy": "partition", **TINY}), pa.chunked_array([array[:3], array[3:3], array[3:]])


@pytest.mark.parametrize("name", RIDERS)
def test_values_stay_with_their_rows(name):
    array = RIDERS[name]
    values = dict(enumerate(array.to_pylist())) | {None: None}
    others = {"g": [row * 2 % 3 for row in range(ROWS)], "row": range(ROWS), "name": ["only"] * ROWS}
    for setting, column in layouts(array):
        for pipeline in PIPELINES + PICKS:
            try:
                result = pa.table(setting.query(others | {"v": column}, pipeline, keys={"g": [2, 9, 0, 2]}))
            except shoal.Error as error:
                pytest.fail(f"{pipeline}\n{error}", pytrace=False)
            result.validate(full=True)
            assert result["v"].type == array.type or (pipeline in PICKS and name in DECODED), pipeline
            assert result["v"].to_pylist() == [values[row] for row in result["row"].to_pylist()], pipeline


@pytest.mark.parametrize("name", RIDERS)
def test_nulls_are_seen_in_every_type(name):
    nulls = [value is None for value in RIDERS[name].to_pylist()]
    result = shoal.Table({"v": RIDERS[name]}).query("select(missing = is_null(v), present = count(v))")
    assert result.to_dict() == {"missing": nulls, "present": [nulls.count(False)] * ROWS}
