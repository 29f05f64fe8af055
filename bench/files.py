"""Races whole processes from a file to its answer: the shoal command against Polars and DuckDB."""

import subprocess
import sys
from argparse import ArgumentParser
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from bench import data
from bench.digest import digest
from bench.engines import OUTPUT, cores
from bench.options import at_least

SHOAL = str(Path(sys.executable).with_name("shoal"))
SMALL_ROWS = 1000

Command = list[str]


@dataclass(frozen=True)
class Task:
    name: str
    shoal: Command
    peers: dict[str, Command]
    target: float
    # Each process prints its answer as CSV, here after a line with the seconds that count.
    times_itself: bool = False
    has_answer: bool = True


def python(*lines: str) -> Command:
    return [sys.executable, "-c", "\n".join(lines)]


def duckdb(*lines: str) -> Command:
    return python("import duckdb", "duckdb.execute('SET enable_progress_bar = false')", *lines)


def summary(path: Path, key: str) -> Task:
    scan = f"pl.scan_{path.suffix[1:]}({str(path)!r})"
    query = f"{scan}.group_by('{key}').agg(total=pl.sum('v1'), average=pl.mean('v3'))"
    sql = f"SELECT {key}, sum(v1) AS total, avg(v3) AS average FROM '{path}' GROUP BY {key}"
    peers = {
        f"polars-{engine}": python(
            "import sys, polars as pl", f"{query}.collect(engine='{engine}').write_csv(sys.stdout.buffer)"
        )
        for engine in ["streaming", "in-memory"]
    }
    copy = f"SET preserve_insertion_order = false; COPY ({sql}) TO '/dev/stdout' (FORMAT csv)"
    peers["duckdb"] = duckdb(f"duckdb.execute({copy!r})")
    pipeline = f"group_by({key}) | summarize(total = sum(v1), average = mean(v3))"
    return Task(f"summary by {key}, {path.suffix[1:]}", [SHOAL, pipeline, str(path)], peers, target=1.5)


def reading(path: Path) -> Task:
    def timed(read: str, answer: str) -> list[str]:
        report = "print(perf_counter() - start, 'n,total,average', sep='\\n')"
        return ["from time import perf_counter", "start = perf_counter()", f"t = {read}", report, answer]

    name, kind = repr(str(path)), path.suffix[1:]
    totals = "t.query('summarize(n = n(), total = sum(v1), average = mean(v3))').to_dict()"
    ours = timed(f"shoal.read({name})", f"print(*(column[0] for column in {totals}.values()), sep=',')")
    by_polars = "print(t.height, t['v1'].sum(), t['v3'].mean(), sep=',')"
    reads = {"polars": f"pl.read_{kind}({name})"}
    reads["polars-streaming"] = f"pl.scan_{kind}({name}).collect(engine='streaming')"
    peers = {peer: python("import polars as pl", *timed(read, by_polars)) for peer, read in reads.items()}
    by_duckdb = "print(*duckdb.sql('SELECT count(*), sum(v1), avg(v3) FROM t').fetchall()[0], sep=',')"
    peers["duckdb"] = duckdb(*timed(f"duckdb.read_{kind}({name}).materialize()", by_duckdb))
    return Task(f"reading alone, {kind}", python("import shoal", *ours), peers, target=1, times_itself=True)


def small_file(path: Path) -> Task:
    ours = summary(path, "id1").shoal
    name = f"summary of {SMALL_ROWS:,} rows, csv"
    return Task(name, ours, {"import polars": python("import polars")}, target=2, has_answer=False)


def prepare(rows: int, seed: int) -> tuple[Path, Path]:
    """The db-benchmark group-by table as CSV and as Parquet, with plain text for its labels."""
    shape = data.Shape(rows, seed)
    source = data.prepare("db_groupby", shape, OUTPUT / "data") / "input.arrow"
    csv, parquet = source.with_suffix(".csv"), source.with_suffix(".parquet")
    if not parquet.exists():
        table = data.read(source)
        table = table.cast(pa.schema((f.name, getattr(f.type, "value_type", f.type)) for f in table.schema))
        pyarrow.csv.write_csv(table, csv, pyarrow.csv.WriteOptions(quoting_style="none"))
        draft = source.with_suffix(".draft")
        pyarrow.parquet.write_table(table, draft)
        draft.rename(parquet)
    return csv, parquet


def run(command: Command, task: Task) -> tuple[float, bytes]:
    start = perf_counter()
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    if not task.times_itself:
        return perf_counter() - start, output
    seconds, _, answer = output.partition(b"\n")
    return float(seconds), answer


def agree(ours: bytes, theirs: bytes) -> bool:
    a, b = (
        digest(pyarrow.csv.read_csv(pa.py_buffer(text)), ["id1", "id6"], "any") for text in [ours, theirs]
    )
    return a.matches(b)


def race(task: Task, repeats: int) -> bool:
    """Prints the task's row, and returns whether all answers agree."""
    commands = {"shoal": task.shoal} | task.peers
    runs = {name: [run(command, task) for _ in range(repeats)] for name, command in commands.items()}
    best = {name: min(results) for name, results in runs.items()}
    shown = {name: f"{1000 * best[name][0]:.0f} ({1000 * runs[name][0][0]:.0f})" for name in runs}
    seconds, answer = best.pop("shoal")
    is_right = not task.has_answer or all(agree(answer, theirs) for _, theirs in best.values())
    ratio = min(best.values())[0] / seconds
    peers = ", ".join(f"{name} {shown[name]}" for name in sorted(best, key=best.__getitem__))
    verdict = "answers differ" if not is_right else "met" if ratio >= task.target else "missed"
    print(
        f"| {task.name} | {shown['shoal']} | {peers} | {ratio:.2f} | {task.target:g}: {verdict} |",
        flush=True,
    )
    return is_right


def main() -> int:
    parser = ArgumentParser(prog="python -m bench.files", description=__doc__)
    parser.add_argument("--rows", type=at_least(1), default=10**7, help="of the large files (default 1e7)")
    parser.add_argument("--seed", type=at_least(0), default=1, help="of the generated data (default 1)")
    parser.add_argument("--repeats", type=at_least(1), default=5, help="runs, of which the best counts")
    parser.add_argument("--only", default="", help="the tasks whose names hold this text")
    options = parser.parse_args()
    files = prepare(options.rows, options.seed)
    tasks = [summary(path, key) for path in files for key in ["id1", "id6"]]
    tasks += [*map(reading, files), small_file(prepare(SMALL_ROWS, options.seed)[0])]
    print(f"{options.rows:,} rows on {cores()} cores, from the page cache. First runs in brackets.\n")
    print("| task | Shoal, ms | peers, ms | ratio | target |\n|---|--:|---|--:|---|")
    agreed = [race(task, options.repeats) for task in tasks if options.only in task.name]
    return int(not all(agreed))


if __name__ == "__main__":
    sys.exit(main())
