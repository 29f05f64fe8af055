"""Which parts of the C++ sources may include which."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
LAYERS = [
    "core",
    "keys",
    "expr",
    "graph",
    "functions",
    "exec",
    "verbs",
    "io",
    "plan",
    "stages",
    "lang",
    "api",
]
INCLUDE = re.compile(r'^\s*#\s*include\s*([<"])(.+?)[>"]', re.MULTILINE)


def includes_beyond(folder, allowed):
    """The project's headers that a folder includes from outside the allowed folders."""
    files = [path for path in (ROOT / folder).rglob("*") if path.suffix in (".h", ".cpp")]
    assert files
    found = []
    for path in files:
        for mark, header in INCLUDE.findall(path.read_text(encoding="utf-8")):
            places = [(base / header).resolve() for base in (path.parent, ROOT / "include", ROOT / "src")]
            ours = [place for place in places if place.is_file()]
            assert ours or mark == "<", f"{path} includes {header}, which is not in the project"
            if ours and not any(ours[0].is_relative_to((ROOT / each).resolve()) for each in allowed):
                found.append(f"{path.relative_to(ROOT)} includes {header}")
    return found


def test_everything_in_src_is_a_layer():
    assert sorted(path.name for path in (ROOT / "src").iterdir()) == sorted(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_includes_only_earlier_ones(layer):
    allowed = [f"src/{name}" for name in LAYERS[: LAYERS.index(layer) + 1]]
    assert includes_beyond(f"src/{layer}", ["include", *allowed]) == []


def test_the_public_headers_stand_alone():
    assert includes_beyond("include", ["include"]) == []


def test_the_command_line_uses_only_the_public_api():
    assert includes_beyond("cli", ["include", "cli"]) == []
