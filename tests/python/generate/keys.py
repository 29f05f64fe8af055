"""A column of every type that can be a key, with values chosen to trouble hashing, packing and sorting."""

import datetime
import math
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

import pyarrow as pa

NEW_YEAR = datetime.datetime(2024, 1, 1)
LEVELS = [f"level {number * 37 % 211}" for number in range(211)]
AWKWARD_TEXT = ["", "\0", " ", "a", "a\0", "a\0b", "A", "é", "z", "\uffff", "😀"]
AWKWARD_TEXT += ["x" * length for length in (7, 8, 9, 12, 13, 15, 16, 17)]
AWKWARD_BYTES = [b"", b"\0", b"\0\0", b"\x7f", b"\x80", b"\xff", b"\xff" * 8, b"\xff" * 13]
AWKWARD_FLOATS = [math.nan, -math.nan, 0.0, -0.0, math.inf, -math.inf, 2.0**-140, -(2.0**127)]


@dataclass(frozen=True)
class KeyType:
    type: pa.DataType
    ordinary: Callable  # a different value for each number below 200, as far as the type has them
    awkward: tuple = ()

    def pool(self, random, size):
        """Values to draw a column from. Half the time they are dense, which the engine treats apart."""
        values = [self.ordinary(number % 200) for number in range(size)]
        if random.random() < 0.5:
            values += self.awkward
        return random.sample(values, size)

    def array(self, random, values):
        if not pa.types.is_dictionary(self.type):
            return pa.array(values, self.type)
        levels = LEVELS if self.type.ordered else untidy_levels(random, values)
        codes = {}
        for code, level in enumerate(levels):
            codes.setdefault(level, []).append(code)
        codes.setdefault(None, []).append(None)
        indices = pa.array([random.choice(codes[value]) for value in values], self.type.index_type)
        dictionary = pa.array(levels, self.type.value_type)
        return pa.DictionaryArray.from_arrays(indices, dictionary, ordered=self.type.ordered)


def untidy_levels(random, values):
    """The values in any order, at times with repeats and a null level."""
    levels = [value for value in dict.fromkeys(values) if value is not None]
    if random.random() < 0.6:
        levels += [*random.sample(levels, min(3, len(levels))), None]
    return random.sample(levels, len(levels))


def integers(type):
    signed = pa.types.is_signed_integer(type)
    low = -(2 ** (type.bit_width - 1)) if signed else 0
    high = low + 2**type.bit_width - 1
    return KeyType(type, lambda number: zigzag(number) if signed else number, (low, low + 1, high - 1, high))


def zigzag(number):
    return number // 2 if number % 2 == 0 else -(number + 1) // 2


def moments(type):
    return KeyType(type, lambda number: NEW_YEAR + datetime.timedelta(minutes=zigzag(number)), (EPOCH_EVE,))


def short_text(number):
    return f"k{number}"


def long_text(number):
    return f"a long prefix that every key shares {number}"


def some_bytes(number):
    return bytes([255 - number]) * (1 + number % 14)


def cents(number):
    return Decimal(zigzag(number)).scaleb(-2)


EPOCH_EVE = datetime.datetime(1969, 12, 31, 23, 59, 59)
INTEGER_TYPES = [
    pa.int8(),
    pa.int16(),
    pa.int32(),
    pa.int64(),
    pa.uint8(),
    pa.uint16(),
    pa.uint32(),
    pa.uint64(),
]

KEY_TYPES = {
    **{str(type): integers(type) for type in INTEGER_TYPES},
    "high_bits": KeyType(pa.int64(), lambda number: zigzag(number) << 55, (2**53, 2**53 + 1)),
    "far_dense": KeyType(pa.int64(), lambda number: 2**63 - 1 - number),
    "float32": KeyType(pa.float32(), lambda number: zigzag(number) / 4, AWKWARD_FLOATS),
    "float64": KeyType(pa.float64(), lambda number: zigzag(number) / 10, [*AWKWARD_FLOATS, 5e-324, 1e308]),
    "bool": KeyType(pa.bool_(), lambda number: number % 2 == 0),
    "string": KeyType(pa.string(), short_text, AWKWARD_TEXT),
    "long_string": KeyType(pa.string(), long_text, AWKWARD_TEXT),
    "large_string": KeyType(pa.large_string(), short_text, AWKWARD_TEXT),
    "string_view": KeyType(pa.string_view(), short_text, AWKWARD_TEXT),
    "long_string_view": KeyType(pa.string_view(), long_text, AWKWARD_TEXT),
    "binary": KeyType(pa.binary(), some_bytes, AWKWARD_BYTES),
    "large_binary": KeyType(pa.large_binary(), some_bytes, AWKWARD_BYTES),
    "binary_view": KeyType(pa.binary_view(), some_bytes, AWKWARD_BYTES),
    "fixed_binary": KeyType(pa.binary(3), lambda number: bytes([number % 3 * 127, 0, number])),
    "date32": KeyType(
        pa.date32(), lambda number: datetime.date(1970, 1, 1) + datetime.timedelta(zigzag(number))
    ),
    "date64": KeyType(pa.date64(), lambda number: NEW_YEAR.date() + datetime.timedelta(zigzag(number))),
    "time32": KeyType(pa.time32("s"), lambda number: datetime.time(number % 24, number // 24)),
    "time64": KeyType(pa.time64("us"), lambda number: datetime.time(12, microsecond=number)),
    "duration": KeyType(pa.duration("ms"), lambda number: datetime.timedelta(seconds=zigzag(number))),
    "timestamp": moments(pa.timestamp("s")),
    "zoned_timestamp": moments(pa.timestamp("ns", "Europe/Berlin")),
    "decimal": KeyType(pa.decimal128(9, 2), cents),
    "wide_decimal": KeyType(
        pa.decimal128(38, 2), cents, (Decimal(2**64), Decimal(-(2**64)), Decimal(10**35))
    ),
    "decimal256": KeyType(pa.decimal256(60, 2), cents, (Decimal(2**128), Decimal(-(2**128)))),
    "dictionary": KeyType(pa.dictionary(pa.int32(), pa.string()), short_text, AWKWARD_TEXT),
    "long_dictionary": KeyType(pa.dictionary(pa.int16(), pa.large_string()), long_text),
    "integer_dictionary": KeyType(pa.dictionary(pa.uint8(), pa.int64()), zigzag, (2**62,)),
    "ordered_dictionary": KeyType(pa.dictionary(pa.int16(), pa.string(), ordered=True), LEVELS.__getitem__),
}

# Key types that join with each other by value.
FAMILIES = [
    [*map(str, INTEGER_TYPES), "integer_dictionary"],
    ["string", "large_string", "string_view", "dictionary"],
    ["long_string", "long_string_view", "long_dictionary"],
    ["binary", "large_binary", "binary_view"],
    ["float32", "float64"],
]
