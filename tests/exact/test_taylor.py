"""Taylor models hold the values that Arb gives, and their integrals those of quadrature."""

import math
from fractions import Fraction as F
from itertools import product

import numpy as np
import pytest
from flint import arb

from exactconley.exact.interval import Interval
from exactconley.exact.taylor import Taylor
from exactconley.gibbs.tilted import Tilted
from exactconley.precision import working_precision

COUNT = 100
MONOMIALS = ("s", "t", "ss", "st", "tt", "sss", "sst", "stt", "ttt", "w")
SMOOTH = ("exp", "log", "sqrt", "tanh", "sin", "cos")
# Each operation on models, and on balls.
OPERATIONS = {
    **{f: (lambda a, b, f=f: getattr(a, f)(),) * 2 for f in (*SMOOTH, "floor")},
    "add": (Taylor.add, lambda a, b: a + b),
    "subtract": (Taylor.subtract, lambda a, b: a - b),
    "multiply": (Taylor.multiply, lambda a, b: a * b),
    "divide": (Taylor.divide, lambda a, b: a / b),
    "reciprocal": (lambda a, b: a.reciprocal(), lambda a, b: 1 / a),
    "square": (lambda a, b: a.square(), lambda a, b: a * a),
    "power": (lambda a, b: a.power(3), lambda a, b: a * a * a),
    "real power": (Taylor.real_power, lambda a, b: (a.log() * b).exp()),
    "absolute": (lambda a, b: a.absolute(), lambda a, b: abs(a)),
    "minimum": (Taylor.minimum, arb.min),
    "maximum": (Taylor.maximum, arb.max),
    "jump": (lambda a, b: a.if_less(b, a + b, a), lambda a, b: a + b if a < b else a),
    "equal": (lambda a, b: a.if_equal(b, a + b, a), lambda a, b: a + b if a == b else a),
    "without w": (lambda a, b: a.without_w(), lambda a, b: a),
}


@pytest.fixture(autouse=True)
def setting():
    with working_precision(300), np.errstate(all="ignore"):
        yield


def parts(seed, names=MONOMIALS, count=COUNT):
    """Most coefficients are zero, so that each term of a bound matters somewhere."""
    rng = np.random.default_rng(seed)
    centre = rng.choice([0, 1, 1, 1, 30], count) * rng.normal(0.5, 1, count)
    size = rng.choice([1e-9, 0.01, 0.2, 0.2, 1], count)
    draws = size * rng.normal(size=(11, count)) * (rng.random((11, count)) < 0.17)
    return centre, dict(zip(names, draws, strict=False)), np.abs(draws[-1])


def at(centre, terms, i, place):
    value = arb(centre[i])
    for name, c in terms.items():
        value += c[i] and arb(c[i]) * math.prod(place[letter] for letter in name)
    return value


def check(operation, function, first, second):
    found = operation(Taylor(*first), Taylor(*second))
    assert np.isfinite(found.radius).mean() > 0.3
    ends, rng = found.range(), np.random.default_rng(0)
    for i in np.flatnonzero(np.isfinite(found.radius)):
        for s, t, w, *misses in rng.choice([-1.0, -1.0, 0.0, 0.5, 1.0, 1.0], (6, 5)):
            place = {"s": s, "t": t, "w": w}
            a, b = (
                at(centre, terms, i, place) + arb(error[i]) * miss
                for (centre, terms, error), miss in zip((first, second), misses, strict=True)
            )
            value = function(a, b)
            assert value.is_finite() and not value < ends.lo[i] and not value > ends.hi[i]
            assert not abs(value - at(found.centre, found.terms, i, place)) > found.error[i]


@pytest.mark.parametrize("name", OPERATIONS)
def test_models_hold_the_value(name):
    check(*OPERATIONS[name], parts(1), parts(2))


@pytest.mark.parametrize("name", ["add", "subtract", "multiply"])
def test_an_operand_without_terms(name):
    check(*OPERATIONS[name], parts(3), parts(4, ()))
    check(*OPERATIONS[name], parts(5, ()), parts(6))


