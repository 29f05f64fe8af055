"""Times every engine's spellings on a data set, and decides which times count."""

import math
import sys
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from bench import data
from bench.digest import Digest
from bench.engines import SHOAL, Engine
from bench.worker import EngineError, Worker
from bench.workloads import Workload

# A peer's spelling gets no more calls once it is both slow and this many times behind the fastest peer.
# The first call gets more room, since it also pays for fresh pages.
SLOW_SECONDS = 0.25
HOPELESS_FIRST_CALL = 3.0
HOPELESS_WARM_CALL = 1.3


@dataclass
class Attempt:
    """One spelling on one engine."""

    engine: str
    code: str
    version: str = ""
    seconds: list[float] = field(default_factory=list)
    peak_bytes: int = 0
    new_answer_bytes: int = 0  # measured for Shoal only
    digest: Digest | None = None
    error: str | None = None

    @property
    def best(self) -> float:
        """The best warm call, or the first call where there was no other."""
        return min(self.seconds[1:] or self.seconds)

    def agrees_with(self, other: "Attempt") -> bool:
        return self.digest is not None and other.digest is not None and self.digest.matches(other.digest)


@dataclass
class Race:
    workload: Workload
    read_bytes: int
    attempts: list[Attempt] = field(default_factory=list)

    def is_wrong(self, attempt: Attempt) -> bool:
        """Whether other engines gave answers, and this one matches none of them."""
        others = [other for other in self.attempts if other.digest and other.engine != attempt.engine]
        return bool(attempt.digest and others) and not any(map(attempt.agrees_with, others))

    def counted(self) -> list[Attempt]:
        """The attempts whose times count, fastest first."""
        sound = (attempt for attempt in self.attempts if not attempt.error and not self.is_wrong(attempt))
        return sorted(sound, key=lambda attempt: attempt.best)

    def best_of(self, engine: str) -> Attempt | None:
        return next((attempt for attempt in self.counted() if attempt.engine == engine), None)

    def fastest_peer(self) -> Attempt | None:
        return next((attempt for attempt in self.counted() if attempt.engine != SHOAL.name), None)

    def ratio(self) -> float | None:
        shoal, peer = self.best_of(SHOAL.name), self.fastest_peer()
        return peer.best / shoal.best if shoal and peer else None


def is_hopeless(attempt: Attempt, race: Race) -> bool:
    leader = race.fastest_peer()
    margin = HOPELESS_FIRST_CALL if len(attempt.seconds) == 1 else HOPELESS_WARM_CALL
    limit = max(SLOW_SECONDS, margin * leader.best) if leader else math.inf
    return attempt.engine != SHOAL.name and attempt.best > limit


def measure(worker: Worker, race: Race, code: str, repeats: int, checked_columns: list[str]) -> Attempt:
    attempt = Attempt(worker.engine.name, code)
    try:
        first, attempt.peak_bytes = worker.first_call(code)
        attempt.seconds.append(first)
        attempt.version = worker.version
        while len(attempt.seconds) <= repeats and not is_hopeless(attempt, race):
            attempt.seconds.append(worker.call(code))
        if worker.engine is SHOAL:
            attempt.new_answer_bytes = worker.new_answer_bytes()
        if checked_columns:
            attempt.digest = worker.digest(checked_columns, race.workload.order)
    except EngineError as error:
        attempt.error = str(error)
    return attempt


def run(workloads: list[Workload], files: list[Path], engines: list[Engine], repeats: int) -> list[Race]:
    """Races workloads that share a data set. Only one engine's process is alive at a time."""
    sizes = data.column_bytes(files)
    checked_columns = list(sizes) if len(engines) > 1 else []
    races = [Race(each, sum(sizes[name] for name in sizes if each.reads(name))) for each in workloads]
    for engine in engines:
        with closing(Worker(engine, files)) as worker:
            for race in races:
                for code in race.workload.spellings.get(engine.language, []):
                    attempt = measure(worker, race, code, repeats, checked_columns)
                    race.attempts.append(attempt)
                    outcome = attempt.error or f"{attempt.best * 1000:.1f} ms"
                    print(f"{race.workload.name:<24}{engine.name:<18}{outcome}", file=sys.stderr)
                if engine.process_per_workload:
                    worker.close()
    return races
