"""Compares a row-by-row expression with a Python function."""

import pyarrow as pa

from harness import SETTINGS, query

# The usual way, then without vectors on odd chunks, then in tiny blocks on many threads.
WAYS = [SETTINGS[0], SETTINGS[1], SETTINGS[-2]]


def values_of(expression, **columns):
    return query(columns, f"select(z = {expression})")["z"].to_pylist()


def assert_agrees(expression, function, *, read=pa.ChunkedArray.to_pylist, **columns):
    """`function` takes a row's values in the order of `columns`. A null among them must give null."""
    table = pa.table(columns)
    rows = list(zip(*map(read, table.columns), strict=True))
    wanted = [None if None in row else function(*row) for row in rows]
    for setting in WAYS:
        result = pa.table(setting.query(table, f"select(z = {expression})"))
        result.validate(full=True)
        for row, got, value in zip(rows, read(result["z"]), wanted, strict=True):
            assert got == value, f"{expression} of {row} with {setting}"


def with_nulls(random, values):
    return [None if random.random() < 0.1 else value for value in values]
