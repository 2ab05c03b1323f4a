"""Tables as people save them give the same numbers, or a message that names the line."""

import pickle
import random
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactconley import InputError, limits, read_pairs
from exactconley.files import body, rows
from exactconley.files.samples import read_run

PAIRS = [["0", "0.25"], ["0.5", "-1.5"], ["1", "0.125"]]
ROWS = "0,0.25\n0.5,-1.5\n1,0.125\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("table") / "data.csv"

    def read(content, columns=(None, None)):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        if len(columns) == 1:
            return read_run(path, *columns)
        return read_pairs(path, x=columns[0], y=columns[1])

    return read


def texts(result):
    return [list(row) for row in zip(*(column.texts() for column in result), strict=True)]


def separated(separator, decimal="."):
    return ROWS.replace(",", separator).replace(".", decimal)


@pytest.mark.parametrize(
    "content",
    [
        ROWS,
        ROWS.rstrip(),
        *(separated(mark) for mark in (";", "\t", " ", ", ", " ; ", ",\t", "|", "   ")),
        *(separated(mark, ",") for mark in (";", "\t", " ", "|")),
        "Map, run 2\n\na;b\n" + separated(";", ","),
        "day a b\n" + "".join(f"Mon {row}\n" for row in separated(" ", ",").splitlines()),
        "x,y\n" + ROWS + "Mean,-0.375\n",
        *(("x,y\n" + ROWS).replace("\n", end) for end in ("\r\n", "\r", "\r\r\n", "\n\n", ",,\n")),
        "\ufeffx,y\n" + ROWS + "\x1a",
        "Température;Durée\n".encode("cp1252") + separated(";", ",").encode(),
        "sep=;\nx;y\n" + separated(";"),
        "Run 5\n" + ROWS,
        "Logistic map at r = 3.5\nx y\n" + separated(" "),
        "Logistic map, second run\nrate,3.5\n2024-01-02\n\na,b\n" + ROWS,
        "My data,\n,\nx,y\n[m],-\n" + ROWS + ",\n",
        "x (m) y (m)\n----- -----\n" + separated(" "),
        "# 1,2\n0,0.25 # first\n% 3,4\n  \n0.5,-1.5\n// end\n1,0.125\n",
        "```csv\nx,y\n" + ROWS + "```\n",
        "x,y\n0,0.25\n\ufeffx,y\n0.5,-1.5\n1,0.125\n",
        "x\ty\n0\t\t0.25\n0.5\t-1.5\n1\t\t0.125\n",
        "0\t0.25\n0.5 -1.5\n  1  0.125\n",
        '"x","y"\n"0","0,25"\n"0,5","-1,5"\n"1","0,125"\n',
        "0,1/4\n+.5,\u22121.5\n1.0D+00,\xa0125E-3\n",
        "Y,X\n0.25,0\n-1.5,0.5\n0.125,1\n",
        "y,x\n0.25,0,ok\n-1.5,0.5,ok\n0.125,1,ok\n",
        "y x note\n0.25 0\n-1.5 0.5\n0.125 1\n",
        "# y x\n0.25 0\n-1.5 0.5\n0.125 1\n",
        "t,x,y,2024\n1,0,0.25,7\n2,0.5,-1.5,7\n3,1,0.125,oops\n",
        ",a,b\n0,0,0.25\n1,0.5,-1.5\n2,1,0.125\n",
        ",0,1\n0,0,0.25\n1,0.5,-1.5\n2,1,0.125\n",
        '"","a","b"\n"1",0,0.25\n"2",0.5,-1.5\n"3",1,0.125\n',
        '"a" "b"\n"1" 0 0.25\n"2" 0.5 -1.5\n"3" 1 0.125\n',
        "a\tb\n1\t0\t0.25\n2\t0.5\t-1.5\n3\t1\t0.125\n",
        'note,a,b\n"one, ""two""\n3,4,5",0,0.25\n5" pipe,0.5,-1.5\nrun #3;4,1,0.125\n',
        '"# one, two",,\n"#1",0,0.25\nb,0.5,-1.5\nc,1,0.125\n',
        "a,b,note\n0,0.25,well, yes\n0.5,-1.5\n1,0.125,\n",
        "Jan 3 2024 12:00,0,0.25\nJan 4 2024 12:00,0.5,-1.5\nJan 5 2024 12:00,1,0.125\n",
    ],
)
def test_every_layout_gives_the_same_samples(read, content):
    assert texts(read(content)) == PAIRS


