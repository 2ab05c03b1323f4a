"""Synchronization of orthogonal matrices on a graph: exact, certified, and by parts."""

from exactconley.sync.connection import Connection, Holonomy, Synchronization
from exactconley.sync.cut import Partition, syncut
from exactconley.sync.shapes import Alignment, procrustes, shape_graph

__all__ = [
    "Alignment",
    "Connection",
    "Holonomy",
    "Partition",
    "Synchronization",
    "procrustes",
    "shape_graph",
    "syncut",
]
