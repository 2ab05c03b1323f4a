"""Strong components of graphs of ranges, against SciPy's on every single arc."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from exactconley.dynamics.components import RangeGraph, Rows


def test_against_the_listed_arcs():
    rng = np.random.default_rng(0)
    for size in [*range(1, 30), 128, 129, 200, 400] * 8:
        nodes, first = np.arange(size), rng.integers(0, size + 1, size)
        stop = np.minimum(first + rng.integers(0, rng.choice([2, 3, 5, size]), size), size)
        if rng.random() < 0.3:  # Long rows, but few cycles.
            first, stop = first * (nodes % 2), np.minimum(stop, nodes + 2)
        arcs = (first[:, None] <= nodes) & (nodes < stop[:, None])
        label = connected_components(arcs, connection="strong")[1]
        parts = [np.flatnonzero(label == k) for k in set(label)]
        expected = sorted(part.tolist() for part in parts if arcs[np.ix_(part, part)].any())

        graph = RangeGraph(size, Rows(*(each[first < stop] for each in (nodes, first, stop))))
        assert graph.leaders().tolist() == (label[:, None] == label).argmax(axis=1).tolist()
        labels, firsts = graph.cyclic_components()
        assert [np.flatnonzero(labels == k).tolist() for k in range(len(firsts))] == expected
        assert firsts.tolist() == [part[0] for part in expected]
