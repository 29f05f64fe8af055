"""Functions of text and patterns agree with Python's str and re, in every layout."""

import json
import re
import sys
import unicodedata
from random import Random

import pyarrow as pa
import pytest

import shoal
from harness import SETTINGS, query
from row_functions import assert_agrees, values_of, with_nulls

LAYOUTS = [pa.string(), pa.large_string(), pa.string_view(), pa.dictionary(pa.int16(), pa.string())]
ALPHABETS = ["aab-. 1B", "ab-. 1Bß\u03a3\u0130é\u00a0\u3000語😀\0"]


def texts(seed, layout=LAYOUTS[0], alphabets=ALPHABETS):
    """ASCII comes first, so that some blocks have nothing else."""
    random = Random(seed)
    values = [
        "".join(random.choices(alphabet, k=random.choice([0, 1, 2, 3, 5, 8, 12, 13, 16, 31, 32, 33, 70])))
        for alphabet in alphabets
        for _ in range(100)
    ]
    return pa.array(with_nulls(random, values), layout)


def quoted(text):
    return json.dumps(text, ensure_ascii=False)


def part_or_none(parts, index):
    return parts[index] if -len(parts) <= index < len(parts) else None


FUNCTIONS = {
    "length(s)": len,
    "lower(s)": str.lower,
    "upper(s)": str.upper,
    "strip(s)": str.strip,
    "lstrip(s)": str.lstrip,
    "rstrip(s)": str.rstrip,
    'strip(s, "a語é.")': lambda s: s.strip("a語é."),
    'strip(s, "")': lambda s: s,
    'starts_with(s, "a")': lambda s: s.startswith("a"),
    'ends_with(s, "😀")': lambda s: s.endswith("😀"),
    'contains(s, ".")': lambda s: "." in s,
    'contains(s, "a-a")': lambda s: "a-a" in s,
    'contains(s, "")': lambda s: True,
    'find(s, "b-")': lambda s: s.find("b-") if "b-" in s else None,
    "substring(s, 2)": lambda s: s[2:],
    "substring(s, -3, -1)": lambda s: s[-3:-1],
    'split_part(s, "-", 1)': lambda s: part_or_none(s.split("-"), 1),
    'split_part(s, "aa", -2)': lambda s: part_or_none(s.split("aa"), -2),
    'replace(s, "a", "語語")': lambda s: s.replace("a", "語語"),
    'replace(s, "aa", "", 1)': lambda s: s.replace("aa", "", 1),
    'replace(s, "", "_")': lambda s: s.replace("", "_"),
    'replace(s, "", "_", 2)': lambda s: s.replace("", "_", 2),
    'pad_left(s, 40, "é")': lambda s: s.rjust(40, "é"),
    "pad_right(s, 6)": lambda s: s.ljust(6),
    's + "!"': lambda s: s + "!",
    'concat_text("<", s, upper(s), separator = ", ")': lambda s: f"<, {s}, {s.upper()}",
    'length(strip(replace(lower(s), "b", " "))) > 3': lambda s: len(s.lower().replace("b", " ").strip()) > 3,
    "if_else(length(s) > 3, upper(s), lower(s))": lambda s: s.upper() if len(s) > 3 else s.lower(),
}


@pytest.mark.parametrize("layout", LAYOUTS, ids=str)
@pytest.mark.parametrize("expression", FUNCTIONS)
def test_functions_agree_with_python(expression, layout):
    assert_agrees(expression, FUNCTIONS[expression], s=texts(expression, layout))


def test_arguments_may_be_columns():
    random, s = Random(1), texts(1)
    part = with_nulls(
        random, [text and text[random.randrange(9) :][: random.randrange(20)] for text in s.to_pylist()]
    )
    other = random.sample(part, len(part))
    i, j = (
        with_nulls(random, random.choices([*range(-9, 9), 40, -(2**63), 2**63 - 1], k=len(s))) for _ in "ij"
    )
    for p in part, other:
        assert_agrees("find(s, p)", lambda s, p: s.find(p) if p in s else None, s=s, p=p)
        assert_agrees("starts_with(s, p)", str.startswith, s=s, p=p)
        assert_agrees("ends_with(s, p)", str.endswith, s=s, p=p)
        assert_agrees("s == p", str.__eq__, s=s, p=p)
        assert_agrees("s < p", str.__lt__, s=s, p=p)
    assert_agrees("replace(s, a, b)", str.replace, s=s, a=part, b=other)
    assert_agrees("substring(s, i, j)", lambda s, i, j: s[i:j], s=s, i=i, j=j)
    assert_agrees('split_part(s, "a", i)', lambda s, i: part_or_none(s.split("a"), i), s=s, i=i)


def test_every_letter_changes_case_as_in_python():
    """Later letters depend on the version of Unicode, which Arrow and Python need not share."""
    old = unicodedata.ucd_3_2_0
    letters = [
        letter
        for letter in map(chr, range(min(sys.maxunicode, 0x20000)))
        if old.category(letter) not in ("Cn", "Cs") and letter not in "\u019b\u0264"
    ]
    assert values_of("upper(s)", s=letters) == [letter.upper() for letter in letters]
    assert values_of("lower(s)", s=letters) == [letter.lower() for letter in letters]


