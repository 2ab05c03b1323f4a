"""The checker's slopes and arcs, against difference quotients and maps that are known by hand."""

import base64
import random
import struct

import mpmath
import pytest
from flint import arb, fmpq

from exactconley.checker.boxes.arcs import holds, norm
from exactconley.checker.boxes.boxes import PRECISION, apart, lies_in, moving, read_boxes, seen_from
from exactconley.checker.boxes.slopes import slopes
from exactconley.checker.cubical.formula import Formula
from exactconley.checker.cubical.grid import Grid
from exactconley.checker.reading import MalformedError
from exactconley.precision import working_precision


@pytest.fixture(autouse=True)
def _precision():
    with working_precision(PRECISION):
        yield


def formula(text, d=2, **parameters):
    ranges = {name: [fmpq(end) for end in ends] for name, ends in parameters.items()}
    return Formula(text, Grid([(fmpq(-4), fmpq(4))] * d, 1), ranges)


def box(f, u, *numbers):
    text = base64.b64encode(struct.pack(f"<{len(numbers)}d", *numbers)).decode()
    return read_boxes(text, "boxes", f, u, 2)[0]


@pytest.mark.parametrize(
    "text",
    [
        "x*y - x**2 + y**5",
        "-x/(3 + y) + exp(x*y)",
        "log(3 + x)*sqrt(3 - y)",
        "sin(3*x)*cos(2*y) + tanh(x - y)",
        "(3 + x)**(y) + (3 + y)**(0.3)",
        "abs(x - y) + 3*min(x, y*y) - max(2*x, y)",
    ],
)
def test_slopes_hold_every_difference_quotient(text):
    f, rng = formula(f"{text}, x"), random.Random(0)
    names = {name: getattr(mpmath, name) for name in ("exp", "log", "sqrt", "sin", "cos", "tanh")}
    for _ in range(60):
        x, y, dx, dy = (rng.randrange(-256, 256) / 256 for _ in range(4))
        r = rng.choice([1, 1 / 8, 2**-20])
        cell = [(arb(x - r), arb(x + r)), (arb(y - r), arb(y + r))]
        lo, hi = slopes(f, cell, [{0: (arb(dx), arb(dx)), 1: (arb(dy), arb(dy))}])[0][0]
        with mpmath.workdps(40):
            s, t = (mpmath.mpf(r * rng.uniform(-1, 1)) for _ in range(2))
            ends = [eval(text, {"x": x + k * dx, "y": y + k * dy, **names}) for k in (s, t)]
            quotient = float((ends[0] - ends[1]) / (s - t))
        assert lo - 1e-12 < quotient < hi + 1e-12
        assert r > 1e-3 or hi - lo < 1e-3


@pytest.mark.parametrize(
    "text", ["sqrt(abs(x))", "abs(x)**(0.5)", "floor(x)", "where(x < 0, 0, 1)"]
)
def test_no_slope_where_it_is_unbounded(text):
    assert slopes(formula(text, 1), [(arb(-1), arb(1))], [{0: (arb(1), arb(1))}]) is None


def test_a_seam_has_the_slopes_of_both_sides():
    tent = formula("where(x < 0, 2*x, -3*x)", 1)
    assert slopes(tent, [(arb(-1), arb(1))], [{0: (arb(1), arb(1))}]) == [[(-3, 2)]]


@pytest.mark.parametrize(
    ("text", "u"),
    [
        ("0.6*x - 0.6*y, 0.6*x + 0.6*y", 0),  # Its rows add up to more than 1.
        ("3*x + 0.1*y*y, 0.5*y + 0.1*x*x", 1),
        ("0.8*x - 0.8*y, 0.8*x + 0.8*y", 2),
    ],
)
def test_a_fixed_point_has_an_arc_for_its_own_number_of_stretched_axes(text, u):
    f = formula(text)
    boxes = [box(f, k, 0, 0, 1, 0, 0, 1) for k in range(3)]
    assert [holds(f, each, each) for each in boxes] == [k == u for k in range(3)]


@pytest.mark.parametrize(
    ("x", "y", "arc"), [(1.99, 0, True), (2.01, 0, False), (0, 0.49, True), (0, 0.51, False)]
)
def test_an_arc_is_sharp_for_a_linear_map(x, y, arc):
    f = formula("3*x, 0.5*y")
    assert holds(f, box(f, 1, 0, 0, 1, 0, 0, 1), box(f, 1, x, y, 1, 0, 0, 1)) == arc


