"""What several test files need."""

import signal

import pyarrow.parquet as pq
import pytest

from generate.pipelines import large_tables

# A shell starts background jobs with Ctrl-C ignored, which the programs that tests start would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    """A folder with the large tables as Parquet."""
    folder = tmp_path_factory.mktemp("tables")
    for name, table in large_tables().items():
        pq.write_table(table, folder / f"{name}.parquet", row_group_size=7000)
    return folder
