"""Comparing a traced formula with its function, which may treat numbers unlike symbols."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np

from exactconley.exact.formula.operations import Formula
from exactconley.exact.interval import Interval, quiet
from exactconley.exact.numbers import nearest_float

# The interval of each variable and parameter, or None if it may be anywhere.
Region: TypeAlias = Mapping[str, tuple[Fraction, Fraction] | None]

# More points find a smaller place of disagreement, and each costs a call.
_POINTS = 512
# The function's own roundings may move it by this many times the width of the formula's enclosure.
_SLACK = 64


@quiet
def disagreement(
    formula: Formula, function: Callable[[dict[str, float]], Any], region: Region, coarseness: float
) -> str | None:
    """In words, a point of the region at which the two plainly differ, if one is found.

    The function's roundings are ``coarseness`` times those of a double. Where it raises an error,
    or either is undefined, there is nothing to compare.
    """
    points = _points(formula, region)
    cells = {name: Interval.outward(row, row) for name, row in points.items()}
    values = formula.replay(Interval, cells)(*(cells[name] for name in formula.variables))
    found = np.full((len(formula.results), _POINTS), np.nan)
    for k in range(_POINTS):
        with suppress(Exception):
            found[:, k] = np.real(function({name: row[k] for name, row in points.items()}))
    for own, place in zip(found, formula.results, strict=True):
        lo, hi, _ = np.broadcast_arrays(values[place].lo, values[place].hi, own)
        slack = _SLACK * coarseness * (hi - lo + np.spacing(np.abs(own)))
        for k in np.flatnonzero((own < lo - slack) | (own > hi + slack)).tolist():
            where = ", ".join(f"{name} = {row[k]:.6g}" for name, row in points.items())
            return f"at {where} it gives {own[k]:.12g}, but its formula gives {lo[k]:.12g}"
    return None


def _points(formula: Formula, region: Region) -> dict[str, Any]:
    """Half the points lie anywhere, and half near the formula's constants, where its cases part."""
    random, points = np.random.default_rng(0), {}
    constants = [
        nearest_float(each.detail) for each in formula.operations if each.name == "constant"
    ]
    for name, ends in region.items():
        scales = 10 ** random.uniform(-6, 1, _POINTS) * random.choice([-1, 1], _POINTS)
        near = random.choice([0, 1, *constants], _POINTS) * random.choice([-1, 1], _POINTS) + scales
        lo, hi = map(nearest_float, ends) if ends else (-np.inf, np.inf)
        anywhere = (
            random.uniform(lo, hi, _POINTS) if ends else np.sinh(random.normal(1, 2, _POINTS))
        )
        usable = (lo <= near) & (near <= hi) & (random.random(_POINTS) < 0.5)
        points[name] = np.where(usable, near, anywhere)
    return points
