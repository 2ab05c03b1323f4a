"""Every rounding points outward. The balls are made wide, since 256 bits would hide a wrong one."""

from dataclasses import replace
from decimal import Decimal
from fractions import Fraction as F

import numpy as np
import plain_spline as plain
import pytest
from flint import arb

import exactconley as ec
from exactconley.dynamics.line.claims import Condition
from exactconley.models.spline import chain, probability
from exactconley.models.spline.chain import Failure, crossing_bound, failures
from exactconley.models.spline.observations import Observations
from exactconley.models.spline.posterior import SplinePosterior
from exactconley.models.spline.prior import SplinePrior
from exactconley.models.student import tail
from exactconley.precision import working_precision

X, Y = (part.round(3) for part in plain.noisy(lambda x: 3 * x * (1 - x), 0, 1, 12, 0.05))
POSTERIOR = SplinePosterior.of(SplinePrior.of(plain.stated()), Observations.of(X, Y))
POINT = Condition(0, F(1, 2), F(1, 2), None, F(4, 5))


@pytest.fixture(autouse=True)
def _many_bits():
    with working_precision(256):
        yield


def test_a_wide_centre_is_bounded_at_its_worst_and_at_its_best():
    def moved(by):
        centre = [c + by for c in POSTERIOR.centre]
        return next(failures(replace(POSTERIOR, centre=centre), POINT, 1))

    wide = moved(arb(0, 0.005))
    assert wide.lower < moved(-0.004).lower < moved(0.004).upper < wide.upper


def test_a_wide_correlation_gives_the_widest_angle():
    def angles(error):
        scale = [[a, *(b + error * a for b in rest)] for a, *rest in POSTERIOR.scale]
        return chain._chain(
            replace(POSTERIOR, scale=scale), POINT._replace(start=F(1, 4)), 1
        ).angles

    for wide, sharp in zip(angles(arb(0, 1e-3)), angles(0), strict=True):
        assert sharp < wide < 3.15


@pytest.mark.parametrize("derivative", [0, 1])
def test_the_lower_bound_is_the_worst_end_of_a_cell(derivative):
    def lower(start, stop, cells=1):
        condition = Condition(derivative, start, stop, F(-1, 2), None)
        return float(next(failures(POSTERIOR, condition, cells)).lower)

    ends = [F(1, 4), F(1, 3), F(5, 12), F(1, 2)]
    assert lower(ends[0], ends[-1], 3) == pytest.approx(
        max(lower(x, x) for x in ends), rel=1e-12, abs=0
    )


def test_the_worst_point_lies_between_the_bounds():
    (found,) = failures(POSTERIOR, POINT._replace(start=F(1, 4), stop=F(3, 4)), 1)
    assert 0.999 * found.lower < found.worst_point < found.upper


def test_a_threshold_may_be_zero_but_not_less():
    assert crossing_bound([arb(0)] * 2, [arb.pi() / 2], 5).overlaps(arb(3) / 4)  # Three quadrants.
    assert crossing_bound([arb(3), arb(-1e-9)], [arb(0)], 5) == 1


def chances_of(monkeypatch, *each, count=1):
    monkeypatch.setattr(probability, "failures", lambda *_: each)
    return probability.spline_chances(POSTERIOR, [POINT] * count)


def test_the_enclosures_hold_whole_balls_with_room_to_spare(monkeypatch):
    low, high = arb(0.25), arb(0.5)
    exact = chances_of(monkeypatch, Failure(low, high, low))
    assert exact.failure.lower < Decimal("0.25") and exact.failure.upper > Decimal("0.5")
    assert exact.probability.lower < Decimal("0.5") and exact.probability.upper > Decimal("0.75")
    wide = chances_of(monkeypatch, Failure(low + arb(0, 0.125), high + arb(0, 0.125), low))
    assert wide.failure.lower < Decimal("0.125") and wide.failure.upper > Decimal("0.625")
    assert wide.probability.lower < 0.375 and wide.probability.upper > 0.875


@pytest.mark.parametrize(
    ("worst", "count", "cells"),
    [(0.0101, 1, 16), (0.011, 1, 256), (0.011, 976, 256), (0.011, 977, 64), (0.011, 3907, 16)],
)
def test_cells_shrink_while_that_helps_and_a_checker_reads_them(monkeypatch, worst, count, cells):
    failure = Failure(arb(0.01), arb(0.02), arb(worst))
    assert chances_of(monkeypatch, failure, count=count).witness == {"cells": cells}


def test_a_posterior_is_accurate_only_if_every_ball_is():
    blur = arb(0, 1e-70)
    assert POSTERIOR._is_accurate()
    centre = [*POSTERIOR.centre[:-1], POSTERIOR.centre[-1] + blur]
    assert not replace(POSTERIOR, centre=centre)._is_accurate()
    (a, b, *rest), *rows = POSTERIOR.scale
    assert not replace(POSTERIOR, scale=[[a, b + blur, *rest], *rows])._is_accurate()


@pytest.mark.parametrize("size", [1e-30, 1e30])
def test_accuracy_is_relative_to_the_scale(size):
    model = plain.stated(floor=f"{1e-6 * size**2:.0e}")
    posterior = SplinePosterior.of(SplinePrior.of(model), Observations.of(X, Y * size))
    blurred = [c + arb(0, 1e-70 * size) for c in posterior.centre]
    assert not replace(posterior, centre=blurred)._is_accurate()
    blurred = [[a, b + arb(0, 1e-70 * size**2), *rest] for a, b, *rest in posterior.scale]
    assert not replace(posterior, scale=blurred)._is_accurate()


@pytest.mark.parametrize("freedom", [1, 2, 50])
def test_a_far_tail_is_at_most_its_crude_bound_and_not_much_less(freedom):
    h = arb(10) ** 40
    leading = (arb(freedom + 1) / 2).gamma() / (arb(freedom) / 2).gamma()
    leading *= (arb(freedom).sqrt() / h) ** freedom / (freedom * arb.pi().sqrt())
    assert tail(h, freedom).contains(leading) and tail(h, freedom).upper() < 10 * leading


@pytest.mark.parametrize(
    "change",
    [{"kind": "tensor"}, {"kind": np.zeros(2)}, {"range": [1, 1]}, {"range": [1, 0]}, {"more": 1}],
)
def test_a_malformed_model_is_refused(change):
    with pytest.raises(ec.InputError, match=r"^model"):
        SplinePrior.of(plain.stated() | change)
