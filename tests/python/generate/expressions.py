"""Random expressions, grown from templates whose holes name the role of what fills them.

Roles keep comparisons with the reference free of rounding:

    int, exact   integers, and floats that are exact in binary: safe to compare, rank and group
    real         floats that may be rounded: only smooth functions read them
    final        huge or badly conditioned values: nothing reads them
    big          integers near the limits of 64 bits
    key, rider   a value of any key type, and of any type at all
"""

import ast
import re

HOLE = re.compile(r"\{(\w+)\}")

# The holes that several roles can fill.
CHOICES = {
    "number": ["int", "exact"],
    "smooth": ["int", "exact", "real", "real"],
    "sortable": ["key", "key", "int", "exact", "bool", "text", "decimal", "time", "big"],
    "anything": [
        "int",
        "int",
        "exact",
        "exact",
        "real",
        "real",
        "final",
        "bool",
        "key",
        "text",
        "decimal",
        "rider",
    ],
}

WORDS = {
    "compare": ["==", "!=", "<", "<=", ">", ">="],
    "less": ["<", "<="],
    "plus": ["+", "-"],
    "floors": ["//", "%"],
    "in": ["in", "not in"],
    "extreme": ["min", "max"],
    "least": ["least", "greatest"],
    "whole": ["floor", "ceil", "trunc", "round"],
    "bounded": ["sin", "cos", "tanh", "atan"],
    "mathematics": [
        "sqrt",
        "cbrt",
        "exp",
        "expm1",
        "log",
        "log2",
        "log10",
        "log1p",
        "tan",
        "asin",
        "acos",
        "sinh",
        "cosh",
    ],
    "divisor": ["2", "3", "-2", "-5"],
    "count": ["1", "2", "3", "5"],
    "place": ["0", "1", "2", "-1", "-2", "9"],
    "lag": ["lag", "lead"],
    "shift": ["", "", ", n = 2", ", n = 0", ", n = 7"],
    "skip": ["", "", "", ", skip_nulls = false", ", skip_nulls = true"],
    "where": ["", "", ", where = {bool}"],
    "options": ["{where}{skip}"],
    "direction": ["{sortable}", "desc({sortable})"],
    "directions": ["{direction}", "{direction}, {direction}"],
    "order": ["", "", ", order_by = {direction}", ", order_by = [{direction}, {direction}]"],
    "width": ["{count}{order}", "3, min_count = 1{order}", "6, min_count = 2{order}", "{span}"],
    "span": ['duration("30m"), order_by = {time}', 'duration("1h"), min_count = 2, order_by = {time}'],
}

CONSTANTS = {
    "int": ["0", "1", "2", "-3"],
    "exact": ["0.5", "-1.25", "2.0"],
    "real": ["0.1"],
    "bool": ["true", "false"],
    "text": ['"elm"', '""'],
}

# A value per row of each role, for a table that has no such column left.
STAND_INS = {
    "int": "row_index()",
    "exact": "({int} * 0.5)",
    "real": "({int} / 3)",
    "final": "exp({exact})",
    "bool": "({int} > 1)",
    "text": 'if_else({bool}, "ash", "oak")',
    "key": "{int}",
    "rider": "{key}",
}


def for_roles(roles, *templates):
    return {
        role: [template.replace("{it}", f"{{{role}}}") for template in templates] for role in roles.split()
    }


def merged(*tables):
    roles = dict.fromkeys(role for table in tables for role in table)
    return {role: [template for table in tables for template in table.get(role, [])] for role in roles}


def templates(table):
    return list(dict.fromkeys(template for of_role in table.values() for template in of_role))


