"""Races on files larger than the memory allowed: DuckDB on one machine, and Dask on a cluster."""

import contextlib
import importlib
import shutil
import subprocess
import sys
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.dataset
import pyarrow.parquet

import shoal
from bench.digest import Digest, Order, digest
from bench.engines import OUTPUT, cores
from bench.files import SHOAL, duckdb
from bench.options import at_least

COPIED = ["grp", "x", "y", "a", "b"]


@dataclass(frozen=True)
class Task:
    name: str
    shoal: str
    duckdb: list[str]
    dask: Callable[[Any, Any], Any]
    order: Order = "any"


def slopes(part: Any) -> Any:
    groups = part.groupby("grp", sort=False)
    dx, dy = (part[name] - groups[name].transform("mean") for name in "xy")
    sums = part[["grp"]].assign(xy=dx * dy, xx=dx * dx).groupby("grp", sort=False).sum()
    return (sums.xy / sums.xx).rename("slope").reset_index()


def centered(part: Any) -> Any:
    return part.assign(z=part.x - part.groupby("grp", sort=False).x.transform("mean"))


# Dask shuffles once, and then uses pandas on each partition.
TASKS = [
    Task(
        "slope",
        "group_by(grp) | summarize(slope = sum((x - mean(x)) * (y - mean(y))) / sum((x - mean(x)) ** 2))",
        ["SELECT grp, regr_slope(y, x) AS slope FROM t GROUP BY grp"],
        lambda t, _: t.shuffle("grp").map_partitions(slopes),
    ),
    Task(
        "grouped mutate",
        "group_by(grp) | mutate(z = x - mean(x))",
        [
            "SELECT grp, x, y, x - m AS z FROM t"
            " JOIN (SELECT grp, avg(x) AS m FROM t GROUP BY grp) USING (grp)",
            "SELECT *, x - avg(x) OVER (PARTITION BY grp) AS z FROM t",
        ],
        lambda t, _: t.shuffle("grp").map_partitions(centered),
    ),
    Task(
        "sort within groups",
        "group_by(grp) | sort(x)",
        ["SELECT * FROM t ORDER BY grp, x"],
        lambda t, _: t.shuffle("grp").map_partitions(lambda part: part.sort_values("x")),
        "sorted within groups",
    ),
    Task(
        "join",
        'join(lookup, on = grp, how = "left")',
        ["SELECT * FROM t LEFT JOIN lookup USING (grp)"],
        lambda t, lookup: t.merge(lookup, on="grp", how="left"),
    ),
]


