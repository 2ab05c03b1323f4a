"""From a coarse grid to the finest, keeping only the Morse sets and their images."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from exactconley import limits
from exactconley.dynamics.cubical.graph import Graph, Rectangles
from exactconley.dynamics.cubical.grid import Floats, Grid, Integers
from exactconley.dynamics.cubical.keys import Ranges, TooLargeError, spread
from exactconley.dynamics.space import Space
from exactconley.exact.column import Mask

# Given cells of a grid, the ends of intervals that hold their images: a row for each axis.
Enclose: TypeAlias = Callable[[Grid, Integers], tuple[Sequence[Floats], Sequence[Floats]]]
# Entry (i, j) says that Morse set i is above Morse set j.
Order: TypeAlias = Mask

FIRST_BITS = 10  # The first level has about 2**10 cells.
CROWD = 512  # With more Morse sets than this on a level, those that touch are merged.
_FEW = 16  # Collapsing a Morse set pays if it is large and there are many others.
_CHUNK = 8192  # The arrays of this many cells stay in the processor's cache.


def refine(
    enclose: Enclose, grid: Grid, space: Sequence[Space] | None
) -> tuple[list[Rectangles], Graph, Order]:
    """The rectangles of every level, and the last level's graph and order.

    The last level is that of ``grid``, or the first that has no Morse set.
    """
    found = _levels(enclose, grid, space, merging=False) or _levels(enclose, grid, space, True)
    assert found is not None
    return found


def _levels(
    enclose: Enclose, grid: Grid, space: Sequence[Space] | None, merging: bool
) -> tuple[list[Rectangles], Graph, Order] | None:
    """`refine`, except that without ``merging`` it gives up on a crowd of Morse sets."""
    d = grid.dimension
    size = min(grid.size, 2 ** (FIRST_BITS // d))
    cells: Integers = np.indices([size] * d, np.int32).reshape(d, -1)
    # The whole space stands in for the parent of the first cells, and of the first Morse sets.
    outer_first, outer_last = np.full_like(cells, -1), np.full_like(cells, size)
    parents, order = np.zeros(cells.shape[1], int), np.zeros((1, 1), bool)
    levels = []
    while True:
        first, last = rectangles(enclose, Grid(grid.box, size), cells, space)
        # Within its parent's rectangle, a cell can be on a cycle only if its parent is.
        first, last = np.maximum(first, outer_first), np.minimum(last, outer_last)
        graph = Graph.of(size, cells, first, last)
        if merging:
            first, last = _widened(graph, first, last)
            first, last = np.maximum(first, outer_first), np.minimum(last, outer_last)
            graph = Graph.of(size, cells, first, last)
        elif len(graph.samples) > CROWD:
            return None
        order = _order(graph, parents[graph.origins[graph.samples]], order)
        levels.append(graph.rectangles)
        if size == grid.size or not len(graph.samples):
            return levels, graph, order
        size *= 2
        cells, outer_first, outer_last, parents = _children(graph)
        del graph  # Its arcs are large.


def _widened(graph: Graph, first: Integers, last: Integers) -> tuple[Integers, Integers]:
    """The rectangles, with those of the Morse sets' cells grown by one cell within the box.

    A larger rectangle is always right. Where the map moves by less than a cell, thousands of cells
    can each be a Morse set, and this merges those that touch.
    """
    recurrent = np.zeros(len(graph.labels), bool)
    recurrent[graph.origins] = graph.labels >= 0
    top = graph.rectangles.keys.size - 1
    return first - (recurrent & (first > 0)), last + (recurrent & (last < top))


def rectangles(
    enclose: Enclose, grid: Grid, cells: Integers, space: Sequence[Space] | None
) -> tuple[Integers, Integers]:
    """The first and the last cells that each cell's image can meet."""
    first, last = np.empty_like(cells), np.empty_like(cells)
    for start in range(0, cells.shape[1], _CHUNK):
        chunk = slice(start, start + _CHUNK)
        low, high = enclose(grid, cells[:, chunk])
        for a, axis in enumerate(grid.axes):
            # NaN means that an end is unknown.
            first[a, chunk] = axis.first_cells(np.fmax(low[a], -np.inf))
            last[a, chunk] = axis.last_cells(np.fmin(high[a], np.inf))
    # A value's first and last cells grow with it, so cutting off values is cutting off cells.
    for a, side in enumerate(space or ()):
        for end, cut in zip((side.lo, side.hi), (np.maximum, np.minimum), strict=True):
            if end is not None:
                first_at_end, last_at_end = grid.axes[a].cells_at(end)
                first[a], last[a] = cut(first[a], first_at_end), cut(last[a], last_at_end)
    return first, last


def _children(graph: Graph) -> tuple[Integers, Integers, Integers, Integers]:
    """The halves of the cells that a Morse set points to, which include its own.

    With them come the ends of their parents' rectangles, and their parents' Morse sets.
    """
    starts, stops = Ranges.union(*graph.images()[1:])
    kept, d = spread(starts, stops - starts, 1)[1], len(graph.cells)
    if len(kept) * 2**d > limits.CUBICAL_CELLS:
        raise TooLargeError("the cells in and near the Morse sets", limits.CUBICAL_CELLS)
    halves = np.indices([2] * d, np.int32).reshape(d, -1, 1)
    cells = (2 * graph.cells.take(kept, axis=1)[:, None, :] + halves).reshape(d, -1)
    first, last = (each.take(kept, axis=1) for each in graph.rectangles[1:])
    labels = np.tile(graph.labels[kept], 2**d)
    return cells, np.tile(2 * first, 2**d), np.tile(2 * last + 1, 2**d), labels


def _order(graph: Graph, parents: Integers, coarse: Order) -> Order:
    """The order of the Morse sets, given the coarser one in which each lies, and their order."""
    if len(parents) > limits.MORSE_SETS:
        raise TooLargeError("the Morse sets", limits.MORSE_SETS)
    order: Order = coarse[np.ix_(parents, parents)]
    sizes = np.bincount(graph.labels + 1)[1:]
    for i in np.argsort(-sizes).tolist():
        reached = graph.reached_from(graph.samples[i])
        # An orbit between siblings stays in their parent, all of whose cells were kept. An orbit
        # to another Morse set may pass through a dropped cell, unless the search met none.
        settled = (parents == parents[i]) | (not reached[graph.incomplete].any())
        order[i, settled] = reached[graph.samples[settled]]
        order[i, i] = False
        # A search that enters a Morse set with no way out has nothing more to find in it.
        if len(sizes) > _FEW and sizes[i] * _FEW > len(reached) and reached.sum() == sizes[i]:
            graph = graph.collapsed(i)
    return order
