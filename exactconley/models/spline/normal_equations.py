"""H, B'Wy and y'Wy, as exact rationals. The samples enter the posterior through these alone."""

from itertools import pairwise
from math import comb
from operator import mul
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat

from exactconley.exact.column import Column, Indices
from exactconley.exact.integers import over_one_denominator
from exactconley.exact.numbers import as_fmpq
from exactconley.models.bsplines import SIX_TIMES_BASIS
from exactconley.models.spline.observations import Observations
from exactconley.models.spline.prior import SplinePrior
from exactconley.progress import track

BASIS = fmpq_mat(SIX_TIMES_BASIS) / 6
# The weights of a difference of coefficients, by its order.
_DIFFERENCES = {2: (1, -2, 1), 3: (-1, 3, -3, 1)}
_ROWS_AT_ONCE = 1 << 14


class NormalEquations(NamedTuple):
    """``band[i][d]`` is H[i, i + d] for d from 0 to 3, where H = B'WB + D'ΛD is symmetric."""

    band: list[list[fmpq]]
    right_side: list[fmpq]
    squares: fmpq


def normal_equations(prior: SplinePrior, observations: Observations) -> NormalEquations:
    """Sum over the samples, all of which must lie in the prior's range."""
    size, data = prior.pieces + 3, observations.by_x
    band = [[fmpq(0)] * 4 for _ in range(size)]
    right_side, squares = [fmpq(0)] * size, fmpq(0)

    # A sample on a knot belongs to the piece on its right, if there is one.
    inner_knots = Column.of([prior.knot(k) for k in range(1, prior.pieces)], "knots")
    firsts = [0, *data.x.searchsorted(inner_knots, "left").tolist(), len(data)]
    for piece, (first, stop) in enumerate(track(list(pairwise(firsts)), "summing")):
        weight, basis = as_fmpq(prior.weights[piece]), None
        for start in range(first, stop, _ROWS_AT_ONCE):
            basis = basis or _basis_in_powers_of_x(prior, piece)
            powers, mixed, square = _sums(data, np.arange(start, min(start + _ROWS_AT_ONCE, stop)))
            gram = basis.transpose() * powers * basis * weight
            moment = basis.transpose() * mixed * weight
            for i in range(4):
                right_side[piece + i] += moment[i, 0]
                for j in range(i, 4):
                    band[piece + i][j - i] += gram[i, j]
            squares += weight * square

    difference = _DIFFERENCES[prior.order]
    for first, stiffness in enumerate(map(as_fmpq, prior.stiffness)):
        for i, left in enumerate(difference):
            for d, right in enumerate(difference[i:]):
                band[first + i][d] += stiffness * (left * right)
    return NormalEquations(band, right_side, squares)


def _basis_in_powers_of_x(prior: SplinePrior, piece: int) -> fmpq_mat:
    """The four B-splines on a piece. Row j has their coefficients of x^j."""
    # With t = (x - knot) / width, the binomial theorem gives t^k in powers of x.
    knot, width = as_fmpq(prior.knot(piece)), as_fmpq(prior.width)
    t_powers = [
        [comb(k, j) * (-knot) ** (k - j) / width**k if j <= k else 0 for k in range(4)]
        for j in range(4)
    ]
    return fmpq_mat(t_powers) * BASIS


def _sums(data: Observations, rows: Indices) -> tuple[fmpq_mat, fmpq_mat, fmpq]:
    """Over some rows: the sums of x^(i + j), those of x^i y, and that of y^2, for i, j up to 3."""
    x, x_unit = over_one_denominator(data.x, rows)
    y, y_unit = over_one_denominator(data.y, rows)
    x2 = list(map(mul, x, x))
    x3 = list(map(mul, x2, x))
    of_x = len(x), sum(x), sum(x2), sum(x3), _dot(x2, x2), _dot(x2, x3), _dot(x3, x3)
    with_y = sum(y), _dot(x, y), _dot(x2, y), _dot(x3, y)
    powers = [fmpq(total, x_unit**k) for k, total in enumerate(of_x)]
    mixed = [[fmpq(total, x_unit**k * y_unit)] for k, total in enumerate(with_y)]
    square = fmpq(_dot(y, y), y_unit**2)
    return fmpq_mat([powers[i : i + 4] for i in range(4)]), fmpq_mat(mixed), square


def _dot(left: list[int], right: list[int]) -> int:
    return sum(map(mul, left, right))
