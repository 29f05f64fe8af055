"""Parquet in the ways that other programs write it, against pyarrow's reading."""

import contextlib
import datetime as dt
import struct

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import shoal

ROWS = 3000


def varied_table(null_share, rows=ROWS):
    random = np.random.default_rng(1)

    def column(values, type):
        return pa.array(values, mask=random.random(rows) < null_share).cast(type)

    def texts(longest, distinct):
        pool = [f"{entry}é".ljust(random.integers(longest), "x")[entry % 2 :] for entry in range(distinct)]
        return [pool[entry] for entry in random.integers(distinct, size=rows)]

    return pa.table(
        {
            "constant": column(np.zeros(rows, np.int32), pa.int32()),
            "runs": column(np.arange(rows) // 50, pa.int64()),
            "unsigned": column(random.integers(2**32, size=rows), pa.uint32()),
            "narrow": column(random.integers(-100, 100, rows), pa.int8()),
            "single": column(random.random(rows, np.float32), pa.float32()),
            "double": column(random.random(rows), pa.float64()),
            "day": column(random.integers(9999, size=rows, dtype=np.int32), pa.date32()),
            "moment": column(random.integers(2**40, size=rows), pa.timestamp("ms", "UTC")),
            "wait": column(random.integers(2**40, size=rows), pa.duration("s")),
            "empty": column([""] * rows, pa.string()),
            "short": column(texts(12, 5), pa.string()),
            "middle": column(texts(30, 300), pa.large_string()),
            "long": column(texts(90, 2000), pa.binary()),
            "coded": column(texts(12, 500), pa.string()).dictionary_encode(),
        }
    )


WAYS = {
    "usual": {},
    "plain": {"use_dictionary": False, "compression": "none"},
    "tiny pages": {"data_page_size": 100, "write_batch_size": 37, "row_group_size": 1100},
    "version 2": {"data_page_version": "2.0", "data_page_size": 500, "compression": "zstd"},
    "dictionary overflows": {"dictionary_pagesize_limit": 500, "write_batch_size": 50},
    "deltas": {
        "use_dictionary": False,
        "column_encoding": {"runs": "DELTA_BINARY_PACKED", "long": "DELTA_BYTE_ARRAY"},
    },
}


@pytest.mark.parametrize("null_share", [0, 0.001, 0.5, 1])
@pytest.mark.parametrize("way", WAYS)
def test_reads_what_pyarrow_does(tmp_path, way, null_share):
    pq.write_table(varied_table(null_share), tmp_path / "a.parquet", **WAYS[way])
    ours = pa.table(shoal.read(tmp_path / "a.parquet"))
    ours.validate(full=True)
    assert ours.equals(pq.read_table(tmp_path / "a.parquet"))


def test_reads_columns_that_cannot_be_null(tmp_path):
    table = varied_table(0)
    pq.write_table(
        table.cast(pa.schema(f.with_nullable(False) for f in table.schema)), tmp_path / "a.parquet"
    )
    assert pa.table(shoal.read(tmp_path / "a.parquet")).columns == table.columns


@pytest.mark.parametrize("null_share", [0, 0.5])
def test_pyarrow_reads_what_is_written(tmp_path, null_share):
    table = varied_table(null_share)
    shoal.Table(table).write(tmp_path / "a.parquet")
    assert pq.read_table(tmp_path / "a.parquet").equals(table)


def test_row_groups_have_the_right_statistics(tmp_path):
    random = np.random.default_rng(1)
    rows = 600_000
    floats = np.where(random.random(rows) < 0.01, np.nan, random.normal(size=rows))
    table = pa.table(
        {"whole": random.integers(-(2**62), 2**62, rows), "float": floats, "few": np.arange(rows) % 7}
    )
    shoal.Table(pa.concat_tables([table[:1001], table[1001:]])).write(tmp_path / "a.parquet")
    file = pq.ParquetFile(tmp_path / "a.parquet")
    assert file.num_row_groups > 1
    for index, name in enumerate(table.column_names):
        np.testing.assert_array_equal(file.read([name])[0], table[name])
        for group in range(file.num_row_groups):
            values = file.read_row_group(group, [name])[0].to_numpy()
            chunk = file.metadata.row_group(group).column(index)
            assert (chunk.statistics.min, chunk.statistics.max) == (np.nanmin(values), np.nanmax(values))
            assert chunk.statistics.null_count == 0
            assert chunk.has_dictionary_page == (name == "few")


def test_a_damaged_file_is_an_error_or_a_sound_table(tmp_path):
    path = tmp_path / "a.parquet"
    pq.write_table(varied_table(0.2, 50).drop(["short", "middle", "coded"]), path, compression="none")
    original = path.read_bytes()
    pages = len(original) - pq.read_metadata(path).serialized_size - 8
    random = np.random.default_rng(1)
    for _ in range(300):
        damaged = bytearray(original)
        damaged[random.integers(4, pages)] = random.integers(256)
        path.write_bytes(damaged)
        with contextlib.suppress(shoal.Error):
            assert pa.table(shoal.read(path)).validate(full=True) is None


def spark_file(path, julian_day, nanoseconds):
    times = pa.table({"t": [dt.datetime.fromisoformat("1970-01-01")]})
    pq.write_table(times, path, use_deprecated_int96_timestamps=True, compression="none", store_schema=False)
    epoch = struct.pack("<qi", 0, 2_440_588)
    path.write_bytes(path.read_bytes().replace(epoch, struct.pack("<qi", nanoseconds, julian_day)))
    return path


def test_a_time_that_wrapped_in_spark_reads_as_spark_meant_it(tmp_path):
    microseconds, day = 9_089_380_393_200_000_000, 86_400_000_000
    days, rest = divmod(2**64 - (microseconds + 2_440_588 * day), day)
    with pytest.warns(UserWarning, match="microseconds"):
        table = shoal.read(spark_file(tmp_path / "a.parquet", -days, -rest * 1000))
    assert pa.table(table)["t"][0].value == microseconds


def test_a_time_beyond_microseconds_is_an_error(tmp_path):
    with pytest.raises(shoal.Error, match="too far"):
        shoal.read(spark_file(tmp_path / "a.parquet", 2**30, 0))
