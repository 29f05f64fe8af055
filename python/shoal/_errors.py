"""The errors that Python raises by itself. All are `shoal.Error`s."""

from shoal import _native
from shoal._native import Error


class UnknownNameError(Error, AttributeError):
    """Also an AttributeError, so that `hasattr` works."""


def untraceable(what: str, advice: str = "") -> Error:
    return Error(
        f"{what} cannot be traced. {advice}{' ' if advice else ''}"
        "To call any function on each group's arrays, use shoal.apply(f, *columns)."
    )


def unknown_verb(name: str) -> UnknownNameError:
    return _refusal(name, name, [])


def unknown_function(name: str) -> UnknownNameError:
    return _refusal(name, "mutate", [("", _native.call(name, []))])


def _refusal(name: str, verb: str, arguments: list[tuple[str, _native.Expr]]) -> UnknownNameError:
    """The engine knows what other libraries call things, so it is asked to do the work and quoted."""
    message = f'There is no attribute "{name}".'
    if not name.startswith("_"):
        try:
            _native.Table().apply(verb, arguments)
        except Error as error:
            message = str(error).splitlines()[-1]
    # With no object to search, Python adds no suggestion of its own.
    return UnknownNameError(message, name=name, obj=None)
