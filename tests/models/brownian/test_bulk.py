"""The bulk sum in floats against Arb, edge by edge."""

from fractions import Fraction

import numpy as np
import pytest
from flint import arb

import exactconley as ec
from exactconley.exact.enclosure import ball
from exactconley.models.brownian import bulk
from exactconley.models.brownian.bulk import bulk_hazard
from exactconley.models.brownian.screening import Screened, screen
from exactconley.precision import working_precision


def wavy(edges, exponent, *, shift=0.0, level=0.5, seed=0):
    """Samples whose edges all reach a barrier with a chance of about exp(-exponent)."""
    rng = np.random.default_rng(seed)
    x = np.linspace(0, 1, edges + 1) + shift
    y = shift + level + rng.uniform(-0.2, 0.2, edges + 1) * min(level, 1 - level) / exponent
    return x, y, Fraction(f"{2 * min(level, 1 - level) ** 2 * edges / exponent:.3e}")


def exact_hazard(samples, sigma2, edges):
    total = arb(0)
    for v, low, high, up, down, _ in zip(*edges[1:], strict=True):
        s = sigma2 * (samples.x[v + 1] - samples.x[v])
        escape = arb(0)
        for barrier in [samples.x[high]] * int(up) + [samples.x[low]] * int(down):
            escape += ball(-2 * (barrier - samples.y[v]) * (barrier - samples.y[v + 1]) / s).exp()
        total -= (-escape).log1p()
    return total


@pytest.mark.parametrize("exponent", [5.6, 9, 30, 70, 1e4, 1e7])
@pytest.mark.parametrize(("shift", "level"), [(0, 0.5), (-0.7, 0.3), (10, 0.9)])
def test_each_edge_is_enclosed(exponent, shift, level):
    x, y, sigma2 = wavy(60, exponent, shift=shift, level=level)
    lattice = ec.Lattice.generated(ec.Samples.of(x, y), [])
    screened = screen(lattice, sigma2, 40)
    screened = screened._replace(series=np.zeros(60, dtype=bool))
    for part in [slice(k, k + 1) for k in range(0, 60, 3)] + [slice(None), slice(None, None, 7)]:
        hazard, done = bulk_hazard(lattice.samples, sigma2, screened.at(part))
        assert done.all()
        with working_precision(200):
            assert hazard.contains(exact_hazard(lattice.samples, sigma2, screened.at(part)))
            assert hazard.rad() < 6e-17 * hazard


@pytest.mark.parametrize(("exponent", "shift"), [(1e9, 1e9), (3, 0), (4.5, 0), (30, 1e15)])
def test_edges_past_the_bound_are_left_out(exponent, shift):
    x, y, sigma2 = wavy(8, exponent, shift=shift)
    lattice = ec.Lattice.generated(ec.Samples.of(x, y), [])
    screened = screen(lattice, sigma2, 40)
    screened = screened._replace(series=screened.series & False)
    assert len(screened.vertex)
    assert not bulk_hazard(lattice.samples, sigma2, screened)[1].any()


@pytest.mark.parametrize(("edges", "exponent", "level"), [(5000, 14, 0.5), (3000, 5.5, 0.1)])
@pytest.mark.parametrize("exact_input", [False, True])
def test_the_default_engine_holds_arbs_answer(edges, exponent, level, exact_input):
    x, y, sigma2 = wavy(edges, exponent, level=level)
    y[::50] = 0.97
    if exact_input:
        y = [Fraction(value) for value in y]
    quick = ec.certify(x, y, sigma2=sigma2, blocks=[])
    sharp = ec.certify(x, y, sigma2=sigma2, blocks=[], digits=30, engine="arb")
    for wide, narrow in ((quick.probability, sharp.probability), (quick.failure, sharp.failure)):
        assert wide.lower <= narrow.lower <= narrow.upper <= wide.upper
        assert wide.has_digits(15)


def all_edges(x, y, sigma2):
    samples = ec.Samples.of(x, y)
    screened = screen(ec.Lattice.generated(samples, []), sigma2, 40)
    return samples, screened._replace(series=screened.series & False)


def enclosed(samples, sigma2, screened):
    """Which edges the bulk sum takes, after checking its value and its share of the error."""
    hazard, done = bulk_hazard(samples, sigma2, screened)
    with working_precision(200):
        truth = exact_hazard(samples, sigma2, screened.at(done))
        assert hazard.contains(truth)
        assert hazard.rad() >= truth * (32 + 22) / 2**60  # The sum in spec/error-bounds.md.
    return done.tolist()


@pytest.mark.parametrize("low", [[0, 1, 0, 0, 2, 1], [1, 1, 0, 2, 3, 3]])
def test_each_edge_has_its_own_barrier(low):
    x, y, sigma2 = wavy(60, 30)
    samples, screened = all_edges(x, y, sigma2)
    screened = screened.at(slice(6))._replace(low=np.array(low), up=np.zeros(6, dtype=bool))
    assert all(enclosed(samples, sigma2, screened))


@pytest.mark.parametrize("second", [7.7, 8.3])
def test_an_exponent_on_the_grid_counts(second):
    samples, screened = all_edges(np.arange(17), [8.0, 8.0] + [second] * 15, Fraction(2))
    assert all(enclosed(samples, Fraction(2), screened._replace(down=screened.down & False)))


@pytest.mark.parametrize("name", ["x", "y"])
def test_a_value_that_no_float_spells_is_left_out(name):
    x, y, sigma2 = wavy(6, 30)
    columns = {"x": x.tolist(), "y": y.tolist()}
    columns[name][2] = Fraction(columns[name][2])
    samples, screened = all_edges(**columns, sigma2=sigma2)
    assert enclosed(samples, sigma2, screened)[1:3] == [False, False]


@pytest.mark.parametrize(
    ("x", "y"),
    [
        ([1e12, 1e12 + 1, 1e12 + 2], [1e12 + 1] * 3),  # All three differences cancel.
        ([-1e12 - 1, -1e12, 1e12], [0, 0, 0]),  # The length does.
        ([-1e12, 0, 1e12], [1e12 - 1, 0, 0]),  # One end's distance from the barrier does.
        ([-1e12, 0, 1e12], [0, 1e12 - 1, 0]),
    ],
)
def test_an_edge_is_taken_only_within_its_exponents_error_bound(x, y):
    losses = [(x[1], x[0]), (x[2], y[0]), (x[2], y[1])]
    relative = (35 + 6 * sum((abs(a) + abs(b)) / (a - b) for a, b in losses)) * 2.0**-106
    for share, taken in ((1.001, False), (0.8, True)):
        exponent = share * 2.0**-55 / relative
        sigma2 = Fraction(2 * (x[2] - y[0]) * (x[2] - y[1]) / (x[1] - x[0]) / exponent)
        first, yes = np.array([0]), np.array([True])
        edge = Screened(int(exponent) + 40, first, first, first + 2, yes, ~yes, ~yes)
        assert enclosed(ec.Samples.of(*np.array([x, y])), sigma2, edge) == [taken]


@pytest.mark.parametrize("sign", [1, -1])
def test_cancellation_counts_below_a_barrier_as_above_it(sign):
    a, b = (bulk.shortest_decimals(np.array([8 + side * 0.25])) for side in (sign, -sign))
    assert bulk._difference(a, b)[1].tolist() == [32]
