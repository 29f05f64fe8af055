"""Importing, interrupts, threads and fork."""

import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import shoal


def run(program):
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout.strip()


def test_files_and_expressions_need_no_other_library(tmp_path):
    (tmp_path / "a.csv").write_text("x\n1\n")
    program = f"""
import sys, shoal
repr(shoal.read({str(tmp_path / "a.csv")!r}).mutate(y=shoal.col("x").mean() + 1))
print({{"numpy", "pandas", "pyarrow"}} & sys.modules.keys())
"""
    assert run(program) == "set()"


@pytest.mark.parametrize("work", ["table.query(endless)", "table.lazy().query(endless).collect()"])
def test_ctrl_c_stops_the_work_and_leaves_the_table_usable(work):
    # The thread that sends the signal also shows that the lock is released. The work would take many minutes.
    program = f"""
import os, signal, threading, numpy as np, shoal
signal.signal(signal.SIGINT, signal.default_int_handler)
table = shoal.Table({{"x": np.arange(2e6)}})
endless = " | ".join(["mutate(x = sin(x * 1000) + median(x)) | sort(x)"] * 5000)
threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    {work}
except KeyboardInterrupt:
    print(table.count()["n"][0])
"""
    assert run(program) == "2000000"


def test_a_function_may_outlive_the_interpreter():
    assert run("import shoal; kept = shoal.apply(lambda x: kept, 'x'); print(kept)") == "apply(<lambda>, x)"


def totals(table):
    return table.summarize(traced=np.sum(shoal.col("x")), called=shoal.apply(np.sum, "x"))


def grouped():
    return shoal.Table({"g": np.arange(200_000) % 100, "x": np.arange(200_000)}).group_by("g")


def test_threads_share_a_table():
    table = grouped()
    with ThreadPoolExecutor(4) as threads:
        results = [each.to_dict() for each in threads.map(totals, [table] * 8)]
    assert results == [totals(table).to_dict()] * 8


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_worker_takes_and_returns_tables():
    table = grouped()
    expected = totals(table).to_dict()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(totals, (table,)).get(120).to_dict() == expected
