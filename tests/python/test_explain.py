"""`explain` names the strategy that ran and why, and shows that grouping work is done once."""

import re

import pytest

import shoal
from generate.large import large_table
from harness import Setting

GROUPING = re.compile(
    r"^ +(?P<groups>[\d,]+) groups?(?P<reused>, reused)?[^:]*: (?P<strategy>\w+).*, because .+", re.M
)
GROUPED = "group_by(k) | mutate(m = mean(x))"


def explain(shape, pipeline):
    table = shoal.Table(large_table(shape))
    return table.explain(pipeline, b=table.query("distinct(k) | head(10) | select(k, z = x)"))


def fresh_groupings(text):
    """The strategy of each grouping that had to look at the keys."""
    return [line["strategy"] for line in GROUPING.finditer(text) if not line["reused"]]


@pytest.mark.parametrize(
    ("shape", "strategy"),
    [
        ("ten", "stream"),
        ("few_sparse", "stream"),
        ("dictionary", "stream"),
        ("sparse", "partition"),
        ("sorted", "runs"),
        ("long_runs", "runs"),
    ],
)
def test_the_strategy_follows_from_the_keys(shape, strategy):
    (line,) = GROUPING.finditer(explain(shape, "group_by(k) | summarize(sum(x))"))
    assert line["strategy"] == strategy
    assert line["groups"] == f"{len(large_table(shape)['code'].unique()):,}"


@pytest.mark.parametrize("strategy", ["stream", "partition", "runs"])
def test_tests_can_force_a_strategy(strategy):
    with Setting({"strategy": strategy}).applied():
        text = shoal.Table({"k": [1, 1, 2]}).explain("count(k)")
    assert GROUPING.search(text)["strategy"] == strategy


@pytest.mark.parametrize("shape", ["ten", "hot"])
def test_threads_do_not_change_the_strategy(shape):
    texts = set()
    for threads in (1, 7):
        with Setting(threads=threads).applied():
            texts.add(explain(shape, f"{GROUPED} | sort(x) | join(b, on = k) | summarize(median(x))"))
    assert len(texts) == 1


def test_a_formula_costs_a_pass_per_level_of_aggregates():
    assert "1 pass " in explain("ten", "group_by(k) | summarize(+var(x), sum(x) / n(), max(y) - min(y))")
    assert "2 passes" in explain("ten", "group_by(k) | summarize(sum((x - mean(x)) * (y - mean(y))))")


@pytest.mark.parametrize(
    "between",
    [
        "mutate(z = rank(x))",
        "ungroup() | mutate(z = x + 1) | group_by(k)",
        "filter(x > m)",
        "filter_groups(n() > 2)",
        "sort(x)",
        "head(2) | tail(1)",
        "rename(key = k) | select(x)",
        'join(b, on = k, how = "left")',
        "update(b, on = k)",
    ],
)
def test_a_chain_groups_once(between):
    text = explain("sparse", f"{GROUPED} | {between} | summarize(sum(x))")
    assert fresh_groupings(text) == ["partition"]
    assert "reused" in text


def test_a_table_keeps_its_grouping_between_queries():
    table = shoal.Table(large_table("sparse")).query(GROUPED)
    assert list(GROUPING.finditer(table.explain("summarize(sum(x))")))[-1]["reused"]


def test_overwritten_keys_are_grouped_again():
    text = explain("sparse", f"{GROUPED} | ungroup() | mutate(k = k // 2) | group_by(k) | summarize(sum(x))")
    assert fresh_groupings(text) == ["partition", "partition"]


@pytest.mark.parametrize(
    "before",
    [
        "sort(k)",
        "sort(desc(k), x)",
        "cluster(k)",
        "cluster(k) | filter(i > 0) | mutate(z = 1)",
        'group_by(k, order = "cluster") | sort(x) | ungroup()',
        "group_by(k) | top(2, x) | ungroup()",
    ],
)
def test_grouping_uses_a_remembered_order(before):
    last = list(GROUPING.finditer(explain("sparse", f"{before} | group_by(k) | summarize(sum(x))")))[-1]
    assert last["strategy"] == "runs"
    assert "known" in last[0]


@pytest.mark.parametrize(
    ("shape", "on", "method"),
    [("ten", "k", "direct index"), ("sparse", "k", "hash table"), ("dense", "closest(x >= z)", "search")],
)
def test_a_join_says_how_it_matched(shape, on, method):
    assert method in explain(shape, f"join(b, on = {on})")
