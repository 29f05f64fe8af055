"""The generated tables, cached as Arrow files that every engine reads."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.random import Generator

from bench.columns import KEYS, LAYOUTS, Columns, Integers, dictionary, shuffled, text, uniform, with_nulls

Tables = dict[str, pa.Table]

# R keeps 64-bit integers in doubles, where the bit patterns from here on would all be one NaN.
WIDEST_KEY = 0x7FF0 << 48


@dataclass(frozen=True)
class Shape:
    """The options that decide the data."""

    rows: int
    seed: int = 1
    null_percent: int = 0  # of the first table and the db-benchmark group-by table
    # Of the first table and its variants:
    groups: int = 1
    keys: str = "integers"
    layout: str = "uniform"
    number_columns: int = 0
    text_columns: int = 0
    chunk_rows: int | None = None
    # Of the db-benchmark group-by table:
    labels: int = 100
    sorted_rows: bool = False

    def share(self, divisor: int) -> int:
        return max(1, self.rows // divisor)


def measurements(shape: Shape, random: Generator, keys: Columns) -> Tables:
    names = ["x", "y", *(f"x{index}" for index in range(1, shape.number_columns + 1))]
    values = {name: pa.array(random.random(shape.rows)) for name in names}
    for index in range(1, shape.text_columns + 1):
        values[f"note{index}"] = text(uniform(random, 10**6, shape.rows), "note-", 11)
    columns = with_nulls(random, keys, shape.null_percent) | with_nulls(random, values, shape.null_percent)
    return {"input": pa.table(columns)}


def first(shape: Shape, random: Generator) -> Tables:
    spell, groups = KEYS[shape.keys], shape.groups
    tables = measurements(shape, random, spell(LAYOUTS[shape.layout](random, groups, shape.rows), groups))
    lookup = spell(shuffled(random, groups), groups) | {
        "a": random.random(groups),
        "b": random.random(groups),
    }
    return tables | {"lookup": pa.table(lookup)}


def variant(shape: Shape, random: Generator, **changes: Any) -> Tables:
    return {"input": first(replace(shape, **changes), random)["input"]}


def wide_keys(shape: Shape, random: Generator) -> Tables:
    keys = random.choice(random.integers(WIDEST_KEY, size=shape.groups), shape.rows)
    return measurements(shape, random, {"grp": pa.array(keys)})


def zipf_keys(shape: Shape, random: Generator) -> Tables:
    return measurements(shape, random, {"grp": pa.array(random.zipf(1.2, shape.rows) % WIDEST_KEY)})


def distinct_keys(shape: Shape, _random: Generator, *, outlier: bool) -> Tables:
    last = 1000 * shape.rows if outlier else shape.rows + 1
    return {"input": pa.table({"grp": np.append(np.arange(1, shape.rows + 1), last)})}


def db_groupby(shape: Shape, random: Generator) -> Tables:
    draw = partial(uniform, random, rows=shape.rows)
    few, many = shape.labels, shape.share(shape.labels)
    columns = {
        "id1": dictionary(draw(few), few, digits=3),
        "id2": dictionary(draw(few), few, digits=3),
        "id3": dictionary(draw(many), many, digits=10),
        "id4": draw(few),
        "id5": draw(few),
        "id6": draw(many),
        "v1": draw(5),
        "v2": draw(15),
        "v3": random.uniform(0, 100, shape.rows).round(6),
    }
    table = pa.table(columns)
    if shape.sorted_rows:
        keys = [key.indices if isinstance(key, pa.Array) else key for key in list(columns.values())[:6]]
        table = table.take(np.lexsort(keys[::-1]))
    for index, name in enumerate(columns):
        (column,) = with_nulls(random, {name: table[name]}, shape.null_percent).values()
        table = table.set_column(index, name, column)
    return {"input": table}


def db_join(shape: Shape, random: Generator) -> Tables:
    sizes = [shape.share(10**6), shape.share(10**3), shape.rows]
    # The two sides take opposite ends of a pool, and so share 90% of their keys.
    pools = [shuffled(random, size + size // 10) for size in sizes]
    left = [pool[:size] for pool, size in zip(pools, sizes, strict=True)]
    right = [pool[-size:] for pool, size in zip(pools, sizes, strict=True)]

    def table(values: list[Integers], measure: str) -> pa.Table:
        rows = len(values[-1])
        keys = [random.permutation(np.resize(level, rows)) for level in values]
        columns: dict[str, object] = {f"id{level + 1}": key for level, key in enumerate(keys)}
        for level, key in enumerate(keys):
            columns[f"id{level + 4}"] = dictionary(key, len(pools[level])) if level < 2 else text(key, "id")
        return pa.table(columns | {measure: random.uniform(0, 100, rows).round(6)})

    return {
        "input": table(left, "v1"),
        "small": table(right[:1], "v2"),
        "medium": table(right[:2], "v2"),
        "big": table(right, "v2"),
    }


def numerals(shape: Shape, _random: Generator) -> Tables:
    return {
        name: pa.table({"id": text(np.arange(1, rows + 1))})
        for name, rows in {"input": shape.rows, "ten": 10}.items()
    }


def trades(shape: Shape, random: Generator) -> Tables:
    """Unsorted trades and quotes of 1,000 symbols. No two quotes share a time, so no match is a tie."""
    rows, quotes = shape.share(2), shape.share(10)
    return {
        "input": pa.table(
            {
                "symbol": uniform(random, 1000, rows),
                "traded": uniform(random, 100 * quotes, rows),
                "size": random.random(rows),
            }
        ),
        "quotes": pa.table(
            {
                "symbol": uniform(random, 1000, quotes),
                "quoted": 100 * shuffled(random, quotes),
                "price": random.random(quotes),
            }
        ),
    }


def events(shape: Shape, random: Generator) -> Tables:
    """Unsorted events and overlapping periods, with about two periods around each event."""
    rows, periods = shape.share(5), shape.share(100)
    start = uniform(random, 1000 * periods, periods)
    stop = start + uniform(random, 4000, periods)
    return {
        "input": pa.table({"moment": uniform(random, 1000 * periods, rows), "x": random.random(rows)}),
        "periods": pa.table({"start": start, "stop": stop, "y": random.random(periods)}),
    }


def repeated_keys(shape: Shape, random: Generator) -> Tables:
    """About ten left and five right rows for each key, so the join has about `shape.rows` rows."""

    def side(rows: int, measure: str) -> pa.Table:
        return pa.table({"id": uniform(random, shape.share(50), rows), measure: random.random(rows)})

    return {"input": side(shape.share(5), "x"), "other": side(shape.share(10), "y")}


def numbers(shape: Shape, random: Generator) -> Tables:
    draw = partial(random.integers, 1, size=shape.rows)
    x, y = random.random(shape.rows), 100 * random.random(shape.rows)
    return {"input": pa.table({"x": x, "y": y, "i": draw(10**6), "j": draw(1000)})}


def phrases(shape: Shape, random: Generator) -> Tables:
    """Texts like "beta-gamma-4711", and their numbers alone."""
    words = pa.array(["alpha", "beta", "gamma", "delta", "epsilon", "pi", "omega"])
    first_word, second_word = (words.take(uniform(random, len(words), shape.rows) - 1) for _ in range(2))
    digits = text(uniform(random, 10**6, shape.rows))
    phrase = pc.binary_join_element_wise(first_word, second_word, digits, "-")
    return {"input": pa.table({"phrase": phrase, "digits": digits})}


def moments(shape: Shape, random: Generator) -> Tables:
    """Unsorted times from 1970 to 2023: plain, with a zone, and as the digits of their dates."""
    at = pa.array(random.integers(17 * 10**14, size=shape.rows), pa.timestamp("us"))
    day = pc.replace_substring(at.cast(pa.date32()).cast(pa.string()), "-", "")
    return {"input": pa.table({"at": at, "zoned": at.cast(pa.timestamp("us", "Europe/Berlin")), "ymd": day})}


DATA_SETS: dict[str, Callable[[Shape, Generator], Tables]] = {
    "first": first,
    "wide_keys": wide_keys,
    "text_keys": partial(variant, keys="text"),
    "zipf_keys": zipf_keys,
    "few_groups": partial(variant, groups=100),
    "sorted_keys": partial(variant, layout="sorted"),
    "dense_keys": partial(distinct_keys, outlier=False),
    "outlier_key": partial(distinct_keys, outlier=True),
    "db_groupby": db_groupby,
    "db_join": db_join,
    "numerals": numerals,
    "trades": trades,
    "events": events,
    "repeated_keys": repeated_keys,
    "numbers": numbers,
    "phrases": phrases,
    "moments": moments,
}


def prepare(name: str, shape: Shape, cache: Path) -> Path:
    """Returns a data set's folder, with a file for each table, and generates it if the cache lacks it."""
    # The generators are part of the key, so that an edited one never meets its old tables.
    generators = b"".join(Path(__file__).with_name(file).read_bytes() for file in ("data.py", "columns.py"))
    folder = cache / f"{name}-{shape.rows}-{crc32(repr(shape).encode() + generators):08x}"
    if not folder.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=cache) as partial_folder:
            for table_name, table in DATA_SETS[name](shape, np.random.default_rng(shape.seed)).items():
                with pa.ipc.new_file(f"{partial_folder}/{table_name}.arrow", table.schema) as writer:
                    writer.write_table(table, shape.chunk_rows)
            Path(partial_folder).rename(folder)
    return folder


def read(path: str | Path) -> pa.Table:
    """Reads into ordinary memory: mapped pages would be faulted in, and counted, during a timed call."""
    with pa.OSFile(str(path)) as file:
        return pa.ipc.open_file(file).read_all()


def column_bytes(folder: Path, tables: list[str]) -> dict[str, int]:
    """The size of each column name, summed over the tables that have it."""
    sizes: dict[str, int] = {}
    for table_name in tables:
        table = pa.ipc.open_file(pa.memory_map(f"{folder}/{table_name}.arrow")).read_all()
        for name in table.column_names:
            sizes[name] = sizes.get(name, 0) + table[name].nbytes
    return sizes
