"""Other certificates for the same samples: with smaller blocks, or at lower confidence."""

import math
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import numpy as np

from exactconley.certificates.searching import R, searched
from exactconley.dynamics.space import Space
from exactconley.errors import InputError
from exactconley.exact.numbers import nearest_float, rational
from exactconley.models.choice import model_for
from exactconley.models.guide import SmoothGuide, budget_for, least_padding
from exactconley.models.model import LineModel
from exactconley.models.result import LineResult
from exactconley.search.tightening import smaller_blocks


def tightened(result: R) -> R:
    """The smallest blocks found that have the same indices and keep the confidence."""
    if not (result.reached and result.tiles):
        return result
    for guide in result.model.cautious_guides():
        budget = budget_for(result.confidence)
        if isinstance(guide, SmoothGuide):
            # A third, since small blocks are the first to suffer where the model is a little off.
            budget = (float(1 - result.confidence) - guide.cost(result.claims.conditions)) / 3
            guide = guide.with_room_for_corners()
        if budget <= 0:
            break
        lattice = smaller_blocks(result.lattice, guide, budget)
        if lattice is result.lattice:
            break
        tight = result.claiming(replace(result.claims, lattice=lattice), result.confidence)
        if tight.reached:
            return replace(tight, searched=False)
    return result


def trade_off(result: R, confidence: Fraction) -> list[R]:
    """Richer claims that hold with at least this lower confidence, the most probable first."""
    richer = []
    while confidence < result.confidence:
        best = searched(replace(result, confidence=confidence))
        if not best.reached or best.claims.richness <= result.claims.richness:
            break
        richer.append(best)
        # The next must be likelier by a tenth of the cost, which bounds the list's length.
        confidence = rational(math.exp(-0.9 * budget_for(Fraction(best.probability.lower))))
        if confidence <= best.confidence:
            break
    return list({each.claims.richness: each for each in richer}.values())[::-1]


def closest(result: R) -> R | None:
    """The first claims that are richer than these, as the confidence is lowered."""
    for level in (Fraction(9, 10), Fraction(4, 5), Fraction(1, 2), Fraction(1, 10)):
        if level < result.confidence:
            with suppress(InputError):  # No block exists.
                best = searched(replace(result, confidence=level))
                if best.reached and best.claims.richness > result.claims.richness:
                    return best
    return None


def richer_space(result: LineResult) -> Space | None:
    """A space that ends about where the samples do, if it would show another attractor."""
    model, guide = result.model, result.model.guide()
    padding = least_padding(budget_for(result.confidence))

    def attracts(end: Fraction | None, side: int) -> bool:
        """Whether an end may map to itself, and a place just inside it may move towards it."""
        if end is None:
            return False
        places = nearest_float(end) - side * np.array([0, np.ptp(guide.x[[0, -1]]) / 100])
        edges = guide.x.searchsorted(places).clip(1, len(guide.x) - 1) - 1
        low, high = guide.padded(edges, padding)
        inside = low[1] < places[1] if side < 0 else high[1] > places[1]
        return bool(low[0] <= places[0] <= high[0] and inside)

    (least, most), declared = _natural_ends(model), model.space
    lo = least if declared.lo is None and attracts(least, -1) else declared.lo
    hi = most if declared.hi is None and attracts(most, 1) else declared.hi
    if (space := Space(lo, hi)) == model.space:
        return None
    with suppress(InputError):  # The samples leave that space.
        x, y = result.samples.x, result.samples.y
        within = model_for(x, y, result.sigma2, None, (lo, hi))
        other = searched(replace(result, model=within))
        known = sum(each.kind == "attractor" for each in result.findings) if result.reached else 0
        # That the whole of a space attracts is no news.
        found = [f for f in other.findings if f.kind == "attractor" and f.intervals != [(lo, hi)]]
        if other.reached and len(found) > known:
            return space
    return None


def _natural_ends(model: LineModel) -> tuple[Fraction | None, Fraction | None]:
    """Where a space would plausibly end: with exact samples, or at round numbers near a fit's."""
    if model.interpolates:
        return model.centre.interval((0, model.centre.edges))
    x = model.observations.x
    least, most = x[int(x.floats.argmin())], x[int(x.floats.argmax())]
    near, unit = (most - least) / 20, Fraction(10) ** round(math.log10(most - least))
    lo, hi = math.floor(least / unit) * unit, math.ceil(most / unit) * unit
    return lo if least - lo <= near else None, hi if hi - most <= near else None
