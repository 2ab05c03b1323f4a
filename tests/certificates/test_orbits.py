"""The periodic orbits that `prove` finds, against mpmath and closed forms, and `complete`."""

import json
from fractions import Fraction
from functools import cache

import mpmath
import numpy as np
import pytest

import exactconley as ec
from exactconley.dynamics.boxes.maps import Map
from exactconley.dynamics.boxes.orbits import Multiplier
from exactconley.dynamics.cubical.grid import Grid
from exactconley.exact.formula import read_formula, read_parameters
from exactconley.report.orbits import _multipliers
from exactconley.search.continuation import follow

UNIT, PLANE = ((0, 1),), ((-2, 2), (-0.7, 0.7))


@cache
def prove(f, box, **options):
    return ec.prove(f, box, **options)


def logistic(r):
    return f"{r}*x*(1 - x)", UNIT


def henon(a):
    return f"1 - {a}*x**2 + y, 3*x/10", PLANE


def census(result):
    return sorted((each.period, each.stability) for each in result.orbits)


def as_mpf(value):
    return mpmath.mpf(value.numerator) / value.denominator


def holds(disc, value):
    return abs(mpmath.mpc(as_mpf(disc.real), as_mpf(disc.imag)) - value) <= as_mpf(disc.radius)


CASCADE = [(1, "repelling"), (1, "repelling"), (2, "repelling"), (4, "repelling")]
SETTLED = [
    (logistic("28/10"), [*CASCADE[:1], (1, "stable")]),
    (logistic("32/10"), [*CASCADE[:2], (2, "stable")]),
    (logistic("35/10"), [*CASCADE[:3], (4, "stable")]),
    (logistic("356/100"), [*CASCADE, (8, "stable")]),
    (henon("3/10"), [(1, "stable")]),
    (henon("7/10"), [(1, "saddle"), (1, "saddle"), (2, "stable")]),
    (henon(1), [(1, "saddle"), (1, "saddle"), (2, "saddle"), (4, "stable")]),
    (("x/2 - y/2 + z/10, x/2 + y/2, 2*z + x**2", ((-1, 1),) * 3), [(1, "saddle")]),
    (("x - y + x*y/10, x + y", ((-1, 1),) * 2), [(1, "repelling")]),
]


@pytest.mark.parametrize(("given", "expected"), SETTLED)
def test_these_orbits_and_nothing_else(given, expected):
    result = prove(*given)
    assert census(result) == expected and result.complete
    stable = [period for period, stability in expected if stability == "stable"]
    assert [f.period for f in result.findings if f.kind == "stable-orbit"] == stable
    assert "has no chaos" in str(result.verdict) and "proves nothing" not in str(result)


@pytest.mark.parametrize("given", [given for given, _ in SETTLED])
def test_points_and_multipliers_hold_those_of_mpmath(given):
    f, box = given
    names, exact = "xyz"[: len(box)], f.replace("/", "*one/")

    def iterate(point, steps):
        for _ in range(steps):
            image = eval(exact + ",", dict(zip(names, point, strict=True), one=mpmath.mpf(1)))
            point = list(image)
        return point

    with mpmath.workdps(50):
        for orbit in prove(*given).orbits:

            def moved(*point, steps=orbit.period):
                return [a - b for a, b in zip(iterate(point, steps), point, strict=True)]

            start = list(
                mpmath.findroot(moved, [as_mpf(x) for x in orbit.near[0]], solver="mdnewton")
            )
            for steps, point in enumerate(orbit.points):
                for x, (lo, hi) in zip(iterate(start, steps), point, strict=True):
                    assert as_mpf(lo) <= x <= as_mpf(hi) and hi - lo < 1e-10
            slope = mpmath.jacobian(moved, start) + mpmath.eye(len(box))
            for value in mpmath.eig(slope)[0]:
                assert any(holds(disc, value) for disc in orbit.multipliers)
            assert all(disc.radius < 1e-8 for disc in orbit.multipliers)


@pytest.mark.parametrize(("r", "period"), [("3.835", 3), ("3.74", 5), ("3.63", 6), ("3.702", 7)])
def test_a_window_has_its_stable_cycle_and_is_not_complete(r, period):
    result = prove(*logistic(r))
    assert (result.verdict.kind, result.verdict.period) == ("cycle", period)
    assert not result.complete and "Not settled" in str(result)


