"""The map on the homology of a pair (K, K'), where K' is a block K without some tiles."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Hashable, Sequence
from functools import cached_property
from itertools import dropwhile
from math import prod
from operator import not_
from typing import TypeAlias, TypeVar

from flint import fmpz_mat, fmpz_poly

from exactconley.checker.line.tiling import Line, Run, Tile, Union
from exactconley.checker.reading import fields, integers, items, require

Node = TypeVar("Node", bound=Hashable)
# [sign, first, stop]: the image is sign times the sum of the generators first <= i < stop.
Column: TypeAlias = list[int]
# An interval of K', named by its interval of K and the number of gaps to its left.
Shore: TypeAlias = tuple[int, int]

# Up to this size the characteristic polynomial is computed from its definition.
DENSE = 64


class Pair:
    """K is ``block``, and K' is what ``runs`` leave of it. Both are known to be blocks.

    A run that is a whole interval of K generates H_0. A run with K' at both ends is a gap, and
    generates H_1. Any other run retracts into K'.
    """

    def __init__(self, line: Line, block: Union, runs: Sequence[Run]) -> None:
        self.block = block
        isolated: dict[int, Run] = {}
        gaps: list[Run] = []
        for start, stop in runs:
            k = self._interval(start)
            if (block.starts[k], block.stops[k]) == (start, stop):
                isolated[k] = start, stop
            elif block.starts[k] < start and stop < block.stops[k]:
                gaps.append((start, stop))
        self.generators = list(isolated.values()), gaps
        self._gap_starts = [start for start, _ in gaps]

        def target(vertex: int) -> int:
            return line.before_image(block.starts, vertex) - 1

        place = {k: j for j, k in enumerate(isolated)}
        images = [place.get(target(start)) for start, _ in isolated.values()]
        self.columns: tuple[list[Column], list[Column]] = (
            [[0, 0, 0] if i is None else [1, i, i + 1] for i in images],
            [],
        )
        # Where each shore of a gap goes. A gap goes to the path between its shores' images.
        self._shores: dict[Shore, Shore] = {}
        for j, gap in enumerate(gaps):
            left, right = (line.before_image(self._gap_starts, end) for end in gap)
            home, image = self._interval(gap[0]), target(gap[0])
            self._shores |= {(home, j): (image, left), (home, j + 1): (image, right)}
            sign = (left < right) - (right < left)
            self.columns[1].append([sign, *sorted((left, right))] if sign else [0, 0, 0])

    def matrix(self, degree: int) -> list[list[int]]:
        """The map on H_0 or H_1, as a list of rows."""
        columns = self.columns[degree]
        return [[sign * (a <= i < b) for sign, a, b in columns] for i in range(len(columns))]

    def polynomial(self, degree: int) -> list[int]:
        """The characteristic polynomial without its factor x^k, highest degree first."""
        if not any(sign for sign, _, _ in self.columns[degree]):
            return [1]
        if len(self.columns[degree]) <= DENSE:
            whole = fmpz_mat(self.matrix(degree)).charpoly()
        elif degree == 0:
            whole = _of_cycles(self.attractors)
        else:
            # Taking boundaries, H_1 is the kernel of the map from the shores onto their intervals.
            homes = {source[0]: image[0] for source, image in self._shores.items()}
            whole = _of_cycles(_cycles(self._shores)) // _of_cycles(_cycles(homes))
        return as_stated(whole)

    @cached_property
    def attractors(self) -> list[list[int]]:
        """The cycles among the generators of H_0."""
        return _cycles({j: i for j, (sign, i, _) in enumerate(self.columns[0]) if sign})

    def is_crowded(self, run: Run) -> bool:
        """Whether the interval of K that holds a run has two or more periodic shores."""
        return self._periodic_shores[self._interval(run[0])] > 1

    @cached_property
    def _periodic_shores(self) -> Counter[int]:
        return Counter(home for cycle in _cycles(self._shores) for home, _ in cycle)

    def _interval(self, vertex: int) -> int:
        return bisect_right(self.block.starts, vertex) - 1


def prove_index(line: Line, tile: Tile, value: object, name: str) -> Pair:
    """Prove a tile's two matrices, entry by entry, and their polynomials."""
    pair = Pair(line, tile.block, tile.runs)
    for degree, part in enumerate(items(value, name, 2)):
        form = "columns" if isinstance(part, dict) and "columns" in part else "matrix"
        stated = fields(part, where := f"{name}[{degree}]", (form, "polynomial"))
        rows = items(stated[form], f"{where}.{form}")
        for k, row in enumerate(rows):
            integers(row, f"{where}.{form}[{k}]", 3 if form == "columns" else len(rows))
        polynomial = integers(stated["polynomial"], f"{where}.polynomial")
        columns = pair.columns[degree]
        require(len(rows) == len(columns), f"{where}.{form}", f"the size is {len(columns)}")
        true = columns if form == "columns" else pair.matrix(degree)
        require(rows == true, f"{where}.{form}", "is not the map that the samples induce")
        require(polynomial == pair.polynomial(degree), f"{where}.polynomial", "is not the matrix's")
    return pair


def as_stated(polynomial: fmpz_poly) -> list[int]:
    """A characteristic polynomial without its factor x^k, highest degree first."""
    return [int(c) for c in dropwhile(not_, polynomial.coeffs())][::-1]


def _cycles(image: dict[Node, Node]) -> list[list[Node]]:
    """The cycles of a partial function. A walk that meets its own trail has found a new one."""
    found = []
    walker: dict[Node, Node] = {}
    for origin in image:
        node = origin
        while node in image and node not in walker:
            walker[node], node = origin, image[node]
        if walker.get(node) == origin:
            found.append(cycle := [node])
            while (node := image[node]) != cycle[0]:
                cycle.append(node)
    return found


def _of_cycles(cycles: Sequence[Sequence[object]]) -> fmpz_poly:
    """A permutation's characteristic polynomial."""
    x = fmpz_poly([0, 1])
    return prod(((x**n - 1) ** k for n, k in Counter(map(len, cycles)).items()), start=x**0)
