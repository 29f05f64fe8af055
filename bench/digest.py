"""A few numbers that stand for an answer, whatever its row order, column order and column types."""

import math
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from string import ascii_letters
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
Order = Literal["any", "sorted", "sorted by keys", "sorted within groups", "clustered"]

TOLERANCE = 1e-9


@dataclass(frozen=True)
class Digest:
    """Columns copied from the input must agree exactly, and computed ones within rounding."""

    rows: int
    columns: list[str]
    in_order: bool
    copied_hash: int
    computed_sums: list[float]

    def matches(self, other: "Digest") -> bool:
        return (
            self.in_order
            and other.in_order
            and (self.rows, self.columns, self.copied_hash) == (other.rows, other.columns, other.copied_hash)
            and all(
                math.isclose(ours, theirs, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
                for ours, theirs in zip(self.computed_sums, other.computed_sums, strict=True)
            )
        )


def as_numbers(column: pa.ChunkedArray) -> Numbers:
    """Text gives the number that it ends in, a time its count of steps, and null NaN."""
    if pa.types.is_dictionary(column.type):
        merged = column.combine_chunks()
        labels = pa.array(as_numbers(pa.chunked_array([merged.dictionary])))
        column = labels.take(merged.indices)
    elif column.type in (pa.string(), pa.large_string(), pa.string_view()):
        column = pc.ascii_ltrim(column.cast(pa.large_string()), ascii_letters + "-").cast(pa.int64())
    elif pa.types.is_temporal(column.type):
        column = column.cast(pa.int32() if column.type.bit_width == 32 else pa.int64())
    return np.asarray(column.cast(pa.float64(), safe=False))


def hash_rows(columns: list[Numbers], rows: int) -> NDArray[np.uint64]:
    hashes = np.zeros(rows, np.uint64)
    for column in columns:
        hashes ^= column.view(np.uint64)
        hashes ^= hashes >> 32
        hashes *= 0x9E3779B97F4A7C15
    hashes ^= hashes >> 29
    return hashes


def weighted_sums(values: Numbers, weights: Numbers) -> list[float]:
    """Sums of the positive, negative and missing values. Engines differ on whether 0 / 0 is null or NaN."""
    present = np.isfinite(values)
    # Damped, so that one ill-conditioned slope of two near points cannot drown all other rows.
    terms = np.arcsinh(np.where(present, values, 0)) * weights
    return [float(terms.clip(min=0).sum()), float(terms.clip(max=0).sum()), float(weights[~present].sum())]


def is_in_order(columns: dict[str, Numbers], order: Order) -> bool:
    if order == "any":
        return True
    if order == "sorted by keys":
        # The weights are those with which columns.py cuts a number into three keys.
        numbers = 1000 * columns["grp"] + 10 * columns.get("day", 0) + columns.get("tag", 0)
        return bool(np.all(np.diff(numbers[~np.isnan(numbers)]) >= 0))
    keys, values = columns["grp"], columns["x"]
    if order == "sorted":
        return bool(np.all(np.diff(values) >= 0))
    clustered = np.count_nonzero(np.diff(keys)) == np.count_nonzero(np.diff(np.sort(keys)))
    if order == "clustered":
        return bool(clustered)
    if not clustered:
        by_group = np.argsort(keys, kind="stable")
        keys, values = keys[by_group], values[by_group]
    return bool(np.all((np.diff(values) >= 0) | (np.diff(keys) != 0)))


def digest(answer: pa.Table, input_columns: Collection[str], order: Order) -> Digest:
    """Weighs each computed value by a hash of its row's copied columns, which ties it to its key."""
    names = sorted(answer.column_names)
    with ThreadPoolExecutor() as threads:
        columns = dict(zip(names, threads.map(as_numbers, answer.select(names).columns), strict=True))
    copied = [name for name in columns if name.removesuffix("_right") in input_columns]
    hashes = hash_rows([columns[name] for name in copied], answer.num_rows)
    sums = [
        total
        for name, values in columns.items()
        if name not in copied
        for total in weighted_sums(values, hashes / 2.0**64)
    ]
    return Digest(answer.num_rows, list(columns), is_in_order(columns, order), int(hashes.sum()), sums)
