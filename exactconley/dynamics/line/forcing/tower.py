"""Hofbauer's tower, on runs of edges: each run's image is cut into runs at the given rows."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple, Protocol, Self

import numpy as np

from exactconley.dynamics.line.covering import CoveringGraph
from exactconley.dynamics.line.samples import Run

# By default, a tower gets this many nodes, and so many for each lap, up to the most. Each floor
# adds less entropy than the one before, and as much time.
_NODES, _PER_LAP, _MOST_NODES = 240, 8, 2048


class Coverings(Protocol):
    """Numbered points of the line, and what the runs between them certainly cover."""

    def apart(self, a: int, b: int, /) -> bool:
        """Whether point a is certainly below point b."""

    def image(self, run: Run, /) -> Run:
        """The longest run that this one covers. Its ends are reversed if there is none."""


class Horseshoe(NamedTuple):
    """Run j covers the runs in the range ``covers[j]``, and the vector proves the entropy."""

    entropy: Decimal = Decimal(0)
    runs: tuple[Run, ...] = ()
    covers: tuple[tuple[int, int], ...] = ()
    vector: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class Tower:
    """Node j of ``graph`` is ``runs[j]``. The runs that one node covers have disjoint interiors.

    Other runs may overlap, so that each keeps all of its image: a partition would lose an edge at
    the image of every cut.
    """

    runs: list[Run]
    graph: CoveringGraph

    @classmethod
    def of(cls, data: Coverings, rows: Iterable[int], extra: int | None = None) -> Self:
        """Follow the images of the runs between ``rows``, breadth first, while there is room.

        There is room for about ``extra`` nodes beyond those runs.
        """
        cuts: list[int] = []
        for row in sorted(rows):
            if not cuts or data.apart(cuts[-1], row):
                cuts.append(row)
        runs = list(pairwise(cuts))
        room = len(runs) + (extra or min(_NODES + _PER_LAP * len(runs), _MOST_NODES))
        ranges: dict[Run, tuple[int, int]] = {}
        covered = []
        for run in runs:  # The list grows as it is read.
            low, high = data.image(run)
            image = low, high = max(low, cuts[0]), min(high, cuts[-1])
            if image not in ranges:
                i, j = bisect_left(cuts, low), bisect_right(cuts, high)
                # Without new nodes, a run still covers the whole runs of the first floor.
                ranges[image] = (i, j - 1) if i < j else (0, 0)
                if low < high and len(runs) + j - i < room:
                    pieces = [p for p in pairwise([low, *cuts[i:j], high]) if data.apart(*p)]
                    if len(pieces) > max(j - i - 1, 0):
                        ranges[image] = len(runs), len(runs) + len(pieces)
                        runs += pieces
            covered.append(ranges[image])
        return cls(runs, CoveringGraph([i for i, _ in covered], [j for _, j in covered]))

    def horseshoe(self) -> Horseshoe:
        """The runs that prove the graph's entropy. There are none unless it is positive."""
        if not (bound := self.graph.entropy()):
            return Horseshoe()
        # Nodes of weight zero prove nothing, and without them a range is still a range.
        held = np.flatnonzero(bound.vector)
        ranges = np.column_stack([self.graph.first, self.graph.stop])[held]
        covers = tuple((first, stop) for first, stop in held.searchsorted(ranges).tolist())
        runs, vector = tuple(self.runs[j] for j in held), tuple(bound.vector[j] for j in held)
        return Horseshoe(bound.lower, runs, covers, vector)
