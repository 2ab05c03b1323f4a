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
_LONGEST_PERIOD = _TAIL // 2
# As shares of the box: a return this near is periodic, and orbits this far apart are different.
_RETURN, _APART = 2e-4, 2e-2


class Sighting(NamedTuple):
    """For each value: whether an orbit stays, its period or 0, and whether two end differently."""

    stays: Any
    period: Any
    several: Any


@quiet
def tails(formula: Formula, box: Box, values: Mapping[str, Floats]) -> Floats:
    """The late points of orbits, by step, axis, start and value. One that has left is NaN."""
    lo, hi = np.array(box, float).T[..., None, None]
    count, step = len(next(iter(values.values()))), formula.replay(FLOATS, values)
    x = lo + (hi - lo) * np.random.default_rng(0).random((len(box), _STARTS, count))
    found = np.empty((_TAIL, *x.shape))
    for k in range(-_TRANSIENT, _TAIL):
        computed = step(*x)
        x = found[max(k, 0)]
        x[:] = np.broadcast_arrays(x[0], *(computed[place] for place in formula.results))[1:]
    return np.where(((lo <= found) & (found <= hi)).all((0, 1)), found, np.nan)


@quiet
def sightings(formula: Formula, box: Box, values: Mapping[str, Floats]) -> Sighting:
    """What the orbits seem to do at each value."""
    points = tails(formula, box, values) / np.ptp(np.array(box, float), axis=1)[:, None, None]
    stays = ~np.isnan(points[0, 0])
    period = np.zeros(stays.shape, int)
    for p in range(_LONGEST_PERIOD, 0, -1):
        period[(abs(points[p::8] - points[:-p:8]) < _RETURN).all((0, 1))] = p
    least, most = points.min(0), points.max(0)
    # An aperiodic orbit has not been everywhere yet, so two differ only if their ranges are apart.
    upper = np.where(period > 0, least, most)
    several = (np.fmax.reduce(least, 1) > np.fmin.reduce(upper, 1) + _APART).any(0)
    several |= (period > 0).any(0) & (stays & (period == 0)).any(0)
    return Sighting(stays.any(0), period.max(0), several)
