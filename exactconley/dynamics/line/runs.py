"""Sets of edges, stored as runs and never as lists of edges."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from exactconley.dynamics.line.samples import CHUNK, Run
from exactconley.exact.column import Indices


def merged(runs: Iterable[Run]) -> tuple[Run, ...]:
    """The union, left to right. Runs that touch become one.

    >>> merged([(4, 6), (0, 2), (2, 3)])
    ((0, 3), (4, 6))
    """
    union: list[Run] = []
    for start, stop in sorted(runs):
        if union and start <= union[-1][1]:
            union[-1] = (union[-1][0], max(stop, union[-1][1]))
        else:
            union.append((start, stop))
    return tuple(union)


def without(runs: Iterable[Run], holes: Iterable[Run]) -> tuple[Run, ...]:
    """The edges of ``runs`` that are not in ``holes``. Both are sorted and disjoint.

    >>> without([(0, 9)], [(0, 2), (4, 5)])
    ((2, 4), (5, 9))
    """
    left: list[Run] = []
    ahead = iter(holes)
    hole = next(ahead, None)
    for start, stop in runs:
        while hole is not None and hole[0] < stop:
            if start < hole[0]:
                left.append((start, hole[0]))
            start = max(start, hole[1])
            if start > stop:
                break
            hole = next(ahead, None)
        if start < stop:
            left.append((start, stop))
    return tuple(left)


def holder(runs: Sequence[Run], run: Run) -> Run | None:
    """The one of some sorted, disjoint runs that holds all of ``run``."""
    k = bisect_left(runs, (run[0] + 1,)) - 1
    return runs[k] if k >= 0 and run[1] <= runs[k][1] else None


def meets(runs: Iterable[Run], run: Run) -> bool:
    """Whether a run shares an edge with one of some others."""
    return any(start < run[1] and run[0] < stop for start, stop in runs)


def spread(starts: Indices, stops: Indices) -> tuple[Indices, Indices]:
    """Every member of every ``range(start, stop)``, as (which range, member)."""
    counts = stops - starts
    which = np.arange(len(counts)).repeat(counts)
    return which, np.arange(len(which)) + (stops - counts.cumsum())[which]


def cut_at_chunks(starts: Indices, stops: Indices) -> tuple[Indices, Indices, Indices, Indices]:
    """Runs cut into pieces that each lie in one chunk, as (which run, chunk, start, stop)."""
    which, chunk = spread(starts // CHUNK, (stops - 1) // CHUNK + 1)
    start = np.maximum(starts[which], chunk * CHUNK)
    return which, chunk, start, np.minimum(stops[which], (chunk + 1) * CHUNK)


@dataclass(frozen=True, eq=False)
class RunTable:
    """One set of edges, which is not empty, for each of the owners 0, 1, 2 and so on.

    The sets lie end to end on one axis, where owner t's vertex v is ``t * stride + v``, so one
    sort merges them all and one binary search looks in any of them.
    """

    stride: int
    starts: Indices
    stops: Indices

    @classmethod
    def of(cls, edges: int, owners: Indices, starts: Indices, stops: Indices) -> Self:
        """The union of each owner's runs."""
        stride = edges + 2
        left, right = np.sort(owners * stride + starts), np.sort(owners * stride + stops)
        # Where a start lies past the stop before it, as many runs have ended as have begun.
        breaks = np.ones(len(left) + 1, dtype=bool)
        breaks[1:-1] = left[1:] > right[:-1]
        return cls(stride, left[breaks[:-1]], right[breaks[1:]])

    def find(self, owners: Indices, vertices: Indices) -> Indices:
        """The row of the owner's last run that starts at or before the vertex."""
        return self.starts.searchsorted(owners * self.stride + vertices, "right") - 1

    def rows(self, owners: Indices) -> tuple[Indices, Indices]:
        """Each owner's first row, and the row after its last."""
        return self._first_rows[owners], self._first_rows[owners + 1]

    @cached_property
    def _first_rows(self) -> Indices:
        """Each owner's first row, and then the number of rows."""
        return self.starts.searchsorted(np.arange(self.starts[-1] // self.stride + 2) * self.stride)

    def sizes(self) -> Indices:
        """Each owner's number of edges."""
        return np.add.reduceat(self.stops - self.starts, self._first_rows[:-1])

    def ends(self, rows: Indices | slice) -> tuple[Indices, Indices]:
        """The start and stop vertices of rows."""
        return self.starts[rows] % self.stride, self.stops[rows] % self.stride

    def runs(self, owner: int) -> tuple[Run, ...]:
        """One owner's runs."""
        starts, stops = self.ends(slice(self._first_rows[owner], self._first_rows[owner + 1]))
        return tuple(zip(starts.tolist(), stops.tolist(), strict=True))

    def reordered(self, order: Indices) -> Self:
        """The table in which owner t has what ``order[t]`` has here."""
        first, stop = self.rows(order)
        counts = stop - first
        # These arrays can take hundreds of megabytes, so each is changed in place.
        rows = (stop - counts.cumsum()).repeat(counts)
        rows += np.arange(len(rows))
        starts, stops = self.starts[rows], self.stops[rows]
        shift = ((np.arange(len(order)) - order) * self.stride).repeat(counts)
        starts += shift
        stops += shift
        return type(self)(self.stride, starts, stops)


class Hulls:
    """The least of ``low`` and the greatest of ``high`` on many ranges, each in constant time.

    This is a sparse table. Level k has the answers for all ranges of 2**k, and is built when first
    needed.
    """

    def __init__(self, low: Indices, high: Indices) -> None:
        self._size, self._built = len(low), 0
        self._low, self._high = np.empty((2, self._size.bit_length(), self._size), dtype=np.int32)
        self._low[0], self._high[0] = low, high

    def of(self, start: Indices, stop: Indices) -> tuple[Indices, Indices]:
        """The answers for each ``range(start, stop)``. None may be empty."""
        # Two ranges of one level, one from each end, cover the range between them.
        level = np.frexp(stop - start)[1].astype(np.intp) - 1
        for k in range(self._built, level.max()):
            half, self._built = 1 << k, k + 1
            np.minimum(self._low[k, :-half], self._low[k, half:], out=self._low[k + 1, :-half])
            np.maximum(self._high[k, :-half], self._high[k, half:], out=self._high[k + 1, :-half])
        left, right = level * self._size + start, level * self._size + stop - (1 << level)
        low = np.minimum(self._low.take(left), self._low.take(right))
        high = np.maximum(self._high.take(left), self._high.take(right))
        return low.astype(np.intp), high.astype(np.intp)
