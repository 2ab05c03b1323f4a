"""Which results are fit to state. The proofs take the error bound on trust; this does not."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache, cached_property, partial
from itertools import count

import numpy as np

from exactconley.diagnosis.jumps import jumps
from exactconley.diagnosis.laps import short_ends, spread_of_repeats
from exactconley.diagnosis.noise import largest_zigzag
from exactconley.dynamics.line.forcing.measurements import GRAIN, Measurements, pieces_between
from exactconley.dynamics.line.forcing.result import Forced
from exactconley.dynamics.line.forcing.witnesses import witnessed
from exactconley.dynamics.line.samples import Run
from exactconley.exact.column import Column, Floats, Indices
from exactconley.exact.numbers import nearest_float

# Fewer rows than this rise or fall throughout by chance too often to vouch for any period.
_FEWEST_ROWS = 6
# Up to this many, the last few values of a series that settles may line up into laps by chance.
_FEW_ROWS = 256
# Leaving out doubtful rows changes little if it keeps this share of the entropy.
_NEARLY_ALL = Fraction(9, 10)
# The laps are tried at the bound, and at this many slacks that are each a quarter of the last.
_SLACKS = 12
_ROUND_NUMBERS = (10, 15, 20, 30, 50, 70)


class Screen:
    """Rows sorted by x, repeats included, and what they force unless they may be noise."""

    def __init__(self, x: Column, y: Column) -> None:
        self.x, self.y = x, y
        self._unit, self._x, self._y = _floats(x, y)
        self._jumps = jumps(self._x, self._y)
        self._pieces = pieces_between(self._jumps, len(x))

    @cached_property
    def repeats(self) -> Indices:
        """The rows that have the x of the row before."""
        tied = np.flatnonzero(self.x.floats[1:] == self.x.floats[:-1])
        return np.compress(self.x.compare(tied, self.x, tied + 1) == 0, tied + 1)

    @cached_property
    def conflicts(self) -> Indices:
        """The rows that have the x of the row before, but not its y."""
        return np.compress(
            self.y.compare(self.repeats - 1, self.y, self.repeats) != 0, self.repeats
        )

    def proved(self, error: Fraction | None, doubted: Iterable[Run] = ()) -> Forced:
        """What the rows force without crossing a jump or a doubted run, be they noise or not."""
        x, y, gaps = self.x, self.y, sorted([*self._jumps, *doubted])
        if not error and len(self.repeats):
            kept = np.delete(np.arange(len(x)), self.repeats)
            x, y = x.take(kept), y.take(kept)
            gaps = [(a, b) for a, b in (kept.searchsorted(gaps, "right") - 1).tolist() if a < b]
        places = tuple((self.x[a], self.x[b]) for a, b in self._jumps)
        return replace(witnessed(Measurements(x, y, error, gaps)), jumps=places)

    @np.errstate(all="ignore")
    def unless_noisy(self, error: Fraction | None) -> Forced | None:
        """What the rows force, or None unless a map with resolved laps is that near to them."""
        bound = nearest_float((error or 0) / self._unit) * (1 + 1e-9)
        if bound < self._spread:
            return None
        proved = cache(partial(self.proved, error))
        # Narrow laps stand out only at a slack that is small beside them.
        slacks = (
            max(slack, self._spread) for slack in (0, *(bound / 4**k for k in range(_SLACKS)))
        )
        for slack in dict.fromkeys(slacks):
            short = short_ends(self._x, self._y, self._pieces, slack, 0 if error else 0.5 / GRAIN)
            # The samples may stop just past a turn. That is harmless if nothing rests on it.
            if short is not None and _as_strong(result := proved(tuple(short)), proved(())):
                return None if self._may_be_chance(result, bound) else result
        return None

    def _may_be_chance(self, result: Forced, bound: float) -> bool:
        """Whether periods or entropy rest on very few rows, or on a zigzag beyond the bound."""
        if len(self.x) > _FEW_ROWS or not (result.has_period(2) or result.entropy):
            return False
        if len(self.x) < _FEWEST_ROWS:
            return True
        if not result.entropy and all(a == b for a, b in result.witnesses.loop):
            return False  # Noise does not repeat itself exactly.
        parts = (slice(a, b + 1) for a, b in self._pieces)
        error, height = max(largest_zigzag(self._x[part], self._y[part]) for part in parts)
        if error <= max(bound, (self._x[-1] - self._x[0]) / GRAIN):
            return False
        wider = self.proved(Fraction(2 * height) * self._unit)
        return not (wider.entropy if result.entropy else _as_strong(wider, result))

    @np.errstate(all="ignore")
    def fitting_error(self, above: Fraction) -> Fraction:
        """The least round bound, beyond this one, at which `unless_noisy` has a result."""
        span = self._x[-1] - self._x[0]
        # The closest two values show the rounding, and a smaller error would remove no turn.
        rounding = 0.499 * np.diff(np.unique([self._x, self._y])).min(initial=span)
        least = max(rounding, 1e-12 * span, self._spread)
        for error in _round_numbers(max(above, Fraction(least) * self._unit)):
            slack = nearest_float(error / self._unit) * (1 + 1e-9)
            fits = short_ends(self._x, self._y, self._pieces, slack, 0) is not None
            if fits and self.unless_noisy(error):
                return error
        raise AssertionError("a bound beyond the range of x leaves no turn")

    @cached_property
    def _spread(self) -> float:
        parts = (slice(a, b + 1) for a, b in self._pieces if len(self.conflicts))
        return max((spread_of_repeats(self._x[part], self._y[part]) for part in parts), default=0)


def _as_strong(result: Forced, other: Forced) -> bool:
    return (
        result.strongest_period == other.strongest_period
        and len(result.fixed_points) == len(other.fixed_points)
        and Fraction(result.entropy) >= _NEARLY_ALL * Fraction(other.entropy)
    )


def _round_numbers(above: Fraction) -> Iterator[Fraction]:
    start = math.floor(math.log10(above.numerator) - math.log10(above.denominator))
    for power in count(start - 1):
        for mantissa in _ROUND_NUMBERS:
            if (number := mantissa * Fraction(10) ** power) > above:
                yield number


def _floats(x: Column, y: Column) -> tuple[Fraction, Floats, Floats]:
    """A unit, and the rows in it. They are moved and scaled where floats would not resolve them."""
    first, last = x[0], x[-1]
    span, size = last - first, max(-first, last)
    if not span or (1e-100 < span < 1e100 and size < 10**9 * span):
        return Fraction(1), x.floats, y.floats.clip(-1e150, 1e150)
    xs, ys = ([nearest_float((v[i] - first) / span) for i in range(len(v))] for v in (x, y))
    return span, np.array(xs), np.clip(ys, -1e150, 1e150)
