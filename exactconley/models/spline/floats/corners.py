"""Room for a corner that a spline would round off, as at the peak of a tent map.

At each peak and trough of the centre, a kink |x - m| or a cusp |x - m|^(1/2) is added to the model,
and the samples say how large it may be. The search then stays clear of that map too.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from exactconley.exact.column import Floats
from exactconley.models.spline.floats.posterior import FloatPosterior

# Places that correlate less than this with a peak are beyond the reach of its rounding.
_APART = 0.4
_POWERS = _KINK, _CUSP = 1.0, 0.5
# More samples than this are averaged within so many bins.
_BINS = 8192
# In standard errors: a corner is evident from this size on, or from the lesser if the slopes beside
# the peak could make it. Less takes scatter for corners, and more rounds off true ones.
_EVIDENT, _EVIDENT_IF_PLAUSIBLE = 2, 1.5
# The room beyond its size that an evident one gets, and a possible one. More room costs smooth maps
# their stable orbits.
_EVIDENT_ROOM, _POSSIBLE_ROOM = 0.5, 1.5


class _Corner(NamedTuple):
    """``shape`` is what a corner of size 1 would add to the centre, at each place."""

    power: float
    shape: Floats
    size: float
    error: float
    # The size of a corner that is twice as sharp as the slopes beside the peak allow.
    largest: float

    @property
    def is_evident(self) -> bool:
        errors = _EVIDENT_IF_PLAUSIBLE if self.size < self.largest / 2 else _EVIDENT
        return self.size > errors * self.error

    def added(self, errors: float) -> Floats:
        return self.shape * min(max(self.size + errors * self.error, 0), self.largest)


@dataclass(frozen=True, eq=False)
class Corners:
    """What may hide under the centre's peaks, as changes to the centre at some places."""

    fitted: list[_Corner]

    @classmethod
    def of(cls, places: Floats, posterior: FloatPosterior, x: Floats, y: Floats) -> Self:
        """The corners on a grid of places, given the samples (x, y)."""
        grid = posterior.basis(places)
        slope = posterior.basis(places, 1).times(posterior.centre)
        peaks = list(_peaks(slope, grid.times(posterior.root)))
        if not peaks:
            return cls([])
        fit, fitted = _CornerFit(posterior, x, y), []
        for i, k, j in peaks:
            sign, width = np.sign(slope[k]), places[j] - places[i]
            near = np.abs(places - places[k]) <= width
            for tip, power in product(places[[k, (3 * k + i) // 4, (3 * k + j) // 4]], _POWERS):
                spline, size, error = fit.of(-sign * np.abs(fit.x - tip) ** power)
                shape = near * (-sign * np.abs(places - tip) ** power - grid.times(spline))
                largest = 2 * abs(slope[i] - slope[j]) * (width / 2) ** (1 - power)
                fitted.append(_Corner(power, shape, size, error, largest))
        return cls(fitted)

    def evident(self) -> list[Floats]:
        """The corners that the samples show."""
        return [each.added(_EVIDENT_ROOM) for each in self.fitted if each.is_evident]

    def possible(self) -> list[Floats]:
        """Every kink that the samples allow, and every cusp that they hint at."""
        kept = (each for each in self.fitted if each.power == _KINK or each.size > each.error)
        return [each.added(_POSSIBLE_ROOM) for each in kept]


def _peaks(slope: Floats, spread: Floats) -> Iterator[tuple[int, int, int]]:
    """Each turn k of the centre, between the nearest places i and j that are apart from it."""
    scale = np.linalg.norm(spread, axis=1)
    for k in np.flatnonzero(slope[1:] * slope[:-1] < 0).tolist():
        far = np.flatnonzero(spread @ spread[k] < _APART * scale * scale[k])
        i, j = int(far[far < k].max(initial=0)), int(far[far > k].min(initial=len(slope) - 1))
        if slope[i] * slope[j] < 0:
            yield i, k, j


class _CornerFit:
    """Least squares for one more function beside the spline, with a flat prior on its size."""

    def __init__(self, posterior: FloatPosterior, x: Floats, y: Floats) -> None:
        counts = np.ones(len(x))
        residuals = y - posterior.basis(x).times(posterior.centre)
        if len(x) > _BINS:
            bins = ((x - x[0]) / (x[-1] - x[0]) * _BINS).astype(np.intp)
            firsts = np.flatnonzero(np.diff(bins, prepend=-1))
            counts = np.diff(firsts, append=len(x)).astype(float)
            x, residuals = (np.add.reduceat(each, firsts) / counts for each in (x, residuals))
        self.x, self._posterior, self._basis = x, posterior, posterior.basis(x)
        self.weights = counts / posterior.noise[self._basis.piece] ** 2
        self.y = self._basis.times(posterior.centre) + residuals
        self._residuals = self._left_over(self.y, posterior.centre)

    def of(self, values: Floats) -> tuple[Floats, float, float]:
        """The spline that takes up these values at the samples, and their size with its error."""
        (piece, splines), root = self._basis, self._posterior.root
        weighted = (self.weights * values)[:, None] * splines
        moments = sum(np.bincount(piece + k, weighted[:, k], len(root)) for k in range(4))
        spline = root @ (root.T @ moments)
        rest = self._left_over(values, spline)
        precision = float(rest @ rest) + 1e-200
        return spline, float(rest @ self._residuals) / precision, precision**-0.5

    def _left_over(self, values: Floats, spline: Floats) -> Floats:
        """The standardised residuals of a fit: those of the samples, and those of the prior."""
        misfit = np.sqrt(self.weights) * (values - self._basis.times(spline))
        bending = np.diff(spline, len(spline) - len(self._posterior.bending))
        return np.concatenate([misfit, bending / self._posterior.bending])
