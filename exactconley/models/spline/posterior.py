"""The posterior of the spline's coefficients, in balls. proofs/ derives it.

It is Student's law with n - order degrees of freedom, centre c = H^-1 B'Wy and scale matrix
S = (Q / freedom) H^-1, where Q = y'Wy - c'B'Wy + floor. H has three bands beside its diagonal, and
only the same bands of S are ever needed.
"""

from dataclasses import dataclass
from typing import Self

from flint import arb, arb_mat

from exactconley.errors import InputError
from exactconley.exact.enclosure import ball
from exactconley.models.spline.normal_equations import BASIS, NormalEquations, normal_equations
from exactconley.models.spline.observations import Observations
from exactconley.models.spline.prior import SplinePrior
from exactconley.precision import working_precision

# Every ball of a posterior is this accurate, beside the scale that it will be compared with.
BITS = 256
_MOST_BITS = 1 << 16


@dataclass(frozen=True, eq=False)
class SplinePosterior:
    """H is L diag(pivots) L'. ``lower[i][d]`` is L[i + d, i]; ``scale[i][d]`` is S[i, i + d]."""

    prior: SplinePrior
    freedom: int
    centre: list[arb]
    # Q / freedom, which estimates s^2.
    variance: arb
    pivots: list[arb]
    lower: list[list[arb]]
    scale: list[list[arb]]

    @classmethod
    def of(cls, prior: SplinePrior, observations: Observations) -> Self:
        """Assumes at least ``order`` different x's, which makes H positive definite."""
        equations = normal_equations(prior, observations)
        # Balls widen by some bits in each row of the recurrences. That costs width, never truth.
        bits = 2 * BITS + 8 * prior.pieces
        while bits <= _MOST_BITS:
            with working_precision(bits):
                posterior = cls._solved(prior, len(observations) - prior.order, equations)
                if posterior._is_accurate():
                    return posterior
            bits *= 2
        raise InputError("model: its numbers differ too much in size; bring them nearer to 1")

    @classmethod
    def _solved(cls, prior: SplinePrior, freedom: int, equations: NormalEquations) -> Self:
        pivots, lower = _factor([[arb(entry) for entry in row] for row in equations.band])
        right_side = [arb(entry) for entry in equations.right_side]
        centre = _solve(pivots, lower, right_side)
        explained = sum((c * b for c, b in zip(centre, right_side, strict=True)), arb(0))
        variance = (arb(equations.squares) - explained + ball(prior.floor)) / freedom
        scale = [[variance * entry for entry in row] for row in _inverse_band(pivots, lower)]
        return cls(prior, freedom, centre, variance, pivots, lower, scale)

    def _is_accurate(self) -> bool:
        unit = arb(2) ** -BITS
        return all(
            c.rad() ** 2 < unit**2 * row[0] and all(entry.rad() < unit * row[0] for entry in row)
            for c, row in zip(self.centre, self.scale, strict=True)
        )

    def on_piece(self, piece: int) -> tuple[arb_mat, arb_mat]:
        """The centre and the scale matrix of f's coefficients of 1, t, t^2 and t^3 on a piece."""
        basis = arb_mat(BASIS)
        centre = arb_mat([[self.centre[piece + i]] for i in range(4)])
        scale = [[self.scale[piece + min(i, j)][abs(i - j)] for j in range(4)] for i in range(4)]
        return basis * centre, basis * arb_mat(scale) * basis.transpose()


def _factor(band: list[list[arb]]) -> tuple[list[arb], list[list[arb]]]:
    """Symmetric elimination, which keeps to the band. It uses ``band`` up."""
    pivots, lower = [], []
    for i, row in enumerate(band):
        column = [entry / row[0] for entry in row]
        for d in _beside(i, len(band)):
            for e in range(d, 4):
                band[i + d][e - d] -= column[d] * row[e]
        pivots.append(row[0])
        lower.append(column)
    return pivots, lower


def _solve(pivots: list[arb], lower: list[list[arb]], right_side: list[arb]) -> list[arb]:
    """H^-1 times a vector: forward through L, the pivots, and back through L'."""
    size, vector = len(pivots), list(right_side)
    for i in range(size):
        for d in _beside(i, size):
            vector[i + d] -= lower[i][d] * vector[i]
    for i in reversed(range(size)):
        vector[i] /= pivots[i]
        for d in _beside(i, size):
            vector[i] -= lower[i][d] * vector[i + d]
    return vector


def _inverse_band(pivots: list[arb], lower: list[list[arb]]) -> list[list[arb]]:
    """The bands of Z = H^-1, by Takahashi's recurrence.

    L'Z = diag(pivots)^-1 L^-1 is lower triangular with the diagonal 1 / pivots. So for j >= i,
    Z[i, j] = [i = j] / pivots[i] - sum over d of L[i + d, i] Z[i + d, j].
    """
    size = len(pivots)
    band = [[arb(0)] * 4 for _ in range(size)]
    for i in reversed(range(size)):
        beside = _beside(i, size)
        for e in (*beside, 0):  # The diagonal comes last, since it uses the rest of its row.
            entry = 1 / pivots[i] if e == 0 else arb(0)
            for d in beside:
                entry -= lower[i][d] * band[i + min(d, e)][abs(d - e)]
            band[i][e] = entry
    return band


def _beside(i: int, size: int) -> range:
    """The offsets of the bands beside the diagonal in row i."""
    return range(1, min(4, size - i))