@pytest.mark.parametrize(
    "given",
    [
        logistic(3),  # A multiplier is -1.
        logistic(3.9),
        ("x", UNIT),
        ("1 - x", UNIT),
        ("0.6*x - 0.8*y, 0.8*x + 0.6*y", PLANE),
    ],
)
def test_no_stable_orbit_is_claimed_where_there_is_none(given):
    result = prove(*given)
    assert "stable" not in dict(map(reversed, census(result))) and not result.complete


def test_where_there_is_no_derivative_the_set_is_not_settled():
    result = prove("sqrt(x)", ((0, 2),))
    assert census(result) == [(1, "stable")] and not result.complete
    assert "Not settled: what else set 2 may hold" in str(result)


@pytest.mark.parametrize("f", ["x/2 + y, y/2", "y, 0", "abs(x)/2, -y/2", "0, 0"])
def test_equal_multipliers_and_corners(f):
    result = prove(f, PLANE)
    assert result.complete and result.verdict.kind == "steady"
    ec.verify(result.to_dict())


def test_two_stable_orbits_in_one_morse_set_are_bistable():
    result = prove("1.01*tanh(x)", ((-1, 1),), cells=2)
    assert len(result.morse_sets) == 1 and result.verdict.kind == "bistable"
    assert [f.attractors for f in result.findings if f.kind == "bistability"] == [2]


@pytest.mark.parametrize(
    "term", ["floor(CUSP)", "sqrt(floor(x/2 + 1/4))", "min(0, CUSP + 1)", "max(0, CUSP - 1)"]
)
def test_a_cusp_that_does_not_reach_the_value_leaves_the_orbit_provable(term):
    result = prove("x/2 + 1/4 + " + term.replace("CUSP", "sqrt(abs(x - 1/2))"), UNIT, cells=16)
    assert result.verdict.kind == "steady"
    ec.verify(result.to_dict())


def test_sets_that_hold_no_orbit():
    result = prove("x + 0.01", UNIT, cells=8)
    assert result.morse_sets and result.complete and "leaves the box" in str(result.verdict)


def test_an_orbit_is_located_for_every_value_of_a_parameter():
    result = ec.prove("r*x*(1 - x)", UNIT, parameters={"r": ("3.2", "3.22")})
    (orbit,) = (each for each in result.orbits if each.period == 2)
    ec.verify(result.to_dict())
    for r in np.linspace(3.2, 3.22, 9):
        points = (r + 1 + np.array([-1, 1]) * np.sqrt((r + 1) * (r - 3))) / (2 * r)
        assert all(lo <= x <= hi for x, (lo, hi) in zip(points, orbit.intervals, strict=True))
        assert holds(orbit.multipliers[0], 4 + 2 * r - r * r)


def test_a_cycle_is_all_there_is_over_an_interval():
    result = ec.prove("r*x*(1 - x)", UNIT, parameters={"r": ("3.5", "3.503")})
    assert census(result) == [*CASCADE[:3], (4, "stable")] and result.complete


def test_no_period_is_claimed_across_a_doubling():
    result = ec.prove("r*x*(1 - x)", UNIT, parameters={"r": ("2.99", "3.0001")})
    assert census(result) == [(1, "repelling")] and not result.complete


def test_the_report_rounds_honestly():
    report = " ".join(str(prove(*logistic("32/10"))).split())
    assert "0 * 2 stable 0.5130445095 0.160000 0.7994554905" in report
    wide = str(ec.prove("x/2 + r", UNIT, parameters={"r": ("0.2", "0.3")}))
    middle, radius = map(Fraction, wide.split(" stable  ")[1].split()[:3:2])
    assert middle - radius <= Fraction("0.4") and Fraction("0.6") <= middle + radius < 0.7


@pytest.mark.parametrize(
    ("f", "shown"),
    [
        ("12345678*x, y/2", ["1.23457e+7", "0.500000"]),  # Not 12345700.
        ("x/2, y/2", ["0.500000", "0.500000"]),
        ("y/2, -x/2", ["0.000000 - 0.500000i", "0.000000 + 0.500000i"]),
    ],
)
def test_a_multiplier_shows_only_its_own_digits(f, shown):
    assert list(_multipliers(prove(f, PLANE, cells=4).orbits[0].multipliers)) == shown


