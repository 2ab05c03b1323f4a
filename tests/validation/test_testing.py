"""The assertions pass right functions, and catch wrong ones on small inputs."""

import math
from fractions import Fraction

import numpy as np
import plain_model as plain
import pytest
from hypothesis import given, settings

import exactconley as ec
from exactconley import testing


def float_pi(start, end, lower, upper, variance):
    """The paper's series, as one would write it."""
    a, b, c, d = (
        float(v) / math.sqrt(variance)
        for v in (upper - end, upper - start, end - lower, start - lower)
    )
    m = np.arange(1, 2000)
    cross = m * (m - 1) * (a * d + c * b)
    both = m**2 * (a * b + c * d) + cross
    return np.sum(
        np.exp(-2 * (m**2 * a * b + (m - 1) ** 2 * c * d + cross))
        + np.exp(-2 * ((m - 1) ** 2 * a * b + m**2 * c * d + cross))
        - np.exp(-2 * (both + 2 * m * c * b))
        - np.exp(-2 * (both + 2 * m * a * d))
    )


def caught(assertion, function, words, **options):
    """The input on which the assertion finally fails."""
    calls = []

    def recorded(*case):
        calls.append(case)
        return function(*case)

    with pytest.raises(AssertionError, match=words):
        assertion(recorded, **options)
    return calls[-1]


def test_float64_pi_is_caught_on_a_narrow_band():
    testing.assert_band_probability(float_pi, returns="escape", max_examples=60)
    start, end, lower, upper, variance = caught(
        testing.assert_band_probability, lambda *case: 1 - float_pi(*case), "stay: claimed"
    )
    assert (upper - lower) ** 2 <= variance / 4 and start == end == (lower + upper) / 2


@pytest.mark.parametrize("answer", [math.nan, None, {"lower": 0, "upper": 0}])
def test_an_answer_that_is_no_probability(answer):
    assert caught(testing.assert_band_probability, lambda *_: answer, "stay")[2:] == (0, 1, 1)


def test_an_error_in_the_function_passes_through():
    with pytest.raises(ZeroDivisionError):
        testing.assert_band_probability(lambda start, end, *_: 1 / (end - start))


def test_enclosures_pass():
    def stay(*case):
        return ec.band_probability(*case[:4], variance=case[4], digits=40).stay

    testing.assert_band_probability(stay, inputs=testing.bridges(inside=False), max_examples=30)


def test_a_forgotten_tie_is_caught():
    def right(x, y, sigma2, blocks):
        return {"edges": [{"edge": n, "f_mu": plain.f_mu(x, y, n)} for n in range(1, len(x))]}

    def strict(x, y, sigma2, blocks):
        low, high = sorted(y[:2])
        met = [k for k in range(1, len(x)) if x[k - 1] < high and low < x[k]]
        return {"edges": [{"edge": 1, "f_mu": met}]}

    testing.assert_claims(right, max_examples=20)
    x, y, _, blocks = caught(testing.assert_claims, strict, r"edges\[0\].f_mu")
    assert len(x) <= 4 and set(x) & set(y) and not blocks


def test_a_test_over_q_is_caught_over_z():
    def over_q(a, b):
        return ec.shift_equivalence(a, b, ring="Q").verdict == "equivalent"

    testing.assert_shift_equivalence(over_q, ring="Q", max_examples=20)
    a, b = caught(testing.assert_shift_equivalence, over_q, "different over Z")
    assert len(a) == len(b) == 2 and np.abs([a, b]).max() <= 2
    caught(testing.assert_shift_equivalence, lambda a, b: "different", "not True, False or None")


@pytest.mark.parametrize(
    ("assertion", "answer"),
    [
        (testing.assert_shift_equivalence, None),
        (testing.assert_band_probability, {"lower": 0, "upper": 1}),
        (testing.assert_band_probability, {"lower": -1, "upper": "3/2"}),
        (testing.assert_claims, {"probability": {"lower": 0, "upper": 1}}),
        (testing.assert_claims, {"edges": [{"edge": 1, "stay": {"lower": 0, "upper": 1}}]}),
    ],
)
def test_a_run_that_decides_nothing_fails(assertion, answer):
    caught(assertion, lambda *_: answer, "0 of 10 cases were decided", max_examples=10)


def test_a_run_counts_the_decided_cases(capsys):
    answers = []

    def only_small(a, b):
        answers.append(True if len(a) == 1 else None)
        return answers[-1]

    testing.assert_shift_equivalence(
        only_small, inputs=testing.equivalent_matrices(), max_examples=30
    )
    assert 0 < answers.count(True) < 30
    assert f"{answers.count(True)} of 30 cases were decided" in capsys.readouterr().err


@settings(max_examples=25)
@given(
    testing.samples(),
    testing.samples_with_blocks(),
    testing.bridges(),
    testing.equivalent_matrices(),
)
def test_the_strategies_keep_their_promises(samples, lattice, bridge, pair):
    x, y = samples
    assert x == sorted(set(x)) and len(x) == len(y) <= 13 and x[0] < min(y) <= max(y) < x[-1]
    for block in lattice.blocks:
        edges = plain.edge_set((lattice.x.index(lo), lattice.x.index(hi)) for lo, hi in block)
        assert plain.closure(lattice.x, lattice.y, edges) == edges
    assert bridge.lower < min(bridge[:2]) and max(bridge[:2]) < bridge.upper
    assert all(Fraction(float(v)) == v for v in (*x, *y, *bridge, lattice.sigma2))
    assert ec.shift_equivalence(*pair).verdict != "different"
