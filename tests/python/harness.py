"""Runs pipelines under many tunings and layouts, and compares the results with what they should be.

SHOAL_TEST_CASES  how many random cases the largest property tests run (default 100); the others scale with it
SHOAL_TEST_SEED   runs only this seed, as a failure names it

`pytest --log-cli-level=DEBUG` prints each case before it runs, which finds the one that crashes.
"""

import contextlib
import logging
import math
import os
from dataclasses import dataclass, field, replace
from random import Random

import pyarrow as pa
import pytest

import reference
import shoal
from generate.layouts import scattered
from reference.frame import kind_of

CASES = int(os.environ.get("SHOAL_TEST_CASES", "100"))
STRATEGIES = ["auto", "stream", "partition", "runs"]
MEMORIES = [1, 1, 2000, 10_000]
THREADS = [1, 2, 5]
VECTOR_BITS = [128, 256, 512]
TINY = {"morsel_rows": 3, "block_rows": 2, "piece_rows": 2, "stripe_rows": 4}
TUNINGS = {
    "direct": [True, False],
    "inline_text": [True, False],
    "vector_bits": VECTOR_BITS,
    "morsel_rows": [1, 2, 7, 16, 65536],
    "block_rows": [1, 3, 8, 1024],
    "piece_rows": [1, 4, 20, 40000],
    "stripe_rows": [1, 5, 32, 100000],
}


@dataclass(frozen=True)
class Setting:
    """One way to run a pipeline. None of them may change its result beyond rounding."""

    tuning: dict = field(default_factory=dict)
    threads: int = 2
    layout: int | None = None  # the seed of the chunks and slices; None leaves the table as it is
    memory: int | None = None  # so few bytes that even these tables are cut into parts and spilled
    cluster: object = None

    @staticmethod
    def random(random, strategy):
        tuning = {name: random.choice(values) for name, values in TUNINGS.items()}
        layout = random.choice([None, random.randrange(1000)])
        return Setting({"strategy": strategy, **tuning}, random.choice(THREADS), layout)

    @contextlib.contextmanager
    def applied(self):
        shoal._native.tune(**self.tuning)
        shoal.set_threads(self.threads)
        try:
            yield
        finally:
            shoal._native.tune()
            shoal.set_threads(os.cpu_count())

    def table(self, data):
        data = pa.table(data)
        return shoal.Table(data if self.layout is None else scattered(Random(self.layout), data))

    def query(self, data, pipeline, **others):
        with self.applied():
            table, tables = self.table(data), {name: self.table(other) for name, other in others.items()}
            if self.memory is None:
                return table.query(pipeline, **tables)
            return table.lazy().query(pipeline, **tables).collect(memory=self.memory, cluster=self.cluster)


SETTINGS = [
    Setting(),
    Setting({"direct": False, "inline_text": False, "vector_bits": 128}, threads=1, layout=0),
    *(Setting({"strategy": strategy}, threads=1) for strategy in STRATEGIES[1:]),
    *(Setting({"strategy": strategy, **TINY}, 5, layout) for layout, strategy in enumerate(STRATEGIES)),
    Setting(
        {"strategy": "partition", "direct": False, "inline_text": False} | dict.fromkeys(TINY, 1), layout=4
    ),
    Setting(memory=1),
]


def query(data, pipeline, **others):
    """The result as an Arrow table, under the default tuning."""
    tables = {name: shoal.Table(pa.table(other)) for name, other in others.items()}
    return pa.table(shoal.Table(pa.table(data)).query(pipeline, **tables))


def close(got, wanted):
    if isinstance(got, float) and isinstance(wanted, float):
        return math.isclose(got, wanted, rel_tol=1e-9, abs_tol=1e-8) or (
            math.isnan(got) and math.isnan(wanted)
        )
    return got == wanted


def difference(got, wanted):
    """The first way in which two dictionaries of lists differ, or None."""
    if list(got) != list(wanted):
        return f"the columns are {list(got)}, not {list(wanted)}"
    for name, values in wanted.items():
        if len(got[name]) != len(values) or not all(map(close, got[name], values)):
            return f"column {name} is\n  {got[name]}\nand should be\n  {values}"
    return None


def values_of(frame):
    return {name: column.values for name, column in frame.columns.items()}


