"""Keys, nulls, NaN and the limits of numbers."""

# ruff: noqa: C408

from decimal import Decimal

import pyarrow as pa

from .case import BIG, INF, NAN, Case, N, coded, per_row, rows, summary, unsigned

TOTAL = "group_by(k) | summarize(s = sum(v))"
POWERS = [1, 2, 4, 8, 16]
TRUTHS = dict(p=[True, True, False, False, N], q=[N, False, N, False, N])
SIZES = ["small", "medium", "large"]

CASES = [
    Case(
        "signed zero",
        dict(k=[0.0, 2.5, -0.0, N, NAN, -NAN], v=[*POWERS, 32]),
        TOTAL,
        dict(k=[0.0, 2.5, N, NAN], s=[5, 2, 8, 48]),
    ),
    Case("a group shows its first key", dict(k=[-0.0, 0.0]), "count(k) | select(z = 1 / k)", dict(z=[-INF])),
    rows("zeros tie in a sort", "sort(k)", [2, 0, 1, 3], dict(k=[0.0, -0.0, -1.0, 0.0])),
    Case(
        "empty text",
        dict(k=["", N, "\0", "", " "], v=POWERS),
        TOTAL,
        dict(k=["", N, "\0", " "], s=[9, 2, 4, 16]),
    ),
    Case(
        "extreme keys",
        dict(k=[BIG, -BIG - 1, 2**53, 2**53 + 1, -BIG - 1], v=POWERS),
        TOTAL,
        dict(k=[BIG, -BIG - 1, 2**53, 2**53 + 1], s=[1, 18, 4, 8]),
    ),
    Case(
        "repeated levels",
        dict(k=coded([2, 0, 3, N, 4], ["oak", "elm", "oak", N, "yew"]), v=POWERS),
        TOTAL,
        dict(k=["oak", N, "yew"], s=[3, 12, 16]),
    ),
    Case(
        "keys do not run together",
        dict(a=["ab", "a", N, ""], b=["c", "bc", "", N]),
        "count(a, b) | select(n)",
        dict(n=[1, 1, 1, 1]),
    ),
    rows("a dictionary sorts by value", "sort(k)", [2, 1, 0], dict(k=coded([0, 1, 2], SIZES))),
    rows(
        "an ordered dictionary sorts by level",
        "sort(k)",
        [1, 2, 0],
        dict(k=coded([2, 0, 1], SIZES, ordered=True)),
    ),
    rows("text sorts by its bytes", "sort(k)", [4, 3, 2, 1, 0], dict(k=["😀", "\uffff", "é", "a", "Z"])),
    per_row("nan equals nothing", "x == x", [False, True, N], x=[NAN, INF, N]),
    per_row("nan is not ordered", "x < 1 or x >= 1", [False, True], x=[NAN, 0.0]),
    per_row("and", "p and q", [N, False, False, False, N], **TRUTHS),
    per_row("or", "p or q", [True, True, N, False, N], **TRUTHS),
    per_row("not", "not p", [False, False, True, True, N], **TRUTHS),
    per_row("if_else of null", "if_else(p, 1, 2)", [1, 1, 2, 2, N], **TRUTHS),
    per_row("case_when of null", "case_when(p, 1, default = 2)", [1, 1, 2, 2, 2], **TRUTHS),
    per_row("null in a list", "x in [1, 2]", [True, N, False], x=[1, N, 3]),
    per_row("null not in a list", "x not in [1, 2]", [False, N, True], x=[1, N, 3]),
    summary("where of null", "n(where = p)", 2, **TRUTHS),
    Case(
        "all null group",
        dict(k=[1, 2, 1], v=[6, N, N]),
        "group_by(k) | summarize(s = sum(v), c = count(v), t = sum(v, skip_nulls = false))",
        dict(k=[1, 2], s=[6, N], c=[1, 0], t=[N, N]),
    ),
    summary(
        "where comes before the null check",
        "sum(x, where = y > 0, skip_nulls = false)",
        1,
        x=[1, N],
        y=[1, 0],
    ),
    *(
        summary(f"nan in {name}", f"{name}(x)", NAN, x=[1.0, NAN, 2.0])
        for name in ["sum", "mean", "min", "max", "var", "median"]
    ),
    summary("var of one value", "var(x)", N, x=[3.0, N]),
    summary("each aggregate skips its own nulls", "mean(x) + mean(y)", 12.0, x=[1, 3, N], y=[N, 5, 15]),
    Case(
        "narrow sum", dict(k=[1] * 2000, v=pa.array([300] * 2000, pa.int16())), TOTAL, dict(k=[1], s=[600000])
    ),
    per_row(
        "narrow product", "x * x - y", [16384], x=pa.array([-128], pa.int8()), y=pa.array([0], pa.uint8())
    ),
    per_row("unsigned difference", "x - y", [-1], x=unsigned(1), y=unsigned(2)),
    Case("overflow", dict(k=[1, 1], v=[BIG, BIG]), TOTAL, "overflow"),
    summary("only the whole sum has to fit", "sum(x)", 1, x=[BIG, BIG, -BIG, -BIG, 1]),
    summary("only the whole product has to fit", "prod(x)", 0, x=[BIG, BIG, BIG, 0]),
    summary("unsigned sum", "sum(x)", 2**64 - 1, x=unsigned(2**63, BIG)),
    summary("mean of the largest integers", "mean(x)", float(BIG), x=[BIG, BIG]),
    *(
        per_row(f"overflow in {text}", text, "overflow", x=[-BIG - 1, -1])
        for text in ["x - 1", "x * 2", "-x", "abs(x)", "x // -1", "x ** 2", "cumsum(x)"]
    ),
    per_row("the smallest integer modulo minus one", "x % -1", [0], x=[-BIG - 1]),
    per_row("exact power", "x ** 39", [3**39], x=[3]),
    per_row("integer against float", "x > y", [True, False], x=[2**53 + 1, BIG], y=[2.0**53, 2.0**63]),
    per_row("signed against unsigned", "x < y", [True, True], x=[-1, BIG], y=unsigned(2**64 - 1, 2**63)),
    per_row("division gives a float", "x / 2", [3.5], x=[7]),
    per_row("floor division", "x // y", [3, -4, -4, 3], x=[7, -7, 7, -7], y=[2, 2, -2, -2]),
    per_row("modulo", "x % y", [1, 1, -1, -1], x=[7, -7, 7, -7], y=[2, 2, -2, -2]),
    per_row("float modulo", "x % y", [0.5, NAN], x=[-7.5, 1.0], y=[2.0, 0.0]),
    per_row("zero divisor", "x // y", "zero", x=[1], y=[0]),
    per_row("zero divisor under a null", "x % y", [N, 1], x=[N, 3], y=[0, 2]),
    per_row("guarded division", "if_else(b == 0, 0, a // b)", [-4, 0], a=[-7, 7], b=[2, 0]),
    per_row("a guard covers only its branch", "if_else(b == 0, 0, a // b) + a // b", "zero", a=[7], b=[0]),
    per_row("guarded group value", "if_else(a > 9, sum(a) // sum(b), 0)", [0, 0], a=[1, 2], b=[1, -1]),
    per_row("a branch hides no row from an aggregate", "if_else(x > 0, 0, nth(x, -2))", [0, 3], x=[3, -1]),
    summary("where guards the argument", "sum(a // b, where = b != 0)", -4, a=[-7, 7], b=[2, 0]),
    summary(
        "decimal sum",
        "sum(x)",
        Decimal("12345678901234567890.30"),
        x=[Decimal("12345678901234567890.10"), Decimal("0.20")],
    ),
    summary("large mean", "var(x)", 1.0, x=[1e9 + 1, 1e9 + 2, 1e9 + 3]),
    summary("large means in cov", "cov(x, x)", 1.0, x=[1e9 + 1, 1e9 + 2, 1e9 + 3]),
    summary(
        "a formula is computed as written", "sum((x - mean(x)) ** 2)", 2.0, x=[1e9 + 1, 1e9 + 2, 1e9 + 3]
    ),
]
