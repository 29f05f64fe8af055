"""Runs the engine's tasks on Dask. The engine decides what runs and moves; Dask schedules and retries."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from shoal import _native
from shoal._native import Error

# What a task gives: its report, and its parcels as arrays of bytes.
Result = tuple[bytes, list[Any]]


class DaskScheduler:
    """What the engine's `Cluster` asks of a `distributed.Client`."""

    def __init__(self, client: Any) -> None:
        if not hasattr(client, "scheduler_info"):
            raise Error(f"cluster must be a distributed.Client, not {type(client).__name__}.")
        if client.status != "running":
            raise Error(f"The cluster's client is {client.status}.")
        self._client = client
        workers = client.scheduler_info(n_workers=-1)["workers"].values()
        self.width: int = sum(worker["nthreads"] for worker in workers)
        # Half of a worker's memory is left for the parcels that Dask holds.
        shares = [
            worker["memory_limit"] // (2 * worker["nthreads"]) for worker in workers if worker["memory_limit"]
        ]
        self.memory: int | None = min(shares, default=None)

    def run(self, jobs: Sequence[tuple[bytes, list[Any]]]) -> list[tuple[bytes, list[Any]]]:
        """Waits for each job's report. Its parcels stay on the workers, each a future of its own."""
        submit = self._client.submit
        results = [submit(shoal_task, task, *parcels, pure=False) for task, parcels in jobs]
        reports = self._gather([submit(shoal_report, result) for result in results], results)
        return [
            (report, self._client.map(shoal_parcel, [result] * count, range(count), priority=1))
            for result, (report, count) in zip(results, reports, strict=True)
        ]

    def fetch(self, parcel: Any) -> Any:
        return self._gather([parcel], [])[0]

    def _gather(self, futures: list[Any], causes: list[Any]) -> list[Any]:
        try:
            return list(self._client.gather(futures))
        except BaseException as error:
            self._client.cancel(futures + causes)
            if isinstance(error, KeyboardInterrupt | SystemExit):
                raise
            raise Error(f"The cluster could not finish the work: {error!r}") from error


# Dask's dashboard shows these names.


def shoal_task(task: bytes, *parcels: Any) -> Result:
    from distributed import get_worker

    # Workers that share a machine would otherwise each use all of its cores.
    threads = get_worker().state.nthreads
    if "SHOAL_THREADS" not in os.environ and _native.threads() != threads:
        _native.set_threads(threads)
    return _native.run_task(task, parcels)


def shoal_report(result: Result) -> tuple[bytes, int]:
    return result[0], len(result[1])


def shoal_parcel(result: Result, index: int) -> Any:
    return result[1][index]
