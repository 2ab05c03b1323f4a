"""Graphs of intervals that cover one another: their entropy and their closed walks.

An interval covers a run of neighbouring intervals, so a node's arcs are one range, and a product
with the adjacency matrix A is a difference of prefix sums. No arc is ever listed.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from exactconley.dynamics.components import RangeGraph, Rows
from exactconley.dynamics.line.runs import Hulls
from exactconley.exact.column import Floats, Indices, Mask
from exactconley.exact.numbers import decimal_context
from exactconley.progress import track

Walk: TypeAlias = tuple[int, ...]

_DIGITS = 12
# Up to this many nodes, squaring the matrix finds the Perron vector however slowly the graph mixes.
_DENSE = 256
# Products with A, times nodes, that the search for a vector may spend on one component.
_VECTOR_WORK = 2**25
# Starting nodes, times nodes, that the search for walks may spend on one component.
_WALK_WORK = 2**20
# Closed walks of one length that are tried from one node.
_TRIES = 256
# How far below the radius the entropy's vector may aim, as shares of its log, best first.
_SHORTFALLS = (*(10.0**-k for k in range(14, 0, -1)), 0.3, 0.6, 0.9)


@dataclass(frozen=True, slots=True)
class EntropyBound:
    """``A @ vector >= exp(lower) * vector``, so the spectral radius is at least ``exp(lower)``.

    ``lower`` is positive. ``vector`` has one integer for each node; none is negative, and their
    sum is positive and at most 2**52.
    """

    lower: Decimal
    vector: tuple[int, ...]


class CoveringGraph:
    """Node j covers the nodes i with ``first[j] <= i < stop[j]``.

    Assumes ``0 <= first[j] <= stop[j] <= len(first)``.

    >>> golden_mean = CoveringGraph(first=[1, 0], stop=[2, 2])
    >>> golden_mean.entropy().lower
    Decimal('0.481211825059')
    >>> golden_mean.closed_walks(3)
    {1: (1,), 2: (0, 1), 3: (0, 1, 1)}
    """

    def __init__(self, first: ArrayLike, stop: ArrayLike) -> None:
        self.first: Indices = np.asarray(first, dtype=np.intp)
        self.stop: Indices = np.asarray(stop, dtype=np.intp)

    def entropy(self) -> EntropyBound | None:
        """A proved, positive lower bound on the log of the spectral radius, or None.

        It has about 12 correct digits, unless a component of over 256 nodes mixes very slowly.
        """
        best, witness = 1.0, None
        for part in track(self._components, "entropy"):
            if part.degree > best:  # The largest row sum bounds the spectral radius.
                ratio, vector = part.collatz_wielandt()
                if ratio > best:
                    best, witness = ratio, (part.nodes, vector)
        # `best` is one rounding from a quotient of integers, which moves its log by under 2e-16,
        # and `ln` is right to 1e-22. The rest of 1e-15 is slack for a checker.
        log = decimal_context(25).ln(Decimal.from_float(best))
        lower = decimal_context(_DIGITS).subtract(log, Decimal("1e-15"))
        if witness is None or lower <= 0:
            return None
        whole = np.zeros(len(self.first), dtype=np.int64)
        whole[witness[0]] = witness[1]
        return EntropyBound(lower, tuple((whole // np.gcd.reduce(whole)).tolist()))

    def closed_walks(self, longest: int) -> dict[int, Walk]:
        """One primitive closed walk, by length, for the lengths up to ``longest`` that have one.

        Each node of a walk covers the next, the last covers the first, and the walk is no
        repetition of a shorter one. A length can be missed only in a component of over 1,024 nodes.
        """
        found: dict[int, Walk] = {}
        missing = set(range(1, longest + 1))
        for part in track(self._components, "closed walks"):
            for walk in part.walks(missing, _is_primitive):
                found[len(walk)] = walk
                missing.remove(len(walk))
        return dict(sorted(found.items()))

    def best_walk(self, lengths: Sequence[int], accept: Callable[[Walk], bool]) -> Walk | None:
        """A closed walk that passes ``accept``, whose length is as early in ``lengths`` as found.

        ``accept`` must refuse walks that are not primitive, and few others.
        """
        best, missing = None, dict.fromkeys(lengths)
        for part in track(self._components, "closed walks"):
            for best in part.walks(missing, accept):
                while len(best) in missing:
                    missing.popitem()
        return best

    @cached_property
    def _components(self) -> list["_Component"]:
        """The strong components that hold a cycle."""
        owners = np.flatnonzero(self.first < self.stop)
        graph = RangeGraph(len(self.first), Rows(owners, self.first[owners], self.stop[owners]))
        labels = graph.cyclic_components()[0]
        order = np.argsort(labels, kind="stable")
        parts = []
        for nodes in np.split(order, np.flatnonzero(np.diff(labels[order], prepend=-1)))[1:]:
            # Within a sorted subset of the nodes, a range is still a range.
            first, stop = (nodes.searchsorted(ends[nodes]) for ends in (self.first, self.stop))
            parts.append(_Component(nodes, first, stop))
        return parts


@dataclass(frozen=True, eq=False)
class _Component:
    """A strongly connected graph."""

    nodes: Indices
    first: Indices
    stop: Indices

    @cached_property
    def degree(self) -> int:
        return int((self.stop - self.first).max())

    @cached_property
    def period(self) -> int:
        """The gcd of the cycles' lengths, which is that of ``depth[j] + 1 - depth[i]`` on arcs."""
        return int(np.gcd.reduce(self._depth + 1 - self._depth[self.first]))

    @cached_property
    def _depth(self) -> Indices:
        """Depths in a breadth-first search, once the nodes of each range are merged.

        Those are in one cyclic class, so merging them changes neither the classes nor the period.
        """
        size = len(self.nodes) + 1
        opened, closed = (np.bincount(end, minlength=size) for end in (self.first + 1, self.stop))
        group = ((opened - closed).cumsum()[:-1] == 0).cumsum() - 1
        successors = defaultdict(set)
        for tail, head in zip(group.tolist(), group[self.first].tolist(), strict=True):
            successors[tail].add(head)
        depth, queue = {0: 0}, [0]
        for tail in queue:  # The list grows as it is read.
            fresh = [head for head in successors[tail] if head not in depth]
            depth |= dict.fromkeys(fresh, depth[tail] + 1)
            queue += fresh
        return np.array([depth[each] for each in group.tolist()])

    def times(self, vector: Floats | Mask) -> Floats:
        """``A @ vector``. It is exact for integers whose sum is below 2**53."""
        sums = np.zeros(len(vector) + 1)
        vector.cumsum(out=sums[1:])
        return sums[self.stop] - sums[self.first]

    def collatz_wielandt(self) -> tuple[float, Floats]:
        """A vector v of integers, and the float nearest to the least ``(A v)[j] / v[j]``."""
        guess = self._by_squaring() if len(self.nodes) <= _DENSE else self._by_iterating()
        guess = np.floor(guess / guess.max() * 2.0 ** (52 - len(guess).bit_length()))
        radius = self.times(guess).sum() / guess.sum()
        # Small entries are the least accurate. Cut those that fall short of a target ratio; the
        # others can spare the loss once the target is far enough below the radius.
        for shortfall in _SHORTFALLS:
            vector, target = guess, radius ** (1 - shortfall)
            for _ in range(min(len(guess) + 1, 32)):
                image = self.times(vector)
                allowed = np.floor(image / target)
                if (vector <= allowed).all() and (held := vector > 0).any():
                    return float((image[held] / vector[held]).min()), vector
                vector = np.minimum(vector, allowed)
        return 1.0, guess

    def _by_squaring(self) -> Floats:
        """The Perron vector. Adding the identity stops a periodic graph from oscillating."""
        every = np.arange(len(self.nodes))
        power = np.eye(len(every)) + ((self.first[:, None] <= every) & (every < self.stop[:, None]))
        vector: Floats = np.ones(len(every))
        for _ in range(48):
            power = power @ power
            power /= power.sum()
            power[power < 1e-150] = 0  # Subnormal products are very slow.
            vector, previous = power.sum(axis=1), vector
            if np.abs(vector - previous).max() < 1e-13:
                break
        return vector

    def _by_iterating(self) -> Floats:
        """The Perron vector: first its direction within each cyclic class, then their weights."""
        phase = self._depth % self.period
        vector: Floats = 1 / np.bincount(phase)[phase]
        for _ in range(min(max(_VECTOR_WORK // len(phase), 200), 8 * len(phase))):
            image = self.times(vector)
            growth = np.bincount(phase, image)
            change = image / growth[phase] - vector
            vector += 0.75 * change  # A part step damps a graph that is nearly periodic.
            if np.abs(change).max() < 1e-15 * self.period:
                break
        # Class c covers class c + 1, so radius * weight[c] = growth[c] * weight[c + 1].
        excess = np.log(growth) - np.log(growth).mean()
        log_weight = excess - excess.cumsum()
        return np.asarray(vector * np.exp(log_weight - log_weight.max())[phase])

    def walks(self, missing: Collection[int], accept: Callable[[Walk], bool]) -> Iterator[Walk]:
        """Accepted closed walks, in the whole graph's numbering, of the lengths in ``missing``.

        The caller removes lengths from ``missing`` between one walk and the next.
        """
        size = len(self.nodes)
        for start in self._starts(missing):
            # A plain cycle has one primitive walk, and any start finds it.
            lengths = [
                k for k in missing if k % self.period == 0 and (self.degree > 1 or k == size)
            ]
            if not lengths:
                return
            # reaches[m] marks the nodes with a walk of m steps to the start.
            reaches = [np.arange(size) == start]
            for length in lengths:
                if length not in missing:
                    continue
                while len(reaches) < length:
                    reaches.append(self.times(reaches[-1]) > 0)
                if reaches[length - 1][self.first[start] : self.stop[start]].any():
                    tries = islice(self._closed(start, reaches[:length]), _TRIES)
                    yield from islice(filter(accept, tries), 1)
            if self.degree == 1:
                return

    def _starts(self, missing: Collection[int]) -> Iterator[int]:
        """Every node or, in a large graph, a few for each length that is still missing."""
        size = len(self.nodes)
        if size * size <= _WALK_WORK:
            yield from range(size)
            return
        # The walks of k steps from node j end within low[j] <= i < high[j].
        low, high, every = self.first, self.stop, np.arange(size)
        length = 0
        while (length := length + 1) <= max(missing, default=0):
            likely = np.flatnonzero((low <= every) & (every < high))
            likely = likely[np.argsort((low - high)[likely], kind="stable")]
            for start in likely[: math.ceil(_WALK_WORK / size / 4)].tolist():
                if length in missing:
                    yield start
            low, high = Hulls(low, high).of(self.first, self.stop)

    def _closed(self, start: int, reaches: list[Mask]) -> Iterator[Walk]:
        """The closed walks of ``len(reaches)`` steps from ``start``, in lexicographic order."""
        length = len(reaches)
        walk: list[int] = []
        choices = [iter([start])]
        while choices:
            node = next(choices[-1], None)
            del walk[len(choices) - 1 :]
            if node is None:
                choices.pop()
                continue
            walk.append(node)
            if len(walk) < length:
                first = int(self.first[node])
                onward = reaches[length - len(walk)][first : self.stop[node]].nonzero()[0]
                choices.append(map(int, onward + first))
            else:
                yield tuple(self.nodes[walk].tolist())


def _is_primitive(walk: Walk) -> bool:
    # A search in lexicographic order meets few that fail: between two repetitions u...uu and
    # w...ww of one period lies u...uw.
    return all(walk != walk[d:] + walk[:d] for d in range(1, len(walk)) if len(walk) % d == 0)
