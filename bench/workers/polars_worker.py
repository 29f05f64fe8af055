"""Polars. A spelling is a Python expression that gives a LazyFrame; `t` is the input table."""

import sys
from typing import Any

import polars as pl
import pyarrow as pa

from bench.workers.session import Session


def to_series(name: str, column: pa.ChunkedArray) -> pl.Series:
    if not pa.types.is_dictionary(column.type):
        return pl.Series(name, column)
    # An Enum keeps its codes dense, where all Categorical columns would share one range.
    (chunk,) = column.chunks
    labels = pl.Series(name, chunk.dictionary)
    return labels.cast(pl.Enum(labels)).gather(pl.Series(chunk.indices))


class PolarsSession(Session):
    version = pl.__version__

    def __init__(self, engine: str) -> None:
        self.engine = engine
        self.names: dict[str, Any] = {"pl": pl, "col": pl.col}

    def add_table(self, name: str, table: pa.Table) -> None:
        frame = pl.DataFrame([to_series(column, table[column]) for column in table.column_names])
        self.names["t" if name == "input" else name] = frame.lazy()

    def run(self, code: str) -> object:
        return eval(f"({code})", self.names).collect(engine=self.engine)

    def answer_as_arrow(self) -> pa.Table:
        return self.answer.to_arrow()


if __name__ == "__main__":
    PolarsSession(sys.argv[1]).serve()
