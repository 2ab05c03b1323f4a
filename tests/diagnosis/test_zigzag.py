"""The screen for samples that zigzag more than a Brownian path."""

import re
from fractions import Fraction

import numpy as np
import pytest

import exactconley as ec
from exactconley.diagnosis import roughness


def zigzag(samples, sigma2):
    return roughness.zigzag(samples.x.floats, samples.y.floats, sigma2)


def noisy_line(count):
    x = np.linspace(0, 1, count)
    return ec.Samples.of(x, 0.05 + 0.9 * x + np.random.default_rng(0).normal(0, 0.02, count))


@pytest.mark.parametrize("count", [30, 50, 1000, 100_000])
def test_noise_contradicts_a_small_variance_and_the_one_named_passes(count):
    samples = noisy_line(count)
    enough = Fraction(zigzag(samples, Fraction(1, 1000)).split()[-1])
    assert zigzag(samples, enough) is None
    # Noise of variance v gives the bends of a path with sigma2 = 3v/h.
    assert 0.1 < enough / (3 * 0.02**2 * count) < 5


def test_much_noise_contradicts_every_variance():
    assert re.search(r"correlation of -0\.[45]", zigzag(noisy_line(2000), None))


def test_brownian_paths_pass():
    draw = np.random.default_rng(1)
    for edges in (12, 30, 100, 5000) * 20:
        lengths = draw.exponential(size=edges) ** draw.integers(3)
        steps = np.sqrt(lengths) * draw.normal(size=edges)
        samples = ec.Samples.of(lengths.cumsum(), steps.cumsum())
        assert zigzag(samples, Fraction(1)) is None and zigzag(samples, None) is None


@pytest.mark.parametrize("count", [12, 25, 1000])
def test_steep_curved_and_broken_maps_pass(count):
    x = np.linspace(0, 1, count)
    for y in (0.3 * x, 4 * x * (1 - x), np.tanh(50 * (x - 0.5)), abs(x - 0.4), (x + 0.382) % 1):
        samples = ec.Samples.of(x, y)
        assert zigzag(samples, Fraction(1, 10**9)) is None and zigzag(samples, None) is None


def test_few_samples_pass():
    for name in ("6.1", "6.2", "6.3"):
        samples = ec.Samples.of(*ec.read_pairs(f"example:{name}"))
        assert zigzag(samples, Fraction(1, 10**6)) is None and zigzag(samples, None) is None
