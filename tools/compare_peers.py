"""Runs random pipelines in Shoal, Polars and dplyr, and compares the results row for row."""

import argparse
import itertools
import math
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

import polars as pl
import pyarrow as pa

import shoal
from peer_pipelines import Case

CASES_PER_R_PROCESS = 250

Outcome: TypeAlias = pa.Table | str
"""A result, or an error's message."""


def run_shoal(case: Case) -> Outcome:
    try:
        return shoal.Table(case.input).query(case.code().shoal, other=case.other).to_arrow()
    except shoal.Error as error:
        return str(error)


def run_polars(case: Case) -> Outcome:
    names = {"pl": pl, "input": pl.DataFrame(case.input), "other": pl.DataFrame(case.other)}
    try:
        return eval(case.code().polars, names).to_arrow()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        return str(error)


def run_dplyr(cases: list[Case], rscript: str) -> Iterator[Outcome]:
    with tempfile.TemporaryDirectory() as folder:
        for case in cases:
            for name, table in (("input", case.input), ("other", case.other)):
                with pa.ipc.new_file(f"{folder}/{case.seed}.{name}", table.schema) as writer:
                    writer.write_table(table)
            Path(f"{folder}/{case.seed}.R").write_text(case.code().dplyr)
        subprocess.run([rscript, "--vanilla", Path(__file__).with_name("peers.R"), folder], check=True)
        for case in cases:
            error, result = Path(f"{folder}/{case.seed}.error"), Path(f"{folder}/{case.seed}.result")
            yield error.read_text() if error.exists() else pa.ipc.open_file(result.read_bytes()).read_all()


def is_same(ours: object, theirs: object) -> bool:
    if isinstance(ours, float) and isinstance(theirs, int | float):
        return math.isclose(ours, theirs, rel_tol=1e-9, abs_tol=1e-9)
    return ours == theirs


def difference(ours: Outcome, theirs: Outcome) -> str | None:
    if isinstance(ours, str):
        return f"Shoal failed: {ours}"
    if isinstance(theirs, str):
        return f"the peer failed: {theirs}"
    if (ours.column_names, ours.num_rows) != (theirs.column_names, theirs.num_rows):
        return (
            f"{ours.num_rows} rows of {ours.column_names}, against {theirs.num_rows} of {theirs.column_names}"
        )
    for name in ours.column_names:
        for row, pair in enumerate(zip(ours[name].to_pylist(), theirs[name].to_pylist(), strict=True)):
            if not is_same(*pair):
                return f"{name} in row {row} is {pair[0]!r}, against {pair[1]!r}"
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=1000, help="the number of pipelines")
    parser.add_argument("--rscript", help="an Rscript that has dplyr and arrow; without it, only Polars runs")
    options = parser.parse_args()

    differing: Counter[str] = Counter()
    seeds = iter(range(options.first, options.first + options.count))
    while cases := [Case(seed) for seed in itertools.islice(seeds, CASES_PER_R_PROCESS)]:
        ours = [run_shoal(case) for case in cases]
        peers = {"polars": list(map(run_polars, cases))}
        if options.rscript:
            peers["dplyr"] = list(run_dplyr(cases, options.rscript))
        for peer, outcomes in peers.items():
            for case, *pair in zip(cases, ours, outcomes, strict=True):
                found, code = difference(*pair), case.code()
                differing[peer] += found is not None
                if found:
                    print(f"seed {case.seed}, {peer}: {found}\n  {code.shoal}\n  {getattr(code, peer)}\n")
    for peer, count in differing.items():
        print(f"{peer}: {count:,} of {options.count:,} pipelines differ")
    sys.exit(differing.total() > 0)


if __name__ == "__main__":
    main()
