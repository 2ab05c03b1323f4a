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
from exactconley.search.cycles import SAME, contracting

# The numbers of slices that are tried, and the most boxes. More of them reach nearer to a
# bifurcation, and take longer.
SLICES, _BOXES = (16, 256, 1024), 2**13
_NEWTON_STEPS = 8
# As a share of the region, the size of the trial boxes. The boxes are then so many times as large
# as the least that could hold, since larger ones have wider slopes.
_TRIAL, _ROOM = 2.0**-40, 1.6


class Followed(NamedTuple):
    """A stable orbit for all the parameters, and the boxes that prove it on each slice."""

    orbit: Orbit
    slices: Slices
    boxes: Boxes


@quiet
def follow(f: Map, start: Floats, period: int, grid: Grid, cut: Collection[str]) -> Followed | None:
    """The orbit through a point at the middle parameters, on slices of those that are ``cut``."""
    lo, hi = np.array(grid.box, float).T
    for count in (count for count in SLICES if count * period <= _BOXES):
        parts = round(count ** (1 / len(cut)))
        slices = Slices(f, [parts if each.name in cut else 1 for each in f.moving])
        if not all(map(is_wide, slices.parameters(0) + slices.parameters(-1))):
            return None  # A certificate's boxes could not move along such a slice.
        with suppress(np.linalg.LinAlgError):  # A multiplier is 1, or a derivative is not finite.
            trial = _trial_boxes(slices, start, period, hi - lo)
            if (
                trial is None
                or (abs(trial.centre - (lo + hi) / 2) > (hi - lo) * (0.5 + SAME)).any()
            ):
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


def _trial_boxes(slices: Slices, start: Floats, period: int, units: Floats) -> Boxes | None:
    """Tiny boxes on each slice's orbit, by Newton's method on the return map, if all attract."""
    f, s, d = slices.f, slices.middles, len(start)
    first = np.tile(start, (len(s), 1))
    for _ in range(_NEWTON_STEPS):
        # The points, each step's derivatives, and each point's by the first point and by s.
        x, steps, totals = [first], [], [np.eye(d, d + s.shape[1]) + np.zeros((len(s), 1, 1))]
        for _ in range(period):
            steps.append(f.jacobian(x[-1], s))
            totals.append(steps[-1][..., :d] @ totals[-1])
            totals[-1][..., d:] += steps[-1][..., d:]
            x.append(f.step(x[-1], s))
        undo = np.linalg.inv(np.eye(d) - totals[-1][..., :d])
        move = (undo @ (x[-1] - first)[..., None])[..., 0]
        if (abs(move) < _TRIAL * units).all():
            break
        first = first + move
    radius = abs(np.linalg.eigvals(totals[-1][..., :d])).max(1)
    if not (radius < 1).all():
        return None
    along = np.array(totals[:-1])
    drift = (along[..., :d] @ undo @ totals[-1][..., d:] + along[..., d:]) / slices.parts
    axes = contracting(np.array(steps)[..., :d] * units / units[:, None], radius[:, None, None])
    frame = _TRIAL * units[:, None] * axes
    return Boxes(np.concatenate(x[:-1]), np.concatenate(frame), np.concatenate(drift), 0)
