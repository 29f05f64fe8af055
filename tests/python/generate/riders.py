"""A short column of each Arrow type that is stored in a way of its own, with some nulls."""

import uuid
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc

ROWS = 14
NUMBERS = [None if row % 5 == 3 else row for row in range(ROWS)]


def each(make, type=None):
    return pa.array([None if number is None else make(number) for number in NUMBERS], type)


def lists(type):
    return each(lambda number: [number, None, -number][: number % 4], type(pa.int16()))


def text(number):
    return "é" * number


def union(dense):
    which = pa.array([row % 2 for row in range(ROWS)], pa.int8())
    children = [each(int), each(text)]
    if dense:
        return pa.UnionArray.from_dense(
            which, pa.array([row // 2 for row in range(ROWS)], pa.int32()), children
        )
    return pa.UnionArray.from_sparse(which, children)


def decimals(type):
    return each(lambda number: Decimal(-number) / 4, type)


RIDERS = {
    "null": pa.nulls(ROWS),
    "bool": each(lambda number: number % 3 == 0),
    "half_float": each(lambda number: number / 4, pa.float16()),
    "decimal32": decimals(pa.decimal32(7, 2)),
    "decimal64": decimals(pa.decimal64(15, 2)),
    "decimal128": decimals(pa.decimal128(30, 2)),
    "decimal256": decimals(pa.decimal256(70, 2)),
    "interval": each(lambda number: (number, 1, -number), pa.month_day_nano_interval()),
    "fixed_binary": each(lambda number: bytes([number]) * 5, pa.binary(5)),
    "empty_binary": each(lambda number: b"", pa.binary(0)),
    "large_string": each(text, pa.large_string()),
    "string_view": each(text, pa.string_view()),
    "binary_view": each(lambda number: b"\xff" * 2 * number, pa.binary_view()),
    "list": lists(pa.list_),
    "large_list": lists(pa.large_list),
    "list_view": lists(pa.list_view),
    "large_list_view": lists(pa.large_list_view),
    "fixed_list": each(lambda number: [number, None], pa.list_(pa.int8(), 2)),
    "list_of_views": each(lambda number: [text(number)], pa.list_(pa.string_view())),
    "list_of_dictionaries": each(
        lambda number: [text(number % 3)], pa.list_(pa.dictionary("int8", "string"))
    ),
    "struct": each(lambda number: {"a": number, "b": {"c": [text(number)]}}),
    "struct_of_views": each(lambda number: {"a": text(number)}, pa.struct({"a": pa.string_view()})),
    "empty_struct": each(lambda number: {}, pa.struct([])),
    "map": each(lambda number: [(text(number), number)], pa.map_(pa.string(), pa.int32())),
    "sparse_union": union(dense=False),
    "dense_union": union(dense=True),
    "dictionary": each(text).dictionary_encode(),
    "ordered_dictionary": each(text).cast(pa.dictionary(pa.int8(), pa.string(), ordered=True)),
    "dictionary_of_lists": pa.DictionaryArray.from_arrays(each(lambda number: number % 2), [[1], [2, 3]]),
    "run_end_numbers": pc.run_end_encode(each(lambda number: number // 3)),
    "run_end_text": pc.run_end_encode(each(lambda number: text(number // 3)), run_end_type=pa.int16()),
    "uuid": each(lambda number: uuid.UUID(int=number).bytes, pa.uuid()),
    "json": each(str, pa.json_()),
    "tensor": pa.ExtensionArray.from_storage(
        pa.fixed_shape_tensor(pa.int8(), [2]), each(lambda number: [number, 1], pa.list_(pa.int8(), 2))
    ),
}
