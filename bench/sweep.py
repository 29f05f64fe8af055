"""Races the same few tasks on many kinds of table, changing one thing at a time, and prints the ratios."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import numpy as np

from bench import columns, data, race, records, report, workloads
from bench.engines import ENGINES, OUTPUT, SHOAL
from bench.options import add_race_options, at_least, wanted

# Ten times the rows, on ordinary keys and on keys that differ only in their high bits or last bytes.
GROWTH = [
    *((f"rows/1e{power}", f"rows/1e{power + 1}") for power in range(3, 8)),
    *((f"keys/{keys}", f"larger/{keys}") for keys in ("high-bits", "last-bytes")),
]


def variants(rows: int, seed: int) -> dict[str, data.Shape]:
    def shape(rows: int = rows, **changes: Any) -> data.Shape:
        return replace(data.Shape(rows, seed, groups=max(1, rows // 10)), **changes)

    return {
        **{f"rows/1e{power}": shape(10**power) for power in range(3, 9)},
        **{f"groups/{groups}": shape(groups=groups) for groups in (1, 10, 1000, 30000)},
        "groups/all-distinct": shape(groups=rows, layout="in-turn"),
        **{f"layout/{layout}": shape(layout=layout) for layout in ("sorted", "nearly-sorted", "skewed")},
        **{f"keys/{keys}": shape(keys=keys) for keys in columns.KEYS if keys != "integers"},
        **{f"few-keys/{keys}": shape(keys=keys, groups=100) for keys in ("short-text", "long-text")},
        **{f"larger/{keys}": shape(10 * rows, keys=keys) for keys in ("high-bits", "last-bytes")},
        "nulls": shape(null_percent=5),
        "text-column": shape(text_columns=1),
        "100-columns": shape(max(1, rows // 5), number_columns=97),
        "small-chunks": shape(chunk_rows=500),
        "one-thread": shape(),
        "avx2-only": shape(),
    }


@contextmanager
def one_core() -> Iterator[None]:
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    yield
    os.sched_setaffinity(0, allowed)


@contextmanager
def avx2_only() -> Iterator[None]:
    """Holds back Shoal and Arrow, but no peer."""
    with patch.dict(os.environ, ARROW_USER_SIMD_LEVEL="AVX2"):
        yield


HANDICAPS = {"one-thread": one_core, "avx2-only": avx2_only}


def run(name: str, shape: data.Shape, tasks: list[workloads.Workload], options: Namespace) -> list[race.Race]:
    print(f"\n{name}", file=sys.stderr)
    running = [
        replace(engine, process_per_workload=False) for engine in ENGINES if engine.name in options.engines
    ]
    # Short calls are noisy, and cheap to repeat.
    repeats = options.repeats * (10 if shape.rows < 10**6 else 1)
    rules = race.Rules(repeats, len(running) > 1 or options.recall, options.thorough)
    keys = list(columns.KEYS[shape.keys](np.ones(1, np.int32), 1))
    with TemporaryDirectory(dir=OUTPUT) as cache:
        races = race.run(
            [task.by(keys) for task in tasks], data.prepare("first", shape, Path(cache)), running, rules
        )
    folder = OUTPUT / "sweep" / name
    if options.recall:
        records.recall(
            races, [engine for engine in ENGINES if engine.name not in options.engines], shape, folder
        )
    records.save(races, shape, folder)
    return races


def ratio_cell(each: race.Race) -> str:
    if not (ratio := each.ratio()):
        return "-"
    return f"{ratio:.1f}" if ratio >= 1 else f"**{ratio:.2f}**"


def growth_cell(small: race.Race, large: race.Race) -> str:
    before, after = small.best_of(SHOAL.name), large.best_of(SHOAL.name)
    if not before or not after:
        return "-"
    # A peak of a few pages says nothing.
    memory = f" ({after.peak_bytes / before.peak_bytes:.1f})" if before.peak_bytes > 10**7 else ""
    return f"{after.best / before.best:.1f}{memory}"


def time_cell(each: race.Race) -> str:
    return report.three_digits(best.best) if (best := each.best_of(SHOAL.name)) else "failed"


def markdown(grid: dict[str, list[race.Race]]) -> Iterator[str]:
    for title, cell in {"Shoal's ms": time_cell, "The fastest peer's time over Shoal's": ratio_cell}.items():
        yield f"\n{title}:\n"
        yield from report.table(
            [
                {"table": name} | {each.workload.name: cell(each) for each in races}
                for name, races in grid.items()
            ]
        )
    if ratios := [ratio for races in grid.values() for each in races if (ratio := each.ratio())]:
        losses = sum(ratio < 1 for ratio in ratios)
        yield f"\nGeometric mean {geometric_mean(ratios):.2f}x; {losses} of {len(ratios)} cells lose."
    if steps := [(small, large) for small, large in GROWTH if small in grid and large in grid]:
        yield "\nHow many times the time (and the peak memory) ten times the rows take:\n"
        yield from report.table(
            [
                {"from": small}
                | {a.workload.name: growth_cell(a, b) for a, b in zip(grid[small], grid[large], strict=True)}
                for small, large in steps
            ]
        )
    for name, races in grid.items():
        yield from (f"{problem} ({name})" for problem in report.problems(races))


def main() -> int:
    parser = ArgumentParser(prog="python -m bench.sweep", description=__doc__)
    add_race_options(parser)
    parser.add_argument("--tables", default="*", help="rows of the report, or patterns: keys,rows/1e[3-7]")
    parser.add_argument("--rows", type=at_least(1), default=10**6, help="of most tables (default 1e6)")
    options = parser.parse_args()
    offered = {task.name: task for task in workloads.load("sweep")}
    tasks = [offered[name] for name in wanted(parser, offered, options.only)]
    shapes = variants(options.rows, options.seed)
    OUTPUT.mkdir(parents=True, exist_ok=True)
    grid = {}
    for name in wanted(parser, shapes, options.tables):
        with HANDICAPS.get(name, nullcontext)():
            grid[name] = run(name, shapes[name], tasks, options)
    print("\n".join(markdown(grid)))
    failed = any(not each.best_of(SHOAL.name) for races in grid.values() for each in races)
    return int(SHOAL.name in options.engines and failed)


if __name__ == "__main__":
    sys.exit(main())
