"""Verbs as methods: eager, lazy and in place."""

import copy
import html.parser
import inspect

import pyarrow as pa
import pytest

import shoal
from shoal import col, desc
from shoal._catalog import VERBS

DATA = {"g": ["b", "a", "b", None], "t": [1, 2, 3, 4], "x": [5, 7, 6, 7]}
OTHER = {"g": ["a", "b", "b"], "u": [2, 0, 3], "z": [10, 20, 30]}
TABLE = shoal.Table(DATA)

SPELLINGS = {
    "group_by(g, odd = t % 2, order = 'sort')": lambda t: t.group_by("g", odd="t % 2", order="sort"),
    "ungroup()": lambda t: t.ungroup(),
    "summarize(sum(x), m = mean(x), k = 'x')": lambda t: t.summarize(
        col("x").sum(), m="mean(x)", k=shoal.lit("x")
    ),
    "count(x, name = 'rows')": lambda t: t.count("x", name="rows"),
    "describe()": lambda t: t.describe(),
    "mutate(self = x + 1, k = 2)": lambda t: t.mutate(self="x + 1", k=2),
    "select(x, g, y = t)": lambda t: t.select(["x", "g"], y="t"),
    "drop(x, t)": lambda t: t.drop("x", col("t")),
    "rename(y = x)": lambda t: t.rename(y="x"),
    "filter(x > 5, g != 'a', skip_nulls = true)": lambda t: t.filter(
        "x > 5", col("g") != "a", skip_nulls=True
    ),
    "filter_groups(n() > 9)": lambda t: t.filter_groups("n() > 9"),
    "distinct(x)": lambda t: t.distinct("x"),
    "sort(desc(x), g, nulls = 'first')": lambda t: t.sort(desc("x"), "g", nulls="first"),
    "cluster(g)": lambda t: t.cluster("g"),
    "head(2)": lambda t: t.head(2),
    "tail(1)": lambda t: t.tail(n=1),
    "slice(1, -1)": lambda t: t.slice(1, -1),
    "sample(2, seed = 3)": lambda t: t.sample(2, seed=3),
    "top(1, x, ties = true)": lambda t: t.top(1, "x", ties=True),
    "bottom(2, x)": lambda t: t.bottom(2, key="x"),
    "join(b, on = g, how = 'left')": lambda t: t.join(OTHER, "g", "left"),
    "join(b, on = [g, t > u])": lambda t: t.join(shoal.Table(OTHER), on=["g", "t > u"]),
    "join(b, on = [g, closest(t >= u, within = 0)])": lambda t: t.join(
        shoal.Table(OTHER).lazy(), on=["g", shoal.closest(col("t") >= col("u"), within=0)]
    ),
    "update((b | distinct(g)), on = g)": lambda t: t.update(shoal.Table(OTHER).distinct("g"), on="g"),
    "concat(b, b, fill = true)": lambda t: t.concat([OTHER, OTHER], fill=True),
    "pivot_longer(t, x, names_to = 'k')": lambda t: t.pivot_longer("t", "x", names_to="k"),
    "pivot_wider(t, x, keys = [g], fill = 0)": lambda t: t.pivot_wider("t", "x", keys=["g"], fill=0),
}


def contents(table):
    return table.to_dict(), table.group_keys


@pytest.mark.parametrize(("pipeline", "method"), SPELLINGS.items(), ids=SPELLINGS)
def test_a_method_is_its_verb_on_every_kind_of_table(pipeline, method):
    expected = contents(TABLE.query(pipeline, b=OTHER))
    assert contents(method(TABLE)) == expected
    assert contents(method(TABLE.lazy()).collect()) == expected
    changed = copy.copy(TABLE)
    assert method(changed.inplace) is None
    assert contents(changed) == expected
    assert TABLE.to_dict() == DATA


def test_every_verb_is_tried_and_documented():
    assert {pipeline.partition("(")[0] for pipeline in SPELLINGS} == VERBS.keys()
    assert all(getattr(TABLE, name).__doc__.startswith(verb.summary) for name, verb in VERBS.items())
    assert TABLE.filter.__doc__.endswith("In `conditions`, a string is pipeline text.")
    assert str(inspect.signature(TABLE.group_by)) == "(*keys, order='original', **definitions)"


def test_a_name_is_never_parsed():
    table = shoal.Table({"a - b": [2, 1], "x>1": [1, 1]})
    got = table.sort("a - b").join(table.head(1), on="x>1", how="semi").rename(c="a - b").select("c")
    assert got.to_dict() == {"c": [1, 2]}


