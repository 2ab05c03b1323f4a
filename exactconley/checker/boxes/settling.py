"""The fields ``limits`` and ``complete``: that a Morse set's orbits tend to listed ones."""

from itertools import product
from typing import Any

from flint import arb_mat

from exactconley import limits
from exactconley.checker.boxes.boxes import Box
from exactconley.checker.boxes.orbits import Orbit, contains
from exactconley.checker.cubical.formula import Formula
from exactconley.checker.cubical.graph import Graph
from exactconley.checker.cubical.grid import Cell, table
from exactconley.checker.cubical.rectangles import Rectangle
from exactconley.checker.reading import expect, fields, flag, integer, integers, items, need

_FINEST_BITS = 30
_CELL_COST = 20  # A cell's place in the graph costs about so many operations.


def prove_limits(f: Formula, document: dict[str, Any], orbits: list[Orbit]) -> None:
    """Prove both fields, given that the Morse sets and the orbits are proved."""
    sets, d = document["morse_sets"], f.grid.dimension
    spare = limits.HALVING_WORK // (f.cost + _CELL_COST)
    stated = items(document.get("limits", [None] * len(sets)), "limits", len(sets))
    if flag(document.get("complete", False), "complete"):
        need(None not in stated, "complete", "a Morse set has no limit")
    for k, limit in enumerate(stated):
        if limit is None:
            continue
        name, size = f"limits[{k}]", f.grid.size
        halvings = integer(fields(limit, name, ("orbits", "halvings"))["halvings"], name)
        expect(0 <= halvings <= _FINEST_BITS + 1 - size.bit_length(), name, "it halves too often")
        listed = set(integers(limit["orbits"], f"{name}.orbits"))
        expect(listed <= set(range(len(orbits))), f"{name}.orbits", "they must be positions")
        cells = table(sets[k]["cells"], name, d, limits.CUBICAL_CELLS)
        for _ in range(halvings + 1):
            expect(spare >= 0, name, "its halved cells are past the limit")
            left = _unsettled(f, cells, size, [orbits[i].outer for i in listed], name)
            cells = [half for cell in left for half in product(*((2 * c, 2 * c + 1) for c in cell))]
            size, spare = 2 * size, spare - len(cells)
        need(not cells, name, "some of the set's cycles follow none of the orbits' outer boxes")


def _unsettled(
    f: Formula, cells: list[Cell], size: int, cycles: list[list[Box]], name: str
) -> list[Cell]:
    """The cells of the strong components in which a path may follow none of the cycles."""
    cells = sorted(cells, key=lambda cell: cell[::-1])
    rectangles = [_rectangle(f, cell, size) for cell in cells]
    graph = Graph(size, list(range(f.grid.dimension)), cells, rectangles, name)
    return [
        cells[v]
        for members, _ in graph.morse_sets(name)
        if not any(_follows(f, graph, members, cycle) for cycle in cycles if cycle)
        for v in members
    ]


def _rectangle(f: Formula, cell: Cell, size: int) -> Rectangle:
    """The cells that a cell's image may meet."""
    if (image := f.image(cell, size)) is None:
        return (-1,) * len(cell) + (size,) * len(cell)
    firsts, lasts = [], []
    for ends, (start, stop) in zip(image, f.grid.box, strict=True):
        lo, hi = ((end - start) * size / (stop - start) for end in ends)
        firsts.append(lo.lower().ceil() - 1)
        lasts.append(hi.upper().floor())
    whole: list[Any] = firsts + lasts  # Each ball is one integer.
    return tuple(-1 if k < 0 else size if k > size else int(k.unique_fmpz()) for k in whole)


def _follows(f: Formula, graph: Graph, members: list[int], cycle: list[Box]) -> bool:
    """Whether each cell is in some box, and those in one box point only to those in the next."""
    d, held = f.grid.dimension, [set[int]() for _ in cycle]
    radii = [(hi - lo) / (2 * graph.size) for lo, hi in f.grid.box]
    frame = arb_mat(d, d, [radii[i] * (i == j) for i in range(d) for j in range(d)])
    for v in members:
        middle = [f.grid.line(a, 2 * k + 1, 2 * graph.size) for a, k in enumerate(graph.cells[v])]
        cell = cycle[0]._replace(
            centre=arb_mat(d, 1, middle), frame=frame, drift=0 * cycle[0].drift
        )
        if not (boxes := [i for i, box in enumerate(cycle) if contains(box, cell)]):
            return False
        for i in boxes:
            held[i].add(v)
    own = set(members)
    return all(own.intersection(graph.image(held[i - 1])) <= held[i] for i in range(len(cycle)))
