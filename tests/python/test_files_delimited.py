"""Delimited files as people save them: each reads like a clean one, warns, or fails with line and cause."""

import csv
import datetime as dt
import math
import random
from decimal import Decimal

import pyarrow as pa
import pytest

import shoal

pytestmark = pytest.mark.filterwarnings("error")

CLEAN = {"name": ["Zoë", "Bob"], "qty": [3, 1200], "price": [0.5, -1234.25]}
SEVERAL_BLOCKS = 300_000  # rows


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "data.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return shoal.read(path, **options).to_dict()

    return read


@pytest.fixture
def read_cells(read):
    def read_cells(cells, **options):
        return read("id\tx\n" + "".join(f"1\t{cell}\n" for cell in cells), **options)["x"]

    return read_cells


SPELLINGS = {
    "clean": "name,qty,price\nZoë,3,0.5\nBob,1200,-1234.25\n",
    "no last break": "name,qty,price\nZoë,3,0.5\nBob,1200,-1234.25",
    "crlf and mark": "\ufeffname,qty,price\r\nZoë,3,0.5\r\nBob,1200,-1234.25\r\n",
    "cr": "name,qty,price\rZoë,3,0.5\rBob,1200,-1234.25\r",
    "tabs": "name\tqty\tprice\nZoë\t3\t0.5\nBob\t1200\t-1234.25\n",
    "pipes": "name|qty|price\nZoë|3|0.5\nBob|1200|-1234.25\n",
    "decimal commas": "name;qty;price\nZoë;3;0,5\nBob;1200;-1.234,25\n",
    "thousands": 'name,qty,price\nZoë,3,0.5\nBob,1200,"-1,234.25"\n',
    "announced": "sep=;\nname;qty;price\nZoë;3;0.5\nBob;1200;-1234.25\n",
    "titles": "Sales\nExported 2024-01-31\n\nname,qty,price\nZoë,3,0.5\nBob,1200,-1234.25\n",
    "padded titles": "Sales;;\nState:;final;\n;;\nname;qty;price\nZoë;3;0,5\nBob;1200;-1234,25\n",
    "comments": "# by hand, twice\nname,qty,price\nZoë,3,0.5\nBob,1200,-1234.25\n",
    "blank lines": "\nname,qty,price\n\nZoë,3,0.5\n  \nBob,1200,-1234.25\n\n",
    "spaces": ' name , qty,price \n "Zoë" , 3 ,+0.5\nBob ,1200, \u22121234.25\n',
    "all quoted": '"name","qty","price"\n"Zoë","3","0.5"\n"Bob","1200","-1234.25"\n',
    "trailing delimiters": "name,qty,price,\nZoë,3,0.5,\nBob,1200,-1234.25,\n",
    "trailing in rows": "name,qty,price\nZoë,3,0.5,\nBob,1200,-1234.25,\n",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_reads_like_the_clean_file(read, spelling):
    assert repr(read(SPELLINGS[spelling])) == repr(CLEAN)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "", "NA", "N/A", "null", '""'], [1, None, None, None, None, None]),
        (["1", "2.5", "1e3", "-inf"], [1.0, 2.5, 1000.0, -math.inf]),
        (["18446744073709551615", "1"], [2**64 - 1, 1]),
        (["-9223372036854775808"], [-(2**63)]),
        (["1,234,567", "12"], [1234567, 12]),
        (["TRUE", "false"], [True, False]),
        (["a", "", '""', '" b "', '5" nail'], ["a", None, "", " b ", '5" nail']),
        (["2024-01-31", "2024-2-1"], [dt.date(2024, 1, 31), dt.date(2024, 2, 1)]),
        (["01.02.2024", "31.01.2024"], [dt.date(2024, 2, 1), dt.date(2024, 1, 31)]),
        (["1/2/2024", "1/31/2024"], [dt.date(2024, 1, 2), dt.date(2024, 1, 31)]),
        (["31 Jan 2024"], [dt.date(2024, 1, 31)]),
        (["2024-01-31T10:00:00.5"], [dt.datetime.fromisoformat("2024-01-31 10:00:00.5")]),
        (["2024-01-31T10:00:00+02:00"], [dt.datetime(2024, 1, 31, 8, tzinfo=dt.UTC)]),
    ],
)
def test_infers_values(read_cells, cells, values):
    assert [(type(value), value) for value in read_cells(cells)] == [(type(value), value) for value in values]


