"""The command-line options that the benchmarks share."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Collection
from fnmatch import fnmatchcase

from bench.engines import ENGINES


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


def add_race_options(parser: ArgumentParser) -> None:
    engines = [engine.name for engine in ENGINES]
    add = parser.add_argument
    add("--only", default="*", help="workloads or patterns, such as sum/first,slope,groupby_q*")
    add("--engines", type=some_of(engines), default=engines, help=f"some of {','.join(engines)}")
    add("--seed", type=at_least(0), default=1, help="of the generated data (default 1)")
    add("--repeats", type=at_least(1), default=3, help="warm calls; fewer for a peer far behind (default 3)")
    add("--thorough", action="store_true", help="repeat and check every spelling, however far behind")
    add("--recall", action="store_true", help="take the engines that do not run from their latest records")


def wanted(parser: ArgumentParser, names: Collection[str], patterns: str) -> list[str]:
    """The names that match one of the patterns, or whose part before a slash does."""

    def matches(name: str, pattern: str) -> bool:
        return fnmatchcase(name, pattern) or fnmatchcase(name, f"{pattern}/*")

    for pattern in patterns.split(","):
        if not any(matches(name, pattern) for name in names):
            parser.error(f"nothing matches {pattern}; there are {', '.join(names)}")
    return [name for name in names if any(matches(name, pattern) for pattern in patterns.split(","))]
