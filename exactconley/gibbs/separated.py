"""Uniform priors on (epsilon, n)-separated sets."""

from itertools import chain
from typing import Any

import numpy as np
from flint import arb

from exactconley import limits
from exactconley.errors import InputError
from exactconley.exact.formula import Source
from exactconley.exact.interval import Interval, quiet
from exactconley.exact.numbers import Number, as_fmpq, positive, whole
from exactconley.gibbs.models import read_step
from exactconley.gibbs.orbits import Orbits
from exactconley.gibbs.priors import Finite, grid
from exactconley.precision import working_precision
from exactconley.progress import track


@quiet
def packing(step: Source, thetas: Any, starts: Any, *, epsilon: Number, n: int) -> Finite:
    """The uniform prior on those points of a grid that a greedy pass proves to be separated.

    Any two of them differ by more than ``epsilon`` in theta or in one of x_0, ..., x_(n-1). Their
    number depends on the grid's order, and is a lower bound on the packing number.
    """
    candidates, orbits = grid(thetas, starts), Orbits(read_step(step))
    gap = Interval.constant(positive(epsilon, "epsilon")).hi
    n = whole(n, "n", 1, limits.GIBBS_OBSERVATIONS)
    if len(candidates) * max(n, 100) > limits.GIBBS_PACKING_STATES:
        raise InputError(
            f"packing: the grid's size times max(n, 100) is past the limit of "
            f"{limits.GIBBS_PACKING_STATES:,}; use fewer points or a smaller n"
        )
    kept: list[int] = []
    lows, highs = np.empty((2, n + 1, len(candidates)))
    for i in track(range(len(candidates)), "packing"):
        theta, start = candidates[i]
        with working_precision(64):
            states = chain([as_fmpq(theta)], *orbits.states(theta, start, n, 64))
            path = Interval.of_balls(map(arb, states))
        near, k = np.arange(len(kept)), 0
        while len(near) and k <= n:
            rows = slice(k, k := k + 1 + k // 2)
            # Rounding is monotone, so a rounded difference above the float `gap` is truly above it.
            above = lows[rows, near] - path.hi[rows, None] > gap
            below = path.lo[rows, None] - highs[rows, near] > gap
            near = near[~(above | below).any(axis=0)]
        if not len(near):
            lows[:, len(kept)], highs[:, len(kept)] = path.lo, path.hi
            kept.append(i)
    return Finite(candidates.axes, candidates.places[:, kept])
