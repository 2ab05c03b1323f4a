"""One orbit: exact while its numbers are short, then in balls at the precision that it needs."""

import operator
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, TypeAlias

from flint import arb, fmpq

from exactconley.errors import InputError
from exactconley.exact.numbers import text
from exactconley.gibbs.formula import Formula, Function
from exactconley.precision import working_precision
from exactconley.progress import track

# An fmpq or an arb. Their comparisons mean "certainly".
Real: TypeAlias = Any


class _Reals:
    """The operations of a `Formula`. Rationals stay exact, so that they can decide a tie."""

    add, subtract, multiply, absolute = operator.add, operator.sub, operator.mul, abs

    @staticmethod
    def constant(value: Fraction) -> Real:
        return fmpq(value.numerator, value.denominator)

    @staticmethod
    def square(x: Real) -> Real:
        return x * x

    @staticmethod
    def reciprocal(x: Real) -> Real:
        return arb.nan() if x == 0 else 1 / x

    @staticmethod
    def floor(x: Real) -> Real:
        value = x.floor()
        known = isinstance(x, fmpq) or (value.is_exact() and abs(value) < 2**62)
        return fmpq(arb(value).unique_fmpz()) if known else value

    exp = staticmethod(lambda x: arb(x).exp())
    log = staticmethod(lambda x: arb(x).log())
    sin = staticmethod(lambda x: arb(x).sin())
    cos = staticmethod(lambda x: arb(x).cos())

    @staticmethod
    def if_negative(x: Real, yes: Real, no: Real) -> Real:
        return yes if x < 0 else no if x >= 0 else _either(x, yes, no)

    @staticmethod
    def if_zero(x: Real, yes: Real, no: Real) -> Real:
        return yes if x == 0 else no if x != 0 else _either(x, yes, no)


def _either(test: arb, yes: Real, no: Real) -> arb:
    return arb.nan() if test.is_nan() else arb(yes).union(arb(no))


class _Balls(_Reals):
    """For a formula whose exact values would be too long."""

    add = staticmethod(lambda x, y: arb(x) + y)
    subtract = staticmethod(lambda x, y: arb(x) - y)
    multiply = staticmethod(lambda x, y: arb(x) * y)
    square = staticmethod(lambda x: arb(x) * x)


real = _Reals.constant


def on_reals(formula: Formula) -> Function:
    """The formula as a function of `Real` numbers, at the working precision."""
    return formula.bind(_Reals if formula.growth() < 1000 else _Balls)


def orbit(step: Function, theta: Fraction, start: Fraction, n: int, goal: int) -> Iterator[Real]:
    """Enclose x_0, ..., x_(n-1), each to ``goal`` bits of max(1, |x|) where that can be had.

    The orbit starts again, with more bits, whenever a state falls short. Once even 64 bits a step
    do not help, as on an undecidable branch, the states that follow are true but wide.
    """
    parameter, bits, given = real(theta), 2 * goal, 0
    while True:
        last_try = bits > 4096 + goal + 64 * given
        states = _states(step, parameter, real(start), n, bits)
        was_sharp = True
        for k, x in enumerate(track(states, "orbit", n) if bits > 8192 else states):
            if k < given:
                continue
            sharp = isinstance(x, fmpq) or x.rel_one_accuracy_bits() >= goal
            if not sharp and not last_try:
                break
            if not sharp and was_sharp and not x.is_finite():
                raise undefined("step", theta, start, k)
            was_sharp = sharp
            given += 1
            yield x
        else:
            return
        # Bits are lost at a steady rate, so aim for the end, but not far past what may be read.
        bits = max(bits * 3 // 2, goal + (bits - goal) * min(n * 9 // 8, 3 * given) // given)


def _states(step: Function, theta: Real, x: Real, n: int, bits: int) -> Iterator[Real]:
    yield x
    for first in range(1, n, 32):  # The precision is shared, so it is never held across a yield.
        batch = []
        with working_precision(bits):
            for _ in range(min(32, n - first)):
                x = step(theta, x)
                if isinstance(x, fmpq) and x.height_bits() > bits:
                    x = arb(x)
                batch.append(x)
        yield from batch


def undefined(name: str, theta: Fraction, start: Fraction, k: int) -> InputError:
    """The error for an orbit on which ``step`` or ``loss`` has no value."""
    return InputError(
        f"{name}: it is undefined, or overflows, at state {k} of the orbit with theta = "
        f"{text(theta)} and start = {text(start)}; leave such points out of the prior"
    )