@pytest.mark.parametrize(
    "cells",
    [
        ["1", "0420"],
        ["1", "0x1F"],
        ["1", "18446744073709551616"],
        ["-1", "18446744073709551615"],
        ["0.5", "9007199254740993"],
        ["0.5", "12345678901234567890.12"],
        ["1e999"],
        ["1E-999"],
        ["+4917612345678"],
        ["2024-02-30"],
        ["2024-01-31", "31.01.2024"],
        ["13/01/2024", "01/13/2024"],
        ["2024-01-31T10:00:00Z", "2024-01-31T10:00:00"],
    ],
)
def test_keeps_as_text_what_another_type_would_change(read_cells, cells):
    assert read_cells(cells) == cells


@pytest.mark.parametrize(
    ("cells", "options", "values"),
    [
        (["1,234"], {"decimal": ","}, [1.234]),
        (["1,234"], {"decimal": "."}, [1234]),
        (["01/02/2024"], {"date_format": "%d/%m/%Y"}, [dt.date(2024, 2, 1)]),
        (["1/31/24"], {"date_format": "%m/%d/%y"}, [dt.date(2024, 1, 31)]),
        (["NA", "DE"], {"null_values": ["NA"]}, [None, "DE"]),
    ],
)
def test_doubt_stays_text_and_names_the_option_that_settles_it(read_cells, cells, options, values):
    with pytest.warns(UserWarning, match=next(iter(options))) as warned:
        assert read_cells(cells) == cells
    assert len(warned) == 1
    assert read_cells(cells, **options) == values


@pytest.mark.parametrize("content", ["a;x\nb;1.234\n", "a\tx\n" + "1\t1.234\n" * 500 + "0,5\t1.234\n"])
def test_points_are_in_doubt_beside_semicolons_or_decimal_commas(read, content):
    with pytest.warns(UserWarning, match="points may mark decimals or thousands"):
        assert read(content)["x"][0] == "1.234"


@pytest.mark.parametrize(
    ("content", "warning", "table"),
    [
        ("a,a\n1,2\n", "share a name", {"a": [1], "a_2": [2]}),
        ("x,1.5\ny,2.5\n", "line 1: .* looks like data", {"x": ["y"], "1.5": [2.5]}),
        ("Names\na,b\nx,y\n", "line 2: .* title", {"a": ["x"], "b": ["y"]}),
        ("a,b\n1,2\n,\n3,4\n", "line 3: .* empty_rows", {"a": [1, None, 3], "b": [2, None, 4]}),
        ("a,b\nx,2\nTotal,2\n", 'line 3: .* "Total"', {"a": ["x", "Total"], "b": [2, 2]}),
    ],
)
def test_warns_of_a_doubtful_layout(read, content, warning, table):
    with pytest.warns(UserWarning, match=warning):
        assert read(content) == table


