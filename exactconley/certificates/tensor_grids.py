"""The choice of a grid. All grids' claims rest on one band, so choosing costs no probability."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from exactconley.dynamics.cubical.grid import Grid
from exactconley.dynamics.cubical.keys import TooLargeError
from exactconley.dynamics.cubical.morse import MorseGraph, MorseSet, morse_graph
from exactconley.dynamics.cubical.refinement import Enclose
from exactconley.dynamics.space import Space
from exactconley.models.tensor.model import Bands, TensorModel

# The cells along each axis of the first and the last grid, by dimension.
_COARSEST, _FINEST = {2: 32, 3: 16}, {2: 1024, 3: 128}
# A grid is tried while its images promise to have fewer rows than this. It is taken merely for
# its smaller sets while they have fewer than that.
_MOST_ROWS, _FEW_ROWS = 2_000_000, 30_000


def richest_graph(model: TensorModel, bands: Bands) -> MorseGraph:
    """The graph with the most nontrivial indices. If there are none, it claims nothing."""
    box, width = model.prior.ranges, min(model.widths(bands), default=1)
    best, most = MorseGraph(Grid.of(box, _COARSEST[len(box)]), (), ()), (0, 0)
    for graph in _graphs(model, bands):
        ranks = [s.index.rank for s in graph.morse_sets if s.index and _tells(s, model.space)]
        score = sum(rank > 0 for rank in ranks), sum(ranks)
        if score > most or (score == most > (0, 0) and _rows(graph) < _FEW_ROWS):
            best, most = graph, score
        # Cells much smaller than the band add little, and are tried only while nothing is found.
        if graph.grid.size * width > (3 if most[0] else 12):
            break
    return best


def samples_needed(model: TensorModel, bands: Bands) -> tuple[int, MorseGraph] | None:
    """An estimate: how many times as many samples would show something, and what."""
    for factor in (2, 4, 8):
        narrow = {k: band.narrowed(factor) for k, band in bands.items()}
        if (graph := richest_graph(model, narrow)).findings:
            return factor**2, graph
    return None


def _graphs(model: TensorModel, bands: Bands) -> Iterator[MorseGraph]:
    """Finer and finer graphs, until their cells are too many."""
    box, enclose = model.prior.ranges, model.enclosure(bands)
    d = len(box)
    size = _COARSEST[d]
    while size <= _FINEST[d]:
        try:
            graph = morse_graph(enclose, Grid.of(box, size), model.space)
        except TooLargeError:
            return
        yield replace(graph, morse_sets=tuple(_claimed(s, enclose) for s in graph.morse_sets))
        # Halving makes 2**d times as many cells, each with up to 2**(d - 1) times as many rows.
        if not graph.morse_sets or _rows(graph) * 2 ** (2 * d - 1) > _MOST_ROWS:
            return
        size *= 2


def _claimed(each: MorseSet, enclose: Enclose) -> MorseSet:
    """Withhold the index where the band is open: it would rest on continuity across a jump."""
    bounded = np.isfinite(enclose(each.grid, each.cells)).all()
    # A set that the box cuts calls for more samples, and not for the larger box that `cut` asks.
    return replace(each, index=each.index if bounded else None, cut=())


def _tells(each: MorseSet, space: Sequence[Space]) -> bool:
    """Whether a set says more than that the declared space is kept."""
    declared = [(side.lo, side.hi) for side in space] == list(each.grid.box)
    large = 2 * each.cells.shape[1] > each.grid.size**each.grid.dimension
    return not (declared and large and each.index and each.index.rank == each.index.h0.rank == 1)


def _rows(graph: MorseGraph) -> int:
    """About how many rows the last level's rectangles have, which measures the work."""
    sides = graph.levels[-1].last - graph.levels[-1].first + 1
    return int((sides.prod(0, dtype=np.int64) // sides.max(0)).sum())
