"""That each stated rectangle has every cell that its cell's image meets."""

from collections import deque
from collections.abc import Callable, Sequence
from itertools import product
from typing import Any, TypeAlias

from flint import fmpq

from exactconley.checker.cubical.grid import Cell, Grid
from exactconley.checker.line.space import Bounds
from exactconley.checker.reading import need, require
from exactconley.precision import working_precision

# Given a cell and its level's size: for each axis, two rationals or balls between which the image
# lies. An end is None if it is unknown, and the whole is None if the map may not be continuous.
Image: TypeAlias = Callable[[Cell, int], Sequence[tuple[Any, Any]] | None]
# The first cell along each axis, and then the last along each.
Rectangle: TypeAlias = tuple[int, ...]

BITS = 128
MANY_BITS = 2400  # Enough to add any two floats exactly.
# A cell is bisected down to this size to prove continuity, and this often for a narrower image.
_FINEST, _NARROWINGS = 2**30, 128
# Bisection may make so many pieces on one level. No release of `prove` has used more, and stored
# certificates need all of them, however long their formula.
_PIECES = 2**17


def cut_off(image: Image, space: Sequence[Bounds]) -> Image:
    """The images of the map whose values are moved to the nearest point of the space."""

    def moved(value: Any, least: fmpq | None, most: fmpq | None) -> Any:
        if value is not None and least is not None:
            value = max(value, least)
        return value if value is None or most is None else min(value, most)

    def cut(cell: Cell, size: int) -> list[tuple[Any, Any]] | None:
        if (ends := image(cell, size)) is None:
            return None
        return [
            (
                least if lo is None else moved(lo, least, most),
                most if hi is None else moved(hi, least, most),
            )
            for (lo, hi), (least, most) in zip(ends, space, strict=True)
        ]

    return cut


class Prover:
    """Proves the rectangles of one level."""

    def __init__(self, grid: Grid, image: Image) -> None:
        self._grid, self._image = grid, image
        self._spare = _PIECES

    def prove(self, cell: Cell, size: int, stated: Rectangle, known: Rectangle, name: str) -> None:
        """Prove one, given a rectangle around it that is known to be right."""
        ends = self._image(cell, size)
        if ends is not None and self._inside(ends, size, stated, known):
            return
        name, narrowings = f"{name}, cell {list(cell)}", 0
        parts = deque([(cell, size)])
        with working_precision(MANY_BITS):
            while parts:
                part, fineness = parts.popleft()
                ends = self._image(part, fineness)
                if ends is not None and self._inside(ends, size, stated, known):
                    continue
                self._spare -= 2 ** len(cell)
                need(self._spare >= 0, name, "too many cells need bisection")
                halves = [(c, 2 * fineness) for c in product(*((2 * k, 2 * k + 1) for k in part))]
                if ends is None:
                    need(fineness < _FINEST, name, "the map is not proved continuous on it")
                    parts.extendleft(halves)  # Depth first, to fail soon if it must.
                else:
                    outside = self._outside(ends, size, stated)
                    require(not outside, name, "its image leaves the stated rectangle")
                    narrowings += 1
                    need(narrowings <= _NARROWINGS, name, "its rectangle is too tight to prove")
                    parts.extend(halves)

    def _inside(
        self, ends: Sequence[tuple[Any, Any]], size: int, stated: Rectangle, known: Rectangle
    ) -> bool:
        """Cells of the box are closed, and the two beyond it, -1 and ``size``, are open."""
        line, d = self._grid.line, len(ends)
        for axis, (lo, hi) in enumerate(ends):
            first, last = stated[axis], stated[d + axis]
            if first > known[axis]:
                start = line(axis, first, size)
                if lo is None or not (lo >= start if first == 0 else lo > start):
                    return False
            if last < known[d + axis]:
                stop = line(axis, last + 1, size)
                if hi is None or not (hi <= stop if last == size - 1 else hi < stop):
                    return False
        return True

    def _outside(self, ends: Sequence[tuple[Any, Any]], size: int, stated: Rectangle) -> bool:
        line, d = self._grid.line, len(ends)
        for axis, (lo, hi) in enumerate(ends):
            first, last = stated[axis], stated[d + axis]
            if first >= 0 and hi is not None and hi < line(axis, first, size):
                return True
            if last < size and lo is not None and lo > line(axis, last + 1, size):
                return True
        return False
