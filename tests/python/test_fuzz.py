"""Whatever the text, a pipeline gives a valid table or a shoal.Error, and no crash."""

import logging
import re

import pyarrow as pa
import pytest

import shoal
from generate.chains import ORDER_VERBS, SUMMARY_VERBS, Chain
from generate.keys import KEY_TYPES
from generate.riders import RIDERS, ROWS
from harness import STRATEGIES, Setting, seeds

TOKEN = re.compile(r'"[^"]*"|[\w.]+|[<>=!]=|\*\*|//|\S')
OPERATORS = ["+", "-", "*", "/", "//", "%", "**", "==", "!=", "<", ">=", "and", "or"]
DEBRIS = [*OPERATORS, *"()[],|;=#`'\"\\\n\0é😀", "def", "in", "not", "input", "desc(", "1e", "{}"]
CONSTANTS = [
    *["0", "1", "2", "3", "-1", "0.5", "1e308", "(0.0 / 0)", "9223372036854775807", "-9223372036854775808"],
    *["18446744073709551615", "true", "false", "null", '""', '"k1"', '"UTC"', "[]", 'date("2024-01-31")'],
    *['duration("1d")', 'duration("-1ns")', 'timestamp("9999-12-31")'],
]
JOINS = ["inner", "left", "right", "full", "semi", "anti"]


def run(setting, table, pipeline):
    logging.debug("%s: %s", setting, pipeline)
    try:
        with setting.applied():
            result = shoal.Table(table).query(pipeline)
    except shoal.Error as error:
        message = str(error)
    else:
        pa.table(result).validate(full=True)
        return True
    assert message.strip(), pipeline
    return False


def test_damaged_pipelines():
    for _, random in seeds(share=0.5):
        table, pipeline = Chain(random).then(*random.choices(ORDER_VERBS + SUMMARY_VERBS, k=3)).query()
        for _ in range(30):
            tokens = TOKEN.findall(pipeline)
            for _ in range(random.randint(1, 2)):
                place = random.randrange(len(tokens))
                source = random.choice([tokens, DEBRIS, CONSTANTS, table.column_names])
                tokens[place : place + random.randint(0, 2)] = random.choices(source, k=random.randint(0, 1))
            run(Setting(), table, " ".join(tokens))


def every_type(random):
    columns = {f"c_{name}": array for name, array in RIDERS.items()}
    for name, key in KEY_TYPES.items():
        values = random.choices([*key.pool(random, 6), None], k=ROWS)
        columns[f"k_{name}"] = key.array(random, values)
    return pa.table(columns)


class Calls:
    """Calls that fit their signatures in the catalog, with no regard for types."""

    def __init__(self, random, names):
        self.random, self.names = random, names

    def of(self, signature, depth):
        name, _, parameters = signature[:-1].partition("(")
        arguments = []
        for parameter in filter(None, parameters.replace("*, ", "").split(", ")):
            label, _, default = parameter.partition(" = ")
            if parameter.endswith(".."):
                arguments += [self.argument(label, depth) for _ in range(self.random.randint(1, 2))]
            elif not default:
                arguments.append(self.argument(label, depth))
            elif label == "on" or self.random.random() < 0.25:
                arguments.append(f"{label} = {self.argument(label, depth)}")
        return f"{name}({', '.join(arguments)})"

    def argument(self, label, depth):
        choice, name = self.random.choice, lambda: self.random.choice(self.names)
        if label.startswith("other"):
            return choice(["input", "(input | head(0))", f"(input | select({name()} = {name()}) | head(3))"])
        if label == "on":
            order = f"{name()} {choice(['<', '>='])} {name()}"
            within = f"closest({order}, within = {choice(CONSTANTS)})"
            return choice([name(), f"{name()} == {name()}", order, f"[{name()}, closest({order})]", within])
        if label == "how":
            return f'"{choice(JOINS)}"'
        if label in ("n", "i", "p", "width", "alpha", "digits", "min_count", "start", "stop", "seed"):
            return choice(["1", "2", choice(CONSTANTS)])
        if label in ("skip_nulls", "ties", "nulls_equal"):
            return choice(["true", "false"])
        if label == "where" or label.startswith("condition"):
            return choice([f"is_null({self.value(depth)})", f"{name()} <= {name()}", self.value(depth)])
        return self.value(depth)

    def value(self, depth):
        chance = self.random.random()
        if depth == 0 or chance < 0.5:
            return self.random.choice(self.names if self.random.random() < 0.8 else CONSTANTS)
        if chance < 0.65:
            return f"({self.value(depth - 1)} {self.random.choice(OPERATORS)} {self.value(depth - 1)})"
        return self.of(self.random.choice(FUNCTIONS), depth - 1)


VERBS = [signature for kind, _, signature, _ in shoal._native.catalog() if kind == "verb"]
FUNCTIONS = [signature for kind, _, signature, _ in shoal._native.catalog() if kind != "verb"]


@pytest.mark.parametrize("what", ["verbs", "functions"])
def test_every_call_on_any_types(what):
    successes = []
    for _, random in seeds(share=0.3):
        wide, setting = every_type(random), Setting.random(random, random.choice(STRATEGIES))
        for signature in VERBS * 5 if what == "verbs" else FUNCTIONS:
            table = wide.select(random.sample(wide.column_names, 2)).slice(random.choice([0, 0, 3, ROWS]))
            call = Calls(random, table.column_names).of(signature, random.choice([0, 0, 1, 2]))
            step = call if what == "verbs" else f"{random.choice(['mutate', 'summarize'])}({call})"
            groups = random.choice(["ungroup()", "group_by(g = row_index() % 3)"])
            successes.append(run(setting, table, f"{groups} | {step}"))
    assert any(successes)
