"""The type stubs of the verbs and functions, which the package makes from the engine's registry."""

import inspect
import textwrap
from collections import defaultdict

import shoal
from shoal import _apply, _expr, _native, _table
from shoal._catalog import FUNCTIONS, VERBS, Entry, Role

WIDTH = 110
HEAD = "# To update: make generate\n# fmt: off\n"

TYPE_OF_ROLE = {
    Role.VALUE: "Value",
    Role.COLUMN: "Column",
    Role.NAME: "Name",
    Role.CONDITION: "Condition",
    Role.DEFINITION: "Value",
    Role.MATCH: "Name",
    Role.TABLE: "OtherTable",
}
TYPE_OF_DEFAULT = {bool: "Flag", str: "Text", int: "Whole"}
COUNTS = {"n", "i", "start", "stop"}


def annotated(entry: Entry, parameter: inspect.Parameter) -> str:
    role, default = entry.role_of(parameter), parameter.default
    kind = TYPE_OF_ROLE[role]
    if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
        return f"{parameter}: t.{kind}"
    if role is Role.VALUE and (entry.kind != "scalar" or isinstance(default, bool)):
        kind = "Whole" if parameter.name in COUNTS else TYPE_OF_DEFAULT.get(type(default), kind)
    if default is parameter.empty:
        return f"{parameter.name}: t.{kind}"
    spelled = f'"{default}"' if isinstance(default, str) else repr(default)
    return f"{parameter.name}: t.{kind}{' | None' if default is None and kind != 'Value' else ''} = {spelled}"


def definition(entry: Entry, signature: inspect.Signature, result: str, indent: str = "") -> str:
    parts: list[str] = []
    for parameter in signature.parameters.values():
        if parameter.kind is parameter.KEYWORD_ONLY and not any(part.startswith("*") for part in parts):
            parts.append("*")
        parts.append("self, /" if parameter.name == "self" else annotated(entry, parameter))
    inner = indent + "    "
    head = f"{indent}def {entry.name}({', '.join(parts)}) -> {result}:"
    if len(head) > WIDTH:
        listed = "".join(f"{inner}{part},\n" for part in parts)
        head = f"{indent}def {entry.name}(\n{listed}{indent}) -> {result}:"
    summary = entry.docstring().replace("\n\n", " ").replace("\\", "\\\\").replace('"', "'")
    return f"{head}\n" + textwrap.fill(
        f'"""{summary}"""', WIDTH, initial_indent=inner, subsequent_indent=inner
    )


def methods(entries: dict[str, Entry], result: str) -> str:
    signatures = ((entry, entry.method_signature()) for entry in entries.values())
    return "\n".join(definition(entry, each, result, "    ") for entry, each in signatures if each)


def classes_stub() -> str:
    # Expr has a var of its own, with NumPy's options.
    functions = {name: entry for name, entry in FUNCTIONS.items() if name not in vars(shoal.Expr)}
    return f"""{HEAD}
from typing import Generic, TypeVar

from shoal import _types as t
from shoal._expr import Expr

Result = TypeVar("Result")

class Functions:
{methods(functions, "Expr")}

class Verbs(Generic[Result]):
{methods(VERBS, "Result")}
"""


def package_stub() -> str:
    homes = defaultdict(list)
    for name in sorted(set(vars(shoal)["__all__"]) - FUNCTIONS.keys()):
        home = next(
            each
            for each in (_native, _expr, _apply, _table)
            if getattr(each, name, None) is getattr(shoal, name)
        )
        homes[home.__name__].append(name)
    imports = [f"from {home} import {name} as {name}" for home in sorted(homes) for name in homes[home]]
    functions = [definition(entry, entry.signature, "Expr") for entry in FUNCTIONS.values()]
    lines = [HEAD, "from shoal import _types as t", *imports, "", "__version__: t.Text", "", *functions]
    return "\n".join(lines) + "\n"
