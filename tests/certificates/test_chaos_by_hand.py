"""Witnesses of chaos for piecewise linear maps, on both sides of each condition of the theorems."""

from decimal import Decimal
from fractions import Fraction
from itertools import combinations, product
from types import SimpleNamespace

import numpy as np
import pytest
from flint import fmpq

import exactconley as ec
from exactconley import limits
from exactconley.checker.boxes.boxes import read_boxes
from exactconley.checker.boxes.chaos import _neighbours, prove_chaos
from exactconley.checker.cubical.formula import Formula
from exactconley.checker.cubical.grid import Grid
from exactconley.dynamics.boxes.boxes import Boxes
from exactconley.dynamics.boxes.maps import Map
from exactconley.dynamics.chaos.chains import Chains
from exactconley.dynamics.chaos.finding import Chaos
from exactconley.dynamics.chaos.line import Enclosed
from exactconley.errors import InputError, VerificationError
from exactconley.exact.formula import read_formula, read_parameters

TENT = "2 - 4*abs(x), y/4"
# A box is its centre and its half sides. The tent stretches LEFT and RIGHT across BASE.
BASE, LEFT, RIGHT = (0, 0, 1, 1), (-0.5, 0, 0.3, 1.1), (0.5, 0, 0.3, 1.1)
TALL = 0, 0, 1, 3
HALVES = [(-0.5, 0, 0.4, 1), (0.5, 0, 0.4, 1)]
TWO = [(0, [LEFT], 0), (0, [RIGHT], 0)]
THREE = [(0, [LEFT, LEFT], 0), (0, [RIGHT], 0), (0, [LEFT, RIGHT], 0)]
# Each half has two chains with one first box, so only their targets part them.
FORKS = [(s, [(x, 0, 0.3, 1.1)], t) for s, x in enumerate((-0.5, 0.5)) for t in (0, 1)]
QUARTERS = [(0, [(x, y, 0.3, 0.3)], 0) for x, y in product((-0.4, 0.4), repeat=2)]


def boxes(rows, u):
    rows = np.array(rows, float)
    return Boxes(rows[:, :2], rows[:, 2:, None] * np.eye(2), np.zeros((len(rows), 2, 0)), u)


def judged(chains, *, f=TENT, bases=(BASE,), entropy="0.693", vector=None, u=1, box=(-2, 2)):
    """Whether the producer accepts the witness, and the checker's objection to it."""
    sources, walks, targets = map(list, zip(*chains, strict=True))
    steps, vector = list(map(len, walks)), vector or [1000] * len(bases)
    parts = boxes(bases, u), boxes([each for walk in walks for each in walk], u)
    region = [(Fraction(-2), Fraction(2)), tuple(map(Fraction, box))]
    written = Chains(*parts, *map(np.array, (sources, targets, steps))).witness(
        Map(read_formula(f, "f", "xy", 2)), region, Decimal(entropy), np.array(vector)
    )
    claim = {"entropy": entropy, "stretched": u, "vector": vector, "steps": steps}
    claim |= {"sources": sources, "targets": targets}
    claim |= {"bases": parts[0].packed(), "boxes": parts[1].packed()}
    assert written in (None, claim)
    grid = Grid([tuple(fmpq(*end.as_integer_ratio()) for end in side) for side in region], 1)
    try:
        prove_chaos(Formula(f, grid), claim)
    except VerificationError as error:
        return bool(written), str(error)
    return bool(written), ""


@pytest.mark.parametrize(
    ("chains", "options"),
    [
        (TWO, {}),
        (THREE, {}),
        (FORKS, {"bases": HALVES}),
        (QUARTERS, {"f": "2 - 5*abs(x), 2 - 5*abs(y)", "u": 2, "entropy": "1.386"}),
        ([*TWO, (1, [LEFT], 0)], {"bases": [BASE] * 2, "vector": [1000, 500]}),
        ([*TWO, (1, [LEFT], 1)], {"bases": [BASE] * 2, "vector": [1000, 0]}),
    ],
)
def test_true_chains_are_accepted(chains, options):
    assert judged(chains, **options) == (True, "")


