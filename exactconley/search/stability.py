"""Stable orbits and repelling fixed points, from bounds on the map's slope."""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from exactconley.dynamics.line import findings
from exactconley.dynamics.line.claims import Claims, Condition
from exactconley.dynamics.line.runs import without
from exactconley.dynamics.line.samples import Run, Samples
from exactconley.models.guide import SmoothGuide
from exactconley.search.coverings import Bounds
from exactconley.search.padded import Cycle, PaddedMap

# Each orbit is tried against the budget by itself, so more would only take time.
_MOST_ORBITS = 32
# The bounds' geometric mean. It is below 1 by more than rounding them to four digits adds.
_CONTRACTION = 0.999


def stable_orbits(
    centre: Samples, guide: SmoothGuide, t: float, avoided: tuple[Run, ...]
) -> Iterator[Claims]:
    """Each least block of the padded map on which the map contracts, by the padded slopes."""
    low, high = guide.margins(t, 1)
    steepest = np.maximum(-low, high)
    for cycle in PaddedMap(guide, t).attractors(without([(0, centre.edges)], avoided))[
        :_MOST_ORBITS
    ]:
        slopes = [max(float(steepest[i : j + 1].max()), 1e-9) for i, j in cycle]
        if bounds := _lipschitz_bounds(slopes):
            orbit = findings.cycle("stable-orbit", centre, cycle)
            yield Claims(None, tuple(_contraction(centre, cycle, bounds)), (orbit,))


def _lipschitz_bounds(slopes: list[float]) -> list[Fraction] | None:
    """Short decimals above the slopes whose product is nearly 1, and exactly at most 1."""
    room = math.exp(-sum(map(math.log, slopes)) / len(slopes)) * _CONTRACTION
    bounds = [Fraction(f"{slope * room:.4g}") for slope in slopes]
    return bounds if room > 1 and math.prod(bounds) <= 1 else None


def _contraction(centre: Samples, cycle: Cycle, bounds: list[Fraction]) -> Iterator[Condition]:
    for run, band, bound in zip(cycle, cycle[1:] + cycle[:1], bounds, strict=True):
        yield Condition(0, *centre.interval(run), *centre.barriers(band))
        yield Condition(1, *centre.interval(run), -bound, bound)


def repelling_fixed_points(
    centre: Samples, guide: SmoothGuide, t: float, bounds: Bounds
) -> Iterator[Claims]:
    """Each located fixed point around which the padded slope is above 1, or below -1."""
    low, high = guide.margins(t, 1)
    for i, j in bounds.fixed_runs():
        if low[i : j + 1].min() > 1:
            if None in centre.barriers((i, j)):  # Cut off at the space, the map would fix that end.
                continue
            slope = Condition(1, *centre.interval((i, j)), Fraction(1), None)
        elif high[i : j + 1].max() < -1:
            slope = Condition(1, *centre.interval((i, j)), None, Fraction(-1))
        else:
            continue
        point = findings.cycle("repelling-fixed-point", centre, ((i, j),))
        yield Claims(None, (*bounds.crossing((i, j)), slope), (point,))
