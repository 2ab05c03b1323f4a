"""Float orbits at many parameter values. They say where a sweep should look, and prove nothing."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from exactconley.dynamics.cubical.grid import Box, Floats
from exactconley.exact.formula import Formula
from exactconley.exact.formula.derivatives import FLOATS
from exactconley.exact.interval import quiet

# More starts find smaller basins, and more steps outlast slower transients. Both cost time.
_STARTS, _TRANSIENT, _TAIL = 8, 600, 64
# As shares of the box: a return this near is periodic, and orbits this far apart are different.
_RETURN, _APART = 2e-4, 2e-2
# An orbit is sensitive if a nudge of this share of the box grows this much in a transient's steps.
_NUDGE, _GROWTH = 1e-10, 1e5


class Sighting(NamedTuple):
    """For each value: the longest period seen or 0, and whether some orbit is so."""

    period: Any
    stays: Any
    sensitive: Any
    ends_elsewhere: Any


@quiet
def tails(
    formula: Formula, box: Box, values: Mapping[str, Floats], x: Floats | None = None
) -> Floats:
    """The late points of orbits, by step, axis, start and value. One that has left is NaN."""
    lo, hi = np.array(box, float).T[..., None, None]
    count, step = len(next(iter(values.values()))), formula.replay(FLOATS, values)
    if x is None:
        x = lo + (hi - lo) * np.random.default_rng(0).random((len(box), _STARTS, count))
    found = np.empty((_TAIL, *x.shape))
    for k in range(-_TRANSIENT, _TAIL):
        computed = step(*x)
        x = np.array([np.broadcast_to(computed[place], x.shape[1:]) for place in formula.results])
        found[max(k, 0)] = x
    reach = _RETURN * (hi - lo)  # An orbit may tend to a side from beyond it.
    return np.where(((lo - reach <= found) & (found <= hi + reach)).all((0, 1)), found, np.nan)


@quiet
def sightings(formula: Formula, box: Box, values: Mapping[str, Floats]) -> Sighting:
    """What the orbits seem to do at each value."""
    units, late = np.ptp(np.array(box, float), axis=1)[:, None, None], tails(formula, box, values)
    points, nudged = (
        tails(formula, box, values, late[-1] + units * by) / units for by in (0, _NUDGE)
    )
    stays = ~np.isnan(points[0, 0])
    period = np.zeros(stays.shape, int)
    for p in range(_TAIL // 2, 0, -1):
        period[(abs(points[p::8] - points[:-p:8]) < _RETURN).all((0, 1))] = p
    least, most = points.min(0), points.max(0)
    # An aperiodic orbit has not been everywhere yet, so two differ only if their ranges are apart.
    upper = np.where(period > 0, least, most)
    several = (np.fmax.reduce(least, 1) > np.fmin.reduce(upper, 1) + _APART).any(0)
    several |= (period > 0).any(0) & (stays & (period == 0)).any(0)
    sensitive = (abs(nudged[0] - points[0]) > _GROWTH * _NUDGE).any((0, 1))
    return Sighting(period.max(0), stays.any(0), sensitive, several)
