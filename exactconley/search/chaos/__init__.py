"""The search for chaos in a formula. `dynamics/chaos/` proves whatever it proposes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.random import Generator

from exactconley.dynamics.boxes.maps import Map
from exactconley.dynamics.chaos.finding import Chaos
from exactconley.dynamics.chaos.line import Enclosed
from exactconley.dynamics.cubical.morse import MorseSet
from exactconley.exact.column import Floats
from exactconley.exact.interval import quiet
from exactconley.search.chaos.bases import Population, tiles
from exactconley.search.chaos.frames import Scaled
from exactconley.search.chaos.returns import Returns
from exactconley.search.chaos.weights import Weighed, weighed

# On the line: the samples that find the turns, the most turns, and the nodes above their laps.
_SAMPLES, _TURNS, _NODES, _MOST_NODES = 2**12, 512, 200, 2000
# At an effort of 1: the points that judge growth, those that place bases, the bases, and the boxes.
_SEEDS, _ANCESTORS, _BASES, _BOXES = 1000, 2000, 300, 12_000
# Past this effort, a checker would need over a gigabyte for the boxes.
_MOST_EFFORT = 40
# A formula of more operations than this gets that much less effort.
_SHORT_FORMULA = 100
# The bases' sizes, in turn. Large ones need few boxes, and have room for wide parameters, for which
# alone the first is tried. Small ones suffer less from the map's bend.
_LENGTHS, _THICKNESS = (0.04, 0.015, 0.005, 0.0015, 0.0005), 0.2
# Returns are taken each time that volumes have grown by this log.
_WAIT = 1
# With these shares of the estimated entropy, no smaller bases are tried, and no other population.
_AMPLE, _ENOUGH = 0.8, 0.25
_MOST_WAYS, _MARGIN = 8, 0.02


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
    """Try a few ways at an effort of 1 at most, and give the best way the whole effort."""
    random, ways = np.random.default_rng(0), 0
    effort = min(effort, _MOST_EFFORT) * min(1, _SHORT_FORMULA / len(g.f.formula.operations))
    trial, best, chosen = min(effort, 1), None, None
    for population in _populations(g, sets, random):
        if best and best.entropy > _ENOUGH * population.rate:
            break
        points, before = population.ancestors(int(_ANCESTORS), random), None
        for length in _LENGTHS[not g.f.moving :]:
            if (ways := ways + 1) > _MOST_WAYS:
                break
            found = _attempt(population, points, length, trial, random)
            if found and (not best or found.entropy > best.entropy):
                best, chosen = found, (population, length)
            if before and (not found or found.entropy < before.entropy):
                break
            if (before := found) and found.entropy > _AMPLE * population.rate:
                break
    if best and chosen and effort > 1:
        population, length = chosen
        points = population.ancestors(int(_ANCESTORS * effort**0.5), random)
        found = _attempt(population, points, length / effort ** (1 / 3), effort, random)
        best = found if found and found.entropy > best.entropy else best
    return best and best.chains.witness(g.f, g.region, best.entropy, best.vector)


def _populations(g: Scaled, sets: Sequence[MorseSet], random: Generator) -> Iterator[Population]:
    """Those that grow, the quickest first. Then again without the sides, where no box fits."""
    cells = np.hstack([random.choice(s.cells, _SEEDS // len(sets) + 1, axis=1) for s in sets])
    seeds = (random.uniform(*sets[0].grid.corners(cells)).T - g.origin) / g.unit
    for cut in (g, replace(g, margin=_MARGIN)):
        found = [Population.settled(cut, seeds, u + 1, random) for u in range(g.f.dimension)]
        if not any(found):
            return
        yield from sorted(filter(None, found), key=lambda each: -each.rate)


def _attempt(
    population: Population,
    points: tuple[Floats, Floats],
    length: float,
    effort: float,
    random: Generator,
) -> Weighed | None:
    g, rate, u = population.g, population.rate, population.axes.shape[2]
    sizes = np.where(np.arange(g.f.dimension) < u, length, length * _THICKNESS)
    centres, frames = tiles(*points, sizes, int(_BASES * effort**0.5) + 1)
    if not len(centres):
        return None
    budget, stride = int(_BOXES * effort), max(1, round(_WAIT / rate))
    chains = Returns(g, centres, frames, u).chains(
        stride, int(2 * budget * max(effort, 1) ** 0.2), random
    )
    return weighed(chains, rate, budget) if chains else None
