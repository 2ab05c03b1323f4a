"""Fixed points, periods and entropy from bounds on the map at a few places. They need no block.

Floats choose the places. Each bound that is used becomes a condition, whose chance is certified,
and what follows from the conditions is decided on the numbers of the vertices alone.
"""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from exactconley.diagnosis.laps import turns
from exactconley.dynamics.findings import Finding
from exactconley.dynamics.line.claims import Claims, Condition
from exactconley.dynamics.line.covering import Walk
from exactconley.dynamics.line.findings import Located, cycle
from exactconley.dynamics.line.forcing.measurements import pieces_between
from exactconley.dynamics.line.forcing.periods import sharkovskii
from exactconley.dynamics.line.forcing.tower import Tower
from exactconley.dynamics.line.runs import meets
from exactconley.dynamics.line.samples import Run, Samples
from exactconley.models.guide import SmoothGuide
from exactconley.models.model import LineModel

# Longer loops, and more fixed points, would spend the budget on conditions that say little.
_LENGTHS = sorted(range(2, 33), key=sharkovskii)
_MOST_FIXED_POINTS = 32
# Each floor of the tower adds conditions, and after a few it adds next to no entropy.
_UPPER_NODES = 24


class Bounds:
    """At each vertex a, x[floor[a]] < f(x_a) < x[ceiling[a]], but for chances of exp(-t)."""

    def __init__(self, model: LineModel, guide: SmoothGuide, t: float) -> None:
        self._centre, self._jumps = model.centre, model.jumps
        self.low, self.high = guide.margins(t)
        # Beyond the samples, a bound would be the model's alone.
        sampled = model.observations.x.floats
        beyond = (guide.x < sampled.min()) | (guide.x > sampled.max())
        self.low[beyond], self.high[beyond] = -np.inf, np.inf
        self.floor = guide.x.searchsorted(self.low, "right") - 1
        self.ceiling = guide.x.searchsorted(self.high, "left")

    def apart(self, a: int, b: int) -> bool:
        """Whether [x_a, x_b] is a proper interval."""
        return a < b

    def image(self, run: Run) -> Run:
        """The longest run that this one covers. Its ends are reversed if there is none."""
        if meets(self._jumps, run):
            return run[1], run[0]
        a, b = run
        return int(min(self.ceiling[a], self.ceiling[b])), int(max(self.floor[a], self.floor[b]))

    def turns(self) -> list[int]:
        """The ends of the laps, on each stretch between jumps."""
        low, high = self.low.tolist(), self.high.tolist()
        stretches = pieces_between(self._jumps, len(low))
        return [a + k for a, b in stretches for k in turns(low[a : b + 1], high[a : b + 1])]

    def fixed_runs(self) -> list[Run]:
        """The shortest runs at whose two ends the map is on opposite sides of the diagonal."""
        every = np.arange(len(self.floor))
        sides = (self.floor >= every).astype(int) - (self.ceiling <= every)
        decided = np.flatnonzero(sides)
        changes = np.flatnonzero(np.diff(sides[decided]))[:_MOST_FIXED_POINTS]
        runs = zip(decided[changes].tolist(), decided[changes + 1].tolist(), strict=True)
        return [run for run in runs if not meets(self._jumps, run)]

    def crossing(self, run: Run) -> list[Condition]:
        """The conditions that put a fixed point in one of the `fixed_runs`."""
        x = self._centre.x
        return [
            Condition(0, x[a], x[a], *((x[a], None) if self.floor[a] >= a else (None, x[a])))
            for a in run
        ]

    def covering(self, arcs: Iterable[tuple[Run, Run]]) -> tuple[Condition, ...]:
        """The weakest conditions under which each first run covers the second."""
        above: dict[int, int] = {}
        below: dict[int, int] = {}
        for (a, b), (c, d) in arcs:
            bottom, top = (a, b) if self.ceiling[a] <= c else (b, a)
            below[bottom], above[top] = min(c, below.get(bottom, c)), max(d, above.get(top, d))
        x = self._centre.x
        return tuple(
            Condition(
                0,
                x[a],
                x[a],
                x[above[a]] if a in above else None,
                x[below[a]] if a in below else None,
            )
            for a in sorted(above.keys() | below.keys())
        )


def fixed_points(centre: Samples, bounds: Bounds) -> Claims:
    """Every fixed point that the bounds locate."""
    runs = bounds.fixed_runs()
    conditions = tuple(condition for run in runs for condition in bounds.crossing(run))
    return Claims(None, conditions, tuple(cycle("fixed-point", centre, (run,)) for run in runs))


def periods_and_chaos(centre: Samples, bounds: Bounds) -> Claims:
    """The period that forces the most others, and the entropy, that the bounds prove."""
    ends = bounds.turns()
    tower = Tower.of(bounds, ends, _UPPER_NODES)
    found: list[Finding] = []
    arcs: list[tuple[Run, Run]] = []
    # An orbit of period 2 can lie in one lap, but then it has a fixed point in between.
    beside_fixed_points = [end for run in bounds.fixed_runs() for end in run]
    loop = _strongest_loop(tower) or _strongest_loop(
        Tower.of(bounds, ends + beside_fixed_points, _UPPER_NODES)
    )
    if loop:
        found.append(cycle("periodic-orbit", centre, loop))
        arcs += pairwise(loop + loop[:1])
    entropy, runs, covers, vector = tower.horseshoe()
    if entropy:
        found.append(
            Located(
                kind="chaos",
                samples=centre,
                runs=runs,
                entropy=entropy,
                vector=vector,
                covers=covers,
            )
        )
        arcs += [
            (run, (runs[first][0], runs[stop - 1][1]))
            for run, (first, stop) in zip(runs, covers, strict=True)
        ]
    return Claims(None, bounds.covering(arcs), tuple(found))


def _strongest_loop(tower: Tower) -> tuple[Run, ...]:
    def has_least_period(walk: Walk) -> bool:
        # Coverings are strict, so the orbit avoids the ends: runs with disjoint interiors part it.
        loop = [tower.runs[node] for node in walk]
        return all(
            any(not meets([run], later) for run, later in zip(loop, loop[shift:], strict=False))
            for shift in range(1, len(loop))
            if len(loop) % shift == 0
        )

    return tuple(
        tower.runs[node] for node in tower.graph.best_walk(_LENGTHS, has_least_period) or ()
    )
