"""A traced function gives what it gives when NumPy runs it on each group."""

import math
import random
import warnings

import numpy as np
import pyarrow as pa
import pytest

import shoal
from shoal import col


def slope(x, y):
    dx = x - np.mean(x)
    return np.sum(dx * (y - np.mean(y))) / np.sum(dx**2)


def spread_of_quartiles(x):
    low, high = np.percentile(x, [25, 75])
    return high - low


def mean_of_large_steps(x):
    steps = np.diff(x)
    return steps[steps > 1].mean()


# Each is the body of a function of floats x and y, integers k and booleans b.
PER_GROUP = """
slope(x, y); spread_of_quartiles(x); mean_of_large_steps(x); np.sum(x); np.sum(k); np.sum(b); np.prod(x)
np.mean(k); np.min(x); np.max(k); np.amax(x); np.ptp(x); np.var(x); np.var(k, ddof=1); np.std(x)
np.std(x, ddof=2); np.var(x, correction=1); np.median(x); x.sum(); x.mean(); x.max() - x.min(); x.std()
x.std(ddof=1); x.var(ddof=0); x.sum(axis=0); x.size; x.shape[0]; np.sum(k, dtype=float)
np.mean(x, axis=-1); np.sum(x, where=b); np.add.reduce(x); np.maximum.reduce(x); np.quantile(x, 0.3)
np.percentile(k, 90); np.average(x); np.average(x, weights=k * k + 1); np.nansum(x); np.nanprod(x)
np.nanmean(x); np.nanvar(x, ddof=1); np.nanstd(x); np.nanmin(x); np.nanmax(x); np.nanmedian(x)
np.nanpercentile(x, 20); np.nanquantile(x, 0.9); np.nanargmax(x); np.nanargmin(x); np.any(b); np.all(k)
np.any(x > 2); (x > -3).all(); np.count_nonzero(k); np.count_nonzero(b); np.size(x); np.argmax(x)
np.argmin(x); k.argmax(); np.argmax(b); y[np.argmax(x)]; y[k.argmin() - 1]; x[x.size // 2]; x[0]; x[-1]
x[2]; k[-3]; x[b][0]; x[b][-1]; x[b][1]; x[1:][0]; np.argmax(x[b]); y[b][np.argmin(x[b])]; x[b].sum()
k[k > 9].sum(); np.prod(x[b]); x[x > 0].mean(); x[b].var(); x[b].size; np.all(x[b] > 0); b[k > 2].any()
np.sum(x[b] * y[b]); slope(x[k > 0], y[k > 0]); np.median(x[~np.isnan(x)]); (x[b] - x[b].mean()).max()
x[:3].sum(); x[-2:].mean(); x[1:-1].max(); x[::2].sum(); x[-5:-1:3].sum(); x[b][1:].sum()
x[: x.size // 2].sum(); np.sum(x[1:] * y[:-1]); np.sum(x[2:] - x[1:-1] * x[:-2]); x[1:][:2].sum()
x[1:][:-1].size; np.sum(x[:-1][b[1:]]); np.diff(x).sum(); np.max(np.abs(np.diff(k))); np.diff(x, n=2).sum()
np.sum(np.diff(b)); np.diff(x[b]).min(); np.diff(k[b])[0]; np.diff(k[b], 2).max(); np.cumsum(x[b]).max()
np.maximum.accumulate(k[1:])[-1]; np.dot(x, y); x @ y; x.dot(k); np.linalg.norm(x); np.linalg.norm(k, 1)
np.linalg.norm(x, np.inf); np.cov(x, y)[0, 1]; np.cov(x, y, bias=True)[1][1]; np.cov(x)
np.corrcoef(x, y)[0, 1]; np.trapezoid(y, x); np.trapezoid(y); np.trapezoid(y[b], dx=0.5)
np.interp(2.5, np.cumsum(k * k + 1), y); np.sqrt(np.mean(x**2)); np.exp(np.mean(np.log(np.abs(x) + 1)))
np.where(b.any(), x.max(), 0.0); round(y.mean())
"""
PER_ROW = """
(x - x.mean()) / x.std(); x / np.sum(np.abs(x)); x - x[0]; np.float64(2) * x - np.int32(1); np.int64(1) < k
x // y; x % y; k // 3; k % -3; -x; +k; abs(k); k**2; 2.0**x; b & (x > 0); b | ~(k > 0); b ^ (k > 0)
divmod(x, 2)[1]; np.add(x, k); np.floor_divide(x, 0.7); np.mod(k, 4); np.power(x, 3); np.float_power(k, -1)
np.square(k); np.maximum(x, y); np.minimum(x, 0); np.fmax(x, y); np.fmin(k, x); np.clip(x, -1, 2)
x.clip(min=0); np.clip(k, None, 1); np.sign(x); np.floor(x); np.ceil(x); np.trunc(x); np.rint(x)
np.round(x * 0.01, 3); np.round(k * 5, -1); np.fabs(k); np.sqrt(x); np.cbrt(x); np.exp(x); np.exp2(x)
np.expm1(x); np.log(x); np.log1p(x); np.log2(x); np.log10(x); np.sin(x); np.cos(x); np.tan(x); np.arcsin(x)
np.arccos(x); np.arctan(x); np.arctan2(x, y); np.hypot(x, y); np.sinh(x); np.cosh(x); np.tanh(x)
np.deg2rad(x); np.degrees(x); np.isnan(x); np.isfinite(x / k); np.isinf(x / k); np.logical_and(k, b)
np.logical_or(x, b); np.logical_not(k); np.logical_xor(k, b); np.isclose(x, y, atol=1); np.where(b, x, 0)
np.where(k, 1, x); np.select([b, k > 0], [x, y], -1); np.nan_to_num(x / k); np.isin(k, [1, 2])
np.cumsum(x); k.cumsum(); np.cumprod(x); np.nancumsum(x); np.nancumprod(x); np.maximum.accumulate(x)
np.minimum.accumulate(x); np.diff(x, prepend=x[0]); np.diff(k, prepend=0); np.diff(b, prepend=b[0])
y.astype(int); k.astype(float); k.astype(bool); b.astype(int); x.copy(); x[:]; np.ones_like(x)
np.zeros_like(k)
np.arcsinh(x); np.arccosh(x); np.arctanh(x); np.copysign(x, y); x.clip(-1, y); x.clip(None, 1); k.round(0)
"""
UNTRACEABLE = """
np.sort(x); np.unique(x); np.fft.fft(x); np.asarray(x); np.max([x[0], y[0]]); np.gcd(k, 2)
np.add.outer(x, y); len(x); float(x[0]); math.sqrt(x[0]); sum(x); max(x[0], 1); x if x[0] > 0 else y
range(x.size); 1 in x; x[::-1]; x[[0, 1]]; x[:, None]; x[b] + y; x[1:] - x; x[:2] - x[-2:]; x[b]
np.diff(x); x[0][0]; np.sum(x.mean()); x * np.ones(3); np.ones(3) * x; np.sum(x, axis=1)
np.sum(x, initial=1); np.add(x, y, out=x); np.where(b); np.quantile(x, 0.5, method="lower")
np.polyfit(x, y, 2); x.astype("float32"); x.dtype; x.tolist(); x[b].sort()
"""


