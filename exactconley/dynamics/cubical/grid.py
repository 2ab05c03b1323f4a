"""A box cut into equal cells. The grid's lines are rationals, and floats only bound them."""

import numbers
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from exactconley import limits
from exactconley.dynamics.findings import Box as Box
from exactconley.errors import InputError, shown
from exactconley.exact.arguments import listed
from exactconley.exact.column import Floats as Floats
from exactconley.exact.formula import outer_ends
from exactconley.exact.interval import Interval
from exactconley.exact.numbers import text, whole

Integers: TypeAlias = NDArray[np.signedinteger[Any]]


@dataclass(frozen=True)
class Axis:
    """[lo, hi] cut into the closed cells 0 to size - 1. Cell -1 is all that lies below lo, and
    cell ``size`` all that lies above hi.

    Below, u = 2**-53 and M is the larger of |lo| and |hi|. `Grid.of` sees to it that nothing
    overflows, and that underflow is far smaller than the margins.
    """

    lo: Fraction
    hi: Fraction
    size: int

    def line(self, k: int) -> Fraction:
        """Where cell k starts."""
        return self.lo + (self.hi - self.lo) * Fraction(k, self.size)

    def ends(self, cells: Integers) -> tuple[Floats, Floats]:
        """Floats at or outside the ends of cells of the box."""
        # lo and the sum each err by uM, the step and the product by 2uM, and adding the margin by
        # uM: 7uM in all, and the margin is 16uM.
        start, step, margin = self._start, self._step, self._magnitude * 2.0**-49
        return (
            np.maximum(start + step * cells - margin, self._around_lo.lo),
            np.minimum(start + step * (cells + 1) + margin, self._around_hi.hi),
        )

    def first_cells(self, values: Floats) -> Integers:
        """For each value, a cell at or below every cell that holds it."""
        return self._cells(values, -1)

    def last_cells(self, values: Floats) -> Integers:
        """For each value, a cell at or above every cell that holds it."""
        return self._cells(values, 1)

    def cells_at(self, value: Fraction) -> tuple[int, int]:
        """The first and the last cell that hold a rational."""
        if not self.lo <= value <= self.hi:
            return (-1, -1) if value < self.lo else (self.size, self.size)
        steps = (value - self.lo) / (self.hi - self.lo) * self.size
        return max(-(-steps // 1) - 1, 0), min(steps // 1, self.size - 1)

    def _cells(self, values: Floats, side: int) -> Integers:
        least, most = self._around_lo.hi, self._around_hi.lo  # The floats of the box end here.
        inside = np.clip(values, least, most)
        # In units of the step, lo errs by uM, and the difference, the step, the quotient and adding
        # the margin each by 2uM: 9uM in all. The margin is 16uM, so it also steps over a line.
        margin = self._magnitude * 2.0**-49 / self._step
        steps = np.floor((inside - self._start) / self._step + side * margin).astype(np.int32)
        cells: Integers = np.clip(steps, 0, self.size - 1) - (values < least) + (values > most)
        return cells

    @cached_property
    def _start(self) -> float:
        return float(self.lo)

    @cached_property
    def _step(self) -> float:
        return float(self.hi - self.lo) / self.size

    @cached_property
    def _magnitude(self) -> float:
        return max(abs(self._start), abs(float(self.hi)))

    @cached_property
    def _around_lo(self) -> Interval:
        return Interval.constant(self.lo)

    @cached_property
    def _around_hi(self) -> Interval:
        return Interval.constant(self.hi)


@dataclass(frozen=True)
class Grid:
    """A box with ``size`` cells along each axis. An array of cells has one row for each axis."""

    box: Box
    size: int

    @classmethod
    def of(cls, box: Any, cells: Any) -> Self:
        """The grid that a user's arguments describe."""
        pairs = listed(box, "box", "a list with one (lo, hi) for each axis")
        if len(pairs) == 2 and all(isinstance(end, str | numbers.Number) for end in pairs):
            pairs = [pairs]  # The one axis of an interval.
        if not 1 <= len(pairs) <= len(limits.CUBICAL_GRID):
            raise InputError(f"box: it has {len(pairs)} axes; give one, two or three")
        size, most = whole(cells, "cells", 1), limits.CUBICAL_GRID[len(pairs) - 1]
        if size > most:
            raise InputError(
                f"cells: {shown(size)} along each axis is past the limit of {most:,} in "
                f"dimension {len(pairs)}; give fewer, and a smaller box to see more detail"
            )
        if size & (size - 1):
            lower = 1 << (size.bit_length() - 1)
            raise InputError(f"cells: {size} is not a power of two; give {lower} or {2 * lower}")
        return cls(tuple(_side(pair, f"box[{a}]", size) for a, pair in enumerate(pairs)), size)

    @property
    def dimension(self) -> int:
        """The number of axes."""
        return len(self.box)

    @cached_property
    def axes(self) -> tuple[Axis, ...]:
        """Each axis, with its cells."""
        return tuple(Axis(lo, hi, self.size) for lo, hi in self.box)

    def corners(self, cells: Integers) -> tuple[list[Floats], list[Floats]]:
        """The lowest and the highest corners of cells, rounded outward, axis by axis."""
        ends = [axis.ends(row) for axis, row in zip(self.axes, cells, strict=True)]
        return [low for low, _ in ends], [high for _, high in ends]

    def bounds(self, cells: Integers) -> Box:
        """The smallest box that holds the cells."""
        return tuple(
            (axis.line(int(row.min())), axis.line(int(row.max()) + 1))
            for axis, row in zip(self.axes, cells, strict=True)
        )


def written(box: Box) -> list[list[str]]:
    """A box as a certificate holds it."""
    return [[text(lo), text(hi)] for lo, hi in box]


def _side(pair: Any, name: str, size: int) -> tuple[Fraction, Fraction]:
    ends = listed(pair, name, "a pair (lo, hi)")
    if len(ends) != 2:
        raise InputError(f"{name}: {shown(pair)} is not a pair (lo, hi)")
    lo, hi = outer_ends(ends[0], ends[1], name)
    if lo >= hi:
        raise InputError(f"{name}: {shown(pair)} is empty; put the lower end first")
    magnitude = max(abs(lo), abs(hi))
    if not Fraction(1, 10**100) <= magnitude <= 10**100:
        raise InputError(
            f"{name}: its size is outside the limits 1e-100 to 1e100; change the units"
        )
    if (hi - lo) * 2**40 < magnitude * size:
        raise InputError(
            f"{name}: the cells are too narrow for floats, under 2^-40 of their distance from 0; "
            "give fewer cells or a wider box, or move the origin"
        )
    return lo, hi
