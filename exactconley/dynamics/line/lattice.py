"""A lattice of blocks, kept as its join-irreducibles: one block gamma for each tile."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import count, pairwise
from typing import NamedTuple, Self

import numpy as np

from exactconley.dynamics.line.blocks import Block, describe
from exactconley.dynamics.line.homology import Homology, homology
from exactconley.dynamics.line.range_map import LineIndex, zero_index
from exactconley.dynamics.line.runs import RunTable, merged, spread
from exactconley.dynamics.line.samples import Run, Samples
from exactconley.errors import InputError, check_kind
from exactconley.exact.column import Indices
from exactconley.exact.numbers import whole
from exactconley.progress import track


class Segments(NamedTuple):
    """The tiles' intervals, left to right: runs (start, stop), and the tile of each."""

    start: Indices
    stop: Indices
    tile: Indices


@dataclass(frozen=True, eq=False, repr=False)
class Lattice:
    """A lattice of blocks, with its Morse tiling.

    Tiles are numbered so that each comes after all below it: the lowest tiles left to right,
    then the others by the size of gamma.

    >>> samples = Samples.of([0, 1, 2, 3], [0.5, 0.5, 2.5, 2.5])
    >>> lattice = Lattice.generated(samples, [Block.of(samples, [(k, k + 1)]) for k in (0, 2)])
    >>> [(tile, tile.below) for tile in lattice.tiles]
    [(<tile 0: [0, 1]>, []), (<tile 1: [2, 3]>, []), (<tile 2: [1, 2]>, [0, 1])]
    """

    samples: Samples
    segments: Segments
    gammas: RunTable
    # For each tile, edges among which all the tiles directly below it have one.
    successors: RunTable

    @classmethod
    def generated(
        cls, samples: Samples, blocks: Sequence[Block], domain: Block | None = None
    ) -> Self:
        """The lattice that blocks generate within a domain, by default [x_0, x_N]."""
        if domain is None:
            domain = Block.checked(samples, [(0, samples.edges)], "the domain")
        if not domain.runs:
            raise InputError("the domain is empty; give at least one interval")
        for block in blocks:
            if not block <= domain:
                raise InputError(
                    f"block {block} is not inside the domain {domain}; widen the domain, or "
                    "leave the block out"
                )
        # Between neighbouring ends gamma is constant. Bit k of a mask is the k-th such atom.
        cuts = sorted({end for block in (domain, *blocks) for run in block.runs for end in run})
        atom = dict(zip(cuts, count()))
        gamma: dict[int, int] = {}
        for block in (domain, *blocks):
            mask = sum((1 << atom[stop]) - (1 << atom[start]) for start, stop in block.runs)
            for start, stop in block.runs:
                for k in range(atom[start], atom[stop]):
                    gamma[k] = gamma.get(k, mask) & mask
        tile = dict(zip(dict.fromkeys(gamma.values()), count()))
        rows = []
        for mask, t in tile.items():
            ends = [cuts[k] for k in _set_bits(mask ^ mask << 1)]
            rows += [(t, *run) for run in zip(ends[::2], ends[1::2], strict=True)]
        pieces = [(cuts[k], cuts[k + 1], tile[mask]) for k, mask in gamma.items()]
        gammas = RunTable.of(samples.edges, *np.array(rows).T)
        return cls.numbered(samples, Segments(*np.array(pieces).T), gammas, gammas)

    @classmethod
    def numbered(
        cls, samples: Samples, pieces: Segments, gammas: RunTable, successors: RunTable
    ) -> Self:
        """Put tiles that have any numbers in the standard order."""
        size = gammas.sizes()
        # A lowest tile is all of its gamma.
        size[size == np.bincount(pieces.tile, pieces.stop - pieces.start)] = 0
        # A smaller gamma has fewer edges, so this order extends the partial order.
        order = np.lexsort((_leftmost(pieces), size))
        segments = Segments(pieces.start, pieces.stop, np.argsort(order)[pieces.tile])
        return cls(samples, segments, gammas.reordered(order), successors.reordered(order))

    @cached_property
    def domain(self) -> Block:
        """The top block."""
        start, stop, tile = self.segments
        return Block(self.samples, RunTable.of(self.samples.edges, 0 * tile, start, stop).runs(0))

    @cached_property
    def tiles(self) -> list["Tile"]:
        """The Morse tiles."""
        return [Tile(self, t) for t in range(int(self.segments.tile.max()) + 1)]

    @cached_property
    def bands(self) -> tuple[Indices, Indices]:
        """For each segment, the run of its gamma that it maps into."""
        start, _, tile = self.segments
        # A segment is connected, so one of its samples shows where all of it goes.
        return self.gammas.ends(self.gammas.find(tile, self.samples.below(start)))

    def tile_of(self, edge: int) -> "Tile":
        """The tile that holds edge n."""
        return self.tiles[int(self.segments.tile[self._segment(edge)])]

    def gamma(self, edge: int) -> Block:
        """The smallest block of the lattice that holds edge n."""
        return self.tile_of(edge).gamma

    def f_k(self, edge: int) -> range:
        """F_K(n): the edges of edge n's band."""
        low, high = (int(ends[self._segment(edge)]) for ends in self.bands)
        return range(low + 1, high + 1)

    def band(self, edge: int) -> tuple[Fraction, Fraction]:
        """(alpha(n), beta(n)): the interval of gamma(n) that edge n maps into."""
        edges = self.f_k(edge)
        return self.samples.interval((edges.start - 1, edges.stop - 1))

    def barriers(self, edge: int) -> tuple[Fraction | None, Fraction | None]:
        """`band`, with None for an end that is an end of the space."""
        edges = self.f_k(edge)
        return self.samples.barriers((edges.start - 1, edges.stop - 1))

    def elements(self) -> Iterator[Block]:
        """Every block of the lattice, lazily, from the empty one to the domain."""
        chosen: list[Tile] = []
        while True:
            block = Block(self.samples, merged(run for t in chosen for run in t.gamma.runs))
            yield block
            # Counting in binary, with all the tiles below a chosen one switched on.
            tile = next((t for t in self.tiles if not block.holds(t.runs[0])), None)
            if tile is None:
                return
            chosen = [t for t in chosen if t.position > tile.position] + [tile]

    @cached_property
    def morse_graph(self) -> list[list[int]]:
        """For each tile, the positions of the tiles directly below it."""
        total = len(self.tiles)
        batches = [np.arange(t, min(t + 4096, total)) for t in range(0, total, 4096)]
        return [below for batch in track(batches, "Morse graph") for below in self.below(batch)]

    @cached_property
    def homology(self) -> Homology:
        """The maps on every tile's homology."""
        return homology(self.samples, *self.segments, self.gammas)

    @property
    def indices(self) -> dict[int, LineIndex]:
        """The Conley index of each tile whose maps are not zero, by position."""
        return self.homology.nonzero

    @property
    def richness(self) -> tuple[int, int, bool]:
        """What the search prefers: total rank, then nontrivial tiles, then the whole domain."""
        ranks = [index.rank for index in self.indices.values() if index.rank]
        return sum(ranks), len(ranks), self.domain.runs == ((0, self.samples.edges),)

    @cached_property
    def tile_runs(self) -> RunTable:
        """Each tile's edges."""
        start, stop, tile = self.segments
        return RunTable.of(self.samples.edges, tile, start, stop)

    @cached_property
    def _one_edge(self) -> Indices:
        """For each tile, the left vertex of one of its edges."""
        return _leftmost(self.segments)

    def below(self, batch: Indices) -> list[list[int]]:
        """Part of `morse_graph`: the lists of these tiles alone."""
        # The candidates are all below their tile, and include those directly below it. So a
        # candidate is directly below unless the gamma of another candidate holds it.
        owner, lower = self._candidates(batch)
        direct = self._holders(owner, lower) == 1  # Its own gamma holds it.
        bounds = np.searchsorted(owner[direct], np.arange(len(batch) + 1)).tolist()
        below = lower[direct].tolist()
        return [below[i:j] for i, j in pairwise(bounds)]

    def _candidates(self, batch: Indices) -> tuple[Indices, Indices]:
        """The sorted pairs (k, t) where tile t is not ``batch[k]``, but meets its successors."""
        owner, rows = spread(*self.successors.rows(batch))
        low, high = self.successors.ends(rows)
        # The segments that meet a run stop after its low end, and start before its high end.
        first = np.searchsorted(self.segments.stop, low, "right")
        run, segment = spread(first, np.searchsorted(self.segments.start, high))
        total = len(self.tiles)
        pairs = np.unique(owner[run] * total + self.segments.tile[segment])
        owner, lower = np.divmod(pairs, total)
        other = lower != batch[owner]
        return owner[other], lower[other]

    def _holders(self, owner: Indices, lower: Indices) -> Indices:
        """For each pair, how many of the same owner's candidates hold its tile in their gamma."""
        # A gamma holds all of a tile or none of it, so one edge stands for the tile. As in a
        # RunTable, each owner gets its own stretch of one axis, where its candidates' gammas lie.
        origin = owner * self.gammas.stride
        pair, rows = spread(*self.gammas.rows(lower))
        starts, stops = (np.sort(origin[pair] + ends) for ends in self.gammas.ends(rows))
        edge = origin + self._one_edge[lower]
        # The runs that hold an edge are those that have begun by then, less those that have ended.
        return np.searchsorted(starts, edge, "right") - np.searchsorted(stops, edge, "right")

    def _segment(self, edge: int) -> int:
        n = whole(edge, "edge", 1, self.samples.edges)
        k = int(np.searchsorted(self.segments.start, n)) - 1
        if k < 0 or n > self.segments.stop[k]:
            raise InputError(f"edge {n} is outside the domain {self.domain}")
        return k

    def __repr__(self) -> str:
        return f"<lattice of {len(self.tiles)} tiles on {self.domain}>"


