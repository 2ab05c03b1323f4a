"""Arrays of numbers as sums of two floats (Dekker's double-double), with u = 2**-53.

The error bounds assume IEEE arithmetic with no overflow or underflow.
"""

from typing import NamedTuple

import numpy as np

from exactconley.exact.column import Floats

_POWERS = np.array([float(10**k) for k in range(23)])  # All exact.
_DECADES = np.array([float(f"1e{k}") for k in range(-6, 16)])


class Pair(NamedTuple):
    """``high + low``, where ``|low| <= u |high|``."""

    high: Floats
    low: Floats

    def minus(self, other: "Pair") -> "Pair":
        """The difference, to within 3 u^2 of the sum of the two sizes."""
        high, low = two_sum(self.high, -other.high)
        return two_sum(high, low + (self.low - other.low))

    def times(self, other: "Pair") -> "Pair":
        """The product, with a relative error below 9 u^2."""
        high, low = two_product(self.high, other.high)
        return two_sum(high, low + (self.high * other.low + self.low * other.high))

    def over(self, other: "Pair") -> "Pair":
        """The quotient, with a relative error below 16 u^2."""
        quotient = self.high / other.high
        high, low = two_product(quotient, other.high)
        rest = (self.high - high - low) + (self.low - quotient * other.low)
        return two_sum(quotient, rest / other.high)

    def at(self, where: np.ndarray | slice) -> "Pair":
        """Some of the numbers."""
        return Pair(self.high[where], self.low[where])


def two_sum(a: Floats, b: Floats) -> Pair:
    """The exact sum (Knuth)."""
    total = a + b
    from_b = total - a
    return Pair(total, (a - (total - from_b)) + (b - from_b))


def two_product(a: Floats, b: Floats) -> Pair:
    """The exact product (Dekker)."""
    (a1, a2), (b1, b2), product = _halves(a), _halves(b), a * b
    return Pair(product, a1 * b1 - product + a1 * b2 + a2 * b1 + a2 * b2)


def _halves(a: Floats) -> tuple[Floats, Floats]:
    scaled = a * (2**27 + 1)
    high = scaled - (scaled - a)
    return high, a - high


@np.errstate(all="ignore")
def shortest_decimals(floats: Floats) -> Pair:
    """What each float means, its shortest decimal, with a relative error below 3 u^2.

    The low part is NaN where this cannot tell: in close calls, and outside 1e-6 to 1e15.

    >>> shortest_decimals(np.array([0.1, 0.5])).low.tolist()
    [-5.551115123125783e-18, 0.0]
    """
    size = np.abs(floats)
    decade = _DECADES.searchsorted(size, "right")
    unknown = (decade == 0) | (decade == len(_DECADES))
    size[unknown], decade[unknown] = 1.0, 7
    scale = _POWERS[23 - decade]
    # In units of the 17th digit the float is exactly `whole + part`, and `whole` is an integer.
    whole, part = two_product(size, scale)
    last = (whole.astype(np.int64) % 200).astype(float)
    # In this range a power of two is its own decimal, so the narrower gap below it is no matter.
    reach = np.spacing(size) / 2 * scale
    offset = np.zeros_like(size)
    for unit in (1, 10, 100):  # The nearest decimal of 17, 16 and 15 digits. The last to fit wins.
        shift = np.rint((last + part) / unit) * unit - last
        distance = np.abs(shift - part)
        fits = distance < reach
        offset = np.where(fits, shift - part, offset)
        # An exact tie goes to the even digit, in `rint` as in `repr`.
        tie = (part == shift - unit / 2) | (part == shift + unit / 2)
        unknown |= (np.abs(distance - reach) < 1e-9) | (distance > unit / 2 - 1e-9) & fits & ~tie
    low = np.sign(floats) * offset / scale
    low[unknown & (floats != 0)] = np.nan
    return Pair(floats, low)
