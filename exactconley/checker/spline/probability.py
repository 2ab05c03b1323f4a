"""That the stated enclosures hold the probability that every condition holds."""

from typing import Any

from flint import arb

from exactconley import limits
from exactconley.checker.enclosures import Known, Stated, prove_inside, prove_reached
from exactconley.checker.reading import expect, integer
from exactconley.checker.spline import chain
from exactconley.checker.spline.conditions import Conditions
from exactconley.checker.spline.posterior import Cubic, Spline
from exactconley.errors import UndecidedError
from exactconley.precision import working_precision
from exactconley.progress import track

# On nearly exact data H is very ill-conditioned, and elimination widens the balls at every row.
_PRECISIONS = [512 << doublings for doublings in range(8)]
# The cells need fewer bits than the elimination, and are many. They share so many bits among
# them, so that a short certificate cannot ask for minutes, but each may have at least so many.
_ALL_BITS, _FEW_BITS = 2**23, 2048


def prove_probability(
    model: Spline, conditions: Conditions, document: dict[str, Any]
) -> list[Cubic]:
    """Prove ``probability``, ``failure`` and ``reached``. Returns the posterior, if needed."""
    probability, failure = (Stated.of(document[key], key) for key in ("probability", "failure"))
    cells = integer(document["cells"], "cells")
    expect(
        1 <= cells <= limits.CONDITION_CELLS, "cells", f"must be from 1 to {limits.CONDITION_CELLS}"
    )
    in_all = cells * len(conditions.on_intervals)
    expect(
        in_all <= limits.SPLINE_CELLS,
        "cells",
        f"past the limit of {limits.SPLINE_CELLS:,} in all conditions",
    )
    least, most, cubics = failure_bounds(model, conditions, cells)
    prove_inside([probability, failure], lambda _: [Known(1 - most, 1 - least), Known(least, most)])
    prove_reached(document, probability, failure)
    return cubics


def failure_bounds(
    model: Spline, conditions: Conditions, cells: int
) -> tuple[arb, arb, list[Cubic]]:
    """Exact bounds on the failure: it is at least any one condition's, and at most their sum."""
    binding = [condition for condition in conditions.all() if condition.bounds.ends]
    if not binding:
        return arb(0), arb(0), []
    most_bits = max(_ALL_BITS // (cells * len(binding)), _FEW_BITS)
    for precision in _PRECISIONS:
        with working_precision(precision):
            cubics = model.posterior()
        with working_precision(min(precision, most_bits)):
            cubics = [Cubic(centre * 1, scale * 1) for centre, scale in cubics]  # Rounded.
            least, most = arb(0), arb(0)
            try:
                for condition in track(binding, "probability"):
                    low, high = chain.failure(model, cubics, condition, cells)
                    least, most = least.max(low), most + high
            except chain.ImpreciseError:
                continue
            return least.lower(), most.upper().min(1), cubics
    raise UndecidedError(f"model: its posterior is too ill-conditioned for {precision:,} bits")
