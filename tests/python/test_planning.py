"""A planned pipeline does less work than its verbs one by one, for the same rows."""

import pyarrow as pa
import pytest

import shoal
from generate.chains import Chain
from generate.keys import KEY_TYPES
from harness import check_against_reference, seeds

LEFT = {"id": [3, 1, 2, 1, 9], "x": [5, 1, 4, 2, None], "note": list("abcde")}
RIGHT = {"id": [1, 2, 3], "x": [10, 20, 30], "rate": [0.1, 0.2, 0.3]}


def lazy(pipeline):
    return shoal.Table(LEFT).lazy().query(pipeline, b=shoal.Table(RIGHT))


def verbs(pipeline):
    """The verbs that run, in their order. Those of another table are indented."""
    return [line.partition("(")[0] for line in lazy(pipeline).explain().splitlines() if line.endswith(")")]


@pytest.mark.parametrize(
    ("pipeline", "planned"),
    [
        ("sort(x) | filter(id > 1)", ["filter", "sort", "filter"]),
        ("join(b, on = id) | mutate(z = 1) | filter(x > 1)", ["filter", "join", "mutate", "filter"]),
        ("join(b, on = id) | filter(rate > 0.1)", ["join", "    filter", "filter"]),
        (
            "group_by(id) | summarize(s = sum(x)) | filter(id > 1)",
            ["group_by", "filter", "summarize", "filter"],
        ),
        ("sort(desc(x)) | head(1)", ["top-n sort"]),
        # Each of these would change the rows, or add an error.
        ('join(b, on = id, how = "left") | filter(rate > 0.1, skip_nulls = true)', ["join", "filter"]),
        ('join(b, on = id, how = "full") | filter(id > 1)', ["join", "filter"]),
        ("join(b, on = id) | filter(9 // (9 - id) > 0)", ["join", "filter"]),
        ("group_by(id) | sort(x) | filter(note > 'a')", ["group_by", "sort", "filter"]),
        ("cluster(id) | filter(note > 'a')", ["cluster", "filter"]),
        ("mutate(place = row_index()) | filter(id > 1)", ["mutate", "filter"]),
        ("sort(note) | mutate(id = -id) | filter(id < -1)", ["sort", "mutate", "filter"]),
        ("group_by(id) | sort(x) | head(1)", ["group_by", "sort", "head"]),
    ],
)
def test_what_is_rewritten(pipeline, planned):
    assert verbs(pipeline) == planned
    one_by_one = shoal.Table(LEFT)
    for step in pipeline.split(" | "):
        one_by_one = one_by_one.query(step, b=shoal.Table(RIGHT))
    assert lazy(pipeline).collect().to_dict() == one_by_one.to_dict()


@pytest.mark.parametrize(
    ("pipeline", "read"),
    [
        ("group_by(id) | summarize(sum(x))", "id, x"),
        ("drop(note)", "id, x"),
        ("filter(note > 'a') | drop(note, x)", "id, note"),
        ("count()", ""),
        ("select(columns(text))", "note"),
        ("join(b, on = id) | select(x_right)", "id, x"),
        ("distinct() | select(id)", "id, x, note"),
    ],
)
def test_only_the_needed_columns_are_read(tmp_path, pipeline, read):
    shoal.Table(LEFT).write(tmp_path / "left.parquet")
    scanned = shoal.scan(tmp_path / "left.parquet").query(pipeline, b=shoal.Table(RIGHT))
    assert scanned.explain().splitlines()[0].partition(":")[2].strip() == read
    assert scanned.collect().to_dict() == shoal.Table(LEFT).query(pipeline, b=shoal.Table(RIGHT)).to_dict()


def test_a_table_that_is_used_twice_runs_once():
    table = shoal.Table({"k": [1, 2], "x": [1, 2]}).lazy()
    for _ in range(40):
        table = table.update(table.query("group_by(k) | summarize(x = sum(x) + 1)"), on="k")
    assert table.collect().to_dict()["x"] == [41, 42]
    assert table.collect(memory=1).to_dict()["x"] == [41, 42]


def test_a_long_chain_is_refused_clearly():
    table = shoal.Table(LEFT).lazy()
    for _ in range(1999):
        table = table.ungroup()
    assert table.collect().nrow == 5
    with pytest.raises(shoal.Error, match="Collect one of them first"):
        table.ungroup().ungroup()


@pytest.mark.parametrize("key_type", KEY_TYPES)
def test_the_head_of_a_sort_for_every_key_type(key_type):
    for seed, random in seeds(share=0.05):
        table = shoal.Table(pa.table(Chain(random, key_type).table))
        keys = random.choice(["k1", "desc(k1)", "k1, desc(j)"]) + random.choice(["", ', nulls = "first"'])
        head = f"head({random.choice([0, 1, 3, 12])}) | select(row)"
        planned = table.lazy().query(f"sort({keys}) | {head}").collect(memory="1GB")
        assert planned.to_dict() == table.query(f"sort({keys})").query(head).to_dict(), seed


def test_filters_after_any_verbs():
    def make(random):
        before = random.choices(
            ["sort", "mutate", "group_by", "summarize", "select", "cluster", "ungroup"], k=3
        )
        chain = Chain(random).then(*before)
        column = random.choice([name for name, role in chain.roles.items() if role == "int"] or ["row"])
        return chain.then(f"filter({column} > 1, skip_nulls = {random.choice(['true', 'false'])})").query()

    check_against_reference(make, share=0.5)


@pytest.mark.parametrize("length", [0, 7, 8, 9, 33, 200, 5000])
def test_the_best_of_texts_that_differ_only_at_their_end(length):
    texts = ["é" * length + end for end in ["b", "", "d", "a", "c", "\0"]] * 4
    table = shoal.Table({"s": texts}).lazy()
    assert table.query("top(5, s)").collect().to_dict()["s"] == sorted(texts, reverse=True)[:5]
    assert table.query("sort(s) | head(5)").collect(memory="1GB").to_dict()["s"] == sorted(texts)[:5]


@pytest.mark.parametrize(
    ("step", "wanted"),
    [
        ("summarize(x = 100 * count(x) // n())", [50]),
        ("summarize(x = int(2 * count(x) / n()))", [1]),
        ('summarize(x = cast(n() - 1, "uint8"))', [1]),
        ("mutate(x = x + over(count(x) % n()))", [8, None]),
        ("filter_groups(count(x) % n() < median(x))", [7, None]),
    ],
)
def test_checking_a_plan_on_no_rows_adds_no_error(step, wanted):
    lazy = shoal.Table({"x": [7, None]}).lazy().query(step)
    assert lazy.columns == ["x"]
    assert lazy.collect(memory=1).to_dict() == {"x": wanted}
