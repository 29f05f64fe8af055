"""Windows over one group's values, already in the window's order. Each gives a value per row."""

import datetime
import math

from .aggregates import FLOAT, INT, mean, median, sd
from .frame import Failure, Unspecified, fit, identity, ordered, split
from .scalars import SCALARS, first_kind, largest, smallest, summed, widened


def present(values):
    return [value for value in values if value is not None]


def lag(x, n=1, default=None):
    return [x[row - n] if 0 <= row - n < len(x) else default for row in range(len(x))]


def lead(x, n=1, default=None):
    return lag(x, -n, default)


def diff(x, n=1, default=None):
    _, subtract = SCALARS["Sub"]
    return [subtract(x[row], x[row - n]) if 0 <= row - n < len(x) else default for row in range(len(x))]


def cumulative(function):
    return lambda x: [None if x[row] is None else function(present(x[: row + 1])) for row in range(len(x))]


def fill_forward(x):
    return [(present(x[: row + 1]) or [None])[-1] for row in range(len(x))]


def run_id(x):
    changes = [row > 0 and identity(x[row]) != identity(x[row - 1]) for row in range(len(x))]
    return [sum(changes[: row + 1]) for row in range(len(x))]


def ewm_mean(x, alpha):
    def smooth(values):
        if any(map(math.isinf, values)):
            raise Unspecified("smoothing an infinity")
        level = values[0]
        for value in values[1:]:
            level = (1 - alpha) * level + alpha * value
        return level

    return cumulative(smooth)(x)


def ntile(x, n):
    rows = ordered([row for row in range(len(x)) if x[row] is not None], [(x, False)])
    size, larger = divmod(len(rows), n)
    tiles = [tile + 1 for tile in range(n) for _ in range(size + (tile < larger))]
    tile_of_row = dict(zip(rows, tiles, strict=True))
    return [tile_of_row.get(row) for row in range(len(x))]


def rolling(function):
    def compute(x, width, min_count=None, *, times=None):
        by_time = isinstance(width, datetime.timedelta)
        if by_time and times is None:
            raise Failure("a duration needs order_by")

        def window(row):
            if not by_time:
                return x[max(0, row + 1 - width) : row + 1]
            known = [other for other, time in enumerate(times) if None not in (time, times[row])]
            return [x[other] for other in known if datetime.timedelta(0) <= times[row] - times[other] < width]

        needed = min_count or (1 if by_time else width)
        windows = [present(window(row)) for row in range(len(x))]
        return [function(values) if len(values) >= needed else None for values in windows]

    return compute


def ranks(rows, keys, dense):
    """The rank of each row that has one."""
    columns = [values for values, _ in keys]
    complete = [row for row in rows if all(values[row] is not None for values in columns)]
    ties = split(ordered(complete, keys), columns)
    return {
        row: 1 + (place if dense else sum(map(len, ties[:place])))
        for place, tied in enumerate(ties)
        for row in tied
    }


WINDOWS = {
    "ntile": (INT, ntile),
    "lag": (first_kind, lag),
    "lead": (first_kind, lead),
    "diff": (widened, diff),
    "cumsum": (summed, cumulative(sum)),
    "cumprod": (widened, cumulative(lambda values: fit(math.prod(values)))),
    "cummin": (first_kind, cumulative(smallest)),
    "cummax": (first_kind, cumulative(largest)),
    "cummean": (FLOAT, cumulative(mean)),
    "fill_forward": (first_kind, fill_forward),
    "fill_backward": (first_kind, lambda x: fill_forward(x[::-1])[::-1]),
    "run_id": (INT, run_id),
    "ewm_mean": (FLOAT, ewm_mean),
    "rolling_sum": (summed, rolling(sum)),
    "rolling_mean": (FLOAT, rolling(mean)),
    "rolling_min": (first_kind, rolling(smallest)),
    "rolling_max": (first_kind, rolling(largest)),
    "rolling_sd": (FLOAT, rolling(sd)),
    "rolling_median": (FLOAT, rolling(median)),
}
