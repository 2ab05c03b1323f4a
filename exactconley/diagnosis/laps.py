"""Whether the samples are too regular to be noise.

A map that the samples resolve rises and falls in long laps. Noise turns at almost every sample.
So the question is how short the laps of a map within a given slack of the samples have to be.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from operator import lt
from typing import TypeAlias

import numpy as np

from exactconley.exact.column import Floats

_Run: TypeAlias = tuple[int, int]

# A resolved lap has this many rows. It is _LAP_SLACKS times as wide and as high as the slack, which
# hides turns, and up to _SPARSE_SLACKS more if its rows are few. Lower values let noise pass for
# laps, and higher ones refuse more short orbits.
_LAP_ROWS, _LAP_SLACKS, _SPARSE_SLACKS = 5, 12, 100
_MOST_LAPS = 2048  # So many resolved laps in a row are no accident.


def turns(
    low: Sequence[float], high: Sequence[float], apart: Callable[[int, int], bool] = lt
) -> list[int]:
    """The ends of the laps of anything that lies between these bounds.

    They are the places of the highest lower bounds and the lowest upper bounds, in turn. Only
    places that are ``apart`` show a rise or a fall.

    >>> turns([0, 5, 4, 6, 1], [2, 7, 6, 8, 3])
    [0, 3, 4]
    """
    ends: list[int] = []
    top = bottom = direction = 0
    for a in range(len(low)):
        top, bottom = a if low[a] > low[top] else top, a if high[a] < high[bottom] else bottom
        if direction <= 0 and low[a] > high[bottom] and apart(bottom, a):
            ends.append(bottom)
            top, direction = a, 1
        elif direction >= 0 and high[a] < low[top] and apart(top, a):
            ends.append(top)
            bottom, direction = a, -1
    return [*ends, top if direction > 0 else bottom]


@dataclass(frozen=True, eq=False)
class _Boxes:
    """Rows sorted by x, each of which may be off by ``slack``, and by ``grain`` of its size."""

    x: Floats
    y: Floats
    slack: float
    grain: float

    def short_ends(self) -> list[_Run] | None:
        """The short laps at the ends, each with a row past its turn. None if an inner one is."""
        last = len(self.x) - 1
        found: list[int] = []
        for turn in islice(self._turns(), _MOST_LAPS):
            if found and not self._resolved(found[-1], turn):
                return None
            found.append(turn)
        if not found:
            return []
        start = 0 if self._resolved(0, found[0]) else found[0] + 1
        stop = last if self._resolved(found[-1], last) else found[-1] - 1
        if start > stop:
            return [(0, last)]
        return [(a, b) for a, b in ((0, start), (stop, last)) if a < b]

    def _turns(self) -> Iterator[int]:
        """The turns that no map through the boxes can avoid, from left to right."""
        start = 0
        stop, sign = max((self._lap_stop(0, sign), sign) for sign in (1, -1))
        while stop < len(self.x):
            turn = start + int((sign * self.y[start:stop]).argmax())
            yield turn
            # Rows whose x may be on either side of the turn's say nothing about the next lap.
            start, sign = self._beside(turn, turn).stop, -sign
            stop = self._lap_stop(start, sign)

    def _lap_stop(self, start: int, sign: int) -> int:
        """The first row that no rising (sign 1) or falling (sign -1) map from ``start`` meets."""
        for size in (64 * 4**k for k in range(16)):
            x, y = self.x[start : start + size], sign * self.y[start : start + size]
            # No row is missed before the first that goes the wrong way.
            if (wrong := y[1:] < y[:-1]).any():
                first, across, up = int(wrong.argmax()), self._reach(x), self._reach(y)
                highest = np.concatenate([[-np.inf], np.maximum.accumulate(y - up)])
                # Each row is compared with those that are certainly to its left.
                left = np.searchsorted(x + across, x[first:] - across[first:])
                if (missed := highest[left] > y[first:] + up[first:]).any():
                    return start + first + int(missed.argmax())
            if start + size >= len(self.x):
                break
        return len(self.x)

    def _resolved(self, a: int, b: int) -> bool:
        rows = self._beside(a, b)
        x, y = self.x[rows], self.y[rows]
        if len(x) < _LAP_ROWS:
            return False
        # Without the extreme rows, so that one outlier makes no lap.
        low, high = np.partition(y, [1, -2])[[1, -2]]
        slacks = _LAP_SLACKS + _SPARSE_SLACKS / (len(x) - _LAP_ROWS + 1)
        return bool(min(x[-2] - x[1], high - low) > slacks * self.slack)

    def _beside(self, a: int, b: int) -> slice:
        """The rows whose x may lie between those of rows a and b."""
        low, high = self.x[[a, b]] + np.array([-2, 2]) * self._reach(self.x[[a, b]])
        return slice(int(self.x.searchsorted(low)), int(self.x.searchsorted(high, "right")))

    def _reach(self, values: Floats) -> Floats:
        size = np.minimum(np.abs(values), self.x[-1] - self.x[0])
        reach: Floats = self.slack + self.grain * size
        return reach


def short_ends(
    x: Floats, y: Floats, pieces: list[_Run], slack: float, grain: float
) -> list[_Run] | None:
    """The short laps at the ends of the pieces, or None if a piece has one inside."""
    short: list[_Run] = []
    for a, b in pieces:
        ends = _Boxes(x[a : b + 1], y[a : b + 1], slack, grain).short_ends()
        if ends is None:
            return None
        short += [(a + i, a + j) for i, j in ends]
    return short


def spread_of_repeats(x: Floats, y: Floats) -> float:
    """The least error that explains the different y's of one x, at twice the slope around it."""
    starts = np.flatnonzero(np.diff(x, prepend=-np.inf))
    if not 1 < len(starts) < len(x):
        return 0
    low, high = np.minimum.reduceat(y, starts), np.maximum.reduceat(y, starts)
    own = np.arange(len(starts))
    around = np.clip([own - 1, own, own + 1], 0, own[-1])
    rise = high[around].max(axis=0) - low[around].min(axis=0)
    slope = rise / (x[starts[around[2]]] - x[starts[around[0]]])
    return float(np.max((high - low) / (2 + 4 * slope)))
