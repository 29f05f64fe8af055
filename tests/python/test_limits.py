"""What is too deep, too long or too large is refused with its limit, and what is just within it runs."""

import numpy as np
import pyarrow as pa
import pytest

import shoal
from harness import query

ONE = {"x": [1]}

NESTINGS = {
    "brackets": lambda depth: f"select(z = {'(' * depth}x{')' * depth})",
    "calls": lambda depth: f"select(z = {'abs(' * depth}x{')' * depth})",
    "signs": lambda depth: f"select(z = {'-' * depth}x)",
    "nots": lambda depth: f"select(z = int({'not ' * depth}x > 0))",
    "powers": lambda depth: f"select(z = {'x ** ' * depth}x)",
    "products": lambda depth: f"select(z = {'x * ' * depth}x)",
    "aggregates": lambda depth: f"select(z = {'max(' * depth}x{')' * depth})",
    "windows": lambda depth: f"select(z = {'cumsum(' * depth}x{')' * depth})",
    "overs": lambda depth: f"select(z = {'over(' * depth}x{', x)' * depth})",
    "branches": lambda depth: f"select(z = {'if_else(x < 0, 0, ' * depth}1 // x{')' * depth})",
    "tables": lambda depth: (
        f"{'join((input | ' * (depth // 3)}head(1){'), on = x)' * (depth // 3)} | select(z = x)"
    ),
    "defs": lambda depth: (
        "def f0(x) = x;"
        + "".join(f"def f{level + 1}(x) = abs(f{level}(x));" for level in range(depth // 2))
        + f"select(z = f{depth // 2}(x))"
    ),
}


@pytest.mark.parametrize("nested", NESTINGS.values(), ids=NESTINGS)
def test_nesting(nested):
    assert query(ONE, nested(490)).to_pydict() == {"z": [1]}
    for depth in (1600, 20_000):
        with pytest.raises(shoal.Error, match="more than 500 deep") as raised:
            query(ONE, nested(depth))
        assert len(str(raised.value)) < 1000


def test_nesting_just_over_the_limit():
    with pytest.raises(shoal.Error, match="more than 500 deep"):
        query(ONE, NESTINGS["calls"](502))


def test_the_length_of_a_pipeline():
    assert query(ONE, "head(1) #".ljust(1_000_000)).num_rows == 1
    with pytest.raises(shoal.Error, match="limit is 1 MB"):
        query(ONE, "head(1) #".ljust(2**20 + 1))


def doubling(levels, body):
    definitions = "".join(f"def f{level + 1}(x) = {body.format(f=f'f{level}')};" for level in range(levels))
    return f"def f0(x) = x + 0; {definitions} select(z = f{levels}(x))"


def test_defs_that_expand_to_over_a_million_nodes():
    assert query(ONE, doubling(12, "{f}(x) + {f}(x)")).to_pydict() == {"z": [4096]}
    for body in ["{f}(x + 1) + {f}(x * 2)", "{f}(x + x)"]:
        with pytest.raises(shoal.Error, match="more than 1,000,000 nodes"):
            query(ONE, doubling(80, body))


def test_long_is_not_deep():
    many = range(3000)
    assert query(ONE, " | ".join("mutate(x = x + 1)" for _ in many)).to_pydict() == {"x": [3001]}
    assert query(ONE, f"mutate({', '.join('x = x + 1' for _ in many)})").to_pydict() == {"x": [3001]}
    assert query(ONE, f"select({', '.join(f'c{n} = x + {n}' for n in many)})")["c2999"].to_pylist() == [3000]
    assert query(ONE, f"filter(x in {list(range(100_000))})").num_rows == 1
    assert query(ONE, f"filter({', '.join(f'x > -{n}' for n in many)})").num_rows == 1
    branches = ", ".join(f"x == {3000 - n}, {n}" for n in many)
    assert query(ONE, f"select(z = case_when({branches}))").to_pydict() == {"z": [2999]}


def test_a_table_of_two_to_the_32_rows():
    with pytest.raises(shoal.Error, match="4,294,967,296 rows"):
        shoal.Table({"x": pa.nulls(2**32)})
    with pytest.raises(shoal.Error, match="4,294,967,296 rows"):
        query({"x": pa.nulls(2**31)}, "concat(input)")


HOT = 100_000
CROWDED = {"k": ["rare"] + ["hot"] * HOT, "t": np.arange(HOT + 1), "zero": np.zeros(HOT + 1, np.int64)}


@pytest.mark.parametrize(
    ("arguments", "rows", "key"),
    [
        ("on = k", HOT**2 + 1, 'k = "hot"'),
        ('on = [k, zero], how = "full"', HOT**2 + 1, 'k = "hot", zero = 0'),
        ('how = "cross"', (HOT + 1) ** 2, ""),
        ("on = t >= t", (HOT + 1) * (HOT + 2) // 2, ""),
        ("on = [k, t >= t]", HOT * (HOT + 1) // 2 + 1, 'k = "hot"'),
    ],
)
def test_a_join_that_cannot_fit_names_its_rows_and_key(arguments, rows, key):
    table = shoal.Table(CROWDED)
    with pytest.raises(shoal.Error, match=f"{rows:,} rows") as raised:
        table.query(f"join(input, {arguments})")
    assert key in str(raised.value)
    assert table.query("count(k)").to_dict() == {"k": ["rare", "hot"], "n": [1, HOT]}


@pytest.mark.parametrize("on", ["[k, t >= zero, zero < t]", "[k, zero <= t, t >= t]"])
def test_a_range_join_that_cannot_fit_is_refused(on):
    with pytest.raises(shoal.Error, match=r'\d{3},\d{3},\d{3} rows.* k = "hot"'):
        query(CROWDED, f"join(input, on = {on})")


@pytest.mark.parametrize("on", ["k", "t >= t", "[k, t >= zero, zero <= t]"])
def test_a_semi_join_needs_no_room_for_its_pairs(on):
    assert query(CROWDED, f'join(input, on = {on}, how = "semi")').num_rows == HOT + 1


def test_a_join_of_few_but_wide_rows_is_refused():
    with pytest.raises(shoal.Error, match=r"100,000,000 rows, and [\d.]+ GB of memory can hold"):
        query({"k": [1] * 100, "s": ["x" * 100_000] * 100}, "join(b, on = k)", b={"k": np.ones(10**6, int)})


def test_a_pivot_that_cannot_fit_is_refused():
    every_cell_apart = dict.fromkeys(["row", "name", "value"], np.arange(1_000_000))
    with pytest.raises(shoal.Error, match="1,000,000"):
        query(every_cell_apart, "pivot_wider(names_from = name, values_from = value)")
