"""The banded posterior holds the dense rational one."""

from fractions import Fraction

import numpy as np
import plain_spline as plain
import pytest
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st

from exactconley.exact.column import Column
from exactconley.exact.integers import over_one_denominator
from exactconley.models.spline import normal_equations
from exactconley.models.spline.observations import Observations
from exactconley.models.spline.posterior import SplinePosterior
from exactconley.models.spline.prior import SplinePrior
from exactconley.precision import working_precision

POSITIVE = st.sampled_from(["1/3", "1", "250", "1e-11"])


def assert_holds(model, x, y):
    centre, scale, freedom = plain.posterior(model, x, y)
    ours = SplinePosterior.of(SplinePrior.of(model), Observations.of(x, y))
    size = model["pieces"] + 3
    assert ours.freedom == freedom
    with working_precision(8000):
        for i in range(size):
            assert ours.centre[i].overlaps(arb(centre[i, 0]))
            assert ours.centre[i].rad() ** 2 < 1e-120 * arb(scale[i, i])
            for d in range(min(4, size - i)):
                assert ours.scale[i][d].overlaps(arb(scale[i, i + d]))
                assert ours.scale[i][d].rad() < 1e-60 * arb(scale[i, i])


@settings(max_examples=25)
@given(st.data(), st.integers(1, 6), st.integers(2, 3))
def test_against_dense_rationals(data, pieces, order):
    # Twelfths of the range put samples on knots and on both ends.
    twelfths = data.draw(st.lists(st.integers(0, 12), min_size=1, max_size=9))
    x = [Fraction(k, 4) - 1 for k in [*twelfths, 1, 5, 12]]
    y = [data.draw(st.sampled_from([0, 0.1, -2.5, Fraction(1, 3), 1e-9, 0.1 + 0.2])) for _ in x]
    model = plain.stated(pieces, order, ends=("-1", "2"), floor=data.draw(POSITIVE))
    model["weights"] = [data.draw(POSITIVE) for _ in model["weights"]]
    model["stiffness"] = [data.draw(POSITIVE) for _ in model["stiffness"]]
    assert_holds(model, x, y)


def test_exact_data_and_sums_in_several_batches(monkeypatch):
    monkeypatch.setattr(normal_equations, "_ROWS_AT_ONCE", 3)
    x = np.random.default_rng(0).random(30)
    assert_holds(plain.stated(5, stiffness="1e-12", floor="1e-40"), x, 3.2 * x * (1 - x))


def test_the_precision_rises_until_the_balls_are_narrow():
    x = [0.1, 0.3, 0.4, 0.8, 0.9]
    assert_holds(plain.stated(6, stiffness="1e-250", floor="1e-300"), x, [1, 3, 2, 5, 4])


@given(st.lists(st.floats(-1e20, 1e20) | st.floats(-3, 3) | st.fractions(), min_size=1))
def test_integers_are_the_values(values):
    numerators, denominator = over_one_denominator(Column.of(values, "x"), np.arange(len(values)))
    assert [Fraction(n, denominator) for n in numerators] == [Fraction(str(v)) for v in values]


@pytest.mark.parametrize("scale", [1e-6, 1, 1e3, 1e14])
def test_integers_of_many_floats(scale):
    values = np.random.default_rng(1).normal(size=500) * scale
    numerators, denominator = over_one_denominator(Column(values), np.arange(500))
    assert [Fraction(n, denominator) for n in numerators] == [Fraction(str(v)) for v in values]
