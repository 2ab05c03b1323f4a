"""`forced`: from samples to what they force, or to the reason why that is not stated."""

from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from exactconley.diagnosis.diagnosis import Diagnosis
from exactconley.diagnosis.series import diagnose_pairs
from exactconley.dynamics.line.forcing.result import Forced
from exactconley.dynamics.line.forcing.screen import Screen
from exactconley.dynamics.line.samples import Samples
from exactconley.errors import InputError, shown
from exactconley.exact.column import Column, Indices
from exactconley.exact.numbers import Number, rational, text

# With fewer different x's than this, `certify` has too little to fit its spline to.
_ENOUGH_TO_FIT = 8


def forced(
    x: Any,
    y: Any,
    *,
    error: Number | None = None,
    place: Callable[[int], str] = "sample {}".format,
) -> Forced:
    """Prove fixed points, periods and entropy for every continuous map through the samples.

    ``error`` bounds the measurement error in each x and each y; without it there is none. Samples
    are refused if they could be noise, or scatter more than that, unless ``error=0`` declares them
    exact. What rests on a jump is withheld, and so is chaos that a series does not show.
    ``place`` names a row in a message.

    >>> print(forced([0, 1, 2], [1, 2, 0], error=0))
    Every continuous map through the samples has
      fixed points:   in [1, 2]
      least periods:  all
      entropy:        at least 0.481211
    """
    bound = None if error is None else rational(error, "error")
    if bound is not None and bound < 0:
        raise InputError(f"error: {shown(error)} is negative; it bounds the size of the errors")
    xs, ys = Column.of(x, "x"), Column.of(y, "y")
    if not len(xs) == len(ys) >= 2:
        raise InputError(
            f"x has {len(xs)} values and y has {len(ys)}; give two or more x's and one y for each"
        )
    order = _order(xs, ys)
    screen = Screen(xs, ys) if order is None else Screen(xs.take(order), ys.take(order))
    if len(screen.repeats) == len(xs) - 1:
        raise InputError(f"every x is {text(xs[0])}; give at least two samples with different x")

    if order is not None and not bound and len(screen.conflicts):
        first, second = sorted(order[screen.conflicts[0] - 1 :][:2].tolist())
        cause = (
            f"{place(second)}: x = {text(xs[second])} has y = {text(ys[second])}, but "
            f"{place(first)} gives it y = {text(ys[first])}, and a map has one y for each x"
        )
    elif result := screen.proved(bound) if bound == 0 else screen.unless_noisy(bound):
        return _as_shown(result, diagnose_pairs(xs, ys))
    elif bound:
        cause = (
            f"the samples look like noise beyond a measurement error of {text(bound)}: they "
            "scatter more than that, or are too few to tell, and noise would pass for chaos"
        )
    else:
        cause = (
            "the samples look like noise, or are too few to tell from it, and noise would pass "
            "for chaos"
        )
    raise InputError(f"{cause}. {_ways_on(screen, bound)}")


def forced_unless_noisy(samples: Samples) -> Forced | None:
    """`forced` without an error bound, or None where that is refused."""
    return Screen(samples.x, samples.y).unless_noisy(None)


def _as_shown(result: Forced, diagnosis: Diagnosis) -> Forced:
    """Less chaos, and the periods that come with it, if a series does not show it."""
    # Exact samples hold no noise to pass for chaos, so they get the benefit of the doubt.
    is_shown = not diagnosis.contradicts_chaos if result.error == 0 else diagnosis.allows_chaos
    if not result.entropy or is_shown:
        return result
    proof = replace(result.witnesses, loop=(), runs=(), covers=(), vector=())
    note = (
        f"{diagnosis.sentence}\nChaos and longer periods are withheld: the series does not take "
        "such orbits. To ask about the map alone, sort the pairs by x."
    )
    return replace(result, entropy=Decimal(0), witnesses=proof, withheld=note)


def _order(x: Column, y: Column) -> Indices | None:
    """The order of the rows by x and then by y, or None if x increases already."""
    if np.all(x.floats[:-1] < x.floats[1:]):
        return None
    order = x.argsort()
    if np.all(x.floats[order[:-1]] < x.floats[order[1:]]):
        return order
    order = np.argsort(y.floats)
    return order[x.take(order).argsort()]


def _ways_on(screen: Screen, bound: Fraction | None) -> str:
    least = text(screen.fitting_error(bound or Fraction(0)))
    ways = [f"The least bound on the measurement error that fits is about error={least}."]
    if len(screen.x) - len(screen.repeats) >= _ENOUGH_TO_FIT:
        ways.insert(0, "For noisy measurements, use `certify` without sigma2.")
    if not len(screen.conflicts):
        ways.append("If the samples are exact, declare that with error=0")
    return " ".join(ways).removesuffix(".")