@pytest.mark.parametrize(
    "first",
    [
        *("O.1,0.5", "abc,0.5", "0.1,abc", "O.1,O.5", "0.1x,0..5", "l.5,1e", "1O,2O", "$1,$2"),
        *("NaN,NaN", "inf,-inf", "0.1,", ",0.5", "0.1", "0.1 0.5", "0.1;0.5", "#N/A,#DIV/0!"),
        "0,1,0,5",
    ],
)
@pytest.mark.parametrize("above", ["", "x,y\n", "A title\n", "# x,y\n"])
def test_a_mistyped_first_row_is_never_skipped(read, above, first):
    with pytest.raises(InputError, match=rf"data.csv, line {2 if above else 1}\b"):
        read(f"{above}{first}\n{ROWS}")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x,y\n0,1\n2,\n", r"line 3, column 2 \('y'\): the cell is empty"),
        ("0,1\n\n2,NaN\n", "line 3, column 2: 'NaN' is a missing value"),
        ("0,1\n2,1_0\n", "line 2, column 2: '1_0' is not a finite number"),
        ("0,1\n2,1/0\n", "line 2, column 2: '1/0' is not a finite number"),
        ("0,1\nfoo,bar\n2,3\n", "line 2, column 1: 'foo'"),
        ("0,oops\nfoo,bar\n2,3\n4,5\n", "line [12], column"),
        ("x,y\n0,1\n2,3\n4,0,5\n", "line 4: '4,0,5' has 3 cells where the table has 2"),
        ("x y z\n1 2 3\n4 5 6\n7 9\n", "line 4: '7 9' has 2 cells"),
        ('x,y,n\n0,1,"a\n2,3,b\n', "line 2: a quotation mark is not closed"),
        ("0,1\n2,1e1001\n", "line 2, column 2: .* outside the limits"),
        ("0,1\n2,1e-999999999999\n", "line 2, column 2: .* outside the limits"),
        (f"0,1\n2,0.{'1' * 4000}\n", "line 2, column 2: .* longer than the limit"),
        ("1;2\n3;1,234\n", "line 2, .*'1,234' is ambiguous.*write 1,2340"),
        ("1;2\n3;1.234\n", "line 2, .*'1.234' is ambiguous"),
        ("0,5\t2\n3\t1.234\n", "line 2, .*'1.234' is ambiguous"),
        ('0.5,2\n3,"-1,234"\n', "line 2, .*'-1,234' is ambiguous"),
        ("0,5;2\n3;1.234,5\n", "line 2, .* remove the thousands separators"),
        ("a,b,c\n1,2,3\n", r"1 \('a'\), 2 \('b'\), 3 \('c'\) .* choose with `x` and `y`"),
        ("x,y\n1 000,2\n2 000,4\n", "line 2, .* remove the thousands separators"),
        ("0 1\n2 3 e-2\n4 5\n", "line 2: .* has 3 cells"),
        ("a,b,c\n1,2,3V\n", "ambiguous"),
        ("Some title\n1 0.5 0.1\n2 0.7 0.1\n", "ambiguous"),
        ("f,x\n1,2\n", "ambiguous"),
        ("x,y\n0,5,0,3\n", "decimal commas"),
        (",y\n0,0.5\n1,0.7\n", "too few columns"),
        ("0.1\n0.2\n", "use `series`"),
        ("", "no numbers"),
        ("x,y\n", "no numbers"),
        (ROWS.encode("utf-16-le"), "save the table as 'CSV UTF-8'"),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_refusals_name_the_place_and_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize("content", ["1,1.234", "1;1,2340", "0,5;1,234", "0.5;1.234", "1 1.234"])
def test_other_cells_settle_the_decimal_mark(read, content):
    assert read(content).columns[1][0] == Fraction("1.234")


def test_columns_are_chosen_by_name_or_number(read):
    content = "id,Speed (m/s),a,a\nfoo,1,2,3\n"
    assert texts(read(content, ("speed", 4))) == [["1", "3"]]
    assert texts(read(content, ("3", "Speed (m/s)"))) == [["2", "1"]]
    assert texts(read("a,b\n1,2\n", (None, "a"))) == [["2", "1"]]
    assert texts(read("my value\n0,5\n0,25\n", ("my value",))) == [["0.5"], ["0.25"]]
    for columns, message in [
        (("a", 2), r"several columns are called 'a'; give `x` one of 3 \('a'\), 4"),
        ((2, "b"), "no column 'b'; give `y`"),
        ((0, 2), "no column 0"),
        ((2, 5), "no column 5"),
        ((2, "speed"), "the same column"),
    ]:
        with pytest.raises(InputError, match=message):
            read(content, columns)


def test_places_count_every_line(read):
    result = read('Title\n\nx,y,n\n1,2,"a\nb"\n# no\n\n3,4,c\n')
    assert [result.place(row).rpartition("/")[2] for row in (0, 1)] == [
        "data.csv, line 4",
        "data.csv, line 8",
    ]


@pytest.mark.parametrize(
    "cell",
    [
        *("0.10000000000000000001", f"{0.1:.18e}", "0.10000000000000001", "9007199254740993"),
        *("9.000000000000001e15", "1/3", "1e-400", "-1e400", "4e-324", "1.23456789e-320"),
        "8.0000000000000001",
        "0." + "0" * 600 + "1",
    ],
    ids=lambda cell: cell[:24],
)
def test_a_cell_means_what_it_says(read, cell):
    column = pickle.loads(pickle.dumps(read(f"0,0.5\n1,{cell}\n2,7\n"))).columns[1]
    assert list(column) == [Fraction(1, 2), Fraction(cell), 7]


