"""Joins against nested loops, and the verbs that reshape."""

import pyarrow as pa
import pytest

from generate import tables
from generate.chains import call
from generate.joins import KINDS, SCALES, keyed_sides, listed, scale_column, sides, sizes
from generate.keys import KEY_TYPES
from harness import check_against_reference

INEQUALITIES = [">=", ">", "<=", "<"]


def join(random, rows, left, right, on, how, *options):
    """A join of the given columns, at times after a verb whose grouping or order it has to respect."""
    before = ["", "", "group_by(note) | ", "sort(desc(left_row)) | ", *(f"sort({name}) | " for name in left)]
    other = random.choice(
        ["b", "b", "(b | filter(right_row != 2))", *(f"(b | sort({name}))" for name in right)]
    )
    table, b = sides(random, rows, left, right)
    text = call("join", other, f"on = {listed(random, on)}" if on else "", f'how = "{how}"', *options)
    return table, random.choice(before) + text, {"b": b}


def nulls_equal(random):
    return random.choice(["", "", "nulls_equal = true"])


@pytest.mark.parametrize("key_type", KEY_TYPES)
def test_joining_on_every_key_type(key_type):
    def make(random):
        rows, unique = sizes(random), (random.random() < 0.3, random.random() < 0.4)
        keys = keyed_sides(random, rows, [key_type], unique)
        return join(random, rows, *keys, random.choice(KINDS), nulls_equal(random))

    check_against_reference(make, share=0.08)


@pytest.mark.parametrize("how", KINDS)
def test_every_kind_of_join_on_several_keys(how):
    def make(random):
        rows = sizes(random)
        keys = keyed_sides(random, rows, [None] * random.choice([1, 2, 2, 3]))
        return join(random, rows, *keys, how, nulls_equal(random), random.choice(["", 'suffix = "_b"']))

    check_against_reference(make, share=0.2)


def test_cross_joins():
    check_against_reference(lambda random: join(random, sizes(random), {}, {}, [], "cross"), share=0.15)


@pytest.mark.parametrize("scale", SCALES)
def test_inequality_and_range_joins(scale):
    def make(random):
        rows = sizes(random)
        left, right, on = keyed_sides(random, rows, [None] * random.randint(0, 1))
        left |= {name: scale_column(random, rows[0], scale) for name in ("t", "u")}
        right |= {name: scale_column(random, rows[1], scale) for name in ("t", "start", "stop")}
        anything = [
            f"{a} {random.choice(INEQUALITIES)} {b}" for a, b in [("t", "t"), ("u", "stop"), ("t", "start")]
        ]
        ranges = [["t >= start", "t < stop"], ["t <= stop", "u >= start"], ["t < start", "u > start"]]
        on += random.choice([random.choice(ranges), random.sample(anything, random.randint(1, 3))])
        return join(random, rows, left, right, on, random.choice(KINDS))

    check_against_reference(make, share=0.2)


@pytest.mark.parametrize("scale", SCALES)
def test_as_of_joins(scale):
    def make(random):
        rows = sizes(random)
        left, right, on = keyed_sides(random, rows, [None] * random.randint(0, 1))
        left["t"], right["t"] = (scale_column(random, count, scale) for count in rows)
        within = random.choice(["", *(f"within = {distance}" for distance in SCALES[scale][2])])
        on.append(call("closest", f"t {random.choice(INEQUALITIES)} t", within))
        return join(random, rows, left, right, on, random.choice(["left", "inner", *KINDS]))

    check_against_reference(make, share=0.2)


@pytest.mark.parametrize(
    "check", ['validate = "1:1"', 'validate = "m:1"', 'validate = "1:m"', 'unmatched = "error"']
)
def test_checked_joins(check):
    def make(random):
        rows, unique = sizes(random), [random.random() < 0.7 and "validate" in check for _ in range(2)]
        how = random.choice([kind for kind in KINDS if kind != "anti"])
        return join(random, rows, *keyed_sides(random, rows, [None], unique), how, check, nulls_equal(random))

    check_against_reference(make, share=0.2)


def test_updates():
    def make(random):
        rows = sizes(random)
        left, right, on = keyed_sides(random, rows, [None], unique=(False, random.random() < 0.85))
        key_type = random.choice(list(KEY_TYPES))
        left["value"], right["value"] = (tables.key_column(random, count, key_type) for count in rows)
        table, b = sides(random, rows, left, right)
        return table, f"{random.choice(['', 'group_by(k0) | '])}update(b, on = {on[0]})", {"b": b}

    check_against_reference(make, share=0.6)


def test_concatenation():
    def make(random):
        key_type, fill = random.choice(list(KEY_TYPES)), random.random() < 0.5
        rider_type, rider = random.choice(tables.RIDERS)

        def part():
            rows = tables.row_count(random) // 3
            columns = {
                "i": tables.small_integers(random, rows),
                "x": tables.quarters(random, rows),
                "s": tables.words(random, rows),
                "rider": pa.array(map(rider, range(rows)), rider_type),
            }
            names = random.sample(list(columns), random.randint(1, 4) if fill or random.random() < 0.1 else 4)
            return pa.table(
                {"k": tables.key_column(random, rows, key_type)} | {name: columns[name] for name in names}
            )

        before = random.choice(["", "group_by(k) | ", "sort(k) | "])
        others = random.choice(["b", "b, c", "c, input, (b | head(3))"])
        after = random.choice(["", " | mutate(place = row_index())", " | count(k)"])
        return (
            part(),
            before + call("concat", others, "fill = true" if fill else "") + after,
            {"b": part(), "c": part()},
        )

    check_against_reference(make, share=0.6)


def test_pivot_longer():
    def make(random):
        key_type, rows = random.choice(list(KEY_TYPES)), tables.row_count(random)
        column = random.choice([tables.small_integers, tables.quarters, tables.words, None])
        values = {
            name: column(random, rows) if column else tables.key_column(random, rows, key_type)
            for name in "pqr"
        }
        table = pa.table(
            {"g": tables.key_column(random, rows), **values, "rider": tables.rider(random, rows)}
        )
        options = random.choice(["", 'names_to = "part", values_to = "amount"'])
        pivot = call("pivot_longer", *sorted(random.sample("pqr", random.randint(1, 3))), options)
        return table, random.choice(["", "group_by(g) | "]) + pivot

    check_against_reference(make, share=0.4)


def test_pivot_wider():
    def make(random):
        rows = tables.row_count(random)
        label_type = KEY_TYPES[random.choice(["string", "large_string", "string_view", "dictionary"])]
        fill = random.choice(["", "", "fill = 0"])
        columns = {
            "a": tables.key_column(random, rows),
            "label": label_type.array(random, random.choices(["p", "q", "é", "a name with spaces"], k=rows)),
            "value": (tables.small_integers if fill else random.choice([tables.key_column, tables.rider]))(
                random, rows
            ),
            "b": tables.key_column(random, rows, shape="few"),
        }
        keys = random.choice(["", "a", "b, a"])
        unique = f"distinct({keys or 'a, b'}, label) | " if random.random() < 0.85 else ""
        options = ["names_from = label", "values_from = value", keys and f"keys = [{keys}]", fill]
        return pa.table(columns), unique + call("pivot_wider", *options)

    check_against_reference(make, share=0.5)
