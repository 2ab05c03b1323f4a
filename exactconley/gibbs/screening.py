"""Bounds below the losses of many orbits at once, which show most of them to be negligible."""

import numpy as np

from exactconley.exact.column import Floats, Indices
from exactconley.exact.interval import Interval
from exactconley.exact.rounding import U, below
from exactconley.exact.taylor import Taylor
from exactconley.gibbs.cells import CHUNK, Problem
from exactconley.gibbs.orbits import STRIDE, Orbits
from exactconley.gibbs.priors import Finite
from exactconley.progress import track

FLOAT_STEPS = 64


def least_losses(problem: Problem, prior: Finite, points: Indices, length: int) -> Floats:
    """For each point, a bound below the sum of its first ``length`` losses.

    Floats cannot follow a chaotic orbit far. A long one is followed in balls without its losses,
    and floats then fill in the stretches between its landmarks, all at once.
    """
    count, steps = (1, length) if length <= FLOAT_STEPS else (-(-length // STRIDE), STRIDE)
    step, loss, orbits = problem.step.bind(Taylor), problem.loss.bind(Taylor), Orbits(problem.step)
    totals = []
    for some in track(np.array_split(points, 1 + len(points) * count // CHUNK), "orbits"):
        theta, x = (a.form(p, p) for a, p in zip(prior.axes, prior.places[:, some], strict=True))
        if count > 1:
            marks = np.array([orbits.landmarks(*prior[i], count) for i in some]).T
            x = Taylor(marks, {}, 4 * U * np.maximum(1, np.abs(marks)))
        least = np.zeros((count, len(some)))
        for j in range(steps):
            times = j + steps * np.arange(count)[:, None]
            x, k = (step(theta, x) if j else x).renewed(), np.minimum(times, length - 1)
            term = np.fmax(loss(x, Taylor.of(problem.data[k])).range().lo, problem.floors[k])
            least = below(least + np.where(times < length, term, 0))
        totals.append(Interval.point(least).total().lo)
    return np.concatenate(totals)