SCALARS = merged(
    for_roles(
        "int exact real bool text",
        "if_else({bool}, {it}, {it})",
        "if_else({bool}, {it}, null)",
        "case_when({bool}, {it}, {bool}, {it})",
        "case_when({bool}, {it}, default = {it})",
        "coalesce({it}, {it})",
    ),
    for_roles("int exact real text", "{least}({it}, {it})", "{least}({it}, {it}, {it})"),
    for_roles("int exact real", "({it} {plus} {it})", "({it} {plus} {int})", "({plus}{it})", "abs({it})"),
    for_roles("int exact", "({it} * {int})", "({it} {floors} {divisor})", "{whole}({it})", "sign({it})"),
    {
        "int": [
            "({int} {floors} {int})",
            "if_else({int} != 0, 17 {floors} {again}, 0)",
            "case_when({int} != 0, 17 {floors} {again}, default = -1)",
            "({int} ** 2)",
            "({bool} + {int})",
        ],
        "exact": ["({exact} * {exact})", "({int} / 4)", "({exact} ** 2)", "if_else({bool}, {int}, {exact})"],
        "real": [
            "({number} / (abs({number}) + 1))",
            "({real} * 0.3)",
            "({real} / 7)",
            "{bounded}({smooth})",
            "sqrt(abs({number}))",
            "hypot({number}, {number})",
            "round({exact}, digits = 1)",
            "({decimal} / 3)",
        ],
        "final": [
            "{mathematics}({number})",
            "atan2({int}, {int})",
            "({exact} / ({int} + 0.0))",
            "({exact} {floors} ({int} + 0.0))",
            "({int} ** {int})",
            "((abs({int}) + 1) ** -2)",
            "(abs({exact}) ** {exact})",
            "({real} * {again})",
            "({big} {plus} {int})",
            "({big} {plus} {big})",
            "({big} * {int})",
            "({big} {floors} {divisor})",
            "({big} // -1)",
            "(-{big})",
            "abs({big})",
            "({decimal} * {decimal})",
        ],
        "decimal": ["({decimal} {plus} {decimal})", "({decimal} {plus} {int})", "(-{decimal})"],
        "bool": [
            *["({number} {compare} {number})"] * 3,
            "({number} {less} {number} {less} {number})",
            "({text} {compare} {text})",
            "({decimal} {compare} {decimal})",
            "({time} {compare} {time})",
            "({big} {compare} {big})",
            "({big} {compare} 9007199254740992.0)",
            "({bool} == {bool})",
            "({int} {in} [0, 2, -1])",
            "({exact} {in} [0.0, 0.5, 2])",
            '({text} {in} ["elm", "", "é"])',
            "({bool} and {bool})",
            "({bool} or {bool})",
            "(not {bool})",
            "is_null({anything})",
            "is_nan({exact})",
            "is_finite({exact})",
        ],
    },
)

AGGREGATES = merged(
    for_roles(
        "int exact real bool text key decimal time big rider",
        "first({it}{options})",
        "last({it}{options})",
        "nth({it}, {place}{options})",
        "{extreme}_by({it}, {sortable}{options})",
    ),
    for_roles("int exact real bool text key decimal time big", "{extreme}({it}{options})"),
    for_roles("int exact bool text key decimal", "mode({it}{options})"),
    for_roles("int exact real decimal", *["sum({it}{options})"] * 3),
    {
        "int": [
            "n()",
            "n(where = {bool})",
            "count({anything}{where})",
            "n_distinct({sortable}{options})",
            "sum({bool}{options})",
        ],
        "exact": ["median({number}{options})", "quantile({number}, 0.25{options})"],
        "real": [
            *["mean({smooth}{options})"] * 2,
            "mean({bool}{options})",
            "mean({decimal}{options})",
            "weighted_mean({smooth}, abs({int}) + 1{options})",
            "var({smooth}{options})",
            "var({decimal}{options})",
            "sd({smooth}{options})",
            "cov({number}, {number}{options})",
            "cor({number}, {number}{options})",
            "median({real}{options})",
            "quantile({int}, 0.9{options})",
            "quantile({number}, 0{options})",
            "quantile({number}, 1{options})",
            "trapz({int}, {number}{options})",
            "interp(1.5, {int}, {number}{options})",
            "interp(1, {int}, {int}{options})",
        ],
        "final": [
            "prod({int}{options})",
            "prod({exact} % 4{options})",
            "sum({big}{options})",
            "same({sortable}{where})",
        ],
        "bool": ["any({bool}{options})", "all({bool}{options})"],
        "text": ['join_text({text}, "+"{options})'],
    },
)

