"""`prove`: the dynamics of a map that is given by a formula."""

from collections.abc import Mapping
from typing import Any

from exactconley.certificates.cubical import CubicalCertificate
from exactconley.dynamics.cubical.formulas import VARIABLES, check_continuity, limited_images
from exactconley.dynamics.cubical.grid import Grid
from exactconley.dynamics.cubical.morse import morse_graph
from exactconley.exact.formula import Source, canonical_text, read_formula, read_parameters
from exactconley.models.formula import FormulaModel


def prove(
    f: Source, box: Any, *, cells: int = 256, parameters: Mapping[str, Any] | None = None
) -> CubicalCertificate:
    """Prove the Morse graph and the integer Conley indices of a map on a box.

    ``f`` is text in x, y and z, or a function of one to three arguments. ``box`` has a (lo, hi) for
    each axis, and ``cells`` is the number of cells along each axis, a power of two.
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
    check_continuity(formula, grid)
    graph = morse_graph(limited_images(formula, grid), grid)
    model = FormulaModel(canonical_text(formula), names, tuple(formula.parameters))
    return CubicalCertificate(model, graph)
