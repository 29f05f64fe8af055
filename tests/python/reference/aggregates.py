"""Aggregates over one group's values. `where` and nulls are settled before any of these is called."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass

from .frame import Failure, Unspecified, fit, sort_key, split
from .scalars import always, divide, first_kind, largest, smallest, summed, widened

FLOAT, INT = always("float"), always("int")

# Parameters with these names take a list of values; the others take a constant.
COLUMN_PARAMETERS = ("x", "y", "w", "key")


@dataclass(frozen=True)
class Aggregate:
    kind: Callable
    compute: Callable
    skip_nulls: bool = True
    empty: object = None


def mean(x):
    return float(sum(x)) / len(x)


def comoment(x, y):
    x_mean, y_mean = mean(x), mean(y)
    return sum((float(a) - x_mean) * (float(b) - y_mean) for a, b in zip(x, y, strict=True))


def cov(x, y):
    return comoment(x, y) / (len(x) - 1) if len(x) > 1 else None


def sd(x):
    return math.sqrt(cov(x, x)) if len(x) > 1 else None


def cor(x, y):
    return divide(comoment(x, y), math.sqrt(comoment(x, x) * comoment(y, y))) if len(x) > 1 else None


def weighted_mean(x, w):
    return divide(sum(a * b for a, b in zip(x, w, strict=True)), sum(w))


def quantile(x, p):
    if any(map(math.isnan, x)):
        return math.nan
    x = sorted(map(float, x))
    place = p * (len(x) - 1)
    low, high = x[math.floor(place)], x[math.ceil(place)]
    if low == high:
        return low
    if math.isinf(high - low):
        raise Unspecified("interpolation towards an infinity")
    return low + (high - low) * (place % 1)


def median(x):
    return quantile(x, 0.5)


def distinct_rows(x):
    return split(range(len(x)), [x])


def same(x):
    if len(distinct_rows(x)) > 1:
        raise Failure("more than one value")
    return x[0]


def nth(x, i):
    return x[i] if -len(x) <= i < len(x) else None


def chosen_by(pick):
    return lambda x, key: x[pick(range(len(x)), key=lambda row: sort_key(key[row]))]


def trapz(x, y):
    steps = itertools.pairwise(zip(x, y, strict=True))
    return sum((x1 - x0) * (y0 + y1) / 2 for (x0, y0), (x1, y1) in steps)


def interp(at, x, y):
    if not all(map(math.isfinite, x + y)):
        raise Unspecified("interpolation between points that are not finite")
    points = sorted(zip(x, y, strict=True), key=lambda point: point[0])
    for (x0, y0), (x1, y1) in itertools.pairwise(points):
        if x0 <= at < x1:
            return y0 + (y1 - y0) * (at - x0) / (x1 - x0)
    return points[0 if at < points[0][0] else -1][1]


AGGREGATES = {
    "count": Aggregate(INT, lambda x: len(x), empty=0),
    "n_distinct": Aggregate(INT, lambda x: len(distinct_rows(x)), empty=0),
    "sum": Aggregate(summed, lambda x: sum(x)),
    "prod": Aggregate(widened, lambda x: fit(math.prod(x))),
    "mean": Aggregate(FLOAT, mean),
    "weighted_mean": Aggregate(FLOAT, weighted_mean),
    "var": Aggregate(FLOAT, lambda x: cov(x, x)),
    "sd": Aggregate(FLOAT, sd),
    "cov": Aggregate(FLOAT, cov),
    "cor": Aggregate(FLOAT, cor),
    "min": Aggregate(first_kind, lambda x: smallest(x)),
    "max": Aggregate(first_kind, lambda x: largest(x)),
    "median": Aggregate(FLOAT, median),
    "quantile": Aggregate(FLOAT, quantile),
    "mode": Aggregate(first_kind, lambda x: x[max(distinct_rows(x), key=len)[0]]),
    "first": Aggregate(first_kind, lambda x: x[0], skip_nulls=False),
    "last": Aggregate(first_kind, lambda x: x[-1], skip_nulls=False),
    "nth": Aggregate(first_kind, nth, skip_nulls=False),
    "min_by": Aggregate(first_kind, chosen_by(min)),
    "max_by": Aggregate(first_kind, chosen_by(max)),
    "same": Aggregate(first_kind, same),
    "any": Aggregate(always("bool"), lambda x: any(x)),
    "all": Aggregate(always("bool"), lambda x: all(x)),
    "trapz": Aggregate(FLOAT, trapz),
    "interp": Aggregate(FLOAT, interp),
    "join_text": Aggregate(always("text"), lambda x, separator: separator.join(x)),
}
