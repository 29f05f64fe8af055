"""Pairs of tables whose keys partly overlap."""

import datetime
import math

import pyarrow as pa

from . import tables
from .keys import FAMILIES, INTEGER_TYPES, KEY_TYPES, NEW_YEAR

KINDS = ["inner", "left", "right", "full", "semi", "anti"]


def sizes(random):
    """Either side may be empty, or much the larger."""
    return [random.choices([0, 1, 4, 15, 50], [1, 1, 4, 6, 3])[0] for _ in range(2)]


def holds(key_type, value):
    try:
        return value != value or pa.scalar(value, value_type(key_type)).as_py() == value
    except (OverflowError, pa.ArrowInvalid):
        return False


def value_type(key_type):
    return getattr(key_type.type, "value_type", key_type.type)


def key_pair(random, rows, key_type=None, unique=(False, False)):
    """A left and a right key column, at times of different types that join by value."""
    name = key_type or random.choice(list(KEY_TYPES))
    family = next((family for family in FAMILIES if name in family), [name])
    types = [KEY_TYPES[name], KEY_TYPES[random.choice([name, random.choice(family)])]]
    size = max(rows) + 2 if any(unique) else random.choice([1, 3, 8, 30])
    shared = types[0].pool(random, size) + types[1].pool(random, 2)

    def column(key_type, count, distinct):
        pool = [value for value in shared if types[0] is types[1] or holds(key_type, value)] or [None]
        if distinct:
            pool = list({"NaN" if value != value else value: value for value in pool}.values())
            values = random.sample(pool + [None] * (count - len(pool)), count)
        else:
            values = random.choices(random.sample(pool, math.ceil(len(pool) * 0.8)), k=count)
        if random.random() < 0.2:
            values.sort(key=[*pool, None].index)
        return key_type.array(random, tables.with_nulls(random, values))

    return [column(*side) for side in zip(types, rows, unique, strict=True)]


# What inequalities compare: (types that compare with each other, values, distances for `within`).
SCALES = {
    "integer": (INTEGER_TYPES, range(20), ["0", "1", "4"]),
    "signed": (INTEGER_TYPES[:4], range(-9, 9), ["0", "3"]),
    "extreme": (
        [pa.int64()],
        [-(2**63), -(2**53) - 1, -1, 0, 2**53, 2**53 + 1, 2**63 - 1],
        ["1", "9223372036854775807"],
    ),
    "float": (
        [pa.float32(), pa.float64()],
        [math.nan, -0.0, *(step / 4 for step in range(-6, 9))],
        ["0.0", "0.75"],
    ),
    "date": (
        [pa.date32()],
        [NEW_YEAR.date() + datetime.timedelta(day) for day in range(15)],
        ['duration("2d")'],
    ),
    "timestamp": (
        [pa.timestamp("s"), pa.timestamp("ms")],
        [NEW_YEAR + datetime.timedelta(minutes=10 * step) for step in range(20)],
        ['duration("30m")', 'duration("1h")'],
    ),
    "text": (
        [pa.string(), pa.large_string(), pa.string_view()],
        ["", "a", "ab", "b", "é", "x" * 20, "x" * 21],
        [],
    ),
}


def scale_column(random, rows, scale):
    types, values, _ = SCALES[scale]
    return tables.drawn(random, rows, values, *types)


def sides(random, rows, left, right):
    """Two tables with the given columns, then row numbers, a name they share, and a column of any type."""

    def side(columns, count, name):
        extra = tables.rider(random, count) if random.random() < 0.5 else tables.key_column(random, count)
        row = pa.array(range(count), pa.int32())
        return pa.table(
            {f"{name}_row": row, **columns, "note": tables.words(random, count), f"{name}_extra": extra}
        )

    return side(left, rows[0], "left"), side(right, rows[1], "right")


def keyed_sides(random, rows, key_types, unique=(False, False)):
    """Left columns, right columns and the equalities between them, under the same name or under two."""
    left, right, on = {}, {}, []
    for number, key_type in enumerate(key_types):
        name = f"k{number}"
        other_name = random.choice([name, f"r{number}"])
        left[name], right[other_name] = key_pair(random, rows, key_type, unique)
        on.append(name if name == other_name and random.random() < 0.8 else f"{name} == {other_name}")
    return left, right, on


def listed(random, conditions):
    if len(conditions) == 1 and random.random() < 0.7:
        return conditions[0]
    return f"[{', '.join(random.sample(conditions, len(conditions)))}]"
