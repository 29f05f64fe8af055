"""Which rows a join gives, in what order, with what columns."""

# ruff: noqa: C408

import datetime

import pyarrow as pa

from .case import NAN, Case, N, coded, unsigned

LEFT = dict(k=[7, 9, N, 5, 8], i=[0, 1, 2, 3, 4])
RIGHT = dict(k=[5, 9, 6, 9, N, 7], j=[0, 1, 2, 3, 4, 5])
NOON = datetime.datetime(2024, 1, 1, 12)


def on_k(name, options, expected):
    return Case(name, LEFT, f"join(b, on = k, {options})", expected, RIGHT)


def as_of(name, condition, tags):
    pipeline = f'join(b, on = closest({condition}), how = "left") | select(tag)'
    return Case(
        name, dict(t=[5, 7, 2, N]), pipeline, dict(tag=tags), dict(u=[9, 5, N, 5], tag=["x", "m", "n", "c"])
    )


def at_noon(*type):
    return dict(k=pa.array([NOON], pa.timestamp(*type)))


CASES = [
    Case("inner", LEFT, "join(b, on = k)", dict(k=[7, 9, 9, 5], i=[0, 1, 1, 3], j=[5, 1, 3, 0]), RIGHT),
    on_k("left", 'how = "left"', dict(k=[7, 9, 9, N, 5, 8], i=[0, 1, 1, 2, 3, 4], j=[5, 1, 3, N, 0, N])),
    on_k("right", 'how = "right"', dict(k=[7, 9, 9, 5, 6, N], i=[0, 1, 1, 3, N, N], j=[5, 1, 3, 0, 2, 4])),
    on_k(
        "full",
        'how = "full"',
        dict(k=[7, 9, 9, N, 5, 8, 6, N], i=[0, 1, 1, 2, 3, 4, N, N], j=[5, 1, 3, N, 0, N, 2, 4]),
    ),
    on_k("semi", 'how = "semi"', dict(k=[7, 9, 5], i=[0, 1, 3])),
    on_k("anti", 'how = "anti"', dict(k=[N, 8], i=[2, 4])),
    on_k("nulls equal", 'how = "anti", nulls_equal = true', dict(k=[8], i=[4])),
    on_k("validate", 'validate = "m:1"', "9"),
    on_k("validate passes", 'validate = "1:m"', dict(k=[7, 9, 9, 5], i=[0, 1, 1, 3], j=[5, 1, 3, 0])),
    Case("validate the left", dict(k=[41, 41]), 'join(b, on = k, validate = "1:1")', "41", dict(k=[1])),
    Case("unmatched", dict(k=[1, 77]), 'join(b, on = k, unmatched = "error")', "77", dict(k=[1])),
    Case(
        "unmatched rows that are kept",
        dict(k=[1, 77]),
        'join(b, on = k, how = "left", unmatched = "error")',
        dict(k=[1, 77]),
        dict(k=[1]),
    ),
    Case(
        "cross",
        dict(a=[1, 2]),
        'join(b, how = "cross")',
        dict(a=[1, 1, 2, 2], a_right=[8, 9, 8, 9]),
        dict(a=[8, 9]),
    ),
    Case("on is required", LEFT, "join(b)", "on", RIGHT),
    Case(
        "the left grouping stays",
        LEFT,
        "group_by(i) | join(b, on = k) | count()",
        dict(i=[0, 1, 3], n=[1, 2, 1]),
        RIGHT,
    ),
    Case(
        "keys with two names merge",
        dict(id=[1, 2]),
        'join(b, on = id == user, how = "full")',
        dict(id=[1, 2, 3], v=[N, 5, 6]),
        dict(v=[5, 6], user=[2, 3]),
    ),
    Case(
        "a merged key widens",
        dict(k=pa.array([1], pa.int8())),
        'join(b, on = k, how = "full")',
        dict(k=[1, 300]),
        dict(k=[300]),
    ),
    Case(
        "signed and unsigned",
        dict(k=[2**60 + 1, -1, 12]),
        "join(b, on = k) | summarize(n = n())",
        dict(n=[1]),
        dict(k=unsigned(2**60 + 2, 2**64 - 1, 12)),
    ),
    Case(
        "nan and zero",
        dict(k=[NAN, -0.0]),
        "join(b, on = k) | select(j)",
        dict(j=[1, 0]),
        dict(k=[0.0, -NAN], j=[0, 1]),
    ),
    Case(
        "different dictionaries",
        dict(k=coded([0, 1], ["tea", "jam"])),
        "join(b, on = k)",
        dict(k=["tea", "jam"], p=[9, 3]),
        dict(k=coded([0, 1], ["jam", "tea"]), p=[3, 9]),
    ),
    Case("different time units", at_noon("s"), "join(b, on = k) | count()", dict(n=[1]), at_noon("ns")),
    Case("integer against float", dict(k=[1]), "join(b, on = k)", "float", dict(k=[1.0])),
    Case("number against text", dict(k=[1]), "join(b, on = k)", "int", dict(k=["1"])),
    Case("zoned against unzoned", at_noon("s"), "join(b, on = k)", "zone", at_noon("s", "UTC")),
    Case(
        "suffix",
        dict(k=[1], c=[1]),
        'join(b, on = k, suffix = "2")',
        dict(k=[1], c=[1], c2=[3]),
        dict(k=[1], c=[3]),
    ),
    Case("suffix clash", dict(k=[1], c=[1], c_right=[2]), "join(b, on = k)", "c_right", dict(k=[1], c=[3])),
    Case(
        "range",
        dict(site=["a", "a", "b"], t=[5, 10, 5]),
        "join(b, on = [site, t >= start, t < stop])",
        dict(site=["a", "a", "a"], t=[5, 5, 10], start=[5, 0, 5], stop=[20, 10, 20]),
        dict(site=["a", "a", "b"], start=[5, 0, N], stop=[20, 10, 9]),
    ),
    Case(
        "nan satisfies no inequality",
        dict(t=[NAN, 1.0]),
        "join(b, on = t > t)",
        dict(t=[1.0], t_right=[0.0]),
        dict(t=[NAN, 0.0]),
    ),
    as_of("as of", "t >= u", ["c", "c", N, N]),
    as_of("strictly before", "t > u", [N, "c", N, N]),
    as_of("looking forward", "t <= u", ["m", "x", "m", N]),
    as_of("strictly after", "t < u", ["x", "x", "m", N]),
    as_of("within", "t <= u, within = 2", ["m", "x", N, N]),
    Case(
        "a pipeline as the other table",
        LEFT,
        "join((b | distinct(k)), on = k) | select(j)",
        dict(j=[5, 1, 0]),
        RIGHT,
    ),
    Case(
        "input is the main table",
        dict(k=[1, 2, 1]),
        "head(2) | join((input | count(k)), on = k)",
        dict(k=[1, 2], n=[2, 1]),
    ),
    Case(
        "update",
        dict(k=[1, 2, 3], v=[10, 20, 30]),
        "update(b, on = k)",
        dict(k=[1, 2, 3], v=[11, 20, N]),
        dict(k=[3, 1], v=[N, 11]),
    ),
    Case(
        "update adds columns",
        dict(k=[1, 2]),
        "update(b, on = k)",
        dict(k=[1, 2], w=[N, "x"]),
        dict(k=[2, 9], w=["x", "y"]),
    ),
    Case("update with two matches", LEFT, "update(b, on = k)", "9", RIGHT),
]
