"""The shoal program, in pipes and on a terminal."""

import contextlib
import os
import pty
import re
import resource
import select
import signal
import subprocess
import sys
import termios
from pathlib import Path

import pytest

PROGRAM = Path(sys.executable).with_name("shoal")
SALES = "shop,amount\nb,1\na,2\nb,4\n"
TOTALS = "group_by(shop) | summarize(total = sum(amount))"
ANSWER = "shop,total\nb,5\na,2\n"
EVERYTHING = "ungroup()"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("NO_COLOR", "1")
    Path("sales.csv").write_text(SALES)


def run(*arguments, input="", **options):
    return subprocess.run(
        [PROGRAM, *arguments], input=input, capture_output=True, encoding="utf-8", check=False, **options
    )


def output(*arguments, **options):
    result = run(*arguments, **options)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def all_shown(screen):
    shown = b""
    with contextlib.suppress(OSError):  # how a terminal reports its end
        while piece := os.read(screen, 4096):
            shown += piece
    os.close(screen)
    return shown.decode().replace("\r\n", "\n")


def on_terminal(*arguments, width=80):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, width))
    with subprocess.Popen([PROGRAM, *arguments], stdin=terminal, stdout=terminal, stderr=terminal):
        os.close(terminal)
        # On a slow machine there may have been a progress bar.
        return all_shown(screen).rpartition("\r\x1b[K")[2]


def test_a_pipe_gets_csv():
    assert output(TOTALS, "sales.csv") == ANSWER


def test_no_file_means_standard_input():
    assert output(TOTALS, input=SALES) == ANSWER


def test_files_and_globs_are_one_table():
    Path("more[1].csv").write_text(SALES)
    assert output("count()", "more[1].csv", "*.csv") == "n\n9\n"


def test_pipeline_from_a_file():
    Path("totals.shoal").write_text(f"# by shop\n{TOTALS}\n")
    assert output("-f", "totals.shoal", "sales.csv", "--threads", "1") == ANSWER


def test_other_tables_have_their_own_options():
    Path("towns.csv").write_text("a:Oslo\nb:Rome\n")
    table = ["-t", "towns=towns.csv", "--table-option", "towns.delimiter=:"]
    table += ["--table-option", "towns.header=false"]
    pipeline = "join(towns, on = shop == column_1) | count(column_2)"
    assert output(pipeline, *table, "sales.csv") == "column_2,n\nRome,2\nOslo,1\n"


def test_reading_and_writing_options():
    arguments = ["--types", "amount=text", "--null-values", "a", "sales.csv", "--format", "jsonl"]
    assert output(EVERYTHING, *arguments).splitlines()[1] == '{"shop":null,"amount":"2"}'


def test_output_may_replace_the_input():
    assert output(TOTALS, "sales.csv", "-o", "sales.csv") == ""
    assert Path("sales.csv").read_text() == ANSWER


def test_only_needed_columns_are_read():
    Path("codes.csv").write_text("code,x\nNA,1\nDE,2\n")
    assert output("summarize(x = sum(x))", "codes.csv") == "x\n3\n"
    assert "null_values" in run(EVERYTHING, "codes.csv").stderr


def test_a_memory_limit_changes_nothing():
    os.mkdir("spill")
    assert output(TOTALS, "sales.csv", "--memory", "64MB", "--spill-directory", "spill") == ANSWER
    assert os.listdir("spill") == []


def test_explain_shows_the_plan():
    assert "summarize" in output(TOTALS, "sales.csv", "--explain")


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        (["--help"], "Examples:"),
        (["--version"], "shoal 0."),
        (["--list", "verbs"], "group_by("),
        (["--list", "functions"], "median("),
        (["--list", "median"], "median("),
    ],
)
def test_help(arguments, text):
    assert text in output(*arguments)


def test_help_fits_a_narrow_terminal():
    assert max(map(len, output("--help").splitlines())) <= 80


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "Give a pipeline"),
        ([TOTALS, "sales.csv", "--bogus"], 2, "no option --bogus"),
        ([TOTALS, "sales.csv", "--threads", "0"], 2, "threads"),
        ([TOTALS, "sales.csv", "--memory", "lots"], 2, "lots"),
        ([TOTALS, "sales.csv", "--spill-directory", "nowhere"], 2, "nowhere"),
        ([TOTALS, "sales.csv", "--format", "xls"], 2, "No format"),
        ([TOTALS, "sales.csv", "-t", "towns"], 2, "NAME=FILE"),
        (["-f", "missing.shoal"], 2, "missing.shoal"),
        (["summarize(", "missing.csv"], 2, "^"),
        (["summarize(sum(amout))", "sales.csv"], 2, 'Did you mean "amount"'),
        ([TOTALS, "missing.csv"], 1, "missing.csv: No such file"),
        ([TOTALS], 1, "standard input is empty"),
        (["mutate(x = amount // 0)", "sales.csv"], 1, "zero"),
        ([TOTALS, "sales.csv", "-o", "/dev/full"], 1, "No space left"),
    ],
)
def test_failures(arguments, status, message):
    result = run(*arguments)
    assert (result.returncode, result.stdout) == (status, "")
    assert message in result.stderr


