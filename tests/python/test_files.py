"""Every format, in and out: what is written reads back the same, and appears whole or not at all."""

import datetime as dt
import gzip
import math
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import shoal

pytestmark = pytest.mark.filterwarnings("error")

AWKWARD = pa.table(
    {
        "text": ["", None, "NA", ' a "b",\r\nc;d\t'],
        "zip": ["0420", "1", None, "99999"],
        "whole": [-(2**63), 2**63 - 1, None, 0],
        "unsigned": pa.array([2**64 - 1, 0, 1, None], pa.uint64()),
        "float": [0.1 + 0.2, 5e-324, -math.inf, 1.7976931348623157e308],
        "round": [1.0, -0.0, 2.0**53 + 2, None],
        "flag": [True, False, None, True],
        "day": [dt.date(1, 1, 1), dt.date(9999, 12, 31), None, dt.date(2024, 2, 29)],
        "moment": pa.array([0, 1, None, -1], pa.timestamp("us")),
        'a "name", odd': pa.array([0, 1, None, 10**18], pa.timestamp("ns", "UTC")),
    }
)
NESTED = pa.table({"list": [[None, 1], [], None], "struct": [{"a": [None, "x"]}, None, {"a": None}]})


def round_trip(table, path, **options):
    shoal.Table(table).write(path, **options)
    return pa.table(shoal.read(path))


@pytest.mark.parametrize(
    "extension", ["csv", "tsv", "jsonl", "parquet", "arrow", "arrows", "csv.gz", "jsonl.zst", "CSV"]
)
def test_reads_back_what_it_wrote(tmp_path, extension):
    assert round_trip(AWKWARD, tmp_path / f"out.{extension}").equals(AWKWARD)


def test_reads_back_decimal_commas(tmp_path):
    assert round_trip(AWKWARD, tmp_path / "out.csv", delimiter=";", decimal=",").equals(AWKWARD)


@pytest.mark.parametrize("extension", ["jsonl", "parquet", "arrow"])
def test_reads_back_nested_values(tmp_path, extension):
    assert round_trip(NESTED, tmp_path / f"out.{extension}").to_pydict() == NESTED.to_pydict()


@pytest.mark.parametrize("extension", ["parquet", "arrow"])
def test_binary_formats_keep_types(tmp_path, extension):
    table = pa.table(
        {
            "level": pa.array(["b", "a"]).dictionary_encode(),
            "money": [Decimal("0.10"), None],
            "zoned": pa.array([0, 1], pa.timestamp("ms", "Europe/Berlin")),
            "wait": pa.array([1, 2], pa.duration("s")),
            "bytes": [b"\xff", b""],
        }
    )
    assert round_trip(table, tmp_path / f"out.{extension}").equals(table)


@pytest.mark.parametrize("names", [["Name:", "Value"], ["# id", "x"], ["a;b", "c;d"], ["\ufeffa", "b"]])
def test_no_header_is_taken_for_a_title(tmp_path, names):
    table = pa.table([["x", "y"], ["z", "w"]], names=names)
    assert round_trip(table, tmp_path / "out.csv").equals(table)


@pytest.mark.parametrize("format", ["csv", "jsonl", "parquet", "arrow", "arrows"])
def test_content_decides_without_an_extension(tmp_path, format):
    assert round_trip(AWKWARD, tmp_path / "out", format=format, compression="gzip").equals(AWKWARD)


@pytest.mark.parametrize("extension", ["csv", "parquet", "arrow"])
def test_may_replace_its_input_through_a_link(tmp_path, extension):
    path, link = tmp_path / f"data.{extension}", tmp_path / f"link.{extension}"
    shoal.Table(AWKWARD).write(path)
    path.chmod(0o600)
    link.symlink_to(path)
    assert round_trip(pa.table(shoal.read(link)).slice(0, 3), link).equals(AWKWARD.slice(0, 3))
    assert shoal.read(path).nrow == 3
    assert path.stat().st_mode & 0o777 == 0o600
    assert sorted(tmp_path.iterdir()) == [path, link]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "out.parquet"
    path.write_text("old")
    unwritable = pa.table({"x": pa.array([(1, 2, 3)], pa.month_day_nano_interval())})
    with pytest.raises(shoal.Error, match=r"Cannot write .*out\.parquet"):
        shoal.Table(unwritable).write(path)
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(("name", "message"), [("out.xlsx", "names no format"), ("no/out.csv", "No such")])
def test_bad_outputs(tmp_path, name, message):
    with pytest.raises(shoal.Error, match=message):
        shoal.Table(AWKWARD).write(tmp_path / name)


