"""Seeded random pipelines, each spelled for Shoal, Polars and dplyr.

The peers' spellings ask for Shoal's row order and null rules, with the helpers of `peers.R` for dplyr.
"""

import random
from collections.abc import Callable
from typing import NamedTuple

import pyarrow as pa


class Code(NamedTuple):
    shoal: str
    polars: str
    dplyr: str

    def fill(self, *parts: "Code | str") -> "Code":
        """Puts each part, in the same language, in the place of `{0}`, `{1}` and so on."""
        spelled = [part if isinstance(part, Code) else (part,) * 3 for part in parts]
        return Code(*(text.format(*(part[i] for part in spelled)) for i, text in enumerate(self)))


# A function is the kind of its result, the kinds of its arguments, and its spellings. A result that depends
# on the order of rounding is "inexact", and is compared but never computed with.
# "any" stands for one kind throughout a call.
Function = tuple[str, str, str, str, str]

# fmt: off
SCALARS: list[Function] = [
    *(("number", "number number", *(f"({{0}} {sign} {{1}})",) * 3) for sign in "+-"),
    *(("bool", "any any", *(f"({{0}} {sign} {{1}})",) * 3) for sign in ("==", "!=", "<", ">=")),
    ("number", "number", "({0} * -2)", "({0} * -2)", "({0} * -2)"),
    ("number", "number", "({0} / 4)", "({0} / 4)", "({0} / 4)"),
    ("number", "number", "({0} // 2)", "({0} // 2)", "({0} %/% 2)"),
    ("number", "number", "({0} % 4)", "({0} % 4)", "({0} %% 4)"),
    ("number", "number", "abs({0})", "{0}.abs()", "abs({0})"),
    ("number", "number", "round({0})", "{0}.round()", "round({0})"),
    ("number", "number number", "least({0}, {1})", "pl.min_horizontal({0}, {1})",
     "pmin({0}, {1}, na.rm = TRUE)"),
    ("number", "text", "length({0})", "{0}.str.len_chars().cast(int)", "nchar({0})"),
    ("text", "text text", "({0} + {1})", "({0} + {1})",
     "if_else(is.na({0}) | is.na({1}), NA, paste0({0}, {1}))"),
    ("text", "text", "substring({0}, 1, 3)", "{0}.str.slice(1, 2)", "substr({0}, 2, 3)"),
    ("bool", "bool bool", "({0} and {1})", "({0} & {1})", "({0} & {1})"),
    ("bool", "bool bool", "({0} or {1})", "({0} | {1})", "({0} | {1})"),
    ("bool", "bool", "(not {0})", "(~{0})", "(!{0})"),
    ("bool", "any", "is_null({0})", "{0}.is_null()", "is.na({0})"),
    ("any", "any any", "coalesce({0}, {1})", "pl.coalesce({0}, {1})", "coalesce({0}, {1})"),
    ("any", "bool any any", "if_else({0}, {1}, {2})", "pl.when({0}).then({1}).when(~{0}).then({2})",
     "if_else({0}, {1}, {2})"),
]
WINDOWS: list[Function] = [
    ("any", "any", "lag({0})", "{0}.shift(1)", "lag({0})"),
    ("any", "any", "lead({0}, 2)", "{0}.shift(-2)", "lead({0}, 2)"),
    ("any", "any", "fill_forward({0})", "{0}.forward_fill()", "vctrs::vec_fill_missing({0})"),
    ("number", "number", "diff({0})", "{0}.diff()", "({0} - lag({0}))"),
    *(("number", "number", f"cum{name}({{0}})", f"{{0}}.cum_{name}()", f"running(cum{name}, {{0}})")
      for name in ("sum", "min", "max")),
    ("number", "any", "rank({0})", "{0}.rank('min').cast(int)", "min_rank({0})"),
    ("number", "any", "dense_rank(desc({0}))", "{0}.rank('dense', descending=True).cast(int)",
     "dense_rank(desc({0}))"),
    ("number", "any", "run_id({0})", "{0}.rle_id().cast(int)", "(consecutive_id({0}) - 1)"),
    ("number", "number", "rolling_sum({0}, 3)", "{0}.rolling_sum(3)", "({0} + lag({0}) + lag({0}, 2))"),
    ("number", "number", "rolling_max({0}, 2, 1)", "{0}.rolling_max(2, min_samples=1)",
     "pmax({0}, lag({0}), na.rm = TRUE)"),
]
AGGREGATES: list[Function] = [
    ("number", "", "n()", "pl.len().cast(int)", "n()"),
    ("number", "any", "count({0})", "{0}.count().cast(int)", "sum(!is.na({0}))"),
    ("number", "any", "n_distinct({0})", "{0}.drop_nulls().n_unique().cast(int)",
     "n_distinct({0}, na.rm = TRUE)"),
    ("number", "number", "sum({0})", "pl.when({0}.count() > 0).then({0}.sum())", "skipping(sum, {0})"),
    ("number", "number bool", "max({0}, where = {1})", "{0}.filter({1}).max()",
     "skipping(max, {0}[which({1})])"),
    *((kind, kind, f"{name}({{0}})", f"{{0}}.{name}()", f"skipping({name}, {{0}})")
      for name in ("min", "max") for kind in ("number", "text")),
    *(("bool", "bool", f"{name}({{0}})", f"pl.when({{0}}.count() > 0).then({{0}}.{name}())",
       f"skipping({name}, {{0}})") for name in ("any", "all")),
    *(("any", "any", f"{name}({{0}})", f"{{0}}.{name}()", f"{name}({{0}})") for name in ("first", "last")),
    ("number", "number", "median({0})", "{0}.median()", "skipping(median, {0})"),
    ("inexact", "number", "quantile({0}, 0.3)", "{0}.quantile(0.3, 'linear')",
     "quantile({0}, 0.3, na.rm = TRUE, names = FALSE)"),
    ("inexact", "number", "mean({0})", "{0}.mean()", "skipping(mean, {0})"),
    ("inexact", "number", "sd({0})", "{0}.std()", "skipping(sd, {0})"),
]
# fmt: on