def bodies(text):
    return [body.strip() for line in text.splitlines() for body in line.split(";") if body]


def function_of(body):
    return eval(f"lambda x, y, k, b: {body}")


def random_columns(seed, nan_share):
    rng = np.random.default_rng(seed)
    g = rng.permutation(np.repeat(np.arange(40), rng.integers(1, 9, 40)))
    x, y = rng.integers(-16, 17, (2, g.size)) / 4
    x[rng.random(g.size) < nan_share] = np.nan
    return {"g": g, "x": x, "y": y, "k": rng.integers(-4, 5, g.size), "b": rng.random(g.size) < 0.6}


def by_numpy(function, columns, rows):
    """The result, and whether NumPy had nothing to work on, which allows a null."""
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        try:
            result = function(*(columns[name][rows] for name in "xykb"))
        except (ValueError, IndexError):
            return math.nan, True
    return result, any(
        word in str(each.message) for each in warned for word in ("empty", "freedom", "All-NaN")
    )


def check(body, seed, nan_share, per_row):
    columns, function = random_columns(seed, nan_share), function_of(body)
    grouped = shoal.Table(columns).group_by("g")
    traced = function(*map(col, "xykb"))
    result = grouped.mutate(result=traced)["result"]
    got, nulls = result.to_numpy().astype(float), result.is_null().to_numpy()
    if not per_row:
        assert grouped.summarize(result=traced).nrow == 40
    for group in range(40):
        rows = columns["g"] == group
        expected, may_be_null = by_numpy(function, columns, rows)
        context = f"{body} in group {group} of seed {seed}"
        assert may_be_null or not nulls[rows].any(), context
        np.testing.assert_allclose(got[rows], np.asarray(expected, float), 1e-9, 1e-12, err_msg=context)


@pytest.mark.parametrize("body", bodies(PER_GROUP))
def test_a_value_per_group_is_numpys(body):
    check(body, seed=1, nan_share=0, per_row=False)
    check(body, seed=2, nan_share=0.2, per_row=False)


@pytest.mark.parametrize("body", bodies(PER_ROW))
def test_a_value_per_row_is_numpys(body):
    check(body, seed=3, nan_share=0.15, per_row=True)


