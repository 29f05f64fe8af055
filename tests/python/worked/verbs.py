"""Each verb's result and row order."""

# ruff: noqa: C408

from .case import INF, NAN, SIX, Case, N, rows

G, V = SIX["g"], SIX["v"]
ODD = dict(x=[8.0, NAN, -INF, N, INF])
GAP = dict(v=[1, N, 3])
WIDE = dict(id=[1, 2], p=[10, N], q=[30, 40])
LONG = dict(id=[2, 1, 2], name=["q", "p", "p"], value=[5, N, 7])
WIDER = "pivot_wider(names_from = name, values_from = value"

CASES = [
    Case(
        "reused name",
        SIX,
        "group_by(g) | summarize(v = sum(v), m = mean(v), d = v * 2)",
        dict(g=[2, 1], v=[11, 4], m=[2.75, 2.0], d=[22, 8]),
    ),
    Case("a summary inside an aggregate", SIX, "summarize(m = min(v), s = sum(v - m))", dict(m=[1], s=[9])),
    Case("a constant summary", SIX, "group_by(g) | summarize(one = 1)", dict(g=[2, 1], one=[1, 1])),
    Case("not a summary", SIX, "group_by(g) | summarize(z = v + 1)", "per row"),
    Case("typo", dict(price=[1]), "summarize(t = sum(prise))", "price"),
    Case(
        "count adds keys",
        SIX,
        "group_by(g) | count(v)",
        dict(g=[2, 2, 1, 1, 2], v=[3, 4, 3, 1, 1], n=[2, 1, 1, 1, 1]),
    ),
    Case("count with no keys", SIX, "count()", dict(n=[6])),
    Case(
        "mutate sees earlier names",
        dict(v=[1, 2], w=[0, 0]),
        "mutate(v = v * 2, s = sum(v))",
        dict(v=[2, 4], w=[0, 0], s=[6, 6]),
    ),
    Case("select sees earlier names", GAP, "select(a = v + 1, b = a * a)", dict(a=[2, N, 4], b=[4, N, 16])),
    Case("drop", SIX, "drop(g)", dict(v=V)),
    Case("rename swaps", SIX, "rename(v = g, g = v)", dict(v=G, g=V)),
    Case("group maximum", SIX, "group_by(g) | filter(v == max(v))", dict(g=[2, 1], v=[4, 3])),
    rows("conditions see unfiltered rows", "filter(v < 4, v > mean(v), v < max(v))", [0, 2, 5]),
    Case("filter keeps the groups", SIX, "group_by(g) | filter(v == 3) | count()", dict(g=[2, 1], n=[2, 1])),
    Case("null condition", GAP, "filter(v > 1)", "skip_nulls"),
    Case("null condition skipped", GAP, "filter(v > 1, skip_nulls = true)", dict(v=[3])),
    Case("null condition guarded", GAP, "filter(not is_null(v), v > 1)", dict(v=[3])),
    Case("null condition guarded afterwards", GAP, "filter(v > 1, not is_null(v))", dict(v=[3])),
    Case("whole groups", SIX, "group_by(g) | filter_groups(n() == 2)", dict(g=[1, 1], v=[3, 1])),
    rows("whole groups stay interleaved", "group_by(v) | filter_groups(n() > 1)", [0, 2, 3, 4, 5]),
    Case("group condition on rows", SIX, "group_by(g) | filter(n() == 2)", "filter_groups"),
    Case("row condition on groups", SIX, "group_by(g) | filter_groups(v > 1)", "per row"),
    Case("null group condition", GAP, "group_by(v) | filter_groups(sum(v) > 1)", "skip_nulls"),
    rows("stable descending", "sort(desc(k))", [4, 1, 3, 0, 2], dict(k=[N, 5, N, 5, 8])),
    Case("nan sorts last", ODD, "sort(x)", dict(x=[-INF, 8.0, INF, NAN, N])),
    Case("nan first when descending", ODD, "sort(desc(x))", dict(x=[NAN, INF, 8.0, -INF, N])),
    Case("nulls first", ODD, 'sort(x, nulls = "first")', dict(x=[N, -INF, 8.0, INF, NAN])),
    rows("sort by two keys", "sort(g, desc(v))", [2, 3, 1, 0, 5, 4]),
    rows("sort by an expression", "sort(abs(v - 3))", [0, 2, 5, 1, 3, 4]),
    Case("cluster", SIX, "cluster(g)", dict(g=[2, 2, 2, 2, 1, 1], v=[3, 4, 1, 3, 3, 1])),
    rows("cluster within groups", "group_by(g) | cluster(v)", [0, 5, 2, 3, 1, 4]),
    rows("clustered input is unchanged", "cluster(k)", [0, 1, 2, 3, 4], dict(k=[9, 9, N, 1, 1])),
    rows("distinct keys", "distinct(v)", [0, 1, 3]),
    rows("distinct per group", "group_by(g) | distinct(v)", [0, 1, 2, 3, 4]),
    Case("distinct rows", SIX, "distinct()", dict(g=G[:5], v=V[:5])),
    rows("head", "group_by(g) | head(3)", [0, 1, 2, 3, 4]),
    rows("tail", "group_by(g) | tail(1)", [3, 5]),
    rows("tail of nothing", "tail(0)", []),
    rows("slice", "group_by(g) | slice(1, 3)", [1, 3, 4]),
    rows("slice from the end", "group_by(g) | slice(-3, -1)", [1, 2, 4]),
    Case("top", SIX, "group_by(g) | top(2, v)", dict(g=[2, 2, 1, 1], v=[4, 3, 3, 1])),
    rows("a tie goes to the earlier row", "top(2, v)", [1, 0]),
    rows("ties kept", "top(2, v, ties = true)", [1, 0, 2, 5]),
    rows("bottom is in group order", "group_by(g) | bottom(1, v)", [4, 3]),
    rows("top skips null and nan", "top(9, x)", [4, 0, 2], ODD),
    Case(
        "concat by name",
        dict(a=[1], c=["x"]),
        "concat(b, input)",
        dict(a=[1, 2, 1], c=["x", "y", "x"]),
        dict(c=["y"], a=[2]),
    ),
    Case("concat lacks a column", dict(a=[1], cost=[2]), "concat(b)", "fill", dict(a=[3])),
    Case(
        "concat fills",
        dict(a=[1], c=[2]),
        "concat(b, fill = true)",
        dict(a=[1, 3], c=[2, N], d=[N, "x"]),
        dict(d=["x"], a=[3]),
    ),
    Case(
        "concat keeps the groups",
        SIX,
        "group_by(g) | concat(b) | count()",
        dict(g=[2, 1, 7], n=[4, 3, 1]),
        dict(g=[7, 1], v=[0, 0]),
    ),
    Case(
        "longer",
        WIDE,
        "pivot_longer(p, q)",
        dict(id=[1, 1, 2, 2], name=["p", "q", "p", "q"], value=[10, 30, N, 40]),
    ),
    Case(
        "longer with names",
        WIDE,
        'pivot_longer(q, names_to = "a", values_to = "b")',
        dict(id=[1, 2], p=[10, N], a=["q", "q"], b=[30, 40]),
    ),
    Case("wider", LONG, f"{WIDER})", dict(id=[2, 1], q=[5, N], p=[7, N])),
    Case("wider fills only absent cells", LONG, f"{WIDER}, fill = 0)", dict(id=[2, 1], q=[5, 0], p=[7, N])),
    Case(
        "wider by some keys",
        {**LONG, "extra": [1, 2, 3]},
        f"{WIDER}, keys = id)",
        dict(id=[2, 1], q=[5, N], p=[7, N]),
    ),
    Case("two values for a cell", dict(id=[1, 1], name=["twice"] * 2, value=[5, 5]), f"{WIDER})", "twice"),
    Case("longer then wider", WIDE, f"pivot_longer(p, q) | {WIDER})", WIDE),
]
