"""`prove`: the dynamics of a map that is given by a formula."""

from collections.abc import Mapping
from typing import Any

from exactconley import limits
from exactconley.certificates.cubical import CubicalCertificate, unsettled
from exactconley.dynamics.boxes.maps import Map
from exactconley.dynamics.cubical.formulas import VARIABLES, check_continuity, limited_images
from exactconley.dynamics.cubical.grid import Grid
from exactconley.dynamics.cubical.morse import morse_graph
from exactconley.errors import InputError, shown
from exactconley.exact.formula import Formula, Source, canonical_text, read_formula, read_parameters
from exactconley.exact.numbers import Number, rational
from exactconley.models.formula import FormulaModel
from exactconley.search.chaos import find_chaos
from exactconley.search.orbits import find_orbits


def prove(
    f: Source,
    box: Any,
    *,
    cells: int = 256,
    effort: Number = 1,
    parameters: Mapping[str, Any] | None = None,
) -> CubicalCertificate:
    """Prove a map's Morse graph on a box, its periodic orbits, and that it has chaos or none.

    ``f`` is text in x, y and z, or a function of one to three arguments. ``box`` has a (lo, hi) for
    each axis, and ``cells`` is the number of cells along each axis, a power of two.
    ``effort`` scales the search for orbits and chaos, and 0 leaves it out.
    ``parameters`` gives names a value or an interval (lo, hi), and a function takes them by
    keyword. The result holds for every value in the intervals.

    >>> result = prove("tanh(2*y), -tanh(2*x)", [(-1.5, 1.5), (-1.5, 1.5)], cells=64)
    >>> [str(each.index) for each in result.morse_sets if each.index.rank]
    ['H0: x^4 - 1', 'H1: x^4 - 1', 'H2: x - 1']
    """
    grid = Grid.of(box, cells)
    names = VARIABLES[: grid.dimension]
    given = read_parameters(parameters, names)
    formula = read_formula(f, "f", names, grid.dimension, box=grid.box, parameters=given)
    return proved(formula, grid, read_effort(effort))


def read_effort(effort: Number) -> float:
    """The option, checked."""
    if not 0 <= (exact := rational(effort, "effort")) <= limits.EFFORT:
        raise InputError(f"effort: {shown(effort)} is not from 0 to the limit of {limits.EFFORT:,}")
    return float(exact)


def proved(formula: Formula, grid: Grid, effort: float) -> CubicalCertificate:
    """`prove`, once its arguments are read."""
    check_continuity(formula, grid)
    graph = morse_graph(limited_images(formula, grid), grid)
    model = FormulaModel(canonical_text(formula), formula.variables, tuple(formula.parameters))
    if not effort:
        return CubicalCertificate(model, graph)
    f = Map(formula)
    orbits, settled = find_orbits(f, graph, effort)
    left = unsettled(graph, settled)
    chaos = find_chaos(f, left, effort) if left else None
    return CubicalCertificate(model, graph, orbits=orbits, limits=settled, chaos=chaos)
