"""What a lattice's indices prove about the map. spec/theorems.md has the theorems."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import TypeAlias

from exactconley.dynamics.findings import Finding, bistability
from exactconley.dynamics.line.connecting_orbits import Nullity, connecting_orbits
from exactconley.dynamics.line.covering import CoveringGraph, EntropyBound, Walk
from exactconley.dynamics.line.findings import Located, cycle
from exactconley.dynamics.line.homology import cycles
from exactconley.dynamics.line.lattice import Lattice, Tile
from exactconley.dynamics.line.range_map import RangeMap
from exactconley.dynamics.line.samples import Run
from exactconley.progress import track

_Coverings: TypeAlias = tuple[list[Walk], EntropyBound | None]

LONGEST_PERIOD = 12


def findings(lattice: Lattice) -> list[Finding]:
    """What the lattice proves, tile by tile, with bistability last.

    >>> from exactconley import certify
    >>> lattice = certify([0, 1, 2, 3], [2.5, 2.5, 0.5, 0.5], sigma2=1, blocks="finest").lattice
    >>> for finding in findings(lattice):
    ...     print(finding.tile, finding)
    0 an attractor that cycles through 2 intervals, [0, 1] -> [2, 3]
    0 an orbit of least period 2 through [0, 1] -> [2, 3]
    1 a fixed point in [1, 2]
    1 a connecting orbit from tile 1 to tile 0
    """
    found: list[Finding] = []
    coverings = cache(_coverings)  # Many tiles of a fine lattice have the same matrix.
    for position in track(lattice.indices, "findings"):
        found += _in_tile(lattice.tiles[position], coverings)
    return found + bistability(found)


def _in_tile(tile: Tile, coverings: Callable[[RangeMap], _Coverings]) -> Iterator[Finding]:
    (h0, h1), samples, position = tile.index, tile.lattice.samples, tile.position

    def orbit(runs: tuple[Run, ...], covered: bool) -> Finding:
        # Whatever the interpolant, an interval whose ends map into it has a fixed point.
        certain = not samples.fitted and (covered or len(runs) == 1)
        return cycle("periodic-orbit", samples, runs, tile=position, every_interpolant=certain)

    walks, chaos = coverings(h1)
    if not walks and not h0.rank:
        return
    rim = {end for run in tile.gamma.runs for end in run}
    isolated = [run for run in tile.runs if rim.issuperset(run)]
    gaps = [run for run in tile.runs if rim.isdisjoint(run)]
    for pieces in cycles({j: i for j, (sign, i, _) in enumerate(h0.columns) if sign}):
        runs = tuple(isolated[j] for j in pieces)
        yield cycle("attractor", samples, runs, tile=position)
        yield orbit(runs, False)
    for walk in walks:
        yield orbit(tuple(gaps[j] for j in walk), True)
    if chaos:
        runs = tuple(gap for gap, weight in zip(gaps, chaos.vector, strict=True) if weight)
        yield Located(
            kind="chaos",
            samples=samples,
            runs=runs,
            tile=position,
            every_interpolant=not samples.fitted,
            entropy=chaos.lower,
            vector=chaos.vector,
        )
    for to, witness in connecting_orbits(tile):
        link = partial(Located, kind="connecting-orbit", samples=samples, tile=position, to=to)
        yield (
            link(runs=(), nullity=witness)
            if isinstance(witness, Nullity)
            else link(runs=(witness,))
        )


def _coverings(h1: RangeMap) -> _Coverings:
    """Each gap that covers itself, one closed walk of each longer length, and the entropy."""
    spans = [column[1:] for column in h1.columns]
    walks: list[Walk] = [(j,) for j, (first, stop) in enumerate(spans) if first <= j < stop]
    if len(spans) < 2:
        return walks, None
    graph = CoveringGraph(*zip(*spans, strict=True))
    walks += [walk for walk in graph.closed_walks(LONGEST_PERIOD).values() if len(walk) > 1]
    # The shortest closed walk visits no gap twice.
    lengths = range(LONGEST_PERIOD + 1, len(spans) + 1)
    if not walks and (shortest := graph.best_walk(lengths, lambda w: len(set(w)) == len(w))):
        walks.append(shortest)
    return walks, graph.entropy()
