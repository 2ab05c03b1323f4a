"""The shapes of a box tile it, and the bounds on cells and on orbits hold the true values."""

from fractions import Fraction as F
from itertools import product

import numpy as np
import pytest
from flint import arb

from exactconley import gibbs
from exactconley.exact.column import Column
from exactconley.exact.enclosure import ball
from exactconley.exact.formula import read_formula
from exactconley.gibbs import shapes
from exactconley.gibbs.cells import Problem, total_weight, weigh
from exactconley.gibbs.finite import weigh_points
from exactconley.gibbs.models import read_step
from exactconley.gibbs.orbits import STRIDE, Orbits
from exactconley.gibbs.priors import Span
from exactconley.gibbs.screening import least_losses
from exactconley.precision import working_precision


@pytest.fixture(autouse=True)
def setting():
    with working_precision(3000), np.errstate(all="ignore"):
        yield


def test_shapes_tile_the_square_however_they_are_cut():
    rng, axes = np.random.default_rng(0), (Span(F(0), F(1)), Span(F(0), F(1)))
    current, area = shapes.rectangles(np.zeros((2, 1)), np.ones((2, 1))), F(0)
    for turn in range(150):
        axis = rng.random(current.shape[1]) < 0.5
        able = shapes.can_halve(current, axis)
        able[rng.permutation(len(axis))[4 * (turn < 149) :]] = False
        done = current[:, ~able]
        logs, tapers = shapes.measure(done, axes)
        extent, start = shapes.extent(done, 1), shapes.forms(done, axes)[1]
        for i, shape in enumerate(done.T):
            first, last, p, m, q, n = map(F, shape)
            left, right = (q - p + (n - m) * u for u in (first, last))
            assert min(left, right, last - first) > 0
            area += (share := (left + right) / 2 * (last - first))
            assert arb(logs.lo[i]) < ball(share).log() < arb(logs.hi[i])
            assert float(tapers.lo[i]) <= (right - left) / (right + left) <= float(tapers.hi[i])
            for (s, u), (t, c, d) in product(((-1, first), (1, last)), ((-1, p, m), (1, q, n))):
                assert float(extent.lo[i]) <= c + d * u <= float(extent.hi[i])
                guess = F(start.centre[i]) + sum(
                    F(np.broadcast_to(k, len(logs.lo))[i])
                    * s ** name.count("s")
                    * t ** name.count("t")
                    for name, k in start.terms.items()
                )
                assert abs(c + d * u - guess) <= float(start.error[i])
        current = shapes.halves(current[:, able], axis[able], rng.normal(size=able.sum()))
    assert area == 1


def test_a_very_short_shape_is_not_cut_at_a_slant():
    lo, hi = np.array([[0.75], [0.0]]), np.array([[0.75 + 2.0**-52], [1.0]])
    assert not shapes.halves(shapes.rectangles(lo, hi), 1, 0.7)[3::2].any()


def test_windows_and_values_round_the_right_way():
    first, last = Span(F(0), F(3)).window((F(1), F(2)))
    assert F(1, 3) < float(first) < float(last) < F(2, 3)
    values = gibbs.grid(["1/3"], [0]).axes[0].form(np.zeros(1), np.zeros(1)).range()
    assert float(values.lo[0]) < F(1, 3) < float(values.hi[0])


def test_the_total_weight():
    logs = np.array([-0.3, -7.1, -2.2])
    low, high = total_weight(np.array([logs, logs]))
    assert low < sum(arb(v).exp() for v in logs) < high
    assert total_weight(np.array([[-np.inf], [np.inf]])) == (0, arb.pos_inf())


def model_of(step, loss, data):
    return Problem(read_step(step), read_formula(loss, "loss", "xy"), Column.of(data, "y"))


def test_tails_are_below_the_sums_of_the_floors():
    model = model_of("x", "x*x + y", np.random.default_rng(0).normal(size=50))
    assert all(model.tails[k] <= F(model.tails[k + 1]) + F(model.floors[k]) for k in range(50))
    assert all(0 < model.observations[k] - F(model.floors[k]) < 1e-12 for k in range(50))