def test_inplace_changes_one_table_wholly_or_not_at_all():
    table = shoal.Table(DATA).group_by("g")
    twin, view = shoal.Table(table), table.lazy()
    assert table.group("b").nrow == 2
    with pytest.raises(shoal.Error, match="divides by zero"):
        table.inplace.query("filter(x > 5) | mutate(y = x // 0)")
    assert table.to_dict() == DATA
    table.inplace.filter("x > 5")
    assert (table.nrow, table.group("b").nrow) == (3, 1)
    assert twin.to_dict() == view.collect().to_dict() == DATA


def test_shape_and_columns():
    grouped = TABLE.group_by("g")
    assert (len(grouped), grouped.ncol, grouped.shape) == (4, 3, (4, 3))
    assert grouped["x"].to_pylist() == DATA["x"]
    assert "x" in grouped
    lazy = grouped.lazy().mutate(y="x / 2")
    assert (lazy.columns, lazy.group_keys, str(lazy.schema.field("y").type)) == (
        [*DATA, "y"],
        ["g"],
        "double",
    )
    assert repr(lazy).startswith("A lazy table, 4 columns, grouped by g\n")


def test_groups_come_in_group_order():
    grouped = TABLE.group_by("g")
    assert len(grouped.groups()) == 3
    assert "3 rows" in repr(grouped.groups())
    assert [(key, rows["t"].to_pylist()) for key, rows in grouped.groups()] == [
        (("b",), [1, 3]),
        (("a",), [2]),
        ((None,), [4]),
    ]
    assert all(grouped.group(*key).to_dict() == rows.to_dict() for key, rows in grouped.groups())
    assert [(key, rows.to_dict()) for key, rows in TABLE.groups()] == [((), DATA)]


def test_scan_to_write(tmp_path):
    TABLE.write(tmp_path / "in.csv", delimiter=";")
    lazy = shoal.scan(tmp_path / "in.csv").group_by("x").summarize(t="sum(t)")
    assert "summarize(t = sum(t))" in lazy.explain()
    lazy.write(tmp_path / "out.parquet", memory="1GB", spill_directory=tmp_path)
    expected = {"x": [5, 7, 6], "t": [1, 6, 3]}
    assert (
        shoal.read([tmp_path / "out.parquet"]).to_dict() == lazy.collect(memory=2**30).to_dict() == expected
    )


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (lambda: TABLE.arrange("x"), "In Shoal it is sort"),
        (lambda: TABLE.lazy().with_columns(y=1), "In Shoal it is mutate"),
        (lambda: TABLE.inplace.summarise(), "In Shoal it is summarize"),
        (lambda: TABLE.mean(), "a function, not a verb"),
        (lambda: TABLE.x, r"col\('x'\)"),
        (lambda: TABLE.collect(), r"lazy\(\)"),
        (lambda: TABLE.lazy().nrow, r"collect\(\)"),
        (lambda: TABLE.sort("x", descending=True), r"desc\(key\)"),
        (lambda: TABLE.head(1, 2), "by position"),
        (lambda: TABLE.join("other", on="g"), "not str"),
        (lambda: TABLE.query(col("x") > 1), "filter"),
        (lambda: TABLE["y"], 'No column is named "y"'),
        (lambda: TABLE[0], "slice"),
        (lambda: list(TABLE), "groups"),
        (lambda: TABLE.group_by("g").group("c"), '"c"'),
        (lambda: TABLE.lazy().collect(memory="plenty"), "plenty"),
        (lambda: shoal.read(5), "path"),
        (lambda: shoal.read("\udcff.csv"), "csv"),
    ],
)
def test_a_mistake_says_what_to_do(mistake, advice):
    with pytest.raises(shoal.Error, match=advice):
        mistake()


class Page(html.parser.HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data)


def test_html_shows_shape_types_and_grouping():
    long = shoal.Table({"g": [1] * 1000, "x": [None] + [0.5] * 999}).group_by("g")
    texts = Page(long._repr_html_()).texts
    assert {"1,000 rows, 2 columns", "grouped by g", "int64", "float64", "null", "…"} <= set(texts)
    assert texts.count("1") == 20


def test_cell_text_stays_text_in_html():
    markup = "<b x='1'>&amp;\"</td>"
    page = Page(shoal.Table({markup: [markup]}).group_by(markup).to_html())
    assert "b" not in page.tags
    assert page.texts.count(markup) == 2
    assert f"grouped by {markup}" in page.texts


def test_paths_may_start_at_home_and_types_may_be_pythons(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    shoal.Table({"a": [1], "b": [2]}).write("~/t.csv")
    assert (tmp_path / "t.csv").exists()
    assert shoal.read("~/t.csv", types={"a": float, "b": str}).schema.types == [pa.float64(), pa.string()]