WINDOWS = merged(
    for_roles("int exact real bool text key decimal time rider", "{lag}({it}{shift}{order})"),
    for_roles("int exact bool text key", "fill_forward({it}{order})", "fill_backward({it}{order})"),
    for_roles(
        "int exact real",
        "cumsum({it}{order})",
        "cum{extreme}({it}{order})",
        "diff({it}{shift}{order})",
        "diff({it}, default = 0{order})",
        "{lag}({it}{shift}, default = 1{order})",
        "rolling_sum({it}, {width})",
        "rolling_{extreme}({it}, {width})",
    ),
    {
        "int": [
            "row_index()",
            "row_index(order_by = {direction})",
            "rank({directions})",
            "dense_rank({directions})",
            "ntile({sortable}, {count})",
            "run_id({sortable}{order})",
            "cumsum({bool}{order})",
        ],
        "exact": ["rolling_median({number}, {width})"],
        "real": [
            "cummean({smooth}{order})",
            "ewm_mean({smooth}, 0.3{order})",
            "rolling_mean({smooth}, {width})",
            "rolling_sd({number}, {width})",
        ],
        "final": [
            "cumprod({int}{order})",
            "cumprod({exact} % 4{order})",
            "cumsum({big}{order})",
            "diff({big})",
        ],
        "bool": ["({key} {compare} lag({again}))"],
        "text": ['{lag}({text}, default = "none"{order})'],
    },
)


class Unavailable(Exception):
    """The table has no column that a template needs."""


class Expressions:
    """Writes expressions over columns with the given roles."""

    def __init__(self, random, roles, windows=True):
        self.random, self.roles, self.windows = random, roles, windows

    def columns(self, *roles):
        return [name for name, role in self.roles.items() if role in roles]

    def write(self, role, per="row", depth=None):
        """A role that `role` allows, and an expression of it with one value `per` row or group."""
        while True:
            chosen = self.random.choice(CHOICES.get(role, [role]))
            try:
                text = self.grow(chosen, per, self.random.randint(0, 3) if depth is None else depth)
            except Unavailable:
                continue
            # Python's printer keeps only the brackets that precedence needs.
            return chosen, ast.unparse(ast.parse(text)) if self.random.random() < 0.5 else text

    def grow(self, role, per, depth):
        random = self.random
        role = random.choice(CHOICES.get(role, [role]))
        forms = ["aggregate"] if per == "group" else ["column"]
        if depth > 0:
            forms = ["scalar", *forms] if per == "group" else ["scalar"] * 4 + ["over"] + ["window"] * 2
        form = random.choice(forms)
        if form == "scalar" and role in SCALARS:
            return self.fill(random.choice(SCALARS[role]), per, depth - 1, mix=True)
        if form == "window" and self.windows and role in WINDOWS:
            return self.fill(random.choice(WINDOWS[role]), "row", depth - 1)
        if form == "over":
            keys = self.columns(*CHOICES["sortable"])
            keys = random.sample(keys, min(len(keys), random.randint(0, 2)))
            return f"over({', '.join([self.grow(role, random.choice(['row', 'group']), depth - 1), *keys])})"
        if per == "group":
            return self.fill(random.choice(AGGREGATES[role]), "row", max(depth - 1, 0))
        if self.columns(role):
            return random.choice(self.columns(role))
        if role not in STAND_INS:
            raise Unavailable
        return self.fill(STAND_INS[role], "row", 0)

    def fill(self, template, per, depth, mix=False):
        """With `mix`, holes after the first may also hold constants and values per group."""
        filled = []

        def hole(found):
            name = found.group(1)
            if name in WORDS:
                return self.fill(self.random.choice(WORDS[name]), per, depth)
            if name == "again":
                return filled[-1]
            chance = self.random.random() if mix and filled else 1
            if chance < 0.2 and name in CONSTANTS:
                filled.append(f"({self.random.choice(CONSTANTS[name])})")
            else:
                filled.append(
                    self.grow(name, "group" if chance < 0.45 else per, self.random.randint(0, depth))
                )
            return filled[-1]

        return HOLE.sub(hole, template)
