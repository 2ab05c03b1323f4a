"""What is proved of each node of a Morse graph, in the few words that fit in a box."""

from collections import defaultdict
from collections.abc import Sequence

from exactconley.dynamics.findings import Finding
from exactconley.dynamics.line.forcing.periods import sharkovskii
from exactconley.dynamics.line.lattice import Tile
from exactconley.dynamics.morse_graph import MorseNode
from exactconley.exact.numbers import nearest_float

# A node names each striking kind that its tile has, or else the first of the others.
_STRIKING = ("stable-orbit", "chaos")
_KINDS = (*_STRIKING, "periodic-orbit", "repelling-fixed-point", "fixed-point")


def meanings(nodes: Sequence[MorseNode], findings: Sequence[Finding]) -> dict[int, list[str]]:
    """For each node that holds a finding: whether it is an attractor, and what else it holds."""
    held = defaultdict(list)
    for finding in findings if nodes else ():
        tile = _tile_around(nodes[0], finding) if finding.tile is None else finding.tile
        if tile is not None:
            held[tile].append(finding)
    return {tile: words for tile, found in held.items() if (words := _words(found))}


def attracts(words: list[str]) -> bool:
    """Whether these are the words of a node that holds an attractor."""
    return any("attract" in each or "stable" in each for each in words)


def _words(found: list[Finding]) -> list[str]:
    attractors = [each for each in found if each.kind == "attractor"]
    words = [each.name for each in attractors]
    if len(attractors) > 1:
        words = [f"{len(attractors):,} attractors"]
    implied = {each.period for each in attractors}
    # An attractor always holds an orbit of its own period, and that it holds a repelling point
    # would read as a contradiction.
    others = [
        each
        for each in found
        if each.kind in _STRIKING or (each.kind in _KINDS and each.period not in implied)
    ]
    others.sort(key=lambda each: (_KINDS.index(each.kind), sharkovskii(each.period or 0)))
    best = {each.kind: each for each in reversed(others)}
    for each in [best[kind] for kind in _STRIKING if kind in best] or others[:1]:
        repeated = each.kind == "stable-orbit" and implied == {each.period}
        words.append(each.name.partition(",")[0] if repeated else each.name)
    return words


def _tile_around(tile: MorseNode, finding: Finding) -> int | None:
    """The tile of this one's lattice that holds all of a finding's intervals, if one does."""
    if not isinstance(tile, Tile):
        return None
    x, (start, stop, owner) = tile.lattice.samples.x, tile.lattice.segments
    tiles = set()
    for low, high in finding.intervals:
        k = int(x.floats[start].searchsorted(nearest_float((low + high) / 2))) - 1
        inside = k >= 0 and x[start[k]] <= low and high <= x[stop[k]]
        tiles.add(int(owner[k]) if inside else None)
    return tiles.pop() if len(tiles) == 1 else None
