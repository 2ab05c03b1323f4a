"""Chaos on the line, from intervals that cover one another for every value of the parameters."""

from collections.abc import Iterable
from fractions import Fraction
from math import ceil, floor, log10
from typing import Any

import numpy as np

from exactconley.dynamics.line.forcing.tower import Tower
from exactconley.dynamics.line.samples import Run
from exactconley.exact.formula import Formula, enclose
from exactconley.exact.interval import Interval
from exactconley.exact.numbers import decimal_text, text

# The ends of runs are decimals with this many digits past the first of the interval's length.
_DIGITS = 12


class Enclosed:
    """The `Coverings` of a formula that is continuous on [lo, hi]. Point k is k times a unit."""

    def __init__(self, formula: Formula, lo: Fraction, hi: Fraction) -> None:
        self._formula, self._unit = formula, Fraction(10) ** (floor(log10(hi - lo)) - _DIGITS)
        self._first, self._last = ceil(lo / self._unit), floor(hi / self._unit)
        self._brackets: dict[int, Run] = {}

    def apart(self, a: int, b: int) -> bool:
        return a < b

    def image(self, run: Run) -> Run:
        (below, above), (other_below, other_above) = map(self._bracket, run)
        return min(above, other_above), max(below, other_below)

    def _bracket(self, k: int) -> Run:
        """Points strictly below and above the image of one, so that a checker has room."""
        if k not in self._brackets:
            x = Interval.constant(k * self._unit)
            (y,), defined = enclose(self._formula, [Interval(np.array([x.lo]), np.array([x.hi]))])
            self._brackets[k] = self._first - 1, self._last + 1
            if defined[0] and np.isfinite([y.lo, y.hi]).all():
                lo, hi = (Fraction(end[0]) / self._unit for end in (y.lo, y.hi))
                self._brackets[k] = ceil(lo) - 1, floor(hi) + 1
        return self._brackets[k]

    def witness(self, turns: Iterable[float], nodes: int) -> dict[str, Any] | None:
        """The field ``chaos``, from a tower with so many nodes above the laps between turns."""
        cuts = (round(Fraction(turn) / self._unit) for turn in turns)
        ends = [self._first, *(k for k in cuts if self._first < k < self._last), self._last]
        entropy, runs, covers, vector = Tower.of(self, ends, nodes).horseshoe()
        if not entropy:
            return None
        return {
            "entropy": decimal_text(entropy),
            "runs": [[text(k * self._unit) for k in run] for run in runs],
            "covers": list(map(list, covers)),
            "vector": list(vector),
        }
