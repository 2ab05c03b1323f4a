"""Comparing a traced formula with its function, which may treat numbers unlike symbols."""

from collections.abc import Callable, Mapping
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

    The function's roundings are ``coarseness`` times those of a double. It may overflow or be
    undefined at some points, but not at all those where the formula is finite.
    """
    points = _points(formula, region)
    cells = {name: Interval.outward(row, row) for name, row in points.items()}
    values = formula.replay(Interval, cells)(*(cells[name] for name in formula.variables))
    ends = [(values[place].lo, values[place].hi) for place in formula.results]
    lo, hi = (
        np.array([np.broadcast_to(end, _POINTS) for end in side]).T
        for side in zip(*ends, strict=True)
    )
    found, failures = np.full(lo.shape, np.nan), {}
    for k in range(_POINTS):
        try:
            value = function({name: row[k] for name, row in points.items()})
            found[k] = np.reshape(np.real(value), len(ends))
        except Exception as error:
            failures[k] = f"{type(error).__name__} ({error})"
    slack = _SLACK * coarseness * (hi - lo + np.spacing(np.abs(found)))
    wrong = (found < lo - slack) | (found > hi + slack)
    wrong |= np.isfinite(hi - lo) & ~np.isfinite(found).any(0)
    if not wrong.any():
        return None
    k, part = np.argwhere(wrong)[0]
    where = ", ".join(f"{name} = {row[k]:.6g}" for name, row in points.items())
    given = failures.get(k, f"{found[k, part]:.12g}")
    return f"at {where} it gives {given}, but its formula gives {lo[k, part]:.12g}"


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
