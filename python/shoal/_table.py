"""Tables: eager, lazy, and changed in place."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Generic, NoReturn, Self, TypeVar

from shoal import _native
from shoal._catalog import Entry, Role
from shoal._cluster import DaskScheduler
from shoal._errors import UnknownNameError, python_advice, unknown_verb
from shoal._expr import col, to_expr
from shoal._generated import Verbs
from shoal._native import Error
from shoal._options import to_path, to_paths, to_settings

if TYPE_CHECKING:
    import numpy.typing as npt
    import pandas as pd
    import polars as pl
    import pyarrow as pa

    from shoal._types import Data, OtherTable, Path, Paths, Scalar
    from shoal._wrapping import Keywords, Positional

Result = TypeVar("Result")
Native = TypeVar("Native", _native.Table, _native.LazyTable)


class _Queryable(Verbs[Result], Generic[Result, Native]):
    """What has the verbs. A subclass says what becomes of their results."""

    __slots__ = ()
    _table: Native

    def _give(self, table: Native) -> Result:
        raise NotImplementedError

    def query(self, pipeline: str, /, **tables: OtherTable) -> Result:
        """Runs a pipeline such as `group_by(g) | summarize(total = sum(x))`. Keywords name other tables."""
        if not isinstance(pipeline, str):
            raise Error("query takes a pipeline as text. For a condition, use filter.")
        others = {name: _to_native(table).lazy() for name, table in tables.items()}
        # Lone surrogates pass, for the engine to refuse as it refuses any text that is not UTF-8.
        return self._give(self._table.query(pipeline.encode(errors="surrogatepass"), others))

    def _call(self, verb: Entry, positional: Positional, keywords: Keywords) -> Result:
        given = verb.with_roles(positional, keywords)
        arguments = [(keyword, self._argument(value, role)) for keyword, role, value in given]
        try:
            return self._give(self._table.apply(verb.name, arguments))
        except Error as error:
            if advice := python_advice(str(error), given):
                error.args = (f"{error}\n{advice}",)
            raise

    def _argument(self, value: object, role: Role) -> _native.Expr:
        if role is Role.TABLE:
            return _to_native(value).as_argument()
        if role is Role.MATCH and isinstance(value, list | tuple):
            return _native.list_of([self._argument(item, role) for item in value])
        if role is Role.MATCH and isinstance(value, str) and not set(value).isdisjoint("<=>"):
            role = Role.NAME if value in self._table.without_rows().columns() else Role.CONDITION
        return to_expr(value, role)._node

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> NoReturn:
            if isinstance(self, LazyTable) and name in dir(Table) and not name.startswith("_"):
                raise UnknownNameError(f"A lazy table has no {name}. Call collect() first.")
            if isinstance(self, Table) and name == "collect":
                raise UnknownNameError(
                    "A Table's verbs have run already. To put them off, start with lazy()."
                )
            if isinstance(self, Table) and name != "_table" and name in self.columns:
                raise UnknownNameError(
                    f"Write col({name!r}) in an expression, or t[{name!r}] for the values."
                )
            raise unknown_verb(name)


class _Described(_Queryable[Result, Native]):
    __slots__ = ()

    @property
    def ncol(self) -> int:
        return len(self.columns)

    @property
    def columns(self) -> list[str]:
        return self._table.without_rows().columns()

    @property
    def schema(self) -> pa.Schema:
        """The columns' names and Arrow types."""
        import pyarrow as pa

        return pa.RecordBatchReader.from_stream(self._table.without_rows()).schema

    @property
    def group_keys(self) -> list[str]:
        """The columns that the table is grouped by."""
        return self._table.group_keys()

    def lazy(self) -> LazyTable:
        """A view with the same verbs, which are planned together and run at `collect` or `write`."""
        return LazyTable(self._table.lazy())

    def write(
        self,
        path: Path,
        *,
        memory: str | int | None = None,
        spill_directory: Path | None = None,
        cluster: object = None,
        **options: object,
    ) -> None:
        """Writes the format that the extension names. The file is replaced whole or not at all."""
        run = _run_options(memory, spill_directory, cluster)
        self._table.lazy().write(to_path(path), to_settings(options), run)

    def __copy__(self) -> Self:
        return type(self)(self._table)  # type: ignore[call-arg]

    def __deepcopy__(self, memo: object) -> Self:
        return self.__copy__()


