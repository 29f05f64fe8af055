"""A method for each verb and function of the registry. tools/stubs.py describes them to type checkers."""

from typing import Generic, TypeVar

from shoal._catalog import FUNCTIONS, VERBS
from shoal._wrapping import add_methods

Result = TypeVar("Result")


class Functions:
    __slots__ = ()


class Verbs(Generic[Result]):
    __slots__ = ()


add_methods(Functions, "Expr", FUNCTIONS.values())
add_methods(Verbs, "Table", VERBS.values())
