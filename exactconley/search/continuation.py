"""Following a stable orbit from the middle of the parameters' intervals to all their slices."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from exactconley.dynamics.boxes.arcs import squeezing
from exactconley.dynamics.boxes.boxes import Boxes
from exactconley.dynamics.boxes.maps import Map, is_wide
from exactconley.dynamics.boxes.orbits import Orbit
from exactconley.dynamics.boxes.slices import Slices
from exactconley.dynamics.cubical.grid import Floats, Grid
from exactconley.exact.interval import quiet
from exactconley.search.cycles import contracting, newton, periodic, return_maps

# The numbers of slices that are tried, and the most boxes. More of them reach nearer to a
# bifurcation, and take longer.
SLICES, _BOXES = (16, 256, 1024), 2**13
# As a share of the region, the size of the trial boxes. The boxes are then so many times as large
# as the least that could hold, since larger ones have wider slopes.
_TRIAL, _ROOM = 2.0**-40, 1.6


class Followed(NamedTuple):
    """A stable orbit for all the parameters, and the boxes that prove it on each slice."""

    orbit: Orbit
    slices: Slices
    boxes: Boxes


@quiet
def follow(f: Map, points: Floats, grid: Grid, cut: Collection[str]) -> Followed | None:
    """The orbit with these points at the middle parameters, on slices of those in ``cut``."""
    period, (lo, hi) = len(points), np.array(grid.box, float).T
    for count in (count for count in SLICES if count * period <= _BOXES):
        parts = round(count ** (1 / len(cut)))
        slices = Slices(f, [parts if each.name in cut else 1 for each in f.moving])
        if not all(map(is_wide, slices.parameters(0) + slices.parameters(-1))):
            return None  # A certificate's boxes could not move along such a slice.
        with suppress(np.linalg.LinAlgError):  # A multiplier is 1, or a derivative is not finite.
            if (trial := _trial_boxes(slices, points, hi - lo)) is None:
                return None
            _, slope, offset = (
                part.reshape(period, -1) for part in squeezing(*slices.local(trial), 0)
            )
            if (slope < 1).all():
                scales = np.tile(_ROOM * (offset / (1 - slope)).max(0), period)
                boxes = replace(trial, frame=trial.frame * scales[:, None, None])
                if orbit := slices.proved(boxes, grid.box):
                    return Followed(orbit, slices, boxes)
    return None


def _trial_boxes(slices: Slices, points: Floats, units: Floats) -> Boxes | None:
    """Tiny boxes on each slice's orbit, if all of those are found and attract."""
    f, s, d = slices.f, slices.middles, len(units)
    if (x := newton(f, points[:, None].repeat(len(s), 1), units, s)) is None:
        return None
    steps, pushes = np.split(f.jacobian(x, s), [d], -1)
    radius = abs(np.linalg.eigvals(return_maps(steps)[0])).max(1)
    if not (radius < 1).all():
        return None
    axes = contracting(steps * units / units[:, None], radius[:, None, None])
    parts = x, _TRIAL * units[:, None] * axes, periodic(steps, pushes) / slices.parts
    centre, frame, drift = map(np.concatenate, parts)
    return Boxes(centre, frame, drift, 0)
