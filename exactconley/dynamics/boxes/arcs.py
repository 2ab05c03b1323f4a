"""The test of arcs between boxes. Each two-sided walk along arcs is followed by just one orbit."""

import numpy as np

from exactconley.dynamics.boxes.boxes import Boxes, around
from exactconley.dynamics.boxes.maps import Map
from exactconley.dynamics.boxes.matrices import inverse, magnitude, norm, product, rounded_up
from exactconley.dynamics.cubical.grid import Floats
from exactconley.exact.column import Mask
from exactconley.exact.interval import Interval, quiet

# An arc must pass by this much, so that a checker that rounds differently agrees.
SLACK = 1e-9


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
    squeezing = norm(slope[:, u:, :u]) + norm(slope[:, u:, u:]) + norm(offset[:, u:])
    if not u:
        return rounded_up(squeezing, 2)
    # Any matrix will do for N, and the best is near the inverse of the stretched part.
    stretched = slope[:, :u, :u]
    near = Interval.point(inverse(stretched.lo / 2 + stretched.hi / 2).hi)
    undone = product(near, slope[:, :u])
    stretching = norm(Interval.point(np.eye(u)) - undone[:, :, :u]) + norm(undone[:, :, u:])
    stretching += norm(near) + norm(product(near, offset[:, :u]))
    return rounded_up(np.maximum(squeezing, stretching), 3)
