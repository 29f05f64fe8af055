"""DuckDB. A spelling is SQL; `t` is the input table."""

import duckdb
import pyarrow as pa

from bench.workers.session import Session


class DuckDBSession(Session):
    version = duckdb.__version__

    def __init__(self) -> None:
        self.connection = duckdb.connect()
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
        self.connection.execute(f"CREATE TABLE {target} AS SELECT {', '.join(columns)} FROM source")
        self.connection.unregister("source")

    def run(self, code: str) -> pa.Table:
        # Measured on sorts, sums and joins: neither CREATE TABLE AS nor giving up insertion order is faster.
        return self.connection.sql(code).to_arrow_table()


if __name__ == "__main__":
    DuckDBSession().serve()
