"""Arrays of intervals with float ends.

Only IEEE's correctly rounded operations are trusted; NumPy's exp, log and sin promise no error
bound. U is the unit roundoff. A sign that the operands settle is kept: sums, products, powers and
roots of nonnegative numbers are nonnegative. Callers silence NumPy's warnings with `quiet`.
"""

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb

from exactconley.exact.numbers import nearest_float
from exactconley.exact.rounding import TINY, U, above, below, gamma

_EXP = [1 / math.factorial(k) for k in range(15, -1, -1)]
_SIN = [(-1) ** k / math.factorial(2 * k + 1) for k in range(15, -1, -1)]
_LOG_2 = 0.6931471805599453

# A decorator. Overflow and NaN mean "unknown" here, so they are no cause for a warning.
quiet = np.errstate(all="ignore")


class Interval:
    """``lo <= value <= hi`` wherever the value is defined. An unknown end is infinite."""

    def __init__(self, lo: Any, hi: Any) -> None:
        self.lo, self.hi = np.fmax(lo, -np.inf), np.fmin(hi, np.inf)  # These replace NaN.

    @staticmethod
    def outward(lo: Any, hi: Any) -> "Interval":
        """From ends that were each rounded once."""
        return Interval(below(lo), above(hi))

    @staticmethod
    def point(value: Any) -> "Interval":
        return Interval(value, value)

    @staticmethod
    def constant(value: Fraction) -> "Interval":
        """The nearest floats at or below, and at or above, a rational."""
        near = nearest_float(value)
        return Interval(
            near if near <= value else math.nextafter(near, -math.inf),
            near if near >= value else math.nextafter(near, math.inf),
        )

    @staticmethod
    def between(lo: Fraction, hi: Fraction) -> "Interval":
        return Interval(Interval.constant(lo).lo, Interval.constant(hi).hi)

    @staticmethod
    def pi() -> "Interval":
        return Interval(math.pi, math.nextafter(math.pi, 4))

    @staticmethod
    def of_balls(balls: Iterable[arb]) -> "Interval":
        ends = np.array([(float(ball.lower()), float(ball.upper())) for ball in balls])
        return Interval.outward(*ends.reshape(-1, 2).T)

    def __getitem__(self, rows: Any) -> "Interval":
        return Interval(self.lo[rows], self.hi[rows])

    def meet(self, other: "Interval") -> "Interval":
        """The better of two enclosures at each end."""
        return Interval(np.maximum(self.lo, other.lo), np.minimum(self.hi, other.hi))

    def total(self) -> "Interval":
        """The sum along the first axis, taken in pairs so that few roundings add up."""
        if len(self.lo) <= 1:
            return Interval(self.lo.sum(axis=0), self.hi.sum(axis=0))
        pairs = (self[:-1:2] + self[1::2]).total()
        return pairs + self[-1] if len(self.lo) % 2 else pairs

    def negative(self) -> "Interval":
        return Interval(-self.hi, -self.lo)

    def add(self, other: "Interval") -> "Interval":
        # A sum minus its larger term is computed exactly (Dekker), so it shows which way the sum
        # was rounded. The other difference cannot show the wrong way, as rounding is monotone.
        lo, hi = self.lo + other.lo, self.hi + other.hi
        too_high = (lo - self.lo > other.lo) | (lo - other.lo > self.lo)
        too_low = (hi - self.hi < other.hi) | (hi - other.hi < self.hi)
        return Interval(below(lo, too_high), above(hi, too_low))

    def subtract(self, other: "Interval") -> "Interval":
        return self + -other

    def multiply(self, other: "Interval") -> "Interval":
        # fmin and fmax skip the NaN of 0 * inf, and the other corners then cover zero.
        a, b, c, d = self.lo * other.lo, self.lo * other.hi, self.hi * other.lo, self.hi * other.hi
        lo, hi = np.fmin(np.fmin(a, b), np.fmin(c, d)), np.fmax(np.fmax(a, b), np.fmax(c, d))
        if lo.all() and hi.all():
            return Interval.outward(lo, hi)
        # An end of zero may come from an underflow. It is right if no product has the other sign.
        plus, minus, other_plus, other_minus = self.hi > 0, self.lo < 0, other.hi > 0, other.lo < 0
        some_negative = (plus & other_minus) | (minus & other_plus)
        some_positive = (plus & other_plus) | (minus & other_minus)
        return Interval(below(lo, (lo != 0) | some_negative), above(hi, (hi != 0) | some_positive))

    def reciprocal(self) -> "Interval":
        one = np.where((self.lo > 0) | (self.hi < 0), 1.0, np.nan)
        lo, hi = one / self.hi, one / self.lo
        # Only an infinite end gives zero, and that is a bound as it stands.
        return Interval(below(lo, lo != 0), above(hi, hi != 0))

    def divide(self, other: "Interval") -> "Interval":
        return self * other.reciprocal()

    __neg__, __add__, __sub__, __mul__, __truediv__ = negative, add, subtract, multiply, divide

    def absolute(self) -> "Interval":
        least = np.maximum(np.maximum(self.lo, -self.hi), 0.0)
        return Interval(least, np.maximum(-self.lo, self.hi))

    def square(self) -> "Interval":
        size = self.absolute()
        return Interval(np.maximum(below(size.lo * size.lo), 0.0), above(size.hi * size.hi))

    def power(self, n: int) -> "Interval":
        base = self if n % 2 else self.absolute()  # The power increases on this.
        return Interval(_power_below(base.lo, n), -_power_below(-base.hi, n))

    def real_power(self, exponent: "Interval") -> "Interval":
        # A base that reaches zero has an unbounded logarithm, so the values 0 and 1 are covered.
        return (self.log() * exponent).exp()

    def sqrt(self) -> "Interval":
        lo, hi = np.sqrt(np.maximum(self.lo, 0.0)), np.sqrt(self.hi)
        return Interval(below(lo, lo != 0), above(hi))

    def floor(self) -> "Interval":
        return Interval(np.floor(self.lo), np.floor(self.hi))

    def minimum(self, other: "Interval") -> "Interval":
        return Interval(np.minimum(self.lo, other.lo), np.minimum(self.hi, other.hi))

    def maximum(self, other: "Interval") -> "Interval":
        return Interval(np.maximum(self.lo, other.lo), np.maximum(self.hi, other.hi))

    def exp(self) -> "Interval":
        lo = _exp(self.lo, -1) * (self.lo >= -700)
        return Interval(lo, np.where(self.hi > 700, np.inf, _exp(self.hi, 1)))

    def log(self) -> "Interval":
        return Interval(_log(self.lo).lo, _log(self.hi).hi)

    def tanh(self) -> "Interval":
        return Interval(_tanh_below(self.lo), -_tanh_below(-self.hi))

    def sin(self) -> "Interval":
        # Between its peaks and troughs, at 1/4 and 3/4 of each turn, the sine is monotone.
        turns = self / (Interval.pi() + Interval.pi())
        peak, trough = (_holds_an_integer(turns - Interval.point(at)) for at in (0.25, 0.75))
        first, last = _sin(self.lo), _sin(self.hi)
        return Interval(
            np.where(trough, -1.0, np.minimum(first.lo, last.lo)),
            np.where(peak, 1.0, np.maximum(first.hi, last.hi)),
        )

    def cos(self) -> "Interval":
        return (self + Interval.pi() * Interval.point(0.5)).sin()

    def less(self, other: "Interval") -> tuple[Any, Any]:
        """Where ``self < other`` surely holds, and where it surely fails."""
        return self.hi < other.lo, self.lo >= other.hi

    def equal(self, other: "Interval") -> tuple[Any, Any]:
        """Where ``self == other`` surely holds, and where it surely fails."""
        same = (self.hi <= other.lo) & (self.lo >= other.hi)
        return same, (self.hi < other.lo) | (self.lo > other.hi)

    def if_less(self, other: "Interval", yes: "Interval", no: "Interval") -> "Interval":
        return _choose(*self.less(other), yes, no)

    def if_equal(self, other: "Interval", yes: "Interval", no: "Interval") -> "Interval":
        return _choose(*self.equal(other), yes, no)


