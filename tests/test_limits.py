"""The limits are documented, and the commands keep to them."""

import io
import json
import os
import re
from pathlib import Path

import numpy as np
import pytest

from exactconley import cli, limits, progress
from exactconley.exact import arithmetic
from exactconley.files import body

PAGE = Path(__file__).parent.parent / "docs" / "limits.md"
CERTIFY = "certify input --sigma2 1/16"
GIBBS = "gibbs input --step logistic --loss squared"
SHIFT = "shift-equivalence input [[1]]"
BOX = "--box=-0.5:0.5 --cells 4"
BAND = "band-probability 0.3 0.6 0 1 --variance 1/16"


def written(limit):
    return "; ".join(f"{each:,}" for each in np.atleast_1d(limit))


def scalar_matrix(size, entry=1):
    return (entry * np.eye(size, dtype=int)).tolist()


def long_number(length):
    return "0,0.5\n1,0." + "3" * (length - 2)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(command, content=None):
        if content is not None:
            Path("input").write_text(content if isinstance(content, str) else json.dumps(content))
        return cli.main(command.split()), capsys.readouterr().err

    return run


def test_the_table_states_every_limit():
    rows = re.findall(r"\| `([A-Z_]+)` \| ([\d,; ]+?) \|", PAGE.read_text(encoding="utf-8"))
    actual = [(name, written(value)) for name, value in vars(limits).items() if name.isupper()]
    assert sorted(rows) == sorted(actual)


PAST = {
    "NUMBER_LENGTH": lambda n: (CERTIFY, long_number(n)),
    "EXPONENT": lambda n: (CERTIFY, f"0,0.5\n1e{n},0.5"),
    "DIGITS": lambda n: (f"{BAND} --digits {n}", None),
    "COLUMNS": lambda n: (CERTIFY, ",".join("1" * n)),
    "LINES_BEFORE_DATA": lambda n: (CERTIFY, "note\n" * (n + 1) + "0,0.5\n1,0.5"),
    "JSON_NESTING": lambda n: ("verify input", "[" * n + "]" * n),
    "SAMPLES": lambda n: (CERTIFY, "1,2\n" * n),
    "EVALUATIONS": lambda n: (f"suggest example:6.2 --sigma2 1 --count {n}", None),
    "VECTORS": lambda n: (f"vectors --count {n}", None),
    "TENSOR_SAMPLES": lambda n: ("certify input --x 1,2 --y 3,4", "1,2,3,4\n" * n),
    "FORMULA_LENGTH": lambda n: (f"prove {'x'.ljust(n, '_')} {BOX}", None),
    "FORMULA_DEPTH": lambda n: (f"prove {'sin(' * n}x{')' * n} {BOX}", None),
    "FORMULA_OPERATIONS": lambda n: (f"prove {'*'.join('x' * (n + 1))} {BOX}", None),
    "FORMULA_POWER": lambda n: (f"prove x**{n} {BOX}", None),
    "MATRIX_SIZE": lambda n: (SHIFT, scalar_matrix(n)),
    "PRIME_BITS": lambda n: (f"{SHIFT} --ring {2**n - 1}", [[1]]),
    "GIBBS_OBSERVATIONS": lambda n: (f"{GIBBS} --theta 3 --start 0.5", "0.5\n" * n),
    "GIBBS_CANDIDATES": lambda n: (f"{GIBBS} --theta 3:4:{n - 1} --start 0,1", "0.5"),
    "GRAPH_DIMENSION": lambda n: ("sync input", [[0, 1, 1, scalar_matrix(n)]]),
    "GRAPH_ENTRY_SIZE": lambda n: ("sync input", [[0, 1, 1, [[n]]]]),
}


@pytest.mark.parametrize("name", PAST)
def test_past_a_limit_comes_one_line_that_states_it(run, name):
    limit = getattr(limits, name)
    status, message = run(*PAST[name](limit + 1))
    assert (status, message.count("\n")) == (2, 1) and len(message) < 200
    assert re.search(rf"(?<!\d){limit}(?!\d)", message.replace(",", ""))


@pytest.mark.parametrize("name", ["NUMBER_LENGTH", "DIGITS", "FORMULA_POWER", "GRAPH_ENTRY_SIZE"])
def test_the_limit_itself_is_allowed(run, name):
    assert run(*PAST[name](getattr(limits, name))) == (0, "")


def test_a_large_file_is_refused(run):
    Path("input").touch()
    os.truncate("input", limits.FILE_BYTES + 1)
    status, message = run(CERTIFY)
    assert status == 2 and f"{limits.FILE_BYTES:,}" in message


def test_lines_are_counted_before_any_is_read(run, monkeypatch):
    monkeypatch.setattr(limits, "SAMPLES", 2)
    assert run(CERTIFY, "x,y\n0,0.5\n1,0.5\n")[0] == 0
    monkeypatch.delattr(body, "split_plain")
    assert "limit of 2 lines" in run(CERTIFY, "x,y\n0,0.5\n1,0.5\n2,0.5\n")[1]


def test_many_digits_do_not_wait_for_mpmath(run, monkeypatch):
    monkeypatch.delattr(arithmetic, "_mpmath")
    assert run(f"{BAND} --digits 1001") == (0, "")


def test_an_interrupt_while_writing_leaves_the_old_file(run, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    Path("old.json").write_text("old")
    monkeypatch.setattr(os, "fsync", interrupt)
    status, message = run("certify example:6.2 --sigma2 1/16 -o old.json")
    assert (status, message) == (130, "exactconley: interrupted\n")
    assert os.listdir() == ["old.json"] and Path("old.json").read_text() == "old"


def test_only_a_terminal_gets_a_progress_bar(monkeypatch):
    steps, stream = range(3), io.StringIO()
    monkeypatch.setattr("sys.stderr", stream)
    assert progress.track(steps, "work") is steps
    stream.isatty = lambda: True
    monkeypatch.setattr(progress, "_started", None)
    bar = progress.track(steps, "work")
    assert (bar.desc, bar.delay, list(bar)) == ("work", 2, [0, 1, 2])

    monkeypatch.setattr(progress, "monotonic", iter([100, 101.5, 160]).__next__)
    progress.start_clock()
    assert [progress.track(steps, "stage").delay for _ in range(2)] == [0.5, 0.2]
