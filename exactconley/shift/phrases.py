"""How a reason writes numbers, polynomials and groups."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

from flint import fmpz


def number(value: Any) -> str:
    """An integer of any length: Python itself refuses to print past 4300 digits."""
    return str(fmpz(int(value)))


def polynomial(coefficients: Sequence[Any]) -> str:
    """A polynomial in x, from its coefficients, highest degree first.

    >>> polynomial([1, 0, -1, 2])
    'x^3 - x + 2'
    """
    text = ""
    for degree, c in reversed(list(enumerate(reversed(coefficients)))):
        if c:
            power = "" if degree == 0 else "x" if degree == 1 else f"x^{degree}"
            text += " - " if c < 0 else " + "
            text += power if power and abs(c) == 1 else number(abs(c)) + power
    return text.removeprefix(" + ")


def polynomials(factors: Iterable[Sequence[int]]) -> str:
    """A list of polynomials."""
    return f"[{', '.join(map(polynomial, factors))}]"


def group(orders: Sequence[int]) -> str:
    """An abelian group, from the orders of its cyclic factors.

    >>> group([2, 2, 6, 0]), group([])
    ('(Z/2)^2 + Z/6 + Z', '0')
    """
    terms = []
    for order, repeats in groupby(orders):
        power = len(list(repeats))
        cyclic = f"Z/{number(order)}" if order else "Z"
        terms.append(cyclic if power == 1 else f"({cyclic})^{power}" if order else f"Z^{power}")
    return " + ".join(terms) or "0"


def differs(invariant: str, for_a: str, for_b: str) -> str:
    """The reason for a verdict of "different"."""
    return f"{invariant}: {for_a} for A, but {for_b} for B"
