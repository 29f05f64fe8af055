"""Arrow tables as NumPy arrays, pandas frames and bytes, with no integer rounded on the way."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pyarrow as pa

if TYPE_CHECKING:
    import numpy.typing as npt

_EXACT_IN_FLOAT = 2**53


def _decoded(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if not pa.types.is_dictionary(column.type):
        return column
    return pa.chunked_array(
        [_without_views(chunk.dictionary).take(chunk.indices) for chunk in column.chunks],
        _viewless(column.type.value_type),
    )


def _viewless(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_string_view(kind):
        return pa.large_string()
    return pa.large_binary() if pa.types.is_binary_view(kind) else kind


def _without_views(values: Any) -> Any:
    kind = _viewless(values.type)
    return values if kind == values.type else values.cast(kind)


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


def to_numpy(table: pa.Table, structured: bool) -> npt.NDArray[Any]:
    import numpy as np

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


def to_pandas(table: pa.Table) -> Any:
    import pandas as pd

    def series(column: pa.ChunkedArray) -> Any:
        kind = column.type
        if pa.types.is_dictionary(kind):
            # pandas needs distinct categories that are not null, which Arrow does not promise.
            levels = [_without_views(chunk.dictionary).drop_null() for chunk in column.chunks]
            categories = pa.chunked_array(levels, _viewless(kind.value_type)).unique().to_pandas()
            return series(_decoded(column)).astype(pd.CategoricalDtype(categories.dropna(), kind.ordered))
        if column.null_count > 0 and (pa.types.is_integer(kind) or pa.types.is_boolean(kind)):
            nullable = "boolean" if kind == pa.bool_() else str(kind).replace("u", "U").replace("int", "Int")
            return column.to_pandas(types_mapper={kind: pd.api.types.pandas_dtype(nullable)}.get)
        # A frame must be writable, and NumPy's views of Arrow memory are not.
        return _without_views(column).to_pandas().copy()

    columns = dict(zip(table.column_names, map(series, table.columns), strict=True))
    return pd.DataFrame(columns, index=pd.RangeIndex(table.num_rows), copy=False)


def to_bytes(table: pa.Table) -> pa.Buffer:
    """An Arrow stream of only these rows, without the text of the table that they were cut from."""
    compact = table
    for index, column in enumerate(table.columns):
        compact = compact.set_column(index, table.field(index), _compacted(column))
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(compact)
    return sink.getvalue()


def _compacted(column: pa.ChunkedArray) -> pa.ChunkedArray:
    kind = column.type
    if _viewless(kind) != kind:
        return _without_views(column).cast(kind)
    if not pa.types.is_dictionary(kind) or kind.ordered:
        return column
    return pa.chunked_array([_with_used_entries(chunk) for chunk in column.chunks], kind)


def _with_used_entries(chunk: pa.DictionaryArray) -> pa.DictionaryArray:
    if len(chunk.dictionary) <= len(chunk):
        return chunk
    used = chunk.indices.dictionary_encode()
    entries = _without_views(chunk.dictionary).take(used.dictionary).cast(chunk.type.value_type)
    return pa.DictionaryArray.from_arrays(used.indices.cast(chunk.type.index_type), entries)
