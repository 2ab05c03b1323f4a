"""The small interval arithmetic that the series are written over, and its two engines."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, Protocol

from flint import arb, fmpq

from exactconley.errors import InputError, shown
from exactconley.exact.enclosure import Enclosure, bits_for
from exactconley.precision import working_precision

ENGINES = ("auto", "mpmath", "arb")
# Past this many digits, the default engine is Arb alone.
_CONFIRMED_DIGITS = 1000
_GUARD_BITS = 24
# Below this, exp is far under Decimal's range, and mpmath can take minutes to evaluate it.
_VANISHING = -(2**64)
# The last is more than cancellation can cost between numbers within the input limits.
_EXTRA_BITS = [128 * (2**k - 1) for k in range(12)]


class Arithmetic(Protocol):
    """Intervals that support + - * / and hold the true result of every operation."""

    bits: int

    def number(self, value: Any) -> Any:
        """An exact rational as an interval."""

    def exp(self, x: Any) -> Any: ...
    def sin(self, x: Any) -> Any: ...
    def sqrt(self, x: Any) -> Any: ...
    def pi(self) -> Any: ...

    def within(self, bound: Any) -> Any:
        """An interval that holds [-bound, bound]."""


class Arb:
    """Arb's balls. Use it inside ``working_precision(bits)``."""

    exp = staticmethod(arb.exp)
    sin = staticmethod(arb.sin)
    sqrt = staticmethod(arb.sqrt)
    pi = staticmethod(arb.pi)
    number = staticmethod(arb)

    def __init__(self, bits: int) -> None:
        self.bits = bits

    def within(self, bound: arb) -> arb:
        return bound.union(-bound)

    def ball(self, x: arb) -> arb:
        return x


class Mpmath:
    """mpmath's intervals, in a private context.

    `mpmath.iv.exp` rounds an approximation, and so can miss the truth. Every function here runs
    with guard bits and is then widened by one unit of the precision asked for.
    """

    def __init__(self, bits: int) -> None:
        from mpmath.ctx_iv import MPIntervalContext

        self.bits = bits
        self._iv = MPIntervalContext()
        self._iv.prec = bits + _GUARD_BITS
        self._one_ulp = 1 + self.within(self._iv.mpf(1) / (1 << bits))

    def number(self, value: fmpq) -> Any:
        return self._iv.mpf(int(value.p)) / int(value.q)

    def exp(self, x: Any) -> Any:
        if x.b < _VANISHING:
            return self._iv.exp(_VANISHING) * self._one_ulp * self._iv.mpf([0, 1])
        return self._iv.exp(x) * self._one_ulp

    def sin(self, x: Any) -> Any:
        return self._iv.sin(x) * self._one_ulp

    def sqrt(self, x: Any) -> Any:
        return self._iv.sqrt(x) * self._one_ulp

    def pi(self) -> Any:
        return self._iv.pi * self._one_ulp

    def within(self, bound: Any) -> Any:
        return bound * self._iv.mpf([-1, 1])

    def ball(self, x: Any) -> arb:
        ends = []
        for sign, mantissa, exponent, _ in x._mpi_:
            if exponent and not mantissa:  # An infinite end.
                return arb("nan")
            ends.append(arb((int(-mantissa if sign else mantissa), int(exponent))))
        return ends[0].union(ends[1])


_mpmath = lru_cache(maxsize=8)(Mpmath)


def checked_engine(engine: object) -> str:
    """The ``engine`` option, checked."""
    if not isinstance(engine, str) or engine not in ENGINES:
        raise InputError(f"engine: {shown(engine)} is not one of {', '.join(ENGINES)}")
    return engine


def enclose_probabilities(
    evaluate: Callable[[Arithmetic], Sequence[Any]], digits: int, engine: str
) -> list[Enclosure]:
    """Raise the precision until every probability that ``evaluate`` returns has its digits.

    With ``engine="auto"`` mpmath evaluates, Arb confirms, and the hull is the result.
    """
    if engine == "auto" and digits > _CONFIRMED_DIGITS:
        engine = "arb"
    for extra in _EXTRA_BITS:
        with working_precision(bits := bits_for(digits) + 32 + extra):
            engines: list[Arb | Mpmath] = [] if engine == "arb" else [_mpmath(bits)]
            engines += [] if engine == "mpmath" else [Arb(bits)]
            answers = [[each.ball(value) for value in evaluate(each)] for each in engines]
            hulls = [_hull(*balls) for balls in zip(*answers, strict=True)]
        results = [Enclosure.of_ball(hull, digits).as_probability() for hull in hulls]
        if all(result.has_digits(digits) for result in results):
            return results
    raise ArithmeticError(f"{digits} digits were not reached with {bits} bits")


def _hull(first: arb, second: arb | None = None) -> arb:
    if second is None:
        return first
    if not first.overlaps(second):
        raise ArithmeticError(f"mpmath gives {first} but Arb gives {second}; please report this")
    return first.union(second)
