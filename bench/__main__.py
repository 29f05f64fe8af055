"""Races Shoal against its peers on generated tables, checks the answers, and prints a Markdown report."""

import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Collection
from dataclasses import fields
from datetime import UTC, datetime
from fnmatch import fnmatchcase

from bench import data, race, records, report, workloads
from bench.engines import ENGINES, ROOT, SHOAL

OUTPUT = ROOT / "build" / "bench"


def at_least(minimum: int) -> Callable[[str], int]:
    def count(text: str) -> int:
        if not (number := float(text)).is_integer() or number < minimum:
            raise ArgumentTypeError(f"{text} is not a whole number of at least {minimum}")
        return int(number)

    return count


def some_of(choices: Collection[str]) -> Callable[[str], list[str]]:
    def names(text: str) -> list[str]:
        chosen = text.split(",")
        if unknown := set(chosen).difference(choices):
            raise ArgumentTypeError(f"unknown: {', '.join(unknown)}; choose from {', '.join(choices)}")
        return chosen

    return names


def make_parser() -> ArgumentParser:
    parser = ArgumentParser(prog="python -m bench", description=__doc__)
    suites, engines = workloads.SUITES, [engine.name for engine in ENGINES]
    add = parser.add_argument
    add("--suite", type=some_of(suites), default=suites, help=f"some of {','.join(suites)}")
    add("--only", default="*", help="workloads or patterns, such as sum/first,slope,groupby_q*")
    add("--engines", type=some_of(engines), default=engines, help=f"some of {','.join(engines)}")
    add("--rows", type=at_least(1), default=10**7, help="rows of the main tables (default 1e7)")
    add("--seed", type=at_least(0), default=1, help="of the generated data (default 1)")
    add("--repeats", type=at_least(1), default=3, help="warm calls; fewer for a peer far behind (default 3)")
    add("--thorough", action="store_true", help="repeat and check every spelling, however far behind")
    add("--recall", action="store_true", help="take the engines that do not run from their latest records")
    add = parser.add_argument_group("the first table (grp, x, y)").add_argument
    add("--groups", type=at_least(1), help="values of grp (default: a tenth of the rows)")
    add("--text-keys", action="store_true", help="make grp 25-byte text")
    add("--text-columns", type=at_least(0), default=0, metavar="N", help="add N columns of 16-byte text")
    add = parser.add_argument_group("the db-benchmark group-by table").add_argument
    add("--labels", type=at_least(1), default=100, help="values of id1, id2, id4 and id5 (default 100)")
    add("--sorted-rows", action="store_true", help="sort the rows by id1 to id6")
    return parser


def is_wanted(name: str, patterns: list[str]) -> bool:
    return any(fnmatchcase(name, pattern) or fnmatchcase(name, f"{pattern}/*") for pattern in patterns)


def main() -> int:
    parser = make_parser()
    options = parser.parse_args()
    options.groups = options.groups or max(1, options.rows // 10)
    shape = data.Shape(**{field.name: getattr(options, field.name) for field in fields(data.Shape)})
    engines = [engine for engine in ENGINES if engine.name in options.engines]
    offered = [workload for suite in options.suite for workload in workloads.load(suite)]
    patterns = options.only.split(",")
    for pattern in patterns:
        if not any(is_wanted(workload.name, [pattern]) for workload in offered):
            parser.error(f"no workload matches {pattern}; there are {', '.join(w.name for w in offered)}")
    chosen = [workload for workload in offered if is_wanted(workload.name, patterns)]

    rules = race.Rules(options.repeats, len(engines) > 1 or options.recall, options.thorough)
    races: list[race.Race] = []
    for name in dict.fromkeys(workload.data for workload in chosen):
        folder = data.prepare(name, shape, OUTPUT / "data")
        races += race.run([each for each in chosen if each.data == name], folder, engines, rules)
    races.sort(key=lambda each: chosen.index(each.workload))

    if options.recall:
        records.recall(races, [engine for engine in ENGINES if engine not in engines], shape, OUTPUT)
    markdown = "\n".join(report.markdown(races, list(ENGINES) if options.recall else engines, shape))
    print(markdown)
    path = OUTPUT / f"{datetime.now(UTC):%Y-%m-%d-%H%M%S}.json"
    path.write_text(records.as_json(races, shape))
    path.with_suffix(".md").write_text(markdown + "\n")
    print(f"\nSaved as {path.relative_to(ROOT)} and .md", file=sys.stderr)
    return int(SHOAL in engines and not all(each.best_of(SHOAL.name) for each in races))


if __name__ == "__main__":
    sys.exit(main())
