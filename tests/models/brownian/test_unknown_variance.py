"""sigma2="estimate", against quadrature and exact sums."""

from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from plain_model import few_steps, paper
from scipy import integrate, special

import exactconley as ec
from exactconley.diagnosis.roughness import excess_roughness, misfit
from exactconley.models.brownian.variance import UnknownVariance, increment_sum


def exact_sum(samples):
    x, y = samples.x, samples.y
    return sum((y[n] - y[n - 1]) ** 2 / (x[n] - x[n - 1]) for n in range(1, len(x)))


def by_quadrature(certificate):
    x, y = certificate.samples.x.floats, certificate.samples.y.floats
    p, q, total = y[:-1], y[1:], float(exact_sum(certificate.samples))
    alpha, beta = np.array([certificate.lattice.band(n) for n in range(1, len(x))], float).T
    shifts = 2 * (beta - alpha) * np.arange(-30, 31)[:, None]

    def probability(level):
        s = np.diff(x) * total / special.chdtri(len(p), level)
        shifted, mirrored = (
            np.exp(((q - p) ** 2 - (q - start - shifts) ** 2) / (2 * s)).sum(axis=0)
            for start in (p, 2 * alpha - p)
        )
        return np.where((beta - alpha) ** 2 > s / 10, shifted - mirrored, 0).prod()

    return integrate.quad(probability, 0, 1, epsabs=1e-7)[0]


def check(certificate, width):
    truth = by_quadrature(certificate)
    assert 0.05 < truth < 0.95
    assert truth in certificate.probability and 1 - truth in certificate.failure
    for enclosure in (certificate.probability, certificate.failure):
        assert enclosure.upper - enclosure.lower <= width


def test_the_average_against_quadrature():
    check(ec.certify([0, 1], [0.4, 0.6], sigma2="estimate", blocks=[]), 0.001)


def test_the_average_over_a_lattice_and_over_uneven_samples(monkeypatch):
    few_steps(monkeypatch, 0.009)
    check(paper("6.2", sigma2="estimate"), 0.01)
    check(ec.certify([0, 1, 3, 4], [1, 2.5, 2, 3], sigma2="estimate", blocks=[]), 0.01)


def test_the_mass_allows_for_any_sum_within_its_bounds():
    lattice = ec.certify([0, 1], [0.4, 0.6], sigma2=1, blocks=[]).lattice

    def mass(lower, upper):
        posterior = UnknownVariance(lattice.samples, Fraction(lower), Fraction(upper))
        return posterior._step(lattice, Fraction(1), "arb").mass_below

    assert mass(1, 2).contains(mass(1, 1)) and mass(1, 2).contains(mass(2, 2))
    assert float(mass(2, 2)) == pytest.approx(special.chdtrc(1, 2))


@pytest.mark.parametrize(
    ("origin", "unit", "level", "height"),
    [
        (0, 1, 0, 1),
        ("1e6", 1, 0, 1),
        (0, 1, "1e6", 1),
        ("1e15", 1, "-1e15", 1),
        (0, "1e-400", 0, "1e-400"),
        (0, "1e-95", 0, "1e-95"),
        (0, "1e60", 0, "1e55"),
        (0, "1e400", 0, "1e400"),
        (0, 1, 0, "1e-200"),
    ],
)
@pytest.mark.parametrize("edges", [1, 200])
def test_the_sum_of_increments_is_enclosed(edges, origin, unit, level, height):
    draw = np.random.default_rng(edges)
    x = [Fraction(origin) + Fraction(unit) * Fraction(k, 3) for k in range(edges + 1)]
    rises = draw.integers(-9, 9, edges + 1).tolist()
    y = [Fraction(level) + Fraction(height) * Fraction(k, 7) for k in rises]
    samples = ec.Samples.of(x, y)
    lower, upper = increment_sum(samples)
    assert lower <= exact_sum(samples) <= upper <= lower * (1 + Fraction(1, 10**8))


