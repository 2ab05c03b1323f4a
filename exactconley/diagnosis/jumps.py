"""Where samples of one variable plainly jump.

No finite set of samples refutes continuity. A jump here is a step in y that stands out from the
branches on its two sides, with nothing sampled on the way from one to the other. Where noise
interleaves the branches, the step is clean only among every second row, or every fourth, and so on.

Each threshold, if raised, misses more jumps and takes fewer steep or noisy maps for one.
"""

from collections.abc import Iterator

import numpy as np

from exactconley.exact.column import Floats, Indices

# A step is at least this share of the range of x or y, whichever is larger.
_LEAST_STEP = 1 / 32
# It is this many times what the branches rise over its length; or half that, if it goes back
# against both, as where a circle map wraps around.
_STEEPER = 4
# Among fewer rows than _ENOUGH_ROWS only that kind is seen, and none among fewer than these.
_FEWEST_ROWS, _ENOUGH_ROWS = 8, 16
# Its branches are sampled over this many times its length. Across a wider gap, as between the
# clusters of a periodic orbit, the map may do anything.
_LEAST_SUPPORT = 2.5
# It is this many times as high as all but _RIVALS of the other edges within _SURROUNDINGS of it. In
# noise a few rows line up by chance, and so many do not.
_HIGHER, _RIVALS, _SURROUNDINGS = 3, 1, 28
# Over as long a stretch beside it, the map goes on by less than this share. A steep one does more.
_GOING_ON = 1 / 6

_BRANCH = 7  # The edges on each side of a step that stand for its branches.
_MOST_ROWS = 1024  # For speed, more are thinned, and are read in full only around a step.
# A row is on a branch if it is within this share of the step. No more than _STRAYS are on neither.
_ON_BRANCH, _STRAYS = 1 / 4, 1 / 10


@np.errstate(all="ignore")
def jumps(x: Floats, y: Floats) -> list[tuple[int, int]]:
    """Pairs of rows, from left to right, between which the map plainly jumps.

    The rows are sorted by x, which may repeat. The two rows of a pair are neighbours, unless
    points of both branches lie between them.

    >>> x = np.arange(20) / 20
    >>> jumps(x, (x + 0.382) % 1), jumps(x, 4 * x * (1 - x))
    ([(12, 13)], [])
    """
    if len(x) < _FEWEST_ROWS:
        return []
    stride = -(-len(x) // _MOST_ROWS)
    seen = np.append(y[::stride], y[-1])
    least = _LEAST_STEP * max(x[-1] - x[0], np.ptp(seen))
    if not np.abs(np.diff(seen)).max() > least / 2:
        return []
    # Rounding makes a staircase of any map, with steps as large as the least gap between y's.
    if len(levels := np.unique(seen)) > 2:
        least = max(least, 1.5 * np.diff(levels).min())

    found: list[tuple[int, int]] = []
    for rows in _thinnings(len(x), stride):
        for edge in _high_edges(y[rows], least):
            near, step = rows[max(edge - _BRANCH, 0) : edge + _BRANCH + 2], min(edge, _BRANCH)
            pair = _is_steep(x[near], y[near], step, len(x)) and _crossing(x, y, near, step)
            if pair and not any(a < pair[1] and pair[0] < b for a, b in found):
                found.append(pair)
    return sorted(found)


def _thinnings(count: int, stride: int) -> Iterator[Indices]:
    """Ever fewer rows. The first set closes in on both ends, so that a jump there has two sides."""
    ends = np.r_[0, 1 << np.arange(stride.bit_length())]
    yield np.unique(np.r_[ends, np.arange(0, count, stride), count - 1 - ends])
    while count // (stride := 2 * stride) >= _ENOUGH_ROWS:
        yield np.arange(stride // 2, count, stride)


def _high_edges(y: Floats, least: float) -> Iterator[int]:
    """The inner edges that rise or fall by more than ``least``, and far more than those around."""
    rise = np.abs(np.diff(y))
    padded = np.concatenate([[0], rise, [0]])
    beside = np.maximum.reduce([padded[:-4], padded[1:-3], padded[3:-1], padded[4:]])
    for edge in (1 + np.flatnonzero(rise[1:-1] > np.maximum(least, 2 * beside))).tolist():
        around = rise[max(edge - _SURROUNDINGS, 0) : edge + _SURROUNDINGS + 1]
        if np.count_nonzero(_HIGHER * around > rise[edge]) <= 1 + _RIVALS:
            yield edge


def _is_steep(x: Floats, y: Floats, step: int, count: int) -> bool:
    """Whether the slopes of the branches cannot account for this edge's rise."""
    gap, rise = x[step + 1] - x[step], y[step + 1] - y[step]
    lengths, rises = np.delete(np.diff(x), step), np.delete(np.diff(y), step)
    if np.minimum(lengths, gap).sum() < _LEAST_SUPPORT * gap:
        return False
    usual = np.abs(rises).sum() / lengths.sum() * gap
    if np.all(np.sign(rises) == -np.sign(rise)):
        return bool(abs(rise) > _STEEPER / 2 * usual)
    return count >= _ENOUGH_ROWS and bool(abs(rise) > _STEEPER * usual)


def _crossing(x: Floats, y: Floats, near: Indices, step: int) -> tuple[int, int] | None:
    """Among all rows, the last before the branches meet and the first after.

    None if samples lie on the way from one branch to the other, so that the map is only steep.
    """
    first, last = int(near[max(step - 2, 0)]), int(near[min(step + 3, len(near) - 1)])

    def branch(end: int, far: int) -> Floats:
        slope = (y[far] - y[end]) / (x[far] - x[end]) if x[far] != x[end] else 0
        return np.asarray(y[end] + slope * (x[first : last + 1] - x[end]))

    left, right = branch(near[step], near[0]), branch(near[step + 1], near[-1])
    way = (y[first : last + 1] - left) / (right - left)
    on_left, on_right = way < _ON_BRANCH, way > 1 - _ON_BRANCH
    if not (on_left.any() and on_right.any()):
        return None
    last_left, first_right = last - int(on_left[::-1].argmax()), first + int(on_right.argmax())
    start, stop = sorted((last_left, first_right))
    strays = ~(on_left | on_right)[start + 1 - first : stop - first]
    if strays.sum() > _STRAYS * len(strays):
        return None
    if last_left < first_right:
        return None if _goes_on(x, y, start, stop) else (start, stop)
    return max(start - 1, 0), min(stop + 1, len(x) - 1)


def _goes_on(x: Floats, y: Floats, a: int, b: int) -> bool:
    """Whether the rise from row a to row b goes on beside them."""
    gap, rise = x[b] - x[a], y[b] - y[a]
    before, after = np.interp([x[a] - gap, x[b] + gap], x, y)
    return bool(gap > 0 and max((y[a] - before) / rise, (after - y[b]) / rise) > _GOING_ON)
