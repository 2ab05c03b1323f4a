"""The fitted model's band holds maps that bend unevenly."""

from fractions import Fraction

import numpy as np
import pytest
from scipy.interpolate import NdBSpline

from exactconley.exact.points import Points
from exactconley.models.tensor.band import STEPS
from exactconley.models.tensor.model import TensorModel

# The first component on the unit square, the number of samples, and the noise.
MAPS = {
    "Leslie, steep in a corner": (
        lambda x, y: (s := 20 * x + 14 * y) * np.exp(-0.4 * s),
        300,
        6e-4,
    ),
    "a switch, steep along a line": (lambda x, y: 0.94 / (1 + (3.2 * y) ** 4), 1000, 0.01),
}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", MAPS)
def test_the_true_map_keeps_its_band(name, seed):
    (f, count, noise), random = MAPS[name], np.random.default_rng(seed)
    x = random.random((count, 2))
    y = np.c_[f(*x.T) + noise * random.standard_normal(count), x[:, 0]]
    model = TensorModel.of(Points.of(x, "x"), Points.of(y, "y"), None, [(0, 1)] * 2)
    band = model.bands(Fraction(19, 20))[0][0]

    knots = tuple(np.arange(-3, n + 1) / (n - 3) for n in band.lower.shape)
    places = np.mgrid[0:1:80j, 0:1:80j].reshape(2, -1).T
    lower, upper = (NdBSpline(knots, end / STEPS, 3)(places) for end in (band.lower, band.upper))
    assert (lower < f(*places.T)).all() and (f(*places.T) < upper).all()
    assert np.median(upper - lower) < 0.05
