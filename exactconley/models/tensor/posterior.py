"""The posterior of one component, and a band that holds it with a proved probability.

Everything here is in the units in which each range is [0, 1]. Stack the rows sqrt(w) B of the
samples and sqrt(stiffness) D of each axis into A, and sqrt(w) y and zeros into b. With m the
least-squares solution, H = A'A and Q = |b - Am|^2 + floor, the posterior of a'c is Student's,
with centre a'm and scale sqrt(Q / freedom * a' H^-1 a).
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

import numpy as np

from exactconley.exact.column import Column, Floats
from exactconley.exact.interval import Interval, quiet
from exactconley.exact.numbers import nearest_float
from exactconley.exact.points import Points
from exactconley.exact.rounding import TINY, UP, gamma
from exactconley.models import bsplines
from exactconley.models.draws import Inequalities, Student
from exactconley.models.tensor.band import STEPS, Band
from exactconley.models.tensor.least_squares import LeastSquares, Solution, solve
from exactconley.models.tensor.prior import ComponentPrior, Range, in_units

# A band is this much wider than its proof needs, so that a checker's bounds decide it at once.
_SLACK = 1 + 2.0**-12


@dataclass(frozen=True, eq=False)
class ComponentPosterior:
    """Floats near the posterior, with bounds on how near."""

    prior: ComponentPrior
    freedom: int
    solution: Solution
    # At least sqrt(Q / freedom): the noise at a sample of weight 1.
    noise: float

    @classmethod
    def of(
        cls, prior: ComponentPrior, ranges: tuple[Range, ...], x: Points, y: Column, k: int
    ) -> Self:
        """The posterior of component ``k``, whose samples are ``y``."""
        solution = solve(problem(prior, ranges, x, y, k))
        lo, hi = ranges[k]
        floor = float(Interval.constant(prior.floor / (hi - lo) ** 2).hi)
        freedom = prior.freedom(len(x))
        noise = math.sqrt((solution.misfit**2 + floor) / freedom) * UP
        return cls(prior, freedom, solution, noise)

    @quiet
    def band(self, z: Fraction) -> Band:
        """Bounds on the coefficients on halved pieces, each ``z`` scales or more from its centre.

        A coefficient passes either of its bounds with probability at most Student's tail at z.
        """
        solution, averages = self.solution, bsplines.refinement(self.prior.pieces)
        centre = averages @ solution.coefficients
        rounding = gamma(3 ** len(self.prior.pieces)) * np.abs(solution.coefficients).max()
        reach = nearest_float(z) * self.noise + solution.drift
        radius = (solution.spreads(averages) * reach + rounding + TINY) * UP * _SLACK
        ends = Interval.outward(centre - radius, centre + radius)
        shape = [2 * p + 3 for p in self.prior.pieces]
        lower, upper = np.floor(ends.lo * STEPS), np.ceil(ends.hi * STEPS)
        return Band.of(lower.reshape(shape), upper.reshape(shape))

    def within(self, band: Band) -> Inequalities:
        """A band's claims in floats, for draws."""
        law = Student(self.freedom, self.solution.coefficients, self.solution.root * self.noise)
        ends = band.lower.ravel() / STEPS, band.upper.ravel() / STEPS
        return Inequalities(law, bsplines.refinement(self.prior.pieces), *ends)


@quiet
def problem(
    prior: ComponentPrior, ranges: tuple[Range, ...], x: Points, y: Column, k: int
) -> LeastSquares:
    """Floats near A and b, with bounds on their errors."""
    from scipy import sparse

    pieces, count = prior.pieces, len(x)
    units = [in_units(column, ends) for column, ends in zip(x.columns, ranges, strict=True)]
    points = np.column_stack([unit.lo for unit in units]).clip(0, 1)
    # A row of B adds up to 1, and the absolute values of its derivative along an axis to at most
    # 1.5 for each piece. A point is off by its interval's width, and by a rounding when scaled.
    row_error = gamma(bsplines.ROUNDINGS * len(pieces)) + sum(
        1.5 * p * (_widths(unit).max() + gamma(1)) for p, unit in zip(pieces, units, strict=True)
    )
    # A weight or a stiffness is rounded once, then its root, then a product: three roundings.
    weights = np.ones(count) if prior.weights is None else prior.weights.floats
    roots = np.sqrt(weights)
    blocks = [sparse.diags_array(roots) @ bsplines.design(points, pieces)]
    squared_error = weights.sum() * (row_error + gamma(3)) ** 2
    for axis, stiffness in enumerate(map(nearest_float, prior.stiffness)):
        blocks.append(math.sqrt(stiffness) * bsplines.differences(pieces, prior.order, axis))
        squared_error += blocks[-1].shape[0] * stiffness * (2**prior.order * gamma(3)) ** 2
    matrix = sparse.vstack(blocks, "csr")

    values = in_units(y, ranges[k])
    target = np.zeros(matrix.shape[0])
    target[:count] = roots * values.lo
    errors = roots * (_widths(values) + gamma(3) * np.abs(values.lo))
    return LeastSquares(
        matrix,
        target,
        matrix_error=math.sqrt(squared_error) * UP + TINY,
        target_error=math.sqrt(errors @ errors) * UP + TINY,
    )


def _widths(values: Interval) -> Floats:
    widths: Floats = (values.hi - values.lo) * UP
    return widths
