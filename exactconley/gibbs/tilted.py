"""Integrals of exp(f) and of g exp(f) over a cell, where f and g are Taylor models."""

from fractions import Fraction
from itertools import pairwise
from typing import Any

import numpy as np

from exactconley.exact.interval import Interval
from exactconley.exact.rounding import gamma
from exactconley.exact.taylor import Taylor

_ONE, _TWO = Interval.point(1.0), Interval.point(2.0)
_UNIT = Interval(-1.0, 1.0)


class Tilted:
    """The measure exp(f) (1 + taper s) / 4 on the square of (s, t), for |taper| <= 1.

    Write f = a s + b t + q + r, where q has the terms of degree two and three, and r is the
    centre with the error. Without q and r, s and t are independent and have known moments. Call
    that the linear tilt.
    """

    def __init__(self, f: Taylor, taper: Interval) -> None:
        (log_s, s), (log_t, t) = _moments(f["s"]), _moments(f["t"])
        factor = _ONE + taper * s[1]
        s = [_ONE, *(((a + taper * b) / factor).meet(_UNIT) for a, b in pairwise(s[1:]))]
        of_s, of_t = [*map(Taylor.of, s)], [*map(Taylor.of, t[:4])]
        self._moments = {
            "s" * i + "t" * j: of_s[i] * of_t[j] for i in range(4) for j in range(4 - i)
        }
        q = {name: c for name, c in f.terms.items() if name not in ("s", "t", "w")}
        r = Taylor(f.centre, {"w": f["w"]}, f.error)
        # A bound above max q - min q. The squares run over [0, 1], and the others over [-1, 1].
        sizes = (np.abs(c) * (1 if name in ("ss", "tt") else 2) for name, c in q.items())
        spread = Interval.point(sum(sizes, 0.0) * (1 + gamma(16)))
        # By Jensen's and Hoeffding's inequalities, the log of the mean of exp(q) exceeds the mean
        # of q by 0 to spread**2 / 8. It does not exceed max q either.
        excess = np.minimum((spread.square() * Interval.point(1 / 8)).hi, spread.hi)
        log_rest = self._linear_mean(Taylor(0.0, q, 0.0)) + Interval(0.0, excess) + r.range()
        self.log_mass = log_s + log_t + factor.log() + log_rest
        self._swing = spread + _TWO * Interval.point(r.radius)  # How far q + r can vary.

    def mean(self, g: Taylor) -> Interval:
        """The mean of g, once the measure is scaled to a probability."""
        # Two laws whose log densities differ by a function that varies by d are within d/4 in
        # total variation, and g varies by at most twice its radius.
        shift = (self._swing * Interval.point(g.radius / 2)).hi
        return (self._linear_mean(g) + Interval(-shift, shift)).meet(g.range())

    def _linear_mean(self, g: Taylor) -> Interval:
        g = g.without_w()
        # No moment is above 1 in size, so the error's reserve covers the rounding of this sum.
        centre, error = g.centre, g.error
        for name, c in g.terms.items():
            moment = self._moments[name]
            centre, error = centre + c * moment.centre, error + np.abs(c) * moment.error
        return Taylor(centre, {}, error).range()


def _moments(slope: Any) -> tuple[Interval, list[Interval]]:
    """For s uniform on [-1, 1]: the log of the mean of exp(a s), and the tilted means of 1 to s**4.

    The mean is sinh(a)/a, the product of 1 + v over v = (a / k pi)**2 and k >= 1. The sums of
    v, v**2 and v**3 are a**2/6, a**4/90 and a**6/945.
    """
    a = Interval.point(slope)
    square = a.square()

    def alternating(first: int, second: int, third: int) -> Interval:
        """1/first - a**2/second, plus at most a**4/third."""
        p, q, r = (Interval.constant(Fraction(1, d)) for d in (first, second, third))
        return p - square * (q - Interval(0.0, (square * r).hi))

    # log(1 + v) is v - v**2/2, plus at most v**3/3.
    log = (square * alternating(6, 180, 2835)).meet(Interval(0.0, np.abs(slope)))
    # The first moment is the log's derivative, the sum of 2v / (1 + v) over a. Here
    # v / (1 + v) is v - v**2, plus at most v**3, and it lies between 0 and v.
    ratio = alternating(3, 45, 472).meet(Interval(0.0, Interval.constant(Fraction(1, 3)).hi))
    # Integration by parts gives the second moment.
    first, second = (a * ratio).meet(_UNIT), _ONE - _TWO * ratio
    # Pairing s with -s shows that odd moments shrink with the power, and that a tilt raises even
    # ones, here from 1/5.
    third = Interval(np.minimum(first.lo, 0.0), np.maximum(first.hi, 0.0))
    return log, [_ONE, first, second, third, Interval(0.19, second.hi)]