@pytest.mark.parametrize(
    ("content", "options", "table"),
    [
        ("1,2\n", {"header": False}, {"column_1": [1], "column_2": [2]}),
        ("1,2\n3,4\n", {"header": True}, {"1": [3], "2": [4]}),
        ("x,y\na,b\n1,2\n", {"skip": 1}, {"a": [1], "b": [2]}),
        ("a:b\n1:2\n", {"delimiter": ":"}, {"a": [1], "b": [2]}),
        ('a\n"x\n', {"quote": "none"}, {"a": ['"x']}),
        ("a,b\n x ,1\n", {"trim": False}, {"a": [" x "], "b": [1]}),
        ("a,b\n,\n1,2\n", {"empty_rows": False}, {"a": [1], "b": [2]}),
        ("a,b,c\n1,2,3\n", {"columns": ["c", "a"]}, {"c": [3], "a": [1]}),
        ("a,b\n1,007\n", {"types": {"a": "text", "b": "int"}}, {"a": ["1"], "b": [7]}),
        ("a\n0.10\n", {"types": {"a": "decimal(5, 2)"}}, {"a": [Decimal("0.10")]}),
        ("a\nKöln €\n".encode("cp1252"), {"encoding": "windows-1252"}, {"a": ["Köln €"]}),
        ("a\nKöln\n".encode("utf-16"), {"encoding": "utf-16"}, {"a": ["Köln"]}),
    ],
)
def test_options(read, content, options, table):
    assert list(read(content, **options).items()) == list(table.items())


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "data.csv is empty"),
        ('a,b\n"x\ny",2\n3\n', {}, "data.csv, line 4: Expected 2 cells but found 1"),
        ("a,b\r\n1,2\r\n3,4,5\r\n6,7\r\n", {}, "line 3: Expected 2 cells but found 3"),
        ('a,b\n1,2\n3,"x\n5,6\n', {}, "line 3: .* never closed"),
        ('a,b\n1,"x\n2,"y"\n', {}, "line 2: .* not closed at the end of its cell"),
        (b"a,b\n1,x\n2,K\xf6ln\n", {}, "line 3: .* not UTF-8.* encoding"),
        ("a,b\n1,2\n".encode("utf-16"), {}, "encoding, perhaps to utf-16"),
        (b"PK\x03\x04", {}, "workbook"),
        ("a,b\n1,2\n\nx,3\n", {"types": {"a": "int"}}, 'line 4: "x" in column "a" is no int'),
        ("a\n1\n300\n", {"types": {"a": "int8"}}, 'line 3: "300" .* is no int8'),
        ("a\n1e300\n", {"types": {"a": "float32"}}, "line 2: .* is no float32"),
        ("price\n1\n", {"types": {"prise": "int"}}, 'Did you mean "price"'),
        ("a\n1\n", {"types": {"a": "number"}}, 'no type "number"'),
        ("a\n1\n", {"delimeter": ";"}, 'Did you mean "delimiter"'),
    ],
)
def test_errors_name_the_place_and_the_cause(read, content, options, message):
    with pytest.raises(shoal.Error, match=message):
        read(content, **options)


@pytest.mark.parametrize(("last", "first"), [("2.5", 1000.0), ("0420", "1000")])
def test_the_last_line_widens_the_column(read_cells, last, first):
    values = read_cells(["1000"] * SEVERAL_BLOCKS + [last])
    assert repr(values[0]) == repr(first)
    assert len(values) == SEVERAL_BLOCKS + 1


def test_a_late_error_has_its_line(read):
    with pytest.raises(shoal.Error, match=f"line {2 * SEVERAL_BLOCKS + 2}: Expected 2 cells"):
        read("a,b\n" + '1,"x\ny"\n' * SEVERAL_BLOCKS + "1\n")


@pytest.mark.parametrize("ending", ["\r\n", "\n"])
def test_agrees_with_pythons_writer_across_blocks(tmp_path, ending):
    chance = random.Random(1)
    texts = ["x" + "".join(chance.choices(['"', ",", "\n", "\r\n", "é", " y"], k=k % 40)) for k in range(999)]
    columns = {name: chance.choices(texts, k=30_000) for name in "abc"}
    with (tmp_path / "data.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator=ending).writerows([columns, *zip(*columns.values(), strict=True)])
    assert pa.table(shoal.read(tmp_path / "data.csv")).equals(pa.table(columns))


@pytest.mark.parametrize("mark", ".,")
def test_numbers_of_every_length_agree_with_python(read_cells, mark):
    chance = random.Random(1)
    wholes = [chance.randrange(-(10**k), 10**k) for k in range(1, 19) for _ in range(200)]
    assert read_cells(wholes) == wholes
    floats = [
        f"{chance.choice(['', '-'])}{chance.randrange(10**before)}.{chance.randrange(10**after):0{after}}"
        for before in range(11)
        for after in range(1, 11)
        for _ in range(50)
    ]
    values = read_cells([text.replace(".", mark) for text in floats])
    assert [value.hex() for value in values] == [float(text).hex() for text in floats]
