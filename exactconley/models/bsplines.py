"""Cubic B-splines on equal pieces of [0, 1], and their tensor products.

Coefficients are numbered with the last axis running fastest. SciPy's B-splines have no error bound,
and take longer to import than a whole run in one variable takes.
"""

import math
from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple, Self

import numpy as np

from exactconley.exact.column import Floats, Indices

# Six times the four B-splines that meet a piece. Row k has the coefficients of t^k, where t runs
# from 0 to 1 along the piece.
SIX_TIMES_BASIS = ((1, 4, 1, 0), (-3, 0, 3, 0), (3, -6, 3, 0), (-1, 3, -3, 1))
# The roundings in one value of `_values`, and in its product with another axis's.
ROUNDINGS = 10


class Basis(NamedTuple):
    """At each of some places: its piece, and the values of the four B-splines that meet there."""

    piece: Indices
    values: Floats

    @classmethod
    def at(cls, units: Floats, pieces: int, derivative: int = 0, length: float = 1) -> Self:
        """The values or, on a range of this length, a derivative, which has no error bound."""
        place = units * pieces
        piece = place.astype(np.intp).clip(0, pieces - 1)
        if not derivative:
            return cls(piece, _values(place - piece))
        powers = np.polynomial.polynomial.polyder(SIX_TIMES_BASIS, derivative, pieces / length) / 6
        return cls(piece, np.vander(place - piece, len(powers), increasing=True) @ powers)

    def times(self, coefficients: Floats) -> Floats:
        """The spline with these coefficients or, of a matrix, the spline of each column."""
        values = self.values.T if coefficients.ndim == 1 else self.values.T[:, :, None]
        return np.asarray(sum(values[k] * coefficients[self.piece + k] for k in range(4)))


def _values(s: Floats) -> Floats:
    """The four B-splines of a piece. No step cancels, so each errs by a few roundings."""
    r = 1 - s
    sixfold = r * r * r, 1 + 3 * r * (1 + r * s), 1 + 3 * s * (1 + r * s), s * s * s
    return np.column_stack(sixfold) / 6


def design(points: Floats, pieces: Sequence[int]) -> Any:
    """The sparse matrix from coefficients to the values at some points of the unit cube."""
    from scipy import sparse

    count = len(points)
    columns, values = np.zeros((count, 1), np.intp), np.ones((count, 1))
    for units, p in zip(points.T, pieces, strict=True):
        piece, own = Basis.at(units, p)
        columns = (columns * (p + 3) + piece[:, None])[:, :, None] + np.arange(4)
        columns = columns.reshape(count, -1)
        values = (values[:, :, None] * own[:, None]).reshape(count, -1)
    starts = np.arange(count + 1) * columns.shape[1]
    return sparse.csr_array((values.ravel(), columns.ravel(), starts), shape=(count, size(pieces)))


def size(pieces: Sequence[int]) -> int:
    """The number of coefficients."""
    return math.prod(p + 3 for p in pieces)


def differences(pieces: Sequence[int], order: int, axis: int) -> Any:
    """The sparse matrix that takes differences of coefficients along one axis."""
    return _product(
        [np.diff(np.eye(p + 3), order if a == axis else 0, axis=0) for a, p in enumerate(pieces)]
    )


def refinement(pieces: Sequence[int]) -> Any:
    """The sparse matrix to the coefficients of the same spline on halved pieces.

    Its entries are exact and nonnegative, and each row adds up to 1.
    """
    factors = [np.zeros((2 * p + 3, p + 3)) for p in pieces]
    for factor in factors:
        for j, row in enumerate(factor):
            shares = (1 / 8, 6 / 8, 1 / 8) if j % 2 else (1 / 2, 1 / 2)
            row[j // 2 : j // 2 + len(shares)] = shares
    return _product(factors)


def _product(factors: list[Floats]) -> Any:
    from scipy import sparse

    return reduce(lambda a, b: sparse.kron(a, b, "csr"), map(sparse.csr_array, factors))
