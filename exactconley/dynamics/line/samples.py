"""The samples, and the combinatorial map F_mu of their piecewise-linear interpolant mu.

Vertices are numbered 0 to N. Edge n, for n from 1 to N, is [x_{n-1}, x_n]. A *run* (i, j) is
the interval [x_i, x_j], that is, the edges i + 1 to j.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np

from exactconley.errors import InputError
from exactconley.exact.column import Column, Floats, Indices, Mask
from exactconley.exact.numbers import Number, nearest_float, rational, text, whole

Run: TypeAlias = tuple[int, int]

CHUNK = 128
# A pass over this many samples leaves them in the cache for the next pass.
_IN_CACHE = 512 * CHUNK


class Chunks(NamedTuple):
    """For each stretch of CHUNK edges: the least and greatest y, and the longest edge.

    ``increasing`` says whether every x is below the next.
    """

    low: Floats
    high: Floats
    longest: Floats
    increasing: bool

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, x: Floats, y: Floats) -> Self:
        edges, increasing = len(x) - 1, True
        low, high, longest = np.empty((3, -(-edges // CHUNK)))
        for i in range(0, edges, _IN_CACHE):
            j = min(i + _IN_CACHE, edges)
            chunks = slice(i // CHUNK, -(-j // CHUNK))
            lengths = x[i + 1 : j + 1] - x[i:j]
            increasing &= bool(lengths.min() > 0)
            longest[chunks] = _in_each_chunk(lengths, np.ndarray.argmax)
            # A chunk has the left sample of each of its edges, and the right one of its last.
            last = y[np.minimum(np.arange(i + CHUNK, j + CHUNK, CHUNK), edges)]
            low[chunks] = np.minimum(_in_each_chunk(y[i:j], np.ndarray.argmin), last)
            high[chunks] = np.maximum(_in_each_chunk(y[i:j], np.ndarray.argmax), last)
        return cls(low, high, longest, increasing)


def _in_each_chunk(values: Floats, position: Callable[..., Indices]) -> Floats:
    """The extreme of each CHUNK values. NumPy finds its position sooner than its value."""
    if missing := -len(values) % CHUNK:
        values = np.concatenate([values, values[-1:].repeat(missing)])
    starts = np.arange(0, len(values), CHUNK)
    return values.take(starts + position(values.reshape(-1, CHUNK), axis=1))


@dataclass(frozen=True, eq=False, repr=False)
class Samples:
    """Exact samples (x_n, y_n), with x strictly increasing.

    >>> samples = Samples.of([1, 0, 0.5], ["1/2", 0.25, 0.4])
    >>> samples.edges, samples.x[1], samples.f_mu(1), samples.f_mu(2)
    (2, Fraction(1, 2), range(1, 2), range(1, 3))
    """

    x: Column
    y: Column
    # Whether x_0, and x_N, is an end of the state space. No y lies beyond such an end, a y on it
    # counts as inside, and a band that reaches it has no barrier there.
    walls: tuple[bool, bool] = (False, False)
    # Whether they are values of a fit, which the map passes near, and not through.
    fitted: bool = False

    @classmethod
    def of(cls, x: Any, y: Any, place: Callable[[int], str] = "sample {}".format) -> Self:
        """Sort by x and drop repeated rows. ``place`` names a row in a message."""
        xs, ys = Column.of(x, "x"), Column.of(y, "y")
        if len(xs) != len(ys):
            raise InputError(f"x has {len(xs)} values and y has {len(ys)}; give one y for each x")
        if len(xs) > 1:
            if (samples := cls(xs, ys)).chunks.increasing:
                return samples
            xs, ys = _sorted(xs, ys, place)
        if len(xs) < 2:
            raise InputError(f"at least two samples with different x are needed, not {len(xs)}")
        return cls(xs, ys)

    @property
    def edges(self) -> int:
        """N, the number of edges."""
        return len(self.x) - 1

    @cached_property
    def chunks(self) -> Chunks:
        """Coarse extrema of the floats, which settle most questions about long runs."""
        return Chunks.of(self.x.floats, self.y.floats)

    @cached_property
    def images(self) -> tuple[Indices, Indices]:
        """F_mu as two arrays: edge n meets the run ``(low[n - 1], high[n - 1])``.

        These are the nearest vertices strictly below and above the edge's image. They are -1
        and N + 1 where the image is not inside (x_0, x_N).
        """
        below = np.maximum(self.x.searchsorted(self.y, "left") - 1, self._outermost[0])
        above = np.minimum(self.x.searchsorted(self.y, "right"), self._outermost[1])
        return np.minimum(below[:-1], below[1:]), np.maximum(above[:-1], above[1:])

    def below(self, vertices: Indices) -> Indices:
        """For each of these samples, the last vertex strictly below its y."""
        below = self.x.searchsorted(self.y.take(vertices), "left") - 1
        return np.maximum(below, self._outermost[0])

    @property
    def _outermost(self) -> Run:
        """The farthest vertices that an image can have. Without a wall, they are the outside."""
        return 0 if self.walls[0] else -1, self.edges if self.walls[1] else self.edges + 1

    def has_barriers(self, low: Indices, high: Indices) -> tuple[Mask, Mask]:
        """Whether bands with these ends have a lower barrier, and an upper one."""
        return low > self._outermost[0], high < self._outermost[1]

    def barriers(self, band: Run) -> tuple[Fraction | None, Fraction | None]:
        """A band's ends, with None for one that is an end of the space."""
        (low, high), (least, most) = band, self._outermost
        return self.x[low] if low > least else None, self.x[high] if high < most else None

    def f_mu(self, edge: int) -> range:
        """The edges that meet mu(edge). Edges 0 and N + 1 stand for all beyond x_0 and x_N."""
        n = whole(edge, "edge", 1, self.edges)
        low, high = self.image((n - 1, n))
        return range(low + 1, high + 1)

    def image(self, run: Run) -> Run:
        """F_mu of a run: the nearest vertices strictly below and above mu(run)."""
        i, j = run
        x, y = self.x.floats, self.y.floats
        first, stop = -(-i // CHUNK), j // CHUNK
        if stop - first < 8:
            least, most = y[i : j + 1].min(), y[i : j + 1].max()
        else:
            rim = np.concatenate([y[i : first * CHUNK + 1], y[stop * CHUNK : j + 1]])
            least = min(rim.min(), self.chunks.low[first:stop].min())
            most = max(rim.max(), self.chunks.high[first:stop].max())
        low, high = int(x.searchsorted(least, "left")) - 1, int(x.searchsorted(most, "right"))
        if self.x.cells is not None or self.y.cells is not None:
            # Equal floats may stand for different values.
            if low < self.edges and x[low + 1] == least:
                tied = self.y.take(i + np.flatnonzero(y[i : j + 1] == least))
                low = int(self.x.searchsorted(tied, "left").min()) - 1
            if high > 0 and x[high - 1] == most:
                tied = self.y.take(i + np.flatnonzero(y[i : j + 1] == most))
                high = int(self.x.searchsorted(tied, "right").max())
        return max(low, self._outermost[0]), min(high, self._outermost[1])

    def vertex(self, value: Number, name: str) -> int:
        """The sample that a block's end means: itself, or the only one within four ulps."""
        exact = rational(value, name)
        right = int(self.x.searchsorted(Column.of([exact], name), "left")[0])
        if right <= self.edges and self.x[right] == exact:
            return right
        around = range(max(0, right - 2), min(self.edges, right + 1) + 1)
        # A grid that crosses zero, as linspace(-1, 1, 21) does, is rounded at its whole size.
        first, last = self.x[0], self.x[-1]
        size = max(-first, last) if first < 0 <= last else abs(exact)
        ulp = np.spacing(min(nearest_float(size), 1e308))
        close = [k for k in around if abs(self.x[k] - exact) <= 4 * Fraction(ulp)]
        if len(close) == 1:
            return close[0]
        nearest = " and ".join(text(self.x[k]) for k in around if right - 1 <= k <= right)
        raise InputError(f"{name}: {text(exact)} is not a sample's x; the nearest: {nearest}")

    def interval(self, run: Run) -> tuple[Fraction, Fraction]:
        """A run's two ends."""
        return self.x[run[0]], self.x[run[1]]

    def describe(self, run: Run) -> str:
        """A run as text, such as ``[0.2, 0.4]``."""
        return "[{}, {}]".format(*map(text, self.interval(run)))

    def sketch(self, run: Run) -> str:
        """`describe`, but with long ends rounded outward, by less than an edge's length."""
        return f"[{self._rounded(run[0], math.floor)}, {self._rounded(run[1], math.ceil)}]"

    def _rounded(self, vertex: int, outward: Callable[[Fraction], int]) -> str:
        value = self.x[vertex]
        near = min(abs(self.x[k] - value) for k in (vertex - 1, vertex + 1) if 0 <= k <= self.edges)
        unit = Fraction(10) ** math.floor(
            math.log10(near.numerator) - math.log10(near.denominator) - 1
        )
        exact, short = text(value), text(outward(value / unit) * unit)
        return short if len(exact) > max(9, len(short)) else exact

    def __repr__(self) -> str:
        return f"<{self.edges + 1} samples on {self.describe((0, self.edges))}>"


def _sorted(xs: Column, ys: Column, place: Callable[[int], str]) -> tuple[Column, Column]:
    """The samples in the order of x, without repeated rows."""
    order = xs.argsort()
    repeats = np.flatnonzero(xs.compare(order[:-1], xs, order[1:]) == 0)
    for k in repeats[ys.compare(order[repeats], ys, order[repeats + 1]) != 0]:
        first, second = int(order[k]), int(order[k + 1])
        raise InputError(
            f"{place(second)}: x = {text(xs[second])} has y = {text(ys[second])}, but "
            f"{place(first)} gives it y = {text(ys[first])}; a map has one y for each x, "
            "so keep one or, if they have measurement error, use `certify` without sigma2"
        )
    order = np.delete(order, repeats + 1)
    return xs.take(order), ys.take(order)