def frame_difference(result, frame):
    table = pa.table(result)
    table.validate(full=True)
    if found := difference(table.to_pydict(), values_of(frame)):
        return found
    if result.group_keys != list(frame.keys):
        return f"the groups are {result.group_keys}, not {list(frame.keys)}"
    for name, column in frame.columns.items():
        kinds = {kind_of(table[name].type), column.kind}
        is_merged_key = column.kind == "uint64" and table[name].type == pa.decimal128(38, 0)
        if len(kinds) > 1 and kinds != {"int", "uint64"} and not is_merged_key:
            return f"column {name} has type {table[name].type}, which is not {column.kind}"
    return None


@dataclass(frozen=True)
class Query:
    table: pa.Table
    pipeline: str
    others: dict = field(default_factory=dict)

    def expected(self):
        """The reference's frame, or its failure."""
        others = {name: reference.Frame.from_arrow(table) for name, table in self.others.items()}
        try:
            return reference.run(reference.Frame.from_arrow(self.table), self.pipeline, others)
        except reference.Failure as failure:
            return failure

    def disagreement(self, setting, expected):
        fails = isinstance(expected, reference.Failure)
        try:
            result = setting.query(self.table, self.pipeline, **self.others)
        except shoal.Error as error:
            return None if fails else f"unexpected error: {error}"
        return f"no error, but the reference has: {expected}" if fails else frame_difference(result, expected)

    def smaller(self):
        """This query with a column or a run of rows left out of one of its tables."""
        for name, table in {None: self.table, **self.others}.items():
            for less in smaller_tables(table):
                yield (
                    replace(self, table=less)
                    if name is None
                    else replace(self, others=self.others | {name: less})
                )

    def shrunk(self, setting):
        """A small query that still disagrees with the reference, and how."""

        def complaint(query):
            with contextlib.suppress(reference.Unspecified):
                return query.disagreement(setting, query.expected())

        query = self
        while smaller := next(filter(complaint, query.smaller()), None):
            query = smaller
        return query, complaint(query)

    def __str__(self):
        lines = [f"pipeline: {self.pipeline}"]
        for name, table in {"input": self.table, **self.others}.items():
            lines.append(f"{name}:")
            lines += [
                f"  {column} ({table[column].type}): {table[column].to_pylist()}"
                for column in table.column_names
            ]
        return "\n".join(lines)


def smaller_tables(table):
    if table.num_columns > 1:
        yield from (table.drop_columns(name) for name in table.column_names)
    length = table.num_rows // 2
    while length:
        for start in range(0, table.num_rows, length):
            columns = [column.chunk(0) for column in table.columns]
            rest = [pa.concat_arrays([column[:start], column[start + length :]]) for column in columns]
            yield pa.table(rest, table.column_names)
        length //= 2


def seeds(share=1):
    """(seed, generator) for each case of the running test. No two tests share their random numbers."""
    test = os.environ["PYTEST_CURRENT_TEST"].partition("::")[2]
    only = os.environ.get("SHOAL_TEST_SEED")
    for seed in [int(only)] if only else range(math.ceil(CASES * share)):
        yield seed, Random(f"{test} {seed}")


def usual_settings(seed, random):
    for strategy in STRATEGIES:
        yield Setting() if strategy == "auto" and seed % 2 else Setting.random(random, strategy)
    yield Setting(layout=random.choice([None, seed]), memory=random.choice(MEMORIES))


def check_against_reference(make, share=1, settings=usual_settings):
    """Compares Shoal with the reference on queries from `make(random) -> (table, pipeline[, others])`."""
    for seed, random in seeds(share):
        query, expected = specified_query(make, random)
        for setting in settings(seed, random):
            logging.debug("seed %d, %s: %s", seed, setting, query.pipeline)
            if complaint := query.disagreement(setting, expected):
                small, small_complaint = query.shrunk(setting)
                report = [f"SHOAL_TEST_SEED={seed}", setting, small, small_complaint or complaint]
                pytest.fail("\n".join(map(str, report)), pytrace=False)


def specified_query(make, random):
    for _ in range(50):
        with contextlib.suppress(reference.Unspecified):
            query = Query(*make(random))
            return query, query.expected()
    pytest.fail("the generator gives no query with one right answer")
