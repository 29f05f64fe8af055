"""The results, as Markdown."""

from collections.abc import Iterator
from itertools import groupby
from statistics import geometric_mean

from bench.data import Shape
from bench.engines import SHOAL, Engine, cores
from bench.race import Attempt, Race

LEGEND = """Times are the best warm call in ms, or with `*` the only call of a peer far behind.
`ratio` is the fastest peer's time over Shoal's, and `first` the first call in ms.
`peak` is that call's memory beyond the input, and `scratch` beyond input and result, both in MB;
`of read` is the scratch as a multiple of the columns that the pipeline names or copies."""


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:.{1 if seconds < 0.1 else 0}f}"


def three_digits(seconds: float) -> str:
    """In milliseconds."""
    return f"{seconds * 1000:{'.3g' if seconds < 0.1 else '.0f'}}"


def time_cell(race: Race, engine: Engine) -> str:
    if best := race.best_of(engine.name):
        return milliseconds(best.best) + ("*" if len(best.seconds) == 1 else "")
    attempts = [attempt for attempt in race.attempts if attempt.engine == engine.name]
    if not attempts:
        return "-"
    return "failed" if attempts[0].error else "differs"


def first_call_cells(label: str, attempt: Attempt | None) -> dict[str, str]:
    return {
        f"{label} first": milliseconds(attempt.seconds[0]) if attempt else "-",
        f"{label} peak": f"{attempt.peak_bytes / 1e6:.0f}" if attempt else "-",
    }


def answer_cell(race: Race, attempt: Attempt | None) -> str:
    if not attempt:
        return "-"
    return "matches" if race.is_confirmed(attempt) else "unchecked"


def shoal_cells(race: Race) -> dict[str, str]:
    shoal, ratio = race.best_of(SHOAL.name), race.ratio()
    return {
        "ratio": f"**{ratio:.2f}**" if ratio else "-",
        **first_call_cells("shoal", shoal),
        "scratch": f"{shoal.scratch_bytes / 1e6:.0f}" if shoal else "-",
        "of read": f"{shoal.scratch_bytes / race.read_bytes(shoal):.2f}x" if shoal else "-",
    }


def row(race: Race, engines: list[Engine]) -> dict[str, str]:
    cells = {"workload": race.workload.name} | {engine.name: time_cell(race, engine) for engine in engines}
    if SHOAL in engines:
        cells |= shoal_cells(race)
    if engines != [SHOAL]:
        peer = race.fastest_peer()
        cells |= {"fastest peer": peer.engine if peer else "-"} | first_call_cells("peer", peer)
    judged = race.best_of(SHOAL.name) if SHOAL in engines else race.fastest_peer()
    return cells | {"answer": answer_cell(race, judged)}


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
    times = {race.workload.name: best.best for race in races if (best := race.best_of(SHOAL.name))}
    for race in races:
        name, like = race.workload.name, race.workload.like
        if name in times and like and like in times:
            yield f"\nShoal takes {times[name] / times[like]:.2f}x as long for {name} as for {like}."


def problems(races: list[Race]) -> Iterator[str]:
    for race in races:
        for attempt in race.attempts:
            if attempt.error or race.is_wrong(attempt):
                cause = " ".join((attempt.error or "no other engine gave this answer").split())
                yield f"- {race.workload.name}, {attempt.engine}: {cause}"


def markdown(races: list[Race], engines: list[Engine], shape: Shape) -> Iterator[str]:
    versions = {each.engine: each.version for race in races for each in race.attempts if each.version}
    names = ", ".join(f"{engine.name} {versions.get(engine.name, '')}".strip() for engine in engines)
    settings = ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in vars(shape).items())
    yield f"{cores()} cores: {names}.\nData: {settings}.\n\n{LEGEND}"
    for suite, grouped in groupby(races, key=lambda race: race.workload.suite):
        members = list(grouped)
        yield f"\n## {suite}\n"
        yield from table([row(race, engines) for race in members])
        yield from summary(members)
    if found := list(problems(races)):
        yield "\n## Times that do not count\n"
        yield from found
