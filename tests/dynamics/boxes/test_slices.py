"""The proof on many slices at once, against the closed forms of the logistic map's orbits."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from exactconley.dynamics.boxes.boxes import Boxes
from exactconley.dynamics.boxes.maps import Map
from exactconley.dynamics.boxes.slices import Slices
from exactconley.exact.formula import read_formula, read_parameters

UNIT, PARTS = ((Fraction(0), Fraction(1)),), 16


def sliced(text, parts, **ranges):
    formula = read_formula(text, "f", "x", 1, parameters=read_parameters(ranges, "x"))
    return Slices(Map(formula), parts)


def fixed_point(r):
    return [1 - 1 / r]


def two_cycle(r):
    return [(r + 1 + sign * np.sqrt((r - 3) * (r + 1))) / (2 * r) for sign in (1, -1)]


def along(orbit, lo, hi, radii):
    """The logistic map's slices, and boxes that drift along the chords of an orbit's path."""
    cuts = np.linspace(lo, hi, PARTS + 1)
    first, last = np.concatenate(orbit(cuts[:-1])), np.concatenate(orbit(cuts[1:]))
    frame, drift = np.repeat(radii, PARTS)[:, None, None], (last - first)[:, None, None] / 2
    boxes = Boxes((first + last)[:, None] / 2, frame, drift, 0)
    return sliced("r*x*(1 - x)", [PARTS], r=(lo, hi)), boxes


def test_each_slices_enclosures_hold_its_own_map():
    slices = sliced("a*x*x + b*b*x", [4, 2], a=(1, 2), b=(-3, 1))
    random, n = np.random.default_rng(0), 3 * len(slices)
    sizes = random.uniform(1e-3, 2e-3, n)
    centre, drift = random.uniform(1, 2, n), random.normal(0, 1e-3, (n, 2))
    boxes = Boxes(centre[:, None], sizes[:, None, None], drift[:, None], 0)
    offset, slope = slices.local(boxes)
    for i in range(n):
        ends = np.array([p[1:] for p in slices.parameters(i % len(slices))], float)
        j = (i + len(slices)) % n
        for s in (-1, -1), (-1, 1), (1, -1), (1, 1):
            (a, b), x = ends.mean(1) + np.ptp(ends, axis=1) / 2 * s, centre[i] + drift[i] @ s
            missed = a * x * x + b * b * x - centre[j] - drift[j] @ s
            assert offset.lo[i] <= missed / sizes[j] <= offset.hi[i]
            assert slope.lo[i] <= (2 * a * x + b * b) * sizes[i] / sizes[j] <= slope.hi[i]


@pytest.mark.parametrize(
    ("orbit", "lo", "hi", "radii"),
    [(fixed_point, 2, 2.5, [2e-3]), (two_cycle, 3.2, 3.25, [3e-4, 8e-4])],
)
def test_the_points_hold_the_orbit_for_every_value(orbit, lo, hi, radii):
    slices, boxes = along(orbit, lo, hi, radii)
    found = slices.proved(boxes, UNIT)
    assert found.period == len(radii)
    for ((least, most),), x in zip(found.points, orbit(np.linspace(lo, hi, 99)), strict=True):
        assert least <= x.min() and x.max() <= most


@pytest.mark.parametrize("k", [0, 7, PARTS - 1])
def test_one_slice_whose_box_misses_its_orbit_spoils_the_proof(k):
    slices, boxes = along(fixed_point, 2, 2.01, [1e-3])
    for shift, proved in (0.5e-3, True), (1.001e-3, False):
        centre = boxes.centre + shift * np.eye(PARTS)[k, :, None]
        assert bool(slices.proved(replace(boxes, centre=centre), UNIT)) == proved


def test_a_fixed_point_is_not_a_cycle():
    slices, boxes = along(lambda r: fixed_point(r) * 2, 2, 2.5, [2e-3] * 2)
    assert slices.proved(boxes, UNIT) is None


def test_an_orbit_that_leaves_the_box_in_the_last_slice_is_not_in_it():
    slices, boxes = along(fixed_point, 2, 2.5, [2e-3])
    assert slices.proved(boxes, ((Fraction(0), Fraction("0.5999")),)) is None