@pytest.mark.parametrize("size", [0.4, 0.1, 0.01])
def test_cells_against_quadrature(size):
    rng, axes, data = (
        np.random.default_rng(1),
        (Span(F(3), F(4)), Span(F(0), F(1))),
        [0.3, 0.8, 0.6],
    )
    corners = rng.random((2, 20)) * (1 - size)
    cut = shapes.halves(shapes.rectangles(corners, corners + size), 1, rng.normal(size=20))
    cells = weigh(model_of("logistic", "30*(x - y)**2 - 1", data), axes, cut)
    nodes, weights = np.polynomial.legendre.leggauss(40)
    a, b = np.meshgrid((nodes + 1) / 2, (nodes + 1) / 2)
    for i, (first, last, p, m, q, n) in enumerate(cut.T):
        u = first + (last - first) * a
        height = q - p + (n - m) * u
        theta, path = 3 + u, [p + m * u + height * b]
        for _ in data[1:]:
            path.append(theta * path[-1] * (1 - path[-1]))
        losses = [30 * (x - y) ** 2 - 1 for x, y in zip(path, data, strict=True)]
        area = np.outer(weights, weights) / 4 * height * (last - first)
        mass = area * np.exp(-sum(losses))
        assert cells.log_weights[0, i] < np.log(mass.sum()) < cells.log_weights[1, i]
        assert np.log(np.sum(area * np.exp(1 - sum(losses[:-1])))) < cells.log_caps[i]
        assert cells.states[0, i] < path[-1].min() < path[-1].max() < cells.states[1, i]
        for (lo, hi), value in zip(cells.means[..., i], (theta, path[0], path[-1]), strict=True):
            assert lo < np.sum(mass * value) / mass.sum() < hi


STEPS = {
    "theta*x*(1 - x)": lambda t, x: t * x * (1 - x),
    "1 - theta*x**2/2 + x/10": lambda t, x: 1 - t * x * x / 2 + x / 10,
    "theta*sin(pi*x)/4": lambda t, x: t * (arb.pi() * x).sin() / 4,
    "0.7*theta*x*(1 - x*x)": lambda t, x: 7 * t * x * (1 - x * x) / 10,
}


@pytest.mark.parametrize("step, length", [*product(STEPS, (5, 64, 150))])
def test_screening_bounds_each_loss_closely_from_below(step, length):
    data = np.random.default_rng(length).random(length + 3).round(3)
    model, prior = model_of(step, "(x - y)**2 - 1", data), gibbs.grid([2.9, 3.6], [0.1, 0.45])
    found = least_losses(model, prior, np.arange(4), length)
    for (theta, start), least in zip(prior, found, strict=True):
        path = [ball(start)]
        while len(path) < length:
            path.append(STEPS[step](ball(theta), path[-1]))
        loss = sum(
            (x - arb(str(y))) * (x - arb(str(y))) - 1 for x, y in zip(path, data, strict=False)
        )
        assert 0 < loss - least < (10 if length == 64 else 0.01)
        if length > 64:
            marks = Orbits(model.step).landmarks(theta, start, 5)
            assert all(abs(x - y) < 2.0**-52 for x, y in zip(path[::STRIDE], marks, strict=True))


def test_landmarks_that_cannot_be_had_are_unknown():
    marks = Orbits(read_step("log(x)")).landmarks(F(1), F(3), 3)
    assert marks[0] == 3 and np.isnan(marks[1:]).all()


def test_the_extent_of_a_slanted_shape():
    ends = shapes.extent(np.array([[0.5], [1.0], [0.125], [0.25], [1.0], [-0.5]]), 1)
    assert np.allclose([ends.lo, ends.hi], [[0.25], [0.75]]) and ends.lo <= 0.25 <= 0.75 <= ends.hi


def test_a_cell_whose_orbits_are_lost_keeps_the_losses_that_it_had():
    model, axes = model_of("log(x)", "(x - y)**2 + 1", [0] * 6), (Span(F(0), F(1)),) * 2
    cells = weigh(model, axes, shapes.rectangles(np.array([[0], [0.5]]), np.array([[1], [0.75]])))
    # The start is at least 1/2, and the next state is below -0.28. The third has no value.
    assert cells.log_weights[0] == -np.inf and cells.states.tolist() == [[-np.inf], [np.inf]]
    assert -6.25 - np.log(0.75) ** 2 <= cells.log_weights[1] - np.log(0.25) < -6.2


def test_every_point_of_a_grid_has_its_weight_within_its_bounds():
    data, prior = [0.5] * 100, gibbs.grid([2, 2.001, 2.1, 2.3, 3.9], [0.5, 0.1], [[1, 9]] * 5)
    cells, shift = weigh_points(model_of("logistic", "200*(x - y)**2 + 1", data), prior)
    assert 0 < np.isinf(cells.log_weights[0]).sum() < 10
    for i, (theta, x) in enumerate(prior):
        log, x = ball(prior.weights[i]).log() + ball(shift), ball(x)
        for _ in data:
            log, x = log - 200 * (x - 0.5) * (x - 0.5) - 1, ball(theta) * x * (1 - x)
        assert cells.log_weights[0, i] < log < arb(cells.log_weights[1, i])
        assert log < cells.log_caps[i]


def test_an_orbit_that_is_stopped_has_no_lower_bound():
    model = model_of("x + theta", "200*(x - y)**2", [0] * 400)
    cells, shift = weigh_points(model, gibbs.grid([0, 0.0005], [0]))
    lower, upper = cells.log_weights[:, 1] - float(shift)
    assert lower == -np.inf and -sum(k * k for k in range(400)) / 20_000 < upper < -60
