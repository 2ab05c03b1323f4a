"""Pairs from a time series, the bundled examples, and the command line's options."""

import argparse
import random
from fractions import Fraction
from pathlib import Path

import pytest

import exactconley as ec
from exactconley.cli import main
from exactconley.cli.options import add_sample_options, read_samples
from exactconley.files.samples import read_run


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def spelled(table):
    x, y = table
    return " ".join(f"{a}>{b}" for a, b in zip(x.texts(), y.texts(), strict=True))


def series(content, column=True, **options):
    Path("s.csv").write_text(content)
    return spelled(ec.read_pairs("s.csv", series=column, **options))


@pytest.mark.parametrize("gap", ["", " ", "NA", "NaN", '""', "#N/A", "# 9", "v", "\n"])
def test_no_pair_spans_a_gap(gap):
    assert series(f"v\n1\n2\n{gap}\n3\n4\n5\n") == "1>2 3>4 4>5"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("NA\n1\n# a remark\n2\n2\n\n", "1>2 2>2"),
        ("1\n\n2\n\n3\n\n\n4\n\n5\n\n", "1>2 2>3 4>5"),
        ("1\r\r\n2\r\r\n\r\r\n3\r\r\n4\r\r\n", "1>2 3>4"),
        ("# v\n1\n2\n# v\n3\n4\n", "1>2 3>4"),
        ("v\n0,5\n1\n0,25\n", "0.5>1 1>0.25"),
        ("1/3\n0.10000000000000000001\nNA\n", "1/3>0.10000000000000000001"),
        ("t,v\n1,5\n2,\n3,6\n4,7\n,\n5,8\n", "6>7"),
        ("Time (s),v\n0.1,5\n0.2,6\n0.3,7\n0.5,8\n0.6,9\n", "5>6 6>7 8>9"),
        ("t,v\n0,5\n0.5,6\n1.2,7\n2.9,8\n3.9,9\n", "5>6 6>7 7>8 8>9"),
        ("date,v\n2024-01,5\n2024-02,6\n2024-03,7\n2024-05,8\n2024-06,9\n", "5>6 6>7 8>9"),
        ("date,v\n3 May,5\n4 May,6\n", "5>6"),
        ("year,month,T\n2023,12,5\n2024,1,6\n", "5>6"),
        ("t,v\n0,5\n1,6\n\n0,7\n1,8\n", "5>6 7>8"),
        (",v\n3,5\n1,6\n2,7\n", "5>6 6>7"),
        ('"x"\n"1" 5\n"2" 6\n', "5>6"),
    ],
)
def test_series(content, expected):
    assert series(content) == expected


def test_groups_agree_with_a_plain_loop():
    generator = random.Random(0)
    rows = [(generator.choice("abc"), generator.choice([i, i, i, "NA"])) for i in range(300)]
    expected = []
    for i, (group, value) in enumerate(rows):
        following = next((v for g, v in rows[i + 1 :] if g == group), "NA")
        if "NA" not in (value, following):
            expected.append(f"{value}>{following}")
    content = "run,v\n" + "".join(f"{group},{value}\n" for group, value in rows)
    assert series(content, group="run") == " ".join(expected)


def test_each_group_has_its_own_clock_and_a_blank_row_ends_all():
    content = "t,run,v\n0,1,1\n0,2,5\n1,1,2\n1,2,6\n\n2,1,3\n2,2,7\n3,2,8\n"
    assert series(content, group=2) == "1>2 5>6 7>8"
    assert ec.read_pairs("s.csv", series="v", group=2).place(2) == "s.csv, line 8"


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("O.5\n1\n2\n", {}, "line 1"),
        ("1\n#DIV/0!\n2\n", {}, "line 2"),
        ("t,v\n1,5\n2 6\n3,7\n4,8\n5,9\n", {}, "line 3"),
        ("a,b\n1,2\n3,4\n", {}, "choose with `series`"),
        ("0,5\n0,7\n", {}, "decimal commas"),
        ("Counts\n1,52\n2,48\n", {}, "ambiguous"),
        ("t\n1\n2\n", {}, "too few columns"),
        ("t,v\n1,\n2,\n", {}, "no value"),
        ("t,v\n1,5\n3,6\n2,7\n", {}, "line 4, .* turns back from that of line 3"),
        ("t,v\n1,5\n1,6\n2,7\n", {}, "`group`"),
        ("t,v\n1,5\n1,6\n", {}, "the time repeats that of line 2; .* `time`"),
        (",v\n0,5\n1,6\n3,7\n4,8\n", {}, "line 4, .* skips; give `time` 1 "),
        ("g,v\na,1\n,2\n", {"group": "g"}, "line 3, .*: the group's cell is empty"),
        ("g,v\na,1\nb,2\n", {"group": "g"}, "another in its run: .* 2 groups"),
        ("g,v\n1,1\n1,2\n", {"group": "g", "column": 1}, "not that of a group"),
        ("1\n2\n", {"x": 1}, "leave out `x`"),
        ("1,2\n", {"group": 1, "column": None}, "add `series`"),
    ],
)
def test_series_refusals(content, options, message):
    with pytest.raises(ec.InputError, match=message):
        series(content, **options)


