"""The engine's verbs and functions, read from its registry and described in Python's terms."""

from __future__ import annotations

import ast
import enum
import inspect
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from shoal import _native

_CONSTANTS = {"true": True, "false": False, "null": None}


class Role(enum.Enum):
    """What an argument is for, which decides what a string means there."""

    VALUE = enum.auto()  # a string is a literal
    COLUMN = enum.auto()  # a string is a mistake, since a function of many rows has no use for a literal
    NAME = enum.auto()
    CONDITION = enum.auto()
    DEFINITION = enum.auto()
    MATCH = enum.auto()  # a join's key or comparison
    TABLE = enum.auto()


_STRING_MEANS = {
    Role.NAME: "a column's name",
    Role.CONDITION: "pipeline text",
    Role.DEFINITION: "pipeline text",
    Role.MATCH: "a column's name, or a comparison",
}


class Entry(NamedTuple):
    kind: str
    name: str
    summary: str
    signature: inspect.Signature
    roles: dict[str, Role]
    by_position: list[Role]
    other_positions: Role
    other_keywords: Role

    def with_roles(
        self, positional: Sequence[object], keywords: Mapping[str, object]
    ) -> list[tuple[str, Role, object]]:
        """Each argument's keyword, role and value. Whether they fit is for the engine to say."""
        given: list[tuple[str, Role, object]] = []
        for index, value in enumerate(positional):
            if index < len(self.by_position):
                given.append(("", self.by_position[index], value))
            elif isinstance(value, (list, tuple)) and self.other_positions is not Role.VALUE:
                given += [("", self.other_positions, item) for item in value]
            else:
                given.append(("", self.other_positions, value))
        for keyword, value in keywords.items():
            given.append((keyword, self.roles.get(keyword, self.other_keywords), value))
        return given

    def role_of(self, parameter: inspect.Parameter) -> Role:
        if parameter.kind is parameter.VAR_POSITIONAL:
            return self.other_positions
        return self.roles.get(parameter.name, self.other_keywords)

    def docstring(self) -> str:
        notes = [
            f"In `{name}`, a string is {_STRING_MEANS[role]}."
            for name, parameter in self.signature.parameters.items()
            if (role := self.role_of(parameter)) in _STRING_MEANS
        ]
        return f"{self.summary}\n\n{' '.join(notes)}".rstrip()

    def method_signature(self) -> inspect.Signature | None:
        """A function's first argument is the receiver, so a function that takes none is no method."""
        parameters = list(self.signature.parameters.values())
        if self.kind != "verb":
            if not parameters or parameters[0].kind is inspect.Parameter.KEYWORD_ONLY:
                return None
            if self.by_position:
                del parameters[0]
        return inspect.Signature([inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY), *parameters])


def _role_of(kind: str, parameter: str) -> Role:
    if parameter in ("condition", "where"):
        return Role.CONDITION
    if kind == "scalar":
        return Role.VALUE
    if parameter in ("key", "keys", "order_by", "names_from", "values_from"):
        return Role.NAME
    if kind == "verb":
        return {"on": Role.MATCH, "other": Role.TABLE}.get(parameter, Role.VALUE)
    return Role.COLUMN if parameter in ("x", "y", "w", "e") else Role.VALUE


def _read_entry(kind: str, name: str, text: str, summary: str) -> Entry:
    """From a signature such as `count(key = e.., name = "n")`."""
    parameters: list[inspect.Parameter] = []
    roles: dict[str, Role] = {}
    other_positions = other_keywords = Role.VALUE
    passed: inspect._ParameterKind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    for part in filter(None, text[len(name) + 1 : -1].split(", ")):
        word, _, default = part.removesuffix("..").partition(" = ")
        if part == "*":
            passed = inspect.Parameter.KEYWORD_ONLY
        elif part.endswith(".."):
            passed = inspect.Parameter.KEYWORD_ONLY
            role = _role_of(kind, word)
            other_positions = Role.NAME if kind == "verb" and role is Role.VALUE else role
            if default != "old":
                parameters.append(inspect.Parameter(f"{word}s", inspect.Parameter.VAR_POSITIONAL))
            if default:
                other_keywords = Role.NAME if default == "old" else Role.DEFINITION
                keywords = "new_from_old" if default == "old" else "definitions"
                parameters.append(inspect.Parameter(keywords, inspect.Parameter.VAR_KEYWORD))
        else:
            roles[word] = _role_of(kind, word)
            parameters.append(inspect.Parameter(word, passed, default=_default_of(default)))
    by_position = [roles[each.name] for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]
    signature = inspect.Signature(sorted(parameters, key=lambda each: each.kind))
    return Entry(kind, name, summary, signature, roles, by_position, other_positions, other_keywords)


def _default_of(text: str) -> object:
    if not text:
        return inspect.Parameter.empty
    return _CONSTANTS[text] if text in _CONSTANTS else ast.literal_eval(text)


_ENTRIES = [_read_entry(*entry) for entry in _native.catalog()]
VERBS = {entry.name: entry for entry in _ENTRIES if entry.kind == "verb"}
FUNCTIONS = {entry.name: entry for entry in _ENTRIES if entry.kind in ("aggregate", "window", "scalar")}
