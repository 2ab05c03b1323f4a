"""The probability that several conditions on the spline all hold."""

from flint import arb

from exactconley import limits
from exactconley.dynamics.line.claims import Condition
from exactconley.exact.enclosure import Enclosure
from exactconley.models.model import Chances
from exactconley.models.spline.chain import Failure, failures
from exactconley.models.spline.posterior import BITS, SplinePosterior
from exactconley.precision import working_precision
from exactconley.progress import track

# The enclosure's width is the method's, so more digits would show nothing.
_DIGITS = 4
# Room at both ends, so that a checker's own rounding cannot leave them undecided.
_SLACK = 2.0**-24
# Cells are added, at a cost in time, until the inner points are within this factor of the values.
_CELLS, _TIGHT = (16, 64, 256), 1.03


def spline_chances(posterior: SplinePosterior, conditions: list[Condition]) -> Chances:
    """The failure is at least one barrier's chance, and at most the sum of all their chances."""
    with working_precision(BITS):
        for cells in _CELLS:
            each = [
                failure
                for condition in track(conditions, "probability")
                for failure in failures(posterior, condition, cells)
            ]
            if _fine_enough(each) or 4 * cells * len(conditions) > limits.SPLINE_CELLS:
                break
        least = max([arb(0), *(failure.lower.lower() for failure in each)]) * (1 - _SLACK)
        most = sum((failure.upper for failure in each), arb(0)) * (1 + _SLACK)
        most = most.upper() if most < 1 else arb(1)
        probability, failure = _between(1 - most, 1 - least), _between(least, most)
    return Chances(probability, failure, {"cells": cells})


def _fine_enough(each: list[Failure]) -> bool:
    """Whether the inner Bernstein points add little to the bound. Either answer is safe."""
    values = sum(float(failure.lower.upper()) for failure in each)
    points = sum(float(failure.worst_point.upper()) for failure in each)
    return points <= _TIGHT * values + 1e-9


def _between(low: arb, high: arb) -> Enclosure:
    """From below one ball to above another. Their union would blur an end that is tiny."""
    ends = Enclosure.of_ball(low, _DIGITS).lower, Enclosure.of_ball(high, _DIGITS).upper
    return Enclosure(*ends).as_probability()
