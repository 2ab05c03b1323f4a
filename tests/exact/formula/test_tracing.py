"""A user's step has its exact meaning, or is refused."""

import contextlib
import math
import random
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction as F
from itertools import product

import numpy as np
import pytest
from flint import arb

from exactconley import InputError, gibbs, prove
from exactconley.exact.enclosure import ball
from exactconley.exact.formula import enclose, read_formula
from exactconley.exact.interval import Interval
from exactconley.exact.numbers import as_fmpq as real
from exactconley.exact.reals import on_reals
from exactconley.precision import working_precision


def clamped(t, x):
    if x < 0.5:
        x = 0.5
    return t * np.exp(x)


def swallowing(t, x):
    with contextlib.suppress(Exception):
        return math.exp(x)
    return x


def looping(t, x):
    while x <= 1:
        x += t
    return x


def remembering(t, x, past=[]):  # noqa: B006
    past.append(x)
    return x + past[0]


@pytest.mark.parametrize(
    "step, value",
    [
        (lambda t, x: 0.1 * x + np.float32(0.1) * t, F(23, 100)),
        (lambda t, x: F(1, 3) * x - Decimal("0.1") / t + np.int64(2) * x, F(13, 20)),
        (lambda t, x: x / 0.3 + x**3 + t**-2 + x**0 + x**2.0, F(2367, 1000)),
        (lambda t, x: np.minimum(x, 1 - x) + np.maximum(t, 3) + abs(-x), F(18, 5)),
        (lambda t, x: np.where(x < 0.3, 1, np.where(x > 0.3, 2, 3)), 3),
        (lambda t, x: (x <= 0.3) + 2 * (x >= 0.3) + 4 * (x == 0.3) + 8 * (x != 0.3), 7),
        (lambda t, x: np.float64(0.3) <= x, 1),
        (lambda t, x: 1 % x + 1 // x, F(31, 10)),
        (lambda t, x: 10 * x % 1 + (-x) % 1 + 7 * x // t + math.floor(-x), F(7, 10)),
        (lambda t, x: np.where(x < 0.5, 0.1, x) * 3, F(3, 10)),
        (lambda t, x: np.maximum(x, 0.7) / 3 + np.minimum(x, 1) + np.clip(t, 0, 1), F(23, 15)),
        (lambda t, x: np.sqrt(x - 0.3) + (x - 0.3) ** (t - 2), 1),
        (lambda t, x: 1 / 3 * x + 0.1 * 3 + 2**-30 * t, F(2, 5) + F(1, 2**29)),
        (lambda t, x: ((x < 1) & (t < 1)) + 2 * ((x < 1) | (t < 1)) + 4 * ~(t < 1), 6),
        (
            lambda t, x: np.logical_and(x, t) + 2 * np.logical_or(x < 0, t < 0) + np.logical_not(x),
            1,
        ),
        (lambda t, x: np.array([t, x]) @ np.array([1, 10]), 5),
        (gibbs.logistic, F(21, 50)),
        (gibbs.tent, F(3, 5)),
    ],
)
def test_exact_values(step, value):
    assert on_reals(read_formula(step, "step", ("theta", "x")))(real(F(2)), real(F(3, 10))) == real(
        F(value)
    )


@pytest.mark.parametrize(
    "step, value",
    [
        (gibbs.ricker, lambda x: x * (2 - 2 * x).exp()),
        (lambda t, x: x**1.1 + 3**x + np.power(0.1, x), lambda x: x ** arb("1.1") + 3**x + 10**-x),
        (lambda t, x: np.tanh(x) + np.log1p(x), lambda x: x.tanh() + x.log1p()),
        (lambda t, x: np.sin(np.pi * x), lambda x: (arb.pi() * x).sin()),
        (lambda t, x: 2 * np.pi * x + np.e, lambda x: 2 * arb.pi() * x + arb.const_e()),
        (lambda t, x: np.e**x + 1 / (2 * np.pi), lambda x: x.exp() + 1 / (2 * arb.pi())),
        (lambda t, x: x ** (1 / 3) + np.exp(-1), lambda x: x.root(3) + 1 / arb.const_e()),
        (lambda t, x: np.cos(x) + x**1000, lambda x: x.cos()),
    ],
)
def test_transcendental_values(step, value):
    with working_precision(200):
        found = on_reals(read_formula(step, "step", ("theta", "x")))(real(F(2)), real(F(3, 10)))
        assert abs(found - value(ball(F(3, 10)))) < 1e-50


@pytest.mark.parametrize(
    "step, message",
    [
        (lambda t, x: math.exp(x), "NumPy's exp"),
        (lambda t, x: float(x), "would round"),
        (lambda t, x: round(x, 2), "would round"),
        (lambda t, x: pow(x, 2, 3), "for integers"),
        (lambda t, x: x / 2 if np.isscalar(x) else 2 * x, "what it does to symbols: at theta"),
        (lambda t, x: x * ((np.abs(x) < 5) + (np.abs(x) < 6)), "adds two comparisons"),
        (lambda t, x: np.arctan(np.array([t, x]))[0], "numpy.arctan"),
        (swallowing, "would round"),
        (lambda t, x: (1 / 3) ** x, "numpy.power"),
        (lambda t, x: 3 * max(x, 0.1), "numpy.maximum"),
        (lambda t, x: min(x, 1) / 3, "branches in Python"),
        (clamped, "branches in Python"),
        (lambda t, x: x if x < 1 and t < 1 else t, "branches in Python"),
        (lambda t, x: np.sqrt(2) * x, r"Fraction\('1.4142135623730951'\)"),
        (lambda t, x: np.minimum(x, 1 - 1e-16), "looks rounded"),
        (lambda t, x: np.float32(1 / 3) * x, "looks rounded"),
        (lambda t, x: x / 0, "divides by zero"),
        (lambda t, x: np.arctan(x), "numpy.arctan"),
        (lambda t, x: x + random.randrange(10**9), "arguments alone"),
        (remembering, "arguments alone"),
        (looping, "branches in Python"),
        (lambda t, x: sum(x**k for k in range(20_000)), "limit"),
        (lambda t, x: None, "one finite number"),
        (lambda t, x: (x, x), "gives 2 values"),
        (lambda x: x, "must take the numbers"),
    ],
)
def test_refusals(step, message):
    with pytest.raises(InputError, match=f"^step: .*{message}"):
        read_formula(step, "step", ("theta", "x"))


@pytest.mark.parametrize(
    "event",
    [
        lambda a, b: 0 < a < 2,
        lambda a, b: 0 < a <= 2 and b != 1 and a + b > 1,
        lambda a, b: a > 1 and b,
        lambda a, b: a < 1 or b > 1 or a == b,
        lambda a, b: a > 0 and (b < 1 or b > 2),
    ],
)
def test_an_event_may_join_its_tests_in_python(event):
    test = on_reals(read_formula(event, "event", "ab", event=True))
    for a, b in product(range(4), repeat=2):
        assert test(real(F(a)), real(F(b))) == int(bool(event(a, b)))


@pytest.mark.parametrize("event", [lambda a, b: 3 * max(a, 0.1) > 0.3, lambda a, b: not a < b])
def test_an_event_may_not_choose_a_number_in_python(event):
    with pytest.raises(InputError, match="branches in Python"):
        read_formula(event, "event", "ab", event=True)


W, B = np.random.default_rng(1).normal(size=(2, 2)), np.array([0.25, -1 / 7])


def layers(x, y):
    hidden = np.asarray([x, y], dtype=float) @ W.astype(np.float32)
    hidden += B
    return np.where(hidden > 0, hidden, 0.1 * hidden).dot(W)


@pytest.mark.parametrize(
    "function",
    [
        lambda x, y: np.tanh(W @ np.array([x, y]) + B),
        lambda x, y: W @ np.maximum(W @ np.array([x, y]) + B, 0),
        lambda x, y: np.minimum(np.dot(W, [x, y]), B),
        lambda x, y: np.maximum([x, y], 0) + np.maximum(x, B),
        lambda x, y: (np.clip(x, None, 0.5), np.clip(y, a_min=0, a_max=None)),
        lambda x, y: np.clip(np.array([x, y]), 0, np.inf) + np.array([y, x]).clip(max=B),
        lambda x, y: np.exp(-np.abs(x * W[0] + W[1] * y)) / np.sqrt(2),
        lambda x, y: (np.sum(np.stack([x, y]) ** 2), np.max([x, y, 0.1])),
        lambda x, y: (np.polyval([1, 0.5, 2], x), np.linalg.norm(np.array([x, y]))),
        lambda x, y: W[0].astype(np.float32) * x + 1000 - 1000,
        lambda x, y: np.hstack([np.array([x, y]).max(), np.minimum.reduce([x, y])]),
        layers,
    ],
)
def test_ordinary_numpy(function):
    formula = read_formula(function, "f", "xy", 2, parameters=())
    points = np.random.default_rng(2).uniform(-2, 2, (2, 50))
    expected = np.array([function(*point) for point in points.T]).T
    for ends, values in zip(
        enclose(formula, [*map(Interval.point, points)])[0], expected, strict=True
    ):
        assert np.allclose([ends.lo, ends.hi], values, rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    "function, box",
    [
        (lambda x: 0.6 * x * ((np.abs(x) < 5) + (np.abs(x) < 6)), (-1, 1)),
        (lambda x: x / 2 + 1e-9 * np.isscalar(x), (-1, 1)),
        (lambda x: x / 2 + np.maximum(x - 3e6, 0) * (type(x) is float), (1e6, 4e6)),
        (lambda x: x + np.maximum(1e-4 - abs(x - 0.7), 0) * np.isscalar(x), (0, 1)),
        (lambda x: x * np.nan if np.isscalar(x) else 2 * x, (-1, 1)),
        (lambda x: math.log(x - 5) if np.isscalar(x) else 2 * x, (-1, 1)),
        (lambda x: (x, x) if np.isscalar(x) else 2 * x, (-1, 1)),
    ],
)
def test_a_function_that_treats_numbers_otherwise_is_refused(function, box):
    with pytest.raises(InputError, match="what it does to symbols"):
        prove(function, [box])


def in_place(x, y):
    x += 1
    return +x, y


@pytest.mark.parametrize(
    "function, text",
    [
        (lambda x, y: np.clip([x, y], [0, -np.inf], [np.inf, 1]), "max(x, 0), min(y, 1)"),
        (lambda x, y: np.minimum(np.array([x, y], float), np.inf), "x, y"),
        (lambda x, y: np.where(np.stack([x, y]) > 0, 1, 2), "where(0<x, 1, 2), where(0<y, 1, 2)"),
        (in_place, "x + 1, y"),
    ],
)
def test_open_bounds_types_and_stacks(function, text):
    assert read_formula(function, "f", "xy", 2) == read_formula(text, "f", "xy", 2)


def test_a_bound_at_the_wrong_infinity_is_not_dropped():
    with pytest.raises(InputError, match="finite number"):
        read_formula(lambda x: np.clip(x, np.inf, None), "f", "x")


def test_other_threads_and_later_calls_see_plain_numpy():
    plain, seen = np.maximum, []

    def function(x):
        with ThreadPoolExecutor(1) as pool:
            seen.append(pool.submit(lambda: np.maximum is plain).result())
        return np.maximum(np.array([x]), 0)

    read_formula(function, "f", "x")
    assert all(seen) and np.maximum is plain and type(np) is type(math)


def test_a_module_imported_while_tracing_gets_plain_numpy(tmp_path, monkeypatch):
    (tmp_path / "imported_late.py").write_text("from numpy import maximum")
    monkeypatch.syspath_prepend(tmp_path)

    def function(x):
        value = np.maximum(np.array([x]), 0)
        __import__("imported_late")
        return value

    read_formula(function, "f", "x")
    assert __import__("imported_late").maximum is np.maximum


@pytest.mark.parametrize("error", [KeyboardInterrupt, ValueError])
def test_numpy_is_restored_after_an_error(error):
    def function(x):
        np.maximum(np.array([x]), 0)
        raise error

    with pytest.raises(error):
        read_formula(function, "f", "x")
    assert type(np) is type(math)
