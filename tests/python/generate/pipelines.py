"""Tables of some megabytes, and a pipeline for each way in which work is cut into parts."""

import functools

import numpy as np
import pyarrow as pa

import shoal

LARGE_PIPELINES = [
    "filter(x > 0.3) | mutate(z = upper(word)) | drop(y)",
    "group_by(k) | summarize(sum(i), mean(x), sd(y), first(word), max_by(word, x), trapz(x, y))",
    "group_by(word, few) | summarize(n(), median(x))",
    "group_by(k) | summarize(slope = sum((x - mean(x)) * (y - mean(y))), center = mean(x))",
    "group_by(few) | summarize(spread = sum(abs(x - mean(x))), center = mean(x))",
    "group_by(label) | mutate(z = x - mean(x), place = rank(x)) | filter(place < 9)",
    "group_by(k) | sort(desc(x)) | head(2)",
    "group_by(k) | top(2, y) | ungroup() | count(few)",
    'group_by(k, order = "sort") | mutate(running = cumsum(i))',
    "mutate(share = x / over(sum(x), k), overall = x / sum(x))",
    "sort(few, desc(word))",
    "cluster(k)",
    "filter(x > 0.5) | mutate(number = row_index()) | filter(row_index() % 3 == 0)",
    "distinct(k, few)",
    "slice(-30000, -17) | tail(20000)",
    "sample(500, seed = 3)",
    "group_by(k) | sample(1)",
    "top(50, i, ties = true)",
    "join(b, on = k)",
    'join(b, on = k, how = "full") | count(few, kind)',
    'join((b | filter(k < 100)), on = k, how = "right")',
    'head(100) | join(b, on = k, how = "left")',
    'join(b, on = [k, closest(x >= start)], how = "left")',
    'join(b, on = k, how = "anti")',
    "update((b | distinct(k) | select(k, y = start)), on = k)",
    "select(k, few) | concat((b | select(k, few = kind))) | distinct()",
    "pivot_longer(x, y) | filter(value > 0.9, skip_nulls = true)",
    "distinct(k, few) | pivot_wider(few, x, keys = k, fill = 0)",
    "select(x, few) | describe()",
]


@functools.cache
def large_tables():
    random = np.random.default_rng(0)
    rows, others = 60_000, 40_000
    words = pa.array([f"word {number}" * (1 + number % 3) for number in range(3000)])
    return {
        "input": pa.table(
            {
                "k": random.integers(0, 9000, rows).astype(np.int32),
                "few": random.integers(0, 5, rows),
                "i": random.integers(-1000, 1000, rows),
                "x": random.random(rows),
                "y": pa.array(random.random(rows), mask=random.random(rows) < 0.05),
                "word": words.take(random.integers(0, 3000, rows)),
                "label": words.dictionary_encode().take(random.integers(0, 3000, rows)),
            }
        ),
        "b": pa.table(
            {
                "k": random.integers(0, 20_000, others),
                "start": random.random(others),
                "kind": random.integers(0, 3, others),
            }
        ),
    }


def scanned(files, pipeline):
    return shoal.scan(files / "input.parquet").query(pipeline, b=shoal.scan(files / "b.parquet"))


def assert_same_rows(got, wanted):
    """The same columns, types, grouping and rows in the same order, with floats equal within rounding."""
    assert got.group_keys == wanted.group_keys
    got, wanted = pa.table(got), pa.table(wanted)
    assert (got.schema, got.num_rows) == (wanted.schema, wanted.num_rows)
    for name in wanted.column_names:
        if pa.types.is_floating(wanted[name].type):
            assert got[name].is_null().equals(wanted[name].is_null()), name
            np.testing.assert_allclose(got[name], wanted[name], rtol=1e-7, atol=1e-9, err_msg=name)
        elif pa.types.is_dictionary(wanted[name].type):
            assert got[name].to_pylist() == wanted[name].to_pylist(), name
        else:
            assert got[name].equals(wanted[name]), name
