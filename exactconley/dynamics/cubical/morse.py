"""`morse_graph`: the Morse sets of a map on a grid, their order, and their Conley indices."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import ROUND_CEILING, ROUND_FLOOR
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from exactconley.dynamics.cubical.findings import findings_in, first_return
from exactconley.dynamics.cubical.graph import Graph, Rectangles
from exactconley.dynamics.cubical.grid import Box, Grid, Integers
from exactconley.dynamics.cubical.indices import Homology, conley_indices
from exactconley.dynamics.cubical.periods import periods
from exactconley.dynamics.cubical.refinement import Enclose, refine
from exactconley.dynamics.findings import Finding, bistability
from exactconley.dynamics.index import ConleyIndex, MatrixMap
from exactconley.dynamics.morse_graph import closure_and_covers
from exactconley.dynamics.space import Space
from exactconley.exact.numbers import decimal_context, decimal_text

# An axis, and 0 for its lower side or 1 for its upper side.
Side: TypeAlias = tuple[int, int]


@dataclass(frozen=True, eq=False, repr=False)
class MorseSet:
    """Cells that hold some of the recurrent dynamics.

    ``cells`` has their numbers along each axis as its rows. ``below`` has the positions of all the
    sets that an orbit from this one may end in. ``index`` is None where it is undefined.
    """

    grid: Grid
    position: int
    cells: Integers
    below: tuple[int, ...]
    directly_below: tuple[int, ...]
    index: ConleyIndex[MatrixMap] | None
    # The homology may have torsion, which the matrices leave out.
    torsion: bool = False
    # The sides of the box that the set touches and that its images may cross.
    cut: tuple[Side, ...] = ()
    # A number that divides the period of every periodic orbit in the set.
    period: int = 1
    # The witness of the matrices: see `Homology`.
    cycles: Integers = field(default_factory=lambda: np.zeros((0, 0), int))

    @cached_property
    def bounds(self) -> Box:
        """The smallest box that holds the set."""
        return self.grid.bounds(self.cells)

    @property
    def sides(self) -> list[Side]:
        """The sides of the box that the set touches."""
        ends = zip(self.bounds, self.grid.box, strict=True)
        return [(a, e) for a, (own, box) in enumerate(ends) for e in (0, 1) if own[e] == box[e]]

    def __str__(self) -> str:
        """Its bounds, rounded outward to about the size of a cell."""
        sides = []
        for (lo, hi), (start, stop) in zip(self.bounds, self.grid.box, strict=True):
            digits = len(str(max(abs(lo), abs(hi)) * self.grid.size // (stop - start))) + 1
            ends = (
                decimal_context(digits, way).divide(end.numerator, end.denominator)
                for end, way in ((lo, ROUND_FLOOR), (hi, ROUND_CEILING))
            )
            sides.append(f"[{', '.join(map(decimal_text, ends))}]")
        return " x ".join(sides)

    def __repr__(self) -> str:
        index = "undefined" if self.index is None else self.index
        return f"<Morse set {self.position} of {self.cells.shape[1]} cells with index {index}>"


@dataclass(frozen=True, eq=False, repr=False)
class MorseGraph:
    """The Morse sets, each after those below it, and the rectangles that prove them."""

    grid: Grid
    levels: tuple[Rectangles, ...]
    morse_sets: tuple[MorseSet, ...]

    @cached_property
    def findings(self) -> list[Finding]:
        """What the indices prove, set by set, with bistability last."""
        found: list[Finding] = []
        for each in self.morse_sets:
            if each.index is not None and each.index.rank:
                found += findings_in(each.position, each.bounds, each.index, each.period)
        return found + bistability(found)


def morse_graph(enclose: Enclose, grid: Grid, space: Sequence[Space] | None = None) -> MorseGraph:
    """The Morse graph of every continuous map whose images ``enclose`` holds.

    With ``space``, it is that of every such map cut off at those ends.
    """
    levels, graph, order = refine(enclose, grid, space)
    if not len(order):
        return MorseGraph(grid, tuple(levels), ())
    cut = _cut_sides(graph)
    homology = conley_indices(graph, ~cut.any(axis=(1, 2)))
    period = _periods(graph, homology)

    inside = np.flatnonzero(graph.labels >= 0)
    inside = inside[np.argsort(graph.labels[inside], kind="stable")]
    members = np.split(inside, np.bincount(graph.labels[inside]).cumsum()[:-1])
    # The order is transitive, so a set has more sets below it than any of those has.
    upward = np.argsort(order.sum(axis=1), kind="stable")
    below = [np.flatnonzero(row).tolist() for row in order[np.ix_(upward, upward)]]
    sets = [
        MorseSet(
            grid,
            position,
            graph.cells.take(members[label], axis=1),
            *relatives,
            cut=tuple((axis, end) for axis, end in np.argwhere(cut[label]).tolist()),
            period=period[label],
            **(vars(homology[label]) if label in homology else {"index": None}),
        )
        for position, (label, relatives) in enumerate(
            zip(upward.tolist(), closure_and_covers(below), strict=True)
        )
    ]
    return MorseGraph(grid, tuple(levels), tuple(sets))


def _cut_sides(graph: Graph) -> Any:
    """By Morse set, axis and end: whether the set touches that side and points beyond it."""
    keys, first, last = graph.rectangles
    shape = (len(graph.samples) + 1, len(first), 2)  # The last row takes the label -1.
    touches, leaves = np.zeros(shape, bool), np.zeros(shape, bool)
    for axis, cells in enumerate(graph.cells):
        touches[graph.labels[cells == 0], axis, 0] = True
        touches[graph.labels[cells == keys.size - 1], axis, 1] = True
        leaves[graph.labels[first[axis] < 0], axis, 0] = True
        leaves[graph.labels[last[axis] >= keys.size], axis, 1] = True
    return (touches & leaves)[:-1]


def _periods(graph: Graph, homology: dict[int, Homology]) -> list[int]:
    """For each Morse set, a divisor of its orbits' periods: as large as its findings need."""
    known, wanted = np.ones(len(graph.samples), int), np.zeros(len(graph.samples), bool)
    for label, each in homology.items():
        if (index := each.index).rank:
            known[label] = max(1, index.h0.rank)  # An attractor's pieces are visited in turn.
            wanted[label] = first_return(index) not in (None, known[label])
    if wanted.any():
        known[wanted] = periods(graph, wanted)[wanted]
    return list(known.tolist())
