"""Penalised least squares in floats, and the evidence for each stiffness."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from exactconley.exact.column import Floats, Indices
from exactconley.models.bsplines import Basis

ORDER = 3
# In units of the squared range of y.
FLOOR = 1e-18
_STIFFNESSES = 2.0 ** np.arange(-26, 30)
# A stiffness is plausible if the log of its evidence is this near the best. More admits more
# noise among nearly exact samples, and so wider bands.
_PLAUSIBLE = 0.5


@dataclass(frozen=True, eq=False)
class Regression:
    """Samples sorted by x, with each piece's rows of [B y] reduced to a triangle.

    Orthogonal reductions never square the condition number, which nearly exact data cannot afford.
    """

    y: Floats
    basis: Basis
    # The first row of each piece, and then the number of rows.
    firsts: Indices
    triangles: Floats
    weights: Floats

    @classmethod
    def of(cls, units: Floats, y: Floats, pieces: int) -> Self:
        """With equal weights, for x's in the units in which the range is [0, 1]."""
        basis, triangles = Basis.at(units, pieces), np.zeros((pieces, 5, 5))
        firsts = basis.piece.searchsorted(np.arange(pieces + 1))
        for piece, (i, j) in enumerate(pairwise(firsts)):
            rows = np.column_stack([basis.values[i:j], y[i:j]])
            triangles[piece, : min(j - i, 5)] = np.linalg.qr(rows, "r") if j - i > 5 else rows
        return cls(y, basis, firsts, triangles, np.ones(pieces))

    @property
    def freedom(self) -> int:
        """The posterior's degrees of freedom."""
        return len(self.y) - ORDER

    @cached_property
    def differences(self) -> Floats:
        """The matrix D."""
        return np.diff(np.eye(len(self.weights) + 3), ORDER, axis=0)

    @cached_property
    def triangle(self) -> Floats:
        """One square triangle for all the weighted rows of [B y]."""
        pieces = len(self.weights)
        rows = np.zeros((pieces, 5, pieces + 4))
        for piece, triangle in enumerate(self.triangles * np.sqrt(self.weights)[:, None, None]):
            rows[piece, :, piece : piece + 4], rows[piece, :, -1] = triangle[:, :4], triangle[:, 4]
        return np.asarray(np.linalg.qr(rows.reshape(-1, pieces + 4), "r"))

    def solved(self, stiffness: Floats | float) -> tuple[Floats, Floats, float]:
        """The posterior's centre, a root R of H^-1 = R R', and the estimate of s^2."""
        penalty = np.pad(self.differences, ((0, 0), (0, 1))).T * np.sqrt(stiffness)
        both = np.asarray(np.linalg.qr(np.vstack([self.triangle, penalty.T]), "r"))
        root = np.linalg.inv(both[:-1, :-1])
        return root @ both[:-1, -1], root, (both[-1, -1] ** 2 + FLOOR) / self.freedom

    @cached_property
    def scan(self) -> "Scan":
        """The posterior of one stiffness for the whole range, over powers of two."""
        # In one basis both B'WB and D'D are diagonal, with the entries `data` and `penalty`.
        size = len(self.triangle) - 1
        stacked, upper = np.linalg.qr(np.vstack([self.triangle[:-1, :-1], self.differences]))
        left, cosines, right = np.linalg.svd(stacked[:size])
        data, penalty = cosines**2, ((stacked[size:] @ right.T) ** 2).sum(axis=0)
        diagonal = data + _STIFFNESSES[:, None] * penalty
        unexplained = _STIFFNESSES[:, None] * penalty / diagonal
        targets, beyond = left.T @ self.triangle[:-1, -1], self.triangle[-1, -1]
        q = unexplained @ targets**2 + beyond**2 + FLOOR
        parameters = size - unexplained.sum(axis=1)

        # Twice the log of the evidence. The last two terms only compare different weights.
        twice = (size - ORDER) * np.log(_STIFFNESSES) - np.log(diagonal).sum(axis=1)
        twice -= self.freedom * np.log(q)
        twice += np.diff(self.firsts) @ np.log(self.weights)
        twice -= 2 * np.log(np.abs(upper.diagonal())).sum()
        mass = np.exp((twice - twice.max()) / 2)
        quartile, mode = np.cumsum(mass).searchsorted(mass.sum() / 4), mass.argmax()
        half = np.argmax(parameters <= ORDER + self.freedom / 2)
        return Scan(
            _STIFFNESSES[quartile],
            _STIFFNESSES[mode],
            _STIFFNESSES[half],
            parameters[mode],
            q[mode] / self.freedom,
            twice.max() / 2,
            q[twice > twice.max() - 2 * _PLAUSIBLE].max() / self.freedom,
            q[quartile] / self.freedom / _STIFFNESSES[quartile],
        )


@dataclass(frozen=True)
class Scan:
    """Three stiffnesses, and what holds at the most probable."""

    lower_quartile: float
    mode: float
    # The least that leaves half of the degrees of freedom to the noise.
    half_residual: float
    # The effective number of parameters, the estimate of s^2, and the log of the evidence.
    parameters: float
    variance: float
    evidence: float
    # The largest s^2 that is plausible, and s^2 / stiffness at the lower quartile.
    most_variance: float
    prior_variance: float
