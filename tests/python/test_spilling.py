"""Streaming and spilling. The random tests also run each of their pipelines in parts; see harness.py."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

import shoal
from generate.pipelines import LARGE_PIPELINES, assert_same_rows, scanned

SHOAL = Path(sys.executable).with_name("shoal")
SLOPE = "def slope(x, y) = sum((x - mean(x)) * (y - mean(y))) / sum((x - mean(x)) ** 2);"


def in_memory(files, pipeline):
    return shoal.read(files / "input.parquet").query(pipeline, b=shoal.read(files / "b.parquet"))


@pytest.mark.parametrize("pipeline", LARGE_PIPELINES)
def test_the_same_rows_under_a_limit(files, pipeline):
    result = scanned(files, pipeline).collect(memory="600kB")
    assert_same_rows(result, in_memory(files, pipeline))
    assert pa.table(scanned(files, pipeline).collect(memory="600kB")).equals(pa.table(result))


@pytest.mark.parametrize("extension", ["parquet", "arrow", "csv", "jsonl.gz"])
def test_writing_under_a_limit(files, tmp_path, extension):
    pipeline = "group_by(k) | sort(x) | select(i, x, word)"
    scanned(files, pipeline).write(tmp_path / f"spilled.{extension}", memory="600kB")
    in_memory(files, pipeline).write(tmp_path / f"whole.{extension}")
    assert_same_rows(*(shoal.read(tmp_path / f"{name}.{extension}") for name in ("spilled", "whole")))


@pytest.mark.parametrize(
    "pipeline",
    [
        "filter(x > 0.5) | mutate(z = x * y) | group_by(few) | summarize(sum(z), var(y), last(word))",
        f"{SLOPE} group_by(few) | summarize(slope(x, y))",
        f"{SLOPE} summarize(slope(x, y))",
        "group_by(few) | mutate(z = x - mean(x)) | filter(z == max(z))",
        "sort(x) | head(5)",
        "head(5)",
    ],
)
def test_what_streams_needs_no_disk(files, pipeline):
    result = scanned(files, pipeline).collect(memory="600kB", spill_directory=files / "missing")
    assert_same_rows(result, in_memory(files, pipeline))


def test_explain_says_what_streams_and_what_spills(files):
    assert "streamed in 1 sweep" in scanned(files, "count(few)").explain(memory="600kB")
    text = scanned(files, "group_by(k) | sort(x)").explain(memory="600kB")
    assert re.search(r"split by k into \d+ buckets", text)
    assert "spilled to disk" in text


def test_explain_names_each_verb_once(files):
    text = scanned(files, "group_by(k) | summarize(m = median(x)) | sort(m) | head(3)").explain(
        memory="600kB"
    )
    assert re.findall(r"^([\w -]+)\(", text, re.MULTILINE) == ["group_by", "summarize", "top-n sort"]
    assert "0 groups" not in text


def test_a_slice_of_text_views_counts_only_its_own_bytes():
    table = shoal.Table(
        {"k": np.arange(50_000) % 1000, "s": pa.array(["x" * 100] * 50_000, pa.string_view())}
    )
    text = table.lazy().query("group_by(k) | sort(s)").explain(memory="2MB")
    assert [float(size) < 7 for size in re.findall(r"([\d.]+) MB spilled", text)] == [True, True]


def skewed(rows=400_000):
    random = np.random.default_rng(1)
    keys = np.where(random.random(rows) < 0.7, 7, random.integers(0, rows // 10, rows))
    return shoal.Table({"k": keys, "x": random.random(rows), "y": random.random(rows)})


@pytest.mark.parametrize(
    "steps", ["summarize(slope(x, y), n())", "mutate(z = x - mean(x)) | filter(z > sd(z), skip_nulls = true)"]
)
def test_a_group_too_large_for_memory_streams_if_its_aggregates_merge(steps):
    pipeline = f"{SLOPE} group_by(k) | filter(y > 0) | {steps}"
    lazy = skewed().lazy().query(pipeline)
    assert "a large group is streamed" in lazy.explain(memory="3MB")
    assert_same_rows(lazy.collect(memory="3MB"), skewed().query(pipeline))


@pytest.mark.parametrize("steps", ["summarize(median(x))", "sort(x)", "mutate(cumsum(x))"])
def test_otherwise_it_fails_with_its_key(steps):
    rows = skewed().query("filter(k == 7)").nrow
    with pytest.raises(shoal.Error, match=f"The {rows:,} rows with k = 7 .* when memory is 3 MB"):
        skewed().lazy().query(f"group_by(k) | {steps}").collect(memory="3MB")


def test_an_ungrouped_table_is_one_group():
    with pytest.raises(shoal.Error, match="needs all rows in memory together"):
        skewed().lazy().query("mutate(rank(x))").collect(memory="3MB")


def test_a_heavy_key_may_be_on_the_left_of_a_join_but_not_on_the_right():
    table, lookup = skewed(), shoal.Table({"k": np.arange(200_000), "z": np.arange(200_000)})
    assert_same_rows(table.lazy().join(lookup, on="k").collect(memory="3MB"), table.join(lookup, on="k"))
    with pytest.raises(shoal.Error, match="rows with k = 7 .* in the right table"):
        lookup.lazy().join(table, on="k").collect(memory="3MB")


def test_a_join_that_multiplies_rows_is_made_in_batches(tmp_path):
    table = shoal.Table({"k": np.arange(2000) % 4, "x": np.arange(2000)})
    table.lazy().join(table, on="k").write(tmp_path / "pairs.arrow", memory="1MB")
    assert_same_rows(shoal.read(tmp_path / "pairs.arrow"), table.join(table, on="k"))
    assert pa.ipc.open_file(tmp_path / "pairs.arrow").num_record_batches > 10


def test_merged_aggregates_keep_their_digits():
    table = shoal.Table({"i": [2**62 + row % 3 for row in range(30)], "s": [2**62] * 15 + [-(2**62)] * 15})
    pipeline = "summarize(v = var(i), c = cor(i, i), total = sum(s), m = mean(s))"
    assert table.lazy().query(pipeline).collect(memory=1).to_dict() == {
        "v": [pytest.approx(20 / 29)],
        "c": [pytest.approx(1)],
        "total": [0],
        "m": [0],
    }


def test_apply_gets_whole_groups(files):
    def spread(table):
        return table.group_by("k").summarize(width=shoal.apply(np.ptp, shoal.col("x")))

    result = spread(shoal.scan(files / "input.parquet")).collect(memory="600kB")
    assert_same_rows(result, spread(shoal.read(files / "input.parquet")))


def test_a_type_that_changes_on_the_last_line_restarts_the_stream(tmp_path):
    path = tmp_path / "codes.csv"
    path.write_text("code,x\n" + "7,1\n" * 1_000_000 + "007,0.5\n")
    wanted = {"code": ["7", "007"], "total": [1_000_000, 0.5]}
    assert (
        shoal.scan(path).query("group_by(code) | summarize(total = sum(x))").collect(memory="2MB").to_dict()
        == wanted
    )
    assert shoal.scan(path).query("filter(starts_with(code, '0'))").collect(memory="2MB").nrow == 1
    assert shoal.scan(path).head(1).collect(memory="2MB").to_dict() == {"code": ["7"], "x": [1.0]}
    piped = subprocess.run([SHOAL, "select(x)", path, "--memory", "2MB"], capture_output=True, check=True)
    assert piped.stdout.count(b"\n") == 1_000_002


def test_errors_in_a_part_name_no_wrong_row():
    table = shoal.Table({"g": [1, 2] * 50, "x": [1] * 99 + [0]})
    with pytest.raises(shoal.Error, match="In group g = 2: ") as caught:
        table.lazy().query("group_by(g) | mutate(z = rank(x) // x)").collect(memory=1)
    assert "row" not in str(caught.value)


def python(script, *arguments):
    command = [sys.executable, "-c", textwrap.dedent(script), *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def open_files_in(folder, process="self"):
    found = []
    for link in Path(f"/proc/{process}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):  # closed since it was listed
            found += [link] if os.readlink(link).startswith(str(folder)) else []
    return found


def test_spill_files_are_private_and_gone_after_success_and_error(files, tmp_path):
    seen = []

    def look(x):
        if not seen:
            seen.append(
                ([link.stat().st_mode & 0o777 for link in open_files_in(tmp_path)], os.listdir(tmp_path))
            )
        return x[0]

    grouped = shoal.scan(files / "input.parquet").group_by("k")
    grouped.summarize(a=shoal.apply(look, shoal.col("x"))).collect(memory="600kB", spill_directory=tmp_path)
    modes, names = seen[0]
    assert (set(modes), names) == ({0o600}, [])
    with pytest.raises(shoal.Error, match="zero"):
        grouped.query("mutate(z = rank(x) // 0)").collect(memory="600kB", spill_directory=tmp_path)
    assert (open_files_in(tmp_path), os.listdir(tmp_path)) == ([], [])


def test_ctrl_c_stops_a_spilling_query_and_leaves_nothing(tmp_path):
    child = python(
        """
        import sys, time, numpy as np, shoal
        table = shoal.Table({"k": np.arange(2_000_000) % 1000}).lazy()
        try:
            print("started", flush=True)
            while True:
                table.query("sort(k) | sort(-k) | sort(k)").write(
                    sys.argv[1] + "/out.arrow", memory="2MB", spill_directory=sys.argv[1]
                )
        except KeyboardInterrupt:
            print("stopped", flush=True)
            time.sleep(60)
        """,
        tmp_path,
    )
    with child:
        try:
            assert child.stdout.readline() == "started\n"
            while len(open_files_in(tmp_path, child.pid)) < 2:
                assert child.poll() is None
            child.send_signal(signal.SIGINT)
            assert child.stdout.readline() == "stopped\n"
            assert open_files_in(tmp_path, child.pid) == []
            assert os.listdir(tmp_path) in ([], ["out.arrow"])  # a round may have ended before the signal
        finally:
            child.kill()


def test_a_full_disk_is_a_clear_error_and_the_output_stays(files, tmp_path):
    (tmp_path / "out.csv").write_text("before")
    child = python(
        """
        import resource, signal, sys, shoal
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))
        rows = shoal.scan(sys.argv[1]).sort("x")
        rows.write(sys.argv[2] + "/out.csv", memory="600kB", spill_directory=sys.argv[2])
        """,
        files / "input.parquet",
        tmp_path,
    )
    assert f'shoal.Error: Cannot spill to "{tmp_path}": File too large. Make room' in child.communicate()[1]
    assert [path.read_text() for path in tmp_path.iterdir()] == ["before"]


@pytest.mark.parametrize("size", [" ", "lots", "-1GB", "2XB", "0", "1e30"])
def test_a_bad_limit_is_refused(size):
    with pytest.raises(shoal.Error, match="is not a size"):
        skewed(10).lazy().collect(memory=size)
