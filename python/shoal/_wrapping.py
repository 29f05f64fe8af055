"""Python functions that look, to `help` and to editors, like entries of the registry."""

from collections.abc import Callable, Iterable
from inspect import Signature
from typing import Any

from shoal._catalog import Entry

Keywords = dict[str, Any]
Positional = tuple[Any, ...]


def make_function(
    entry: Entry, call: Callable[[Entry, Positional, Keywords], object]
) -> Callable[..., object]:
    def function(*positional: object, **keywords: object) -> object:
        return call(entry, positional, keywords)

    return _described(function, entry, entry.name, entry.signature)


def add_methods(owner: type, public_name: str, entries: Iterable[Entry]) -> None:
    """Each method hands its entry and arguments to the receiver's `_call`."""

    def make_method(entry: Entry, signature: Signature) -> Callable[..., object]:
        def method(self: Any, /, *positional: object, **keywords: object) -> object:
            return self._call(entry, positional, keywords)

        return _described(method, entry, f"{public_name}.{entry.name}", signature)

    for entry in entries:
        if signature := entry.method_signature():
            setattr(owner, entry.name, make_method(entry, signature))


def _described(
    function: Callable[..., object], entry: Entry, qualified_name: str, signature: Signature
) -> Callable[..., object]:
    function.__module__ = "shoal"
    function.__name__ = entry.name
    function.__qualname__ = qualified_name
    function.__doc__ = entry.docstring()
    function.__dict__["__signature__"] = signature
    return function
