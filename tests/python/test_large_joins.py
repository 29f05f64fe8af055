"""Every kind of join against NumPy, row for row, at a size where the default tuning cuts work up."""

import numpy as np
import pyarrow as pa
import pytest

from generate.large import KEYS, NULL, ROWS, large_table
from harness import query

MISSING = -1


def pairs_in_ranges(order, starts, stops):
    """Left row i with each right row of order[starts[i]:stops[i]], in left and then right order."""
    counts = np.maximum(stops - starts, 0)
    left = np.arange(len(counts)).repeat(counts)
    right = order[np.arange(len(left)) + (starts - counts.cumsum() + counts).repeat(counts)]
    in_order = np.argsort(left * len(order) + right, kind="stable")
    return left[in_order], right[in_order]


def pairs_between(lows, highs, values):
    """The pairs with low <= value < high."""
    order = np.argsort(values, kind="stable")
    return pairs_in_ranges(order, values[order].searchsorted(lows), values[order].searchsorted(highs))


def equal_pairs(left, right, nulls_equal=False):
    codes = left["code"].to_numpy()
    return pairs_between(codes, codes + (nulls_equal | (codes != NULL)), right["code"].to_numpy())


def unpaired(rows, table):
    return np.flatnonzero(np.bincount(rows, minlength=table.num_rows) == 0)


def with_unmatched(pairs, left, right, how):
    rows, others = pairs
    if how in ("left", "full"):
        alone = unpaired(rows, left)
        places = rows.searchsorted(alone)
        rows, others = np.insert(rows, places, alone), np.insert(others, places, MISSING)
    if how in ("right", "full"):
        alone = unpaired(pairs[1], right)
        rows, others = np.append(rows, np.full_like(alone, MISSING)), np.append(others, alone)
    return rows, others


def take(column, rows):
    return column.take(pa.array(rows, mask=rows == MISSING))


def check_kinds(left, right, on, pairs, kinds=("inner", "left", "right", "full", "semi", "anti")):
    for how in kinds:
        result = query(left, f'join(b, on = {on}, how = "{how}")', b=right)
        if how in ("semi", "anti"):
            matched = np.bincount(pairs[0], minlength=left.num_rows) > 0
            assert result.equals(left.filter(matched == (how == "semi"))), how
            continue
        rows, others = with_unmatched(pairs, left, right, how)
        assert result["row"].equals(take(left["row"], rows)), how
        assert result["row_right"].equals(take(right["row"], others)), how
        assert result["s_right"].equals(take(right["s"], others)), how
        if how == "full" and "k_right" not in result.column_names:
            keys = pa.chunked_array(left["k"].chunks + right["k"].chunks)
            merged = keys.take(np.where(rows == MISSING, left.num_rows + others, rows))
            plain = pa.string() if pa.types.is_dictionary(keys.type) else keys.type
            assert result["k"].cast(plain).equals(merged.cast(plain))


def side(shape, rows=ROWS, seed=0):
    return large_table(shape, rows, seed).select(["k", "code", "s", "row"])


def at_most(repeats, table):
    """Two keys in three, none more than so many times."""
    frame = table.select(["code"]).to_pandas()
    return table.filter(pa.array((frame.groupby("code").cumcount() < repeats) & (frame["code"] % 3 != 0)))


@pytest.mark.parametrize("repeats", [1, 2])
@pytest.mark.parametrize("shape", KEYS)
def test_equal_keys_with_either_side_larger(shape, repeats):
    large, small = side(shape), at_most(repeats, side(shape, 150_000, seed=1))
    check_kinds(large, small, "k", equal_pairs(large, small), ["inner", "full", "anti"])
    check_kinds(small, large, "k", equal_pairs(small, large), ["left", "right", "semi"])


@pytest.mark.parametrize("shape", ["dense", "sparse", "long_text"])
def test_two_large_sides(shape):
    left, right = side(shape), side(shape, seed=1)
    check_kinds(left, right, "k", equal_pairs(left, right))


@pytest.mark.parametrize("shape", ["dense", "short_text"])
def test_ten_rows_on_either_side_with_nulls_equal(shape):
    large = side(shape)
    ten = large.take([large["code"].index(NULL).as_py(), *range(9)])
    check_kinds(large, ten, "k, nulls_equal = true", equal_pairs(large, ten, nulls_equal=True))
    check_kinds(ten, large, "k, nulls_equal = true", equal_pairs(ten, large, nulls_equal=True))


def test_cross_join():
    left, right = side("dense", 700), side("dense", 401, seed=1)
    result = query(left, 'join(b, how = "cross")', b=right)
    assert result["s"].equals(left["s"].take(np.arange(700).repeat(401)))
    assert result["s_right"].equals(right["s"].take(np.tile(np.arange(401), 700)))


SPAN = 1_000_000


def timed(shape, rows, seed):
    """A side with times `t`, and numbers that order its rows by key and then time."""
    table = side(shape, rows, seed)
    times = np.random.default_rng(seed + 10).integers(0, SPAN // 2, rows)
    return table.append_column("t", pa.array(times)), table["code"].to_numpy() * SPAN + times


@pytest.mark.parametrize("shape", ["ten", "hot", "short_text"])
def test_as_of(shape):
    (left, wanted), (right, offered) = timed(shape, ROWS, 0), timed(shape, 100_000, 1)
    order = np.argsort(offered, kind="stable")
    ascending, has_key = offered[order], left["code"].to_numpy() != NULL

    def nearest(places, within):
        found = ascending[places.clip(0, len(order) - 1)]
        fits = (places >= 0) & (places < len(order)) & (found // SPAN == wanted // SPAN) & has_key
        rows = np.flatnonzero(fits & (abs(found - wanted) <= within))
        return rows, order[places[rows]]

    backward = nearest(ascending.searchsorted(wanted, "right") - 1, SPAN)
    check_kinds(left, right, "[k, closest(t >= t)]", backward, ["left"])
    forward = nearest(ascending.searchsorted(wanted, "right"), 40)
    check_kinds(left, right, "[k, closest(t < t, within = 40)]", forward, ["full"])


@pytest.mark.parametrize("shape", ["ten", "hot"])
def test_ranges_on_either_side(shape):
    (points, places), (ranges, starts) = timed(shape, ROWS, 0), timed(shape, 50_000, 1)
    lengths = np.random.default_rng(2).integers(-2, 30, ranges.num_rows)
    ranges = ranges.append_column("stop", pa.array(ranges["t"].to_numpy() + lengths))
    range_rows, point_rows = pairs_between(starts, starts + lengths, places)
    check_kinds(ranges, points, "[k, t <= t, stop > t]", (range_rows, point_rows), ["full", "semi"])
    by_point = np.argsort(point_rows, kind="stable")
    pairs = point_rows[by_point], range_rows[by_point]
    check_kinds(points, ranges, "[k, t >= t, t < stop]", pairs, ["full", "anti"])


@pytest.mark.parametrize("shape", ["dense", "hot", "long_text"])
def test_update(shape):
    left, right = side(shape), at_most(1, side(shape, 150_000, seed=1))
    _, others = with_unmatched(equal_pairs(left, right), left, right, "left")
    texts = pa.chunked_array(left["s"].chunks + right["s"].chunks)
    result = query(left, "update((b | select(k, s, new = row)), on = k)", b=right)
    assert result["s"].equals(texts.take(np.where(others == MISSING, np.arange(ROWS), ROWS + others)))
    assert result["new"].equals(take(right["row"], others))
