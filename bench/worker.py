"""Drives one engine's process with a line of JSON each way, and watches its memory through /proc."""

import json
import re
import subprocess
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bench import data
from bench.digest import Digest, Order, digest
from bench.engines import ROOT, Engine


class EngineError(Exception):
    """An engine refused a request, or died."""


class Worker:
    """Starts its process at the first `load`, and again at the first one after `close`."""

    def __init__(self, engine: Engine, folder: Path) -> None:
        self.engine = engine
        self.folder = folder
        self.version = ""
        self._process: subprocess.Popen[str] | None = None
        self._loaded: set[str] = set()

    def load(self, tables: list[str]) -> None:
        for name in tables:
            if name not in self._loaded:
                self._ask("load", name=name, path=f"{self.folder}/{name}.arrow")
                self._loaded.add(name)

    def call(self, code: str) -> float:
        """Drops the last answer, computes a new one, and returns the seconds that the latter took."""
        self._ask("drop")
        return float(self._ask("call", code=code))

    def first_call(self, code: str) -> tuple[float, int]:
        """Also returns how many bytes the process grew by at its peak."""
        self._ask("drop")
        self._ask("trim")
        process = Path(f"/proc/{self._running().pid}")
        (process / "clear_refs").write_text("5")  # resets the peak, see proc_pid_clear_refs(5)
        before = peak_bytes(process)
        seconds = float(self._ask("call", code=code))
        return seconds, peak_bytes(process) - before

    def new_column_bytes(self) -> dict[str, int]:
        """The size of each of the answer's columns, less the buffers that it shares with the input."""
        return dict(self._ask("new_column_bytes"))

    def digest(self, input_columns: Collection[str], order: Order) -> Digest:
        if self.engine.language in ("shoal", "polars", "duckdb"):
            return Digest(**self._ask("digest", input_columns=list(input_columns), order=order))
        with TemporaryDirectory() as folder:
            path = f"{folder}/answer.arrow"
            self._ask("save", path=path)
            return digest(data.read(path), input_columns, order)

    def close(self) -> None:
        if self._process:
            self._process.kill()
            with suppress(BrokenPipeError):
                self._process.communicate()
            self._process = None
            self._loaded.clear()

    def _running(self) -> subprocess.Popen[str]:
        if not self._process:
            pipe = subprocess.PIPE
            try:
                process = subprocess.Popen(self.engine.command, cwd=ROOT, stdin=pipe, stdout=pipe, text=True)
            except FileNotFoundError as error:
                raise EngineError(f"{error.filename} is missing; `make bench` installs it") from error
            self._process = process
            self.version = self._ask("start")
            return process
        return self._process

    def _ask(self, action: str, **arguments: object) -> Any:
        process = self._running()
        assert process.stdin
        assert process.stdout
        with suppress(BrokenPipeError):
            print(json.dumps({"action": action, "arguments": arguments}), file=process.stdin, flush=True)
        line = process.stdout.readline()
        if not line:
            status = process.wait()
            self.close()
            raise EngineError(f"the process ended with status {status}")
        reply = json.loads(line)
        if "error" in reply:
            raise EngineError(reply["error"])
        return reply["value"]


def peak_bytes(process: Path) -> int:
    (kibibytes,) = re.findall(r"VmHWM:\s*(\d+)", (process / "status").read_text())
    return int(kibibytes) * 1024
