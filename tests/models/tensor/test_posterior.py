"""The producer's band and the checker's bound, against the posterior in dense rationals."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import plain_tensor
import pytest
from flint import arb
from plain_tensor import q
from scipy.special import stdtr

from exactconley.checker.tensor_band import Bound
from exactconley.checker.tensor_posterior import Law, failure_bound
from exactconley.dynamics.space import Space
from exactconley.exact.interval import Interval
from exactconley.exact.points import Points
from exactconley.models import bsplines
from exactconley.models.draws import SplineDraws
from exactconley.models.tensor.band import STEPS
from exactconley.models.tensor.posterior import ComponentPosterior, problem
from exactconley.models.tensor.prior import TensorPrior

# Pieces, order, stiffness, weights, floor, noise and the offset of all numbers.
CASES = {
    "plain": ([2, 1], 2, ["1/4", "3"], False, "1e-9", 0.1, 0),
    "weights and a floor": ([1, 4], 3, ["2", "1/8"], True, "5", 0.1, 0),
    "nearly exact": ([2, 2], 2, ["1e-8", "1e-7"], False, "1e-12", 0, 0),
    "far from zero": ([1, 2], 2, ["1", "1"], True, "1", 0.01, 10**9),
    "space": ([1, 1, 1], 2, ["1", "2", "4"], False, "1e-9", 0.1, 0),
}


def case(name):
    pieces, order, stiffness, weighted, floor, noise, offset = CASES[name]
    random, d = np.random.default_rng(0), len(pieces)
    x = random.integers(0, 9 if d == 3 else 31, (20, d)) / (4 if d == 3 else 10)
    x[0], x[1] = 0, [3, 4, 5][:d]
    y = np.round(np.sin(x) + x[:, ::-1] / 2 + noise * random.standard_normal(x.shape), 3)
    x, y = Points.of(x + offset, "x"), Points.of(y + offset, "y")
    weights = [str(w) for w in random.choice(["1/3", "1", "7"], 20)] if weighted else None
    law = {"pieces": pieces, "order": order, "stiffness": stiffness}
    model = {
        "kind": "tensor-spline",
        "range": [[str(offset), str(offset + 3 + a)] for a in range(d)],
        "components": [{**law, "weights": weights, "floor": floor}] * d,
    }
    return x, y, model


@pytest.mark.parametrize("name", CASES)
def test_band_and_bound(name, monkeypatch):
    monkeypatch.setattr("exactconley.checker.tensor_posterior._ROWS_AT_ONCE", 3)
    x, y, stated = case(name)
    samples = {"x": [c.texts() for c in x.columns], "y": [c.texts() for c in y.columns]}
    centres, variances, freedom = plain_tensor.posterior(samples, stated, 1)
    model = TensorPrior.of(stated, x, y, [Space()] * len(x.columns))
    spline = model.components[1]
    posterior = ComponentPosterior.of(spline, model.ranges, x, y.columns[1], 1)
    band = posterior.band(Fraction(3)).to_dict()
    assert posterior.freedom == freedom

    # Shift one side, so that the two differ, and drop a bound.
    margins, widened = [], {"lower": list(band["lower"]), "upper": [None]}
    for j, (centre, variance) in enumerate(zip(centres, variances, strict=True)):
        low, high = (q(band[side][j]) / STEPS for side in ("lower", "upper"))
        for room in (centre - low, high - centre):
            assert room > 0 and 9 * variance <= room**2 <= 10 * variance
        margins.append(float(centre - low) / float(variance) ** 0.5)
        if j:
            widened["upper"].append(band["upper"][j] + (band["upper"][j] - band["lower"][j]) // 7)
            margins.append(float(q(widened["upper"][j]) / STEPS - centre) / float(variance) ** 0.5)

    ranges = [list(map(q, ends)) for ends in stated["range"]]
    units = [
        [(q(v) - lo) / (hi - lo) for v in column]
        for column, (lo, hi) in zip(
            [*samples["x"], samples["y"][1]], [*ranges, ranges[1]], strict=True
        )
    ]
    weights = list(map(q, stated["components"][1]["weights"] or [1] * 20))
    law = Law(
        list(spline.pieces),
        spline.order,
        list(map(q, spline.stiffness)),
        weights,
        q(spline.floor) / 16,
    )
    shape = [2 * p + 3 for p in spline.pieces]
    bounds = Bound(widened["lower"], shape, 1), Bound(widened["upper"], shape, -1)
    found, _ = failure_bound(law, units[:-1], units[-1], *bounds)
    assert abs(found / stdtr(freedom, -np.array(margins)).sum() - 1) < arb("1e-10")


@pytest.mark.parametrize("name", ["plain", "far from zero"])
def test_the_floats_are_within_their_stated_errors(name):
    x, y, stated = case(name)
    # These have rational roots.
    stated["components"][1] |= {"weights": ["1/9", "49"] * 10, "stiffness": ["1e12", "1/9"]}
    if name == "plain":
        stated["components"][1]["stiffness"][0] = f"{10**14}/9"
    model = TensorPrior.of(stated, x, y, [Space()] * len(x.columns))
    spline, roots = model.components[1], [q("1/3"), q(7)] * 10
    floats = problem(spline, model.ranges, x, y.columns[1], 1)

    def unit(column, a, n):
        return q((column[n] - model.ranges[a][0]) / (3 + a))

    points = [[unit(x.columns[a], a, n) for a in range(2)] for n in range(20)]
    rows = [
        [r * b for b in plain_tensor.row(p, spline.pieces)]
        for r, p in zip(roots, points, strict=True)
    ]
    for axis, stiffness in enumerate(spline.stiffness):
        root = q(stiffness).p.isqrt() / q(int(q(stiffness).q.isqrt()))
        rows += (root * plain_tensor.differences(spline.pieces, 2, axis)).tolist()
    errors = [
        sum(abs(a - q(b)) for a, b in zip(row, near, strict=True))
        for row, near in zip(rows, floats.matrix.toarray().tolist(), strict=True)
    ]
    stated_error = q(floats.matrix_error) ** 2
    assert stated_error / 10**4 < sum(e**2 for e in errors) <= stated_error
    misses = [r * unit(y.columns[1], 1, n) - q(floats.target[n]) for n, r in enumerate(roots)]
    assert sum(e**2 for e in misses) <= q(floats.target_error) ** 2


@pytest.mark.parametrize("side", ["lower", "upper"])
def test_draws_pass_one_bound_as_often_as_students_tail_says(side):
    x, y, stated = case("plain")
    model = TensorPrior.of(stated, x, y, [Space()] * len(x.columns))
    posterior = ComponentPosterior.of(model.components[0], model.ranges, x, y.columns[0], 0)
    band = posterior.band(Fraction(2))
    kept = getattr(band, side)[3, 2]
    band.lower[:] = band.upper[:] = np.nan
    getattr(band, side)[3, 2] = kept
    held = SplineDraws([posterior.within(band)]).held(60_000, np.random.default_rng(0))
    assert 1 - held / 60_000 == pytest.approx(stdtr(16, -2), rel=0.08)


def test_every_rounding_is_allowed_for(monkeypatch):
    """Real roundings are too small to show a lost term, so this takes them to be large."""
    u, up, tiny, slip = 1e-3, 1.01, 1e-3, 1e-4
    x, y, stated = case("weights and a floor")
    model = TensorPrior.of(stated, x, y, [Space()] * len(x.columns))
    arguments = model.components[1], model.ranges, x, y.columns[1], 1
    real = ComponentPosterior.of(*arguments)

    def vague(column, ends):
        lo = (column.floats - float(ends[0])) / float(ends[1] - ends[0]) - 0.2
        return Interval(lo, lo + slip * (1 + np.arange(20)))

    changes = {"gamma": lambda k: k * u, "UP": up, "TINY": tiny, "in_units": vague, "STEPS": 1000}
    for name, value in changes.items():
        monkeypatch.setattr(f"exactconley.models.tensor.posterior.{name}", value)
    floats, weights = problem(*arguments), model.components[1].weights.floats
    # There are 1 + 4 pieces, and 7 + 16 third differences with stiffnesses 2 and 1/8.
    row = 20 * u + 1.5 * 5 * (20 * slip * up + u) + 3 * u
    squared = weights.sum() * row**2 + (7 * 2 + 16 / 8) * (8 * 3 * u) ** 2
    assert floats.matrix_error == pytest.approx(squared**0.5 * up + tiny)
    values = vague(y.columns[1], model.ranges[1])
    off = (values.hi - values.lo) * up + 3 * u * abs(values.lo)
    assert floats.target_error == pytest.approx((weights @ off**2) ** 0.5 * up + tiny)

    solution = replace(real.solution, drift=0.5, coefficients=-real.solution.coefficients)
    band, averages = replace(real, solution=solution).band(Fraction(3)), bsplines.refinement((1, 4))
    rounding = 9 * u * abs(solution.coefficients).max() + tiny
    radius = (solution.spreads(averages) * (3 * real.noise + 0.5) + rounding) * up * (1 + 2**-12)
    centre = averages @ solution.coefficients
    assert (band.lower.ravel() == np.floor(1000 * (centre - radius))).all()
    assert (band.upper.ravel() == np.ceil(1000 * (centre + radius))).all()
    monkeypatch.setattr("exactconley.models.tensor.posterior.solve", lambda _: solution)
    noise = ((solution.misfit**2 + 5 / 16) / 11) ** 0.5 * up
    assert ComponentPosterior.of(*arguments).noise == pytest.approx(noise)


def test_the_far_corner_belongs_to_the_last_piece():
    row = bsplines.design(np.ones((1, 2)), (2, 3))
    assert row.indices.max() == 29 and row[0, 29] == pytest.approx(1 / 36)
