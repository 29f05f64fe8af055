"""What the Python workers share: the requests that they answer, and the clock."""

import ctypes
import json
import sys
from abc import ABC, abstractmethod
from dataclasses import asdict
from time import perf_counter
from typing import Any

import pyarrow as pa

from bench import data
from bench.digest import Order, digest


class Session(ABC):
    version: str
    answer: Any = None

    @abstractmethod
    def add_table(self, name: str, table: pa.Table) -> None:
        """Keeps a table in the engine's own layout."""

    @abstractmethod
    def run(self, code: str) -> object:
        """Returns a materialised answer."""

    def answer_as_arrow(self) -> pa.Table:
        return pa.table(self.answer)

    def start(self) -> str:
        return self.version

    def load(self, name: str, path: str) -> None:
        self.add_table(name, data.read(path))

    def call(self, code: str) -> float:
        start = perf_counter()
        self.answer = self.run(code)
        return perf_counter() - start

    def drop(self) -> None:
        self.answer = None

    def trim(self) -> None:
        """Hands free pages back to the system, so that the next call's memory shows."""
        pa.default_memory_pool().release_unused()
        ctypes.CDLL(None).malloc_trim(0)

    def digest(self, input_columns: list[str], order: Order) -> dict[str, Any]:
        return asdict(digest(self.answer_as_arrow(), input_columns, order))

    def serve(self) -> None:
        for line in sys.stdin:
            request = json.loads(line)
            try:
                reply = {"value": getattr(self, request["action"])(**request["arguments"])}
            except Exception as error:  # noqa: BLE001 (reported in the table, and the race goes on)
                reply = {"error": f"{type(error).__name__}: {error}"}
            print(json.dumps(reply), flush=True)
