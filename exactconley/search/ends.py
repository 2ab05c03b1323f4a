"""Moving the ends of a cycle of intervals to where it is most likely to hold.

A lattice's *cost* is -log of its probability: the sum of its edges' hazards.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from exactconley.dynamics.line.runs import without
from exactconley.dynamics.line.samples import Run
from exactconley.exact.column import Floats, Indices
from exactconley.models.guide import Guide
from exactconley.search.padded import Cycle, PaddedMap

# A cost this small is as good as none.
_GOOD_ENOUGH = 1e-12
# A table of costs is estimated from about this many of an interval's inner edges.
_MOST_EDGES = 384

# A move offers each end seven places, these many edges from where it is. Along a cycle the slopes
# differ, and so must the steps that its ends take together.
_UNEVEN = [-9, -3, -1, 0, 1, 3, 9]
_EVEN = [-3, -2, -1, 0, 1, 2, 3]
# On a fine grid, `_UNEVEN` comes first in these multiples.
_COARSE = (64, 16, 4)

# The next three trade the last few percent of a cost for time.
_MOST_ROUNDS = 60
# A move that leaves more than this share of the cost gives way to the next move.
_SPENT = 0.95
# All the moves together are at a standstill if they leave more than this share.
_STANDSTILL = 0.99
# An estimated cost within this factor of the budget is worked out from every edge.
_NEAR_BUDGET = 20


@dataclass(frozen=True)
class Room:
    """Interval k of a cycle must hold ``inner[k]`` and lie in ``outer[k]``.

    The edges in ``holes`` belong to blocks further in, and cost this cycle nothing.
    """

    inner: Cycle
    outer: Cycle
    holes: tuple[Run, ...] = ()


class Costs:
    """Estimates of what runs of edges cost in given bands."""

    def __init__(self, safe: PaddedMap, negligible: float, budget: float) -> None:
        """The blocks of ``safe`` must have a negligible cost, all together."""
        self.guide, self.safe, self.negligible, self._budget = safe.guide, safe, negligible, budget

    @staticmethod
    def of(guide: Guide, budget: float) -> "Costs":
        """Costs that are precise enough for a budget."""
        negligible = min(_GOOD_ENOUGH, budget / 100)
        # At this t, the two barriers of all the edges together are passed with that probability.
        safe = PaddedMap(guide, math.log(2 * len(guide.x)) - math.log(negligible))
        return Costs(safe, negligible, budget)

    def of_runs(self, runs: Sequence[Run], band: Run) -> float:
        """The cost of runs that all have one band."""
        alpha, beta = self.guide.barriers[[band[0]]], self.guide.barriers[[band[1]]]
        vertices = self._near(runs, band)
        cost = float(self.guide.hazards(vertices, alpha, beta).sum()) if len(vertices) else 0.0
        at_ends = self.guide.end_hazards(np.array(runs, dtype=np.intp).ravel(), alpha, beta)
        return cost if at_ends is None else cost + float(at_ends.sum())

    def of_cycle(self, cycle: Cycle, holes: tuple[Run, ...] = ()) -> float:
        """The cost of a cycle's edges outside the holes."""
        bands = cycle[1:] + cycle[:1]
        return sum(
            self.of_runs(without([run], holes), band)
            for run, band in zip(cycle, bands, strict=True)
        )

    def best_ends(self, start: Cycle, room: Room) -> tuple[Cycle, float]:
        """The best cycle found from a start, and its cost."""
        cycle, estimate = self.polished(start, room)
        close = self._budget / _NEAR_BUDGET < estimate < self._budget * _NEAR_BUDGET
        return cycle, self.of_cycle(cycle) if close else estimate

    def polished(self, cycle: Cycle, room: Room) -> tuple[Cycle, float]:
        """The cycle with its ends moved, all together, until no move helps; and about its cost."""
        moves = self._moves(cycle[0])
        history: list[float] = []  # The cost before each round.
        for rounds_left in reversed(range(_MOST_ROUNDS)):
            cycle, before, cost = self._best_nearby(cycle, room, moves[0])
            history.append(before)
            if cost < self.negligible / 10:  # Ten such cycles are still negligible.
                break
            if len(history) >= len(moves):
                # Each move could have had its turn. Stop at a standstill, or if half the rounds
                # that are left would not come within the budget at this pace.
                pace = cost / history[-len(moves)]
                hoped = cost * pace ** (rounds_left / 2 / len(moves))
                if pace > _STANDSTILL or hoped > self._budget:
                    break
            if cost >= _SPENT * before:
                moves.append(moves.pop(0))
        return cycle, cost

    def _moves(self, run: Run) -> list[list[int]]:
        """The moves that suit an interval, coarsest first."""
        x, edges = self.guide.x, run[1] - run[0]
        # A longer unit than this would step over the scale on which the hazards change, which is
        # the padding's, or over the interval itself.
        length = max(x[run[1]] - x[run[0]], 1e-100) / edges
        longest = min(2 / 3 * self.guide.flat_padding(2, length) / length, edges / 6)
        coarse = [[unit * step for step in _UNEVEN] for unit in _COARSE if unit <= longest]
        return [*coarse, _UNEVEN, _EVEN]

    def _best_nearby(
        self, cycle: Cycle, room: Room, steps: list[int]
    ) -> tuple[Cycle, float, float]:
        """The best of all cycles whose ends are one of these steps away. Then two costs: that of
        the given cycle, and that of the best.
        """
        options = [
            [
                sorted({min(max(end + step, least), most) for step in steps})
                for end, least, most in ((a, outer[0], inner[0]), (b, inner[1], outer[1]))
            ]
            for (a, b), inner, outer in zip(cycle, room.inner, room.outer, strict=True)
        ]
        tables = [
            self._table(own, target, room)
            for own, target in zip(options, options[1:] + options[:1], strict=True)
        ]
        states = [list(product(starts, stops)) for starts, stops in options]
        now = [each.index(run) for each, run in zip(states, cycle, strict=True)]
        before = _loop_cost(tables, now)
        best = _cheapest_loop(tables)
        after = _loop_cost(tables, best)
        if not after < before:
            return cycle, before, before
        return tuple(each[k] for each, k in zip(states, best, strict=True)), before, after

    def _table(self, own: list[list[int]], target: list[list[int]], room: Room) -> Floats:
        """The cost of each option for an interval, with each option for its band.

        An interval is cut in two, so that each half depends on one end alone.
        """
        (starts, stops), (lows, highs) = own, target
        barriers, cut, narrowest = self.guide.barriers, starts[-1], (lows[-1], highs[0])
        alpha, beta = barriers[lows][:, None, None], barriers[highs][:, None]
        vertices = self._near(without([(starts[0], stops[-1])], room.holes), narrowest)
        vertices, weights = self._thinned(vertices, (cut, stops[0]), narrowest)

        # One row for each half: first the left ones, from a start to the cut, then the right ones.
        ends = np.array(starts + stops)
        inside = (np.minimum(ends, cut)[:, None] <= vertices) & (
            vertices < np.maximum(ends, cut)[:, None]
        )
        bands = len(lows) * len(highs)
        hazards = self.guide.hazards(vertices, alpha, beta).reshape(bands, len(vertices))
        halves = (inside * weights) @ hazards.T
        if (at_ends := self.guide.end_hazards(ends, alpha, beta)) is not None:
            halves += at_ends.reshape(bands, len(ends)).T
        table: Floats = halves[: len(starts), None] + halves[len(starts) :]
        return table.reshape(-1, bands)

    def _near(self, runs: Iterable[Run], band: Run) -> Indices:
        """The edges of some runs whose hazard in the band is not negligible."""
        parts = [self.safe.near(run, band) for run in runs]
        return parts[0] if len(parts) == 1 else np.concatenate([np.arange(0), *parts])

    def _thinned(self, vertices: Indices, core: Run, band: Run) -> tuple[Indices, Floats]:
        """Edges with weights. Of too many in the core, the worst and an even sample stay."""
        weights = np.ones(len(vertices))
        part = slice(*vertices.searchsorted(core))
        inner, half = vertices[part], _MOST_EDGES // 2
        if len(inner) <= _MOST_EDGES:
            return vertices, weights
        barriers, p, q = self.guide.barriers, self.guide.y[inner], self.guide.y[inner + 1]
        risk = self.guide.hazards(inner, barriers[[band[0]]], barriers[[band[1]]])
        every, sample = len(inner) // half, weights[part]
        sample[:] = 0
        sample[every // 2 :: every] = every
        sample[risk > np.partition(risk, -half)[-half]] = 1
        # The extreme samples decide whether a band is possible at all.
        sample[[np.minimum(p, q).argmin(), np.maximum(p, q).argmax()]] = 1
        kept = weights.nonzero()[0]
        return vertices[kept], weights[kept]


def _loop_cost(tables: list[Floats], states: list[int]) -> float:
    """The sum of ``tables[k][states[k], states[k + 1]]``, cyclically."""
    rows = zip(tables, states, states[1:] + states[:1], strict=True)
    return float(sum(table[state, following] for table, state, following in rows))


def _cheapest_loop(tables: list[Floats]) -> list[int]:
    """The states with the least `_loop_cost`, by dynamic programming."""
    # totals[k][s, t] is the least cost of going from state s of interval 0 to state t of k + 1.
    totals = [tables[0]]
    for table in tables[1:]:
        totals.append((totals[-1].T[:, :, None] + table[:, None]).min(axis=0))
    # The last table leads back to s.
    first = state = int(totals[-1].diagonal().argmin())
    backward = []
    for k in reversed(range(1, len(tables))):
        state = int((totals[k - 1][first] + tables[k][:, state]).argmin())
        backward.append(state)
    return [first, *reversed(backward)]