def prepare(rows: int, seed: int) -> Path:
    """`t` has ten rows per group in random order, and `lookup` a row per group."""
    folder = OUTPUT / "data" / f"large-{rows}-{seed}"
    if (folder / "lookup.parquet").exists():
        return folder
    folder.mkdir(parents=True, exist_ok=True)
    random, groups, step = np.random.default_rng(seed), max(1, rows // 10), 2**20

    def write(name: str, count: int, keys: Callable[[int, int], Any], columns: str) -> None:
        schema = pa.schema([("grp", pa.int64()), *((column, pa.float64()) for column in columns)])
        with pyarrow.parquet.ParquetWriter(folder / "draft", schema, use_dictionary=False) as writer:
            for start in range(0, count, step):
                size = min(step, count - start)
                writer.write(
                    pa.table([keys(start, size), *(random.random(size) for _ in columns)], schema=schema)
                )
        (folder / "draft").rename(folder / name)

    write("t.parquet", rows, lambda _, size: random.integers(0, groups, size), "xy")
    shuffled = random.permutation(groups)
    write("lookup.parquet", groups, lambda start, size: shuffled[start : start + size], "ab")
    return folder


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_bytes: int
    answer: tuple[int, Digest]

    def agrees(self, other: "Run") -> bool:
        return self.answer[0] == other.answer[0] and self.answer[1].matches(other.answer[1])

    def shown(self) -> list[str]:
        return [f"{self.seconds:.1f}", f"{self.peak_bytes / 1e6:.0f}"]


def print_row(cells: list[str], is_right: bool) -> None:
    print("|", " | ".join(cells), "|" if is_right else "| answers differ", flush=True)


def take_answer(path: Path, task: Task) -> tuple[int, Digest]:
    """The count of rows, and a digest of the first hundredth of the groups. Removes the output."""
    files = pyarrow.dataset.dataset(sorted(path.iterdir()) if path.is_dir() else path)
    count = files.count_rows()
    some = files.to_table(filter=pyarrow.dataset.field("grp") < max(10, count // 1000))
    shutil.rmtree(path) if path.is_dir() else path.unlink()
    return count, digest(some, COPIED, task.order)


def run_process(command: list[str], output: Path, task: Task, patience: int) -> Run | None:
    # A child inherits its parent's peak, so a small process starts it.
    measure = (
        "import subprocess, sys; code = subprocess.call(sys.argv[1:], stdout=sys.stderr);"
        "import resource; print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss); sys.exit(code)"
    )
    start = perf_counter()
    done = subprocess.run(
        [sys.executable, "-S", "-c", measure, "timeout", str(patience), *command],
        stdout=subprocess.PIPE,
        check=False,
    )
    seconds = perf_counter() - start
    return Run(seconds, 1024 * int(done.stdout), take_answer(output, task)) if done.returncode == 0 else None


def race_on_one_machine(task: Task, folder: Path, memory: str, patience: int) -> bool:
    output = folder / "out.parquet"
    ours = [SHOAL, task.shoal, str(folder / "t.parquet"), "-t", f"lookup={folder / 'lookup.parquet'}"]
    ours += ["-o", str(output), "--spill-directory", str(folder)]
    unlimited, limited = (
        run_process(ours + limit, output, task, patience) for limit in ([], ["--memory", memory])
    )
    if not unlimited or not limited:
        print(f"| {task.name} | fails |")
        return False
    setup = f"SET memory_limit = '{memory}'; SET temp_directory = '{folder}/duck';"
    setup += "SET preserve_insertion_order = false;"
    setup += "".join(f"CREATE VIEW {name} AS FROM '{folder / name}.parquet';" for name in ("t", "lookup"))
    scripts = [setup + f"COPY ({query}) TO '{output}'" for query in task.duckdb]
    runs = [run_process(duckdb(f"duckdb.execute({script!r})"), output, task, patience) for script in scripts]
    shutil.rmtree(folder / "duck", ignore_errors=True)
    peer = min(filter(None, runs), key=lambda run: run.seconds, default=None)
    is_right = limited.agrees(unlimited) and (not peer or limited.agrees(peer))
    cells = [task.name, *limited.shown(), f"{unlimited.seconds:.1f}"]
    cells += [*peer.shown(), f"**{peer.seconds / limited.seconds:.1f}**"] if peer else ["fails", "", ""]
    print_row(cells, is_right)
    return is_right


@contextlib.contextmanager
def two_workers(folder: Path) -> Iterator[Any]:
    dask_distributed: Any = importlib.import_module("distributed")  # which has no annotations

    loopback = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    threads = max(1, cores() // 2)
    with (
        dask_distributed.LocalCluster(
            n_workers=2, threads_per_worker=threads, local_directory=folder, **loopback
        ) as cluster,
        dask_distributed.Client(cluster) as client,
    ):
        yield client


def race_on_a_cluster(task: Task, folder: Path) -> bool:
    import dask.dataframe

    output, paths = folder / "out.parquet", [folder / "t.parquet", folder / "lookup.parquet"]

    def with_shoal(client: Any) -> None:
        shoal.scan(paths[0]).query(task.shoal, lookup=shoal.scan(paths[1])).write(output, cluster=client)

    def with_dask(_client: Any) -> None:
        task.dask(*map(dask.dataframe.read_parquet, paths)).to_parquet(
            output, write_index=False, name_function="{:05}".format
        )

    def timed(work: Callable[[Any], None]) -> Run:
        with two_workers(folder) as client:
            client.run(exec, "import dask.dataframe, shoal")
            start = perf_counter()
            work(client)
            seconds = perf_counter() - start
        return Run(seconds, 0, take_answer(output, task))

    ours, theirs = timed(with_shoal), timed(with_dask)
    ratio = f"**{theirs.seconds / ours.seconds:.1f}**"
    print_row([task.name, ours.shown()[0], theirs.shown()[0], ratio], ours.agrees(theirs))
    return ours.agrees(theirs)


def main() -> int:
    parser = ArgumentParser(prog="python -m bench.large", description=__doc__)
    parser.add_argument("--rows", type=at_least(10), default=10**8, help="of the main table (default 1e8)")
    parser.add_argument("--seed", type=at_least(0), default=1, help="of the generated data (default 1)")
    parser.add_argument("--memory", default="512MB", help="the limit on one machine (default 512MB)")
    parser.add_argument(
        "--patience", type=at_least(1), default=300, help="seconds before a process has failed"
    )
    parser.add_argument("--where", choices=["machine", "cluster"], help="only one of the two races")
    parser.add_argument("--only", default="", help="the tasks whose names hold this text")
    options = parser.parse_args()
    folder = prepare(options.rows, options.seed)
    tasks = [task for task in TASKS if options.only in task.name]
    agreed = []
    print(f"{options.rows:,} rows on {cores()} cores, from Parquet to Parquet.")
    if options.where != "cluster":
        print(f"\n| {options.memory} | Shoal, s | peak, MB | no limit, s | DuckDB, s | peak, MB | ratio |")
        print("|---|--:|--:|--:|--:|--:|--:|")
        agreed += [race_on_one_machine(task, folder, options.memory, options.patience) for task in tasks]
    if options.where != "machine":
        print("\n| on two workers | Shoal, s | Dask DataFrame, s | ratio |\n|---|--:|--:|--:|")
        agreed += [race_on_a_cluster(task, folder) for task in tasks]
    return int(not all(agreed))


if __name__ == "__main__":
    sys.exit(main())
