"""Small tables whose numbers are exact in binary, so that a sum does not depend on its order."""

import datetime
import math
from decimal import Decimal

import pyarrow as pa

from reference.frame import ordered

from .keys import KEY_TYPES, NEW_YEAR

SHAPES = ["few", "many", "giant", "distinct", "sorted", "clustered", "skewed"]

# What an expression may use each column of `table` for; see `generate.expressions`.
ROLES = {
    "row": "int",
    "k1": "key",
    "k2": "key",
    "k3": "key",
    "i": "int",
    "j": "int",
    "x": "exact",
    "y": "exact",
    "b": "bool",
    "s": "text",
    "d": "decimal",
    "t": "time",
    "big": "big",
    "rider": "rider",
}

RIDERS = [
    (pa.list_(pa.int32()), lambda row: [row, None, -row][: row % 4]),
    (pa.large_list(pa.string()), lambda row: [f"item {row}"] * (row % 3)),
    (pa.list_(pa.float32(), 2), lambda row: [row / 2, None]),
    (
        pa.struct({"id": pa.int64(), "tags": pa.list_(pa.string())}),
        lambda row: {"id": row, "tags": ["t"] * (row % 2)},
    ),
    (pa.struct({"note": pa.string_view()}), lambda row: {"note": f"longer than twelve bytes {row}"}),
    (pa.map_(pa.string(), pa.int8()), lambda row: [(f"m{row}", row % 100)]),
    (pa.month_day_nano_interval(), lambda row: (row, -row, 1)),
    (pa.null(), lambda row: None),
]


def row_count(random):
    low, high = random.choices([(0, 0), (1, 3), (4, 30), (31, 70), (71, 150)], [1, 2, 12, 5, 1])[0]
    return random.randint(low, high)


def with_nulls(random, values):
    share = random.choices([0, 0.1, 0.5, 1], [10, 8, 3, 1])[0]
    return [None if random.random() < share else value for value in values]


def key_values(random, key_type, rows, shape):
    size = {"few": 3, "giant": 1, "distinct": rows}.get(shape, 2 + rows // 3)
    pool = key_type.pool(random, size)
    if shape == "distinct":
        return pool
    weights = [1 / (1 + place) ** 2 for place in range(size)] if shape == "skewed" else None
    values = random.choices(pool, weights, k=rows)
    values = values if shape == "giant" else with_nulls(random, values)
    if shape == "clustered":
        return sorted(values, key=[*pool, None].index)
    if shape == "sorted":
        return [values[row] for row in ordered(range(rows), [(values, random.random() < 0.2)])]
    return values


def key_column(random, rows, key_type=None, shape=None):
    key_type = KEY_TYPES[key_type or random.choice(list(KEY_TYPES))]
    return key_type.array(random, key_values(random, key_type, rows, shape or random.choice(SHAPES)))


def drawn(random, rows, pool, *types):
    return pa.array(with_nulls(random, random.choices(pool, k=rows)), random.choice(types))


def quarters(random, rows, special=()):
    return drawn(random, rows, [*(step / 4 for step in range(-8, 13)), *special], pa.float64(), pa.float32())


def small_integers(random, rows):
    return drawn(random, rows, range(-4, 8), pa.int8(), pa.int16(), pa.int32(), pa.int64())


def words(random, rows):
    pool = [
        "",
        "ash",
        "elm",
        "oak",
        "é",
        "more than sixteen bytes long",
        "and more than thirty-two bytes long too",
    ]
    return drawn(random, rows, pool, pa.string(), pa.large_string(), pa.string_view())


def times(random, rows):
    pool = [NEW_YEAR + datetime.timedelta(minutes=10 * step) for step in range(2 + rows // 2)]
    return drawn(random, rows, pool, pa.timestamp("s"), pa.timestamp("ms"), pa.timestamp("us", "UTC"))


def big_integers(random, rows):
    if random.random() < 0.3:
        return drawn(
            random, rows, [0, 1, 2, 3, 2**53 + 1, random.choice([2**62, 2**63, 2**64 - 1])], pa.uint64()
        )
    edge = random.choice([2**31, 2**53 + 1, 2**62, 2**63 - 1])
    return drawn(random, rows, [0, 1, -1, 2, edge, -edge, -edge - 1], pa.int64())


def rider(random, rows):
    type, value = random.choice(RIDERS)
    return pa.array(with_nulls(random, map(value, range(rows))), type)


def table(random, key_type=None, shape=None):
    """The columns of ROLES, with `k1` of the given type and shape."""
    rows = row_count(random)
    special = random.choices([[], [math.nan, -0.0], [math.nan, math.inf, -math.inf]], [4, 3, 1])[0]
    columns = {
        "row": pa.array(range(rows), pa.int64()),
        "k1": key_column(random, rows, key_type, shape),
        "k2": key_column(random, rows, shape="few"),
        "k3": key_column(random, rows),
        "i": small_integers(random, rows),
        "j": drawn(random, rows, range(1, 5), pa.uint8(), pa.uint32(), pa.int64()),
        "x": quarters(random, rows, special),
        "y": quarters(random, rows),
        "b": drawn(random, rows, [True, False], pa.bool_()),
        "s": words(random, rows),
        "d": drawn(
            random, rows, [Decimal(step).scaleb(-2) for step in range(-90, 200, 10)], pa.decimal128(9, 2)
        ),
        "t": times(random, rows),
        "big": big_integers(random, rows),
        "rider": rider(random, rows),
    }
    return pa.table(columns)
