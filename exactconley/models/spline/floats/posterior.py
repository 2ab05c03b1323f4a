"""The posterior, rounded to floats."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from exactconley.dynamics.line.claims import Condition
from exactconley.exact.column import Floats
from exactconley.exact.numbers import nearest_float
from exactconley.models.bsplines import Basis
from exactconley.models.draws import Inequalities, Student
from exactconley.models.spline.posterior import SplinePosterior

_PLACES = 400


@dataclass(frozen=True, eq=False)
class FloatPosterior(Student):
    """The law of the coefficients of a spline on [lo, hi]."""

    lo: float
    hi: float
    # The estimated standard deviation of the noise in each piece.
    noise: Floats
    # That of each difference of the coefficients, under the prior.
    bending: Floats

    @classmethod
    def of(cls, posterior: SplinePosterior) -> Self:
        prior, size = posterior.prior, len(posterior.centre)
        deviation = float(posterior.variance.sqrt())
        # The root is deviation * L'^-1 diag(pivots)^(-1/2), by back substitution.
        root = np.zeros((size + 3, size))
        root[:size] = np.diag([deviation / float(pivot.sqrt()) for pivot in posterior.pivots])
        for i in reversed(range(size)):
            root[i] -= [float(entry) for entry in posterior.lower[i][1:]] @ root[i + 1 : i + 4]
        return cls(
            posterior.freedom,
            np.array([float(c) for c in posterior.centre]),
            root[:size],
            nearest_float(prior.lo),
            nearest_float(prior.hi),
            deviation / np.sqrt([nearest_float(weight) for weight in prior.weights]),
            deviation / np.sqrt([nearest_float(value) for value in prior.stiffness]),
        )

    def basis(self, x: Floats, derivative: int = 0) -> Basis:
        """The B-splines at some places."""
        length = self.hi - self.lo
        return Basis.at((x - self.lo) / length, len(self.noise), derivative, length)

    def within(self, conditions: list[Condition]) -> Inequalities:
        """The conditions on a fine grid, for draws. This uses no Bernstein point and no chain."""
        rows, bounds, identity = [], [], np.eye(len(self.centre))
        for derivative, start, stop, *barriers in conditions:
            count = 1 if start == stop else _PLACES
            places = np.linspace(nearest_float(start), nearest_float(stop), count)
            rows.append(self.basis(places, derivative).times(identity))
            bounds += [[np.nan if end is None else nearest_float(end) for end in barriers]] * count
        return Inequalities(self, np.vstack(rows), *np.transpose(bounds))
