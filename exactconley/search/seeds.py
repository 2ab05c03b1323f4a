"""A few edges, among which every minimal block of a padded map has one."""

import numpy as np

from exactconley.dynamics.line.homology import cycles
from exactconley.exact.column import Floats, Indices
from exactconley.models.guide import Guide

# Below this number, it saves no time to have fewer.
_FEWEST_CELLS = 1024


def seeds(guide: Guide, t: float) -> list[int]:
    """The left vertex of one edge on each cycle of a single-valued map on cells of edges.

    That map sends a cell to the cell that its middle edge maps to. Cells are so short that the
    padding reaches the middle of that cell. So a block of F_t that holds one middle edge holds the
    next, and in the end a whole cycle of them.
    """
    stride, cuts = _cells(guide, t)
    edges = len(guide.x) - 1
    outside = len(cuts) - 1  # The number of cells, and the name of all that lies beyond them.
    middle = np.minimum(np.arange(0, edges, stride) + stride // 2, edges - 1)
    cuts[0], cuts[-1] = guide.barriers[0], guide.barriers[-1]
    target = cuts.searchsorted((guide.y[middle] + guide.y[middle + 1]) / 2) - 1
    target[target < 0] = outside
    step = np.append(target, outside)
    periodic = _periodic(step)[:-1]  # The last is the outside, which stays where it is.
    loops = cycles(dict(zip(periodic.tolist(), step[periodic].tolist(), strict=True)))
    return [int(middle[loop[0]]) for loop in loops]


def _cells(guide: Guide, t: float) -> tuple[int, Floats]:
    """The number of edges in a cell, and the cells' ends. No cell is wider than two paddings."""
    x, stride = guide.x, 1
    while 4 * stride * _FEWEST_CELLS < len(x):
        stride *= 2
    while stride > 1:
        # The mean lengths rule out most strides at no cost.
        length = (x[-1] - x[0]) / (len(x) - 1)
        if stride * length <= 2 * guide.flat_padding(t, length):
            cuts = np.append(x[:-1:stride], x[-1])
            widths = np.diff(cuts)
            if widths.max() <= 2 * guide.flat_padding(t, widths[:-1].min() / stride):
                return stride, cuts
        stride //= 2
    return 1, x.copy()


def _periodic(step: Indices) -> Indices:
    """The points on the cycles of the map ``i -> step[i]``, in increasing order."""
    # After as many steps as there are points, every point is on a cycle. Each pass squares the map.
    far = step
    for _ in range(len(step).bit_length()):
        far = far.take(far)
    return np.flatnonzero(np.bincount(far))
