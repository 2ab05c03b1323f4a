"""`sweep`, against the known bifurcations of the logistic map and against simulation."""

import csv
import json
import math
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from fractions import Fraction
from functools import cache
from itertools import combinations, pairwise

import numpy as np
import pytest

import exactconley as ec
from exactconley.cli import main
from exactconley.cli import sweep as command
from exactconley.tables.pieces import Family
from exactconley.tables.regions import size

LOGISTIC, BOX = "r*x*(1 - x)", [(0, 1)]
DELAYED, QUICK = "r*x*(1 - y), x", {"proofs": 1, "cells": 32}


@cache
def logistic():
    return ec.sweep(LOGISTIC, BOX, {"r": (2.5, 4)}, proofs=100)


@cache
def cusp():
    """Two stable fixed points exactly where a > 1 and |b| is under the fold."""
    return ec.sweep(
        "a*tanh(x) + b", [(-4, 4)], {"b": (-1, 1), "a": (0.5, 2.5)}, proofs=60, cells=128
    )


def assert_tiles(table):
    assert sum(size(row.ranges) for row in table) == size(table.ranges)
    for row in table:
        assert all(
            w.lo <= p.lo < p.hi <= w.hi for p, w in zip(row.ranges, table.ranges, strict=True)
        )
    for one, other in combinations(table, 2):
        assert any(
            p.hi <= q.lo or q.hi <= p.lo for p, q in zip(one.ranges, other.ranges, strict=True)
        )


def test_the_logistic_map_has_its_known_bifurcations():
    table = logistic()
    assert_tiles(table)
    known = {
        "a stable fixed point": (1, 3),
        "a stable cycle of period 2": (3, 1 + math.sqrt(6)),
        "chaotic orbits": (3.5699, 4),
    }
    for words, (first, last) in known.items():
        ends = [end for row in table if str(row.verdict) == words for end in row.parameters["r"]]
        assert first <= min(ends) and max(ends) <= last
        assert max(ends) - min(ends) > 0.7 * (last - max(first, 2.5))
    (at_three,) = (row for row in table if row.parameters["r"][0] < 3 <= row.parameters["r"][1])
    assert at_three.verdict.to_dict() == {"kind": "undecided", "period": None, "proved": False}
    for one, other in pairwise(table):
        assert (one.verdict, one.morse_graph) != (other.verdict, other.morse_graph)


def test_the_drawn_paths_are_orbits_of_the_stated_period():
    rows = [row for row in logistic() if row.proofs[0].paths]
    assert {1, 2, 4, 8} <= {row.verdict.period or 1 for row in rows}
    for row in rows:
        r, first = row.proofs[0].paths[0].T
        x = first
        for _ in range(row.verdict.period or 1):
            x = r * x * (1 - x)
        assert np.allclose(x, first, rtol=0, atol=1e-9)


@pytest.mark.parametrize(
    ("formula", "box", "parameters", "period"),
    [
        (LOGISTIC, BOX, {"r": (3.1, 3.3)}, 2),
        ("1 - a*x*x + y, b*x", [(-2, 2), (-1, 1)], {"b": (0.29, 0.3), "a": (0.6, 0.61)}, 2),
        (lambda x, r: r * np.tanh(x) * np.float32(1 / 3), [(-2, 2)], {"r": (1, 2)}, None),
    ],
)
def test_a_rows_certificates_cover_it_and_verify(formula, box, parameters, period):
    (row,) = table = ec.sweep(formula, box, parameters, proofs=1, cells=32)
    whole, *slices = row.certificates()
    ec.verify(whole.to_dict())
    boxes = set()
    for certificate in slices:
        ec.verify(document := certificate.to_dict())
        assert (certificate.verdict.proved, certificate.verdict.period) == (True, period)
        boxes.add(tuple(tuple(map(Fraction, document["parameters"][name])) for name in parameters))
    assert sum(math.prod(hi - lo for lo, hi in each) for each in boxes) == size(table.ranges)
    assert row.verdict.proved and row.verdict.period == period


@pytest.mark.parametrize("ends", [(2.9, 3.00001), (2.99999, 3.1), (3.4, 3.4495), (3.8284, 3.835)])
def test_no_stable_orbit_is_claimed_past_its_bifurcation(ends):
    (row,) = ec.sweep(LOGISTIC, BOX, {"r": ends}, proofs=1)
    assert "stable" not in str(row.verdict)


def test_a_chaotic_rows_certificate_verifies():
    certificate = next(logistic()[-1].certificates())
    assert certificate.verdict.kind == "chaotic"
    ec.verify(certificate.to_dict())


def test_two_parameters_show_the_cusp():
    table = cusp()
    assert_tiles(table)
    assert {"steady", "bistable"} <= {row.verdict.kind for row in table}
    for row in table:
        if row.verdict.kind == "bistable":
            a, b = row.parameters["a"][0], max(map(abs, row.parameters["b"]))
            assert b < math.sqrt(a * (a - 1)) - math.acosh(math.sqrt(a))
    axes = table.plot().axes[0]
    assert (axes.get_xlabel(), axes.get_xlim(), axes.get_ylim()) == ("b", (-1, 1), (0.5, 2.5))


