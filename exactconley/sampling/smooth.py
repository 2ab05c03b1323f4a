"""Where to sample next, under a model of a smooth map.

The usual search runs as if the map were known as well as the remaining budget may make it. What it
finds is the target, and the places that tell most about the target's conditions come first.
"""

import numpy as np

from exactconley.diagnosis.diagnosis import Diagnosis
from exactconley.exact.column import Floats
from exactconley.models.guide import SmoothGuide
from exactconley.models.model import LineModel
from exactconley.search.claims import claims_within

# Past so many in one batch, more places aimed at one target would only repeat the others.
_MOST_AIMED = 24
# Aimed samples are expected to shrink the uncertainty to _SHRINK times the square of the share of
# the budget that is spent, but not below _LEAST. Less would aim at what the budget cannot prove.
_SHRINK, _LEAST = 0.3, 0.02
# One place in this many is left to the widest gaps, to find what is still unseen.
_UNAIMED = 4


def aimed_places(
    model: LineModel, guide: SmoothGuide, failure: float, count: int, budget: int
) -> list[float]:
    """Up to ``count`` new x, most urgent first, given that ``budget`` more can be afforded."""
    x = model.observations.x.floats
    scale = max(_SHRINK * (len(x) / (len(x) + budget)) ** 2, _LEAST)
    target = claims_within(model, guide.scaled(scale), failure, None, Diagnosis())
    if not target:
        return []
    free = (x.min() < guide.x) & (guide.x < x.max()) & ~np.isin(guide.x, x)
    count = min(count - count // _UNAIMED, _MOST_AIMED)
    chosen: Floats = guide.x[guide.optimal_design(target.all_conditions(), free, count)]
    return [float(place) for place in chosen]
