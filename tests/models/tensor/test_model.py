"""The union bound over all components, and the images in the map's own units."""

from fractions import Fraction

import numpy as np
import pytest
from scipy.special import stdtr

from exactconley.dynamics.cubical.grid import Grid
from exactconley.exact.points import Points
from exactconley.models.tensor.band import STEPS, Band
from exactconley.models.tensor.model import TensorModel


@pytest.fixture(scope="module")
def model():
    x = np.random.default_rng(0).uniform([1, -3, 10], [2, 5, 12], (40, 3))
    x, y = Points.of(x, "x"), Points.of(np.c_[x[:, 2], np.sin(x[:, :2])], "y")
    spline = {"pieces": [1, 1, 1], "order": 2, "stiffness": [1] * 3, "weights": None, "floor": 1}
    components = [{"copies": 2}, spline, {**spline, "order": 3, "pieces": [2, 1, 1]}]
    stated = {
        "kind": "tensor-spline",
        "range": [(1, 2), (-3, 5), (10, 12)],
        "components": components,
    }
    return TensorModel.of(x, y, stated, None)


def test_the_bound_is_the_sum_of_all_tails(model):
    bands, chances = model.bands(Fraction(9, 10))
    total = 0
    for k, freedom in ((1, 32), (2, 13)):
        unit, band = model.posteriors[k].band(Fraction(1)), bands[k]
        total += 2 * stdtr(freedom, -(band.upper - band.lower) / (unit.upper - unit.lower)).sum()
    assert float(chances.failure.upper) == pytest.approx(total, rel=1e-3) and 0.098 < total < 0.1


def test_images(model):
    flat = np.full((5, 5, 5), float(STEPS))
    enclose = model.enclosure({1: Band(flat / 4, flat / 2), 2: Band(-flat, 2 * flat)})
    low, high = np.array(enclose(Grid(model.prior.ranges, 4), np.array([[0], [1], [2]])))[:, :, 0]
    for found, exact, side in ((low, [11, -1, 8], 1), (high, [11.5, 1, 14], -1)):
        assert found == pytest.approx(exact) and (side * (exact - found) >= 0).all()
