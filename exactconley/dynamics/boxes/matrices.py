"""Stacks of interval matrices, of size at most 3. The first axis runs through the stack."""

from functools import reduce

import numpy as np

from exactconley.dynamics.cubical.grid import Floats
from exactconley.exact.interval import Interval
from exactconley.exact.rounding import TINY, above, gamma


def product(a: Interval, b: Interval) -> Interval:
    terms = (a[:, :, k, None] * b[:, None, k] for k in range(a.lo.shape[2]))
    return reduce(Interval.add, terms)


def inverse(matrices: Floats) -> Interval:
    """By Cramer's rule, which a very short column does not spoil. Unbounded if singular."""
    a, d = Interval.point(matrices), matrices.shape[1]
    if d == 1:
        return a.reciprocal()
    j, i = np.indices((d, d))  # Entry (j, i) of the adjugate is the cofactor of (i, j).
    if d == 2:
        adjugate = Interval.point(matrices[:, 1 - i, 1 - j] * (-1) ** (i + j))
    else:
        i1, i2, j1, j2 = (i + 1) % 3, (i + 2) % 3, (j + 1) % 3, (j + 2) % 3
        adjugate = a[:, i1, j1] * a[:, i2, j2] - a[:, i1, j2] * a[:, i2, j1]
    return adjugate / product(adjugate[:, :1], a[:, :, :1])


def norm(a: Interval) -> Floats:
    """Bound the Euclidean operator norm, tightly if the rows or the columns are orthogonal."""
    if min(a.lo.shape[1:]) <= 1:
        squares = rounded_up((magnitude(a) ** 2).sum((1, 2)), 3)
    else:
        # The square of the norm is an eigenvalue of both products, so no row sum is smaller.
        flipped = Interval(a.lo.transpose(0, 2, 1), a.hi.transpose(0, 2, 1))
        sums = (magnitude(product(*pair)).sum(2).max(1) for pair in ((a, flipped), (flipped, a)))
        squares = rounded_up(np.minimum(*sums), 2)
    bound: Floats = above(np.sqrt(squares))
    return bound


def magnitude(a: Interval) -> Floats:
    largest: Floats = np.maximum(-a.lo, a.hi)
    return largest


def rounded_up(total: Floats, roundings: int) -> Floats:
    """Bound a sum of nonnegative products that was found through this many roundings in a row."""
    bound: Floats = above(total * (1 + gamma(roundings + 2)) + TINY)
    return bound
