"""Cells and their faces as single integers, and sets of them as ranges."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple, Self

import numpy as np

from exactconley import limits
from exactconley.dynamics.cubical.grid import Integers
from exactconley.errors import InputError
from exactconley.exact.column import Mask


class TooLargeError(InputError):
    """The work on a grid is past a limit."""

    def __init__(self, what: str, limit: int) -> None:
        super().__init__(f"cells: {what} would pass the limit of {limit:,}; give fewer cells")


@dataclass(frozen=True)
class Keys:
    """A numbering of the faces of a grid, those of the cells outside the box included.

    Along one axis, line k has the digit 2k + 2 and cell k the digit 2k + 3. So a face spans the
    axes on which its digit is odd. ``order`` lists the axes from the least significant digit up,
    and a *row* runs along the first of them.
    """

    size: int
    order: tuple[int, ...]

    @property
    def radix(self) -> int:
        return 2 * self.size + 6  # It is even, so a key is odd if its lowest digit is.

    @property
    def volume(self) -> int:
        """A number above every key."""
        return int(self.radix ** len(self.order))

    @cached_property
    def strides(self) -> list[int]:
        """For each axis, what one step in its digit adds to a key."""
        return [self.radix ** self.order.index(axis) for axis in range(len(self.order))]

    def of_lines(self, lines: Iterable[Integers]) -> Integers:
        """The vertices at which these lines cross."""
        terms = (row * np.int64(2 * s) for row, s in zip(lines, self.strides, strict=True))
        return reduce(np.add, terms) + 2 * sum(self.strides)

    def of_cells(self, cells: Integers) -> Integers:
        """The cells' own keys."""
        return self.of_lines(cells) + sum(self.strides)

    def spans(self, faces: Integers) -> Integers:
        """For each axis and face, 1 if the face spans the axis, and else 0."""
        return np.array([faces // stride & 1 for stride in self.strides])

    def digits(self, faces: Integers) -> Integers:
        """For each axis and face, 2k at line k and 2k + 1 across cell k."""
        return np.array([faces // stride % self.radix - 2 for stride in self.strides])


def spread(starts: Integers, counts: Integers, step: int) -> tuple[Integers, Integers]:
    """List starts[i] + j * step for all j below counts[i]. Returns each one's i, and the list."""
    total = int(counts.sum())
    if total > limits.CUBICAL_ROWS:
        raise TooLargeError("the rows or faces of the cells' images", limits.CUBICAL_ROWS)
    owners = np.arange(len(starts)).repeat(counts)
    earlier = counts.cumsum() - counts
    return owners, (starts - earlier * step)[owners] + np.arange(0, total * step, step)


class Ranges(NamedTuple):
    """A set of integers: the ranges from starts[i] up to, but without, stops[i].

    They are sorted and nonempty, and no two touch.
    """

    starts: Integers
    stops: Integers

    @classmethod
    def union(cls, starts: Integers, stops: Integers) -> Self:
        """The union of any nonempty ranges."""
        # An integer is left out when as many ranges have stopped as have started.
        starts, stops = np.sort(starts, axis=None), np.sort(stops, axis=None)
        gaps = np.flatnonzero(stops[:-1] < starts[1:])
        return cls(np.append(starts[:1], starts[gaps + 1]), np.append(stops[gaps], stops[-1:]))

    def without(self, other: "Ranges") -> "Ranges":
        """The integers that the other set lacks."""
        # Between two consecutive ends, membership of neither set changes.
        ends = np.sort(np.concatenate([*self, *other]))
        starts, stops = ends[:-1], ends[1:]
        kept = (starts < stops) & self.find(starts)[1] & ~other.find(starts)[1]
        return Ranges(starts[kept], stops[kept])

    def find(self, values: Integers) -> tuple[Integers, Mask]:
        """For each value, the range that holds it, and whether any does."""
        at = self.stops.searchsorted(values, "right")
        return at, self.starts.searchsorted(values, "right") > at
