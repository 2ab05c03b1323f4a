"""The search for chaos in a formula. `dynamics/chaos/` proves whatever it proposes."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from exactconley import limits
from exactconley.dynamics.boxes.maps import Map
from exactconley.dynamics.chaos.finding import Chaos
from exactconley.dynamics.chaos.line import Enclosed
from exactconley.dynamics.cubical.grid import Box
from exactconley.dynamics.cubical.morse import MorseSet
from exactconley.exact.column import Floats
from exactconley.exact.interval import quiet
from exactconley.search.chaos.bases import Population
from exactconley.search.chaos.frames import Scaled
from exactconley.search.chaos.returns import Returns
from exactconley.search.chaos.weights import Weighed, weighed

# On the line: the samples that find the turns, and the nodes above their laps.
_SAMPLES, _NODES = 2**12, 200
# The points that judge growth, and the boxes that a certificate gets for each unit of effort.
_SEEDS, _BOXES = 1000, 12_000
# A formula of more operations than this gets that much less effort.
_SHORT_FORMULA = 100
_LEAST_COST = 10  # What the shortest formulas count for in the limit on work.
# The bases' lengths, in turn. Long ones need few boxes, and short ones suffer less from the map's
# bend. The first is only for wide parameters, which need room.
_LENGTHS = 0.04, 0.015, 0.005, 0.0015, 0.0005, 0.00015
# No shorter bases are tried once this share of the estimated entropy, or of the boxes, is proved.
_AMPLE = 0.8


@quiet
def find_chaos(f: Map, sets: Sequence[MorseSet], effort: float) -> Chaos | None:
    """The most entropy that a search of this effort proves in some Morse sets. It is repeatable."""
    grid = sets[0].grid
    bounds = grid.bounds(np.hstack([each.cells for each in sets]))
    origin, end = np.array(bounds, float).T
    g = Scaled(f, grid.box, origin, end - origin)
    cost = max(f.formula.cost, _LEAST_COST) * (f.dimension + len(f.moving))
    effort *= min(1, _SHORT_FORMULA / len(f.formula.operations))
    effort = min(effort, limits.CHAOS_WORK // cost / _BOXES)
    witness = _by_coverings(g, bounds, effort) if f.dimension == 1 else _by_chains(g, sets, effort)
    return Chaos.stated(witness, sets, len(f.moving)) if witness else None


def _by_coverings(g: Scaled, bounds: Box, effort: float) -> dict[str, Any] | None:
    nodes = int(_NODES * np.clip(effort, 0.2, 10))
    turns = g.origin + g.unit * _turns(g, 2 * nodes)
    return Enclosed(g.f.formula, *bounds[0]).witness(turns, nodes)


def _turns(g: Scaled, most: int) -> Floats:
    """Where a map of the line turns."""
    x = np.linspace(0, 1, _SAMPLES)
    signs = np.sign(np.diff(g.step(x[:, None])[:, 0]))
    moves = np.flatnonzero(signs)
    before = moves[:-1][np.diff(signs[moves]) != 0][:most]
    turns, reach = x[before + 1], 1 / _SAMPLES
    for _ in range(4):  # At a corner, the height is only as good as the place.
        near = turns[:, None] + reach * np.linspace(-1, 1, 65)
        heights = signs[before, None] * g.step(near[:, :, None])[:, :, 0]
        turns, reach = near[np.arange(len(near)), heights.argmax(1)], reach / 32
    return np.asarray(turns)


def _by_chains(g: Scaled, sets: Sequence[MorseSet], effort: float) -> dict[str, Any] | None:
    """Make a few attempts at an effort of 1 at most, and repeat the best with the whole effort."""
    best = None
    for population in _populations(g, sets):
        for length in _LENGTHS[not g.f.moving :]:
            found, sound = _attempt(population, length, min(effort, 1))
            if best and found.entropy <= best.entropy:
                break
            if found.entropy:
                best, chosen = found, length
                if max(found.entropy / population.rate, sound) > _AMPLE:
                    break
        if best:
            break
    if not best:
        return None
    if effort > 1:
        found = _attempt(population, chosen / effort ** (1 / 3), effort)[0]
        if found.entropy > best.entropy and (witness := _witness(g, found)):
            return witness
    return _witness(g, best)


def _witness(g: Scaled, found: Weighed) -> dict[str, Any] | None:
    return found.chains.witness(g.f, g.region, Decimal(str(found.entropy)), found.vector)


def _populations(g: Scaled, sets: Sequence[MorseSet]) -> list[Population]:
    """Those that grow, the quickest first."""
    random = np.random.default_rng(0)
    cells = np.hstack([random.choice(s.cells, _SEEDS // len(sets) + 1, axis=1) for s in sets])
    seeds = (random.uniform(*sets[0].grid.corners(cells)).T - g.origin) / g.unit
    found = [Population.settled(g, seeds, u + 1, random) for u in range(g.f.dimension)]
    return sorted(filter(None, found), key=lambda each: -each.rate)


def _attempt(population: Population, length: float, effort: float) -> tuple[Weighed, float]:
    """Seek several times the boxes that will be kept, since that is quicker than checking them."""
    budget, bases = int(_BOXES * effort), population.bases(length, effort)
    sought = int(2 * budget * max(effort, 1) ** 0.2)
    chains, sound = Returns(bases).chains(population.rate, sought)
    return weighed(chains, population.rate, budget), sound
