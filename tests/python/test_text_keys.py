"""Text of every length as a key, since the length and the repeats decide how it is encoded and sorted."""

import pyarrow as pa
import pytest

from harness import Query, Setting, seeds

TUNINGS = [{}, {"block_rows": 4, "piece_rows": 2, "morsel_rows": 16}, {"block_rows": 32, "piece_rows": 2}]
PIPELINES = [
    "count(key)",
    "sort(key)",
    'sort(desc(key), row, nulls = "first")',
    'join(other, on = key, how = "left")',
    "join(other, on = key)",
    "filter(row % 7 < 4 or row % 50 > 30)",
]


def near_twins(random, length, count):
    """Texts of about one length, of which some differ in a single byte, at any place."""
    texts = ["".join(random.choices("ab\0", k=length))]
    while len(texts) < count:
        text, place = random.choice(texts), random.randrange(length)
        changed = text[:place] + random.choice("abcdefgh\0") + text[place + 1 :]
        fresh = "".join(random.choices("abcdefgh", k=length))
        texts.append(random.choice([changed, fresh, fresh, text[:-1].ljust(length - 1)]))
    return texts


@pytest.mark.parametrize("length", [7, 8, 15, 16, 31, 32, 33, 47, 48, 63, 64, 65, 95, 96, 127, 128, 200])
def test_keys_around_each_width(length):
    for seed, random in seeds(share=0.04):
        texts = near_twins(random, length, random.choice([3, 12, 300])) + [None] * (seed % 2)
        keys = texts if len(texts) > 100 else random.choices(texts, k=300)
        table = pa.table({"key": pa.array(keys, pa.string()), "row": range(len(keys))})
        known = random.sample(texts, len(texts) * 2 // 3)
        other = pa.table({"key": pa.array(known, pa.string()), "place": range(len(known))})
        for pipeline in PIPELINES:
            query = Query(table, pipeline, {"other": other})
            expected = query.expected()
            for tuning in TUNINGS:
                setting = Setting(tuning, layout=random.choice([None, seed]))
                assert not query.disagreement(setting, expected), (seed, pipeline, setting)