@pytest.mark.parametrize(
    ("content", "pipeline", "advice"),
    [
        ("x\n01/02/2024\n", "mutate(year(x))", "date_format"),
        ("x\n1.5\n#DIV/0!\n", "summarize(sum(x))", "#DIV/0!"),
    ],
)
def test_misusing_a_text_column_says_why_it_is_text(content, pipeline, advice):
    result = run(pipeline, input=content)
    assert result.returncode == 2
    assert advice in result.stderr.partition("^")[2]


@pytest.mark.parametrize("name", ["out.csv", "out.csv.gz", "out.parquet"])
def test_running_out_of_space_leaves_the_old_file(name):
    Path(name).write_text("old")
    result = run(
        *[EVERYTHING, "-o", name],
        input="x\n" + "\n".join(map(str, range(10_000))),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
    )
    assert result.returncode == 1
    assert f"Cannot write {name}" in result.stderr
    assert Path(name).read_text() == "old"
    assert sorted(os.listdir()) == [name, "sales.csv"]


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run(
        [PROGRAM, EVERYTHING, "sales.csv"], stdout=writer, stderr=subprocess.PIPE, check=False
    )
    os.close(writer)
    assert (result.returncode, result.stderr) == (0, b"")


def test_a_terminal_gets_an_aligned_table_that_fits():
    Path("towns.csv").write_text("town,x,a_long_name\n東京,1.5,1\nKöln,,2\nOslo,10.25,3\n", encoding="utf-8")
    assert on_terminal("group_by(town)", "towns.csv", width=20).splitlines() == [
        "3 rows, 3 columns, grouped by town",
        "town        x",
        "text  float64",
        "東京     1.5",
        "Köln     null",
        "Oslo    10.25",
        "1 more column: a_lo…",
    ]


@pytest.mark.parametrize("interrupted", [False, True])
def test_long_work_shows_a_bar_and_erases_it(interrupted):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 20))
    streams = {"stdin": subprocess.PIPE, "stdout": terminal, "stderr": terminal}
    with subprocess.Popen([PROGRAM, "summarize(top = max(x))"], bufsize=0, **streams) as process:
        os.close(terminal)
        process.stdin.write(b"x\n")
        while not select.select([screen], [], [], 0.1)[0]:
            process.stdin.write(b"1234567\n" * 2**17)
        if interrupted:
            process.send_signal(signal.SIGINT)
        process.stdin.close()
        *bars, rest = all_shown(screen).split("\x1b[K")
    assert re.fullmatch(r"(\r\[[ #]{18})+\r", "".join(bars))
    assert rest.split()[-1:] == ([] if interrupted else ["1234567"])
    assert process.returncode == (-signal.SIGINT if interrupted else 0)


def test_rows_shows_the_first_and_last():
    assert output("select(shop)", "sales.csv", "--rows", "2") == "3 rows, 1 column\nshop\ntext\nb\n…\nb\n"


def test_only_long_floats_are_rounded():
    shown = output(EVERYTHING, "--rows", "5", input=f"x\n99999.99\n{1 / 3}\n{1e6 / 3}\n")
    assert shown.split()[-3:] == ["99999.99", "0.333333", "333333.33"]


def test_color_is_for_terminals_that_want_it(monkeypatch):
    assert "\x1b" not in on_terminal(TOTALS, "sales.csv")
    monkeypatch.delenv("NO_COLOR")
    assert "\x1b[1m" in on_terminal(TOTALS, "sales.csv")
    assert "\x1b" not in output(TOTALS, "sales.csv", "--rows", "5")


@pytest.mark.parametrize(
    "arguments",
    [[EVERYTHING], [EVERYTHING, "--format", "csv"], [EVERYTHING, "--types", "x=int"], ["summarize(same(x))"]],
)
def test_cell_text_stays_text_on_a_terminal(arguments):
    Path("codes.csv").write_text("x,\x1b[1m\n\x1b[2J\u202e,1\ny,2\n", encoding="utf-8")
    shown = on_terminal(*arguments, "codes.csv")
    assert shown
    assert not {"\x1b", "\u202e"} & set(shown)


def test_a_terminal_gets_no_binary_and_gives_no_table():
    assert "cannot show this format" in on_terminal(EVERYTHING, "sales.csv", "--format", "parquet")
    assert "Name a file" in on_terminal(EVERYTHING)
