"""The nested cycles of intervals that a lattice can be made of.

Only a block's periodic intervals bear on its index, and leaving the others out widens bands. So
a best lattice is a forest of cycles. Every cycle that can hold surrounds some attractors of the
least padded map, and its *type* says which of their intervals it holds and which gaps it closes.
"""

import heapq
import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from exactconley.dynamics.line.runs import holder, merged
from exactconley.dynamics.line.samples import Run
from exactconley.progress import track
from exactconley.search.ends import Costs, Room
from exactconley.search.padded import Cycle, PaddedMap, cycles_of

# With up to this many types, a second forest is tried. With more it would double a long search.
_FEW_TYPES = 32
# The bisection for a padding stops within this factor. Moving the ends does the rest.
_LADDER_STEP = 1.25
# It starts no lower than this, since it takes geometric means.
_LEAST_PADDING = 0.01


@dataclass(eq=False)
class Node:
    """One type of cycle, with its best ends and their cost when it is the only block."""

    room: Room
    cycle: Cycle
    cost: float
    children: list["Node"] = field(default_factory=list)


class Forest:
    """The cycles around given attractors. In a type, bit 2i is their i-th interval from the left
    and bit 2i + 1 is the gap after it.
    """

    def __init__(
        self, costs: Costs, least: PaddedMap, domain: tuple[Run, ...], attractors: list[Cycle]
    ) -> None:
        self._costs, self._least, self._domain = costs, least, domain
        self._attractors = attractors
        self._intervals = sorted(run for cycle in attractors for run in cycle)
        self._ladder: dict[float, PaddedMap] = {}
        self._nodes: dict[int, Node] = {}

    def arrangements(self) -> Iterator[list[Node]]:
        """The outermost cycles of each forest tried. Each rearranges the nodes' children.

        Of two types that cross, one stays, inside their union: first the cheaper and then, if
        there are few types, the dearer.
        """
        hulls = [
            self._least.closure_within([(left[0], right[1])], self._domain)
            for left, right in pairwise(self._intervals)
        ]
        blocks = [*map(merged, self._attractors), *filter(None, hulls)]
        kinds = [self._kind(block) for block in track(blocks, "moving the ends")]
        yield self._arranged(kinds, 1)
        if len(set(kinds)) < len(self._nodes) <= _FEW_TYPES:
            yield self._arranged(kinds, -1)

    def _arranged(self, kinds: list[int], sign: int) -> list[Node]:
        def entry(kind: int) -> tuple[float, int, int]:
            return sign * self._nodes[kind].cost, kind.bit_count(), sign * kind

        queue = sorted(map(entry, kinds))
        kept: list[int] = []
        while queue:
            kind = sign * heapq.heappop(queue)[2]
            crossed = [other for other in kept if other & kind not in (0, other, kind)]
            if crossed:
                cores = (self._nodes[each].room.inner for each in (kind, *crossed))
                union = self._kind(merged(run for core in cores for run in core))
                heapq.heappush(queue, entry(union))
            elif kind not in kept:
                kept.append(kind)
        tops: list[int] = []
        for kind in sorted(kept, key=int.bit_count):
            self._nodes[kind].children = [self._nodes[top] for top in tops if top & kind]
            tops = [top for top in tops if not top & kind] + [kind]
        return [self._nodes[top] for top in tops]

    def _held(self, run: Run) -> range:
        """The attractors' intervals that a run holds."""
        return range(*(bisect_left(self._intervals, (end,)) for end in run))

    def _kind(self, block: tuple[Run, ...]) -> int:
        held = [each for each in map(self._held, block) if each]
        kind = sum((1 << 2 * each.stop - 1) - (1 << 2 * each.start) for each in held)
        if kind not in self._nodes:
            self._nodes[kind] = self._node(cycles_of(self._least.guide, block)[0])
        return kind

    def _node(self, core: Cycle) -> Node:
        room = Room(core, tuple(map(self._fence, core)))
        if cycle := self._costs.safe.grown(core, room.outer):
            return Node(room, cycle, 0.0)
        # Bisect for the most padding that keeps the type. That block is a good start.
        start, low, high = core, max(self._least.t, _LEAST_PADDING), self._costs.safe.t
        while high > _LADDER_STEP * low:
            t = math.sqrt(low * high)
            if t not in self._ladder:
                self._ladder[t] = PaddedMap(self._least.guide, t)
            cycle = self._ladder[t].grown(start, room.outer)
            start, low, high = (cycle, t, high) if cycle else (start, low, t)
        return Node(room, *self._costs.best_ends(start, room))

    def _fence(self, run: Run) -> Run:
        """How far an interval can grow before it touches another attractor's interval."""
        held = self._held(run)
        low, high = holder(self._domain, run) or run
        if held.start > 0:
            low = max(low, self._intervals[held.start - 1][1] + 1)
        if held.stop < len(self._intervals):
            high = min(high, self._intervals[held.stop][0] - 1)
        return min(low, run[0]), max(high, run[1])
