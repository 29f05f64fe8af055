"""Tables, and reading them from files."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import pyarrow as pa

from shoal import _native

Path = str | os.PathLike[str]


class Table:
    """An immutable table of Arrow columns, which may be grouped.

    It is made from a dict of columns, or from anything that offers an Arrow stream: a pyarrow, pandas,
    Polars or DuckDB table. Arrow columns are shared, not copied, on the way in and on the way out.
    """

    __slots__ = ("_table",)
    _table: _native.Table

    def __init__(self, data: object) -> None:
        self._table = _to_native(data)

    @property
    def nrow(self) -> int:
        return self._table.nrow

    @property
    def ncol(self) -> int:
        return len(self.columns)

    @property
    def columns(self) -> list[str]:
        return self._table.columns

    @property
    def group_keys(self) -> list[str]:
        """The columns that the table is grouped by."""
        return self._table.group_keys

    def query(self, pipeline: str, /, **tables: object) -> Table:
        """Runs a pipeline such as `group_by(g) | summarize(total = sum(x))`. Keywords name other tables."""
        return Table(self._table.query(_utf8(pipeline), _all_to_native(tables)))

    def explain(self, pipeline: str, /, **tables: object) -> str:
        """Runs a pipeline, and says for each verb which strategy it took and why."""
        return self._table.explain(_utf8(pipeline), _all_to_native(tables))

    def write(self, path: Path, **options: object) -> None:
        """Writes the format that the extension names. The file is replaced whole or not at all."""
        self._table.write(os.fspath(path), _settings(options))

    def to_dict(self) -> dict[str, list[Any]]:
        """The columns as lists of Python values."""
        columns: dict[str, list[Any]] = pa.table(self).to_pydict()
        return columns

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._table.to_stream()

    def __repr__(self) -> str:
        return self._table.to_text()


def read(paths: Path | Iterable[Path], **options: object) -> Table:
    """Reads CSV, TSV, Parquet, Arrow or JSON Lines. Several paths, or a glob, make one table."""
    each = [paths] if isinstance(paths, str | os.PathLike) else paths
    table, notes = _native.read([os.fspath(path) for path in each], _settings(options))
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return Table(table)


def _utf8(pipeline: str) -> bytes:
    """Lone surrogates pass, for the engine to refuse as it refuses any text that is not UTF-8."""
    return pipeline.encode(errors="surrogatepass")


def _to_native(data: Any) -> _native.Table:
    if isinstance(data, _native.Table):
        return data
    if isinstance(data, Table):
        return data._table
    if not isinstance(data, Mapping) and not hasattr(data, "__arrow_c_stream__"):
        raise _native.Error(
            f"A table is made from a dict of columns or an Arrow stream, not {type(data).__name__}."
        )
    try:
        capsule = (pa.table(dict(data)) if isinstance(data, Mapping) else data).__arrow_c_stream__()
    except (pa.ArrowException, TypeError, ValueError, OverflowError) as error:
        raise _native.Error(f"These columns do not make a table: {error}") from error
    return _native.Table.from_stream(capsule)


def _all_to_native(tables: Mapping[str, object]) -> dict[str, _native.Table]:
    return {name: _to_native(table) for name, table in tables.items()}


def _settings(options: Mapping[str, object]) -> list[tuple[str, str]]:
    """Options as the command line would give them: a list or a dict is one setting per item."""

    def items(value: object) -> Iterable[object]:
        if isinstance(value, Mapping):
            return [f"{key}={item}" for key, item in value.items()]
        return value if isinstance(value, list | tuple | set) else [] if value is None else [value]

    return [(name, str(item)) for name, value in options.items() for item in items(value)]
