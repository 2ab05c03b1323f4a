"""A formula's derivatives along given directions: enclosed for proofs, in floats for searches."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from exactconley.exact.formula.images import _continuity
from exactconley.exact.formula.operations import Formula
from exactconley.exact.interval import Interval, quiet, whole_power
from exactconley.exact.numbers import nearest_float

# The arithmetic of floats. It promises nothing.
FLOATS = SimpleNamespace(
    constant=lambda value: np.float64(nearest_float(value)),
    between=lambda lo, hi: np.float64(nearest_float((lo + hi) / 2)),
    pi=lambda: np.float64(np.pi),
    power=whole_power,
    real_power=np.power,
    if_less=lambda a, b, yes, no: np.where(a < b, yes, no),
    if_equal=lambda a, b, yes, no: np.where(a == b, yes, no),
    **{name: getattr(np, name) for name in ("add", "subtract", "multiply", "divide", "negative")},
    **{name: getattr(np, name) for name in ("square", "absolute", "minimum", "maximum", "floor")},
    **{name: getattr(np, name) for name in ("exp", "log", "sqrt", "sin", "cos", "tanh")},
)


class Jet(NamedTuple):
    """Values, and their slopes with a first axis for the directions. A constant's slope is None."""

    value: Any
    slope: Any = None


class Jets:
    """The arithmetic of jets over `Interval` or `FLOATS`, by the chain rule.

    A corner is a continuous choice between two branches, so along any segment its slope is that
    of one of them almost everywhere. Intervals that do not decide which give the hull of both.
    """

    def __init__(self, base: Any) -> None:
        self._base = base
        self._zero, self._one = base.constant(Fraction(0)), base.constant(Fraction(1))

    def constant(self, value: Fraction) -> Jet:
        return Jet(self._base.constant(value))

    def between(self, lo: Fraction, hi: Fraction) -> Jet:
        return Jet(self._base.between(lo, hi))

    def pi(self) -> Jet:
        return Jet(self._base.pi())

    def add(self, a: Jet, b: Jet) -> Jet:
        return Jet(a.value + b.value, _sum(a.slope, b.slope))

    def negative(self, a: Jet) -> Jet:
        return Jet(-a.value, None if a.slope is None else -a.slope)

    def subtract(self, a: Jet, b: Jet) -> Jet:
        return self.add(a, self.negative(b))

    def multiply(self, a: Jet, b: Jet) -> Jet:
        return Jet(a.value * b.value, _sum(_times(b.value, a.slope), _times(a.value, b.slope)))

    def divide(self, a: Jet, b: Jet) -> Jet:
        value = a.value / b.value
        return Jet(value, _times(self._one / b.value, _sum(a.slope, _times(-value, b.slope))))

    def square(self, a: Jet) -> Jet:
        return Jet(self._base.square(a.value), _times(a.value + a.value, a.slope))

    def power(self, a: Jet, n: int) -> Jet:
        rate = self._base.constant(Fraction(n)) * self._base.power(a.value, n - 1)
        return Jet(self._base.power(a.value, n), _times(rate, a.slope))

    def real_power(self, a: Jet, b: Jet) -> Jet:
        value = self._base.real_power(a.value, b.value)
        rate = b.value * self._base.real_power(a.value, b.value - self._one)
        rate = self._base.if_less(self._zero, a.value, rate, self._one / self._zero)
        by_exponent = _times(value * self._base.log(a.value), b.slope)
        return Jet(value, _sum(_times(rate, a.slope), by_exponent))

    def sqrt(self, a: Jet) -> Jet:
        value = self._base.sqrt(a.value)
        return Jet(value, _times(self._one / (value + value), a.slope))

    def exp(self, a: Jet) -> Jet:
        value = self._base.exp(a.value)
        return Jet(value, _times(value, a.slope))

    def log(self, a: Jet) -> Jet:
        return Jet(self._base.log(a.value), _times(self._one / a.value, a.slope))

    def sin(self, a: Jet) -> Jet:
        return Jet(self._base.sin(a.value), _times(self._base.cos(a.value), a.slope))

    def cos(self, a: Jet) -> Jet:
        return Jet(self._base.cos(a.value), _times(-self._base.sin(a.value), a.slope))

    def tanh(self, a: Jet) -> Jet:
        value = self._base.tanh(a.value)
        return Jet(value, _times(self._one - self._base.square(value), a.slope))

    def floor(self, a: Jet) -> Jet:
        return Jet(self._base.floor(a.value))

    def absolute(self, a: Jet) -> Jet:
        slope = self.if_less(a, Jet(self._zero), self.negative(a), a).slope
        return Jet(self._base.absolute(a.value), slope)

    def minimum(self, a: Jet, b: Jet) -> Jet:
        return Jet(self._base.minimum(a.value, b.value), self.if_less(a, b, a, b).slope)

    def maximum(self, a: Jet, b: Jet) -> Jet:
        return Jet(self._base.maximum(a.value, b.value), self.if_less(a, b, b, a).slope)

    def if_less(self, a: Jet, b: Jet, yes: Jet, no: Jet) -> Jet:
        return self._choice(self._base.if_less, a, b, yes, no)

    def if_equal(self, a: Jet, b: Jet, yes: Jet, no: Jet) -> Jet:
        return self._choice(self._base.if_equal, a, b, yes, no)

    def _choice(self, choose: Any, a: Jet, b: Jet, yes: Jet, no: Jet) -> Jet:
        slopes = (self._zero if side.slope is None else side.slope for side in (yes, no))
        return Jet(choose(a.value, b.value, yes.value, no.value), choose(a.value, b.value, *slopes))


def _sum(a: Any, b: Any) -> Any:
    return b if a is None else a if b is None else a + b


def _times(factor: Any, slope: Any) -> Any:
    return None if slope is None else factor * slope


@quiet
def slopes(formula: Formula, arguments: Sequence[Jet], given: Mapping[str, Jet]) -> Interval:
    """Enclose the slopes of the outputs on cells, by output, direction and cell.

    For two points of a cell that differ by a combination of the directions, the outputs differ by
    that combination of some such slopes. They are unbounded where that is not proved.
    """
    jets = formula.replay(Jets(Interval), given)(*arguments)
    proved = _continuity(formula, [jet.value for jet in jets[: len(formula.operations)]])
    ends = np.zeros((2, len(formula.results), *arguments[0].slope.lo.shape))
    for row, place in enumerate(formula.results):
        slope = jets[place].slope or Interval.point(0.0)
        ends[0, row] = np.where(proved[place], slope.lo, -np.inf)
        ends[1, row] = np.where(proved[place], slope.hi, np.inf)
    return Interval(*ends)
