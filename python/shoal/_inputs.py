"""Other libraries' tables, columns and scalars, brought in as Arrow."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from shoal import _native
from shoal._errors import misplaced_type
from shoal._native import Error

_TEXT_TYPES = (pa.string(), pa.large_string(), pa.string_view())


@contextmanager
def converting(complaint: str) -> Iterator[None]:
    """Other libraries refuse data with exceptions of every kind."""
    try:
        yield
    except Error:
        raise
    except Exception as error:
        raise Error(f"{complaint}: {error}") from error


def is_from(library: str, kind: str, value: object) -> bool:
    """Like isinstance, without importing a library that the program does not use."""
    return library in sys.modules and isinstance(value, getattr(sys.modules[library], kind))


def to_table(data: Any, names: Sequence[str] | None = None) -> _native.Table:
    with converting("These columns do not make a table"):
        source = _to_stream_source(data)
        if names is not None:
            source = pa.table(source).rename_columns(list(names))
        return _native.Table.from_stream(source.__arrow_c_stream__())


def _to_stream_source(data: Any) -> Any:
    if isinstance(data, Mapping):
        return pa.table([_named_column(*item) for item in data.items()], names=list(map(str, data)))
    if is_from("pandas", "Series", data):
        return _from_pandas(data.to_frame("value" if data.name is None else data.name))
    if is_from("pandas", "DataFrame", data):
        return _from_pandas(data)
    if is_from("numpy", "ndarray", data) and data.ndim == 1 and data.dtype.names:
        return _to_stream_source({name: data[name] for name in data.dtype.names})
    if is_from("numpy", "ndarray", data) and data.ndim == 2:
        return _to_stream_source({f"column_{index}": values for index, values in enumerate(data.T, 1)})
    if isinstance(data, list | tuple) and all(isinstance(row, Mapping) for row in data):
        names = dict.fromkeys(name for row in data for name in row)
        return _to_stream_source({name: [row.get(name) for row in data] for name in names})
    if hasattr(data, "__arrow_c_stream__"):
        return data
    raise Error(
        "A table is made from a dict of columns, a list of dicts, a data frame, an Arrow stream, or a 2-D or "
        f"structured array, not {type(data).__name__}."
    )


def _from_pandas(frame: Any) -> pa.Table:
    names = [str(name) for name in frame.columns]
    columns = [_named_column(name, values) for name, values in frame.items()]
    index = frame.index
    only_counts_rows = index.names == [None] and index.equals(sys.modules["pandas"].RangeIndex(len(index)))
    for level in reversed(range(0 if only_counts_rows else index.nlevels)):
        unnamed = "index" if index.nlevels == 1 else f"level_{level}"
        name = unnamed if index.names[level] is None else str(index.names[level])
        values = _named_column(name, index.get_level_values(level))
        if name in names and pa.chunked_array(columns[names.index(name)]).equals(pa.chunked_array(values)):
            continue
        while name in names:
            name += "_index"
        names.insert(0, name)
        columns.insert(0, values)
    return pa.Table.from_arrays(columns, names=names)


def _named_column(name: object, values: object) -> pa.ChunkedArray:
    with converting(f'These columns do not make a table. In "{name}"'):
        return to_column(values)


def to_column(values: Any) -> pa.ChunkedArray:
    if isinstance(values, str | bytes | Mapping):
        raise TypeError(f"a column is a sequence of values, not {type(values).__name__}")
    if hasattr(values, "__arrow_c_stream__") and not is_from("pandas", "Series", values):
        return pa.chunked_array(values)
    if is_from("pandas", "IntervalIndex", getattr(getattr(values, "dtype", None), "categories", None)):
        # Bins become labels, as those of Shoal's own cut are. Arrow's intervals cannot be keys, or be stored.
        values = sys.modules["pandas"].Categorical(values).rename_categories(str)
    if isinstance(values, Iterator):
        values = list(values)
    if isinstance(values, list | tuple):
        first: Any = next((value for value in values if value is not None), None)
        if is_from("numpy", "generic", first) and first.dtype.kind in "mM":
            values = sys.modules["numpy"].array(values, first.dtype.kind)
    array = pa.array(_with_arrow_dtype(values) if is_from("numpy", "ndarray", values) else values)
    holds_objects = isinstance(values, list | tuple) or str(getattr(values, "dtype", "")) == "object"
    if holds_objects and pa.types.is_temporal(array.type):
        array = _with_whole_times(values, array)
    return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])


def _with_whole_times(values: Any, array: pa.Array) -> pa.Array:
    """Arrow takes the first time's type for all, and would drop a later one's hours, zone or nanoseconds."""
    times = [value for value, valid in zip(values, array.is_valid().to_pylist(), strict=True) if valid]
    kinds = {
        (hasattr(time, "year"), hasattr(time, "hour"), not getattr(time, "tzinfo", None)) for time in times
    }
    if len(kinds) > 1:
        raise TypeError("it mixes dates, times with a zone, times without one, or other values")
    if any(getattr(time, "nanosecond", 0) for time in times):
        return pa.array(values, pa.timestamp("ns", array.type.tz))
    if any(getattr(time, "nanoseconds", 0) for time in times):
        return pa.array(values, pa.duration("ns"))
    return array


def _with_arrow_dtype(array: Any) -> Any:
    """Arrow has no foreign byte orders, nor NumPy's coarser units of time and its StringDType."""
    if array.dtype.kind == "T":
        return array.astype(object)
    dtype = array.dtype if array.dtype.isnative else array.dtype.newbyteorder()
    if dtype.kind in "mM":
        unit, step = sys.modules["numpy"].datetime_data(dtype)
        if dtype.kind == "M" and unit in ("Y", "M", "W", "D"):
            dtype = "M8[D]"
        elif unit in ("W", "D", "h", "m"):
            dtype = f"{dtype.kind}8[s]"
        elif step != 1:
            dtype = f"{dtype.kind}8[{unit}]"
    return array.astype(dtype, copy=False)


def to_members(values: Any) -> list[Any]:
    """Arrays of integers and of text give up their values many times faster at once than one by one."""
    if is_from("numpy", "ndarray", values) and values.ndim == 1 and values.dtype.kind in "iuU":
        return list(values.tolist())
    is_arrow = isinstance(values, pa.Array | pa.ChunkedArray)
    if is_arrow and (pa.types.is_integer(values.type) or values.type in _TEXT_TYPES):
        return list(values.to_pylist())
    return list(values)


def to_literal(value: Any) -> _native.Expr:
    if is_from("numpy", "ndarray", value) and value.ndim == 0:
        value = value[()]
    # The long list of an is_in comes through here, and making a column of each value is twenty times slower.
    if is_from("numpy", "generic", value) and value.dtype.kind in "biuf" and value.itemsize <= 8:
        return _native.literal(value.item())
    pandas = sys.modules.get("pandas")
    if pandas and (value is pandas.NA or value is pandas.NaT):
        return _native.literal(None)
    if isinstance(value, pa.DataType):
        raise misplaced_type()
    with converting(f"A {type(value).__name__} is neither an expression nor a constant"):
        column = to_column([value])
        if pa.types.is_nested(column.type):
            raise TypeError("it holds several values")
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type) or column.type == pa.bool_():
        return _native.literal(column[0].as_py())
    return to_table({"value": column}).first_value()
