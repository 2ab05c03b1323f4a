"""Two splines with a component of the map between them, and what they say of a grid's cells."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from exactconley.exact.column import Floats
from exactconley.exact.interval import Interval, quiet
from exactconley.exact.rounding import TINY, UP, gamma
from exactconley.models import bsplines

# A band's coefficients are whole numbers of steps. This many make the component's range.
STEPS = 2**30
# A bound further away than this is no use, and would blunt the rounding bound of all the others.
_FARTHEST = 2.0**50


@dataclass(frozen=True, eq=False)
class Band:
    """Bounds on each coefficient, with one array axis for each of the map's. NaN is no bound.

    B-splines are nonnegative, so a spline with such coefficients lies between the two splines.
    """

    lower: Floats
    upper: Floats

    @classmethod
    def of(cls, lower: Floats, upper: Floats) -> Self:
        """Drop the bounds that are too far away."""
        return cls(*(np.where(np.abs(end) < _FARTHEST, end, np.nan) for end in (lower, upper)))

    @classmethod
    def stated(cls, given: dict[str, Any], pieces: tuple[int, ...]) -> Self:
        """From the JSON form, for a spline with these pieces before they were halved."""
        shape = [2 * p + 3 for p in pieces]
        return cls.of(*(np.array(given[side], float).reshape(shape) for side in ("lower", "upper")))

    def narrowed(self, factor: int) -> Self:
        """A band that is so many times narrower. It has no proved probability."""
        cut = np.rint((self.upper - self.lower) * (1 - 1 / factor) / 2)
        return type(self)(self.lower + cut, self.upper - cut)

    @property
    def bounds(self) -> int:
        """How many bounds there are."""
        return int(np.isfinite(self.lower).sum() + np.isfinite(self.upper).sum())

    def on_grid(self, cells: int) -> Interval:
        """The component's values on each cell of a grid, in the units of its range.

        ``cells``, the number along each axis, is a power of two.
        """
        return Interval(_least(self.lower, cells) / STEPS, -_least(-self.upper, cells) / STEPS)

    def to_dict(self) -> dict[str, Any]:
        """The JSON form."""
        return {
            side: [int(c) if c == c else None for c in end.ravel().tolist()]
            for side, end in (("lower", self.lower), ("upper", self.upper))
        }


@quiet
def _least(coefficients: Floats, cells: int) -> Floats:
    """A lower bound of a spline on each cell, or NaN.

    A function is within the sum over the axes of side^2 / 8 * max|second derivative| of the
    multilinear one through a cell's corners, which is least at a corner.
    """
    values = np.nan_to_num(coefficients)
    # The vertices and their places on the pieces are exact. Each axis takes averages of four.
    rounding = gamma((bsplines.ROUNDINGS + 4) * values.ndim) * np.abs(values).max() + TINY
    vertices = np.arange(cells + 1)[:, None] / cells
    for size in coefficients.shape:
        averages = bsplines.design(vertices, [size - 3]).toarray()
        values = np.tensordot(values, averages, (0, 1))
    for axis in range(values.ndim):
        rows = values.swapaxes(0, axis)
        values = np.minimum(rows[:-1], rows[1:]).swapaxes(0, axis)
    least: Floats = np.nextafter(values - (_sag(coefficients, cells) + rounding) * UP, -np.inf)
    return least


def _sag(coefficients: Floats, cells: int) -> Floats:
    """That sum for each cell. It is NaN where a coefficient that reaches the cell is."""
    # Along an axis, many cells meet the same pieces: from `first` up to, but without, `stop`.
    spans, owners = [], []
    for size in coefficients.shape:
        ends = np.arange(cells + 1) * (size - 3)
        met = np.column_stack([ends[:-1] // cells, -(-ends[1:] // cells)])
        distinct, owner = np.unique(met, axis=0, return_inverse=True)
        spans.append(distinct.tolist())
        owners.append(owner.ravel())
    total = np.zeros([len(distinct) for distinct in spans])
    for axis, size in enumerate(coefficients.shape):
        # With a piece as the unit, the second derivative is an average of these exact differences:
        # of two for each piece along this axis, and four along the others.
        bend = np.abs(np.diff(coefficients, 2, axis))
        for a, distinct in enumerate(spans):
            extra = 1 if a == axis else 3
            bend = np.stack([bend[first : stop + extra].max(0) for first, stop in distinct], -1)
        total += ((size - 3) / cells) ** 2 / 8 * bend
    return total[np.ix_(*owners)]