@given(st.lists(st.from_regex(r"-?[0-9]{1,9}\.[0-9]{4,12}(e-?[0-3]?[0-9]{1,2})?", fullmatch=True)))
def test_decimals_agree_with_fraction(read, cells):
    (column,) = read("\n".join(["1", *cells]), (None,))
    assert list(column) == [1, *map(Fraction, cells)]
    assert column.floats.tolist() == [1, *map(float, cells)]


def test_shortest_decimals_need_no_cells(read):
    x, y = read("0.30000000000000004,0.123456789012345\n5.000000000000000000e-01,-0\n")
    assert x.cells is None and y.cells is None
    values = np.random.default_rng(0).normal(size=(12_000, 2)) * [1, 1e-5]
    x, y = read("".join(f"{a:.15g},{b:.15g}\n" for a, b in values))
    assert x.cells is None and y.cells is None


def test_a_long_file_keeps_a_late_long_cell(read):
    values = np.random.default_rng(0).random((12_000, 2))
    content = pd.DataFrame(values, columns=["a", "b"]).to_csv() + "9,0.5,0.10000000000000001\n"
    result = read(content)
    x, y = result
    assert np.array_equal(x.floats[:-1], values[:, 0])
    assert [y[i] for i in range(0, 12_000, 97)] == [Fraction(str(v)) for v in values[::97, 1]]
    assert y[-1] == Fraction("0.10000000000000001")
    assert result.place(12_000).endswith("line 12002")


def test_reading_at_once_agrees_with_reading_by_lines(read, monkeypatch):
    def outcome(content):
        try:
            result = read(content)
        except InputError:
            return None
        return texts(result), result.lines.tolist()

    generator = random.Random(0)
    pieces = ['"', '""', "\n", "\n\n", " ", "\t", ",", ";", "#", "%", "x", "\xa0", "\f", "1"]
    contents = []
    for _ in range(200):
        content = separated(generator.choice(",; \t")) * 3
        content = content.replace("0.5", generator.choice(["0.5", '"0.5"']))
        for _ in range(generator.randrange(3)):
            at = generator.randrange(len(content))
            content = content[:at] + generator.choice(pieces) + content[at:]
        contents.append(content)
    fast = list(map(outcome, contents))
    monkeypatch.setattr(rows, "PIECE", 9)
    assert fast == list(map(outcome, contents))
    monkeypatch.setattr(body, "split_bare", lambda *_: {})
    monkeypatch.setattr(body, "PIECE", 9)
    assert fast == list(map(outcome, contents))
    monkeypatch.setattr(body, "split_plain", lambda *_: None)
    assert fast == list(map(outcome, contents))
    assert 50 < fast.count(None) < 150


@pytest.mark.parametrize(
    ("limit", "content"),
    [("SAMPLES", ROWS), ("COLUMNS", "1,2,3\n"), ("LINES_BEFORE_DATA", "a\n" * 4 + ROWS)],
)
def test_limits(read, monkeypatch, limit, content):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match="limit of 2 "):
        read(content)


@pytest.mark.parametrize("index", [False, True])
def test_the_header_of_pandas_is_no_sample(read, index):
    values = np.linspace(0.3, 1, 8)
    x, _ = read(pd.DataFrame(np.c_[values, values / 3]).to_csv(index=index))
    assert x.floats.tolist() == values.tolist()


@pytest.mark.parametrize("rows", [[[0.2], [0.5], [0.7]], [[12], [80], [45]], [[0.2, 0.5]] * 3])
def test_a_header_of_pandas_that_could_be_a_sample_is_refused(read, rows):
    content, columns = pd.DataFrame(rows).to_csv(index=False), [None] * len(rows[0])
    with pytest.raises(InputError, match=r"line 1: .* ambiguous"):
        read(content, columns)
    names = ",".join("ab"[: len(columns)])
    assert len(read(f"{names}\n{content}", columns).lines) == 4
    assert len(read(names + content[len(names) :], columns).lines) == 3


@pytest.mark.parametrize("content", ["0,1\n1,2\n2,3\n3,0\n", "0,1\n0.3,0.8\n0.5,0.6\n1,0\n"])
def test_a_typed_first_row_of_0_and_1_is_a_sample(read, content):
    assert texts(read(content))[0] == ["0", "1"]


@pytest.mark.parametrize("layout", ["%.15g", "%.14e", "%.16g", "%.17g", "%.15f"])
def test_cells_are_dropped_exactly_when_they_are_the_shortest(read, layout):
    generator = random.Random(0)
    for _ in range(100):
        cell = layout % (generator.uniform(-10, 10) * 10 ** generator.randrange(-6, 6))
        _, y = read(f"1,{cell}\n" + "2,0.5\n" * 4)
        assert y[0] == Fraction(cell)
        assert (y.cells is None) == (Fraction(cell) == Fraction(repr(float(cell))))
