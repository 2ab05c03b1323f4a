"""A formula as a map with parameters: in floats for the searches, and enclosed for the proofs."""

from copy import copy
from typing import Any

import numpy as np

from exactconley import limits
from exactconley.dynamics.cubical.grid import Floats
from exactconley.errors import InputError
from exactconley.exact.formula import Formula, Parameter
from exactconley.exact.formula.derivatives import FLOATS, Jet, Jets, slopes
from exactconley.exact.interval import Interval, quiet

# A box moves only with parameters whose interval is wider than 2**-30 of its larger end.
_WIDE_BITS = 30


class Map:
    """A map of d variables, with k wide parameters, ``moving``, in the order of their names.

    Such a parameter is its interval's middle plus s times its radius, with s from -1 to 1. Points
    have their coordinates on the last axis, and so has s.
    """

    def __init__(self, formula: Formula) -> None:
        self.formula, self.dimension = formula, len(formula.results)
        self.moving = [each for each in formula.parameters if is_wide(each)]
        if len(self.moving) > limits.WIDE_PARAMETERS:
            raise InputError(
                f"parameters: {len(self.moving):,} have an interval, which is past the limit of "
                f"{limits.WIDE_PARAMETERS}; give some of them a value, or use effort 0"
            )
        self._middles = {name: Interval.constant((lo + hi) / 2) for name, lo, hi in self.moving}
        self._radii = {name: Interval.constant((hi - lo) / 2) for name, lo, hi in self.moving}
        self._ranges = {name: Interval.between(lo, hi) for name, lo, hi in self.moving}
        self._at_middles = formula.replay(FLOATS)

    def sliced(self, middles: Floats, parts: Any) -> "Map":
        """For `images` and `slopes`: the map whose row i has s within 1/parts of middles[i]."""
        f = copy(self)
        f._middles, f._radii, f._ranges = {}, {}, {}
        for (name, radius), s, count in zip(self._radii.items(), middles.T, parts, strict=True):
            f._middles[name] = self._middles[name] + radius * Interval.point(s)
            f._radii[name] = radius / Interval.point(float(count))
            f._ranges[name] = f._middles[name] + f._radii[name] * Interval(-1.0, 1.0)
        return f

    @quiet
    def step(self, x: Floats, s: Floats | None = None) -> Floats:
        """The images of points, in floats. Without s, the parameters are at their middles."""
        run = self._at_middles if s is None else self.formula.replay(FLOATS, self._values(s))
        values, image = run(*_coordinates(x)), np.empty(x.shape)
        for axis, place in enumerate(self.formula.results):
            image[..., axis] = values[place]
        return image

    @quiet
    def jacobian(self, x: Floats, s: Floats | None = None) -> Floats:
        """In floats, the d rows of derivatives by the d variables and then by the k of s."""
        d, sizes = self.dimension, [1] * self.dimension + [r.hi for r in self._radii.values()]
        seeds = np.diag(sizes).reshape(len(sizes), len(sizes), *[1] * (x.ndim - 1))
        values = self._values(np.zeros(len(self.moving)) if s is None else s)
        given = dict(zip(values, map(Jet, values.values(), seeds[d:]), strict=True))
        jets = self.formula.replay(Jets(FLOATS), given)(*map(Jet, _coordinates(x), seeds))
        rows = np.zeros((d, len(sizes), *x.shape[:-1]))
        for axis, place in enumerate(self.formula.results):
            if jets[place].slope is not None:
                rows[axis] = jets[place].slope
        return np.moveaxis(rows, (0, 1), (-2, -1))

    def _values(self, s: Floats) -> dict[str, Any]:
        places = zip(self._middles, _coordinates(s), strict=True)
        return {name: self._middles[name].hi + self._radii[name].hi * at for name, at in places}

    @quiet
    def images(self, x: Floats) -> Interval:
        """Enclose the images of n points at s = 0, wherever they are defined."""
        values = self.formula.replay(Interval, self._middles)(*map(Interval.point, x.T))
        ends = np.empty((2, *x.shape))
        for axis, place in enumerate(self.formula.results):
            ends[0, :, axis], ends[1, :, axis] = values[place].lo, values[place].hi
        return Interval(*ends)

    def slopes(self, cells: Interval, directions: Floats, moving: bool = False) -> Interval:
        """Enclose the slopes on n cells along the columns of n matrices, for every s.

        If ``moving``, the j-th of s grows by 1 along the j-th column.
        """
        seeds = directions.transpose(1, 2, 0)
        arguments = [Jet(cells[:, axis], Interval.point(seed)) for axis, seed in enumerate(seeds)]
        units = np.eye(len(self.moving))[:, :, None]
        given = {
            name: Jet(ends, self._radii[name] * Interval.point(unit) if moving else None)
            for (name, ends), unit in zip(self._ranges.items(), units, strict=True)
        }
        found = slopes(self.formula, arguments, given)
        return Interval(found.lo.transpose(2, 0, 1), found.hi.transpose(2, 0, 1))


def is_wide(parameter: Parameter) -> bool:
    """Whether boxes may move with it. A narrower one is only an uncertain constant."""
    _, lo, hi = parameter
    return (hi - lo) * (1 << _WIDE_BITS) > max(abs(lo), abs(hi))


def _coordinates(x: Floats) -> list[Floats]:
    return [x[..., axis] for axis in range(x.shape[-1])]
