"""A formula's named parameters, and ends of intervals that are written as formulas, like 2*pi."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from decimal import ROUND_CEILING, ROUND_FLOOR
from fractions import Fraction
from typing import Any

from exactconley.errors import InputError, shown
from exactconley.exact.arguments import listed
from exactconley.exact.formula.images import obstacle
from exactconley.exact.formula.operations import Parameter
from exactconley.exact.formula.parsing import is_free_name, parse
from exactconley.exact.interval import Interval, quiet
from exactconley.exact.numbers import decimal_context, rational

_DIGITS = 15  # Of an end that is not rational.


def read_parameters(given: Any, variables: Sequence[str]) -> list[Parameter]:
    """The parameters that a mapping from names to values, or to pairs (lo, hi), describes.

    >>> [str(each) for each in read_parameters({"r": "7/2", "k": (1, 1.1)}, "x")]
    ['r = 3.5', 'k in [1, 1.1]']
    """
    if not isinstance(given, Mapping | None):
        raise InputError(f"parameters: {shown(given)} is not like {{'r': 3.5, 'k': (1, 1.1)}}")
    parameters = []
    for name, value in (given or {}).items():
        if not isinstance(name, str) or not is_free_name(name) or name in variables:
            raise InputError(
                f"parameters: {shown(name)} cannot be a name; use ASCII letters, digits and _, and "
                "not the name of a variable, a function or pi"
            )
        place = f"parameter {name}"
        single = isinstance(value, str) or not hasattr(value, "__len__")
        ends = [value, value] if single else listed(value, place, "a value or a pair (lo, hi)")
        if len(ends) != 2:
            raise InputError(f"{place}: {shown(value)} is not a value or a pair (lo, hi)")
        lo, hi = outer_ends(ends[0], ends[1], place)
        if lo > hi:
            raise InputError(f"{place}: {shown(value)} is empty; put the lower end first")
        parameters.append(Parameter(name, lo, hi))
    return parameters


def outer_ends(lo: Any, hi: Any, name: str) -> tuple[Fraction, Fraction]:
    """An interval's ends. One that is written like ``2*pi`` is moved outward to a decimal.

    >>> [float(end) for end in outer_ends("-1/4", "pi", "box")]
    [-0.25, 3.1415926535898]
    """
    return _around(lo, name)[0], _around(hi, name)[1]


def _around(value: Any, name: str) -> tuple[Fraction, Fraction]:
    try:
        return (exact := rational(value, name)), exact
    except InputError:
        with suppress(InputError):  # What is no constant formula either is refused as a number.
            formula = parse(str(value), name, ())
            if len(formula.results) == 1 and obstacle(formula, ()) is None:
                if (last := formula.operations[-1]).name == "constant":
                    return last.detail, last.detail
                ends = quiet(formula.bind(Interval))()
                lo = decimal_context(_DIGITS, ROUND_FLOOR).create_decimal(float(ends.lo))
                hi = decimal_context(_DIGITS, ROUND_CEILING).create_decimal(float(ends.hi))
                return rational(lo), rational(hi)
        raise
