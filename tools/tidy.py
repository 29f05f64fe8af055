"""Runs clang-tidy over the project's C++ on all cores, and fails on any finding."""

import argparse
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FOLDERS = ("include", "src", "cli", "python", "tests", "bench")
PREFIX = ROOT / ".conda"
FINDING = re.compile(r"^(?=\S.*:\d+:\d+: (?:error|warning): )", re.MULTILINE)


def compiled_sources(build: Path) -> list[Path]:
    commands = json.loads((build / "compile_commands.json").read_text())
    files = {Path(command["file"]).resolve() for command in commands}
    return [file for file in files if any(file.is_relative_to(ROOT / folder) for folder in FOLDERS)]


def lint(build: Path, source: Path) -> list[str]:
    """The findings in a source file and in those of our headers that it includes."""
    command: list[str | Path] = [
        PREFIX / "bin/clang-tidy",
        "--quiet",
        f"-p={build}",
        f"--header-filter=^{re.escape(str(ROOT))}/({'|'.join(FOLDERS)})/",
        # The environment's g++ searches this by itself, so the compile commands leave it out.
        f"--extra-arg=-isystem{PREFIX / 'include'}",
        source,
    ]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode == 0:
        return []
    return [finding for finding in FINDING.split(result.stdout) if finding] or [f"{source}: {result.stderr}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder with compile_commands.json")
    parser.add_argument("sources", type=Path, nargs="*", help="by default, all that are compiled")
    arguments = parser.parse_args()
    sources = sorted(arguments.sources or compiled_sources(arguments.build))
    # A header's finding comes once for each file that includes it.
    headlines: set[str] = set()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for findings in pool.map(partial(lint, arguments.build), sources):
            for finding in findings:
                headline = finding.partition("\n")[0]
                if headline not in headlines:
                    headlines.add(headline)
                    print(finding, end="", flush=True)
    print(f"clang-tidy: {len(headlines)} findings in {len(sources)} files")
    sys.exit(1 if headlines else 0)


if __name__ == "__main__":
    main()
