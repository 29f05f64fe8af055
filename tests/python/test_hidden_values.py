"""What a query leaves out must not reach a file or a pickle, whatever Arrow's layout still holds of it."""

import pickle

import polars as pl
import pyarrow as pa
import pytest

import shoal

SECRET = b"SECRET!!"
TEXTS = ["a text that may be seen", "SECRET!! and too long to be inlined", "SECRET!!"]
NUMBERS = [7, *[int.from_bytes(SECRET, "little")] * 2]
VIEWS = pa.array(TEXTS, pa.string_view())
CODED_VIEWS = pa.DictionaryArray.from_arrays(pa.array([0, 1, 2], pa.uint32()), VIEWS)
LISTS = [[text] for text in TEXTS]
KEPT_BY_PARQUET = {
    "numbers": pa.array(NUMBERS),
    "text": pa.array(TEXTS),
    "views": VIEWS,
    "fixed bytes": pa.array([b"anything", SECRET, SECRET], pa.binary(8)),
    "wide decimals": pa.array(NUMBERS).cast(pa.decimal256(50, 0)),
    "dictionary": pa.array(TEXTS).dictionary_encode(),
    "dictionary of numbers": pa.array(NUMBERS).dictionary_encode(),
    "dictionary of views": CODED_VIEWS,
    "a dictionary per chunk": pa.chunked_array(
        [pa.array(part).dictionary_encode() for part in (TEXTS[:2], TEXTS[2:])]
    ),
    "list": pa.array(LISTS),
    "list of views": pa.array(LISTS, pa.list_(pa.string_view())),
    "list of dictionary": pa.LargeListArray.from_arrays([0, 1, 2, 3], CODED_VIEWS),
    "fixed list": pa.FixedSizeListArray.from_arrays(pa.array(NUMBERS), 1),
    "struct": pa.StructArray.from_arrays([VIEWS, CODED_VIEWS, pa.array(NUMBERS)], ["a", "b", "c"]),
    "map": pa.array([[(text, 1)] for text in TEXTS], pa.map_(pa.string(), pa.int8())),
    "extension": pa.array([f'"{text}"' for text in TEXTS], pa.json_()),
}
COLUMNS = KEPT_BY_PARQUET | {
    "list view": pa.array(LISTS, pa.list_view(pa.string())),
    "runs": pa.RunEndEncodedArray.from_arrays([1, 2, 3], pa.array(TEXTS)),
    "dense union": pa.UnionArray.from_dense(
        pa.array([0, 0, 0], pa.int8()), pa.array([0, 1, 2], pa.int32()), [pa.array(TEXTS)]
    ),
    "sparse union": pa.UnionArray.from_sparse(pa.array([0, 0, 0], pa.int8()), [pa.array(TEXTS)]),
}
PIPELINES = [
    "head(1)",
    "head(0)",
    "filter(row == 0)",
    "mutate(value = if_else(row == 0, value, null))",
    "select(row) | filter(row == 0) | mutate(row = 9) | concat((input | head(1)), fill = true)",
    'filter(row < 2) | select(row = row * 9) | join(input, on = row, how = "left")',
]


@pytest.mark.parametrize("name", COLUMNS)
@pytest.mark.parametrize("pipeline", PIPELINES)
def test_nothing_of_a_left_out_row_is_stored(tmp_path, name, pipeline):
    result = shoal.Table({"row": [0, 1, 2], "value": COLUMNS[name]}).query(pipeline)
    wanted = result.to_dict()
    pickled = pickle.dumps(result)
    assert SECRET not in pickled
    assert pickle.loads(pickled).to_dict() == wanted
    for extension in ["arrow", "arrows"] + ["parquet"] * (name in KEPT_BY_PARQUET):
        path = tmp_path / f"result.{extension}"
        result.write(path, compression="none")
        assert SECRET not in path.read_bytes(), extension
        assert shoal.read(path).to_dict() == wanted, extension


@pytest.mark.parametrize("extension", ["arrow", "arrows", "parquet"])
@pytest.mark.parametrize(("ordered", "levels"), [(True, ["c", "a", "b"]), (False, ["c", "b"])])
def test_levels_keep_their_order(tmp_path, extension, ordered, levels):
    coded = pa.DictionaryArray.from_arrays(pa.array([2, 0, None]), pa.array(["c", "a", "b"]), ordered=ordered)
    shoal.Table({"coded": coded}).write(tmp_path / f"t.{extension}")
    back = shoal.read(tmp_path / f"t.{extension}").to_arrow()["coded"]
    assert (back.to_pylist(), back.chunk(0).dictionary.to_pylist()) == (["b", "c", None], levels)


def test_what_polars_left_behind_its_views_is_not_stored(tmp_path):
    shoal.Table(pl.DataFrame({"text": TEXTS})[[0]]).write(tmp_path / "t.arrow")
    assert SECRET not in (tmp_path / "t.arrow").read_bytes()


def test_views_are_stored_once_beside_a_column_of_many_chunks(tmp_path):
    texts = pa.array(
        [f"a text too long to be inlined, number {row}" for row in range(5000)], pa.string_view()
    )
    numbers = pa.chunked_array([range(start, start + 50) for start in range(0, 5000, 50)])
    shoal.Table({"text": texts, "number": numbers}).write(tmp_path / "t.arrow")
    assert (tmp_path / "t.arrow").stat().st_size < 2 * (texts.nbytes + numbers.nbytes)
