"""Where to sample next, under a model of a smooth map.

The usual search runs as if the map were known as well as the remaining budget may make it. What it
finds is the target, and the places that tell most about the target's conditions come first.
"""

import numpy as np

from exactconley.exact.column import Floats
from exactconley.models.guide import SmoothGuide
from exactconley.models.model import LineModel
from exactconley.search.claims import claims_within

# Past so many in one batch, more places aimed at one target would only repeat the others.
_MOST_AIMED = 24


def aimed_places(
    model: LineModel, guide: SmoothGuide, failure: float, count: int, budget: int
) -> list[float]:
    """Up to ``count`` new x, most urgent first, given that ``budget`` more can be afforded."""
    x = model.observations.x.floats
    hope = max(0.3 * (len(x) / (len(x) + budget)) ** 2, 0.02)
    target = claims_within(model, guide.scaled(hope), failure)
    if not target:
        return []
    free = (x.min() < guide.x) & (guide.x < x.max()) & ~np.isin(guide.x, x)
    # A quarter of a batch is left to the widest gaps, to find what is still unseen.
    count = min(count - count // 4, _MOST_AIMED)
    chosen: Floats = guide.x[guide.most_telling(target.all_conditions(), free, count)]
    return [float(place) for place in chosen]
