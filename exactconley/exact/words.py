"""How integers, polynomials and long lists are written."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from flint import fmpz

T = TypeVar("T")


def integer_text(value: Any) -> str:
    """An integer of any length: Python itself refuses to print past 4300 digits."""
    return str(fmpz(int(value)))


def polynomial_text(coefficients: Sequence[Any]) -> str:
    """A polynomial in x, from its coefficients, highest degree first.

    >>> polynomial_text([1, 0, -1, 2])
    'x^3 - x + 2'
    """
    text = ""
    for degree, c in reversed(list(enumerate(reversed(coefficients)))):
        if c:
            power = "" if degree == 0 else "x" if degree == 1 else f"x^{degree}"
            text += " - " if c < 0 else " + "
            text += power if power and abs(c) == 1 else integer_text(abs(c)) + power
    return text.removeprefix(" + ")


def abridged(
    items: Sequence[T], most: int, spell: Callable[[T], str] = str, between: str = ", "
) -> str:
    """The first items, and the number of the others. Only those shown are spelled.

    >>> abridged(range(5), 2), abridged(range(5), 2, between=" + ")
    ('0, 1 and 3 more', '0 + 1 + 3 more')
    """
    text = between.join(map(spell, items[:most]))
    if len(items) <= most:
        return text
    return f"{text}{' and ' if between == ', ' else between}{len(items) - most:,} more"


def counted(count: float, noun: str) -> str:
    """A number and its noun.

    >>> counted(1, "gap"), counted(1200, "pair")
    ('1 gap', '1,200 pairs')
    """
    return f"{count:,.10g} {noun}{'s' * int(count != 1)}"
