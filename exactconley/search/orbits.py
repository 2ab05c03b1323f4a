"""The search for a formula's periodic orbits: where points settle, and in the Morse sets."""

from contextlib import suppress
from functools import reduce

import numpy as np

from exactconley import limits
from exactconley.dynamics.boxes.maps import Map
from exactconley.dynamics.boxes.orbits import Orbit, proved_orbit
from exactconley.dynamics.boxes.settling import Limit, placed, settle
from exactconley.dynamics.cubical.graph import Graph
from exactconley.dynamics.cubical.grid import Floats, Grid
from exactconley.dynamics.cubical.morse import MorseGraph
from exactconley.exact.column import Mask
from exactconley.exact.interval import quiet
from exactconley.search.cycles import SAME, closed, cycles_around, return_maps

# At effort 1: the starting points for each axis, their steps, and the longest period. More of
# them find narrower windows.
_STARTS, _STEPS, _PERIOD = 192, 400, 64
# At effort 1: the orbits that are listed, and by dimension the cells on one level. More cells
# settle sets nearer to a bifurcation, and are wasted on chaos.
_ORBITS, _CELLS = 64, (2**15, 2**17, 2**17)
# A formula with more operations gets fewer cells. So does a wide parameter, which soon blurs the
# images more than the cells' size does.
_OPERATIONS, _BLURRED = 50, 16
# A point has nearly settled if it comes back this near, as a share of the region, time after time.
_NEAR = 0.01
# So many guesses may lead to nothing new, among settled points or on one level of cells.
_FAILURES = 4


def find_orbits(
    f: Map, graph: MorseGraph, effort: float
) -> tuple[tuple[Orbit, ...], tuple[Limit | None, ...]]:
    """Proved orbits, and for each Morse set those that its orbits tend to, if that is proved."""
    if not graph.morse_sets:
        return (), ()
    search = OrbitSearch(f, graph.grid, effort)
    search.stable()
    cells = min(_CELLS[f.dimension - 1] * effort, limits.CUBICAL_CELLS / 4)
    cells /= max(1, len(f.formula.operations) / _OPERATIONS) * (_BLURRED if f.moving else 1)
    settled = settle(f, graph.morse_sets, search.in_components, cells)
    return placed(search.found, graph.morse_sets), settled


class OrbitSearch:
    """Finds and proves orbits in a grid's box. ``found`` has them, and they are all different."""

    def __init__(self, f: Map, grid: Grid, effort: float) -> None:
        self.found: list[Orbit] = []
        self._f, self._effort, self._tried = f, effort, [np.empty((0, f.dimension))]
        self._box, (self._lo, self._hi) = grid.box, np.array(grid.box, float).T
        self._units = self._hi - self._lo
        self._longest = int(np.clip(_PERIOD * effort, _PERIOD, limits.ORBIT_PERIOD))
        self._most = int(np.clip(_ORBITS * effort, _ORBITS, limits.ORBITS))

    @quiet
    def stable(self) -> list[Orbit]:
        """The attracting orbits on which points from all over the box settle."""
        f, more = self._f, self._effort**0.5
        shape = int(_STARTS * f.dimension * more) + 1, f.dimension
        path = [np.random.default_rng(0).uniform(self._lo, self._hi, shape)]
        for _ in range(int(_STEPS * more) + 2 * self._longest):
            path = [*path[-2 * self._longest :], f.step(path[-1])]
        x = np.array(path)
        x = x[:, self._within(x[-1], _NEAR)]
        # How far each point is from itself after 1, 2, ... steps, at the worst of a few times.
        times = range(0, self._longest, self._longest // 5 + 1)
        moves = (abs(x[t + 1 : t + 1 + self._longest] - x[t]) for t in times)
        gaps = (reduce(np.maximum, moves) / self._units).max(2)
        best = gaps.min(0)
        periods = 1 + (gaps <= 2 * best + SAME).argmax(0)
        waiting, failures = best < _NEAR, 0
        while waiting.any() and failures < _FAILURES and len(self.found) < self._most:
            k = np.flatnonzero(waiting)[best[waiting].argmin()]
            guess = x[-periods[k] :, k]
            failures += self._orbit_near(guess, stable=True) is None
            # Those that are no further from this cycle than from settling have the same fate.
            distance = (abs(x[-1] - guess[:, None]) / self._units).max(2).min(0)
            waiting &= distance > np.maximum(_NEAR * (best > SAME), 100 * SAME)
        return list(self.found)

    def in_components(self, level: Grid, graph: Graph) -> list[Orbit]:
        """All orbits, after a try at each component that holds none, the largest first."""
        held = [graph.labels[orbit.meets(level, graph.cells)] for orbit in self.found]
        wanted = graph.labels[~np.isin(graph.labels, np.concatenate([[-1], *held]))]
        labels, sizes = np.unique(wanted, return_counts=True)
        failures = 0
        for label in labels[np.argsort(-sizes)]:
            if failures == _FAILURES or len(self.found) == self._most:
                break
            cells = graph.cells[:, _cycle(graph, label)].T
            guess = self._lo + self._units * (cells + 0.5) / level.size
            failures += len(guess) > self._longest or not self._orbit_near(guess)
        return self.found

    @quiet
    def _orbit_near(self, guess: Floats, stable: bool = False) -> Orbit | None:
        f = self._f
        with suppress(np.linalg.LinAlgError):  # A multiplier is 1, or a derivative is not finite.
            x = closed(f, guess, self._units)
            if x is None or not self._within(x, SAME).all():
                return None
            if (abs(np.vstack(self._tried) - x[0]) < SAME * self._units).all(1).any():
                return None
            returns = return_maps(f.jacobian(x)[..., : f.dimension])[0]
            if stable and abs(np.linalg.eigvals(returns)).max() >= 1:
                return None
            self._tried.append(x)
            cycles = cycles_around(f, x, self._units)
            orbit = cycles and proved_orbit(f, *cycles, self._box)
            if orbit and all(each.differs(orbit) for each in self.found):
                self.found.append(orbit)
                return orbit
        return None

    def _within(self, x: Floats, margin: float) -> Mask:
        reach = margin * self._units
        within: Mask = ((self._lo - reach <= x) & (x <= self._hi + reach)).all(1)
        return within


def _cycle(graph: Graph, label: int) -> list[int]:
    """The cells of a shortest cycle through a cell in the middle of a component."""
    from scipy.sparse.csgraph import breadth_first_order

    own = np.flatnonzero(graph.labels == label)
    start = own[len(own) // 2]
    order, before = breadth_first_order(graph.arcs, start)
    owners, starts, stops = graph.rows
    path = [order[np.isin(order, owners[(starts <= start) & (start < stops)])][0]]
    while path[-1] != start:
        path.append(before[path[-1]])
    return [node for node in reversed(path) if node < len(graph.labels)]
