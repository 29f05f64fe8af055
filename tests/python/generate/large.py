"""Tables with enough rows for several morsels, stripes and pieces under the default tuning."""

import functools

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

ROWS = 270_001
NULL = -1  # the code of a null key


def uniform(groups):
    return lambda random, rows: random.integers(0, groups, rows)


def one_hot_key(random, rows):
    return np.where(random.random(rows) < 0.6, 7, random.integers(0, 100_000, rows))


def ascending(groups):
    return lambda random, rows: np.sort(random.integers(0, groups, rows))


def sorted_until_the_end(random, rows):
    return np.append(ascending(50_000)(random, rows - 1), 0)


def some_null(groups):
    return lambda random, rows: np.where(random.random(rows) < 0.05, NULL, random.integers(0, groups, rows))


def dense(codes):
    return pa.array(codes - 5, mask=codes == NULL)


def sparse(codes):
    """Spread over all 64 bits by an odd factor, which keeps codes apart."""
    return pa.array(codes * np.int64(0x5851F42D4C957F2D), mask=codes == NULL)


def short_text(codes):
    return dense(codes).cast(pa.string())


def long_text(codes):
    return pc.binary_join_element_wise("a long prefix that every key shares", short_text(codes), " ")


def varied_text(codes):
    return pc.binary_join_element_wise(short_text(codes), "and a long ending that every key shares", " ")


def text_with_strays(codes):
    """A few rows, which a sample is unlikely to meet, are shorter, longer or otherwise unlike the rest."""
    strays = pa.array(["", "a long prefix", "another prefix that no key shares 1", "a long prefix that " * 5])
    is_stray = (codes >= 0) & (codes < len(strays))
    return pc.if_else(is_stray, strays.take(np.where(is_stray, codes, 0)), long_text(codes))


def cents(codes):
    return pa.array(codes / 4, mask=codes == NULL).cast(pa.decimal128(12, 2))


def dictionary(codes):
    return short_text(codes).dictionary_encode()


def fractions(codes):
    return pa.array(codes / 7, mask=codes == NULL)


# How codes are drawn, and how a code is spelled as a key. Equal codes, and no others, give equal keys.
KEYS = {
    "ten": (uniform(10), dense),
    "dense": (some_null(100_000), dense),
    "sparse": (uniform(100_000), sparse),
    "few_sparse": (some_null(1000), sparse),
    "hot": (one_hot_key, sparse),
    "sorted": (ascending(50_000), dense),
    "long_runs": (ascending(3), fractions),
    "nearly_sorted": (sorted_until_the_end, dense),
    "short_text": (some_null(10_000), short_text),
    "long_text": (some_null(50_000), long_text),
    "varied_text": (some_null(50_000), varied_text),
    "strays": (some_null(100_000), text_with_strays),
    "distinct": (lambda random, rows: random.permutation(rows), cents),
    "dictionary": (some_null(300), dictionary),
}


@functools.cache
def large_table(shape, rows=ROWS, seed=0):
    """The key `k` and its `code`, floats `x` and `y`, small integers `i`, text `s`, and the `row` number.

    `y` and `s` are 5% null.
    """
    random = np.random.default_rng(seed)
    draw, spell = KEYS[shape]
    codes = draw(random, rows)
    return pa.table(
        {
            "k": spell(codes),
            "code": codes,
            "x": random.normal(100, 10, rows),
            "y": pa.array(random.normal(0, 1, rows), mask=random.random(rows) < 0.05),
            "i": random.integers(-20, 20, rows).astype(np.int32),
            "s": short_text(some_null(5000)(random, rows)),
            "row": np.arange(rows),
        }
    )
