"""The results, as Markdown for people and as JSON for programs."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from itertools import groupby
from statistics import geometric_mean

from bench.data import Shape
from bench.engines import CORES, SHOAL, Engine
from bench.race import Attempt, Race

LEGEND = """Times are the best warm call in ms; ratio is the fastest peer's time over Shoal's.
`first` is the first call in ms, and `MB` its peak memory beyond the input.
`scratch` is Shoal's peak beyond input and result, as a multiple of the columns that its pipeline names."""


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:.{1 if seconds < 0.1 else 0}f}"


def time_cell(race: Race, engine: Engine) -> str:
    if best := race.best_of(engine.name):
        return milliseconds(best.best)
    attempts = [attempt for attempt in race.attempts if attempt.engine == engine.name]
    if not attempts:
        return "-"
    return "failed" if attempts[0].error else "differs"


def first_call_cells(label: str, attempt: Attempt | None) -> dict[str, str]:
    return {
        f"{label} first": milliseconds(attempt.seconds[0]) if attempt else "-",
        f"{label} MB": f"{attempt.peak_bytes / 1e6:.0f}" if attempt else "-",
    }


def shoal_cells(race: Race) -> dict[str, str]:
    shoal, ratio = race.best_of(SHOAL.name), race.ratio()
    scratch = max(0, shoal.peak_bytes - shoal.new_answer_bytes) / race.read_bytes if shoal else None
    return {
        "ratio": f"**{ratio:.2f}**" if ratio else "-",
        "answer": "matches" if ratio else "unchecked" if shoal else time_cell(race, SHOAL),
        **first_call_cells("shoal", shoal),
        "scratch": "-" if scratch is None else f"{scratch:.2f}x",
    }


def row(race: Race, engines: list[Engine]) -> dict[str, str]:
    cells = {"workload": race.workload.name} | {engine.name: time_cell(race, engine) for engine in engines}
    if SHOAL in engines:
        cells |= shoal_cells(race)
    if engines != [SHOAL]:
        peer = race.fastest_peer()
        cells |= {"fastest peer": peer.engine if peer else "-"} | first_call_cells("peer", peer)
    return cells


def table(rows: list[dict[str, str]]) -> Iterator[str]:
    header = list(rows[0])
    widths = [max(len(name), *(len(cells[name]) for cells in rows)) for name in header]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    for first, *rest in [header, rule, *(list(cells.values()) for cells in rows)]:
        yield f"| {' | '.join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])])} |"


def summary(races: list[Race]) -> Iterator[str]:
    ratios = {race.workload.name: ratio for race in races if (ratio := race.ratio())}
    if ratios:
        worst = min(ratios, key=ratios.__getitem__)
        yield (
            f"\nGeometric mean {geometric_mean(ratios.values()):.2f}x, minimum {ratios[worst]:.2f}x "
            f"({worst}), over {len(ratios)} of {len(races)} workloads."
        )


def problems(races: list[Race]) -> Iterator[str]:
    for race in races:
        for attempt in race.attempts:
            if attempt.error or race.is_wrong(attempt):
                cause = " ".join((attempt.error or "no other engine gave this answer").split())
                yield f"- {race.workload.name}, {attempt.engine}: {cause}"


def markdown(races: list[Race], engines: list[Engine], shape: Shape) -> Iterator[str]:
    versions = {each.engine: each.version for race in races for each in race.attempts if each.version}
    names = ", ".join(f"{engine.name} {versions.get(engine.name, '')}".strip() for engine in engines)
    yield f"{shape.rows:,} rows, seed {shape.seed}, {CORES} cores: {names}.\n{LEGEND}"
    for suite, grouped in groupby(races, key=lambda race: race.workload.suite):
        members = list(grouped)
        yield f"\n## {suite}\n"
        yield from table([row(race, engines) for race in members])
        yield from summary(members)
    if found := list(problems(races)):
        yield "\n## Times that do not count\n"
        yield from found


def as_json(races: list[Race], shape: Shape) -> str:
    results = [asdict(race) | {"ratio": race.ratio()} for race in races]
    return json.dumps(asdict(shape) | {"cores": CORES, "races": results}, indent=1)
