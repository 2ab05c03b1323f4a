"""Periodic bounds, which make a map of a circle or a torus. Its indices are not those on a box."""

from typing import Any

import numpy as np

from exactconley.dynamics.cubical.grid import Box, Grid
from exactconley.dynamics.cubical.refinement import Enclose, rectangles
from exactconley.errors import InputError, shown
from exactconley.exact.arguments import listed
from exactconley.validation.morse_graph_sets import ClaimedSet

# Opposite sides are compared at so many cells of this grid, to within this share of a width, since
# a box may end at 6.28. A side that is wrongly taken for periodic only leaves a claim undecided.
_PROBES, _GRID, _SLACK = 16, 1024, 0.002


def is_periodic(value: Any, d: int) -> bool:
    """Whether the field ``periodic`` has any true."""
    expected = f"a list of {d}, each true or false"
    flags = listed(value, "periodic", expected)
    if len(flags) != d or not all(flag in (True, False) for flag in flags):
        raise InputError(f"periodic: {shown(value)} is not {expected}")
    return any(flags)


def may_wrap(region: ClaimedSet, enclose: Enclose, box: Box) -> bool:
    """Whether the map fits periodic bounds on an axis where the set, or its image, meets a side."""
    for shape, cells in region.by_shape:
        grid = Grid(box, int(shape.max()))
        lowest = cells * (grid.size // shape)[:, None]
        highest = lowest + (grid.size // shape)[:, None] - 1
        ends = np.hstack([lowest, highest]).astype(np.int32)
        met = np.hstack([ends, *rectangles(enclose, grid, ends, None)])
        at_side = (met.min(1) <= 0) | (met.max(1) >= grid.size - 1)
        if any(_sides_match(enclose, box, int(axis)) for axis in np.flatnonzero(at_side)):
            return True
    return False


def _sides_match(enclose: Enclose, box: Box, axis: int) -> bool:
    """Whether an axis's two sides seem to have the same image, up to whole widths of the box."""
    grid, widths = Grid.of(box, _GRID), np.array([[float(hi - lo)] for lo, hi in box])
    near = np.random.default_rng(0).integers(_GRID, size=(len(box), _PROBES), dtype=np.int32)
    far = near.copy()
    near[axis], far[axis] = 0, _GRID - 1
    (low, high), (far_low, far_high) = (np.array(enclose(grid, each)) for each in (near, far))
    least, most = (far_low - high) / widths, (far_high - low) / widths
    return bool((np.ceil(least - _SLACK) <= most + _SLACK).all())
