"""Judging a claimed probability: a rounded decimal, a value with a tolerance, or an interval."""

import re
from collections.abc import Callable, Mapping
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np

from exactconley import limits
from exactconley.errors import InputError, shown
from exactconley.exact.enclosure import Enclosure
from exactconley.exact.numbers import Number, decimal_context, decimal_text, rational
from exactconley.validation.fields import fields
from exactconley.validation.report import Judgement, Outcome, Vague

# A decimal stays one: it keeps its written digits, and 3e-156346014 is too long for a Fraction.
Written: TypeAlias = Decimal | Fraction
# From a number of digits to enclosures of a probability and of 1 minus it.
Truth: TypeAlias = Callable[[int], tuple[Enclosure, Enclosure]]

_ZERO = Decimal(0)
# A wider interval is vague. Narrower would reject coarse but honest bounds.
_WIDEST = Decimal("0.01")
_EXPONENT = re.compile(r"[eE][+-]?\d{1,18}$", re.ASCII)


def written(value: Number, name: str) -> Written:
    """A number with the digits that it was written with.

    >>> written("0.50", "p"), written(0.50, "p"), written("1/2", "p")
    (Decimal('0.50'), Decimal('0.5'), Fraction(1, 2))
    """
    if not isinstance(value, str | Decimal):
        exact = rational(value, name)
        if not isinstance(value, int | float | np.number):
            return exact
    spelling = str(value).strip()
    decimal = Decimal(spelling, decimal_context())
    if not decimal.is_finite():
        return rational(spelling, name)
    rational(_EXPONENT.sub("", spelling), name)  # The usual rules, but for the limit on size.
    return decimal


class Tolerance(NamedTuple):
    """A claim c is right within ``absolute + relative * |c|``."""

    absolute: Written
    relative: Written

    @classmethod
    def of(cls, tolerance: Number, relative_tolerance: Number) -> Self | None:
        """None if neither is given."""
        if tolerance is None and relative_tolerance is None:
            return None
        parts = []
        for name, value in ("tolerance", tolerance), ("relative_tolerance", relative_tolerance):
            parts.append(_ZERO if value is None else written(value, name))
            if parts[-1] < 0:
                raise InputError(f"{name}: {shown(value)} must not be negative")
        return cls(*parts)


class _Claim(NamedTuple):
    """That the truth lies in [low, high], widened by the tolerance."""

    low: Written
    high: Written
    slack: Tolerance
    words: str

    @classmethod
    def of(cls, value: Any, name: str, tolerance: Tolerance | None) -> Self:
        if isinstance(value, Enclosure):
            value = value.to_dict()
        if isinstance(value, Mapping):
            ends = fields(value, name, ("lower", "upper"))
            low, high = (written(ends[end], f"{name}.{end}") for end in ("lower", "upper"))
            if low > high:
                raise InputError(f"{name}: lower is above upper; swap them")
            return cls(low, high, Tolerance(_ZERO, _ZERO), f"[{_text(low)}, {_text(high)}]")
        point = written(value, name)
        if tolerance is None:
            half = _ZERO
            if isinstance(point, Decimal):
                half = Decimal((0, (5,), int(point.as_tuple().exponent) - 1))
            tolerance = Tolerance(half, _ZERO)
        return cls(point, point, tolerance, _text(point))

    def verdict(self, truth: Enclosure, complement: Enclosure, digits: int) -> Outcome:
        """Each end is rounded against the verdict that it supports."""
        down, up = (decimal_context(digits + 10, way) for way in (ROUND_FLOOR, ROUND_CEILING))
        least, most = (self._slack(way) for way in (down, up))
        inner = up.subtract(_round(self.low, up), least), down.add(_round(self.high, down), least)
        if inner[0] <= truth.lower and truth.upper <= inner[1]:
            return "confirmed"
        low, high = down.subtract(_round(self.low, down), most), up.add(_round(self.high, up), most)
        # No precision shows that 1 - 1e-100000 is below 1, but its complement does.
        below = truth.upper < low or complement.lower > up.subtract(1, low)
        return "refuted" if below or truth.lower > high else "undecided"

    def _slack(self, way: Context) -> Decimal:
        size = self.low.copy_abs() if isinstance(self.low, Decimal) else abs(self.low)
        absolute, relative = (_round(part, way) for part in self.slack)
        return way.add(absolute, way.multiply(relative, _round(size, way)))


def judge_probability(
    value: Any, name: str, truth: Truth, tolerance: Tolerance | None
) -> Judgement:
    """Raise the precision until the truth lies inside or outside what is claimed."""
    claim = _Claim.of(value, name, tolerance)
    digits, before = 15, None
    while True:
        enclosure, complement = truth(digits)
        verdict = claim.verdict(enclosure, complement, digits)
        stuck = enclosure == before or not enclosure.has_digits(digits) or digits == limits.DIGITS
        if verdict != "undecided" or stuck:
            break
        digits, before = min(2 * digits, limits.DIGITS), enclosure
    brief = enclosure.rounded(len(claim.words) + 2)
    reason = f"claimed {claim.words}; the true value is in {enclosure if digits > 15 else brief}"
    if enclosure.upper == 1 and complement.upper:
        reason += f", and 1 minus it in {complement.rounded(3)}"
    up = decimal_context(digits, ROUND_CEILING)
    vague = up.subtract(_round(claim.high, up), _round(claim.low, up)) > _WIDEST
    return (Vague if vague else Judgement)(name, verdict, reason, enclosure.to_dict())


def _round(value: Written, way: Context) -> Decimal:
    if isinstance(value, Decimal):
        return value
    return way.divide(value.numerator, value.denominator)


def _text(value: Written) -> str:
    if isinstance(value, Fraction):
        return str(value)
    return decimal_text(value) if value else str(value).lower()
