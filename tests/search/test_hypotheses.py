"""The conditions that a search states are enough for its findings, and the guide allows them.

The checker decides the first. Here the guide is a known map with a margin on each side, on a
coarse grid, so that ties between a bound and a vertex are common.
"""

import math
from fractions import Fraction
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import plain_spline as plain
import pytest

import exactconley as ec
from exactconley.dynamics.line.claims import Claims
from exactconley.search import stability
from exactconley.search.coverings import Bounds, fixed_points, periods_and_chaos


def bounds_of(y, margin, jumps=(), slopes=None):
    """The bounds y - margin < f < y + margin at x = 0, 1, 2 and so on."""
    x, y = np.arange(len(y), dtype=float), np.array(y, dtype=float)
    centre = ec.Samples.of(x, y)
    guide = SimpleNamespace(
        x=x, margins=lambda t, derivative=0: slopes if derivative else (y - margin, y + margin)
    )
    model = SimpleNamespace(centre=centre, observations=centre, jumps=jumps)
    return centre, guide, Bounds(model, guide, 1)


def covers(conditions, source, target):
    """Whether the conditions put one end of the source below the target, and the other above."""
    below = {c.start for c in conditions if c.upper is not None and c.upper <= target[0]}
    above = {c.start for c in conditions if c.lower is not None and c.lower >= target[1]}
    return any(a in below and b in above for a, b in (source, source[::-1]))


def allowed(conditions, y, margin):
    return all(
        c.derivative == 0
        and c.start == c.stop
        and (c.lower is None or c.lower <= y[int(c.start)] - margin)
        and (c.upper is None or c.upper >= y[int(c.start)] + margin)
        for c in conditions
    )


@pytest.mark.parametrize("margin", [0.5, 1])
def test_coverings_of_random_maps(margin):
    random, periods = np.random.default_rng(0), set()
    for _ in range(60):
        corners = random.integers(-1, 14, random.integers(2, 6))
        y = np.interp(range(13), np.linspace(0, 12, len(corners)), corners).round()
        jumps = ((5, 6),) if random.random() < 0.3 else ()
        centre, _, bounds = bounds_of(y, margin, jumps)
        for claims in (periods_and_chaos(centre, bounds), fixed_points(centre, bounds)):
            assert allowed(claims.conditions, y, margin)
            for finding in claims.consequences:
                parts = finding.intervals
                assert all(a < b and not (jumps and a <= 5 < b) for a, b in parts)
                periods.add(finding.period)
                if finding.kind == "chaos":
                    assert_entropy(finding, claims.conditions)
                else:
                    assert_least_period(parts, claims.conditions)
    assert periods >= {None, 1, 2, 3, 5, 6}


def assert_least_period(parts, conditions):
    if len(parts) == 1:
        ((a, b),) = parts
        sides = {c.start: c for c in conditions if c.start in (c.lower, c.upper)}
        assert (sides[a].lower is None) != (sides[b].lower is None)
        return
    assert all(covers(conditions, *arc) for arc in pairwise(parts + parts[:1]))
    for shift in range(1, len(parts)):
        pairs = zip(parts, parts[shift:] + parts[:shift], strict=True)
        assert any(a[1] <= b[0] or b[1] <= a[0] for a, b in pairs)


def assert_entropy(finding, conditions):
    parts = finding.intervals
    matrix = np.zeros((len(parts),) * 2)
    for row, (first, stop) in enumerate(finding.covers):
        assert all(a[1] <= b[0] for a, b in pairwise(parts[first:stop]))
        assert all(covers(conditions, parts[row], target) for target in parts[first:stop])
        matrix[row, first:stop] = 1
    assert 0 < finding.entropy <= math.log(np.abs(np.linalg.eigvals(matrix)).max()) + 1e-12


def test_a_bound_that_equals_a_vertex_counts():
    centre, _, bounds = bounds_of([-1, 5, 5, 2, -1], 1)
    claims = periods_and_chaos(centre, bounds)
    assert float(claims.entropy) == pytest.approx(math.log(2), abs=1e-3)
    assert bounds_of([1, 1, 1], 1)[2].fixed_runs() == [(0, 2)]
    assert bounds_of([1, 1, 1], 1.01)[2].fixed_runs() == []


