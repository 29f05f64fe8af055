"""Reads the workloads from suites/*.toml, where every engine's spellings stand side by side."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from bench.digest import Order

SUITES = ("statistics", "order", "joins", "scalars", "ungrouped")


@dataclass(frozen=True)
class Workload:
    suite: str
    name: str
    data: str
    order: Order
    spellings: dict[str, list[str]]  # by language
    others: list[str]  # the tables that it needs beside the input
    like: str | None  # the workload that Shoal should run in the same time

    @property
    def words(self) -> set[str]:
        """Those of Shoal's pipeline, among them the columns that it names."""
        return set(re.findall(r"\w+", self.spellings["shoal"][0]))

    @property
    def tables(self) -> list[str]:
        return ["input", *self.others]

    def by(self, keys: list[str]) -> "Workload":
        """Fills in the keys, which spellings call KEYS, or NAMES where they need quotes."""
        bare, quoted = ", ".join(keys), ", ".join(map(repr, keys))
        spellings = {
            language: [code.replace("KEYS", bare).replace("NAMES", quoted) for code in codes]
            for language, codes in self.spellings.items()
        }
        return replace(self, spellings=spellings)


def load(suite: str) -> Iterator[Workload]:
    """A task that lists several data sets gives a workload for each, named `task/data`."""
    tasks = tomllib.loads((Path(__file__).parent / "suites" / f"{suite}.toml").read_text())
    for name, own in tasks.items():
        like = own.pop("like", None)
        task = (tasks[like] if like else {}) | own
        data_sets, order = as_list(task.pop("data")), task.pop("order", "any")
        others = as_list(task.pop("with", []))
        spellings = {language: as_list(code) for language, code in task.items()}
        for data in data_sets:
            full_name = name if len(data_sets) == 1 else f"{name}/{data}"
            yield Workload(suite, full_name, data, order, spellings, others, like)


def as_list(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value
