"""How nearly each edge lies on a short cycle with trivial holonomy."""

import numpy as np

from exactconley.exact.column import Floats
from exactconley.progress import track
from exactconley.sync.floating import FloatGraph, squares

_BRANCHES = 8
_PARTNERS = 6
_BATCH_ENTRIES = 50_000


def cycle_defects(graph: FloatGraph) -> Floats:
    """The least |H - I|^2 over each edge's cycles of length at most six; inf if it has none.

    A cycle is two walks of up to three steps with the same ends. So that the work stays linear,
    a walk takes only some of the turns at a vertex of high degree.
    """
    m = len(graph.w)
    tails = np.concatenate([graph.i, graph.j])
    arcs = np.lexsort((np.random.default_rng(0).random(2 * m), tails))
    tails, heads, edge = tails[arcs], np.concatenate([graph.j, graph.i])[arcs], arcs % m
    r = np.concatenate([graph.r, graph.r.mT])[arcs]
    starts = np.searchsorted(tails, np.arange(graph.n + 1))
    degree = np.diff(starts)
    cuts = np.unique(starts[tails[:: max(1, _BATCH_ENTRIES // graph.d**2)]])[1:]
    least = np.full(m, np.inf)
    for batch in track(np.split(np.arange(2 * m), cuts), "cycles"):
        walks = [(batch, batch, r[batch])]  # Each walk's first arc, last arc and holonomy.
        for _ in range(2):
            first, last, h = walks[-1]
            walk, turn = np.nonzero(np.arange(_BRANCHES) < degree[heads[last], None])
            here = heads[last[walk]]
            arc = starts[here] + (turn + _BRANCHES * walk) % degree[here]
            onward = (edge[arc] != edge[last[walk]]) & (heads[arc] != tails[first[walk]])
            walk, arc = walk[onward], arc[onward]
            walks.append((first[walk], arc, h[walk] @ r[arc]))
        first, last, h = map(np.concatenate, zip(*walks, strict=True))
        ends = tails[first] * graph.n + heads[last]
        order = np.argsort(ends, kind="stable")
        for gap in range(1, _PARTNERS + 1):
            a, b = order[:-gap], order[gap:]
            closed = (ends[a] == ends[b]) & (first[a] != first[b])
            a, b = a[closed], b[closed]
            defects = squares(h[a] - h[b])
            np.minimum.at(least, edge[first[a]], defects)
            np.minimum.at(least, edge[first[b]], defects)
    return least
