"""Grouping, aggregates and expressions against the reference."""

import pytest

from generate.chains import SUMMARY_VERBS, Chain
from generate.expressions import AGGREGATES, SCALARS, templates
from generate.keys import KEY_TYPES
from generate.tables import SHAPES
from harness import check_against_reference

ORDERS = ["original", "cluster", "sort"]
PER_GROUP = "summarize(n = n(), total = sum(i), low = min(x), spread = var(y), start = first(row))"
PER_ROW = "mutate(centred = y - mean(y), end = last(row))"


@pytest.mark.parametrize("key_type", KEY_TYPES)
def test_grouping_by_every_key_type(key_type):
    def make(random):
        keys = random.choice(["k1", "k1", "k1, k2", "k2, k1", "k1, k2, k3"])
        group = f'group_by({keys}, order = "{random.choice(ORDERS)}")'
        return Chain(random, key_type).then(group, random.choice([PER_GROUP, PER_ROW])).query()

    check_against_reference(make, share=0.08)


@pytest.mark.parametrize("shape", SHAPES)
def test_groups_of_every_shape(shape):
    def make(random):
        chain = Chain(random, shape=shape, windows=False)
        return chain.then("group_by(k1)", random.choice(["summarize", "mutate"])).query()

    check_against_reference(make, share=0.25)


@pytest.mark.parametrize("template", templates(AGGREGATES))
def test_every_aggregate(template):
    def make(random):
        chain = Chain(random, windows=False).perhaps_grouped()
        return chain.define(random.choice(["summarize", "summarize", "mutate"]), template).query()

    check_against_reference(make, share=0.03)


@pytest.mark.parametrize("template", templates(SCALARS))
def test_every_row_by_row_function(template):
    check_against_reference(
        lambda random: Chain(random, windows=False).define("select", template).query(), 0.02
    )


@pytest.mark.parametrize("verb", ["summarize", "mutate"])
def test_nested_expressions(verb):
    check_against_reference(lambda random: Chain(random).perhaps_grouped().then(verb).query())


def test_chains_of_summary_verbs():
    def make(random):
        return (
            Chain(random, windows=False).then(*random.choices(SUMMARY_VERBS, k=random.randint(2, 6))).query()
        )

    check_against_reference(make)
