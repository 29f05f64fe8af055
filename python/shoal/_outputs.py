"""Arrow tables as NumPy arrays, pandas frames and bytes, with no integer rounded on the way."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pyarrow as pa

if TYPE_CHECKING:
    import numpy.typing as npt

    from shoal import _native

_EXACT_IN_FLOAT = 2**53


def _decoded(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if not pa.types.is_dictionary(column.type):
        return column
    return pa.chunked_array([chunk.dictionary_decode() for chunk in column.chunks], column.type.value_type)


def _fits_in_floats(array: npt.NDArray[Any]) -> bool:
    if array.dtype.kind not in "iu" or array.size == 0:
        return True
    return int(array.min()) >= -_EXACT_IN_FLOAT and int(array.max()) <= _EXACT_IN_FLOAT


def to_array(column: pa.ChunkedArray) -> npt.NDArray[Any]:
    """Numeric nulls become NaN. Integers that floats would then round become Python's own, beside it."""
    column = _decoded(column)
    array: npt.NDArray[Any]
    if pa.types.is_integer(column.type) and column.null_count > 0:
        array = column.fill_null(0).to_numpy()
        array = array.astype(float if _fits_in_floats(array) else object)
        array[column.is_null().to_numpy()] = float("nan")
    elif column.num_chunks == 1:
        array = column.chunk(0).to_numpy(zero_copy_only=False)
    else:
        array = column.to_numpy()
    return array


def to_numpy(rows: _native.Table, structured: bool) -> npt.NDArray[Any]:
    import numpy as np

    table = pa.table(rows.without_inner_views())
    arrays = [to_array(column) for column in table.columns]
    if structured:
        named = list(zip(table.column_names, arrays, strict=True))
        records = np.empty(table.num_rows, [(name, array.dtype) for name, array in named])
        for name, array in named:
            records[name] = array
        return records
    if len(arrays) <= 1:
        return arrays[0][:, np.newaxis] if arrays else np.empty((table.num_rows, 0))
    kinds = {array.dtype.kind for array in arrays}
    if kinds <= set("biuf") or len({array.dtype for array in arrays}) == 1:
        dtype = np.result_type(*arrays)
        if dtype.kind != "f" or all(map(_fits_in_floats, arrays)):
            return np.stack(arrays, dtype=dtype).T
    # As objects, NumPy would turn nanosecond times into bare integers.
    return np.stack(
        [np.fromiter(array, object) if array.dtype.kind in "mM" else array.astype(object) for array in arrays]
    ).T


def to_pandas(rows: _native.Table) -> Any:
    import pandas as pd

    def series(column: pa.ChunkedArray) -> Any:
        kind = column.type
        if pa.types.is_dictionary(kind):
            # pandas needs distinct categories that are not null, which Arrow does not promise.
            levels = pa.chunked_array([chunk.dictionary for chunk in column.chunks], kind.value_type)
            categories = pd.Index(levels.drop_null().to_pandas()).unique()
            return series(_decoded(column)).astype(pd.CategoricalDtype(categories.dropna(), kind.ordered))
        if column.null_count > 0 and (pa.types.is_integer(kind) or pa.types.is_boolean(kind)):
            nullable = "boolean" if kind == pa.bool_() else str(kind).replace("u", "U").replace("int", "Int")
            return column.to_pandas(types_mapper={kind: pd.api.types.pandas_dtype(nullable)}.get)
        # A frame must be writable, and NumPy's views of Arrow memory are not.
        return column.to_pandas().copy()

    table = pa.table(rows.without_inner_views())
    columns = dict(zip(table.column_names, map(series, table.columns), strict=True))
    return pd.DataFrame(columns, index=pd.RangeIndex(table.num_rows), copy=False)


def to_bytes(rows: _native.Table) -> pa.Buffer:
    table = pa.table(rows)
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue()