def test_rounding_is_counted_where_products_cancel():
    centre, s, t = np.random.default_rng(0).random((3, COUNT))
    zero = np.zeros(COUNT)
    for a, b in (
        ((centre, {"s": s * 1e-9}, zero), (centre * 3, {"s": s * -3e-9}, zero)),
        ((zero, {"s": s, "t": t}, zero), (zero, {"s": s * 3, "t": t * -3}, zero)),
    ):
        check(*OPERATIONS["multiply"], a, b)


@pytest.mark.parametrize("name", [*SMOOTH, "reciprocal"])
def test_the_error_of_a_smooth_function_is_of_third_order(name):
    assert getattr(Taylor(1.5, {"s": 1e-3}, 0.0), name)().error < 1e-8


def test_every_model_keeps_its_reserve():
    centre, terms, error = parts(9)
    model = Taylor(centre, terms, error)
    for i in range(COUNT):
        sizes = {name: abs(F(c[i])) for name, c in terms.items()}
        size = abs(F(centre[i])) + sum(sizes.values()) + F(error[i])
        least = F(error[i]) + size / 2**48
        assert F(model.error[i]) >= least
        assert F(model.higher[i]) >= least + sum(sizes[name] for name in MONOMIALS[5:])


def test_a_kink_and_a_tie():
    for centre in (-2.0, 2.0):
        assert Taylor(centre, {"s": 1.0}, 0.0).absolute().error < 1e-12
    assert Taylor(0.5, {"s": 1.0}, 0.0).absolute().error < 0.376
    one, two = Taylor.constant(F(1)), Taylor.constant(F(2))
    assert one.if_equal(one, two, one).range().hi >= 2


def test_the_error_survives_as_a_symbol():
    model = Taylor(1.0, {"w": -2.0}, 1.0).renewed()
    assert model["w"] >= 3 and model.error < 1e-12


def test_borderline_values():
    one = Taylor.constant(F(1))
    assert Taylor.constant(F(1, 10**200)).square().range().hi > 0
    assert np.isnan(Taylor.constant(F(-1)).log().if_less(one, one, one).radius)
    assert abs(arb.pi() - Taylor.pi().centre) < Taylor.pi().radius < 1e-12
    through = Taylor.of(Interval(1.0, 4.0), "t")
    assert (through.centre, through["t"]) == (2.5, 1.5)
    assert Taylor.of(Interval(1.0, 4.0)).error >= 1.5


def test_integrals_against_quadrature():
    count, rng = 600, np.random.default_rng(0)
    (f0, f, f_error), (g0, g, g_error) = parts(7, count=count), parts(8, count=count)
    f["s"], f["t"] = rng.choice([0, 0.02, 0.3, 1, 2, 15], (2, count)) * rng.normal(size=(2, count))
    taper = rng.choice([0, 0, 0.5, -0.9], count)
    tilted = Tilted(Taylor(f0, f, f_error), Interval.point(taper))
    mass, mean = tilted.log_mass, tilted.mean(Taylor(g0, g, g_error))
    assert np.quantile(mass.hi - mass.lo, 0.1) < 1e-4

    nodes, weights = np.polynomial.legendre.leggauss(32)
    s, t = (grid.reshape(-1, 1) for grid in np.meshgrid(nodes, nodes))
    density = np.outer(weights, weights).reshape(-1, 1) * (1 + taper * s) / 4
    f_part, g_part = (
        sum(c * s ** m.count("s") * t ** m.count("t") for m, c in terms.items() if m != "w")
        for terms in (f, g)
    )
    # The errors may be constant, or follow g so as to move its mean the most.
    for shape, sign in product((1, np.sign(g_part)), (1, -1)):
        weight = density * np.exp(f_part + sign * shape * (f_error + np.abs(f["w"])))
        log = f0 + np.log(weight.sum(axis=0))
        value = g0 + (weight * g_part).sum(axis=0) / weight.sum(axis=0)
        value += sign * (g_error + np.abs(g["w"]))
        assert np.all((mass.lo - 1e-11 < log) & (log < mass.hi + 1e-11))
        assert np.all((mean.lo - 1e-11 < value) & (value < mean.hi + 1e-11))
