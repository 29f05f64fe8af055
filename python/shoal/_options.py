"""Paths and file options, as the engine takes them."""

import io
import os
from collections.abc import Iterable, Mapping

from shoal._native import Error

_TYPE_NAMES = {int: "int", float: "float", str: "text", bool: "bool"}


def to_path(path: object) -> bytes:
    if not isinstance(path, str | bytes | os.PathLike):
        raise Error(f"This must be a path, not {type(path).__name__}.")
    return os.path.expanduser(os.fsencode(path))


def to_paths(paths: object) -> list[bytes]:
    if isinstance(paths, str | bytes | io.IOBase) or not isinstance(paths, Iterable):
        return [to_path(paths)]
    return [to_path(path) for path in paths]


def to_settings(options: Mapping[str, object]) -> list[tuple[str, str]]:
    """Options as the command line would give them: a list or a dict is one setting per item."""

    def items(value: object) -> Iterable[object]:
        if isinstance(value, Mapping):
            return [
                f"{key}={_TYPE_NAMES.get(item, item) if isinstance(item, type) else item}"
                for key, item in value.items()
            ]
        return value if isinstance(value, list | tuple | set) else [] if value is None else [value]

    return [(name, str(item)) for name, value in options.items() for item in items(value)]
