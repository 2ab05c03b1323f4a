"""Named parameters, and long floats that become intervals."""

from fractions import Fraction

import numpy as np
import pytest

import exactconley as ec
from exactconley.cli import main

LOGISTIC, BOX = "r*x*(1 - x)", [(0, 1)]


def test_a_value_is_a_constant_of_the_formula():
    named = ec.prove(LOGISTIC, BOX, parameters={"r": "3.2"}).to_dict()
    assert named == ec.prove("3.2*x*(1 - x)", BOX).to_dict()


def test_the_attractor_holds_the_fixed_point_of_every_value():
    result = ec.prove(LOGISTIC, BOX, parameters={"r": ("2", "2.5")})
    (lo, hi), r = result.morse_sets[0].bounds[0], (Fraction(2), Fraction(5, 2))
    assert 0 < lo <= 1 - 1 / r[0] and 1 - 1 / r[1] <= hi
    assert "for every r in [2, 2.5]" in str(result)
    document = result.to_dict()
    assert (document["version"], document["parameters"]) == (2, {"r": ["2", "2.5"]})
    ec.verify(document)
    by_keyword = ec.prove(lambda x, *, r: r * x * (1 - x), BOX, parameters={"r": (2, 2.5)})
    assert by_keyword.to_dict() == document


@pytest.mark.parametrize(
    "change",
    [
        {"parameters": {"r": ["2", "2.7"]}},
        {"parameters": {"r": ["1.8", "2.5"]}},
        {"parameters": {"r": ["2.5", "2"]}},
        {"parameters": {"r": ["2", "2.5"], "x": ["0", "1"]}},
        {"parameters": {}},
        {"version": 1},
    ],
)
def test_the_checker_rejects_other_parameters(change):
    document = ec.prove(LOGISTIC, BOX, parameters={"r": ("2", "2.5")}).to_dict()
    with pytest.raises((ec.VerificationError, ec.InputError)):
        ec.verify(document | change)


@pytest.mark.parametrize("name", ["e", "v1", "z", "K_2", "number", "neg"])
def test_names_that_mean_something_inside(name):
    long = "(x + 0.123456789*x**2 + 0.123456789*x**3 + 0.1*x**4)"
    formula = f"{name}*tanh({long})/(1 + {long}**2)"
    document = ec.prove(formula, [(-1, 1)], cells=16, parameters={name: (0.4, 0.5)}).to_dict()
    assert list(document["parameters"]) == [name]
    ec.verify(document)


def test_a_long_float_becomes_an_interval_around_what_was_meant():
    document = ec.prove(lambda x: x / np.sqrt(2), [(-1, 1)], cells=16).to_dict()
    ((lo, hi),) = (map(Fraction, ends) for ends in document["parameters"].values())
    assert lo**2 < 2 < hi**2 and hi - lo < 1e-14
    ec.verify(document)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"x": 1}, "cannot be a name"),
        ({"sin": 1}, "cannot be a name"),
        ({"r": (2, 1)}, "lower end first"),
        ({"r": (1, 2, 3)}, "a value or a pair"),
        ({"r": "log(0)"}, "not a finite number"),
        ({"r": "x"}, "not a finite number"),
        ([("r", 1)], "is not like"),
        ({"R": 1}, "'r' is unknown; use x, R"),
    ],
)
def test_bad_parameters(parameters, message):
    with pytest.raises(ec.InputError, match=message):
        ec.prove(LOGISTIC, BOX, parameters=parameters)


def test_continuity_is_needed_for_every_value():
    with pytest.raises(ec.InputError, match="may divide by zero"):
        ec.prove("x/r", BOX, parameters={"r": (-1, 2)})


def test_the_command_takes_parameters_and_pi(capsys):
    command = ["prove", "a*sin(x) + b", "--box", "0:pi", "--parameter", "a=2:2.01"]
    assert main([*command, "--parameter", "b=0"]) == 0
    said = " ".join(capsys.readouterr().out.split())
    assert "for every a in [2, 2.01]" in said and "[0, 3.1415926535898]" in said