@pytest.mark.parametrize(
    ("chains", "options", "message"),
    [
        (TWO, {"entropy": "0.6931472"}, "vector"),
        (THREE, {"entropy": "0.6932"}, "vector"),
        (TWO, {"vector": [0]}, "vector"),
        ([(0, [LEFT], 0), (1, [RIGHT], 0)], {"bases": [BASE] * 2, "vector": [9, 1]}, "vector"),
        ([(0, [LEFT], 1), (0, [RIGHT], 1)], {"bases": [BASE] * 2, "vector": [1, 9]}, "vector"),
        ([*TWO, (1, [LEFT], 0)], {"bases": [BASE] * 2, "vector": [1000, -1]}, "vector"),
        # One chain is the start of another.
        ([*TWO, (0, [LEFT, RIGHT], 0)], {}, "may meet"),
        ([(0, [RIGHT, LEFT], 0), *TWO], {}, "may meet"),
        # Two bases overlap, so they do not part the chains that end in them.
        ([(s, [LEFT], t) for s in (0, 1) for t in (0, 1)], {"bases": [BASE] * 2}, "may meet"),
        ([*TWO, (0, [LEFT], 1)], {"bases": [BASE, (0.6, 0, 0.4, 1)], "vector": [999, 0]}, "meet"),
        # The two that meet are not next to each other, in the list or along the base.
        ([*THREE, (0, [(-0.5, 0, 0.29, 1.1), LEFT], 0)], {}, "may meet"),
        ([*TWO, (0, [(0.52, 0, 0.3, 1.1)], 0)], {}, "may meet"),
        ([(0, [(-0.5, 0, 0.3, 1.1)], 0), (0, [(0.3, 0, 0.55, 1.1)], 0)], {}, "arc"),  # The kink.
        ([(0, [LEFT], 0), (0, [(0.5, 0, 0.25, 1.1)], 0)], {}, "arc"),
        ([(0, [LEFT], 0), (0, [RIGHT, (0.5, 0, 0.2, 1.1)], 0)], {"entropy": "0.4"}, "box 1"),
        ([(0, [LEFT], 0), (0, [(0.5, 0, 0.3, 1)], 0)], {}, "across"),
        (TWO, {"bases": [(0, 0, 0.79, 1)]}, "across"),
        (TWO, {"f": f"{TENT} + 1e-9/(x - 0.6)"}, "arc"),
        (TWO, {"box": (-2, 1.09)}, "region"),
        (TWO, {"box": (-1.09, 2)}, "region"),
        ([*TWO, (2, [LEFT], 1)], {"bases": [BASE, TALL, BASE], "vector": [1000, 0, 0]}, "region"),
        ([*TWO, (1, [LEFT], 0)], {"bases": [BASE, (0, 0, 3, 1)], "vector": [1000, 1]}, "region"),
    ],
)
def test_false_chains_are_rejected(chains, options, message):
    accepted, objection = judged(chains, **options)
    assert not accepted and message in objection


@pytest.mark.parametrize(
    ("chains", "options", "message"),
    [
        (TWO, {"entropy": "0"}, "positive"),
        ([*TWO, (0, [], 0)], {}, "steps"),
        ([*TWO, (1, [LEFT], 0)], {}, "position"),
        ([*TWO, (0, [LEFT], -1)], {}, "position"),
    ],
)
def test_chains_out_of_the_format_are_refused(chains, options, message, monkeypatch):
    monkeypatch.setattr(Chains, "witness", lambda *_: None)
    assert message in judged(chains, **options)[1]


