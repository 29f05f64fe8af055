"""What each aggregate, window and row-by-row function computes."""

# ruff: noqa: C408

import datetime
import math

from .case import INF, NAN, Case, N, per_row, summary

X = [4, N, 1, 4, 7]
NOON = datetime.datetime(2024, 1, 1, 12)
MINUTES = [
    N if minute is N else NOON + datetime.timedelta(minutes=minute) for minute in (30, 0, 10, 30, N, 45)
]
POINTS = dict(x=[4, 0, N, 2], y=[0.0, 10.0, 99.0, 20.0])

AGGREGATES = [
    summary("n", "n()", 5, x=X),
    summary("n where", "n(where = x > 1)", 3, x=X),
    summary("count", "count(x)", 4, x=X),
    summary("n_distinct", "n_distinct(x)", 2, x=[0.0, -0.0, NAN, N, NAN]),
    summary("sum where", "sum(x, where = x < 7)", 9, x=X),
    summary("sum of booleans", "sum(x > 1)", 3, x=X),
    summary("prod", "prod(x)", 112, x=X),
    summary("mean", "mean(x)", 4.0, x=X),
    summary("weighted_mean", "weighted_mean(x, w)", 2.5, x=[1, 3, 9, N], w=[1, 3, N, 5]),
    summary("var", "var(x)", 6.0, x=X),
    summary("sd", "sd(x)", math.sqrt(6), x=X),
    summary("cov", "cov(x, y)", -10.0, **POINTS),
    summary("cor", "cor(x, y)", -0.5, **POINTS),
    summary("cor of a constant", "cor(x, y)", NAN, x=[1, 1], y=[1, 2]),
    summary("cor of one pair", "cor(x, y)", N, x=[1, N], y=[1, 2]),
    summary("range", "max(x) - min(x)", 6, x=X),
    summary("max of text", "max(x)", "é", x=["z", "é", N, "Z"]),
    summary("median", "median(x)", 2.5, x=[4, 1, N, 2, 3]),
    summary("quantile", "quantile(x, 0.9)", 6.1, x=X),
    summary("mode goes to the earliest row", "mode(x)", 5, x=[N, N, N, 5, 2, 2, 5]),
    summary("first skips nothing", "first(x)", N, x=[N, 2]),
    summary("first skips when asked", "first(x, skip_nulls = true)", 2, x=[N, 2]),
    summary("last where", "last(x, where = x < 4)", 1, x=X),
    summary("nth", "nth(x, 2)", 1, x=X),
    summary("nth from the end", "nth(x, -1)", 7, x=X),
    summary("nth outside", "nth(x, 5)", N, x=X),
    summary("min_by goes to the earliest row", "min_by(x, k)", "b", x=["a", "b", "c", N], k=[N, 1, 1, 0]),
    summary("max_by goes to the earliest row", "max_by(x, k)", "a", x=["a", "b", "c"], k=[NAN, INF, NAN]),
    summary("same", "same(x)", "oak", x=["oak", N, "oak"]),
    Case(
        "not the same", dict(g=["north", "north"], x=[1, 2]), "group_by(g) | summarize(z = same(x))", "north"
    ),
    summary("any", "any(x > 6)", True, x=X),
    summary("all", "all(x > 0)", True, x=X),
    summary("any of nothing", "any(x > 6, where = x > 9)", N, x=X),
    summary("trapz in row order", "trapz(x, y)", 10.0, **POINTS),
    summary("trapz of one pair", "trapz(x, y)", 0.0, x=[1], y=[5]),
    summary("interp", "interp(3, x, y)", 10.0, **POINTS),
    summary("interp outside", "interp(-1, x, y) + interp(9, x, y)", 10.0, **POINTS),
    summary("join_text", 'join_text(x, ", ")', "a, , b", x=["a", N, "", "b"]),
    summary("median deviation", "median(abs(x - median(x)))", 1.5, x=X),
    summary("window in an aggregate", "max(cumsum(x))", 3, x=[1, 2, -5, 4]),
    Case(
        "quantiles beside a null key",
        dict(g=["p", N, "p", "q", "q", "p"], v=[10, -99, 30, 5, 7, 20]),
        "group_by(g) | summarize(m = median(v), q = quantile(v, 0.25))",
        dict(g=["p", N, "q"], m=[20.0, -99.0, 6.0], q=[15.0, -99.0, 5.5]),
    ),
]

