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

# The parts along each axis that are tried, for one parameter and for two, and the most boxes. More
# of them reach nearer to a bifurcation, and take longer.
PARTS, _BOXES = ((16, 256, 1024), (4, 16, 32, 64)), 2**14
# As a share of the region, the size of the trial boxes. The boxes are then so many times as large
# as the least that could hold, since larger ones have wider slopes.
_TRIAL, _ROOM = 2.0**-40, 1.6


class Followed(NamedTuple):
    """A stable orbit for all the parameters, and the boxes that prove it on each slice."""

    orbit: Orbit
    slices: Slices
    boxes: Boxes


@quiet
def follow(f: Map, seen: list[Floats], grid: Grid, cut: Collection[str]) -> list[Followed]:
    """The orbits with these points at the middle parameters, on slices of those in ``cut``.

    All have the same slices, so that one certificate can hold two orbits and show bistability.
    """
    best: list[Followed] = []
    for parts in PARTS[len(cut) - 1]:
        slices = Slices(f, [parts if each.name in cut else 1 for each in f.moving])
        seen = [points for points in seen if len(slices) * len(points) <= _BOXES]
        ends = slices.parameters(0) + slices.parameters(-1)  # Boxes move only along wide slices.
        if len(seen) <= len(best) or not all(map(is_wide, ends)):
            break
        trials = [_trial_boxes(slices, points, grid) for points in seen]
        seen = [points for points, trial in zip(seen, trials, strict=True) if trial]
        found = (_grown(slices, trial, grid) for trial in trials if trial)
        best = max(best, list(filter(None, found)), key=len)
    return best


def _grown(slices: Slices, trial: Boxes, grid: Grid) -> Followed | None:
    """The orbit, if it is proved on boxes of the trial's shape."""
    _, slope, offset = np.reshape(squeezing(*slices.local(trial), 0), (3, -1, len(slices)))
    if not (slope < 1).all():
        return None
    scales = np.tile(_ROOM * (offset / (1 - slope)).max(0), len(slope))
    boxes = replace(trial, frame=trial.frame * scales[:, None, None])
    orbit = slices.proved(boxes, grid.box)
    return Followed(orbit, slices, boxes) if orbit else None


def _trial_boxes(slices: Slices, points: Floats, grid: Grid) -> Boxes | None:
    """Tiny boxes on each slice's orbit, if all of those are found and attract."""
    f, s, units = slices.f, slices.middles, np.ptp(np.array(grid.box, float), axis=1)
    with suppress(np.linalg.LinAlgError):  # A multiplier is 1, or a derivative is not finite.
        if (x := newton(f, points[:, None].repeat(len(s), 1), units, s)) is None:
            return None
        steps, pushes = np.split(f.jacobian(x, s), [len(units)], -1)
        radius = abs(np.linalg.eigvals(return_maps(steps)[0])).max(1)
        if (radius < 1).all():
            axes = contracting(steps * units / units[:, None], radius[:, None, None])
            parts = x, _TRIAL * units[:, None] * axes, periodic(steps, pushes) / slices.parts
            centre, frame, drift = map(np.concatenate, parts)
            return Boxes(centre, frame, drift, 0)
    return None
