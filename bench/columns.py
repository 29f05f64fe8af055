"""Makes the generated tables' columns from numbers."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.random import Generator
from numpy.typing import NDArray

Integers = NDArray[np.signedinteger]
Columns = dict[str, pa.Array]


def uniform(random: Generator, values: int, rows: int) -> Integers:
    return random.integers(1, values, rows, dtype=np.int32, endpoint=True)


def shuffled(random: Generator, values: int) -> Integers:
    return random.permutation(np.arange(1, values + 1, dtype=np.int32))


def text(numbers: Integers, prefix: str = "", digits: int = 0) -> pa.Array:
    """All text in the benchmark is a prefix and a number, which lets a digest read it back."""
    padded = pc.ascii_lpad(pa.array(numbers).cast(pa.string()), digits, "0")
    return pc.binary_join_element_wise(prefix, padded, "")


def lettered(numbers: Integers) -> pa.Array:
    """44 bytes each, which differ from the start: the number in letters, a filler, and its digits."""
    letters = np.stack([numbers // 26**place % 26 + ord("a") for place in range(5, -1, -1)], axis=1)
    start = pa.array(letters.astype(np.uint8).view("S6").ravel()).cast(pa.string())
    return pc.binary_join_element_wise(start, text(numbers, "-and-some-words-in-the-middle", 9), "")


def dictionary(numbers: Integers, labels: int, digits: int = 0) -> pa.Array:
    return pa.DictionaryArray.from_arrays(numbers - 1, text(np.arange(1, labels + 1), "id", digits))


def with_nulls(random: Generator, columns: Columns, percent: int) -> Columns:
    """The columns are null in the same rows."""
    if percent == 0:
        return columns
    rows = len(next(iter(columns.values())))
    indices = pa.array(np.arange(rows), mask=random.random(rows) < percent / 100)
    return {name: column.take(indices) for name, column in columns.items()}


def nearly_sorted(random: Generator, values: int, rows: int) -> Integers:
    """One row in a hundred is out of place."""
    return np.where(random.random(rows) < 0.01, uniform(random, values, rows), in_order(random, values, rows))


def in_order(random: Generator, values: int, rows: int) -> Integers:
    return np.sort(uniform(random, values, rows))


def skewed(random: Generator, values: int, rows: int) -> Integers:
    return shuffled(random, values)[random.zipf(1.2, rows) % values]


def in_turn(random: Generator, values: int, rows: int) -> Integers:
    """Every key comes once before any comes again."""
    return np.resize(shuffled(random, values), rows)


# How rows get their group's number, from 1 to `values`.
LAYOUTS: dict[str, Callable[[Generator, int, int], Integers]] = {
    "uniform": uniform,
    "sorted": in_order,
    "nearly-sorted": nearly_sorted,
    "skewed": skewed,
    "in-turn": in_turn,
}

# How a group's number, of at most `values`, becomes its keys. They sort as the numbers do.
KEYS: dict[str, Callable[[Integers, int], Columns]] = {
    "integers": lambda numbers, _: {"grp": pa.array(numbers)},
    "high-bits": lambda numbers, _: {"grp": pa.array(numbers.astype(np.int64) << 36)},
    "floats": lambda numbers, _: {"grp": pa.array(numbers / 8)},
    "decimals": lambda numbers, _: {"grp": pa.array(numbers / 4).cast(pa.decimal128(15, 2))},
    "dates": lambda numbers, _: {"grp": pa.array(numbers).cast(pa.date32())},
    "dictionary": lambda numbers, values: {"grp": dictionary(numbers, values, digits=10)},
    "short-text": lambda numbers, values: {"grp": text(numbers, "k", len(str(values)))},
    "text": lambda numbers, _: {"grp": text(numbers, "customer-", 16)},
    "long-text": lambda numbers, _: {"grp": lettered(numbers)},
    "last-bytes": lambda numbers, _: {"grp": text(numbers, "a-long-shared-prefix-" * 3, 9)},
    "three": lambda numbers, _: {
        "grp": pa.array(numbers // 1000),
        "day": pa.array(numbers // 10 % 100).cast(pa.date32()),
        "tag": text(numbers % 10, "label-"),
    },
}
