"""Priors on (theta, start). Each coordinate is an axis, on which floats name exact places."""

import math
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from exactconley import limits
from exactconley.errors import InputError
from exactconley.exact.arguments import listed, matrix
from exactconley.exact.column import Column, Floats, Indices
from exactconley.exact.interval import Interval
from exactconley.exact.numbers import nearest_float, rational, text
from exactconley.exact.taylor import Taylor

Range: TypeAlias = tuple[Fraction, Fraction]


@dataclass(frozen=True)
class Values:
    """Increasing values. Place i is value i."""

    values: tuple[Fraction, ...]

    @cached_property
    def _enclosures(self) -> Interval:
        floats = np.array([nearest_float(value) for value in self.values])
        return Interval.outward(floats, floats)

    def value(self, place: float) -> Fraction:
        return self.values[int(place)]

    def form(self, lo: Floats, hi: Floats, symbol: str | None = None) -> Taylor:
        """The values from place ``lo`` to place ``hi``."""
        return Taylor.of(self._enclosures[lo.astype(np.intp)])

    def window(self, ends: Range) -> tuple[float, float]:
        """The first and last place whose value lies in a range."""
        return bisect_left(self.values, ends[0]), bisect_right(self.values, ends[1]) - 1

    def around(self, first: float, last: float) -> Range:
        """A range, easy to read, that covers these places and little else."""
        return self.value(first), self.value(last)

    def bins(self, count: int, within: Range | None) -> list[Range]:
        return [(v, v) for v in self.values if within is None or within[0] <= v <= within[1]]


@dataclass(frozen=True)
class Span:
    """An interval, whose places run from 0 to 1. The methods are those of `Values`."""

    lo: Fraction
    hi: Fraction

    def value(self, place: float) -> Fraction:
        return self.lo + (self.hi - self.lo) * Fraction(place)

    def form(self, lo: Floats, hi: Floats, symbol: str | None = None) -> Taylor:
        return self.at(Taylor.of(Interval(lo, hi), symbol))

    def at(self, places: Taylor) -> Taylor:
        return places * Taylor.constant(self.hi - self.lo) + Taylor.constant(self.lo)

    def window(self, ends: Range) -> tuple[float, float]:
        first, last = (Interval.constant((end - self.lo) / (self.hi - self.lo)) for end in ends)
        return first.hi, last.lo

    def around(self, first: float, last: float) -> Range:
        lo, hi = self.value(first), self.value(last)
        size = hi - lo or self.hi - self.lo
        unit = Fraction(10) ** (int(math.log10(size.numerator) - math.log10(size.denominator)) - 4)
        return max(self.lo, lo // unit * unit), min(self.hi, -(-hi // unit) * unit)

    def bins(self, count: int, within: Range | None) -> list[Range]:
        lo, hi = within or (self.lo, self.hi)
        return list(pairwise(lo + (hi - lo) * Fraction(k, count) for k in range(count + 1)))


Axis: TypeAlias = Values | Span


@dataclass(frozen=True, eq=False)
class Finite:
    """Finitely many points. ``weights`` are positive and sum to one; None is uniform."""

    axes: tuple[Values, Values]
    places: Indices  # One row for each axis.
    weights: tuple[Fraction, ...] | None = None

    def __len__(self) -> int:
        return int(self.places.shape[1])

    def __getitem__(self, i: int) -> tuple[Fraction, Fraction]:
        """Point i, as (theta, start)."""
        return self.axes[0].value(self.places[0, i]), self.axes[1].value(self.places[1, i])


@dataclass(frozen=True)
class Uniform:
    """The uniform distribution on a rectangle, or on a segment if one side is a point."""

    axes: tuple[Axis, Axis]


def grid(thetas: Any, starts: Any, weights: Any = None) -> Finite:
    """Every pair of a theta and a start: equally likely, or in proportion to ``weights[i][j]``."""
    columns = Column.of(thetas, "thetas"), Column.of(starts, "starts")
    shape = len(columns[0]), len(columns[1])
    if 0 in shape:
        raise InputError("prior: the grid is empty; give at least one theta and one start")
    check_grid_size(shape[0] * shape[1])
    (first, rows), (second, across) = map(_ranked, columns)
    places = np.stack([np.repeat(rows, shape[1]), np.tile(across, shape[0])])
    if weights is None:
        return Finite((first, second), places)
    shares = proportions([w for row in table(weights, "weights", shape) for w in row], "weights")
    kept = [i for i, share in enumerate(shares) if share]
    return Finite((first, second), places[:, kept], tuple(shares[i] for i in kept))


def check_grid_size(points: int) -> None:
    """Refuse a grid that is too large, before it is built."""
    if points > limits.GIBBS_CANDIDATES:
        raise InputError(
            f"prior: the grid has more than the limit of {limits.GIBBS_CANDIDATES:,} points; "
            "use fewer, or a box"
        )


def _ranked(column: Column) -> tuple[Values, Indices]:
    values = [column[i] for i in range(len(column))]
    distinct = tuple(dict.fromkeys(values[i] for i in column.argsort()))
    ranks = {value: rank for rank, value in enumerate(distinct)}
    return Values(distinct), np.array([ranks[value] for value in values])


def box(theta: Any, start: Any) -> Uniform | Finite:
    """The uniform prior on ``theta=(lo, hi)`` by ``start=(lo, hi)``. Equal ends fix a value."""
    sides = closed_range(theta, "theta"), closed_range(start, "start")
    if all(lo == hi for lo, hi in sides):
        return grid(sides[0][:1], sides[1][:1])
    first, second = (Span(lo, hi) if lo < hi else Values((lo,)) for lo, hi in sides)
    return Uniform((first, second))


def vector(values: Any, name: str, length: int | None = None) -> list[Fraction]:
    """A user's list of numbers."""
    given = listed(values, name, "a list of numbers")
    if length not in (None, len(given)):
        raise InputError(f"{name}: it has {len(given)} numbers; give {length}")
    return [rational(value, f"{name}[{i}]") for i, value in enumerate(given)]


def table(values: Any, name: str, shape: tuple[int, int]) -> list[list[Fraction]]:
    """A user's matrix of numbers."""
    return [vector(row, f"{name}[{i}]") for i, row in enumerate(matrix(values, name, shape))]


def proportions(weights: list[Fraction], name: str) -> list[Fraction]:
    """Weights, scaled to sum to one."""
    total = sum(weights)
    if not total or min(weights) < 0:
        raise InputError(f"{name}: none may be negative, and at least one must be positive")
    return [weight / total for weight in weights]


def closed_range(ends: Any, name: str) -> Range:
    """A user's ``(lo, hi)``."""
    lo, hi = vector(ends, name, 2)
    if lo > hi:
        raise InputError(f"{name}: {text(lo)} is above {text(hi)}; give the lower end first")
    return lo, hi
