"""Strong components of a graph whose arcs come in ranges, on the line and on a grid."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

# Up to this many nodes, squaring the matrix takes under a millisecond. SciPy takes 150 to load.
_DENSE = 128
# One more layer of the table costs each node two arcs. It pays if a node has this many to halve.
_ARCS_PER_NODE = 16


class Rows(NamedTuple):
    """Node owners[i] points to the nodes from starts[i] up to, but without, stops[i].

    The owners are sorted, no row is empty, and the rows of one owner are disjoint.
    """

    owners: NDArray[np.integer[Any]]
    starts: NDArray[np.integer[Any]]
    stops: NDArray[np.integer[Any]]


@dataclass(frozen=True, eq=False)
class RangeGraph:
    """A graph on the nodes from 0 up to, but without, ``count``.

    >>> RangeGraph(4, Rows(*np.array([[0, 1, 2], [1, 0, 0], [2, 1, 2]]))).leaders().tolist()
    [0, 0, 2, 3]
    """

    count: int
    rows: Rows

    def leaders(self) -> NDArray[np.intp]:
        """For each node, the first node of its strong component."""
        nodes = np.arange(self.count)
        if self.count <= _DENSE:
            reach = np.eye(self.count, dtype=np.float32)
            for owner, start, stop in zip(*self.rows, strict=True):
                reach[owner, start:stop] = 1
            for _ in range(self.count.bit_length()):
                reach = np.minimum(reach @ reach, 1)
            mutual = np.where(reach * reach.T, nodes, self.count)
            return np.asarray(mutual.min(axis=1, initial=self.count))
        from scipy.sparse.csgraph import connected_components

        total, labels = connected_components(self.arcs, connection="strong")
        first = np.full(total, self.count)
        np.minimum.at(first, labels[: self.count], nodes)
        return np.asarray(first[labels[: self.count]])

    def cyclic_components(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The strong components that hold a cycle, numbered by their first nodes.

        Returns each node's component, or -1, and each component's first node.
        """
        leaders, (owners, starts, stops) = self.leaders(), self.rows
        cyclic = np.bincount(leaders, minlength=self.count) > 1
        cyclic[leaders[owners[(starts <= owners) & (owners < stops)]]] = True
        return np.where(cyclic, cyclic.cumsum() - 1, -1)[leaders], np.flatnonzero(cyclic)

    @cached_property
    def arcs(self) -> Any:
        """The same paths as SciPy takes them, with a sparse table so that a long row has few arcs.

        Node (k, i) stands for the 2**k nodes from i on, and points to its two halves. So (0, i) is
        node i. No arc is listed twice, which would hang SciPy.
        """
        from scipy.sparse import csr_array

        count, rows = self.count, self.rows
        lengths = (rows.stops - rows.starts).astype(np.int32, copy=False)
        depth = (int(lengths.sum()) // (_ARCS_PER_NODE * count)).bit_length()  # Any is right.
        depth = min(depth, int(lengths.max(initial=1)).bit_length() - 1)
        layer_sizes = [count - 2**k + 1 for k in range(depth + 1)]
        layer_starts = np.cumsum([0, *layer_sizes], dtype=np.int32)

        # Cover each row with nodes of the widest layer that fits. The last two may overlap.
        layers = np.minimum(np.frexp(lengths)[1] - 1, depth)
        widths = 1 << layers
        pieces = (lengths + widths - 1) >> layers
        ends = pieces.cumsum(dtype=np.int32)
        targets = np.arange(pieces.sum(), dtype=np.int32) - (ends - pieces).repeat(pieces)
        targets *= widths.repeat(pieces)
        targets += (layer_starts[layers] + rows.starts).repeat(pieces)
        targets[ends - 1] = layer_starts[layers] + rows.stops - widths

        halves = [
            (np.arange(layer_sizes[k + 1])[:, None] + layer_starts[k] + [0, 2**k]).ravel()
            for k in range(depth)
        ]
        nodes = int(layer_starts[-1])
        degrees = np.full(nodes, 2)
        degrees[:count] = np.bincount(rows.owners, pieces, count)
        targets = np.concatenate([targets, *halves], dtype=np.int32)
        pointers = np.append(0, degrees.cumsum()).astype(np.int32)
        return csr_array((np.ones(len(targets)), targets, pointers), shape=(nodes, nodes))
