"""Interval arithmetic on pairs of thin Arb balls.

The pair (lo, hi) stands for an interval from some number in the ball lo to some number in the ball
hi. Comparisons of balls are true only if they are certain. An operation gives None unless it is
proved to be defined and continuous on its operands.
"""

from typing import TypeAlias

from flint import arb

Interval: TypeAlias = tuple[arb, arb]

_ZERO, _ONE = arb(0), arb(1)
_PEAK_AND_TROUGH = _ONE / 4, 3 * _ONE / 4
_FAR = arb(-800)  # Here exp is below every float, so no certificate needs it any smaller.


def add(a: Interval, b: Interval) -> Interval:
    return a[0] + b[0], a[1] + b[1]


def subtract(a: Interval, b: Interval) -> Interval:
    return a[0] - b[1], a[1] - b[0]


def negative(a: Interval) -> Interval:
    return -a[1], -a[0]


def multiply(a: Interval, b: Interval) -> Interval:
    if b[0] >= _ZERO:
        a, b = b, a
    if a[0] >= _ZERO:
        if b[0] >= _ZERO:
            return a[0] * b[0], a[1] * b[1]
        if b[1] <= _ZERO:
            return a[1] * b[0], a[0] * b[1]
    elif a[1] <= _ZERO and b[1] <= _ZERO:
        return a[1] * b[1], a[0] * b[0]
    corners = [p * q for p in a for q in b]
    return min(map(arb.lower, corners)), max(map(arb.upper, corners))


def divide(a: Interval, b: Interval) -> Interval | None:
    return multiply(a, (1 / b[1], 1 / b[0])) if b[0] > _ZERO or b[1] < _ZERO else None


def minimum(a: Interval, b: Interval) -> Interval:
    return min(a[0].lower(), b[0].lower()), min(a[1].upper(), b[1].upper())


def maximum(a: Interval, b: Interval) -> Interval:
    return max(a[0].lower(), b[0].lower()), max(a[1].upper(), b[1].upper())


def hull(a: Interval, b: Interval) -> Interval:
    return minimum(a, b)[0], maximum(a, b)[1]


def absolute(a: Interval) -> Interval:
    if a[0] >= _ZERO:
        return a
    return negative(a) if a[1] <= _ZERO else (_ZERO, maximum(a, negative(a))[1])


def whole_power(n: int, a: Interval) -> Interval:
    lo, hi = a if n % 2 else absolute(a)  # The power increases on this.
    return lo.lower() ** n, hi.upper() ** n


def real_power(a: Interval, b: Interval) -> Interval | None:
    if logarithm := log(a):
        return exp(multiply(logarithm, b))
    if not (a[0] >= _ZERO and b[0] > _ZERO):
        return None
    # The power increases with its base, from 0.
    top = a[1].upper()
    return _ZERO, exp(multiply((top.log(), top.log()), b))[1] if top > _ZERO else _ZERO


def exp(a: Interval) -> Interval:
    lo, hi = a[0].lower(), a[1].upper()  # A huge number's ball is wide, and its exp reaches 0.
    return _ZERO if lo < _FAR else lo.exp(), max(hi, _FAR).exp()


def log(a: Interval) -> Interval | None:
    return (a[0].log(), a[1].log()) if a[0] > _ZERO else None


def sqrt(a: Interval) -> Interval | None:
    # The upper ball may reach below 0, as in 1 - tanh(50).
    return (a[0].sqrt(), a[1].upper().sqrt()) if a[0] >= _ZERO else None


def floor(a: Interval) -> Interval | None:
    value = a[0].lower().floor()
    return (value, value) if a[1] < value + 1 else None


def tanh(a: Interval) -> Interval:
    lo, hi = a[0].tanh(), a[1].tanh()
    # It lies between 0 and its argument, which rounding hides where that is tiny.
    lo = a[0] if a[0] < _ZERO and not lo > a[0] else lo
    hi = a[1] if a[1] > _ZERO and not hi < a[1] else hi
    return _within_one(lo, hi)


def sin(a: Interval) -> Interval:
    # Between its peaks and troughs, at 1/4 and 3/4 of each turn, the sine is monotone.
    first, last = a[0].sin(), a[1].sin()
    lo, hi = hull((first, first), (last, last))
    start, stop = (end / (2 * arb.pi()) for end in a)
    peak, trough = (not (start - at).lower().ceil() > stop - at for at in _PEAK_AND_TROUGH)
    return _within_one(-_ONE if trough else lo, _ONE if peak else hi)


def cos(a: Interval) -> Interval:
    return sin(add(a, (arb.pi() / 2, arb.pi() / 2)))


def _within_one(lo: arb, hi: arb) -> Interval:
    return lo if lo > -_ONE else -_ONE, hi if hi < _ONE else _ONE


def if_less(
    seamless: bool,
    a: Interval | None,
    b: Interval | None,
    yes: Interval | None,
    no: Interval | None,
) -> Interval | None:
    """``seamless`` says that the two sides are equal wherever a = b."""
    if a is None or b is None:
        return None
    if a[1] < b[0]:
        return yes
    if a[0] >= b[1]:
        return no
    return hull(yes, no) if seamless and yes and no else None


def if_equal(
    a: Interval | None, b: Interval | None, yes: Interval | None, no: Interval | None
) -> Interval | None:
    if a is None or b is None:
        return None
    if a[1] <= b[0] and a[0] >= b[1]:
        return yes
    return no if a[1] < b[0] or a[0] > b[1] else None
