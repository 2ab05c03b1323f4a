"""The weights of a box, by branch and bound."""

from itertools import count
from typing import Any

import numpy as np

from exactconley.gibbs.cells import ESCAPED, Cells, Problem, all_escape, weigh
from exactconley.gibbs.finite import Follower
from exactconley.gibbs.priors import Span, Uniform
from exactconley.gibbs.shapes import can_halve, halves, rectangles
from exactconley.progress import track


def weigh_box(problem: Problem, prior: Uniform, width: float, effort: int) -> Cells:
    """Halve the least certain cells until Z is known to a factor of 1 + ``width``."""
    whole = np.array([[float(isinstance(axis, Span))] for axis in prior.axes])
    cells = weigh(problem, prior.axes, rectangles(0 * whole, whole))
    for turn in track(count(1), "rounds of bisection"):
        top = cells.log_weights[1].max()
        if top < -ESCAPED:
            raise all_escape()
        # Floats only choose the cells here.
        lower, upper = np.nan_to_num(np.exp(cells.log_weights - top), nan=1.0)
        gaps = upper - lower
        excess = gaps.sum() - width * lower.sum()
        if excess <= 0:
            return cells
        if turn % 16 == 0:
            _probe(problem, prior, cells)
        gaps[~can_halve(cells.shapes, cells.cuts[0])] = -1
        chosen = np.flatnonzero(gaps >= gaps.clip(0).mean() * 0.999)
        chosen = chosen[np.argsort(-gaps[chosen])]
        # Halving a cell takes off about a third of its gap.
        needed = np.searchsorted(np.cumsum(gaps[chosen]), 4 * excess + 0.02 * gaps.sum()) + 1
        chosen = chosen[: min(needed, max(0, effort) // cost(problem))]
        if not len(chosen):
            break
        effort -= max(len(chosen), 1000) * cost(problem)  # A small round costs as much as this.
        kept = np.ones(len(cells), dtype=bool)
        kept[chosen] = False
        parents = cells[chosen]
        cells = Cells.joined([cells[kept], halved(problem, prior, parents, *parents.cuts)])
    _probe(problem, prior, cells)
    return cells


def _probe(problem: Problem, prior: Uniform, cells: Cells) -> None:
    """No effort helps where the model is undefined. An orbit in a heavy cell raises that."""
    lower, upper = cells.log_weights
    first, last, p, m, q, n = cells.shapes[:, np.argmax(upper + 10 * (lower == -np.inf))]
    u = first + 0.382 * (last - first)  # Off centre, so as to miss a lone pole at a round number.
    v = p + m * u + 0.414 * (q - p + (n - m) * u)
    negligible = min(ESCAPED, 60 - lower.max())
    Follower(problem).fit(prior.axes[0].value(u), prior.axes[1].value(v), negligible)


def cost(problem: Problem) -> int:
    """The effort of halving one cell: a unit for each step, and 20 for each half's upkeep."""
    return 2 * (len(problem.observations) + 20)


def halved(problem: Problem, prior: Uniform, cells: Cells, axis: Any, tilt: Any) -> Cells:
    """Both parts of each cell, weighed. A part weighs no more than the whole."""
    parts = weigh(problem, prior.axes, halves(cells.shapes, axis, tilt))
    parts.log_weights[1] = np.minimum(parts.log_weights[1], np.tile(cells.log_weights[1], 2))
    return parts