def test_the_checker_compares_just_the_chains_whose_first_boxes_may_meet():
    f, random = Formula(TENT, Grid([(fmpq(-2), fmpq(2))] * 2, 1)), np.random.default_rng(0)
    rows = [(x / 16, 0, half / 16, 1) for x, half in random.integers((-12, 1), (12, 5), (30, 2))]
    base, *firsts = read_boxes(boxes([BASE, *rows], 1).packed(), "", f, 1, 31)
    found = _neighbours(base, [[first, k] for k, first in enumerate(firsts)])
    pairs = combinations(enumerate(rows), 2)
    meet = [[i, j] for (i, a), (j, b) in pairs if abs(a[0] - b[0]) <= a[2] + b[2]]
    assert sorted(sorted([a[1], b[1]]) for a, b in found) == meet


def test_chains_that_need_too_many_comparisons_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "BOX_COMPARISONS", 2)
    assert judged(THREE) == (True, "")
    monkeypatch.setattr(limits, "BOX_COMPARISONS", 1)
    assert judged(THREE) == (False, "chaos: the comparisons of its chains are past their limit")


@pytest.mark.parametrize(
    ("f", "box", "key"),
    [("1 - 6*x**2 + y, -x", [(-1, 1)] * 2, "boxes"), ("0.9*sin(99*x)", [(-1, 1)], "runs")],
)
def test_the_search_keeps_within_the_work_that_the_checker_allows(f, box, key, monkeypatch):
    larger = ec.prove(f, box, cells=16, effort=0.4 if key == "boxes" else 2).to_dict()
    monkeypatch.setattr(limits, "CHAOS_WORK", 2**14 if key == "boxes" else 2**11)
    with pytest.raises(InputError, match=rf"chaos\.{key}: their number is past the limit"):
        ec.verify(larger)
    smaller = ec.prove(f, box, cells=16)
    assert smaller.chaos
    ec.verify(smaller)


def test_a_wide_parameter_counts_as_a_variable_in_the_limit_on_work(monkeypatch):
    monkeypatch.setattr(limits, "CHAOS_WORK", 300)
    f = Formula(TENT, Grid([(fmpq(-2), fmpq(2))] * 2, 1), {"r": [fmpq(0), fmpq(1)]})
    claim = dict.fromkeys(("vector", "boxes", "sources", "targets", "steps"))
    bases = Boxes(np.zeros((11, 2)), np.ones((11, 2, 2)), np.zeros((11, 2, 1)), 1).packed()
    with pytest.raises(InputError, match="past the limit of 10"):
        prove_chaos(f, claim | {"entropy": "1", "stretched": 1, "bases": bases})


def covered(formula="1 - 2*abs(x)", **changes):
    f = Formula(formula, Grid([(fmpq(-1), fmpq(1))], 1), {"r": [fmpq(0), fmpq(1)]})
    claim = {"entropy": "0.693", "runs": [["-1", "0"], ["0", "1"]], "covers": [[0, 2]] * 2}
    prove_chaos(f, claim | {"vector": [1, 1]} | changes)


def test_runs_may_touch_each_other_the_box_and_the_ends_of_their_images():
    covered()
    covered(
        runs=[["-1", "0"], ["0", "1"], ["0", "1"]],
        covers=[[0, 2], [0, 2], [0, 0]],
        vector=[1, 1, 0],
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"runs": [["-1", "1e-30"], ["0", "1"]]}, "overlap"),
        ({"runs": [["-1", "0"], ["0", "1.1"]]}, "within the box"),
        ({"formula": "1 - 2*abs(x) + r/1024"}, "does not cover"),
        ({"formula": "1 - 2*abs(x) - r/1024"}, "does not cover"),
        ({"formula": "1 - 2*abs(x) + 0/x"}, "does not cover"),
        ({"entropy": "0.6931472"}, "so large"),
        ({"covers": [[0, 2], [1, 2]]}, "so large"),
        ({"covers": [[1, 2], [0, 2]]}, "so large"),
        ({"covers": [[-2, 2], [0, 2]]}, "not a range"),
        ({"vector": [0, 0]}, "not all zero"),
        ({"vector": [2, -1]}, "none negative"),
    ],
)
def test_runs_that_just_fail_are_rejected(changes, message):
    with pytest.raises(VerificationError, match=message):
        covered(**changes)


