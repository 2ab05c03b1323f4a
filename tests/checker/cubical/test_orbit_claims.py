"""False claims about periodic orbits, and about what else there is, do not pass."""

import json
from functools import cache

import numpy as np
import pytest
from flint import fmpq
from verdicts import GONE, changed, passes, places, verdict

import exactconley as ec
from exactconley.checker.boxes.boxes import read_boxes
from exactconley.checker.boxes.settling import _unsettled
from exactconley.checker.cubical.formula import Formula
from exactconley.checker.cubical.grid import read_grid
from exactconley.dynamics.boxes.boxes import Boxes
from exactconley.dynamics.boxes.orbits import Orbit


@cache
def true(f="3.2*x*(1 - x)", box=((0, 1),), cells=64):
    return json.loads(json.dumps(ec.prove(f, box, cells=cells).to_dict()))


@pytest.mark.parametrize(
    ("path", "value", "outcome"),
    [
        ("formula", "3.2000001*x*(1 - x)", "undecided: orbits[0].boxes"),
        ("orbits.0.period", 1, "refuted: orbits[0].period"),
        ("orbits.0.kind", "repelling-orbit", "refuted: orbits[0].kind"),
        ("orbits.1.kind", "stable-orbit", "refuted: orbits[1].kind"),
        ("orbits.1.stretched", 0, "undecided: orbits[1].boxes"),
        ("orbits.0.points.0.0", ["0.51304451", "0.6"], "undecided: orbits[0].points"),
        ("orbits.0.multipliers.0", ["0.1600001", "0", "1e-8"], "undecided: orbits[0].multipliers"),
        ("orbits.0.multipliers.0", ["0.16", "0.1", "0.09"], "undecided: orbits[0].multipliers"),
        ("orbits.0.outer", GONE, "undecided: limits[0]"),
        ("orbits.0.boxes", "", "malformed: orbits[0].boxes"),
        ("orbits.0.boxes", "AAAA" * 16 * 86, "malformed: orbits[0].boxes: their number"),
        ("orbits.0.outer", "AAAA" * 16, "malformed: orbits[0].outer: their number"),
        ("parameters", {f"p{k}": ["0", "1"] for k in range(101)}, "malformed: parameters"),
        ("limits.0.orbits", [], "undecided: limits[0]"),
        ("limits.0.orbits", [-1], "malformed: limits[0]"),
        ("limits.0.halvings", -1, "malformed: limits[0]"),
        ("limits.0.halvings", 10**9, "malformed: limits[0]"),
        ("limits.0", None, "undecided: complete"),
        ("limits", GONE, "undecided: complete"),
        ("version", 1, "malformed"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_changed_claims(path, value, outcome):
    assert verdict(true()) == "proved"
    assert verdict(changed(true(), path, value)).startswith(outcome)


def test_no_field_takes_nonsense():
    stated = true("x/2", cells=4)
    for path, value in places({key: stated[key] for key in ("orbits", "limits", "complete")}):
        for other in (None, "x", [], {}, 1.5, -1, 10**30) if path else ():
            assert other == value or verdict(changed(stated, path, other)) != "proved", path


def test_an_orbit_counts_once_and_goes_round_once():
    orbits = true()["orbits"]
    assert "the same orbit" in verdict(changed(true(), "orbits", [*orbits, orbits[0]]))
    once = Orbit.from_dict(orbits[0], 0).boxes
    twice = {"boxes": Boxes.joined([once, once]).packed(), "points": orbits[0]["points"] * 2}
    doubled = changed(true(), "orbits.0", orbits[0] | twice | {"period": 4})
    assert "shorter period" in verdict(doubled)


def test_outer_boxes_must_have_arcs_and_hold_their_own_orbit():
    orbits = true()["orbits"]
    outer = Orbit.from_dict(orbits[0], 0).outer
    wide = Boxes(outer.centre, 10 * outer.frame, outer.drift, 0).packed()
    assert "orbits[0].outer" in verdict(changed(true(), "orbits.0.outer", wide))
    assert "orbits[1].outer" in verdict(changed(true(), "orbits.1.outer", orbits[2]["outer"]))


def test_a_window_is_not_complete():
    stated = true("3.835*x*(1 - x)")
    everything = {"orbits": list(range(len(stated["orbits"]))), "halvings": 4}
    claims = {"limits": [everything] * len(stated["morse_sets"]), "complete": True}
    assert verdict(stated | claims).startswith("undecided: limits[")


def test_cells_must_visit_the_boxes_in_turn():
    f = Formula("x/2", read_grid({"box": [["-1", "1"]], "cells": 8}))
    halves = Boxes(np.array([[-0.25], [0.25]]), np.full((2, 1, 1), 0.26), np.zeros((2, 1, 0)), 0)
    whole = Boxes(np.zeros((1, 1)), np.ones((1, 1, 1)), np.zeros((1, 1, 0)), 0)
    for boxes, left in (halves, [(3,), (4,)]), (whole, []):
        cycle = read_boxes(boxes.packed(), "", f, 0, 2)
        assert sorted(_unsettled(f, [(3,), (4,)], 8, [cycle], "")) == left


@pytest.mark.parametrize(
    ("f", "part", "outcome"),
    [
        ("x/2", ["0", "1"], "proved"),
        ("x/2", ["0", "0"], "proved"),
        ("x/2", ["-1", "1"], "a part of the box"),
        ("x/2", ["0", "2"], "a part of the box"),
        ("x/2", ["1", "0"], "it is empty"),
        ("x/2 - 1e-30", ["0", "1"], "may leave it"),
        ("x/2 + 0.5 + 1e-30", ["0", "1"], "may leave it"),
        ("max(x/2, 5*x - 2)", ["0.5", "0.5"], "may miss"),  # It keeps another fixed point.
        ("min(x/2 + 0.5, 5*x - 2)", ["0.5", "0.5"], "may miss"),
        ("3*x + 1e-30", ["0", "1"], "must be stable"),
    ],
)
def test_an_orbit_on_a_side_must_be_kept_in_the_box(f, part, outcome):
    assert outcome in verdict(changed(true(f, cells=8), "orbits.0.kept", [part]))


@pytest.mark.parametrize(
    ("f", "doubt"), [("x/2", False), ("x/2 + 0.1", False), ("x/2 - 1e-30", True)]
)
def test_verify_says_if_an_orbit_may_be_outside_the_box(f, doubt):
    assert ("outside" in str(ec.verified(true(f, cells=8)))) == doubt


def moved(stated, f, **options):
    """The orbits of one certificate, beside the true Morse sets of another map."""
    other = ec.prove(f, stated["box"], cells=4, effort=0, **options).to_dict()
    return other | {"version": 2, "orbits": stated["orbits"]}


@pytest.mark.parametrize(
    ("f", "outcome"),
    [
        ("x/2 + max(0, x - 0.7)/1000", "proved"),
        ("x/2 + max(0, x - 0.7)", "undecided: orbits[0].outer"),
        ("x/2 + 2*min(0, x + 0.3)", "undecided: orbits[0].outer"),
        ("x/2 + 1e-30/(x + 0.3)", "undecided: orbits[0].outer"),
        ("x/2 + 1e-30*floor(x/2 + 0.3)", "undecided: orbits[0].outer"),
        ("x/2 + 1e-30*sqrt(abs(x - 0.5))", "undecided: orbits[0].outer"),
        ("where(x < 0, -x/2, x/2)", "undecided: orbits[0].multipliers"),
    ],
)
def test_a_box_across_a_kink_or_a_pole(f, outcome):
    # The orbit is 0, and its outer box is [-1, 1].
    assert verdict(moved(true("x/2", cells=8), f)).startswith(outcome)


@pytest.mark.parametrize(
    "ends", [("3.2", "3.21"), ("3.19", "3.21"), ("3.2", "3.22"), ("3.19", "3.22"), ("3.2", "3.2")]
)
def test_an_orbit_is_proved_for_its_own_interval_only(ends):
    f = "r*x*(1 - x)"
    stated = ec.prove(f, [(0, 1)], cells=4, parameters={"r": ("3.2", "3.21")}).to_dict()
    assert passes(moved(stated, f, parameters={"r": ends})) == (ends == ("3.2", "3.21"))


def test_a_narrow_parameter_counts_too():
    stated = true("x/2 + 0.1", cells=4)
    for ends in ("0.1", "0.10000000001"), ("0.09999999999", "0.1"):
        assert "no arc" in verdict(moved(stated, "x/2 + r", parameters={"r": ends}))


def test_no_morse_set_and_no_orbit_may_be_left_out():
    stated = true()
    top = len(stated["morse_sets"]) - 1
    assert not passes(changed(stated, f"limits.{top}", GONE))
    assert not passes(changed(changed(stated, f"limits.{top}", GONE), f"morse_sets.{top}", GONE))
    for k, limit in enumerate(stated["limits"]):
        others = sorted(set(range(len(stated["orbits"]))) - set(limit["orbits"]))
        claim = {"orbits": others, "halvings": limit["halvings"] + 2}
        assert passes(changed(stated, f"limits.{k}", claim)) == (not limit["orbits"])


@pytest.mark.parametrize(
    ("first", "second", "passing"),
    [
        # Smith's disc around 0.61 or 0.51 has the radius 0.02.
        ("0.61 0 0.0201", "0.5 0 1e-9", True),
        ("0.61 0 0.0199", "0.5 0 1e-9", False),
        ("0.6 0 1e-9", "0.51 0 0.0199", False),
        ("0.6 0 1e-9", "0.6 0 1e-9", False),
        ("0.6 0 1e-9", "-0.5 0 0.9", False),
    ],
)
def test_each_multiplier_needs_its_disc(first, second, passing):
    stated = true("0.6*x, y/2", ((-1, 1), (-1, 1)), 4)
    discs = [first.split(), second.split()]
    assert passes(changed(stated, "orbits.0.multipliers", discs)) == passing


def test_an_image_on_a_line_meets_both_cells():
    f = Formula("0.3", read_grid({"box": [["0", "0.6"]], "cells": 2}))
    assert sorted(_unsettled(f, [(0,), (1,)], 2, [], "")) == [(0,), (1,)]


def test_a_cell_must_lie_wholly_in_its_box_for_every_parameter():
    grid = read_grid({"box": [["1", "3"], ["-1", "7"]], "cells": 8})
    f = Formula("2.1, 0.5", grid, {"p": [fmpq(0), fmpq(1)]})  # The cell is [2, 2.25] x [0, 1].
    for shift, drift, left in [
        ((0, 0), (0, 0), False),
        *((move, (0, 0), True) for move in [(0.01, 0), (-0.01, 0), (0, 0.04), (0, -0.04)]),
        ((0, 0), (0.01, 0), True),
    ]:
        frame, drifts = np.diag([0.13, 0.52])[None], np.reshape(drift, (1, 2, 1))
        boxes = Boxes(np.add([[2.125, 0.5]], shift), frame, drifts, 1)
        assert (
            bool(_unsettled(f, [(4, 1)], 8, [read_boxes(boxes.packed(), "", f, 1, 2)], "")) == left
        )


def test_a_cell_whose_image_is_unknown_may_go_anywhere():
    # The divisor is 0.01, but its enclosure on a cell holds 0.
    f = Formula("1/(x - x + 0.01), y", read_grid({"box": [["0", "1"]] * 2, "cells": 2}))
    cells = [(0, 0), (0, 1), (1, 0), (1, 1)]
    assert sorted(_unsettled(f, cells, 2, [], "")) == cells


def test_every_step_of_a_path_must_go_to_the_next_box():
    f = Formula("min(0.5, 0.5 - 2*x)", read_grid({"box": [["-1", "1"]], "cells": 2}))
    halves = Boxes(np.array([[-0.5], [0.5]]), np.full((2, 1, 1), 0.51), np.zeros((2, 1, 0)), 0)
    assert len(_unsettled(f, [(0,), (1,)], 2, [read_boxes(halves.packed(), "", f, 0, 2)], "")) == 2


def test_too_many_orbits_or_too_few_outer_boxes():
    assert "past the limit on orbits" in verdict(changed(true(), "orbits", [{}] * 1025))
    one = Orbit.from_dict(true()["orbits"][0], 0).outer[:1].packed()
    assert "a box for each point" in verdict(changed(true(), "orbits.0.outer", one))
