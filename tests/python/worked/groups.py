"""Which rows form a group, in what order, and for how long."""

# ruff: noqa: C408

import pyarrow as pa

from .case import SIX, Case, N, ints, rows

SLOPE = "sum((x - mean(x)) * (y - mean(y))) / sum((x - mean(x)) ** 2)"
LINES = dict(g=["b", "a", "b", "a", "b"], x=[1, 0, 2, 4, 3], y=[2.0, 9.0, 4.0, 7.0, 6.0])
SLOPES = dict(g=["b", "a"], s=[2.0, -0.5])
G, V = SIX["g"], SIX["v"]
EMPTY = dict(g=ints(), v=ints())

CASES = [
    Case("slope", LINES, f"group_by(g) | summarize(s = {SLOPE})", SLOPES),
    Case("user function", LINES, f"def f(x, y) = {SLOPE}; group_by(g) | summarize(s = f(x, y))", SLOPES),
    Case(
        "redefined mean",
        SIX,
        "def mean(x) = max(x); group_by(g) | summarize(m = mean(v))",
        dict(g=[2, 1], m=[4, 3]),
    ),
    Case(
        "def calls an earlier def",
        SIX,
        "def a(x) = max(x); def b(v) = a(v) - min(v); summarize(r = b(v * 2))",
        dict(r=[6]),
    ),
    Case(
        "extremes side by side",
        dict(g=G, v=pa.array(V, pa.int32()), w=[5, N, -7, 0, 9, 2]),
        "group_by(g) | summarize(a = max(v), b = min(w), c = max(w), d = max(-v), e = min(v), f = min(-v))",
        dict(g=[2, 1], a=[4, 3], b=[2, -7], c=[9, 0], d=[-1, -1], e=[1, 1], f=[-4, -3]),
    ),
    Case(
        "sums of extremes that a group lacks",
        dict(g=G, v=pa.array(V, pa.int8())),
        "group_by(g) | mutate(s = sum(max(v, where = v > 3) + 0 * v), "
        "t = sum(if_else(v > 0, min(v, where = v > 3), v))) | select(s, t)",
        dict(g=G, s=[16, 16, N, N, 16, 16], t=[16, 16, N, N, 16, 16]),
    ),
    Case(
        "unary plus",
        SIX,
        'group_by(g, order = "sort") | summarize(s = +var(v))',
        dict(g=[1, 2], s=[2.0, 19 / 12]),
    ),
    Case(
        "centre",
        SIX,
        "group_by(g) | mutate(v = v - mean(v)) | select(v)",
        dict(g=G, v=[0.25, 1.25, 1.0, -1.0, -1.75, 0.25]),
    ),
    Case(
        "share of total",
        SIX,
        "group_by(g) | summarize(p = sum(v) / first(over(sum(v))))",
        dict(g=[2, 1], p=[11 / 15, 4 / 15]),
    ),
    Case(
        "over another key",
        SIX,
        "group_by(g) | select(a = over(n(), v), b = n())",
        dict(g=G, a=[3, 1, 3, 2, 2, 3], b=[4, 4, 2, 2, 4, 4]),
    ),
    Case(
        "nothing left grouped",
        SIX,
        "group_by(g, v) | summarize(n = n()) | summarize(rows = n())",
        dict(rows=[5]),
    ),
    Case("count ungroups", SIX, "group_by(g) | count() | summarize(rows = n())", dict(rows=[2])),
    Case("last grouping wins", SIX, "group_by(g) | group_by(v) | count()", dict(v=[3, 4, 1], n=[3, 1, 2])),
    Case("computed key", SIX, "group_by(odd = v % 2) | count()", dict(odd=[1, 0], n=[5, 1])),
    Case(
        "computed key ignores the old groups",
        SIX,
        "group_by(g) | group_by(top = v == max(v)) | count()",
        dict(top=[False, True], n=[5, 1]),
    ),
    Case("ungrouped is one group", SIX, "select(d = v - max(v))", dict(d=[-1, 0, -1, -3, -3, -1])),
    Case(
        "order follows the current rows",
        SIX,
        "group_by(g) | filter(v == 1) | count()",
        dict(g=[1, 2], n=[1, 1]),
    ),
    Case("an emptied group is gone", SIX, "group_by(g) | filter(v > 3) | count()", dict(g=[2], n=[1])),
    Case("no rows", EMPTY, "summarize(n = n(), s = sum(v))", dict(n=[0], s=[None])),
    Case("no groups", EMPTY, "group_by(g) | summarize(n = n())", dict(g=[], n=[])),
    Case("owned rows", SIX, "group_by(g) | sort(v)", dict(g=[2, 2, 1, 1, 2, 2], v=[1, 3, 1, 3, 3, 4])),
    Case(
        "cluster first",
        SIX,
        'group_by(g, order = "cluster") | sort(v)',
        dict(g=[2, 2, 2, 2, 1, 1], v=[1, 3, 3, 4, 1, 3]),
    ),
    Case(
        "sort first",
        SIX,
        'group_by(g, order = "sort") | sort(v)',
        dict(g=[1, 1, 2, 2, 2, 2], v=[1, 3, 1, 3, 3, 4]),
    ),
    Case(
        "ignore groups",
        SIX,
        "group_by(g) | ungroup() | sort(v)",
        dict(g=[1, 2, 2, 1, 2, 2], v=[1, 1, 3, 3, 3, 4]),
    ),
    rows("grouping moves no row", "group_by(v)", [0, 1, 2, 3, 4, 5]),
    rows("sorted groups are stable", 'group_by(v, order = "sort")', [3, 4, 0, 2, 5, 1]),
    Case("sort by group column", SIX, "group_by(g) | sort(g)", "ungroup"),
    Case("sort by group value", SIX, "group_by(g) | sort(mean(v))", "ungroup"),
    Case("sort by a function of the group column", SIX, "group_by(g) | sort(desc(g + 1))", "ungroup"),
    Case("cluster by group column", SIX, "group_by(g) | cluster(g)", "ungroup"),
    Case("overwriting a group column", SIX, "group_by(g) | mutate(g = v)", "group"),
    Case("dropping a group column", SIX, "group_by(g) | drop(g)", "group"),
    Case("select puts group columns first", SIX, "group_by(v) | select(g)", dict(v=V, g=G)),
    Case("select keeps a named group column in place", SIX, "group_by(g) | select(v, g)", dict(v=V, g=G)),
    Case(
        "rename carries the grouping", SIX, "group_by(g) | rename(h = g) | count()", dict(h=[2, 1], n=[4, 2])
    ),
    Case(
        "a group column in a summary",
        SIX,
        "group_by(g) | summarize(z = g * 10 + n(), s = sum(g))",
        dict(g=[2, 1], z=[24, 12], s=[8, 2]),
    ),
    rows("a group column in a filter", "group_by(g) | filter(g == 1)", [2, 3]),
    rows("a group column in a group filter", "group_by(g) | filter_groups(g == 1)", [2, 3]),
    Case(
        "regrouping sees new keys",
        SIX,
        "group_by(g) | mutate(s = sum(v)) | ungroup() | mutate(g = v) | count(g)",
        dict(g=[3, 4, 1], n=[3, 1, 2]),
    ),
]