PATTERNS = [
    "a+",
    "^a",
    r"\d$",
    "(a|b)-(.)",
    "[](]|[^]a(]1",
    r"(?i)(?P<first>b)(?:\.|\()",
    "語.",
    "(a)(1)?b",
    "a.",
    "B",
    "aa",
    r"^a\.|b$|^1$",
    r"a-\d*b$",
]


@pytest.mark.parametrize("layout", LAYOUTS, ids=str)
@pytest.mark.parametrize("pattern", PATTERNS)
def test_patterns_agree_with_python(pattern, layout):
    s, compiled, written = texts(pattern, layout), re.compile(pattern), quoted(pattern)
    assert_agrees(f"regex_contains(s, {written})", lambda s: bool(compiled.search(s)), s=s)
    assert_agrees(f"regex_count(s, {written})", lambda s: len(compiled.findall(s)), s=s)
    group = min(compiled.groups, 1)
    assert_agrees(
        f'regex_replace(s, {written}, "<\\\\{group}>")', lambda s: compiled.sub(f"<\\g<{group}>>", s), s=s
    )
    for group in [None, *range(compiled.groups + 1), *compiled.groupindex]:
        chosen = min(compiled.groups, 1) if group is None else group
        assert_agrees(
            f"regex_extract(s, {written}, {json.dumps(group)})",
            lambda s, chosen=chosen: (match := compiled.search(s)) and (match[chosen] or ""),
            s=s,
        )


@pytest.mark.parametrize("seed", range(4))
def test_plain_parts_of_a_pattern_rule_out_no_match(seed):
    """Within a group, which hides its plain parts, the pattern is left to RE2 alone."""
    random = Random(seed)
    parts = [*"aaabb1é-.^$|*+?]}", r"\.", r"\d", r"\b", r"\x61", r"\141", r"\pL", r"\Qa|\E", r"\Q\E"]
    parts += ["{0}", "{1,2}", "{a", "(?i)", "(?m)", "(a|b)", "(?:b)", "[+-[:a:]|b]"]
    parts += ["[a|]", "[]a]", "[^](]", "[[:alpha:]|]", r"[\]|a]"]
    values = ["".join(random.choices("aab1é-.A|]{\n", k=random.randrange(6))) for _ in range(300)]
    table = {"s": with_nulls(random, values)}

    def answers(pattern):
        calls = ["contains(s, @)", "count(s, @)", "extract(s, @, 0)", 'replace(s, @, "_")']
        columns = ", ".join(f"c{index} = regex_{call}" for index, call in enumerate(calls))
        return query(table, f"select({columns})".replace("@", quoted(pattern))).to_pydict()

    for _ in range(150):
        pattern = "".join(random.choices(parts, k=random.randint(1, 5)))
        try:
            expected = answers(f"(?:{pattern})")
        except shoal.Error:
            continue
        assert answers(pattern) == expected, pattern


@pytest.mark.parametrize("setting", SETTINGS, ids=range(len(SETTINGS)))
def test_a_pattern_tests_a_column_within_groups(setting):
    s = texts(3)
    keys = [index % 7 for index in range(len(s))]
    found = [bool(text and re.search("a-.", text)) for text in s.to_pylist()]
    pipeline = 'group_by(k) | summarize(n = sum(regex_contains(s, "a-.")))'
    for column in (s, pa.ExtensionArray.from_storage(pa.json_(), s)):
        counts = setting.query({"k": keys, "s": column}, pipeline).to_dict()["n"]
        assert counts == [sum(found[key::7]) for key in range(7)]


@pytest.mark.parametrize("layout", LAYOUTS[:3], ids=str)
def test_results_keep_the_layout(layout):
    result = query({"s": texts(0, layout)}, 'select(upper(s), strip(s), "a" + s, regex_replace(s, "a+", ""))')
    assert set(result.schema.types) == {layout}


@pytest.mark.parametrize("setting", SETTINGS, ids=range(len(SETTINGS)))
def test_new_text_lasts_through_aggregates_and_windows(setting):
    s = [text for text in texts(2).to_pylist() if text is not None]
    keys = [index % 7 for index in range(len(s))]
    groups = [[text.upper() for text in s[key::7]] for key in range(7)]
    summary = 'summarize(a = lower(max(upper(s))) + "!", b = join_text(strip(upper(s)), ""))'
    assert setting.query({"k": keys, "s": s}, f"group_by(k) | {summary} | drop(k)").to_dict() == {
        "a": [max(group).lower() + "!" for group in groups],
        "b": ["".join(map(str.strip, group)) for group in groups],
    }
    windows = "select(a = lag(upper(s)), b = lower(first(s)) + s)"
    assert setting.query({"k": keys, "s": s}, f"group_by(k) | {windows} | ungroup() | drop(k)").to_dict() == {
        "a": [None] * 7 + [text.upper() for text in s[:-7]],
        "b": [s[key].lower() + text for key, text in zip(keys, s, strict=True)],
    }


def test_a_level_fails_only_on_a_row_that_counts():
    s = pa.DictionaryArray.from_arrays([0, 2, 0, 2], ["1", "unused", "n/a"])
    assert values_of('if_else(s == "n/a", 0, int(strip(s)))', s=s) == [1, 0, 1, 0]
    with pytest.raises(shoal.Error, match='In row 1: "n/a" is not a whole number'):
        values_of("int(s)", s=s)
