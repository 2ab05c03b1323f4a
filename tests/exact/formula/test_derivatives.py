"""Slopes of formulas, against difference quotients in mpmath."""

import mpmath
import numpy as np
import pytest

from exactconley.dynamics.boxes.maps import Map
from exactconley.exact.formula import read_formula
from exactconley.exact.interval import Interval

NAMES = {name: getattr(mpmath, name) for name in ("exp", "log", "sqrt", "sin", "cos", "tanh", "pi")}
NAMES |= {"floor": mpmath.floor, "where": lambda test, yes, no: yes if test else no}
SMOOTH = [
    "x*y - x/y + 3, x**2 - y**5",
    "exp(-x*y), log(x + y)*sqrt(x)",
    "sin(3*x)*cos(pi*y), tanh(x - y)",
    "x**y + x**1.5, 2**x + floor(y/8)",
    "1, -y",
    "abs(pi), where(x < 9, 1, 2)",
]
CORNERS = [
    "abs(x - y), min(x*x, y) + max(1, x*y)",
    "where(x < 1, 2*x, 3 - x), abs(1 - x*y)",
    "min(x, y)**2, max(x, y)**2",
]


def plane_map(text):
    return Map(read_formula(text, "f", "xy", 2))


def exact(text, point):
    return mpmath.matrix(eval(text, NAMES | dict(zip("xy", point, strict=True))))


@pytest.mark.parametrize("text", SMOOTH + CORNERS)
@pytest.mark.parametrize("size", [0.2, 1e-7])
def test_the_slopes_hold_every_difference_quotient(text, size):
    random = np.random.default_rng(1)
    centres, directions = random.uniform(0.5, 1.5, (30, 2)), random.uniform(-1, 1, (30, 2, 1))
    found = plane_map(text).slopes(Interval(centres - size, centres + size), directions)
    assert np.median(found.hi - found.lo) < 100 * size
    with mpmath.workdps(60):
        for centre, direction, lo, hi in zip(centres, directions, found.lo, found.hi, strict=True):
            a, b = random.uniform(-size, size, 2)
            ends = [exact(text, centre + direction[:, 0] * mpmath.mpf(t)) for t in (a, b)]
            quotient = (ends[0] - ends[1]) / (mpmath.mpf(a) - b)
            assert all(lo[i, 0] - mpmath.mpf(1e-40) <= quotient[i] for i in (0, 1))
            assert all(quotient[i] <= hi[i, 0] + mpmath.mpf(1e-40) for i in (0, 1))


@pytest.mark.parametrize("text", SMOOTH + CORNERS)
def test_floats_agree_with_the_enclosures(text):
    f, x = plane_map(text), np.random.default_rng(2).uniform(0.5, 1.5, (20, 2))
    assert np.allclose(f.step(x), f.images(x).lo)
    frames = np.tile(np.eye(2), (20, 1, 1))
    assert np.allclose(f.jacobian(x), f.slopes(Interval.point(x), frames).lo)


@pytest.mark.parametrize(
    "text",
    ["1/x", "sqrt(x)", "x**0.3", "x**1.5", "log(x)", "floor(x + 0.95)", "where(x < 0.05, 0, 1)"],
)
def test_there_is_no_slope_at_a_pole_a_root_of_zero_or_a_jump(text):
    cells = Interval(np.array([[0.0], [0.5]]), np.array([[0.1], [0.6]]))
    found = Map(read_formula(text, "f", "x")).slopes(cells, np.ones((2, 1, 1)))
    assert np.isfinite(found.hi - found.lo).ravel().tolist() == [False, True]