@pytest.mark.parametrize("fault", ["1e-30/(x - 0.3)", "1e-30*floor(x + 0.7)"])
def test_coverings_prove_nothing_across_a_pole_or_a_jump(fault):
    document = ec.prove("1 - 6*x**2", [(-1, 1)], cells=2).to_dict()
    assert document["chaos"]
    document["formula"] += f" + {fault}"
    with pytest.raises(VerificationError, match="continu"):
        ec.verify(document)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_run_covers_only_what_it_does_for_every_parameter(sign):
    given = read_parameters({"r": ("1/3", "2/3")}, "x")
    formula = read_formula(f"r + {sign}*x", "f", "x", 1, parameters=given)
    whole = 10**12  # The point at 1.
    low, high = Enclosed(formula, Fraction(0), Fraction(1)).image((0, whole))
    assert (low, high) == (666666666667 + min(sign, 0) * whole, 333333333333 + max(sign, 0) * whole)


@pytest.mark.parametrize("k", [1, 2, 3, 4])
def test_a_steep_map_does_not_magnify_the_rounding_of_a_point_into_a_covering(k):
    line = Enclosed(read_formula("(x - 0.125)*2**30", "f", "x", 1), Fraction(0), Fraction(1))
    low, high = line.image((125 * 10**9 + k,) * 2)
    assert high < k * 2**30 < low


def test_runs_stay_in_an_interval_whose_ends_are_no_decimals():
    formula, end = read_formula("0.5*sin(40*x)", "f", "x", 1), Fraction(1, 7)
    runs = Enclosed(formula, -end, end).witness(np.arange(-9.5, 10) * np.pi / 40, 10)["runs"]
    assert all(-end <= Fraction(lo) < Fraction(hi) <= end for lo, hi in runs)


def test_the_ends_of_an_image_leave_room_and_an_undefined_end_covers_nothing():
    line = Enclosed(read_formula("abs(x)", "f", "x", 1), Fraction(0), Fraction(1))
    low, high = line.image((0, 10**12))
    assert low > 0 and high < 10**12
    for text in ("x + 0/x", "sqrt(x - 0.01)"):
        line = Enclosed(read_formula(text, "f", "x", 1), Fraction(0), Fraction(1))
        low, high = line.image((0, 10**11))
        assert low > high


@pytest.mark.parametrize(
    ("runs", "tile"),
    [([(1, 2)], 0), ([(3, 4), (7, 8)], 1), ([(2, 3), (4, 5)], None), ([(0, 1), (5, 6)], None)],
)
def test_chaos_is_put_in_a_morse_set_only_if_no_other_can_hold_it(runs, tile):
    sets = [SimpleNamespace(position=k, bounds=[ends]) for k, ends in enumerate([(1, 2), (4, 5)])]
    witness = {"entropy": "0.5", "runs": [list(map(str, run)) for run in runs]}
    chaos = Chaos.stated(witness, sets, 0)
    (((lo, hi),),) = chaos.region
    assert chaos.tile == tile and lo <= runs[0][0] and runs[-1][1] <= hi


def test_a_base_meets_a_morse_set_only_if_it_does_along_every_axis():
    grid, corners = SimpleNamespace(dimension=2), [(0, 0), (0, 3), (3, 0)]
    bounds = [[(x, x + 1), (y, y + 1)] for x, y in corners]
    sets = [SimpleNamespace(position=k, bounds=b, grid=grid) for k, b in enumerate(bounds)]
    witness = {"entropy": "0.5", "stretched": 1, "bases": boxes([(0, 2.5, 1, 1)], 1).packed()}
    assert Chaos.stated(witness, sets, 0).tile == 1
