"""A model in plain floats, for searches, rankings and pictures. Nothing here proves anything.

A claim's *cost* is -log of its probability. An edge's share of that is its *hazard*.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from fractions import Fraction
from typing import Self

import numpy as np

from exactconley.dynamics.line.claims import Condition
from exactconley.dynamics.line.lattice import Lattice
from exactconley.dynamics.line.samples import Chunks
from exactconley.exact.column import Floats, Indices, Mask

# The hazard of an edge with an end outside its band. Finite, so that zero times it is zero.
IMPOSSIBLE = 1e200
# Where a barrier stands that is none, because it is an end of the space.
NO_BARRIER = 1e60


class Guide(ABC):
    """The vertices ``x`` and values ``y`` of a model's centre, and how far a path may stray.

    Edges are named by their left vertex. ``barriers`` is ``x``, but far away at a space's end.
    """

    # Under at least this share of the model's mass, claims fail no less often than the guide says.
    weight = Fraction(1)

    def __init__(self, x: Floats, y: Floats, chunks: Chunks, walls: tuple[bool, bool]) -> None:
        self.x, self.y, self.chunks = x, y, chunks
        self.barriers = x
        if any(walls):
            first, last = -NO_BARRIER if walls[0] else x[0], NO_BARRIER if walls[1] else x[-1]
            self.barriers = np.r_[first, x[1:-1], last]

    @abstractmethod
    def padded(self, vertices: Indices | slice, t: float) -> tuple[Floats, Floats]:
        """The images of edges, padded until each end is passed with probability exp(-t)."""

    @abstractmethod
    def chunk_padding(self, t: float) -> Floats:
        """For each chunk, the most padding that one of its edges gets."""

    @abstractmethod
    def flat_padding(self, t: float, length: float) -> float:
        """About the padding of a level edge of this length."""

    @abstractmethod
    def hazards(self, vertices: Indices, alpha: Floats, beta: Floats) -> Floats:
        """Each edge's hazard in the band (alpha, beta). The three arrays are broadcast."""

    def end_hazards(self, vertices: Indices, alpha: Floats, beta: Floats) -> Floats | None:
        """What a run pays once for ending at each of these vertices, if the model charges that."""
        return None

    @abstractmethod
    def log_escapes(self, lattice: Lattice) -> tuple[Indices, Floats]:
        """The number of each edge of the domain, and the log of its chance to leave its band."""

    def needed(self, confidence: Fraction) -> Fraction:
        """The confidence that claims need under this guide, to reach that one under the model."""
        return max(1 - (1 - confidence) / self.weight, confidence / 8)

    def weakest(self, lattice: Lattice, count: int) -> list[int]:
        """The numbers of the edges most likely to escape, worst first."""
        edges, logs = self.log_escapes(lattice)
        count = min(count, len(edges))
        worst = np.flatnonzero(logs >= np.partition(logs, -count)[-count])
        return [int(n) for n in edges[worst[np.argsort(-logs[worst], kind="stable")[:count]]]]

    @abstractmethod
    def path(self, places: Floats, random: np.random.Generator) -> Floats:
        """One random map at increasing places, among which are all the vertices."""


class SmoothGuide(Guide):
    """The guide of a model whose paths have slopes, and are uncertain even at the vertices."""

    @abstractmethod
    def with_room_for_corners(self) -> Self:
        """The guide of a map that may have a corner where the model has a round peak."""

    @abstractmethod
    def scaled(self, factor: float) -> Self:
        """The guide as it would be if every uncertainty were so many times as large."""

    @abstractmethod
    def optimal_design(self, conditions: Iterable[Condition], free: Mask, count: int) -> list[int]:
        """Up to ``count`` free vertices at which samples would best settle the conditions."""

    @abstractmethod
    def margins(self, t: float, derivative: int = 0) -> tuple[Floats, Floats]:
        """At each vertex, what f, or its slope, is below, and above, with probability exp(-t)."""

    @abstractmethod
    def cost(self, conditions: Iterable[Condition]) -> float:
        """About the bound on the chance that one of these conditions fails."""


def budget_for(confidence: Fraction) -> float:
    """-log(confidence): the most that a lattice's hazards may add up to."""
    if confidence > 0.5:
        return max(-math.log1p(-float(1 - confidence)), 1e-300)
    return math.log(confidence.denominator) - math.log(confidence.numerator)


def least_padding(budget: float) -> float:
    """The exponent t below which one barrier's escape, exp(-t), alone breaks the budget."""
    return -math.log(-math.expm1(-budget)) * (1 - 1e-9)
