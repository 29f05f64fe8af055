"""Pipelines on a real Dask cluster of two worker processes, on loopback."""

import os
import signal

import dask
import distributed
import numpy as np
import pyarrow as pa
import pytest

import shoal
from generate.chains import ORDER_VERBS, SUMMARY_VERBS, Chain
from generate.pipelines import LARGE_PIPELINES, assert_same_rows, scanned
from harness import Setting, check_against_reference
from shoal import _cluster

MEMORY = "6MB"


@pytest.fixture(scope="module")
def client():
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "3s"}),  # how long a killed worker is tried
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            protocol="tcp://",
            dashboard_address="127.0.0.1:0",
        ) as cluster,
        distributed.Client(cluster) as connected,
    ):
        yield connected


@pytest.fixture
def traffic(monkeypatch):
    """The bytes that the client sends as tasks and fetches as parcels, and how many tasks each stage has."""
    seen = {"sent": 0, "fetched": 0, "stages": []}
    run, fetch = _cluster.DaskScheduler.run, _cluster.DaskScheduler.fetch

    def counted_run(self, jobs):
        seen["sent"] += sum(len(task) for task, _ in jobs)
        seen["stages"].append(len(jobs))
        return run(self, jobs)

    def counted_fetch(self, parcel):
        array = fetch(self, parcel)
        seen["fetched"] += array.nbytes
        return array

    monkeypatch.setattr(_cluster.DaskScheduler, "run", counted_run)
    monkeypatch.setattr(_cluster.DaskScheduler, "fetch", counted_fetch)
    return seen


@pytest.mark.parametrize("pipeline", LARGE_PIPELINES)
def test_the_same_rows(client, files, pipeline):
    lazy = scanned(files, pipeline)
    assert_same_rows(lazy.collect(cluster=client, memory="2MB"), lazy.collect())


def test_random_pipelines(client):
    def make(random):
        return Chain(random).perhaps_grouped().then(*random.choices(ORDER_VERBS + SUMMARY_VERBS, k=2)).query()

    check_against_reference(make, share=0.15, settings=lambda *_: [Setting(memory=1, cluster=client)])


@pytest.mark.parametrize("name", ["out.parquet", "out.csv.gz", "out"])
def test_workers_write_their_own_parts_in_order(client, files, tmp_path, traffic, name):
    lazy = scanned(files, "group_by(k) | sort(x) | ungroup() | select(k = int(k), x, word)")
    lazy.write(tmp_path / name, cluster=client, memory=MEMORY)
    assert os.listdir(tmp_path) == [name]
    assert len(os.listdir(tmp_path / name)) > 1
    assert_same_rows(shoal.read(tmp_path / name), lazy.collect())
    assert traffic["fetched"] == 0
    assert traffic["sent"] < 100_000


def test_writing_replaces_earlier_parts_and_nothing_else(client, files, tmp_path):
    target = tmp_path / "out.parquet"
    scanned(files, "select(x)").write(target, cluster=client, memory="1MB")
    scanned(files, "head(3) | select(i)").write(target, cluster=client)
    with pytest.raises(shoal.Error, match="zero"):
        scanned(files, "select(z = 1 // i)").write(target, cluster=client, memory="1MB")
    assert (os.listdir(tmp_path), shoal.read(target).nrow) == (["out.parquet"], 3)
    (target / "notes.txt").write_text("mine")
    with pytest.raises(shoal.Error, match='holds "notes.txt", which would be lost'):
        scanned(files, "head(3)").write(target, cluster=client)
    assert (target / "notes.txt").read_text() == "mine"


def test_aggregates_combine_and_small_tables_are_broadcast(client, files):
    summary = scanned(files, "group_by(few) | summarize(var(x), first(word))").explain(
        cluster=client, memory="2MB"
    )
    assert "streamed in 1 sweep" in summary
    assert "buckets" not in summary
    assert "goes to every part" in scanned(files, "join((b | head(9)), on = k)").explain(
        cluster=client, memory="2MB"
    )


def test_what_cannot_be_distributed_says_so_before_any_work(client, files, traffic):
    applied = scanned(files, "group_by(k)").summarize(a=shoal.apply(np.ptp, shoal.col("x")))
    with pytest.raises(shoal.Error, match="summarize: apply cannot be distributed"):
        applied.collect(cluster=client)
    with pytest.raises(
        shoal.Error, match="mutate: This needs all rows on one worker and cannot be distributed"
    ):
        scanned(files, "sort(x) | mutate(z = cumsum(x))").collect(cluster=client, memory="1MB")
    with pytest.raises(shoal.Error, match='Did you mean "word"'):
        scanned(files, "sort(x) | count(wort)").collect(cluster=client)
    assert traffic["stages"] == []


def test_workers_settle_the_types_of_a_text_file(client, tmp_path):
    (tmp_path / "codes.csv").write_text("code\n" + "7\n" * 1_500_000 + "007\n")
    counts = shoal.scan(tmp_path / "codes.csv").count("code").collect(cluster=client, memory="8MB")
    assert counts.to_dict() == {"code": ["7", "007"], "n": [1_500_000, 1]}


def test_only_a_client_will_do():
    with pytest.raises(shoal.Error, match="must be a distributed.Client"):
        shoal.Table({"x": [1]}).lazy().collect(cluster="tcp://127.0.0.1:1")


def test_a_worker_killed_in_mid_run_changes_nothing(client, files, monkeypatch):
    lazy = scanned(files, "group_by(k) | mutate(z = x - mean(x), c = cumsum(x)) | join(b, on = k)")
    undisturbed = pa.table(lazy.collect(cluster=client, memory="2MB"))
    run, killed = _cluster.DaskScheduler.run, []

    def run_and_kill(self, jobs):
        parcels = [parcel for _, given in jobs for parcel in given]
        if parcels and not killed:
            distributed.wait(parcels)
            holder = client.who_has(parcels[:1])[parcels[0].key][0]
            killed.append(client.run(os.getpid, workers=[holder])[holder])
            os.kill(killed[0], signal.SIGKILL)
        return run(self, jobs)

    monkeypatch.setattr(_cluster.DaskScheduler, "run", run_and_kill)
    assert pa.table(lazy.collect(cluster=client, memory="2MB")).equals(undisturbed)
    assert killed
