"""Double-double arithmetic against exact rationals."""

import math
import operator
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from exactconley.exact.pairs import Pair, shortest_decimals, two_sum

U2 = Fraction(1, 2**106)
RNG = np.random.default_rng(1)
TENS = 10.0 ** np.arange(-6, 15)
FLOATS = {
    "any size": RNG.choice([-1, 1], 4000) * 10 ** RNG.uniform(-6, 15, 4000),
    "short": np.round(RNG.uniform(-9, 9, 1000), 5),
    "grid": np.linspace(0.02, 0.99, 2000),
    "dyadic, with ties": RNG.integers(1, 2**18, 4000) / 2.0 ** RNG.integers(10, 20, 4000),
    "powers of two": 2.0 ** np.arange(-19, 50),
    "near powers of ten": np.r_[TENS, np.nextafter(TENS[1:], 0), np.nextafter(TENS, np.inf), 0],
}


def values(pair):
    return [Fraction(high) + Fraction(low) for high, low in zip(*pair, strict=True)]


@pytest.mark.parametrize("floats", FLOATS.values(), ids=FLOATS)
def test_shortest_decimals_are_those_of_repr(floats):
    pair = shortest_decimals(floats)
    known = ~np.isnan(pair.low)
    assert known.mean() > 0.99
    for value, meant in zip(values(pair.at(known)), floats[known].tolist(), strict=True):
        assert abs(value - Fraction(repr(meant))) <= 3 * U2 * abs(value)


def test_floats_out_of_range_are_unknown():
    assert np.isnan(shortest_decimals(np.array([9e-7, 1e15, -1e300, 5e-324])).low).all()


@pytest.mark.parametrize(
    ("method", "exact", "bound"),
    [
        (Pair.minus, operator.sub, lambda a, b: 3 * (abs(a) + abs(b))),
        (Pair.times, operator.mul, lambda a, b: 9 * abs(a * b)),
        (Pair.over, operator.truediv, lambda a, b: 16 * abs(a / b)),
    ],
)
def test_error_bounds(method, exact, bound):
    rng = np.random.default_rng(2)
    a, b = (two_sum(rng.uniform(-2, 2, 1000), rng.uniform(-1, 1, 1000) / 2**50) for _ in "ab")
    for p, q, result in zip(values(a), values(b), values(method(a, b)), strict=True):
        assert abs(result - exact(p, q)) <= bound(p, q) * U2


def close_calls():
    """Floats m 2^e for which m or m + 1/2 falls next to a decimal, or midway between two."""
    for decade, digits, halves in product(range(-6, 4), (15, 16, 17), (1, 2)):
        places = digits - 1 - decade
        for e in range(math.frexp(10.0**decade)[1] - 53, math.frexp(10.0**decade)[1] - 49):
            # In units of the last digit, k / halves is k 5^places / modulus.
            modulus = halves << -(e + places)
            for miss in range(-9, 10):
                k = (miss + modulus // 2 * (halves == 1)) * pow(5, -places, modulus) % modulus
                m = (k + modulus * ((halves << 52) // modulus + 1)) // halves
                yield from (math.ldexp(m, e), math.ldexp(m + 1, e))


def test_close_calls_are_right_or_unknown():
    floats = np.array(list(close_calls()))
    pair = shortest_decimals(floats)
    known = ~np.isnan(pair.low)
    assert 0.1 < known.mean() < 0.9
    for value, meant in zip(values(pair.at(known)), floats[known].tolist(), strict=True):
        assert abs(value - Fraction(repr(meant))) <= 3 * U2 * value
