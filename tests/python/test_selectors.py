"""`columns(..)`, `across(..)` and `describe()`."""

import datetime as dt
import math
import re

import pytest

import shoal
from harness import SETTINGS

TABLE = {
    "g": [2, 1, 2, 1],
    "price_a": [1, 2, 3, None],
    "price_b": [1.5, 2.5, 3.5, 4.5],
    "note": ["b", "a", "c", "a"],
    "day": [dt.date(2024, 1, day) for day in (1, 2, 3, 9)],
}


@pytest.mark.parametrize(
    ("pipeline", "spelled_out"),
    [
        ('select(columns("^price"))', "select(price_a, price_b)"),
        ("select(note, columns(numeric))", "select(note, g, price_a, price_b)"),
        ('select(columns(numeric, "b$"), columns(temporal))', "select(price_b, day)"),
        ("group_by(g) | drop(columns(numeric))", "group_by(g) | drop(price_a, price_b)"),
        ('drop(columns("nothing"))', "ungroup()"),
        ("count(columns(text))", "count(note)"),
        ('sort(across(columns("g|note"), desc))', "sort(desc(g), desc(note))"),
        ('pivot_longer(columns("price"))', "pivot_longer(price_a, price_b)"),
        ('mutate(low = least(columns("price")))', "mutate(low = least(price_a, price_b))"),
        ('join(input, on = columns("^g$|note"), how = "semi")', 'join(input, on = [g, note], how = "semi")'),
        (
            "group_by(g) | summarize(across(columns(numeric), mean), rows = n())",
            "group_by(g) | summarize(price_a = mean(price_a), price_b = mean(price_b), rows = n())",
        ),
        (
            'def z(v) = (v - mean(v)) / sd(v); group_by(g) | mutate(across([price_b], z, names = "{}_z"))',
            "group_by(g) | mutate(price_b_z = (price_b - mean(price_b)) / sd(price_b))",
        ),
        (
            'summarize(across(columns("price"), min, names = "min_{}"), across(columns("price"), max))',
            "summarize(min_price_a = min(price_a), min_price_b = min(price_b), price_a = max(price_a), "
            "price_b = max(price_b))",
        ),
    ],
)
def test_a_selector_stands_for_its_columns(pipeline, spelled_out):
    wanted = shoal.Table(TABLE).query(spelled_out).to_dict()
    for setting in SETTINGS:
        got = setting.query(TABLE, pipeline).to_dict()
        assert list(got) == list(wanted)
        assert got == {
            name: pytest.approx(values) if "price" in name else values for name, values in wanted.items()
        }


@pytest.mark.parametrize(
    ("pipeline", "message"),
    [
        ('select(columns("cost"))', "matches no column"),
        ('distinct(columns("cost"))', "matches no column"),
        ('select(columns("("))', "regular expression"),
        ("select(columns(numbers))", "numeric, text, boolean and temporal"),
        ("summarize(sum(columns(numeric)))", "write across(columns(..), f)"),
        ("mutate(columns(numeric) + 1)", "write across(columns(..), f)"),
        ("summarize(across(columns(numeric), avg))", "In Shoal it is mean"),
        ("summarize(across(columns(numeric), mean(g)))", "the name of a function or a def"),
        ('summarize(across(columns(numeric), mean, names = "m"))', "names must have {}"),
        ("summarize(across([g], mean), across([g], sd))", 'names = "{}_sd"'),
        ("summarize(across(columns(), mean))", "note = mean(note)"),
    ],
)
def test_a_wrong_selector_is_explained(pipeline, message):
    with pytest.raises(shoal.Error, match=re.escape(message)):
        shoal.Table(TABLE).query(pipeline)


def test_describe_gives_a_row_per_column():
    for setting in SETTINGS:
        assert setting.query(TABLE, "drop(g) | describe()").to_dict() == {
            "column": ["price_a", "price_b", "note", "day"],
            "type": ["int64", "float64", "text", "date"],
            "nulls": [1, 0, 0, 0],
            "distinct": [3, 4, 3, 4],
            "min": ["1", "1.5", "a", "2024-01-01"],
            "mean": [2, 3, None, None],
            "median": [2, 3, None, None],
            "max": ["3", "4.5", "c", "2024-01-09"],
            "histogram": ["█   █  █", "█ █  █ █", None, "███    █"],
        }


def test_describe_goes_group_by_group():
    for setting in SETTINGS:
        result = setting.query(TABLE, "group_by(g) | select(price_a, note) | describe()")
        assert result.group_keys == ["g"]
        assert {name: result.to_dict()[name] for name in ("g", "column", "nulls", "max")} == {
            "g": [2, 2, 1, 1],
            "column": ["price_a", "note"] * 2,
            "nulls": [0, 0, 1, 0],
            "max": ["3", "c", "2", "a"],
        }


def test_describe_takes_any_type_and_no_rows():
    table = shoal.Table(
        {
            "odd": [math.nan, math.inf, 1.0, 1.0],
            "flag": [True, False, True, True],
            "lists": [[1], None, [], [2]],
            "wait": [dt.timedelta(seconds=90)] * 4,
            "bytes": [b"\xff"] * 4,
            "nothing": [None] * 4,
        }
    )
    found = table.describe().to_dict()
    assert found["nulls"] == [0, 0, 1, 0, 0, 4]
    assert found["distinct"] == [3, 2, None, 1, 1, 0]
    assert found["histogram"][:2] == ["█       ", "▃      █"]
    assert found["max"][1:] == ["true", None, "90s", None, None]
    assert table.head(0).describe().to_dict()["distinct"] == [0, 0, None, 0, 0, 0]
