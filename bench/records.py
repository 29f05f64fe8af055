"""Every call of a run, kept as JSON, so that a later run can race against the same peers' times."""

import json
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from bench.data import Shape
from bench.digest import Digest
from bench.engines import Engine, cores
from bench.race import Attempt, Race


def save(races: list[Race], shape: Shape, folder: Path) -> Path:
    results = [asdict(race) | {"ratio": race.ratio()} for race in races]
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{datetime.now(UTC):%Y-%m-%d-%H%M%S}.json"
    path.write_text(json.dumps({"shape": asdict(shape), "cores": cores(), "races": results}, indent=1))
    return path


def as_attempt(fields: dict[str, Any]) -> Attempt:
    attempt = Attempt(**fields)
    attempt.digest = Digest(**fields["digest"]) if fields["digest"] else None
    return attempt


def recall(races: list[Race], engines: list[Engine], shape: Shape, folder: Path) -> None:
    """Adds to each race these engines' latest recorded attempts on the same data and cores."""
    latest: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for path in sorted(folder.glob("*.json")):
        record = json.loads(path.read_text())
        if (record["shape"], record["cores"]) == (asdict(shape), cores()):
            for result in record["races"]:
                for engine in engines:
                    if found := [each for each in result["attempts"] if each["engine"] == engine.name]:
                        latest[result["workload"]["name"], engine.name] = found
    for race in races:
        for engine in engines:
            race.attempts += map(as_attempt, latest.get((race.workload.name, engine.name), []))