@dataclass(frozen=True, slots=True, repr=False)
class Tile:
    """A Morse tile: the edges that share one value of gamma."""

    lattice: Lattice
    position: int

    @property
    def runs(self) -> tuple[Run, ...]:
        """The tile's intervals, as pairs of vertices."""
        return self.lattice.tile_runs.runs(self.position)

    @property
    def intervals(self) -> list[tuple[Fraction, Fraction]]:
        """The tile's intervals, left to right."""
        return [self.lattice.samples.interval(run) for run in self.runs]

    @property
    def gamma(self) -> Block:
        """The tile together with all the tiles below it."""
        return Block(self.lattice.samples, self.lattice.gammas.runs(self.position))

    @property
    def below(self) -> list[int]:
        """The positions of the tiles directly below."""
        return list(self.lattice.morse_graph[self.position])

    directly_below = below

    @property
    def index(self) -> LineIndex:
        """The Conley index of (gamma, gamma minus the tile)."""
        return self.lattice.homology.index_of(self.position)

    def __str__(self) -> str:
        return describe(self.lattice.samples.describe, self.runs)

    def __repr__(self) -> str:
        return f"<tile {self.position}: {self}>"


def conley_index(outer: Block, inner: Block) -> LineIndex:
    """The index of any pair of nested blocks."""
    check_kind(outer, Block, "outer")
    inner = Block.of(outer.samples, inner, "inner")
    if outer <= inner:
        return zero_index(0, 0)
    return Lattice.generated(outer.samples, [inner], outer).tiles[-1].index


def _leftmost(segments: Segments) -> Indices:
    """The vertex at which each tile starts."""
    vertex = np.full(segments.tile.max() + 1, segments.start[-1])
    np.minimum.at(vertex, segments.tile, segments.start)
    return vertex


def _set_bits(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest
