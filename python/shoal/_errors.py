"""The errors that Python raises by itself. All are `shoal.Error`s."""

from shoal import _native
from shoal._catalog import Role
from shoal._native import Error


class UnknownNameError(Error, AttributeError):
    """Also an AttributeError, so that `hasattr` works."""


def untraceable(what: str, advice: str = "") -> Error:
    return Error(
        f"{what} cannot be traced. {advice}{' ' if advice else ''}"
        "To call any function on each group's arrays, use shoal.apply(f, *columns)."
    )


def misplaced_type() -> Error:
    return Error('A type cannot stand here. Write x.int(), x.float(), x.text(), or x.cast("float32").')


def python_advice(message: str, given: list[tuple[str, Role, object]]) -> str | None:
    """What to add to a verb's error where the cause is in Python's spelling, which the engine never sees."""
    for _, role, value in given:
        if role is Role.CONDITION and isinstance(value, bool) and "no value per row" in message:
            return f'Python gave the verb a plain {value}. Compare col("x"), not t["x"].'
        if isinstance(value, str) and f'No column is named "{value}"' in message:
            if role is Role.DEFINITION:
                return f"Here a string is pipeline text. For constant text, write shoal.lit({value!r})."
            if role is Role.NAME and "(" in value:
                return f"Here a string is a column's name. For an expression, write shoal.parse({value!r})."
    return None


def unknown_verb(name: str) -> UnknownNameError:
    if name.startswith(("write_", "sink_")) or name in ("to_csv", "to_parquet", "to_feather", "to_json"):
        return UnknownNameError("In Shoal it is write, which goes by the file's extension.")
    if name == "dtypes":
        return UnknownNameError("In Shoal it is schema.")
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
