"""The two engines, and the libraries' traps that they are built around."""

import random
from decimal import Decimal
from fractions import Fraction

import pytest
from flint import arb, ctx, fmpq
from mpmath.ctx_iv import MPIntervalContext

from exactconley.exact.arithmetic import Arb, Mpmath, enclose_probabilities
from exactconley.precision import working_precision


@pytest.mark.parametrize("argument", [fmpq(-1690), fmpq(1, 2**22)])
def test_the_widening_mends_the_misses_of_mpmaths_own_exp(argument):
    # With its guard bits this engine works at 53 bits, where mpmath.iv.exp misses these two.
    engine = Mpmath(29)
    assert engine._iv.prec == 53
    with working_precision(300):
        assert engine.ball(engine.exp(engine.number(argument))).contains(arb(argument).exp())


def test_mpmaths_own_exp_does_miss():
    plain = MPIntervalContext()
    with working_precision(300):
        assert not Mpmath(53).ball(plain.exp(-1690)).overlaps(arb(-1690).exp())


@pytest.mark.parametrize("name", ["exp", "sin", "sqrt"])
def test_mpmath_holds_arbs_sharper_value(name):
    draw, engine = random.Random(1), Mpmath(53)
    with working_precision(400):
        assert engine.ball(engine.pi()).contains(arb.pi())
        for _ in range(200):
            value = fmpq(draw.randrange(1, 2**40), 2 ** draw.randrange(20, 90))
            result = engine.ball(getattr(engine, name)(engine.number(value)))
            assert result.contains(getattr(arb(value), name)())
            assert result.rel_accuracy_bits() > 40


@pytest.mark.parametrize("engine", [Arb(53), Mpmath(53)], ids=["arb", "mpmath"])
def test_within_holds_both_signs(engine):
    with working_precision(53):
        both = engine.ball(engine.within(engine.number(fmpq(1, 4))))
    assert both.contains(0.25) and both.contains(-0.25) and not both.contains(0.26)


@pytest.mark.parametrize("engine", ["auto", "mpmath", "arb"])
def test_precision_rises_until_cancellation_is_overcome(engine):
    tiny = fmpq(1, 10**300)
    (result,) = enclose_probabilities(lambda a: [a.exp(a.number(tiny)) - 1], 20, engine)
    assert Fraction(1, 10**300) + Fraction(1, 2 * 10**600) in result and result.has_digits(20)


def test_each_option_runs_its_engines():
    for engine, expected in (("auto", [Mpmath, Arb]), ("mpmath", [Mpmath]), ("arb", [Arb])):
        ran = []
        enclose_probabilities(lambda a, ran=ran: ran.append(type(a)) or [], 5, engine)
        assert ran == expected


def test_the_default_is_the_hull_and_disagreement_is_an_error():
    def apart(shift):
        def evaluate(a):
            middle = fmpq(1, 2) + (shift if isinstance(a, Arb) else 0)
            return [a.number(middle) + a.within(a.number(fmpq(1, 1000)))]

        return enclose_probabilities(evaluate, 1, "auto")[0]

    assert Decimal("0.499") in apart(fmpq(15, 10000)) and Decimal("0.5025") in apart(
        fmpq(15, 10000)
    )
    with pytest.raises(ArithmeticError, match="but Arb gives"):
        apart(fmpq(3, 1000))


def test_precision_is_restored_after_an_error():
    before = ctx.prec
    with pytest.raises(ZeroDivisionError), working_precision(before + 100):
        _ = 1 / 0
    assert ctx.prec == before


@pytest.mark.parametrize("argument", [-(2**64) - 1, -(2**64) + 1, -(2**63), -(2**70)])
def test_mpmath_holds_an_exp_that_all_but_vanishes(argument):
    engine = Mpmath(100)
    with working_precision(400):
        assert engine.ball(engine.exp(engine.number(fmpq(argument)))).contains(arb(argument).exp())
