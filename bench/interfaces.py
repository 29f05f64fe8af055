"""What the Python interface costs. Run `python -m bench.interfaces`, or name some of its comparisons."""

import sys
import timeit
from collections.abc import Callable
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import polars as pl

import shoal
from shoal import col

# Shoal's way, and the ways that it is held against.
Race = tuple[Callable[[], object], dict[str, Callable[[], object]]]

SLOPE = "sum((x - mean(x)) * (y - mean(y))) / sum((x - mean(x)) ** 2)"


def slope(x: Any, y: Any) -> Any:
    dx = x - np.mean(x)
    return np.sum(dx * (y - np.mean(y))) / np.sum(dx**2)


def make_columns(rows: int, groups: int) -> dict[str, Any]:
    random = np.random.default_rng(0)
    return {"g": random.integers(0, groups, rows), "x": random.random(rows), "y": random.random(rows)}


def traced() -> Race:
    """The slope in NumPy against the slope as text: 10^7 rows, 10^6 groups."""
    columns = make_columns(10**7, 10**6)
    return lambda: shoal.Table(columns).group_by("g").summarize(s=slope(col("x"), col("y"))), {
        "text": lambda: shoal.Table(columns).group_by("g").summarize(s=SLOPE)
    }


def verbs() -> Race:
    """Five verbs one by one against one query: 10^7 rows, 10^6 groups."""
    columns = make_columns(10**7, 10**6)
    pipeline = f"filter(x > 0.1) | group_by(g) | mutate(y = y - mean(y)) | summarize(s = {SLOPE}) | sort(s)"

    def one_by_one() -> shoal.Table:
        grouped = shoal.Table(columns).filter(col("x") > 0.1).group_by("g")
        return grouped.mutate(y=col("y") - col("y").mean()).summarize(s=SLOPE).sort("s")

    return one_by_one, {"query": lambda: shoal.Table(columns).query(pipeline)}


def apply() -> Race:
    """A Python function that costs little itself, per group: 10^6 rows, 10^5 groups."""
    columns = make_columns(10**6, 10**5)
    frame = pd.DataFrame(columns)

    def change(x: Any) -> Any:
        return x[-1] - x[0]

    return lambda: shoal.Table(columns).group_by("g").summarize(c=shoal.apply(change, "x")), {
        "pandas": lambda: frame.groupby("g", sort=False)["x"].apply(lambda x: change(x.values))
    }


def small() -> Race:
    """A sum and a mean: 1,000 rows, 100 groups."""
    columns = make_columns(1000, 100)
    table, pandas, polars = shoal.Table(columns), pd.DataFrame(columns), pl.DataFrame(columns)
    arrow = table.to_arrow()
    database = duckdb.connect()
    database.from_arrow(arrow).create("t")
    return lambda: table.group_by("g").summarize(s=col("x").sum(), m=col("y").mean()), {
        "pandas": lambda: pandas.groupby("g", sort=False).agg(s=("x", "sum"), m=("y", "mean")),
        "Polars": lambda: polars.group_by("g").agg(s=pl.col("x").sum(), m=pl.col("y").mean()),
        "DuckDB": lambda: database.sql("select g, sum(x), avg(y) from t group by g").to_arrow_table(),
        "pyarrow": lambda: arrow.group_by("g", use_threads=False).aggregate([("x", "sum"), ("y", "mean")]),
    }


def best_times(ways: dict[str, Callable[[], object]], seconds: float = 4) -> dict[str, float]:
    """The ways take turns, so that a noisy moment hurts them alike."""
    times: dict[str, list[float]] = {name: [] for name in ways}
    end = timeit.default_timer() + seconds
    while timeit.default_timer() < end:
        for name, way in ways.items():
            times[name] += timeit.repeat(way, number=1, repeat=3)
    return {name: min(taken) for name, taken in times.items()}


def main() -> None:
    races = {race.__name__: race for race in (traced, verbs, apply, small)}
    for name in sys.argv[1:] or races:
        ours, others = races[name]()
        times = best_times({name: ours} | others)
        print(races[name].__doc__)
        for way, seconds in times.items():
            print(f"  {way:8} {seconds * 1000:9.3f} ms  {seconds / times[name]:6.2f}x")


if __name__ == "__main__":
    main()