def random_body(rng, depth, per_row, mask=""):
    """Of operations that are exact on quarters, so that rounding cannot tip a comparison."""

    def array(mask=mask):
        return random_body(rng, depth - 1, True, mask)

    def either():
        return random_body(rng, depth - 1, per_row and rng.random() < 0.5, mask)

    if depth == 0:
        return rng.choice("xyk") + mask if per_row else rng.choice(["2", "0.5", "x.size", "y[0]", "k[-1]"])
    if not per_row:
        reduction = rng.choice(["sum", "nansum", "size", "count_nonzero", "max", "min", "median", "argmax"])
        may_be_empty = reduction in ("sum", "nansum", "size", "count_nonzero")
        return f"np.{reduction}({array(rng.choice(['', '[b]', '[1:]', '[:2]']) if may_be_empty else '')})"
    return rng.choice(
        [
            lambda: f"({array()} {rng.choice('+-*')} {either()})",
            lambda: f"np.{rng.choice(['maximum', 'minimum', 'fmax'])}({either()}, {array()})",
            lambda: f"np.{rng.choice(['abs', 'floor', 'sign', 'cumsum', 'maximum.accumulate'])}({array()})",
            lambda: f"np.where({array()} > {either()}, {either()}, {either()})",
        ]
    )()


@pytest.mark.parametrize("seed", range(60))
def test_random_functions_are_numpys(seed):
    per_row = seed % 2 == 0
    check(random_body(random.Random(seed), 3, per_row), seed, 0.1 * (seed % 3), per_row)


def test_a_straight_line_fit_is_numpys():
    x, y = np.random.default_rng(0).normal(size=(2, 50))
    gradient, intercept = np.polyfit(col("x"), col("y"), 1)
    fitted = shoal.Table({"x": x, "y": y}).summarize(gradient=gradient, intercept=intercept)
    np.testing.assert_allclose(fitted.to_numpy()[0], np.polyfit(x, y, 1))


X = col("x")
HOLED = shoal.Table({"x": [1.0, None, 3.0, math.nan, 8.0]})


@pytest.mark.parametrize(
    "function", [np.sum, np.mean, np.var, np.min, np.median, np.ptp, np.argmax, np.any, np.linalg.norm]
)
def test_a_null_makes_a_reduction_null(function):
    assert HOLED.summarize(result=function(X)).to_dict() == {"result": [None]}


def test_nan_functions_and_masks_skip_nulls():
    got = HOLED.summarize(np.nanmean(X), np.nansum(X), X[~np.isnan(X)].size, X[X > 2].sum(), X.size)
    assert got.to_numpy().tolist() == [[4, 12, 3, 11, 5]]


def test_a_null_spreads_through_elementwise_and_running_functions():
    got = HOLED.head(3).select(most=np.maximum(X, 2), either=np.fmax(X, 2), total=np.cumsum(X))
    assert got.to_dict() == {"most": [2, None, 3], "either": [2, 2, 3], "total": [1, None, None]}


def test_no_rows_give_numpys_identities():
    empty = shoal.Table({"x": pa.array([], pa.int64())})
    got = empty.summarize(sum=np.sum(X), prod=np.prod(X), all=np.all(X), mean=np.mean(X))
    assert got.to_dict() == {"sum": [0], "prod": [1], "all": [True], "mean": [None]}


def test_times_are_traced_too():
    table = shoal.Table({"g": [1, 1, 1, 2], "t": np.array([0, 20, 500, 7], "M8[s]")}).group_by("g")
    gaps = np.diff(col("t"))
    active = np.sum(gaps[gaps < np.timedelta64(1, "m")]) / np.timedelta64(1, "s")
    assert table.summarize(active=active)["active"].to_pylist() == [20, 0]


def test_var_is_shoals_or_numpys_but_never_a_guess():
    table = shoal.Table({"x": [1, 3]})
    assert table.summarize(a=X.var(), b=np.var(X), c=X.var(ddof=0)).to_numpy().tolist() == [[2, 1, 1]]
    with pytest.raises(shoal.Error, match=r"np\.var\(x\).*shoal\.var\(x\)"):
        (lambda x: x.var())(X)
    with pytest.raises(shoal.Error, match="In Shoal it is sd"):
        X.std()


@pytest.mark.parametrize("body", bodies(UNTRACEABLE))
def test_what_cannot_be_traced_offers_apply(body):
    with pytest.raises(shoal.Error, match=r"shoal\.apply"):
        shoal.Table(random_columns(0, 0)).mutate(result=function_of(body)(*map(col, "xykb")))


def test_masks_from_different_functions_of_one_name_do_not_line_up():
    low, high = shoal.apply(lambda x: x < 2, X), shoal.apply(lambda x: x > 2, X)
    assert HOLED.summarize(z=np.sum(X[high] * X[high])).to_dict() == {"z": [73]}
    with pytest.raises(shoal.Error, match="different rows"):
        X[low] * X[high]


def test_errors_and_names_quote_the_numpy_call():
    table = shoal.Table({"x": [1, 2], "name": ["a", "b"]})
    assert table.summarize(np.std(X, ddof=1)).columns == ["np.std(x, ddof = 1)"]
    with pytest.raises(shoal.Error, match=r"summarize: m = np\.mean\(name\)"):
        table.summarize(m=np.mean(col("name")))
