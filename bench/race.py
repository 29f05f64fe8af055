"""Times every engine's spellings on a data set, and decides which times count."""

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
# First calls are compared with each other, since fresh pages can make one three times a warm call.
SLOW_SECONDS = 0.25
HOPELESS_FIRST_CALL = 2.0
HOPELESS_WARM_CALL = 1.3


@dataclass(frozen=True)
class Rules:
    repeats: int
    check_answers: bool
    thorough: bool  # whether a hopeless spelling is repeated and checked all the same


@dataclass
class Attempt:
    """One spelling on one engine."""

    engine: str
    code: str
    version: str = ""
    seconds: list[float] = field(default_factory=list)
    peak_bytes: int = 0
    new_column_bytes: dict[str, int] = field(default_factory=dict)  # measured for Shoal only
    digest: Digest | None = None
    error: str | None = None

    @property
    def best(self) -> float:
        """The best warm call, or the first call where there was no other."""
        return min(self.seconds[1:] or self.seconds)

    @property
    def scratch_bytes(self) -> int:
        """The peak beyond input and result."""
        return max(0, self.peak_bytes - sum(self.new_column_bytes.values()))

    def agrees_with(self, other: "Attempt") -> bool:
        return self.digest is not None and other.digest is not None and self.digest.matches(other.digest)


@dataclass
class Race:
    workload: Workload
    column_bytes: dict[str, int]  # of the tables that the workload uses
    attempts: list[Attempt] = field(default_factory=list)

    def read_bytes(self, attempt: Attempt) -> int:
        """The size of the columns that Shoal's pipeline names, or copies into its answer."""
        copied = {name.removesuffix("_right") for name, size in attempt.new_column_bytes.items() if size}
        return sum(size for name, size in self.column_bytes.items() if name in self.workload.words | copied)

    def is_confirmed(self, attempt: Attempt) -> bool:
        return any(attempt.agrees_with(other) for other in self.attempts if other.engine != attempt.engine)

    def is_wrong(self, attempt: Attempt) -> bool:
        """Whether other engines gave answers, and this one matches none of them."""
        contested = any(other.digest for other in self.attempts if other.engine != attempt.engine)
        return bool(attempt.digest) and contested and not self.is_confirmed(attempt)

    def counted(self) -> list[Attempt]:
        """The attempts that neither failed nor differ, fastest first."""
        sound = (attempt for attempt in self.attempts if not attempt.error and not self.is_wrong(attempt))
        return sorted(sound, key=lambda attempt: attempt.best)

    def best_of(self, engine: str) -> Attempt | None:
        return next((attempt for attempt in self.counted() if attempt.engine == engine), None)

    def fastest_peer(self) -> Attempt | None:
        return next((attempt for attempt in self.counted() if attempt.engine != SHOAL.name), None)

    def ratio(self) -> float | None:
        shoal, peer = self.best_of(SHOAL.name), self.fastest_peer()
        return peer.best / shoal.best if shoal and peer and shoal.agrees_with(peer) else None

    def is_hopeless(self, attempt: Attempt) -> bool:
        leader = self.fastest_peer()
        if attempt.engine == SHOAL.name or not leader:
            return False
        if len(attempt.seconds) == 1:
            return attempt.best > max(SLOW_SECONDS, HOPELESS_FIRST_CALL * leader.seconds[0])
        return attempt.best > max(SLOW_SECONDS, HOPELESS_WARM_CALL * leader.best)

    def needs_check(self, attempt: Attempt) -> bool:
        """A peer's answer matters if it takes the lead, or if no engine has confirmed the leader's."""
        leader = self.fastest_peer()
        if attempt.engine == SHOAL.name or not leader or attempt.best < leader.best:
            return True
        return attempt.engine != leader.engine and not self.is_confirmed(leader)


def measure(worker: Worker, race: Race, code: str, rules: Rules) -> Attempt:
    attempt = Attempt(worker.engine.name, code)
    try:
        worker.load(race.workload.tables)
        attempt.version = worker.version
        first, attempt.peak_bytes = worker.first_call(code)
        attempt.seconds.append(first)
        while len(attempt.seconds) <= rules.repeats and (rules.thorough or not race.is_hopeless(attempt)):
            attempt.seconds.append(worker.call(code))
        if worker.engine is SHOAL:
            attempt.new_column_bytes = worker.new_column_bytes()
        if rules.check_answers and (rules.thorough or race.needs_check(attempt)):
            attempt.digest = worker.digest(race.column_bytes, race.workload.order)
    except EngineError as error:
        attempt.error = str(error)
    return attempt


def run(workloads: list[Workload], folder: Path, engines: list[Engine], rules: Rules) -> list[Race]:
    """Races workloads that share a data set. Only one engine's process is alive at a time."""
    races = [Race(each, data.column_bytes(folder, each.tables)) for each in workloads]
    for engine in engines:
        # Workloads that differ only in Shoal's spelling share the peers' attempts.
        attempts: dict[str, Attempt] = {}
        with closing(Worker(engine, folder)) as worker:
            for race in races:
                for code in race.workload.spellings.get(engine.language, []):
                    attempt = attempts[code] = attempts.get(code) or measure(worker, race, code, rules)
                    race.attempts.append(attempt)
                    outcome = attempt.error or f"{attempt.best * 1000:.1f} ms"
                    print(f"{race.workload.name:<24}{engine.name:<18}{outcome}", file=sys.stderr)
                if engine.process_per_workload:
                    worker.close()
    return races
