"""One table serves several Python threads at once, and a forked child."""

import multiprocessing
import threading
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest

import shoal
from generate.large import large_table

PIPELINES = [
    "summarize(var(x), n())",
    "mutate(z = rank(y))",
    "filter(x > mean(x)) | summarize(median(x))",
    "sort(s) | head(1)",
    "join((input | summarize(m = max(x))), on = k)",
    "summarize(same(x))",
]


def outcome(table, pipeline):
    try:
        return pa.table(table.query(pipeline))
    except shoal.Error as error:
        return str(error)


def grouped(shape):
    return shoal.Table(large_table(shape)).query("group_by(k)")


@pytest.mark.parametrize("shape", ["ten", "sparse"])
def test_threads_that_race_to_group_one_table_get_their_own_results_and_errors(shape):
    table, start = grouped(shape), threading.Barrier(len(PIPELINES))

    def race(pipeline):
        start.wait()
        return [outcome(table, pipeline), outcome(table, pipeline)]

    with ThreadPoolExecutor(len(PIPELINES)) as pool:
        for pipeline, outcomes in zip(PIPELINES, pool.map(race, PIPELINES), strict=True):
            assert outcomes == [outcome(grouped(shape), pipeline)] * 2, pipeline


def test_explain_reports_only_its_own_thread():
    def explain(pipeline):
        return grouped("sparse").explain(pipeline)

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(explain, PIPELINES[:3])) == list(map(explain, PIPELINES[:3]))


@pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork:DeprecationWarning")
def test_a_forked_child_gets_the_same_results():
    table = grouped("sparse")
    wanted = [outcome(table, pipeline) for pipeline in PIPELINES]

    def repeat():
        shoal.set_threads(3)
        for subject in (table, grouped("sparse")):
            assert [outcome(subject, pipeline) for pipeline in PIPELINES] == wanted

    child = multiprocessing.get_context("fork").Process(target=repeat, daemon=True)
    child.start()
    child.join(timeout=120)
    assert child.exitcode == 0
    assert outcome(table, PIPELINES[0]) == wanted[0]


@pytest.mark.parametrize("count", [0, -1, 10**6])
def test_a_senseless_number_of_threads_is_refused(count):
    with pytest.raises(shoal.Error, match="number of threads"):
        shoal.set_threads(count)
