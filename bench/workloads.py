"""Reads the workloads from suites/*.toml, where every engine's spellings stand side by side."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.digest import Order

SUITES = ("statistics", "order", "joins")


@dataclass(frozen=True)
class Workload:
    suite: str
    name: str
    data: str
    order: Order
    spellings: dict[str, list[str]]  # by language

    def reads(self, column: str) -> bool:
        """Whether Shoal's pipeline names the column."""
        return column in re.findall(r"\w+", self.spellings["shoal"][0])


def load(suite: str) -> Iterator[Workload]:
    """A task that lists several data sets gives a workload for each, named `task/data`."""
    tasks = tomllib.loads((Path(__file__).parent / "suites" / f"{suite}.toml").read_text())
    for name, own in tasks.items():
        base = tasks[own.pop("like")] if "like" in own else {}
        task = base | own
        data_sets, order = as_list(task.pop("data")), task.pop("order", "any")
        spellings = {language: as_list(code) for language, code in task.items()}
        for data in data_sets:
            yield Workload(suite, name if len(data_sets) == 1 else f"{name}/{data}", data, order, spellings)


def as_list(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value
