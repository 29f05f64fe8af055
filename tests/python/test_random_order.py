"""Sorting, filters, windows and whole chains of verbs against the reference."""

import numpy as np
import pyarrow as pa
import pytest

from generate.chains import ORDER_VERBS, SUMMARY_VERBS, Chain
from generate.expressions import AGGREGATES, WINDOWS, templates
from generate.keys import KEY_TYPES
from generate.tables import SHAPES
from harness import STRATEGIES, Setting, check_against_reference, seeds
from reference import Unspecified

USES_OF_A_KEY = [
    "sort(k1)",
    'sort(desc(k1), nulls = "first")',
    "sort(j, desc(k1))",
    "sort(k1, desc(x))",
    "cluster(k1)",
    "distinct(k1)",
    "top(3, k1)",
    "bottom(2, k1, ties = true)",
    "mutate(r = rank(k1), d = dense_rank(desc(k1)), run = run_id(k1), place = row_index(order_by = k1))",
    "summarize(kinds = n_distinct(k1), usual = mode(k1), low = min(k1), at = max_by(row, k1))",
]


@pytest.mark.parametrize("key_type", KEY_TYPES)
def test_ordering_by_every_key_type(key_type):
    def make(random):
        return (
            Chain(random, key_type)
            .then(random.choice(["ungroup", "group_by(k2)"]), random.choice(USES_OF_A_KEY))
            .query()
        )

    check_against_reference(make, share=0.08)


@pytest.mark.parametrize("verb", ORDER_VERBS)
def test_every_verb(verb):
    check_against_reference(lambda random: Chain(random).perhaps_grouped().then(verb).query(), share=0.35)


@pytest.mark.parametrize("shape", SHAPES)
def test_groups_of_every_shape(shape):
    def make(random):
        return Chain(random, shape=shape).then("group_by(k1)", *random.sample(ORDER_VERBS, 2)).query()

    check_against_reference(make, share=0.15)


@pytest.mark.parametrize("template", templates(WINDOWS))
def test_every_window(template):
    def make(random):
        return Chain(random).perhaps_grouped().define("mutate", template).query()

    check_against_reference(make, share=0.04)


@pytest.mark.parametrize("template", templates(AGGREGATES) + templates(WINDOWS))
def test_a_branch_hides_no_row_from_a_function_of_its_group(template):
    def make(random):
        chain = Chain(random).perhaps_grouped().define("mutate", f"if_else(row % 2 == 0, null, {template})")
        if chain.failed:
            raise Unspecified("a failure may lie on a row whose branch is not taken")
        return chain.query()

    check_against_reference(make, share=0.02)


def test_chains_of_any_verbs():
    def make(random):
        verbs = random.choices(ORDER_VERBS + SUMMARY_VERBS, k=random.randint(2, 6))
        return Chain(random).perhaps_grouped().then(*verbs).query()

    check_against_reference(make, share=1.5)


def test_remembered_order_and_groups_do_not_outlive_their_truth():
    arrangements = ["sort(k1)", "sort(desc(k1), k2)", "sort(k2, k1)", "cluster(k1)", "cluster(k1, k2)"]
    arrangements += [
        "group_by(k1) | mutate(size = n())",
        "group_by(k2) | sort(k1)",
        "group_by(k1, k2) | head(9)",
    ]
    changes = ["mutate(k1 = k3)", "mutate(k2 = j)", "rename(k1 = k3, k3 = k1)", "mutate(z = 1)", "sort(j)"]
    changes += ["filter(row % 3 != 0)", "top(20, y)", "group_by(j) | sort(y)", "concat(input)", "tail(7)"]

    def make(random):
        chain = Chain(random, shape=random.choice(["few", "many"]))
        regroup = f"group_by({random.choice(['k1', 'k2', 'k1, k2', 'k2, k1'])})"
        use = random.choice(
            ["summarize(n = n(), start = first(row))", "mutate(place = row_index())", "top(1, y)"]
        )
        return chain.then(
            random.choice(arrangements), "ungroup", random.choice(changes), regroup, use
        ).query()

    check_against_reference(make)


def test_a_sample_has_n_rows_of_each_group_in_their_order_whatever_the_setting():
    for seed, random in seeds(share=0.3):
        chain, size = (
            Chain(random).then(random.choice(["ungroup", "group_by(k1)"])),
            random.choice([0, 1, 3, 200]),
        )
        table, pipeline = chain.then("select(row)").query()
        pipeline += f" | sample({size}, seed = {seed})"
        settings = [Setting.random(random, strategy) for strategy in STRATEGIES]
        rows, *repeats = (setting.query(table, pipeline).to_dict()["row"] for setting in settings)
        groups = chain.frame.groups()
        assert rows == sorted(set(rows)), seed
        assert [len(set(group) & set(rows)) for group in groups] == [
            min(size, len(group)) for group in groups
        ], seed
        assert repeats == [rows] * len(repeats), seed


def test_a_large_sample_is_spread_evenly_over_one_giant_group():
    result = Setting().query({"row": np.arange(400_000)}, "sample(20000, seed = 3)")
    rows = pa.table(result)["row"].to_numpy()
    assert len(rows) == 20_000
    assert (np.diff(rows) > 0).all()
    # Each count has mean 1000 and standard deviation 30.
    for part in (rows // 20_000, rows % 20):
        assert (abs(np.bincount(part) - 1000) < 150).all()


def test_a_sample_favours_no_pair_of_rows():
    table = {"g": np.arange(24_000) % 6000, "bit": 1 << np.arange(24_000) // 6000}
    pairs = Setting().query(table, "group_by(g) | sample(2) | summarize(pair = sum(bit)) | count(pair)")
    # Each of the six counts has mean 1000 and standard deviation 29.
    assert [abs(count - 1000) < 150 for count in pairs.to_dict()["n"]] == [True] * 6


def test_a_sample_favours_no_position_and_changes_with_its_seed():
    table = pa.table({"g": [row // 4 for row in range(8000)], "place": [row % 4 for row in range(8000)]})
    first, second = (
        Setting().query(table, f"group_by(g) | sample(1, seed = {seed})").to_dict()["place"]
        for seed in (1, 2)
    )
    assert first != second
    # Each count has mean 500 and standard deviation 19.
    assert all(400 < first.count(place) < 600 for place in range(4))
