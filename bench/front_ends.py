"""Times the sweep's tasks through C++, Python and the command line, which also races Polars."""

import subprocess
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter

import pyarrow as pa

from bench import data, report, workloads
from bench.digest import digest
from bench.engines import OUTPUT, ROOT
from bench.files import SHOAL, Command, python
from bench.options import at_least
from bench.workers.shoal_worker import ShoalSession

TIME_QUERY = ROOT / "build" / "release" / "time_query"
RUNS = 3


def in_python(pipeline: str, folder: Path) -> float:
    """As time_query.cpp does it."""
    session = ShoalSession()
    for name in ("input", "lookup"):
        session.load(name, f"{folder}/{name}.arrow")
    seconds: list[float] = []
    end = perf_counter() + 0.5
    while len(seconds) < 4 or perf_counter() < end:
        session.drop()
        seconds.append(session.call(pipeline))
    return min(seconds)


def whole_process(command: Command) -> float:
    start = perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return perf_counter() - start


def polars_commands(task: workloads.Workload, folder: Path) -> Iterator[Command]:
    scans = f"t, lookup = pl.scan_ipc('{folder}/input.arrow'), pl.scan_ipc('{folder}/lookup.arrow')"
    for code in task.spellings["polars"]:
        for engine in ("streaming", "in-memory"):
            write = f"({code}).collect(engine='{engine}').write_ipc_stream(sys.stdout.buffer)"
            yield python("import sys, polars as pl; from polars import col", scans, write)


def measure(task: workloads.Workload, folder: Path) -> dict[str, str]:
    (pipeline,) = task.spellings["shoal"]
    main, lookup = f"{folder}/input.arrow", f"{folder}/lookup.arrow"
    ours = [SHOAL, pipeline, main, "-t", f"lookup={lookup}", "--format", "arrows"]
    theirs = min(polars_commands(task, folder), key=whole_process)
    inputs = data.column_bytes(folder, task.tables)
    answer, other = (
        digest(pa.ipc.open_stream(subprocess.check_output(command)).read_all(), inputs, task.order)
        for command in (ours, theirs)
    )
    in_cpp, rows = subprocess.check_output([TIME_QUERY, pipeline, main, lookup]).split()
    if not answer.matches(other) or int(rows) != answer.rows:
        sys.exit(f"The answers to {task.name} differ.")
    command_line, polars = (min(whole_process(command) for _ in range(RUNS)) for command in (ours, theirs))
    seconds = {
        "C++": float(in_cpp),
        "Python": in_python(pipeline, folder),
        "command": command_line,
        "Polars": polars,
    }
    cells = {way: report.three_digits(taken) for way, taken in seconds.items()}
    return {"task": task.name} | cells | {"ratio": f"{polars / command_line:.1f}"}


def main() -> None:
    parser = ArgumentParser(prog="python -m bench.front_ends", description=__doc__)
    parser.add_argument(
        "--rows", type=at_least(10), nargs="+", default=[10**3, 10**7], help="default 1e3 1e7"
    )
    options = parser.parse_args()
    subprocess.run(
        ["cmake", "--build", TIME_QUERY.parent, "--target", TIME_QUERY.name], stdout=sys.stderr, check=True
    )
    for rows in options.rows:
        folder = data.prepare("first", data.Shape(rows, groups=rows // 10), OUTPUT / "data")
        print(f"\n{rows:,} rows, in ms:\n")
        print(
            "\n".join(report.table([measure(task.by(["grp"]), folder) for task in workloads.load("sweep")]))
        )


if __name__ == "__main__":
    main()