def test_discs_that_meet_are_shown_wide_enough_for_each_to_hold_a_multiplier():
    # These are Smith's discs for z**2, and the first holds no root.
    discs = [("0.1", 0, "0.023"), (1, 0, "2.23")]
    first, _ = _multipliers([Multiplier(*map(Fraction, disc)) for disc in discs])
    middle, radius = map(Fraction, first.split(" +/- "))
    assert abs(middle) <= radius


def test_a_result_opens_whole():
    result = prove(*henon("7/10"))
    opened = ec.read_certificate(json.loads(json.dumps(result.to_dict())))
    assert opened.complete and str(opened) == str(result)
    assert [each.points for each in opened.orbits] == [each.points for each in result.orbits]


def test_without_effort_the_certificate_has_version_1_and_the_same_morse_graph():
    plain, full = (prove(*logistic("32/10"), effort=effort) for effort in (0, 1))
    assert not plain.orbits and not plain.complete and plain.to_dict()["version"] == 1
    assert (full.to_dict() | {"version": 1}).items() > plain.to_dict().items()


@pytest.mark.parametrize("effort", [-1, 1001, "much", float("nan"), None])
def test_effort_is_checked(effort):
    with pytest.raises(ec.InputError, match="effort"):
        ec.prove(*logistic(3), effort=effort)


def test_too_many_intervals_are_refused():
    ranges = {f"p{k}": (0, "1e-5") for k in range(101)}
    with pytest.raises(ec.InputError, match="101 have an interval"):
        ec.prove(" + ".join(["x/2", *ranges]), UNIT, parameters=ranges)


def test_the_figure_marks_each_point():
    lines = prove(*henon("7/10")).plot().axes[0].lines
    marked = sorted((line.get_label(), len(line.get_xdata())) for line in lines)
    assert marked == [("saddle orbit", 1), ("saddle orbit", 1), ("stable orbit", 2)]


@pytest.mark.parametrize(
    ("f", "r"),
    [
        ("x/2 - 1e-300", 0),
        ("x/2 - 1e-30 + 1 - 1", 0),  # Floats do not see the small term.
        ("x/2 + 0.5 + 1e-30", 0),
        ("x/2 + r", ("0.4", "0.55")),
        ("x/2 + r", ("-0.01", "0.1")),
        ("max(0, x/2 - 1e-30) - 1e-40", 0),
    ],
)
def test_an_orbit_beyond_a_side_gives_no_verdict(f, r):
    result = ec.prove(f, UNIT, cells=8, parameters={"r": r})
    assert result.verdict.kind == "undecided" and not result.findings
    assert "no stable orbit that is proved" in str(result) and "just beyond it" in str(result)


@pytest.mark.parametrize(
    ("f", "box", "kind"),
    [
        ("0.8*x*(1 - x)", UNIT, "steady"),
        ("x/2 + r", UNIT, "steady"),
        ("x + x*(1 - x)*(x - 0.4)", UNIT, "bistable"),  # Terms cancel at 1.
        ("2.5*x*(1 - x) - x*y, 1.2*x*y", UNIT * 2, "steady"),
        ("2*y*exp(-y), 0.9*x*exp(-3*y)", ((0, 2),) * 2, "cycle"),  # From one side to the other.
    ],
)
def test_an_orbit_on_a_side_that_the_map_keeps_gives_one(f, box, kind):
    result = ec.prove(f, box, cells=16, parameters={"r": (0, "0.1")})
    assert result.verdict.kind == ec.read_certificate(result.to_dict()).verdict.kind == kind


def test_a_verdict_that_leaves_out_a_stable_orbit_is_about_nearby_starts():
    result = prove("x + x*(1 + 1e-30 - x)*(x - 0.4)", UNIT)
    assert result.complete and "settles at about 0 from nearby starts" in str(result.verdict)


@pytest.mark.parametrize(("top", "followed"), [("0.49999", True), ("0.50001", False)])
def test_a_sweep_follows_no_orbit_out_of_the_box(top, followed):
    f = read_formula("x/2 + r", "f", "x", parameters=read_parameters({"r": ("0.4", top)}, "x"))
    assert bool(follow(Map(f), [np.array([[0.9]])], Grid.of(UNIT, 1), ["r"])) == followed
