"""The test of arcs between boxes. Each two-sided walk along arcs is followed by just one orbit."""

import numpy as np

from exactconley.dynamics.boxes.boxes import Boxes, around
from exactconley.dynamics.boxes.maps import Map
from exactconley.dynamics.boxes.matrices import inverse, magnitude, norm, product, rounded_up
from exactconley.dynamics.cubical.grid import Floats
from exactconley.exact.column import Mask
from exactconley.exact.interval import Interval, quiet

# An arc must pass by this much, so that a checker that rounds differently agrees.
SLACK = 1e-6


def holds(f: Map, sources: Boxes, targets: Boxes) -> Mask:
    """For each i, whether there is an arc from the i-th source to the i-th target, for every s."""
    return strain(*local(f, sources, targets), sources.stretched) < 1 - SLACK


@quiet
def local(f: Map, sources: Boxes, targets: Boxes) -> tuple[Interval, Interval]:
    """Enclose e and G, where the map is g in the two boxes' coordinates.

    For every s, g(0) is in the column e, and g(t) - g(t') is some matrix in G times t - t'.
    """
    back = inverse(targets.frame)
    missed = f.images(sources.centre) - Interval.point(targets.centre)
    offset = product(back, missed[:, :, None])
    if f.moving:
        # By the mean value theorem, along the centre's path from s = 0.
        moved = f.slopes(around(sources.centre, sources.drift), sources.drift, moving=True)
        lag = magnitude(product(back, moved - Interval.point(targets.drift)))
        reach = rounded_up(lag.sum(2, keepdims=True), len(f.moving))
        offset += Interval(-reach, reach)
    return offset, product(back, f.slopes(sources.hull(), sources.frame))


@quiet
def strain(offset: Interval, slope: Interval, u: int) -> Floats:
    """Bound the larger of the two sums that must be below 1, with u stretched axes."""
    thick = np.sum(squeezing(offset, slope, u), 0)
    return rounded_up(np.maximum(thick, sum(stretching(offset, slope, u)) if u else 0), 3)


def squeezing(offset: Interval, slope: Interval, u: int) -> list[Floats]:
    """Bound |G_su|, |G_ss| and |e_s|."""
    return [norm(slope[:, u:, :u]), norm(slope[:, u:, u:]), norm(offset[:, u:])]


def stretching(offset: Interval, slope: Interval, u: int) -> list[Floats]:
    """Bound |I - N G_uu|, |N G_us|, |N| and |N e_u|, where u > 0."""
    # Any matrix will do for N, and the best is near the inverse of the stretched part.
    stretched = slope[:, :u, :u]
    near = Interval.point(inverse(stretched.lo / 2 + stretched.hi / 2).hi)
    undone = product(near, slope[:, :u])
    bent = Interval.point(np.eye(u)) - undone[:, :, :u]
    return [norm(bent), norm(undone[:, :, u:]), norm(near), norm(product(near, offset[:, :u]))]
