"""The text of include/shoal/functions.h, from the functions that the engine registers."""

import textwrap

from shoal import _native

HEAD = """\
#pragma once

// Written by `make generate`.

#include "shoal/expr.h"

/// Every function of the pipeline language: `fn::sum(col("x"))`. To pass an argument by name, as those after
/// `*` or `..` in a signature must be, write `Argument("where", col("x") > 0)`.
namespace shoal::fn {"""

TITLES = {"aggregate": "Aggregates", "window": "Windows", "scalar": "Scalar functions"}

# Names that C++ keeps for itself, and operators that it lacks.
SPELLINGS = {
    "bool": "to_bool",
    "float": "to_float",
    "int": "to_int",
    "**": "pow",
    "//": "floor_divide",
    "in": "is_in",
}

# Parts of the language that look like functions in C++.
FORMS = [
    ("**", "x ** y", "x to the power of y."),
    ("//", "x // y", "The quotient, rounded down."),
    ("in", "x in list({..})", "Whether x is one of the listed values."),
    ("desc", "desc(key)", "Reverses a key of sort, of a rank or of order_by."),
    ("closest", "closest(comparison, within = null)", "In a join's on, matches only the nearest row."),
    ("columns", "columns(regex)", "Stands for the non-group columns whose names match."),
]


def constant(name: str, signature: str, summary: str) -> str:
    comment = [f"/// {line}" for text in (f"`{signature}`", summary) for line in textwrap.wrap(text, 106)]
    return "\n".join([*comment, f'inline constexpr Function {SPELLINGS.get(name, name)}{{"{name}"}};'])


def header() -> str:
    parts = [HEAD]
    for kind, title in TITLES.items():
        parts += [f"// {title}", *(constant(*entry[1:]) for entry in _native.catalog() if entry[0] == kind)]
    parts += ["// Operators, keys and selectors", *(constant(*form) for form in FORMS)]
    return "\n\n".join([*parts, "}  // namespace shoal::fn"]) + "\n"
