"""The centre of the posterior on a fine grid of short decimals, whose dynamics the search reads."""

import math
from collections.abc import Collection, Mapping
from fractions import Fraction

import numpy as np

from exactconley.dynamics.line.samples import Samples
from exactconley.dynamics.space import Space
from exactconley.exact.column import Column
from exactconley.exact.numbers import nearest_float
from exactconley.models.spline.floats.posterior import FloatPosterior

# More edges let blocks end nearer to where they should, and slow the search.
_FEWEST_EDGES = 1200


def centre_on_grid(
    posterior: FloatPosterior,
    lo: Fraction,
    hi: Fraction,
    space: Space,
    more: Collection[Fraction],
    stated: Mapping[Fraction, Fraction],
) -> Samples:
    """The centre on [lo, hi], cut off at the space.

    The grid holds ``more`` places too, and at some of those the values may be ``stated``.
    """
    x = _grid(lo, hi, {lo, hi, *more})
    y = posterior.basis(x.floats).times(posterior.centre).clip(-1e50, 1e50)
    exact: dict[int, Fraction] = {}
    for end, side in ((space.lo, -1), (space.hi, 1)):
        if end is not None:
            exact |= dict.fromkeys(
                np.flatnonzero(side * y >= side * nearest_float(end)).tolist(), end
            )
    rows = x.searchsorted(Column.of(list(stated), "centre"), "left").tolist()
    exact |= zip(rows, stated.values(), strict=True)
    y[list(exact)] = [nearest_float(value) for value in exact.values()]
    cells = [exact.get(row, value) for row, value in enumerate(y.tolist())]
    return Samples(x, Column(y, cells), space.walls(x), fitted=True)


def _grid(lo: Fraction, hi: Fraction, places: set[Fraction]) -> Column:
    """These places, and the multiples of 1, 2 or 5 times a power of ten."""
    power = math.floor(math.log10((hi - lo) / _FEWEST_EDGES))
    unit = Fraction(10) ** power
    step = max(k for k in (1, 2, 5) if k == 1 or k * unit * _FEWEST_EDGES <= hi - lo)
    multiples = range(math.floor(lo / unit / step + 1) * step, math.ceil(hi / unit), step)
    given = Column.of(list(places), "x")
    others = np.setdiff1d([float(f"{k}e{power}") for k in multiples], given.floats)
    both = Column.joined([given, Column(others)])
    return both.take(both.argsort())
