"""That every orbit in a Morse set tends to a known periodic orbit, on cells as fine as needed."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple, TypeAlias

import numpy as np

from exactconley import limits
from exactconley.dynamics.boxes.maps import Map
from exactconley.dynamics.boxes.orbits import Orbit, inside
from exactconley.dynamics.cubical.graph import Graph
from exactconley.dynamics.cubical.grid import Floats, Grid, Integers
from exactconley.dynamics.cubical.keys import TooLargeError
from exactconley.dynamics.cubical.morse import MorseSet
from exactconley.dynamics.cubical.refinement import rectangles
from exactconley.exact.column import Mask
from exactconley.exact.formula import enclose
from exactconley.exact.interval import Interval

# Given a level and its graph: the orbits so far, and then any new ones that its components hold.
Propose: TypeAlias = Callable[[Grid, Graph], list[Orbit]]

_FINEST = 2**28, 2**24, 2**17  # Cells along each axis, by dimension. Their keys fit in 64 bits.
_CELL_COST = 20  # What a halved cell counts for in the limit on work, besides its formula.


class Limit(NamedTuple):
    """Every orbit that ends in a Morse set tends to an orbit at one of these positions."""

    orbits: list[int]
    # How often the set's cells were halved to show it.
    halvings: int


def settle(
    f: Map, sets: Sequence[MorseSet], propose: Propose, budget: float
) -> tuple[Limit | None, ...]:
    """Each set's limit, if it is found with at most ``budget`` cells on a level.

    Each round drops the cells that are on no cycle, and the strong components that follow an
    orbit's boxes, and halves the rest. A set is settled when none of its cells is left.
    """
    grid, d = sets[0].grid, f.dimension
    cells, owners = coarse = _cells(sets)
    used: list[set[int]] = [set() for _ in sets]
    depth, given_up = np.zeros(len(sets), int), np.zeros(len(sets), bool)
    spare = limits.HALVING_WORK // (f.formula.cost + _CELL_COST)
    for halvings in count():
        level, sizes = Grid(grid.box, grid.size << halvings), np.bincount(owners, None, len(sets))
        by_size = np.argsort(sizes)
        fit = sizes[by_size].cumsum() <= (min(budget, spare) if level.size <= _FINEST[d - 1] else 0)
        given_up[by_size[~fit]] = True
        cells, owners = cells[:, ~given_up[owners]], owners[~given_up[owners]]
        if not len(owners):
            break
        depth[owners], spare = halvings, spare - len(owners)
        try:
            graph = _graph(f, level, cells)
        except TooLargeError:
            given_up[owners] = True
            break
        owners, left = owners[graph.origins], graph.labels >= 0
        for k, orbit in enumerate(propose(level, graph)):
            homes = coarse[1][orbit.meets(grid, coarse[0])]
            done = _following(orbit, level, graph, left & np.isin(owners, homes))
            left &= ~done
            for position in np.unique(owners[done]):
                used[position].add(k)
        halves = np.indices([2] * d, np.int32).reshape(d, -1, 1)
        cells = (2 * graph.cells[:, None, left] + halves).reshape(d, -1)
        owners = np.tile(owners[left], 2**d)
    return tuple(
        None if given_up[k] else Limit(sorted(used[k]), int(depth[k])) for k in range(len(sets))
    )


def placed(orbits: Sequence[Orbit], sets: Sequence[MorseSet]) -> tuple[Orbit, ...]:
    """The orbits, each with the position of its Morse set if only one may hold it."""
    if not (orbits and sets):
        return tuple(orbits)
    cells, owners = _cells(sets)
    homes = (np.unique(owners[each.meets(sets[0].grid, cells)]).tolist() for each in orbits)
    return tuple(
        replace(each, tile=own[0]) if len(own) == 1 else each
        for each, own in zip(orbits, homes, strict=True)
    )


def _cells(sets: Sequence[MorseSet]) -> tuple[Integers, Integers]:
    """All the sets' cells, and the position of each one's set."""
    owners = np.arange(len(sets)).repeat([each.cells.shape[1] for each in sets])
    return np.hstack([each.cells for each in sets]), owners


def _graph(f: Map, level: Grid, cells: Integers) -> Graph:
    def images(grid: Grid, some: Integers) -> tuple[list[Floats], list[Floats]]:
        # A checker bounds an image only where it proves continuity at once.
        parts, known = enclose(f.formula, list(map(Interval, *grid.corners(some))))
        unknown = np.where(known, 0, np.nan)
        return [part.lo + unknown for part in parts], [part.hi + unknown for part in parts]

    graph = Graph.of(level.size, cells, *rectangles(images, level, cells, None))
    if len(graph.samples) > limits.MORSE_SETS:
        raise TooLargeError("the Morse sets", limits.MORSE_SETS)
    return graph


def _following(orbit: Orbit, level: Grid, graph: Graph, asked: Mask) -> Mask:
    """The cells of those asked components in which every path follows the orbit's outer boxes."""
    if orbit.outer is None or not asked.any():
        return np.zeros(len(asked), bool)
    lo, hi = (np.transpose(ends) for ends in level.corners(graph.cells))
    hull = orbit.outer.hull()
    held = asked[:, None] & ((hull.lo <= lo[:, None]) & (hi[:, None] <= hull.hi)).all(2)
    cell, box = np.nonzero(held)
    held[cell, box] = inside(Interval(lo[cell], hi[cell]), orbit.outer[box])
    # A cell in box i must point to no held cell that is outside box i + 1.
    astray = held.any(1, keepdims=True) & ~np.roll(held, -1, axis=1)
    before = np.vstack([np.zeros(len(orbit.points), int), astray.cumsum(0)])
    owners, starts, stops = (part[held.any(1)[graph.rows.owners]] for part in graph.rows)
    wrong = owners[(held[owners] & (before[stops] > before[starts])).any(1)]
    return ~np.isin(graph.labels, np.append(graph.labels[~held.any(1)], graph.labels[wrong]))