def whole_power(x: Any, n: int, square: Callable[[Any], Any] = lambda x: x * x) -> Any:
    """x**n for n >= 1, by squaring and multiplying, in any arithmetic."""
    result = x
    for bit in f"{n:b}"[1:]:
        result = square(result) * x if bit == "1" else square(result)
    return result


def _choose(holds: Any, fails: Any, yes: Interval, no: Interval) -> Interval:
    return Interval(
        np.where(holds, yes.lo, np.where(fails, no.lo, np.minimum(yes.lo, no.lo))),
        np.where(holds, yes.hi, np.where(fails, no.hi, np.maximum(yes.hi, no.hi))),
    )


def _holds_an_integer(values: Interval) -> Any:
    return np.floor(values.hi) >= values.lo


def _power_below(x: Any, n: int) -> Any:
    """A float at or below sign(x) |x|**n."""
    # The power holds n - 1 roundings, and the two subtractions add one each. Only
    # factors below 1 underflow, and they do not enlarge what was lost.
    value = np.copysign(whole_power(x, n), x)
    least = value - np.abs(value) * gamma(n + 1) - TINY
    return np.fmax(least, np.where(x >= 0, 0.0, -np.inf))


def _horner(coefficients: list[float], x: Any) -> Any:
    value = coefficients[0] * x + coefficients[1]
    for coefficient in coefficients[2:]:
        value *= x
        value += coefficient
    return value


