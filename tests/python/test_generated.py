"""The files that are made from the registry are current."""

import runpy
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_generated_files_are_current(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tools")
    texts = runpy.run_path(str(ROOT / "tools/generate.py"))["TEXTS"]
    for name, make_text in texts.items():
        assert (ROOT / name).read_text(encoding="utf-8") == make_text(), f"Run `make generate` for {name}."
