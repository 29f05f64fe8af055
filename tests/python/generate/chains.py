"""Random chains of verbs, each written for the table that the reference gives up to that point."""

import itertools

import reference

from . import tables
from .expressions import CHOICES, Expressions

SUMMARY_VERBS = [
    "group_by",
    "group_by",
    "ungroup",
    "summarize",
    "count",
    "mutate",
    "select",
    "drop",
    "rename",
]
ORDER_VERBS = ["filter", "filter_groups", "sort", "cluster", "distinct", "head", "slice", "top"]


def call(verb, *arguments):
    return f"{verb}({', '.join(argument for argument in arguments if argument)})"


class Chain:
    """A table and a growing pipeline. Each method named after a verb gives the text of a random call."""

    def __init__(self, random, key_type=None, shape=None, windows=True):
        self.random, self.windows = random, windows
        self.table = tables.table(random, key_type, shape)
        self.frame = reference.Frame.from_arrow(self.table)
        self.roles = dict(tables.ROLES)
        self.calls = []
        self.failed = False
        self.new_names = (f"c{number}" for number in itertools.count())

    def then(self, *steps):
        """Adds verbs, by name or written out.

        The chain ends at the first verb that fails, because a later one could make the failing data
        unnecessary, and then Shoal need not raise the error.
        """
        for step in steps:
            if self.failed:
                break
            self.calls.append(step if "(" in step else getattr(self, step)())
            try:
                self.frame = reference.run(self.frame, self.calls[-1])
            except reference.Failure:
                self.failed = True
            self.roles = {name: self.roles.get(name, "int") for name in self.frame.columns}
        return self

    def perhaps_grouped(self):
        return self.then("group_by") if self.random.random() < 0.8 else self

    def define(self, verb, template):
        """Adds a verb that computes the template, filled in twice."""
        writer = Expressions(self.random, tables.ROLES, self.windows)
        plain, nested = (writer.fill(template, "row", depth) for depth in (0, 1))
        return self.then(f"{verb}(plain = {plain}, nested = {nested})")

    def query(self):
        return self.table, " | ".join(self.calls)

    def expressions(self):
        roles = {name: role for name, role in self.roles.items() if name not in self.frame.keys}
        return Expressions(self.random, roles, self.windows)

    def some(self, names, low, high):
        return self.random.sample(names, min(len(names), self.random.randint(low, high)))

    def maybe(self, text, chance=0.3):
        return text if self.random.random() < chance else ""

    def key_columns(self, low, high):
        # A column named `n` cannot be a key of `count`.
        return self.some(
            [name for name in self.expressions().columns(*CHOICES["sortable"]) if name != "n"], low, high
        )

    def key(self):
        return self.expressions().write("sortable", depth=self.random.choice([0, 0, 0, 1, 2]))[1]

    def definitions(self, per):
        """Definitions under new names. In `mutate` and `select`, later ones may read earlier ones."""
        written, roles = [], {}
        for _ in range(self.random.randint(1, 3)):
            name = next(self.new_names)
            roles[name], text = self.expressions().write("anything", self.random.choice(per))
            written.append(f"{name} = {text}")
            if "row" in per:
                self.roles[name] = roles[name]
        self.roles |= roles
        return written

    def group_by(self):
        usual = [name for name in ("k1", "k2") if name in self.roles]
        keys = self.some(usual, 1, 2) if self.random.random() < 0.6 else self.key_columns(1, 3)
        if not keys or self.random.random() < 0.15:
            name = next(self.new_names)
            self.roles[name], text = self.expressions().write("sortable")
            keys.append(f"{name} = {text}")
        return call("group_by", *keys, self.maybe(f'order = "{self.random.choice(["cluster", "sort"])}"'))

    def ungroup(self):
        return "ungroup()"

    def summarize(self):
        return call("summarize", *self.definitions(["group"]))

    def count(self):
        return call("count", *self.key_columns(0, 2))

    def mutate(self):
        if self.random.random() < 0.25:
            # Overwriting a column must also drop what is remembered about its order and grouping.
            for name in self.key_columns(1, 1):
                self.roles[name], text = self.expressions().write("sortable")
                return f"mutate({name} = {text})"
        return call("mutate", *self.definitions(["row", "row", "group"]))

    def select(self):
        return call("select", *self.some(list(self.roles), 3, 9), *self.definitions(["row"]))

    def drop(self):
        spare = self.some(list(self.expressions().roles)[1:], 1, 3)
        return call("drop", *spare) if spare else self.mutate()

    def rename(self):
        new_names = {old: next(self.new_names) for old in self.some(list(self.roles), 1, 2)}
        self.roles |= {new: self.roles[old] for old, new in new_names.items()}
        return call("rename", *(f"{new} = {old}" for old, new in new_names.items()))

    def conditions(self, per):
        conditions = [self.expressions().write("bool", per)[1] for _ in range(self.random.choice([1, 1, 2]))]
        return [*conditions, self.maybe("skip_nulls = true", 0.85)]

    def filter(self):
        return call("filter", *self.conditions("row"))

    def filter_groups(self):
        return call("filter_groups", *self.conditions("group"))

    def sort(self):
        keys = [
            self.random.choice(["{}", "desc({})"]).format(self.key())
            for _ in range(self.random.randint(1, 3))
        ]
        return call("sort", *keys, self.maybe('nulls = "first"'))

    def cluster(self):
        return call("cluster", *(self.key() for _ in range(self.random.randint(1, 2))))

    def distinct(self):
        whole_rows = set(self.roles.values()) <= set(CHOICES["sortable"])
        keys = self.key_columns(0 if whole_rows else 1, 2)
        return call("distinct", *keys) if keys or whole_rows else self.head()

    def head(self):
        return call(
            self.random.choice(["head", "tail"]), self.random.choice(["0", "1", "2", "3", "5", "20", "1000"])
        )

    def slice(self):
        start, stop = self.random.choice([0, 1, 2, -1, -3, -99]), self.random.choice([1, 3, 8, 99, -1, -2])
        return f"slice({start}, {stop})"

    def top(self):
        verb, count = (
            self.random.choice(["top", "bottom"]),
            self.random.choice(["0", "1", "1", "2", "3", "10", "1000"]),
        )
        return call(verb, count, self.key(), self.maybe("ties = true", 0.4))