def test_no_bound_is_used_beyond_the_samples():
    centre, guide, _ = bounds_of([2] * 5, 0.5)
    model = SimpleNamespace(centre=centre, observations=ec.Samples.of([1, 3], [2, 2]), jumps=())
    bounds = Bounds(model, guide, 1)
    assert bounds.floor.tolist() == [-1, 1, 1, 1, -1] and bounds.ceiling.tolist() == [5, 3, 3, 3, 5]
    assert bounds.apart(1, 2) and not bounds.apart(1, 1)


def test_period_2_is_found_inside_one_lap():
    centre, _, bounds = bounds_of([9, 7.5, 5.5, 4.5, 4, 3.5, 2.5, 0.5, -1], 0.1)
    assert [each.period for each in periods_and_chaos(centre, bounds).consequences] == [2]


def test_a_stable_orbit_needs_small_slopes_up_to_its_ends(monkeypatch):
    padded = SimpleNamespace(attractors=lambda _: [((0, 2),)])
    monkeypatch.setattr(stability, "PaddedMap", lambda *_: padded)
    for high, count in (([0.5, 0.5, 0.5], 1), ([0.5, 0.5, 1.5], 0), ([1.5, 0.5, 0.5], 0)):
        centre, guide, _ = bounds_of([1, 1, 1], 0.1, slopes=(np.zeros(3), np.array(high)))
        assert len(list(stability.stable_orbits(centre, guide, 1, ()))) == count


def test_turns_are_the_best_bounds_of_each_lap():
    assert bounds_of([0, 1, 9, 8, 8.5, 2, 1, 7], 1)[2].turns() == [0, 2, 6, 7]
    assert bounds_of([9, 8, 0, 1, 0.5, 7, 3], 1)[2].turns() == [0, 2, 5, 6]
    assert bounds_of([0, 4, 8, 0, 4, 8], 1, ((2, 3),))[2].turns() == [0, 2, 3, 5]


@pytest.mark.parametrize(
    ("y", "low", "high", "expected"),
    [
        ([-3, 1, 5], [2, 2, 1.1], [3, 3, 3], (1, None)),
        ([-3, 1, 5], [2, 2, 1], [3, 3, 3], None),
        ([-3, 1, 5], [0.9, 2, 2], [3, 3, 3], None),
        ([5, 1, -3], [-3, -3, -3], [-2, -2, -1.1], (None, -1)),
        ([5, 1, -3], [-3, -3, -3], [-2, -2, -1], None),
        ([5, 1, -3], [-3, -3, -3], [-0.9, -2, -2], None),
    ],
)
def test_a_fixed_point_repels_only_if_every_slope_is_past_1(y, low, high, expected):
    centre, guide, bounds = bounds_of(y, 1, slopes=(np.array(low), np.array(high)))
    found = list(stability.repelling_fixed_points(centre, guide, 1, bounds))
    assert (
        [claims.conditions[-1] for claims in found] == [(1, 0, 2, *expected)]
        if expected
        else not found
    )
    for claims in found:
        assert allowed(claims.conditions[:-1], y, 1)
        assert_least_period(claims.consequences[0].intervals, claims.conditions[:-1])


@pytest.mark.parametrize("slopes", [[0.5], [0.99], [3, 0.33], [1e-9, 50, 7], [2, 0.2, 2.4]])
def test_lipschitz_bounds_are_above_the_slopes_and_contract(slopes):
    bounds = stability._lipschitz_bounds(slopes)
    assert all(bound > slope for bound, slope in zip(bounds, slopes, strict=True))
    assert Fraction(98, 100) < math.prod(bounds) <= 1


@pytest.mark.parametrize("slopes", [[1], [0.9995], [2, 0.5], [3, 0.4]])
def test_no_bounds_without_contraction(slopes):
    assert stability._lipschitz_bounds(slopes) is None


@pytest.mark.parametrize(("r", "period"), [(0.3, 1), (1.7, 1), (2.2, 2), (2.58, 4)])
def test_the_checker_proves_each_stable_orbit_by_itself(r, period):
    x, y = plain.noisy(lambda x: x * np.exp(r * (1 - x)), 0.02, 2.5, 150, 1e-4)
    certificate = ec.certify(x, y, blocks=[[(0.05, 2.2)]])
    model = certificate.model
    (claims,) = stability.stable_orbits(model.centre, next(model.cautious_guides()), 12, ())
    alone = certificate.claiming(Claims() & claims)
    assert alone.probability.lower > 0.99 and alone.findings[0].period == period
    ec.verify(alone)
