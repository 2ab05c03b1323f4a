"""Places that need no model: in the widest gaps, in jumps, and beside a sample."""

import heapq
import math
from itertools import pairwise

import numpy as np

from exactconley.diagnosis.jumps import jumps
from exactconley.exact.column import Floats

# A step that is still whole in so small a share of the range is taken to be a jump.
_NARROWEST = 1e-4
# Among so few samples, one is replicated at this share of their range.
_FEW, _APART = 40, 1e-5


def in_widest_gaps(x: Floats, count: int) -> list[float]:
    """Halve the widest gap, again and again."""
    queue = [(left - right, left, right) for left, right in pairwise(np.unique(x).tolist())]
    heapq.heapify(queue)
    places: list[float] = []
    while queue and len(places) < count:
        _, left, right = heapq.heappop(queue)
        if left < (place := _middle(left, right)) < right:
            places.append(place)
            heapq.heappush(queue, (left - place, left, place))
            heapq.heappush(queue, (place - right, place, right))
    return places


def in_jumps(x: Floats, y: Floats) -> list[float]:
    """The middle of each jump. If the map is only steep there, samples soon land on its slope."""
    order = np.argsort(x, kind="stable")
    x, y = x[order], y[order]
    steps = [(float(x[a]), float(x[b])) for a, b in jumps(x, y) if b == a + 1]
    return [_middle(a, b) for a, b in steps if b - a > _NARROWEST * (x[-1] - x[0])]


def replicate(x: Floats, y: Floats) -> list[float]:
    """A place right beside the highest sample, if the samples are few and none are that close.

    Samples that are far apart cannot tell noise from shape, and such a pair can.
    """
    step = _APART * float(np.ptp(x))
    if len(x) > _FEW or np.diff(np.sort(x)).min() < 2 * step:
        return []
    top = float(x[y.argmax()])
    return [_middle(top, top + 2 * step) if top < x.max() else _middle(top - 2 * step, top)]


def _middle(left: float, right: float) -> float:
    """A short decimal near the middle."""
    return round(left / 2 + right / 2, 2 - math.floor(math.log10(right - left)))
