"""The bulk sum in floats against Arb, edge by edge."""

from fractions import Fraction

import numpy as np
import pytest
from flint import arb

import exactconley as ec
from exactconley.bridge.bulk import bulk_hazard
from exactconley.bridge.screening import screen
from exactconley.exact.enclosure import ball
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


@pytest.mark.parametrize(("exponent", "shift"), [(1e9, 1e9), (3, 0), (30, 1e15)])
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
