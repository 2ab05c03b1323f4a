"""Groups and windows get the verdicts that `certify` gives each of them alone."""

import csv
import json
import pickle
from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import exactconley as ec
from exactconley.cli import main


def orbit(r, size=60, seed=0):
    values, noise = [0.6], np.random.default_rng(seed).normal(0, 0.01, size)
    for shock in noise[1:]:
        values.append(round(float(r * values[-1] * (1 - values[-1]) + shock), 4))
    return values


CALM, ALTERNATING = orbit(2.7), orbit(3.25, seed=1)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(options, header, rows):
        with open("d.csv", "w", newline="") as file:
            csv.writer(file).writerows([header.split(","), *rows])
        status = main(["certify", "d.csv", *options.split()])
        return status, *capsys.readouterr()

    return run


def test_each_group_is_certified_alone():
    table = ec.certify_each({"calm": CALM, "pairs": (ALTERNATING[:-1], ALTERNATING[1:])})
    alone = [ec.certify(values[:-1], values[1:]) for values in (CALM, ALTERNATING)]
    assert [row.verdict.to_dict() for row in table] == [c.verdict.to_dict() for c in alone]
    assert (table[1].verdict.period, table[1].probability) == (2, alone[1].probability)
    assert table[1].certificate.to_dict() == alone[1].to_dict()
    # The noiseless orbit of period 2 is 0.4953, 0.8124.
    (low, high), (later_low, later_high) = sorted(table[1].intervals)
    assert low < 0.4953 < high and later_low < 0.8124 < later_high
    risk = sum(Fraction(c.failure.upper) for c in alone if c.verdict.proved)
    assert 1 - risk - Fraction(1, 10**5) < table.together <= 1 - risk + Fraction(1, 10**12)
    assert pickle.loads(pickle.dumps(table[0])).verdict == table[0].verdict


def test_a_bad_group_stops_nothing(run):
    rows = [("007", 2 * t, v) for t, v in enumerate(ALTERNATING)]
    rows += [("typo", 0, 1), ("typo", 1, "O.5"), ("$a$", 1, 1), ("$a$", 1, 2), ("=1+1", 0, 1)]
    status, out, err = run("--series --each pot --json -o t.csv --plot t.svg", "pot,t,n", rows)
    good, *bad = json.loads(out)["rows"]
    assert (status, good["label"], good["values"], good["to"]) == (0, "007", 60, "118")
    assert good["verdict"] == {"kind": "cycle", "period": 2, "proved": True}
    for row, cause in zip(bad, ("line 63", "--time", "no value is followed"), strict=True):
        assert row["verdict"]["kind"] == "undecided" and cause in row["sentence"]
    assert "4 groups of 'pot'" in err and "0 gaps, 59 pairs, 3 groups unread" in err
    assert list(pd.read_csv("t.csv", dtype=str).label) == ["007", "typo", "$a$", "'=1+1"]
    assert "$a$" in Path("t.svg").read_text()


def test_the_gaps_of_all_groups_are_counted(run):
    rows = [(pot, t + (t > 58), v) for t, v in enumerate(CALM) for pot in "ab"]
    _, out, _ = run("--series --each pot", "pot,t,n", rows)
    assert "120 values, 0 missing, 2 gaps, 116 pairs, 2 in no pair" in out


def test_windows_cover_each_group_half_a_window_apart(run):
    rows = [(pot, t, v) for t, v in enumerate(CALM + ALTERNATING[:50]) for pot in "ab"][:-161]
    rows += [("b", t, v) for t, v in enumerate(CALM + ALTERNATING[:50])][29:]
    status, out, _ = run("--series n --each pot --window 40 --json --plot t.svg", "pot,t,n", rows)
    found = json.loads(out)["rows"]
    spans = [(row["label"], int(row["from"]), int(row["to"])) for row in found]
    assert spans == [("a", 0, 29), *(("b", start, start + 39) for start in (0, 20, 40, 60, 70))]
    assert status == 0 and [row["verdict"]["kind"] == "cycle" for row in found[1::4]] == [0, 1]


@pytest.mark.filterwarnings("error")
def test_a_group_of_one_value_is_drawn():
    figure = ec.certify_each({"lone": [1], "calm": CALM}, window=60).plot()
    assert figure.axes[1].get_xlim() == (1, 60)


def test_pandas_goes_in_and_comes_out():
    frame = pd.DataFrame({"pot": ["a"] * 60 + ["b"] * 60, "n": CALM + ALTERNATING})
    moments = np.sort(np.random.default_rng(0).random((2, 60))).ravel()
    frame = frame.iloc[moments.argsort()].reset_index(drop=True)  # The pots take uneven turns.
    with ProcessPoolExecutor(2) as executor:
        table = ec.certify_each(frame.groupby("pot")["n"], executor=executor)
    assert table[1].certificate.to_dict() == ec.certify(ALTERNATING).to_dict()
    table = table.to_pandas()
    assert list(table.label) == ["a", "b"] and table.period[1] == 2
    assert 0.95 <= table.probability[1] <= 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--window 10", "add --series"),
        ("--series n --window 10 --group pot", "use --each"),
        ("--series n --window 1", "--window"),
        ("--series n --each pot --finest", "--finest belongs to one certificate"),
        ("--series n --each pot -o t.xlsx", ".csv or .json"),
        ("--series n --each pot -o d.csv", "destroy the input"),
        ("--series n --each pot --sigma2 -1", "sigma2"),
        ("--series n --each t", "every group failed; in '0'"),
        ("--series n --each site", "no column 'site'"),
    ],
)
def test_bad_options_are_refused(run, options, message):
    status, _, err = run(options, "pot,t,n", [("a", t, v) for t, v in enumerate(CALM)])
    assert status == 2 and message in err


def test_chaos_that_the_samples_force_borrows_no_attractors_place():
    x = np.linspace(0.02, 0.99, 400)
    (row,) = ec.certify_each({"a": (x, 3.7 * x * (1 - x))}, sigma2="1/400")
    assert [each.kind for each in row.certificate.findings] == ["attractor", "fixed-point"]
    assert (row.verdict.kind, row.intervals, row.place) == ("chaotic", (), "")


def test_a_bistable_row_has_both_a_stable_point_and_an_attractor_elsewhere():
    x = np.linspace(0, 1, 600)
    y = np.interp(x, [0, 0.3, 0.5, 0.6, 0.75, 0.9, 1], [0.13, 0.17, 0.68, 0.7, 0.9, 0.66, 0.66])
    (row,) = ec.certify_each({"a": (x, y + np.random.default_rng(0).normal(0, 0.01, 600))})
    found = row.certificate.findings
    (point,) = (each for each in found if each.kind == "stable-orbit")
    assert row.verdict.kind == "bistable" and point.intervals[0] in row.intervals
    assert any(low > 0.4 for low, _ in row.intervals)
