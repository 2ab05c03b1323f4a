"""From samples to a prior: what is refused, the ranges, and which components are copies."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from exactconley.dynamics.space import Space
from exactconley.errors import InputError
from exactconley.exact.column import Column, Floats
from exactconley.exact.numbers import text
from exactconley.exact.points import Points
from exactconley.models.tensor.floats.fit import fit
from exactconley.models.tensor.prior import (
    ComponentPrior,
    Copy,
    Range,
    TensorPrior,
    extent,
    in_units,
    same,
)

# Three times the number of functions that the prior leaves free.
_FEWEST = {2: 12, 3: 24}
# As shares of the samples' range: how far the box reaches past them, and how far to an end of the
# space. A larger box holds more dynamics, but its rim rests on the prior.
_MARGIN, _NEAR = Fraction(1, 32), Fraction(1, 4)
# Points that are nearer than this to one curve or surface are refused, which spares a slow failure.
_THINNEST = 1e-5


def fitted_prior(x: Points, y: Points, space: Sequence[Space], loosest: int) -> TensorPrior:
    """The prior that the samples suggest, with no stiffness below ``2**loosest``."""
    d = len(x.columns)
    if (distinct := len(np.unique(x.floats, axis=0))) < _FEWEST[d]:
        raise InputError(
            f"there are samples at {distinct} distinct points, and a map in {d} dimensions needs "
            f"at least {_FEWEST[d]}; give more"
        )
    ranges = tuple(_range(x.columns[a], space[a], f"x[:, {a}]") for a in range(d))
    points = unit_points(x, ranges)
    _check_spread(points)
    components: list[Copy | ComponentPrior] = []
    for k, (column, (lo, hi)) in enumerate(zip(y.columns, ranges, strict=True)):
        if copied := [a for a in range(d) if same(x.columns[a], column)]:
            components.append(Copy(copied[0]))
            continue
        values = unit_values(column, (lo, hi))
        if not np.abs(values).max() < 1e6:
            raise InputError(
                f"y[:, {k}] lies over a million times further out than x[:, {k}] spreads; "
                "give the two in the same units"
            )
        components.append(fit(points, values, hi - lo, loosest))
    return TensorPrior(ranges, tuple(components))


def unit_values(column: Column, ends: Range) -> Floats:
    """Floats near the values, in the units in which the range is [0, 1]."""
    values: Floats = in_units(column, ends).lo
    return values


def unit_points(x: Points, ranges: Sequence[Range]) -> Floats:
    """The same for points of the box."""
    return np.column_stack(list(map(unit_values, x.columns, ranges))).clip(0, 1)


def _range(column: Column, space: Space, name: str) -> Range:
    """The samples' range and a little more. It reaches to an end of the space that is near."""
    least, most = extent(column)
    if least == most:
        raise InputError(f"{name} is always {text(least)}; leave that column out of x and y")
    size, width = max(-least, most), most - least
    if not (1e-100 < size < 1e100 and width > size / 10**8):
        raise InputError(
            f"{name} runs from {text(least)} to {text(most)}, which floats cannot resolve; "
            "subtract a constant, or change the units"
        )
    margin = width * _MARGIN
    step = Fraction(10) ** math.floor(math.log10(margin))
    lo, hi = math.floor((least - margin) / step), math.ceil((most + margin) / step)
    return (
        space.lo if space.lo is not None and least - space.lo < width * _NEAR else lo * step,
        space.hi if space.hi is not None and space.hi - most < width * _NEAR else hi * step,
    )


def _check_spread(points: Floats) -> None:
    """The prior is flat on functions that are linear along each axis. Samples must fix those."""
    flat = np.ones((len(points), 1))
    for unit in points.T:
        flat = np.hstack([flat, flat * (unit[:, None] - 0.5)])
    sizes = np.linalg.svd(flat, compute_uv=False)
    if sizes[-1] < _THINNEST * sizes[0]:
        shape = "curve" if points.shape[1] == 2 else "surface"
        raise InputError(
            f"the points x lie on one {shape}, so they say nothing of the map away from it; "
            "give fewer columns or lags, or add samples from other starting points"
        )
