"""The search for chaos in a formula. `dynamics/chaos/` proves whatever it proposes."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from exactconley import limits
from exactconley.dynamics.boxes.maps import Map
from exactconley.dynamics.chaos.finding import Chaos
from exactconley.dynamics.chaos.line import Enclosed
from exactconley.dynamics.cubical.morse import MorseSet
from exactconley.exact.column import Floats
from exactconley.exact.interval import quiet
from exactconley.search.chaos.bases import ancestors, growth, tiles
from exactconley.search.chaos.frames import Scaled
from exactconley.search.chaos.returns import Returns
from exactconley.search.chaos.weights import weighed

# On the line: the samples that find the turns, the most turns, and the nodes above their laps.
_SAMPLES, _TURNS, _NODES, _MOST_NODES = 2**12, 512, 200, 2000
_SEEDS = 1000


@quiet
def find_chaos(f: Map, sets: Sequence[MorseSet], effort: float) -> Chaos | None:
    """The most entropy that a search of this effort proves in some Morse sets. It is repeatable."""
    grid = sets[0].grid
    origin, end = np.array(grid.bounds(np.hstack([each.cells for each in sets])), float).T
    g = Scaled(f, grid.box, origin, end - origin)
    witness = _by_coverings(g, effort) if f.dimension == 1 else _by_chains(g, sets, effort)
    return Chaos.stated(witness, sets, len(f.moving)) if witness else None


def _by_coverings(g: Scaled, effort: float) -> dict[str, Any] | None:
    turns = _turns(g)
    # All the entropy is between the turns' orbits, and nodes beyond them would be wasted.
    orbits = [turns[:, None]]
    for _ in range(16):
        orbits.append(np.nan_to_num(g.step(orbits[-1])).clip(0, 1))
    lo, hi = g.origin + g.unit * [np.min(orbits, initial=1), np.max(orbits, initial=0)]
    lo, hi = max(Fraction(lo), g.region[0][0]), min(Fraction(hi), g.region[0][1])
    if lo >= hi:
        return None
    line, nodes = Enclosed(g.f.formula, lo, hi), min(int(_NODES * effort), _MOST_NODES)
    return line.witness(g.origin + g.unit * turns, nodes)


def _turns(g: Scaled) -> Floats:
    """Where a map of the line turns."""
    x = np.linspace(0, 1, _SAMPLES)
    signs = np.sign(np.diff(g.step(x[:, None])[:, 0]))
    moves = np.flatnonzero(signs)
    before = moves[:-1][np.diff(signs[moves]) != 0][:_TURNS]
    turns, reach = x[before + 1], 1 / _SAMPLES
    for _ in range(4):  # At a corner, the height is only as good as the place.
        near = turns[:, None] + reach * np.linspace(-1, 1, 65)
        heights = signs[before, None] * g.step(near[:, :, None])[:, :, 0]
        turns, reach = near[np.arange(len(near)), heights.argmax(1)], reach / 32
    return turns


def _by_chains(g: Scaled, sets: Sequence[MorseSet], effort: float) -> dict[str, Any] | None:
    random, d = np.random.default_rng(0), g.f.dimension
    share = _SEEDS // len(sets) + 1
    cells = np.hstack([random.choice(each.cells, share, axis=1) for each in sets])
    seeds = (random.uniform(*sets[0].grid.corners(cells)).T - g.origin) / g.unit
    rates = [(*growth(g, seeds, u, random), u) for u in range(1, d + 1)]
    budget, best = int(min(13000 * effort, limits.BOXES)), None
    for rate, swarm, u in sorted(rates, key=lambda each: -each[0]):
        if not rate or best:
            break
        points = ancestors(g, swarm, rate, 1500, random)
        for length in (0.015, 0.005):
            bases = tiles(*points, np.where(np.arange(d) < u, length, length / 4), 400)
            stride, longest = max(1, round(np.log(4) / rate)), min(int(14 / rate), 100)
            chains = Returns(g, *bases, u).chains(stride, longest, 2 * budget, random)
            found = chains and weighed(chains, rate, budget)
            if found and (not best or found[1] > best[1]):
                best = found
    return best[0].witness(g.f, g.region, *best[1:]) if best else None