def _exp(x: Any, side: int) -> Any:
    """A float below (``side`` -1) or above (1) exp(x), with x cut to [-700, 700].

    With ``side`` 0, it is within (16 + 4|x|)U of exp(x), relatively.
    """
    x = np.minimum(np.maximum(x, -700.0), 700.0)
    twos = np.rint(x / _LOG_2)
    # The reduced argument is at most 0.35 and is off by under (2|x| + 2)U. Horner's rule rounds
    # term k at most 2k + 2 times, under 6U of the sum; the tail and the last factor add 3U.
    value = _horner(_EXP, x - twos * _LOG_2)
    if side:
        value *= 1 + (16 + 4 * np.abs(x)) * (side * U)
    return np.ldexp(value, twos.astype(np.int32))


def _log(x: Any) -> Interval:
    """log x = guess + log z, where z = x exp(-guess), and 1 - 1/z <= log z <= z - 1."""
    guess, one = Interval.point(np.log(x)), Interval.point(1.0)
    z = Interval.point(x) * (-guess).exp()
    return guess + Interval((one - z.reciprocal()).lo, (z - one).hi)


def _tanh_below(x: Any) -> Any:
    """A float at or below tanh x, from tanh |x| = (1 - q) / (1 + q) with q = exp(-2|x|)."""
    # q is off by at most q (16 + 8|x|)U <= 16U, and the quotient moves at most twice as fast as
    # q. Its three roundings and that of the last subtraction make 37U in all.
    q = _exp(-2 * np.abs(x), 0)
    least = np.copysign((1 - q) / (1 + q), x) - 64 * U
    return np.maximum(least, np.maximum(np.minimum(x, 0.0), -1.0))  # Also bounds below tanh x.


def _sin(x: Any) -> Interval:
    """The sine of floats."""
    turns = Interval.point(np.rint(x / math.tau))
    angle = Interval.point(x) - turns * (Interval.pi() + Interval.pi())
    near = np.minimum(np.maximum(angle.lo, -3.2), 3.2)
    # Term k is rounded at most 3k + 3 times, which makes 100U min(1, |near|) in all, with the tail.
    value = Interval.point(near * _horner(_SIN, near * near))
    rounding = Interval(-256 * U, 256 * U) * Interval.point(np.minimum(np.abs(near), 1.0))
    # The sine moves no faster than its argument, so the error in the angle passes unchanged.
    spread = (angle - Interval.point(near)).absolute().hi
    return (value + rounding + Interval(-spread, spread)).meet(Interval(-1.0, 1.0))
