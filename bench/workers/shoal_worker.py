"""Shoal. A spelling is pipeline text, run on `input` unless it starts with another table's name."""

from collections.abc import Iterable

import pyarrow as pa

import shoal
from bench.workers.session import Session


def buffers(columns: Iterable[pa.ChunkedArray]) -> dict[int, int]:
    """Sizes by address."""
    arrays = [chunk for column in columns for chunk in column.chunks]
    arrays += [array.dictionary for array in arrays if pa.types.is_dictionary(array.type)]
    return {buffer.address: buffer.size for array in arrays for buffer in array.buffers() if buffer}


class ShoalSession(Session):
    version = shoal.__version__

    def __init__(self) -> None:
        self.tables: dict[str, pa.Table] = {}
        self.main = shoal.Table({})
        self.others: dict[str, shoal.Table] = {}

    def add_table(self, name: str, table: pa.Table) -> None:
        self.tables[name] = table

    def drop(self) -> None:
        """A Table remembers its grouping, so every call gets fresh ones."""
        super().drop()
        self.others = {name: shoal.Table(table) for name, table in self.tables.items()}
        self.main = self.others.pop("input")

    def run(self, code: str) -> shoal.Table:
        start, _, rest = code.partition(" | ")
        if start in self.others:
            return self.others[start].query(rest, other=self.main)
        return self.main.query(code, **self.others)

    def new_column_bytes(self) -> dict[str, int]:
        shared = buffers(column for table in self.tables.values() for column in table.columns)
        answer = self.answer_as_arrow()
        return {
            name: sum(size for address, size in buffers([column]).items() if address not in shared)
            for name, column in zip(answer.column_names, answer.columns, strict=True)
        }


if __name__ == "__main__":
    ShoalSession().serve()