@pytest.mark.parametrize("far", ["x", "y"])
def test_the_sum_allows_for_the_rounding_of_the_samples(far):
    # So far from zero that floats are off in the 12th digit, and so near that they are still used.
    for k in range(1, 30):
        columns = {
            "x": [0, 1],
            "y": [0, 1],
            far: [65536 + Fraction(k, 31), 65537 + Fraction(k, 37)],
        }
        samples = ec.Samples.of(**columns)
        lower, upper = increment_sum(samples)
        assert lower <= exact_sum(samples) <= upper


def test_both_tails_of_the_posterior_count():
    sure = ec.certify(range(41), 20 + np.arange(41) % 3 / 100, sigma2="estimate", blocks=[])
    assert sure.probability.upper == 1 and 1e-8 < sure.failure.upper < 1e-3
    assert sure.failure.lower < 1e-100


def test_the_sum_allows_for_the_rounding_of_its_additions(monkeypatch):
    # With exact differences and all digits shown, nothing else can hide a missing allowance.
    module = "exactconley.models.brownian.variance"
    monkeypatch.setattr(f"{module}.gap_below", np.subtract)
    monkeypatch.setattr(f"{module}.length_above", lambda length, _: length)
    monkeypatch.setattr(f"{module}._DIGITS", 25)
    for size in (*range(2, 20), 50, 51, 52):
        y = np.random.default_rng(size).integers(0, 99, size)
        samples = ec.Samples.of(7 * np.arange(size), y)
        lower, upper = increment_sum(samples)
        assert lower <= exact_sum(samples) <= upper


def test_equal_values_say_nothing_about_the_variance():
    with pytest.raises(ec.InputError, match="all y are equal"):
        ec.certify([0, 1, 2], [1, 1, 1], sigma2="estimate", blocks=[])


def test_a_smooth_map_sampled_densely_in_places_is_refused():
    x = np.r_[np.linspace(0, 0.4, 5), np.linspace(0.45, 0.55, 500), np.linspace(0.6, 1, 5)]
    with pytest.raises(ec.InputError, match=r"longest .* edges.*Give sigma2"):
        ec.certify(x, 0.1 + 3.2 * x * (1 - x), sigma2="estimate", blocks=[])


def test_one_rough_stretch_is_refused_by_its_place():
    y = 500 + np.random.default_rng(0).normal(size=1001).cumsum()
    y[600:616:2] += 40
    with pytest.raises(ec.InputError, match=r"the samples in \[60\d, 6[01]\d\]"):
        ec.certify(range(1001), y, sigma2="estimate", blocks=[])


def test_brownian_samples_pass_and_a_variance_far_too_small_shows():
    draw = np.random.default_rng(1)
    for edges in (2, 10, 100, 1000) * 25:
        lengths = draw.exponential(size=edges)
        steps = np.sqrt(lengths) * draw.normal(size=edges)
        samples = ec.Samples.of(np.r_[0, lengths.cumsum()], np.r_[0, steps.cumsum()])
        x, y = samples.x.floats, samples.y.floats
        assert misfit(x, y, str) is None and excess_roughness(x, y, 1) is None
    assert excess_roughness(x, y, 0.1) == pytest.approx(10, rel=0.2)


def test_an_edge_has_no_probability_of_its_own(monkeypatch):
    few_steps(monkeypatch)
    certificate = paper("6.1", sigma2="estimate")
    assert all(
        left < right
        for left, right in pairwise(map(Fraction, certificate.to_dict()["sigma2_steps"]))
    )
    with pytest.raises(ec.InputError, match="known sigma2"):
        certificate.edge(1)


@pytest.mark.parametrize(("x_origin", "y_origin"), [(-30_000, 0), (0, -30_000), (-1, -1)])
def test_the_sum_of_increments_allows_for_rounding_below_zero(x_origin, y_origin):
    for k in range(1, 30):
        run, rise = Fraction(900 + k, 1000), Fraction(999 - k, 1000)
        samples = ec.Samples.of([x_origin, x_origin + run], [y_origin, y_origin + rise])
        lower, upper = increment_sum(samples)
        assert lower <= rise**2 / run <= upper
