"""The choice of the model follows the samples' noise and shape."""

import re

import numpy as np
import pytest
from plain_spline import kinds, noisy

import exactconley as ec


def series(step, start, count):
    values = [start]
    for _ in range(count):
        values.append(step(values[-1]))
    return values[:-1], values[1:]


@pytest.mark.parametrize("seed", range(6))
def test_noise_in_proportion_to_a_population_gives_it_no_false_fixed_point(seed):
    random = np.random.default_rng(seed)
    decay = series(lambda v: 0.9 * v * np.exp(0.1 * random.normal() - 0.005), 1.0, 60)
    counts = series(lambda n: int(random.poisson(0.8 * n)), 200, 60)
    # Backwards, the pairs are no series, so that no diagnosis of one withholds anything.
    found = [ec.certify(x[::-1], y[::-1], space=(0, None)).findings for x, y in (decay, counts)]
    assert {(each.period, each.intervals[0][0]) for each in found[0] + found[1]} == {(1, 0)}


def test_the_weights_follow_uneven_noise():
    random = np.random.default_rng(0)
    x = random.uniform(-1, 1, 2000)
    certificate = ec.certify(x, x / 2 + np.where(x < 0, 0.01, 0.05) * random.normal(size=2000))
    weights = np.array(certificate.model.prior.weights, dtype=float)
    assert np.median(weights[8:28]) / np.median(weights[36:56]) == pytest.approx(25, rel=0.3)


def test_many_wells_get_more_pieces():
    x, y = noisy(lambda x: x + 0.2 * np.sin(2 * np.pi * x), 0, 30, 3000, 0.005)
    certificate = ec.certify(x, y)
    assert certificate.model.prior.pieces > 64
    assert max(finding.attractors or 0 for finding in certificate.findings) == 30


def test_nothing_is_claimed_far_beyond_the_samples():
    x = np.linspace(0.2, 0.9, 30)
    certificate = ec.certify(x, 3.9 * x * (1 - x))
    assert ("repelling-fixed-point", 1) in kinds(certificate)
    assert all(0.17 < c.start <= c.stop < 0.93 for c in certificate.claims.all_conditions())


def test_y_of_no_size_beside_x():
    x, y = noisy(np.sin, -1, 1, 30, 0.1)
    assert ("attractor", 1) in kinds(ec.certify(x, 1e-200 * y))
    assert ("stable-orbit", 1) in kinds(ec.certify(np.linspace(0, 1, 12), [0.5] * 12))


def test_many_samples_tell_a_parabola_from_a_tent():
    parabola = ec.certify(*noisy(lambda x: 3.5 * x * (1 - x), 0.05, 0.95, 30_000, 0.01))
    assert ("stable-orbit", 4) in kinds(parabola)
    tent = ec.certify(*noisy(lambda x: 0.1 + 1.6 * np.minimum(x, 1 - x), 0, 1, 30_000, 0.05))
    ((lo, hi),) = tent.tightened().tiles[0].intervals
    assert lo < 0.1 + 1.6 * (1 - hi) and hi > 0.9


@pytest.mark.parametrize("count", [10, 14, 20])
def test_few_even_samples_are_not_taken_as_exact(count):
    x = np.linspace(0.02, 3, count)
    for seed in range(3):
        y = x * np.exp(2.6 * (1 - x)) + 0.02 * np.random.default_rng(seed).normal(size=count)
        assert (
            float(
                re.search(r"deviation of (\S+?)\.?$", ec.certify(x, y).model.description().noise)[1]
            )
            > 0.005
        )


def test_a_run_of_zeros_among_yes_and_no_is_no_attractor():
    random = np.random.default_rng(0)
    x = random.random(100)
    certificate = ec.certify(x, 1.0 * (random.random(100) < 0.8 * np.sin(np.pi * x)))
    # The mean is 0.8 sin(pi x), which repels from 0, and has a fixed point near 0.67.
    (finding,) = certificate.findings
    ((lo, hi),) = finding.intervals
    assert finding.kind == "fixed-point" and 0.3 < lo < 0.67 < hi
