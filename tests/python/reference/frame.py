"""Tables as lists of Python values, and the one equality and order that keys share."""

from dataclasses import dataclass, replace

import pyarrow as pa


class Failure(Exception):
    """The pipeline or its data is wrong, so Shoal must raise an error."""


class Unspecified(Exception):
    """More than one answer is right, so there is nothing to compare."""


class Level(str):
    """A value of an ordered dictionary: equal by its text, ordered by its position."""

    def __new__(cls, text, position):
        level = super().__new__(cls, text)
        level.position = position
        return level


KINDS = {
    "null": [pa.types.is_null],
    "bool": [pa.types.is_boolean],
    "uint64": [pa.types.is_uint64],
    "int": [pa.types.is_integer],
    "float": [pa.types.is_floating],
    "decimal": [pa.types.is_decimal],
    "text": [pa.types.is_string, pa.types.is_large_string, pa.types.is_string_view],
    "binary": [pa.types.is_binary, pa.types.is_large_binary, pa.types.is_binary_view],
    "date": [pa.types.is_date],
    "zoned timestamp": [lambda type: pa.types.is_timestamp(type) and type.tz is not None],
    "timestamp": [pa.types.is_timestamp],
}
INTEGERS = {"bool", "int", "uint64"}


def kind_of(type):
    """An Arrow type without its width or layout."""
    if pa.types.is_dictionary(type):
        return kind_of(type.value_type)
    return next((kind for kind, tests in KINDS.items() if any(test(type) for test in tests)), str(type))


def common_kind(*kinds):
    present = set(kinds) - {"null"} or {"null"}
    if len(present) == 1:
        return present.pop()
    for kind, narrower in [("int", INTEGERS), ("float", INTEGERS), ("decimal", INTEGERS)]:
        if present <= narrower | {kind}:
            return kind
    raise Failure(f"no common type for {sorted(present)}")


def convert(value, kind):
    return float(value) if kind == "float" and isinstance(value, int) else value


def fit(number, kind="int"):
    """The number itself, unless it is an integer that 64 bits cannot hold."""
    limits = range(2**64) if kind == "uint64" else range(-(2**63), 2**63)
    if isinstance(number, int) and number not in limits:
        raise Failure("overflow")
    return number


def is_nan(value):
    return isinstance(value, float) and value != value


def identity(value):
    """Equal exactly where two values are the same key."""
    return ("NaN",) if is_nan(value) else value


def sort_key(value):
    if is_nan(value):
        return (1, 0)
    return (0, value.position if isinstance(value, Level) else value)


def split(rows, columns):
    """The rows of each distinct key, in order of first appearance."""
    parts = {}
    for row in rows:
        parts.setdefault(tuple(identity(values[row]) for values in columns), []).append(row)
    return list(parts.values())


def ordered(rows, keys, nulls_first=False):
    """The rows, stably sorted by keys of the form (values, descending)."""
    for values, descending in reversed(keys):
        nulls = [row for row in rows if values[row] is None]
        places = {row: sort_key(values[row]) for row in rows if values[row] is not None}
        present = sorted(places, key=places.get, reverse=descending)
        rows = nulls + present if nulls_first else present + nulls
    return rows


@dataclass(frozen=True)
class Column:
    kind: str
    values: list

    @staticmethod
    def of(kind, values):
        return Column(kind, [convert(value, kind) for value in values])

    @staticmethod
    def from_arrow(array):
        values = array.to_pylist()
        if pa.types.is_dictionary(array.type) and array.type.ordered and values:
            levels = next(chunk for chunk in array.chunks if len(chunk)).dictionary.to_pylist()
            values = [value if value is None else Level(value, levels.index(value)) for value in values]
        return Column(kind_of(array.type), values)

    def take(self, rows):
        """A row of None gives a null."""
        return Column(self.kind, [None if row is None else self.values[row] for row in rows])


@dataclass(frozen=True)
class Frame:
    columns: dict
    nrow: int
    keys: tuple = ()

    @staticmethod
    def from_arrow(table):
        return Frame({name: Column.from_arrow(table[name]) for name in table.column_names}, table.num_rows)

    def __getitem__(self, name):
        if name not in self.columns:
            raise Failure(f"no column is named {name}")
        return self.columns[name]

    def groups(self):
        """The rows of each group. An ungrouped frame is one group, even with no rows."""
        rows = list(range(self.nrow))
        return split(rows, [self[key].values for key in self.keys]) if self.keys else [rows]

    def grouped_by(self, keys):
        return replace(self, keys=tuple(dict.fromkeys(keys)))

    def take(self, rows):
        return Frame({name: column.take(rows) for name, column in self.columns.items()}, len(rows), self.keys)

    def with_column(self, name, column):
        if name in self.keys:
            raise Failure(f"{name} is a group column")
        return replace(self, columns={**self.columns, name: column})

    def with_new_column(self, name, column):
        if name in self.columns:
            raise Failure(f"two columns are named {name}")
        return self.with_column(name, column)

    def only(self, names):
        if not set(self.keys) <= set(names):
            raise Failure("a group column would be dropped")
        return replace(self, columns={name: self[name] for name in names})