def test_a_centre_must_follow_its_parameter():
    f = formula("x/2 + p", 1, p=(0, 1))  # The fixed point is 2p = 1 + s.
    found = [holds(f, *[box(f, 0, 1, 0.01, drift)] * 2) for drift in (0, 0.9, 1, -1)]
    assert found == [False, False, True, False]


def test_a_singular_frame_has_no_arc():
    f = formula("x/2, y/2")
    flat = box(f, 0, 0, 0, 1, 1, 1, 1)
    assert not holds(f, flat, flat)


def test_the_norm_is_at_least_the_largest_singular_value():
    rng = random.Random(1)
    for _ in range(50):
        width = rng.randint(1, 3)
        rows = [[rng.uniform(-1, 1) for _ in range(width)] for _ in range(rng.randint(1, 3))]
        truth = float(max(mpmath.svd_r(mpmath.matrix(rows), compute_uv=False)))
        assert truth - 1e-12 < norm([list(map(arb, row)) for row in rows]) < 1.4 * truth


def test_where_boxes_lie():
    f = formula("x, y")
    slant = box(f, 1, 0, 0, 1, -0.1, 1, 0.1)
    assert apart(slant, box(f, 1, 0, 0.5, 1, -0.1, 1, 0.1))
    assert not apart(slant, box(f, 1, 0, 0.3, 1, -0.1, 1, 0.1))
    assert lies_in(box(f, 1, 3, 0, 1, 0, 0, 1).hull(), f.grid.box)
    assert not lies_in(box(f, 1, 3, 0, 1, 0.01, 0, 1).hull(), f.grid.box)


@pytest.mark.parametrize("numbers", [(0, 0, 1, 0, 0), (0, float("nan"), 1, 0, 0, 1)])
def test_malformed_boxes_are_refused(numbers):
    with pytest.raises(MalformedError):
        box(formula("x, y"), 1, *numbers)


@pytest.mark.parametrize("excess", range(-1, 7))
def test_each_term_of_the_two_sums_counts(excess):
    # The sums are c + d + q and (1 + 2a + b + p) / n. Each is 0.99 until one term grows.
    terms = enumerate([0.2, 1, 1.56, -4, 0.2, 0.3, 0.49])
    a, b, p, n, c, d, q = (term + 0.05 * (k == excess) for k, term in terms)
    f = formula(f"{n}*x + {a}*x**2 - {b}*y - {p}, -{c}*x - {d}*y - {q}")
    assert holds(f, *[box(f, 1, 0, 0, 1, 0, 0, 1)] * 2) == (excess < 0)


def test_an_output_that_jumps_with_a_parameter_has_no_arc():
    f = formula("x/2, y/2 + floor(p)/100", p=(fmpq(-1, 2), fmpq(1, 2)))
    assert not holds(f, *[box(f, 0, 0, 0, 1, 0, 0, 1, 0, 0)] * 2)
    assert slopes(f, [(arb(0), arb(1))] * 2, [{1: (arb(1), arb(1))}]) is None
    assert slopes(formula("x, floor(y)"), [(arb(0), arb(1))] * 2, [{0: (arb(1), arb(1))}]) is None


@pytest.mark.parametrize("side", [1, -1])
def test_a_centre_may_lag_either_way(side):
    # The offset is 0.3 side + r s, and must stay below 0.5.
    for r, arc in (fmpq(19, 100), True), (fmpq(21, 100), False):
        f = formula(f"x/2 + {0.3 * side} + p", 1, p=(-r, r))
        assert holds(f, *[box(f, 0, 0, 1, 0)] * 2) == arc


@pytest.mark.parametrize("shape", [(1, 2), (3, 1), (2, 2), (3, 3)])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_norm_holds_for_the_largest_matrix_in_the_balls(shape, sign):
    rows = [[arb(sign, 0.5)] * shape[1]] * shape[0]
    assert norm(rows) ** 2 > 2.249 * shape[0] * shape[1]


def test_coordinates_in_another_box_cover_every_corner_and_parameter():
    f = formula("x, y", p=(0, 1))
    near = box(f, 1, 1, 2, 0.5, 0, 0, -0.25, 1, 1)
    far = box(f, 1, 2, 1, 1, -2, 0.5, 0.25, 1.5, 0)
    assert far.hull() == [(-2.5, 6.5), (0.25, 1.75)]
    assert seen_from(near, far) == [(2 - 6 - 1, 2 + 6 + 1), (4 - 3 - 4, 4 + 3 + 4)]


@pytest.mark.parametrize(("lo", "hi"), [(2**30 - 1, 2**30), (-(2**30), 1 - 2**30)])
def test_which_parameters_are_wide(lo, hi):
    assert moving(formula("x", 1, b=(lo, hi), a=(lo - 1, hi + 1))) == ["a"]
