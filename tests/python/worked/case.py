"""What a worked case is, and the tables that several areas use."""

# ruff: noqa: C408

import math
from dataclasses import dataclass

import pyarrow as pa

N, NAN, INF, BIG = None, math.nan, math.inf, 2**63 - 1

SIX = dict(g=[2, 2, 1, 1, 2, 2], v=[3, 4, 3, 1, 1, 3])


@dataclass(frozen=True)
class Case:
    name: str
    table: dict
    pipeline: str
    expected: dict | str  # the whole result, or a word of the error
    other: dict | None = None  # the table `b`

    @property
    def others(self):
        return {} if self.other is None else {"b": pa.table(self.other)}


def per_row(name, expression, expected, **columns):
    expected = expected if isinstance(expected, str) else {"z": expected}
    return Case(name, columns, f"select(z = {expression})", expected)


def summary(name, expression, expected, **columns):
    return Case(name, columns, f"summarize(z = {expression})", {"z": [expected]})


def rows(name, pipeline, expected, table=SIX):
    """A case whose answer is which rows come out, in what order."""
    numbered = {**table, "row": range(len(next(iter(table.values()))))}
    return Case(name, numbered, f"{pipeline} | ungroup() | select(row)", {"row": expected})


def coded(indices, levels, ordered=False):
    return pa.DictionaryArray.from_arrays(pa.array(indices, pa.int32()), pa.array(levels), ordered=ordered)


def ints(*values):
    return pa.array(values, pa.int64())


def unsigned(*values):
    return pa.array(values, pa.uint64())
