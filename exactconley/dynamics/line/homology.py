"""The maps that mu induces on the integer homology of each pair (K, K').

K is a tile's gamma and K' is K without the tile. spec/theorems.md derives the rules.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from exactconley.dynamics.index import ConleyIndex
from exactconley.dynamics.line.range_map import LineIndex, RangeMap, zero_index
from exactconley.dynamics.line.runs import RunTable
from exactconley.dynamics.line.samples import Samples
from exactconley.exact.column import Indices


class Homology(NamedTuple):
    """Every tile's index. In a fine lattice nearly all are zero maps, which need only a size."""

    sizes: Indices
    nonzero: dict[int, LineIndex]

    def index_of(self, tile: int) -> LineIndex:
        """One tile's index."""
        return self.nonzero.get(tile) or zero_index(*self.sizes[:, tile].tolist())


def homology(
    samples: Samples, start: Indices, stop: Indices, tile: Indices, gammas: RunTable
) -> Homology:
    """The tiles' indices, from their intervals."""
    row = gammas.find(tile, start)
    low, high = gammas.ends(row)

    # H_0: the intervals of K that miss K'.
    isolated = np.flatnonzero((low == start) & (high == stop))
    target = gammas.find(tile[isolated], samples.below(start[isolated]))
    on_h0 = np.array([tile[isolated], row[isolated], target])

    # H_1: the gaps, which have K' at both ends. Sorted by tile, then left to right.
    gap = np.flatnonzero((low < start) & (stop < high))
    gap = gap[tile[gap].argsort(kind="stable")]
    offset = tile[gap] * gammas.stride
    left, right = samples.below(start[gap]), samples.below(stop[gap])
    passed = [(offset + start[gap]).searchsorted(offset + end, "right") for end in (left, right)]
    facts = [tile[gap], np.arange(len(gap)), *passed, row[gap], gammas.find(tile[gap], left)]
    on_h1 = np.array(facts)

    # A tile's maps are zero unless an interval goes to one that misses K', or a gap over a gap.
    misses, live = np.zeros(len(gammas.starts), dtype=bool), np.zeros(tile.max() + 1, dtype=bool)
    misses[row[isolated]] = True
    live[tile[isolated][misses[target]]] = True
    live[tile[gap][passed[0] != passed[1]]] = True
    rows: dict[int, tuple[list[list[int]], ...]] = {t: ([], []) for t in live.nonzero()[0].tolist()}
    for degree, table in enumerate((on_h0, on_h1)):
        for t, *fact in table[:, live[table[0]]].T.tolist():
            rows[t][degree].append(fact)
    return Homology(
        np.array([np.bincount(tile[part], minlength=len(live)) for part in (isolated, gap)]),
        {t: ConleyIndex(_on_h0(intervals), _on_h1(gaps)) for t, (intervals, gaps) in rows.items()},
    )


def _on_h0(intervals: list[list[int]]) -> RangeMap:
    image = {fact[0]: fact[1] for fact in intervals}
    generator = {row: k for k, row in enumerate(image)}
    rows = (generator.get(target) for target in image.values())
    columns = tuple((0, 0, 0) if k is None else (1, k, k + 1) for k in rows)
    return RangeMap(columns, tuple(sorted(Counter(map(len, cycles(image))).items())))


def _on_h1(gaps: list[list[int]]) -> RangeMap:
    columns = []
    outer: dict[int, int] = {}
    inner: dict[int, int] = {}
    for k, left, right, row, target in gaps:
        # `left` and `right` count the gaps before the images of gap k's two ends.
        first, stop = sorted((left - gaps[0][0], right - gaps[0][0]))
        columns.append((1 if left < right else -1, first, stop) if first < stop else (0, 0, 0))
        # An interval of K' is named by its interval of K plus the number of gaps before it.
        outer[row] = target
        inner[row + k], inner[row + k + 1] = target + left, target + right
    # The exact sequence of the pair: the cycles of K' count for H_1, those of K against it.
    periods = Counter(map(len, cycles(inner)))
    periods.subtract(map(len, cycles(outer)))
    return RangeMap(tuple(columns), tuple(sorted(item for item in periods.items() if item[1])))


def cycles(image: dict[int, int]) -> list[list[int]]:
    """The cycles of a partial function, each in the order in which it is run through.

    >>> cycles({0: 1, 1: 2, 2: 1, 3: 7})
    [[1, 2]]
    """
    found = []
    seen: set[int] = set()
    for node in image:
        path = []
        while node in image and node not in seen:
            seen.add(node)
            path.append(node)
            node = image[node]
        if node in path:
            found.append(path[path.index(node) :])
    return found
