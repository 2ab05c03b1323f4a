"""A formula as the source of the cells' images."""

from collections import Counter
from math import log2

import numpy as np

from exactconley import limits
from exactconley.dynamics.cubical.grid import Floats, Grid, Integers
from exactconley.dynamics.cubical.keys import TooLargeError
from exactconley.dynamics.cubical.refinement import Enclose
from exactconley.errors import InputError
from exactconley.exact.formula import Formula, enclose, obstacle
from exactconley.exact.interval import Interval

VARIABLES = "x", "y", "z"

# Continuity is sought on at most this many cells, of grids with at most this many along an axis.
_ATTEMPTS, _FINEST = 2**17, 2**30
# A long formula gets only so many attempts times operations, which take a few seconds.
_ATTEMPTED_OPERATIONS = 2**27
# The growth of coarse levels is a poor guide, so it is trusted only after this share of the work.
_FORECAST_SHARE = 1 / 16


def images(formula: Formula, grid: Grid, cells: Integers) -> tuple[list[Floats], list[Floats]]:
    """The natural interval extension on each cell, for a formula that is defined on the box."""
    intervals = enclose(formula, _intervals(grid, cells))[0]
    return [each.lo for each in intervals], [each.hi for each in intervals]


def limited_images(formula: Formula, finest: Grid) -> Enclose:
    """`images` for one refinement, which is refused as soon as its work looks past the limit."""
    most = limits.FORMULA_WORK / formula.cost
    counts: Counter[int] = Counter()  # The cells so far, by the size of their level.

    def limited(grid: Grid, cells: Integers) -> tuple[list[Floats], list[Floats]]:
        counts[grid.size] += cells.shape[1]
        total: float = counts.total()
        if total > most * _FORECAST_SHARE and (earlier := counts[grid.size // 4]):
            growth = counts[grid.size // 2] / earlier
            levels = range(int(log2(finest.size / grid.size)) + 1)
            total += sum(earlier * growth ** (k + 2) for k in levels) - counts[grid.size]
        if max(total, counts.total()) > most:
            raise TooLargeError("the formula's operations on all the cells", limits.FORMULA_WORK)
        return images(formula, grid, cells)

    return limited


def check_continuity(formula: Formula, grid: Grid) -> None:
    """Refuse a formula unless it is proved to be defined and continuous on the box.

    That holds if it does on each of finitely many closed cells that cover the box.
    """
    d = grid.dimension
    most = min(_ATTEMPTS, _ATTEMPTED_OPERATIONS // formula.cost)
    level, cells, attempts = Grid(grid.box, 1), np.zeros((d, 1), int), 0
    while True:
        cells = cells[:, ~enclose(formula, _intervals(level, cells))[1]]
        if not cells.size:
            return
        attempts += cells.shape[1] * 2**d
        if attempts > most or level.size == _FINEST:
            raise _refusal(formula, level, cells[:, cells.shape[1] // 2])
        halves = np.indices([2] * d).reshape(d, 1, -1)
        level, cells = (
            Grid(grid.box, 2 * level.size),
            (2 * cells[:, :, None] + halves).reshape(d, -1),
        )


def _intervals(grid: Grid, cells: Integers) -> list[Interval]:
    return [Interval(*ends) for ends in zip(*grid.corners(cells), strict=True)]


def _refusal(formula: Formula, grid: Grid, cell: Integers) -> InputError:
    sides = [side[0] for side in _intervals(grid, cell[:, None])]
    # The shortest decimal in the cell, or near it, names the place best.
    near = (round(s.lo / 2 + s.hi / 2, int(-np.log10(4 * (s.hi - s.lo)))) + 0 for s in sides)
    place = ", ".join(f"{name} = {value:.9g}" for name, value in zip(VARIABLES, near, strict=False))
    return InputError(
        f"f: {obstacle(formula, sides)} near {place}. The map must be defined and continuous on "
        "the whole box; change the formula, or give a box that leaves that place out"
    )