EXACT_KINDS = ("number", "text", "bool")
WORDS = ["", "a", "B", "ab", "é", "nine byte", "long " * 60 + "a", "long " * 60 + "b"]
COLUMN = Code("{0}", "pl.col('{0}')", "{0}")
NAME = Code("{0}", "'{0}'", "'{0}'")


def listed(items: list[Code]) -> Code:
    return Code(*(", ".join(item[language] for item in items) for language in range(3)))


def names(columns: list[str]) -> Code:
    return listed([NAME.fill(name) for name in columns])


class Case:
    """Two tables and a pipeline. The columns `g` and `h` are the keys of joins, and never change."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.random = random.Random(seed)
        self.input, self.other = self._tables()
        self.kinds = {"g": "text", "h": "number", "a": "number", "x": "number", "s": "text", "p": "bool"}
        self.keys: list[str] = []
        self.steps: list[Code] = []
        self.has_joined = False
        verbs = [self._mutate] * 3 + [self._group_by, self._filter, self._filter_groups, self._summarize]
        verbs += [self._sort, self._distinct, self._slice, self._top, self._join]
        self._group_by()
        for verb in self.random.choices(verbs, k=self.random.randint(1, 5)):
            verb()

    def code(self) -> Code:
        shoal, polars, dplyr = zip(*self.steps, strict=True)
        return Code(
            " | ".join(shoal),
            ".".join(["input", *filter(None, polars)]),
            " |> ".join(["input", *filter(None, dplyr)]),
        )

    def _tables(self) -> tuple[pa.Table, pa.Table]:
        draw = self.random
        rows, spread = draw.choice([0, 1, 7, 40, 40, 300, 3000]), draw.choice([2, 6, 30])

        def column(length: int, data_type: pa.DataType, value: Callable[[], object]) -> pa.Array:
            nulls = draw.choice([0, 0, 0.1, 0.6])
            return pa.array([None if draw.random() < nulls else value() for _ in range(length)], data_type)

        def keys(length: int) -> dict[str, pa.Array]:
            return {
                "g": column(length, pa.string(), lambda: draw.choice(WORDS)),
                "h": column(length, pa.int64(), lambda: draw.randrange(spread) - 1),
            }

        values = {
            "a": column(rows, pa.int64(), lambda: draw.randint(-9, 9)),
            "x": column(rows, pa.float64(), lambda: draw.randint(-40, 40) / 4),
            "s": column(rows, pa.string(), lambda: draw.choice(WORDS)),
            "p": column(rows, pa.bool_(), lambda: draw.random() < 0.5),
        }
        others = draw.choice([0, 3, 12])
        return pa.table(keys(rows) | values), pa.table(keys(others) | {"j": pa.array(range(others), "int64")})

    def _columns(self, *kinds: str) -> list[str]:
        return [name for name, kind in self.kinds.items() if kind in kinds and name not in self.keys]

    def _some(self, columns: list[str], least: int = 1) -> list[str]:
        return self.random.sample(columns, min(len(columns), self.random.randint(least, 2)))

    def _call(self, functions: list[Function], kind: str, argument: Callable[[str], Code]) -> Code:
        fitting = [each for each in functions if each[0] == kind or (each[0] == "any" and kind != "inexact")]
        result, parameters, *spellings = self.random.choice(fitting)
        chosen = kind if result == "any" else self.random.choice(EXACT_KINDS)
        return Code(*spellings).fill(*map(argument, parameters.replace("any", chosen).split()))

    def _per_row(self, kind: str, depth: int = 2) -> Code:
        if depth == 0 or self.random.random() < 0.2:
            return COLUMN.fill(self.random.choice(self._columns(kind)))
        if kind == "number" and self.random.random() < 0.3:
            centred = Code(*("({0} - {1})",) * 3)
            return centred.fill(self._per_row(kind, depth - 1), self._per_group(kind, depth - 1))
        functions = self.random.choice([SCALARS, WINDOWS])
        return self._call(functions, kind, lambda each: self._per_row(each, depth - 1))

    def _per_group(self, kind: str, depth: int = 1) -> Code:
        return self._call(AGGREGATES, kind, lambda each: self._per_row(each, depth))

    def _new_name(self, kind: str) -> str:
        return f"{kind}{len(self.steps)}"

    def _add(self, shoal: str, polars: str, dplyr: str, *parts: Code | str) -> None:
        """In the peers' spellings, OVER and BY stand for the current grouping."""
        keys = names(self.keys)
        polars = polars.replace("OVER", f".over({keys.polars})" if self.keys else "")
        dplyr = dplyr.replace("BY", f"c({keys.dplyr})")
        self.steps.append(Code(shoal, polars, dplyr).fill(*parts))

    def _group_by(self) -> None:
        self.keys = self._some([name for name in ("g", "h", "a") if name in self.kinds], least=0)
        self._add("group_by({0})" if self.keys else "ungroup()", "", "", names(self.keys))

    def _mutate(self) -> None:
        kind = self.random.choice([*EXACT_KINDS, "number", "inexact"])
        is_per_group = kind == "inexact" or self.random.random() < 0.2
        name, value = self._new_name(kind), (self._per_group if is_per_group else self._per_row)(kind)
        self._add(
            "mutate({0} = {1})", "with_columns({0}={1}OVER)", "mutate({0} = {1}, .by = BY)", name, value
        )
        self.kinds[name] = kind

    def _filter(self) -> None:
        condition = self._per_row("bool")
        self._add("filter({0}, skip_nulls = true)", "filter({0}OVER)", "filter({0}, .by = BY)", condition)

    def _filter_groups(self) -> None:
        test = self._per_group("bool")
        self._add("filter_groups({0}, skip_nulls = true)", "filter({0}OVER)", "filter({0}, .by = BY)", test)

    def _summarize(self) -> None:
        kinds = {self._new_name(kind): kind for kind in (*EXACT_KINDS, "inexact")}
        definition = Code(*("{0} = {1}",) * 3)
        summaries = listed([definition.fill(name, self._per_group(kind)) for name, kind in kinds.items()])
        polars = "group_by({1}, maintain_order=True).agg({0})" if self.keys else "select({0})"
        self._add("summarize({0})", polars, "summarize({0}, .by = BY)", summaries, names(self.keys))
        self.kinds, self.keys = {key: self.kinds[key] for key in self.keys} | kinds, []

    def _sort(self) -> None:
        columns = self._some(self._columns(*EXACT_KINDS))
        descending = [self.random.random() < 0.5 for _ in columns]
        keys = [f"desc({name})" if down else name for name, down in zip(columns, descending, strict=True)]
        self._add(
            "sort({0})",
            "select(pl.all().sort_by({1}, descending={2}, nulls_last=True, maintain_order=True)OVER)",
            "sort_groups(BY, {0})",
            ", ".join(keys),
            names(columns),
            str(descending),
        )

    def _distinct(self) -> None:
        columns = self._some(self._columns(*EXACT_KINDS))
        self._add(
            "distinct({0})",
            "unique([{1}], keep='first', maintain_order=True)",
            "distinct(pick({1}), .keep_all = TRUE)",
            names(columns),
            names(self.keys + columns),
        )

    def _slice(self) -> None:
        verb, polars, dplyr = self.random.choice(
            [
                ("head({0})", "pl.int_range(pl.len()) < {0}", "row_number() <= {0}"),
                (
                    "tail({0})",
                    "pl.int_range(pl.len()) >= pl.len().cast(int) - {0}",
                    "row_number() > n() - {0}",
                ),
                ("slice({0})", "pl.int_range(pl.len()) >= {0}", "row_number() > {0}"),
            ]
        )
        self._add(
            verb, f"filter(({polars})OVER)", f"filter({dplyr}, .by = BY)", str(self.random.randint(1, 9))
        )

    def _top(self) -> None:
        is_top, ties = self.random.random() < 0.5, self.random.random() < 0.5
        self._add(
            f"{'top' if is_top else 'bottom'}(3, {{0}}, ties = {str(ties).lower()})",
            "with_row_index().with_columns(pl.col('index').min()OVER)"
            f".filter(pl.col('{{0}}').rank('{'min' if ties else 'ordinal'}', descending={is_top})OVER <= 3)"
            f".sort('index', '{{0}}', descending=[False, {is_top}], maintain_order=True).drop('index')",
            f"slice_{'max' if is_top else 'min'}({{0}}, n = 3, by = BY, with_ties = {str(ties).upper()}, "
            "na_rm = TRUE)",
            self.random.choice(self._columns("number", "text")),
        )

    def _join(self) -> None:
        on = self._some([name for name in ("g", "h") if name in self.kinds])
        if self.has_joined or not on:
            return
        how = self.random.choice(["inner", "left", "full", "semi", "anti"])
        adds_columns = how not in ("semi", "anti")
        order = "coalesce=True, maintain_order='left_right'" if adds_columns else "maintain_order='left'"
        self._add(
            'join((other | select({0}, j)), on = [{0}], how = "{1}")',
            f"join(other.select({{0}}, 'j'), on=[{{0}}], how='{{1}}', {order})",
            "{1}_join(select(other, {0}, j), by = c({0}), na_matches = 'never')",
            names(on),
            how,
        )
        self.has_joined = True
        if adds_columns:
            self.kinds["j"] = "number"