def test_the_diagram_names_its_bands():
    (legend,) = logistic().plot().legends
    assert {"steady", "period 2", "chaotic", "undecided"} <= {t.get_text() for t in legend.texts}


def test_an_executor_and_a_function_give_the_same_rows():
    options = {"parameters": {"r": (2.9, 3.3), "k": 1}, "proofs": 8}
    alone = ec.sweep("r*x*(k - x)", BOX, **options)
    with ProcessPoolExecutor(2) as pool:
        shared = ec.sweep(lambda x, r, k: r * x * (k - x), BOX, **options, executor=pool)
    assert shared.to_dict() == alone.to_dict()


def test_where_the_map_is_undefined_the_rows_say_so():
    table = ec.sweep("x*sqrt(r)/2", [(-1, 1)], {"r": (-1, 1)}, proofs=4, cells=16)
    assert_tiles(table)
    assert "root of a negative number" in str(table[0].verdict) and not table[0].verdict.proved
    assert not list(table[0].certificates()) and table[-1].verdict.kind == "steady"


@pytest.mark.parametrize(
    ("formula", "parameters", "message"),
    [
        (LOGISTIC, {"r": 3}, "0 have a range"),
        (LOGISTIC, {"r": (3, "3.0000000001")}, "in nine digits"),
        (LOGISTIC, {"r": (2, 3), "k": (0, 1)}, "k: f does not use it"),
        (LOGISTIC, {"r": (0, "1e400")}, "beyond floats"),
        (LOGISTIC, {"r": (0, "1e-400")}, "beyond floats"),
        ("a*x + b*c", dict.fromkeys("abc", (0, 1)), "3 have a range"),
        ("r*x % 1", {"r": (2, 3)}, "may jump"),
    ],
)
def test_refusals(formula, parameters, message):
    with pytest.raises(ec.InputError, match=message):
        ec.sweep(formula, BOX, parameters, proofs=2)


def test_an_interrupted_command_writes_its_finished_rows(tmp_path, monkeypatch, capsys):
    prove, calls = Family.proof, []

    def proof(family, job):
        calls.append(job)
        if len(calls) > 3:
            raise KeyboardInterrupt
        return prove(family, job)

    monkeypatch.setattr(Family, "proof", proof)
    monkeypatch.setattr(command, "all_cores", nullcontext)
    path = tmp_path / "rows.csv"
    words = ["sweep", LOGISTIC, "--box", "0:1", "--parameter", "r=2.5:4", "--json", "-o", str(path)]
    assert main(words) == 130
    first, *_, last = json.loads(capsys.readouterr().out)["rows"]
    assert first["verdict"]["kind"] == "steady" and first["parameters"]["r"][0] == "2.5"
    assert (last["meaning"], last["parameters"]["r"][1]) == ("not tried", "4")
    assert next(csv.DictReader(path.read_text().splitlines()))["verdict"] == "steady"


def test_a_delay_map_is_simulated_with_the_old_x():
    """Past r = 2 the fixed point repels, and orbits go round it."""
    (dots, _) = ec.sweep(DELAYED, [(0, 1)] * 2, {"r": (2.1, 2.2)}, **QUICK).plot().axes[0].lines
    assert np.nanmin(dots.get_ydata()) < 0.15 and np.nanmax(dots.get_ydata()) > 0.85


@pytest.mark.parametrize(
    ("formula", "box", "ends", "cells"),
    [
        ("r*x - x^3", [(-2, 2)], (1.2, 1.5), 2),  # Two stable points in one Morse set.
        ("r*x - x^3", [(-2, 2)], (2.839, 2.84), 32),
        ("max(r*x*(1 - x), -0.5)", [(-1, 1)], (3.7, 3.71), 256),  # One is chaotic.
    ],
)
def test_each_slice_of_a_bistable_row_has_a_bistable_certificate(formula, box, ends, cells):
    (row,) = ec.sweep(formula, box, {"r": ends}, proofs=1, cells=cells)
    _, *slices = row.certificates()
    assert {row.verdict.kind, *(each.verdict.kind for each in slices)} == {"bistable"}
    documents = [each.to_dict() for each in slices]
    cuts = [tuple(map(Fraction, each["parameters"]["r"])) for each in documents]
    assert (cuts[0][0], cuts[-1][1]) == row.parameters["r"]
    assert all(one[1] == other[0] for one, other in pairwise(cuts))
    assert ec.read_certificate(documents[0]).verdict.kind == "bistable"


def test_the_command_writes_certificates_but_never_over_old_ones(tmp_path, capsys):
    words = ["sweep", LOGISTIC, "--box", "0:1", "--parameter", "r=3.1:3.2", "--proofs", "1"]
    words += ["--certificates", str(folder := tmp_path / "proofs")]
    assert main(words) == 0
    periods = [ec.read_certificate(path).verdict.period for path in folder.glob("row1-*.json")]
    assert periods.count(2) == 16
    assert main(words) == 2 and "new folder" in capsys.readouterr().err
