"""Every verb on one table against pandas and NumPy, at a size where the default tuning cuts work up."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pytest

from generate.large import KEYS, large_table
from harness import query


class Subject:
    """A table for Shoal, and its numbers in pandas with `group` counting groups in group order."""

    def __init__(self, table, grouping):
        self.table, self.grouping = table, grouping
        self.frame = table.select(["code", "x", "y", "i", "row"]).to_pandas()
        self.frame["group"] = pd.factorize(self.frame["code"])[0] if grouping else 0
        self.groups = self.frame.groupby("group")

    def run(self, pipeline):
        return query(self.table, f"group_by({self.grouping}) | {pipeline}" if self.grouping else pipeline)

    def check_values(self, verb, wanted):
        result = self.run(f"{verb}({', '.join(f'`{text}` = {text}' for text in wanted)})")
        for text, values in wanted.items():
            values = np.asarray(values, float)
            got = result[text].to_numpy().astype(float)
            np.testing.assert_allclose(got, values, rtol=1e-7, atol=1e-7, err_msg=text)
            assert result[text].null_count == np.isnan(values).sum(), text
        return result

    def check_rows(self, pipeline, rows):
        result = self.run(pipeline)
        np.testing.assert_array_equal(result["row"], rows, err_msg=pipeline)
        assert result.equals(self.table.take(np.asarray(rows))), pipeline

    def within_own_rows(self, *keys):
        """The source of each row once every group is stably sorted by the keys in the rows it owns."""
        group = self.frame["group"].to_numpy()
        rows = np.empty_like(group)
        rows[np.argsort(group, kind="stable")] = np.lexsort([*reversed(keys), group])
        return rows


@pytest.fixture(scope="module", params=[*KEYS, "ungrouped"])
def subject(request):
    if request.param == "ungrouped":
        return Subject(large_table("ten"), "")
    return Subject(large_table(request.param), "k")


def test_aggregates(subject):
    frame, groups = subject.frame, subject.groups

    def total(values):
        return values.groupby(frame["group"]).sum(min_count=1)

    dx, di = (frame[name] - groups[name].transform("mean") for name in "xi")
    result = subject.check_values(
        "summarize",
        {
            "n()": groups.size(),
            "count(y)": groups["y"].count(),
            "sum(i)": groups["i"].sum(),
            "sum(y, where = i > 0)": total(frame["y"].where(frame["i"] > 0)),
            "mean(y)": groups["y"].mean(),
            "var(y)": groups["y"].var(),
            "min(y)": groups["y"].min(),
            "max(i)": groups["i"].max(),
            "last(y)": groups["y"].last(skipna=False),
            "max_by(row, i)": groups["i"].idxmax(),
            "sum((x - mean(x)) * (i - mean(i)))": total(dx * di),
        },
    )
    if subject.grouping:
        assert result["k"].equals(subject.table["k"].take(groups["row"].first().to_numpy()))


def test_aggregates_of_whole_groups(subject):
    frame, groups = subject.frame, subject.groups
    deviations = (frame["y"] - groups["y"].transform("median")).abs()
    repeats = frame.groupby(["group", "i"])["row"].transform("size")
    subject.check_values(
        "summarize",
        {
            "median(abs(y - median(y)))": deviations.groupby(frame["group"]).median(),
            "quantile(x, 0.9)": groups["x"].quantile(0.9),
            "n_distinct(i)": groups["i"].nunique(),
            "mode(i)": frame["i"][repeats.groupby(frame["group"]).idxmax()],
            "max(cumsum(i))": groups["i"].cumsum().groupby(frame["group"]).max(),
        },
    )


def test_values_per_row(subject):
    frame, groups = subject.frame, subject.groups
    by_i = frame.sort_values("i", kind="stable").groupby("group")
    subject.check_values(
        "select",
        {
            "y - mean(y)": frame["y"] - groups["y"].transform("mean"),
            "over(sum(x), i)": frame.groupby("i")["x"].transform("sum"),
            "row_index()": groups.cumcount(),
            "cumsum(y)": groups["y"].cumsum(),
            "cummax(i)": groups["i"].cummax(),
            "lag(y)": groups["y"].shift(),
            "lead(row, 2, order_by = i)": by_i["row"].shift(-2).sort_index(),
            "fill_backward(y)": groups["y"].bfill(),
            "rank(y)": groups["y"].rank(method="min"),
            "dense_rank(desc(i))": groups["i"].rank(method="dense", ascending=False),
            "rolling_sum(y, 3)": frame["y"] + groups["y"].shift(1) + groups["y"].shift(2),
            "rolling_max(y, 2, min_count = 1)": np.fmax(frame["y"], groups["y"].shift()),
        },
    )


def test_sorts_within_groups(subject):
    frame = subject.frame
    subject.check_rows("sort(y)", subject.within_own_rows(frame["y"]))
    text_ranks = pc.rank(subject.table["s"], tiebreaker="dense").to_numpy()
    subject.check_rows("sort(desc(i), s)", subject.within_own_rows(-frame["i"], text_ranks))
    first_rows = frame.groupby(["group", "i"])["row"].transform("first")
    subject.check_rows("cluster(i)", subject.within_own_rows(first_rows))


def test_filters_and_picks(subject):
    frame, groups = subject.frame, subject.groups
    position, size = groups.cumcount(), groups["row"].transform("size")
    for pipeline, kept in {
        "filter(i == max(i))": frame["i"] == groups["i"].transform("max"),
        "filter(y > 0, skip_nulls = true) | head(2)": (frame["y"] > 0)
        & ((frame["y"] > 0).groupby(frame["group"]).cumsum() <= 2),
        "filter_groups(sum(i) % 2 == 0)": groups["i"].transform("sum") % 2 == 0,
        "distinct(i)": ~frame.duplicated(["group", "i"]),
        "tail(2)": position >= size - 2,
        "slice(1, -1)": (position >= 1) & (position < size - 1),
    }.items():
        subject.check_rows(pipeline, np.flatnonzero(kept))


def test_top_and_bottom(subject):
    frame = subject.frame
    best_first = frame.iloc[np.lexsort([-frame["y"], frame["group"]])].dropna(subset="y")
    subject.check_rows("top(3, y)", best_first.groupby("group").head(3)["row"])
    least_first = frame.iloc[np.lexsort([frame["i"], frame["group"]])]
    ranks = least_first.groupby("group")["i"].rank(method="min")
    subject.check_rows("bottom(2, i, ties = true)", least_first["row"][ranks <= 2])


@pytest.mark.parametrize("shape", KEYS)
def test_orders_of_grouping(shape):
    table = large_table(shape)
    plain = table["k"].cast(pa.string()) if shape == "dictionary" else table["k"]
    appearance = pd.factorize(table["code"].to_numpy())[0]
    for order, rows in {"sort": pc.sort_indices(plain), "cluster": appearance.argsort(kind="stable")}.items():
        assert query(table, f'group_by(k, order = "{order}")').equals(table.take(rows)), order


@pytest.mark.parametrize("shape", ["ten", "sparse", "long_text"])
def test_counts_of_several_keys(shape):
    table = large_table(shape)
    wanted = (
        table.to_pandas().groupby(["code", "i", "s"], sort=False, dropna=False)["row"].agg(["first", "size"])
    )
    keys = table.select(["k", "i", "s"]).take(wanted["first"].to_numpy())
    assert query(table, "count(k, i, s)").equals(keys.append_column("n", pa.array(wanted["size"])))


def test_pivots_undo_each_other():
    table = large_table("long_text").select(["row", "k", "x", "y"])
    longer = query(table, "pivot_longer(x, y)")
    np.testing.assert_array_equal(longer["value"], np.column_stack([table["x"], table["y"]]).ravel())
    assert longer["k"].equals(table["k"].take(np.arange(table.num_rows).repeat(2)))
    assert query(longer, "pivot_wider(names_from = name, values_from = value)").equals(table)


@pytest.mark.parametrize("nulls", ["first", "last"])
@pytest.mark.parametrize("key", ["k", "y", "lopsided", "endless"])
def test_descending_sorts_of_a_whole_table(key, nulls):
    table = large_table("strays")
    x = table["x"].to_numpy()
    table = table.append_column("lopsided", pa.array(np.where(x > 130, 2**62, x.astype(int))))
    table = table.append_column("endless", pa.array(np.where(x > 105, np.inf, np.exp(3 * x))))
    table = table.append_column("pair", pa.FixedSizeListArray.from_arrays(np.arange(2 * len(x)), 2))
    placement = "at_start" if nulls == "first" else "at_end"
    rows = pc.sort_indices(table, [(key, "descending", placement), ("i", "ascending", placement)])
    assert query(table, f'sort(desc({key}), i, nulls = "{nulls}")').equals(table.take(rows))


def test_a_table_that_is_sorted_but_for_its_last_row():
    table = large_table("nearly_sorted")
    assert query(table, "sort(k)").equals(table.take(pc.sort_indices(table["k"])))


@pytest.mark.parametrize("share", [0.01, 0.5, 0.97])
@pytest.mark.parametrize("layout", [pa.string(), pa.large_string(), pa.string_view()], ids=str)
def test_filters_keep_every_kind_of_column(layout, share):
    table = large_table("varied_text")
    for name, type in {"bytes": pa.int8(), "shorts": pa.int16(), "decimals": pa.decimal128(30, 1)}.items():
        table = table.append_column(name, pc.if_else(pc.is_valid(table["y"]), table["i"], None).cast(type))
    table = pa.concat_tables([table[3:100_001], table[100_004:]] * 2)
    bar = np.quantile(table["x"], share)
    schema = table.schema.set(0, pa.field("k", layout))
    wanted = table.filter(pc.less(table["x"], bar)).cast(schema)
    assert query(table.cast(schema), f"filter(x < {bar})").equals(wanted)


@pytest.mark.parametrize("shape", ["ten", "dense", "sparse"])
def test_many_columns_at_once(shape):
    table = large_table(shape)
    for number in range(11):
        table = table.append_column(f"v{number}", pc.add(table["xy"[number % 2]], number))
    names = [f"v{number}" for number in range(11)]
    groups = table.to_pandas().groupby("code", sort=False)[names]
    for verb, function, wanted in [
        ("summarize", "mean", groups.mean()),
        ("mutate", "cumsum", groups.cumsum()),
    ]:
        result = query(table, f'group_by(k) | {verb}(across(columns("^v"), {function}))')
        np.testing.assert_allclose(result.select(names).to_pandas(), wanted, atol=1e-7)


@pytest.mark.parametrize("column", ["row", "half", "s"])
def test_a_long_list_of_members(column):
    table = large_table("ten")
    table = table.append_column("half", pc.divide(table["row"], 2.0))
    members = [str(n) for n in range(0, 9000, 3)] if column == "s" else [*range(0, 90_000, 3), 0.5, 7.0]
    wanted = table.to_pandas()[column].isin(members)
    result = query(table, f"filter({column} in {members}, skip_nulls = true)")
    np.testing.assert_array_equal(result["row"], np.flatnonzero(wanted))
