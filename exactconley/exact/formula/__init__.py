"""A user's formula, from text or from a Python function, in a form that any arithmetic can run."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import zip_longest
from typing import Any, TypeAlias

from exactconley.errors import InputError, shown
from exactconley.exact.formula.images import enclose, obstacle
from exactconley.exact.formula.operations import Formula, Parameter
from exactconley.exact.formula.parameters import outer_ends, read_parameters
from exactconley.exact.formula.parsing import parse
from exactconley.exact.formula.tracing import trace
from exactconley.exact.formula.writing import canonical_text

__all__ = [
    "Formula",
    "Parameter",
    "Source",
    "canonical_text",
    "enclose",
    "obstacle",
    "outer_ends",
    "read_formula",
    "read_parameters",
]

Source: TypeAlias = str | Callable[..., Any]


def read_formula(
    source: Source,
    name: str,
    variables: Sequence[str],
    outputs: int = 1,
    *,
    event: bool = False,
    box: Sequence[tuple[Fraction, Fraction]] = (),
    parameters: Sequence[Parameter] | None = None,
) -> Formula:
    """The formula for text in ``variables``, or for a function that takes them in that order.

    An ``event`` holds where its value is not zero. As a function, it may use ``and`` or ``or``.
    A function is compared with its formula in the ``box``, or without one at numbers of all sizes.
    A caller that gives ``parameters``, even none, works with intervals. A function takes them by
    keyword, and each long float in it becomes one more, with a tiny interval around that float.

    >>> henon = read_formula("1-1.4*x^2+y, .3*x", "f", ("x", "y"), 2)
    >>> canonical_text(henon)
    '1 - 1.4*x**2 + y, 0.3*x'
    >>> henon == read_formula(lambda a, b: (1 - 1.4 * a**2 + b, 0.3 * a), "f", ("x", "y"), 2)
    True
    """
    if isinstance(source, str):
        formula = parse(source, name, variables, parameters or ())
    elif callable(source):
        formula = trace(source, name, dict(zip_longest(variables, box)), parameters, event=event)
    else:
        raise InputError(f"{name}: {shown(source)} is neither the text of a formula nor a function")
    if (found := len(formula.results)) != outputs:
        wanted = "one" if outputs == 1 else f"{outputs}, separated by commas"
        raise InputError(
            f"{name}: it gives {found} {'value' if found == 1 else 'values'} from "
            f"{', '.join(variables)}; it must give {wanted}"
        )
    return formula