def test_a_glob_is_one_table_with_columns_matched_by_name(tmp_path):
    (tmp_path / "2.csv").write_text("zip;x\n0420;2.5\n")
    (tmp_path / "1.csv").write_text("x,zip\n1,1000\n")
    assert shoal.read(tmp_path / "*.csv").to_dict() == {"x": [1.0, 2.5], "zip": ["1000", "0420"]}


def test_a_directory_stands_for_its_files(tmp_path):
    (tmp_path / "b").mkdir()
    for value, name in enumerate(["a.csv", "b/a.csv", "c.csv", "_SUCCESS", ".c.csv.crc"]):
        (tmp_path / name).write_text(f"x\n{value}\n")
    assert shoal.read(tmp_path).to_dict() == {"x": [0, 1, 2]}
    (tmp_path / "b").rename(tmp_path / "year=2024")
    with pytest.raises(shoal.Error, match="year=2024 holds a column"):
        shoal.read(tmp_path)


def test_files_of_different_formats_are_one_table(tmp_path):
    (tmp_path / "a.csv").write_text("x\n1.5\n")
    pq.write_table(pa.table({"x": [2]}), tmp_path / "b.parquet")
    assert shoal.read([tmp_path / "a.csv", tmp_path / "b.parquet"]).to_dict() == {"x": [1.5, 2.0]}


def test_files_must_have_the_same_columns(tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n1,2\n")
    (tmp_path / "b.csv").write_text("x,z\n1,2\n")
    with pytest.raises(shoal.Error, match=r'b\.csv lacks the column "y"'):
        shoal.read(tmp_path / "*.csv")


@pytest.mark.parametrize(
    ("name", "message"),
    [("no.csv", "No such file"), ("*.csv", "No file matches"), ("", "no file in the directory")],
)
def test_missing_inputs(tmp_path, name, message):
    with pytest.raises(shoal.Error, match=message):
        shoal.read(tmp_path / name)


@pytest.mark.parametrize("extension", ["parquet", "arrow", "arrows", "jsonl", "csv.gz", "csv.zst"])
def test_a_truncated_file_is_an_error(tmp_path, extension):
    path = tmp_path / f"cut.{extension}"
    shoal.Table(AWKWARD).write(path)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(shoal.Error, match=path.name):
        shoal.read(path)


@pytest.mark.parametrize("compression", [None, "zstd"])
@pytest.mark.parametrize("new_writer", [pa.ipc.new_file, pa.ipc.new_stream])
def test_reads_some_columns_of_arrow_batches(tmp_path, new_writer, compression):
    options = pa.ipc.IpcWriteOptions(compression=compression)
    with new_writer(tmp_path / "a.arrow", AWKWARD.schema, options=options) as writer:
        writer.write_table(AWKWARD, max_chunksize=3)
    columns = ["day", "zip"]
    assert pa.table(shoal.read(tmp_path / "a.arrow", columns=columns)).equals(AWKWARD.select(columns))
    assert shoal.scan(tmp_path / "a.arrow").count().collect().to_dict() == {"n": [4]}


def test_reads_every_member_of_a_gzip_file(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"x\n1\n") + gzip.compress(b"2\n"))
    assert shoal.read(tmp_path / "a.csv.gz").to_dict() == {"x": [1, 2]}


def test_distant_times_from_spark_do_not_wrap(tmp_path):
    times = {"until": [dt.datetime.fromisoformat(day) for day in ["2024-01-01", "9999-12-31"]]}
    pq.write_table(pa.table(times), tmp_path / "a.parquet", use_deprecated_int96_timestamps=True)
    with pytest.warns(UserWarning, match="microseconds"):
        assert shoal.read(tmp_path / "a.parquet").to_dict() == times


def test_json_keeps_long_integers_or_warns(tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_text(f'{{"id": {10**25 + 1}, "mixed": 0.5}}\n{{"mixed": {2**53 + 1}}}\n')
    with pytest.warns(UserWarning, match='"mixed" .* rounded'):
        assert shoal.read(path).to_dict()["id"] == [10**25 + 1, None]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"a": 1}\n\n{"a": "x"}\n', "line 3: .* number to string"),
        ('{"a": 1}\n{"a": \n', "line 2: "),
        ('{"a": 1}\n{"a": 2},\n', "line 2: .* one object on each line"),
        ('[{"a": 1}]', "line 1: .* one object on each line"),
        ('{"a": ' + "[" * 100_000 + "]" * 100_000 + "}", "line 1: .* deeper than 500"),
    ],
    ids=["type", "cut", "comma", "array", "deep"],
)
def test_json_errors_name_the_line(tmp_path, content, message):
    (tmp_path / "a.jsonl").write_text(content)
    with pytest.raises(shoal.Error, match=rf"a\.jsonl, {message}"):
        shoal.read(tmp_path / "a.jsonl")
