"""Markov chains and the dynamic linear model, against other formulas."""

import math
from fractions import Fraction as F
from itertools import pairwise

import numpy as np
import pytest

from exactconley import InputError, gibbs

P, Q = [[0.9, 0.1], [0.4, 0.6]], [[0.8, 0.2], [0.5, 0.5]]


def test_markov_posterior_step_by_step():
    path, initial = [1, 1, 0, 0, 0, 1], [["1/3", "2/3"], [0.5, 0.5]]
    joint = [
        weight * (F(first[1]) * math.prod(F(str(chain[a][b])) for a, b in pairwise(path))) ** 2
        for weight, chain, first in zip((F(1, 4), F(3, 4)), (P, Q), initial, strict=True)
    ]
    result = gibbs.markov_posterior(np.array([P, Q]), path, weights=[1, 3], initial=initial, psi=2)
    assert result == ([term / sum(joint) for term in joint], sum(joint))


def test_markov_limits():
    n, path = 20_000, [0]
    for draw in np.random.default_rng(0).random(n):
        path.append(int(draw > P[path[-1]][0]))
    (true, false), evidence = gibbs.markov_posterior([P, Q], path)
    flows = np.array([[0.8], [0.2]]) * P

    def rate(value):
        return (math.log(value.numerator) - math.log(value.denominator)) / n

    assert rate(true / false) == pytest.approx(np.sum(flows * np.log(np.divide(P, Q))), rel=0.15)
    assert -rate(evidence) == pytest.approx(-np.sum(flows * np.log(P)), rel=0.04)


def test_linear_posterior_is_the_kalman_filter():
    rng = np.random.default_rng(0)
    moves, views, data = (rng.integers(-3, 4, size) for size in ((4, 2, 2), (5, 1, 2), (5, 1)))
    # The filter runs on (x_0, x_t), in Fractions. psi = 2 halves the noise.
    mean = np.array([F(1), F(-1, 2)] * 2)
    spread = np.tile(np.array([[F(2), F(1)], [F(1), F(3)]]), (2, 2))
    for t in range(5):
        move = np.eye(4, dtype=int)
        move[2:, 2:] = moves[t - 1] if t else move[2:, 2:]
        move, view = move.astype(object), np.array([0, 0, *views[t, 0].tolist()], dtype=object)
        mean, spread = move @ mean, move @ spread @ move.T
        gain = spread @ view / (view @ spread @ view + F(1, 20))
        mean = mean + gain * (int(data[t, 0]) - view @ mean)
        spread = spread - np.outer(gain, view @ spread)
    result = gibbs.linear_posterior(
        moves, views, data, noise=[[0.1]], mean=[1, -0.5], covariance=[[2, 1], [1, 3]], psi=2
    )
    expected = mean[:2], spread[:2, :2], mean[2:], spread[2:, 2:]
    assert result == tuple(part.tolist() for part in expected)


def linear(**change):
    usual = {"noise": [[1]], "mean": [0], "covariance": [[1]], "observations": [[1], [2]]}
    return gibbs.linear_posterior([[1]], [[1]], **{**usual, **change})


def test_a_constant_level_is_conjugate():
    assert linear() == ([1], [[F(1, 3)]], [1], [[F(1, 3)]])


@pytest.mark.parametrize(
    "run, message",
    [
        (lambda: gibbs.markov_posterior([], [0]), "chains"),
        (lambda: gibbs.markov_posterior([P], [0, 2]), "from 0 to 1"),
        (lambda: gibbs.markov_posterior([P], [0, 1], psi=0.5), "psi"),
        (lambda: gibbs.markov_posterior([P], [0, 1], psi=10**9), "limit"),
        (lambda: gibbs.markov_posterior([[[0.5, 0.4], [1, 0]]], [0]), "sum to exactly 1"),
        (lambda: gibbs.markov_posterior([[[1, 0], [0, 1]]], [0, 1]), "no chain"),
        (lambda: linear(noise=[[0]]), "positive definite"),
        (lambda: linear(covariance=[[-1]]), "positive definite"),
        (lambda: linear(observations=[[1, 2]]), "give 1"),
        (lambda: linear(psi=0), "psi"),
    ],
)
def test_bad_input(run, message):
    with pytest.raises(InputError, match=message):
        run()
