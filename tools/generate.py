"""Rewrites the files that are made from the registry of the installed build."""

from pathlib import Path

import cpp_functions
import reference_page
import stubs

ROOT = Path(__file__).resolve().parents[1]

TEXTS = {
    "docs/reference.md": reference_page.page,
    "include/shoal/functions.h": cpp_functions.header,
    "python/shoal/__init__.pyi": stubs.package_stub,
    "python/shoal/_generated.pyi": stubs.classes_stub,
}

if __name__ == "__main__":
    for name, make_text in TEXTS.items():
        path, text = ROOT / name, make_text()
        # An untouched header is not compiled again.
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            path.write_text(text, encoding="utf-8")
            print(f"Wrote {name}")