WINDOWS = [
    per_row("row_index", "row_index()", [0, 1, 2, 3, 4], x=X),
    per_row("row_index in an order", "row_index(order_by = desc(x))", [1, 4, 3, 2, 0], x=X),
    per_row("rank", "rank(x)", [2, N, 1, 2, 4], x=X),
    per_row("rank descending", "rank(desc(x))", [2, N, 4, 2, 1], x=X),
    per_row("rank by two keys", "rank(x, desc(y))", [3, N, 1, 2, N], x=X, y=[1, 1, 1, 2, N]),
    per_row("dense_rank", "dense_rank(x)", [2, N, 1, 2, 3], x=X),
    per_row("ntile", "ntile(x, 3)", [1, N, 1, 2, 3], x=X),
    per_row("lag", "lag(x)", [N, 4, N, 1, 4], x=X),
    per_row("the default is only for outside", "lag(x, n = 2, default = 0)", [0, 0, 4, N, 1], x=X),
    per_row("lead", "lead(x, default = -1)", [N, 1, 4, 7, -1], x=X),
    per_row("diff", "diff(x, default = 0)", [0, N, N, 3, 3], x=X),
    per_row("cumsum", "cumsum(x)", [4, N, 5, 9, 16], x=X),
    per_row("cumprod", "cumprod(x)", [4, N, 4, 16, 112], x=X),
    per_row("cummin", "cummin(x)", [4, N, 1, 1, 1], x=X),
    per_row("cummax keeps nan", "cummax(x)", [1.0, NAN, N, NAN], x=[1.0, NAN, N, 5.0]),
    per_row("cummean", "cummean(x)", [4.0, N, 2.5, 3.0, 4.0], x=X),
    per_row("fill_forward", "fill_forward(x)", [N, "a", "a", "b", "b"], x=[N, "a", N, "b", N]),
    per_row("fill_backward", "fill_backward(x)", ["a", "a", "b", "b", N], x=[N, "a", N, "b", N]),
    per_row("run_id", "run_id(x)", [0, 0, 1, 1, 2, 2], x=[NAN, NAN, N, N, 0.0, -0.0]),
    per_row("ewm_mean", "ewm_mean(x, 0.25)", [4.0, N, 5.0, 3.75], x=[4, N, 8, 0]),
    per_row(
        "order_by a list",
        "cumsum(v, order_by = [a, desc(b)])",
        [7, 6, 4],
        v=[1, 2, 4],
        a=[N, 1, 1],
        b=[9, 1, 2],
    ),
    per_row("rolling needs a full window", "rolling_sum(x, 2)", [N, N, N, 5, 11], x=X),
    per_row("rolling skips nulls", "rolling_mean(x, 2, min_count = 1)", [4.0, 4.0, 1.0, 2.5, 5.5], x=X),
    per_row("rolling_min", "rolling_min(x, 3, min_count = 2)", [N, N, 1, 1, 1], x=X),
    per_row("rolling_max forgets nan", "rolling_max(x, 2)", [N, NAN, NAN, 3.0], x=[1.0, NAN, 3.0, 2.0]),
    per_row("rolling_sum forgets infinity", "rolling_sum(x, 2)", [N, INF, 3.0], x=[INF, 1.0, 2.0]),
    per_row("rolling_median", "rolling_median(x, 3)", [N, N, 5.0, 5.0], x=[9, 1, 5, 6]),
    per_row(
        "rolling by time",
        'rolling_sum(v, duration("30m"), order_by = t)',
        [13, 2, 6, 13, N, 41],
        t=MINUTES,
        v=[1, 2, 4, 8, 16, 32],
    ),
    Case(
        "ordered window",
        dict(g=[1, 1, 1, 2, 2], t=[30, 10, 20, 2, 1], v=[1, 2, 4, 8, 16]),
        "group_by(g) | mutate(s = cumsum(v, order_by = t)) | ungroup() | select(s)",
        dict(s=[7, 2, 6, 24, 16]),
    ),
    Case(
        "rolling forgets",
        dict(x=[5e8, 0.003, 2.0, 2.0, 2.0, 2.0]),
        "mutate(s = rolling_sd(x, 3)) | tail(2) | select(s)",
        dict(s=[0.0, 0.0]),
    ),
]

ROW_BY_ROW = [
    per_row("power binds tighter than minus", "-x ** 2 + 2 ** 3 ** x", [508], x=[2]),
    per_row(
        "not binds looser than comparison",
        "not x > 1 or x == 4 and x < 0",
        [False, N, True, False, False],
        x=X,
    ),
    per_row("comparisons chain", "1 < x <= 4", [True, N, False, True, False], x=X),
    per_row("coalesce", "coalesce(x, y, 0)", [1, 5, 0], x=[1, N, N], y=[9, 5, N]),
    per_row("case_when takes the first", 'case_when(x > 5, "a", x > 2, "b")', ["b", N, N, "b", "a"], x=X),
    per_row("is_nan", "is_nan(x)", [True, N, False], x=[NAN, N, INF]),
    per_row("is_null", "is_null(x)", [False, True], x=[NAN, N]),
    per_row("least", "least(x, y)", [1.0, 2.0, NAN, N], x=[1.0, N, NAN, N], y=[3.0, 2.0, 0.0, N]),
    per_row("greatest", "greatest(x, 4)", [4, 4, 4, 4, 7], x=X),
    per_row("round to even", "round(x)", [0.0, 2.0, 2.0, -2.0], x=[0.5, 1.5, 2.5, -2.5]),
    per_row("round to digits", "round(x, digits = 2)", [0.12, 3.14], x=[0.125, math.pi]),
    per_row("outside the domain", "sqrt(x) + log(x)", [NAN, -INF, 1.0], x=[-1, 0, 1]),
    per_row("negative literal exponent", "x ** -1", [0.25], x=[4]),
    per_row("negative exponent", "2 ** x", "negative", x=[-1]),
    per_row(
        "date literal",
        'x >= date("2024-01-31")',
        [False, True],
        x=[datetime.date(2024, 1, day) for day in (30, 31)],
    ),
]

CASES = AGGREGATES + WINDOWS + ROW_BY_ROW
