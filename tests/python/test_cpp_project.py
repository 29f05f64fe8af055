"""A project outside the tree builds against the installed library, and the C++ page shows what is tested."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/cpp"


def blocks(language):
    page = (ROOT / "docs/cpp.md").read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)


def without_indents(code):
    return re.sub(r"^ +", "", code, flags=re.MULTILINE)


def test_the_example_builds_and_prints_what_the_page_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(EXAMPLE, tmp_path / "project"))
    # In a virtual environment, Arrow and the compiler are those of the environment beneath it.
    monkeypatch.setenv("PATH", f"{sys.base_prefix}/bin", prepend=os.pathsep)
    subprocess.run(
        ["cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={sys.prefix};{sys.base_prefix}"], check=True
    )
    subprocess.run(["cmake", "--build", "build"], check=True)
    assert [subprocess.check_output(["build/trends"], encoding="utf-8")] == blocks("text")


def test_the_page_shows_code_that_is_compiled():
    assert blocks("cmake") == [(EXAMPLE / "CMakeLists.txt").read_text()]
    compiled = (EXAMPLE / "main.cpp").read_text() + (ROOT / "tests/cpp/manual_test.cpp").read_text()
    assert blocks("cpp")
    for code in blocks("cpp"):
        assert without_indents(code) in without_indents(compiled)