def test_pairs_keep_their_order_and_their_repeats():
    Path("p.csv").write_text("2,1\n1,3\n2,1\n")
    assert spelled(ec.read_pairs(Path("p.csv"))) == "2>1 1>3 2>1"


def test_examples():
    table = ec.read_pairs("example:6.3")
    assert table.columns[1][0] == Fraction("0.03")
    assert table.place(0).startswith("example:6.3, line ")
    with pytest.raises(ec.InputError, match=r"example:6\.1, example:6\.2, example:6\.3"):
        ec.read_pairs("example:../6.2")


def command(line):
    Path("s.csv").write_text("t,v\n1,5\n2,6\n")
    parser = argparse.ArgumentParser()
    add_sample_options(parser)
    parser.add_argument("--json", action="store_true")
    return spelled(read_samples(parser.parse_args(line.split())))


@pytest.mark.parametrize(
    "line", ["s.csv --series", "--series s.csv", "--series v s.csv", "--json s.csv --series 2"]
)
def test_series_goes_before_or_after_the_file(line):
    assert command(line) == "5>6"


def test_column_options():
    assert command("--x v --y 1 s.csv") == "5>1 6>2"


@pytest.mark.parametrize("line", ["", "--series"])
def test_a_missing_file_is_named_as_such(line):
    with pytest.raises(ec.InputError, match="FILE is missing"):
        command(line)


def test_the_heart_is_a_series():
    x, y = ec.read_pairs("example:heart", series=True)
    assert (len(x), x[0], y[0]) == (107, Fraction("0.7676"), Fraction("1.2919"))


def test_a_long_run_is_refused_before_its_end_is_read():
    Path("s.csv").write_text("v\n" + "1.5\n" * 50_000 + '"unclosed\n')
    with pytest.raises(ec.InputError, match="limit of 100 values"):
        read_run("s.csv", most=100)
    Path("s.csv").write_text("v\n" + "1.5\n" * 100 + "# the end\n")
    assert len(read_run("s.csv", most=100).lines) == 100


def test_labels_in_another_encoding_stay_apart():
    Path("s.csv").write_text("who,v\nMüller,1\nMöller,5\nMüller,2\nMöller,6\n", "cp1252")
    assert spelled(ec.read_pairs("s.csv", series=True, group="who")) == "1>2 5>6"


def test_units_are_no_header():
    assert series("time,level\ns,mV\n0,5\n1,6\n3,7\n4,8\n") == "5>6 7>8"


def test_every_group_counts():
    content = "kind,run,v\na,1,1\nb,1,5\na,2,8\na,1,2\nb,1,6\na,2,9\n"
    assert series(content, group=["kind", "run"]) == "1>2 5>6 8>9"


@pytest.mark.parametrize("lags", [2, 3])
def test_lags_stay_within_a_run(lags):
    runs = [[1, 2, 3, 4, 5], [6, 7], [8, 9, 10, 11]]
    Path("s.csv").write_text("\nNA\n".join("\n".join(map(str, run)) for run in runs))
    x, y = ec.read_pairs("s.csv", series=True, lags=lags)
    windows = [run[k : k + lags + 1] for run in runs for k in range(len(run) - lags)]
    assert x.floats.tolist() == [window[:-1] for window in windows]
    assert y.floats.tolist() == [window[1:] for window in windows]


def test_several_columns_a_side():
    Path("p.csv").write_text('a,b,c,"d, mm"\n1,2,3,4\n')
    x, y = ec.read_pairs("p.csv", x="b,a", y=[3, "d, mm"])
    assert (x.floats.tolist(), y.floats.tolist()) == ([[2, 1]], [[3, 4]])
    assert spelled(ec.read_pairs("p.csv", x="a", y="d, mm")) == "1>4"
    for options in ({"x": [1, 2]}, {"x": [1, 2], "y": 3}, {"x": [1, 1], "y": [3, 4]}):
        with pytest.raises(ec.InputError, match="`x` and `y`"):
            ec.read_pairs("p.csv", **options)


@pytest.mark.parametrize(
    ("line", "message"),
    [("s.csv --x 1,2 --y 2,1", "one variable"), ("s.csv --group t", "--group .* add --series")],
)
def test_a_command_names_its_flags(line, message):
    with pytest.raises(ec.InputError, match=message):
        command(line)


@pytest.mark.parametrize("above", ["# values of x\n", "# name: x\n# rows: 3\n", "v\nmV\n"])
def test_words_above_a_series_are_no_columns(above):
    assert series(f"{above} 1\n 2\n 3\n") == "1>2 2>3"


@pytest.mark.parametrize("command", ["certify", "forced", "suggest", "certify --json"])
def test_a_command_says_what_it_read(command, capsys):
    Path("s.csv").write_text("x,y\nm,m\n0,0.3\n#0.2,0.4\n0.5,0.5\n1,0.6\n")
    main([*command.split(), "s.csv", *([] if command == "forced" else ["--sigma2", "1/64"])])
    out, err = capsys.readouterr()
    said = "Read s.csv: x from 'x' and y from 'y'; 3 pairs, 2 rows skipped (lines 2, 4).\n"
    assert (out if command in ("certify", "forced") else err).endswith(said)
    assert (out + err).count(said) == 1
