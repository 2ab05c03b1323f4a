"""The graph of one level: each cell points to the cells of a rectangle that holds its image."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from exactconley import limits
from exactconley.dynamics.components import RangeGraph, Rows
from exactconley.dynamics.cubical.grid import Integers
from exactconley.dynamics.cubical.keys import Keys, Ranges, TooLargeError, spread
from exactconley.exact.column import Mask


class Rectangles(NamedTuple):
    """The first and the last cell of each rectangle along each axis, for cells sorted by key."""

    keys: Keys
    first: Integers
    last: Integers


@dataclass(frozen=True, eq=False)
class Graph:
    """The kept cells of a level, sorted by key, with their arcs and their Morse sets."""

    cells: Integers
    cell_keys: Integers
    # Where each cell was in the list that was given.
    origins: Integers
    rectangles: Rectangles
    # The rows of the rectangles that hold a kept cell. Each is a range, since the cells are sorted.
    rows: Rows
    # The cells whose rectangle holds a cell of the box that was not kept.
    incomplete: Integers
    # The arcs as SciPy takes them. Its first nodes are the cells, and it has the same paths.
    arcs: Any
    # The Morse set of each cell, or -1, and one cell of each Morse set.
    labels: Integers
    samples: Integers

    @classmethod
    def of(cls, size: int, cells: Integers, first: Integers, last: Integers) -> Self:
        """The graph of cells with these rectangles, given in any order."""
        # Any order of the axes is right. Rows along the longest sides are the fewest.
        keys = Keys(size, tuple(np.argsort((first - last).sum(1), kind="stable").tolist()))
        cell_keys = keys.of_cells(cells)
        by_key = np.argsort(cell_keys, kind="stable")
        cell_keys = cell_keys[by_key]
        cells, first, last = (each.take(by_key, axis=1) for each in (cells, first, last))
        rectangles = Rectangles(keys, first, last)
        rows, incomplete = _rows(cells, rectangles)
        graph = RangeGraph(len(cell_keys), rows)
        morse_sets = graph.cyclic_components()
        return cls(cells, cell_keys, by_key, rectangles, rows, incomplete, graph.arcs, *morse_sets)

    def reached_from(self, cell: int) -> Mask:
        """Which cells a path from this one ends in. The cell itself is one."""
        from scipy.sparse.csgraph import breadth_first_order

        reached = np.zeros(self.arcs.shape[0], bool)
        reached[breadth_first_order(self.arcs, cell, return_predecessors=False)] = True
        return reached[: len(self.labels)]

    def collapsed(self, label: int) -> Self:
        """For quicker searches, the graph in which a Morse set's cells all point to its sample."""
        arcs, own = self.arcs.copy(), np.zeros(self.arcs.shape[0], bool)
        own[: len(self.labels)] = self.labels == label
        arcs.indices[own.repeat(np.diff(arcs.indptr))] = self.samples[label]
        return replace(self, arcs=arcs)

    def images(self) -> tuple[Integers, Integers, Integers]:
        """The cells that each Morse set points to, as ranges: (Morse set, start, stop)."""
        labels = self.labels[self.rows.owners]
        used, spacing = labels >= 0, len(self.labels) + 1
        shifts = labels[used] * spacing  # These keep the Morse sets' ranges apart.
        starts, stops = Ranges.union(
            shifts + self.rows.starts[used], shifts + self.rows.stops[used]
        )
        return starts // spacing, starts % spacing, stops % spacing


def _rows(cells: Integers, rectangles: Rectangles) -> tuple[Rows, Integers]:
    keys = rectangles.keys
    first = np.maximum(rectangles.first, 0)
    sides = np.minimum(rectangles.last, keys.size - 1) - first + 1  # Of the part in the box.
    volumes = sides.prod(axis=0, dtype=np.int64)
    if volumes.sum() > limits.CUBICAL_ARCS:
        raise TooLargeError("the cells of the cells' images", limits.CUBICAL_ARCS)
    owners = np.flatnonzero(volumes)
    # Number the cells of the box in the order of their keys, without gaps.
    strides = [keys.size ** keys.order.index(axis) for axis in range(len(cells))]
    numbers, row_starts = np.dot(strides, cells), np.dot(strides, first)[owners]
    along, *across = keys.order
    for axis in reversed(across):
        copies, row_starts = spread(row_starts, sides[axis][owners], strides[axis])
        owners = owners[copies]
    lengths = sides[along][owners]
    kept_before: Callable[[Integers], Integers] = numbers.searchsorted
    if (total := keys.size ** len(cells)) < 8 * len(owners):  # A table is quicker than searching.
        gaps = np.diff(numbers, prepend=-1, append=total)
        kept_before = np.arange(len(gaps), dtype=np.int32).repeat(gaps).take
    starts, stops = kept_before(row_starts), kept_before(row_starts + lengths)
    found = stops - starts
    used = np.flatnonzero(found)
    rows = Rows(*(each[used].astype(np.int32, copy=False) for each in (owners, starts, stops)))
    return rows, np.flatnonzero(np.bincount(owners[found < lengths]))
