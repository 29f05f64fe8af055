"""Who races, and how each engine's process is started."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
OUTPUT = ROOT / "build" / "bench"


def cores() -> int:
    """Those that this process may use. The engines inherit them, and each takes a thread per core."""
    return len(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Engine:
    name: str
    language: str  # the key of its spellings in a suite
    command: tuple[str, ...]
    # An allocator that holds on to freed pages would hide a workload's memory behind the one before it.
    process_per_workload: bool = False


def python(module: str, *arguments: str) -> tuple[str, ...]:
    return (sys.executable, "-m", f"bench.workers.{module}", *arguments)


def r(package: str) -> tuple[str, ...]:
    rscript, worker = ROOT / ".conda-bench/bin/Rscript", ROOT / "bench/workers/r_worker.R"
    # With a heap this large no collection falls inside a call, which halves R's time for joins with text.
    heap = ("--min-nsize=40M", "--min-vsize=6G")
    return (str(rscript), "--vanilla", *heap, str(worker), package)


SHOAL = Engine("shoal", "shoal", python("shoal_worker"), process_per_workload=True)

# The peers that win most often come first, so that hopeless calls of the others are not repeated.
ENGINES = (
    SHOAL,
    Engine("polars-streaming", "polars", python("polars_worker", "streaming"), process_per_workload=True),
    Engine("duckdb", "duckdb", python("duckdb_worker"), process_per_workload=True),
    Engine("collapse", "collapse", r("collapse")),
    Engine("data.table", "datatable", r("data.table")),
    Engine("polars-in-memory", "polars", python("polars_worker", "in-memory"), process_per_workload=True),
)
