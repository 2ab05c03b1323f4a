"""Ordinary samples that the model does not describe well still give true statements, or none."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest

import exactconley as ec

pytestmark = pytest.mark.filterwarnings("error")

EVEN = np.linspace(0, 1, 20)


def hump(x):
    return 0.8 * np.sin(np.pi * x)


def ricker(x):
    return x * np.exp(2.3 * (1 - x / 50))


def measured(f, x, noise=0.0, seed=0):
    return f, x, f(x) + noise * np.random.default_rng(seed).normal(size=len(x))


def series(f, start, steps, counted=False):
    random, values = np.random.default_rng(2), [start]
    for _ in range(steps):
        values.append(random.poisson(f(values[-1])) if counted else f(values[-1]))
    return f, values[:-1], values[1:]


def rounded(f, x, y):
    return f, x.round(2), y.round(1)


# Each has its true map, its samples, and whether they show anything.
CASES = {
    "counts": (*series(ricker, 20, 200, counted=True), True),
    "mostly zeros": (*series(lambda x: 0.5 + 0 * x, 2, 1000, counted=True), False),
    "extinction": (*series(lambda x: 0.8 * x, 200, 60, counted=True), False),
    "doubling": (*series(lambda x: 2.0 * x, 1, 60), False),
    "an orbit that has settled": (*series(hump, 0.3, 300), True),
    "constant": (*measured(lambda x: 0.5 + 0 * x, EVEN), True),
    "constant, of few samples": (*measured(lambda x: 0.5 + 0 * x, EVEN[::2]), True),
    "zeros": (*measured(lambda x: 0 * x, EVEN - 0.5), True),
    "the diagonal": (*measured(lambda x: x, np.linspace(0, 1, 200), 0.02), False),
    "rounded": (*rounded(*measured(hump, np.linspace(0, 1, 200), 0.03)), True),
    "clusters": (*measured(hump, np.r_[0.1 + EVEN / 50, 0.8 + EVEN / 50], 0.01), True),
    "replicates": (*measured(hump, np.repeat(EVEN[1::4], 20), 0.02), True),
    "fractions": (
        lambda x: 1 / (2 + x),
        [Fraction(1, k) for k in range(1, 99)],
        [Fraction(k, 2 * k + 1) for k in range(1, 99)],
        True,
    ),
    "a step": (*measured(lambda x: np.where(x < 0.5, 0.8, 0.2), np.linspace(0, 1, 99), 0.02), True),
}


@pytest.mark.parametrize("name", CASES)
def test_the_true_map_meets_every_condition_and_the_result_opens_whole(name):
    f, x, y, findable = CASES[name]
    found = ec.certify(x, y)
    assert found.reached == bool(found.claims.all_conditions()) == findable
    for certificate in {found, found.tightened()}:
        for derivative, start, stop, lower, upper in certificate.claims.all_conditions():
            at, step = np.linspace(float(start), float(stop), 200), 1e-7 * float(max(x))
            values = (f(at + step) - f(at - step)) / (2 * step) if derivative else f(at)
            assert (lower is None or lower < values.min()) and (
                upper is None or values.max() < upper
            )
        document = json.loads(json.dumps(certificate.to_dict()))
        assert ec.read_certificate(document).to_dict() == document
    assert str(pickle.loads(pickle.dumps(found))) == str(found)


@pytest.mark.parametrize("confidence", ["1e-300", "0." + "9" * 30, "0." + "9" * 400])
def test_extreme_confidences(confidence):
    certificate = ec.certify(*measured(hump, EVEN, 1e-4)[1:], confidence=confidence)
    ec.verify(certificate)
    assert certificate.reached == bool(certificate.findings) == (len(confidence) < 100)


def test_threads_do_not_disturb_each_others_precision():
    def work(digits):
        ec.band_probability(0.3, 0.6, 0, 1, variance=1, digits=digits, engine="arb")
        return ec.certify(*measured(hump, EVEN, 0.01)[1:]).to_dict()

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(work, [1, 300, 2, 40])) == [work(15)] * 4
