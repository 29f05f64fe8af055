"""DuckDB. A spelling is SQL; `t` is the input table."""

from collections.abc import Iterator
from contextlib import contextmanager

import duckdb
import pyarrow as pa

from bench.engines import cores
from bench.workers.session import Session


class DuckDBSession(Session):
    version = duckdb.__version__

    def __init__(self) -> None:
        self.connection = duckdb.connect(config={"threads": cores()})
        self.connection.execute("SET enable_progress_bar = false")

    def add_table(self, name: str, table: pa.Table) -> None:
        columns = []
        for field in table.schema:
            if pa.types.is_dictionary(field.type):
                # Columns of one name have the same labels, and share a type so that joins compare codes.
                self.connection.register("labels", pa.table({"label": table[field.name].chunk(0).dictionary}))
                self.connection.execute(f"CREATE TYPE IF NOT EXISTS {field.name}_label AS ENUM (FROM labels)")
                columns.append(f"{field.name}::{field.name}_label AS {field.name}")
            else:
                columns.append(field.name)
        self.connection.register("source", table)
        target = "t" if name == "input" else name
        with self.keeping_order():
            self.connection.execute(f"CREATE TABLE {target} AS SELECT {', '.join(columns)} FROM source")
        self.connection.unregister("source")

    def run(self, code: str) -> object:
        # Measured on sorts, sums and joins: an Arrow result or CREATE TABLE AS takes up to 3x as long.
        return self.connection.sql(code).materialize()

    def answer_as_arrow(self) -> pa.Table:
        with self.keeping_order():
            return self.answer.to_arrow_table()

    @contextmanager
    def keeping_order(self) -> Iterator[None]:
        """Timed calls are free of row order; loading a table and reading an answer back are not."""
        self.connection.execute("SET preserve_insertion_order = true")
        yield
        self.connection.execute("SET preserve_insertion_order = false")


if __name__ == "__main__":
    DuckDBSession().serve()