class Table(_Described["Table", _native.Table]):
    """Arrow columns, which may be grouped. Each verb runs at once and gives a new table.

    It is made from a dict of columns, a list of dicts, a 2-D or structured NumPy array, a pandas, Polars or
    DuckDB table, or any Arrow stream. Memory is shared where the layout allows, so do not write to an array
    that a table was made from. `columns` gives the columns other names.
    """

    __slots__ = ("__weakref__", "_groups", "_table")
    __module__ = "shoal"

    def __init__(self, data: Data, columns: Sequence[str] | None = None) -> None:
        self._table = data if columns is None and type(data) is _native.Table else _imported(data, columns)
        self._groups: tuple[_native.Table, _native.TableGroups] | None = None

    def _give(self, table: _native.Table) -> Table:
        return Table(table)

    @property
    def nrow(self) -> int:
        return self._table.nrow()

    @property
    def columns(self) -> list[str]:
        return self._table.columns()

    @property
    def shape(self) -> tuple[int, int]:
        return self.nrow, self.ncol

    @property
    def inplace(self) -> InPlace:
        """The same verbs, but they change this table, wholly or not at all, and no other."""
        return InPlace(self)

    def groups(self) -> Groups:
        """Each group's key, as a tuple, and its rows, as an ungrouped table. They come in group order."""
        return Groups(self._found_groups())

    def group(self, *key: Scalar) -> Table:
        """The rows of the group with these values in its keys, as an ungrouped table."""
        return Table(self._found_groups().find([to_expr(value)._node for value in key]))

    def _found_groups(self) -> _native.TableGroups:
        table, known = self._table, self._groups
        if known is None or known[0] is not table:
            known = self._groups = table, table.groups()
        return known[1]

    def explain(self, pipeline: str, /, **tables: OtherTable) -> str:
        """Runs a pipeline, and says for each verb which strategy it took and why."""
        return self.lazy().query(pipeline, **tables).explain()

    def to_arrow(self) -> pa.Table:
        """The same columns, not copies, without the grouping."""
        import pyarrow as pa

        return pa.RecordBatchReader.from_stream(self._table).read_all()

    def to_dict(self) -> dict[str, list[Any]]:
        """The columns as lists of Python values."""
        from shoal._inputs import converting

        with converting("These values have no form in Python"):
            columns: dict[str, list[Any]] = self.to_arrow().to_pydict()
        return columns

    def to_numpy(self, *, structured: bool = False) -> npt.NDArray[Any]:
        """A 2-D array of a type that holds every column, or a structured array. Numeric nulls become NaN."""
        from shoal._inputs import converting
        from shoal._outputs import to_numpy

        with converting("These columns do not make an array"):
            return to_numpy(self._table, structured)

    def to_pandas(self) -> pd.DataFrame:
        """A copy, in which integers and booleans with nulls get pandas' nullable types."""
        from shoal._inputs import converting
        from shoal._outputs import to_pandas

        with converting("These columns do not make a pandas frame"):
            return to_pandas(self._table)

    def to_polars(self) -> pl.DataFrame:
        """A Polars frame, which shares the columns whose layout it has."""
        from shoal._inputs import converting

        with converting("These columns do not make a Polars frame"):
            import polars as pl

            return pl.DataFrame(self._table)

    def to_text(self, max_rows: int = 20, width: int = 100) -> str:
        """The table as it prints: the first and last rows, and the columns that fit."""
        return self._table.to_text(max_rows, width)

    def to_html(self, max_rows: int = 20, width: int = 600) -> str:
        """The table as a notebook shows it. `width` is in characters, as for `to_text`."""
        return self._table.to_html(max_rows, width)

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return self.to_html()

    def __len__(self) -> int:
        return self.nrow

    def __contains__(self, name: object) -> bool:
        return name in self.columns

    def __iter__(self) -> NoReturn:
        raise Error("A table cannot be looped over. Use columns, groups() or to_dict().")

    def __getitem__(self, name: str) -> pa.ChunkedArray:
        """A column's values, without a copy."""
        if not isinstance(name, str):
            raise Error(
                "Brackets take one column's name. For rows use filter or slice, and for columns select."
            )
        alone = self._table.apply("ungroup", []).apply("select", [("", col(name)._node)])
        return Table(alone).to_arrow().column(0)

    def __setitem__(self, name: str, values: object) -> NoReturn:
        raise Error("A column cannot be assigned. Use mutate, or inplace.mutate.")

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._table.__arrow_c_stream__()

    def __array__(self, dtype: npt.DTypeLike | None = None, copy: bool | None = None) -> npt.NDArray[Any]:
        import numpy as np

        return np.array(self.to_numpy(), dtype, copy=copy)

    def __reduce__(self) -> tuple[Any, ...]:
        from shoal._inputs import converting
        from shoal._outputs import to_bytes

        with converting("This table cannot be pickled"):
            return _unpickle, (to_bytes(self._table.without_hidden_values()), self.group_keys)


