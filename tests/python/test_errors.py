"""Every kind of misuse, with its whole message, as kept in errors.txt.

To add one, write its pipeline there after ">>> " and run this file with SHOAL_UPDATE_SNAPSHOTS=1, which
rewrites the messages. Read them before committing.
"""

import datetime
import os
import re
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pytest

import shoal

SNAPSHOTS = Path(__file__).with_name("errors.txt")
ENTRY = re.compile(r"^>>> (?P<pipeline>.*(?:\n\.\.\. .*)*)\n(?P<message>(?:(?!>>> ).+\n)*)", re.MULTILINE)

MORNINGS = [datetime.datetime(2024, 1, day, 9) for day in (1, 2, 3, 4)]
SALES = {
    "shop": ["Oslo", "Bergen", "Oslo", "Bergen"],
    "item": ["tea", "tea", "jam", "tea"],
    "id": [1, 2, 3, 4],
    "price": [2.5, None, 4.0, None],
    "units": [3, 2, 1, 0],
    "big": [1, 2**63 - 1, 1, 1],
    "paid": [True, False, None, True],
    "cost": pa.array([Decimal("1.25"), Decimal("0.00"), Decimal("2.50"), None], pa.decimal128(9, 2)),
    "day": [morning.date() for morning in MORNINGS],
    "at": pa.array(MORNINGS, pa.timestamp("s")),
    "size": pa.DictionaryArray.from_arrays([0, 1, 0, 1], ["small", "large"], ordered=True),
    "tags": [["a"], [], None, ["b", "c"]],
}
OTHERS = {
    "shops": {"shop": ["Oslo", "Tromsø"], "staff": [4, 2], "price": [1.0, 2.0]},
    "visits": {
        "shop": ["Oslo", "Oslo", "Bergen"],
        "id": [1.0, 2.0, 3.0],
        "code": ["1", "2", "3"],
        "n": [1, 2, 3],
        "at": pa.array(MORNINGS[:3], pa.timestamp("s", "UTC")),
        "seen": pa.array(MORNINGS[:3], pa.timestamp("s")),
        "tags": [["a"], [], None],
    },
}


def message_of(entry):
    with pytest.raises(shoal.Error) as raised:
        shoal.Table(SALES).query(entry["pipeline"].replace("\n... ", "\n"), **OTHERS)
    return f"{raised.value}\n"


def entries():
    text = SNAPSHOTS.read_text(encoding="utf-8")
    if os.environ.get("SHOAL_UPDATE_SNAPSHOTS") == "1":
        text = ENTRY.sub(lambda entry: f">>> {entry['pipeline']}\n{message_of(entry)}", text)
        SNAPSHOTS.write_text(text, encoding="utf-8")
    return list(ENTRY.finditer(text))


@pytest.mark.parametrize("entry", entries(), ids=lambda entry: entry["pipeline"])
def test_message(entry):
    assert message_of(entry) == entry["message"]