def _imported(data: object, columns: Sequence[str] | None) -> _native.Table:
    if isinstance(data, LazyTable):
        raise Error("This is a lazy table. Call its collect().")
    if isinstance(data, Table) and columns is None:
        return data._table

    from shoal._inputs import to_table

    return to_table(data, columns)


def _unpickle(stream: pa.Buffer, group_keys: list[str]) -> Table:
    import pyarrow as pa

    table = Table(pa.ipc.open_stream(stream).read_all())
    return table.group_by(group_keys) if group_keys else table


class InPlace(_Queryable[None, _native.Table]):
    """A table's verbs, which put their result in its place and return nothing."""

    __slots__ = ("_owner",)

    def __init__(self, owner: Table) -> None:
        self._owner = owner

    @property
    def _table(self) -> _native.Table:  # type: ignore[override]
        return self._owner._table

    def _give(self, table: _native.Table) -> None:
        self._owner._table, self._owner._groups = table, None


class Groups:
    """A table's groups as pairs of a key and a table. Each table is made when the loop reaches it."""

    __slots__ = ("_groups",)

    def __init__(self, groups: _native.TableGroups) -> None:
        self._groups = groups

    def __len__(self) -> int:
        return len(self._groups)

    def __repr__(self) -> str:
        return f"The groups with these keys: {Table(self._groups.keys())}"

    def __iter__(self) -> Iterator[tuple[tuple[Any, ...], Table]]:
        keys = Table(self._groups.keys()).to_dict().values()
        for position in range(len(self)):
            yield tuple(values[position] for values in keys), Table(self._groups.at(position))


class LazyTable(_Described["LazyTable", _native.LazyTable]):
    """A table or files, and verbs that have not run yet. It comes from `Table.lazy` or `scan`."""

    __slots__ = ("_table",)
    __module__ = "shoal"

    def __init__(self, table: _native.LazyTable) -> None:
        self._table = table

    def _give(self, table: _native.LazyTable) -> LazyTable:
        return LazyTable(table)

    def collect(
        self, *, memory: str | int | None = None, spill_directory: Path | None = None, cluster: object = None
    ) -> Table:
        """Runs the verbs. Past `memory`, such as "2GB", work spills to disk. `cluster` is a Dask client."""
        return Table(self._table.collect(_run_options(memory, spill_directory, cluster)))

    def explain(
        self, *, memory: str | int | None = None, spill_directory: Path | None = None, cluster: object = None
    ) -> str:
        """Runs the verbs, and gives the plan with the strategy that each took and why."""
        return self._table.explain(_run_options(memory, spill_directory, cluster))

    def __repr__(self) -> str:
        empty = Table(self._table.without_rows())
        keys = self.group_keys
        heading = (empty.group_by(keys) if keys else empty).to_text()
        return heading.replace("0 rows", "A lazy table", 1)

    def __reduce__(self) -> NoReturn:
        raise Error("A lazy table cannot be pickled. Call collect() first.")


def read(paths: Paths, **options: object) -> Table:
    """Reads CSV, TSV, Parquet, Arrow or JSON Lines. Several paths, or a glob, make one table."""
    return Table(_native.read(to_paths(paths), to_settings(options)))


def scan(paths: Paths, **options: object) -> LazyTable:
    """Like `read`, but lazy: the files are streamed, so they need not fit in memory."""
    return LazyTable(_native.scan(to_paths(paths), to_settings(options)))


def _to_native(data: Any) -> _native.Table | _native.LazyTable:
    return (data if isinstance(data, Table | LazyTable) else Table(data))._table


def _run_options(
    memory: str | int | None, spill_directory: Path | None, cluster: object
) -> _native.RunOptions:
    scheduler = None if cluster is None else DaskScheduler(cluster)
    if memory is None and scheduler:
        memory = scheduler.memory
    options = _native.RunOptions("" if memory is None else str(memory), to_path(spill_directory or ""))
    if scheduler:
        _native.Cluster(scheduler).serve(options)
    return options
