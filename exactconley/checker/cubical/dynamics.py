"""All that a document says of the dynamics, from any source of the cells' images."""

from typing import Any

from exactconley import limits
from exactconley.checker.cubical.findings import is_attracting, prove_bistability, prove_findings
from exactconley.checker.cubical.graph import Graph
from exactconley.checker.cubical.grid import Grid, read_grid, table, table_rows
from exactconley.checker.cubical.indices import prove_index, read_index
from exactconley.checker.cubical.levels import Level, prove_levels
from exactconley.checker.cubical.rectangles import Image, cut_off
from exactconley.checker.line.space import Bounds
from exactconley.checker.reading import expect, fields, integers, items, need, numbers, require
from exactconley.progress import track

FIELDS = "format", "version", "box", "cells", "levels", "morse_sets", "findings"
_REQUIRED, _OPTIONAL = (
    ("bounds", "below", "index", "findings", "cells"),
    ("torsion", "cycles", "cut"),
)


def prove_dynamics(
    document: dict[str, Any], image: Image, space: list[Bounds] | None = None
) -> None:
    """Prove the `FIELDS`, for every continuous map with these images, cut off at ``space``."""
    grid, sets = read_grid(document), items(document["morse_sets"], "morse_sets")
    expect(len(sets) <= limits.MORSE_SETS, "morse_sets", "they are past the limit on Morse sets")
    for i, claims in enumerate(sets):
        fields(claims, f"morse_sets[{i}]", _REQUIRED, _OPTIONAL)
    attractors = 0
    if items(document["levels"], "levels"):
        level = prove_levels(document["levels"], grid, cut_off(image, space) if space else image)
        labels = _labels(level, sets, grid)
        _prove_order(level, sets, labels)
        for i, claims in enumerate(track(sets, "indices")):
            members = level.members[labels[i]]
            _prove_set(level.graph, members, claims, f"morse_sets[{i}]", grid)
            attractors += is_attracting(level.graph, members)
    else:
        need(not sets, "morse_sets", "no levels prove them")
    prove_bistability(document["findings"], attractors)


def _labels(level: Level, sets: list[dict[str, Any]], grid: Grid) -> list[int]:
    """The graph's own number of each stated set. Each of its Morse sets must be stated once."""
    count = len(level.members)
    need(len(sets) == count, "morse_sets", f"the rectangles give {count} Morse sets")
    cells = level.graph.cells
    unstated = {frozenset(cells[v] for v in own): j for j, own in enumerate(level.members)}
    sizes, labels = set(map(len, unstated)), []
    for i, claims in enumerate(sets):
        name, otherwise = f"morse_sets[{i}].cells", "they are not a Morse set of the rectangles"
        rows = table_rows(claims["cells"], name, limits.CUBICAL_CELLS)
        need(rows in sizes, name, otherwise)
        stated = frozenset(table(claims["cells"], name, grid.dimension, rows))
        need(len(stated) == rows and stated in unstated, name, otherwise)
        labels.append(unstated.pop(stated))
    return labels


def _prove_order(level: Level, sets: list[dict[str, Any]], labels: list[int]) -> None:
    closures: list[int] = []  # For each stated set, the bits of the labels below it.
    for i, claims in enumerate(sets):
        name, closure = f"morse_sets[{i}].below", 0
        for j in integers(claims["below"], name):
            expect(0 <= j < i, name, "it must list positions of earlier sets")
            closure |= closures[j] | 1 << labels[j]
        closures.append(closure)
        covered = all(closure >> label & 1 for label in level.below[labels[i]])
        need(covered, name, "an orbit may go from this set to one that is not below it")


def _prove_set(
    graph: Graph, members: list[int], claims: dict[str, Any], name: str, grid: Grid
) -> None:
    d, size, cut = grid.dimension, graph.size, []
    for axis, stated in enumerate(items(claims["bounds"], f"{name}.bounds", d)):
        along = [graph.cells[v][axis] for v in members]
        bounds = [grid.line(axis, k, size) for k in (min(along), max(along) + 1)]
        right = numbers(stated, f"{name}.bounds[{axis}]", 2) == bounds
        require(right, f"{name}.bounds[{axis}]", "they are not the ends of the set's cells")
        if min(along) == 0 and any(graph.rectangles[v][axis] < 0 for v in members):
            cut.append([axis, 0])
        if max(along) == size - 1 and any(graph.rectangles[v][d + axis] >= size for v in members):
            cut.append([axis, 1])
    if "cut" in claims:
        sides = [
            integers(side, f"{name}.cut[...]", 2) for side in items(claims["cut"], f"{name}.cut")
        ]
        require(sides == cut, f"{name}.cut", f"the sides that cut the set are {cut}")

    matrices = None
    if claims["index"] is None:
        spare = "torsion" in claims or "cycles" in claims
        expect(not spare, name, "without an index, it has no torsion and no cycles")
    else:
        matrices = read_index(claims["index"], f"{name}.index", d)
        need(not cut, f"{name}.index", "the box cuts through the set, so its index is undefined")
        prove_index(graph, members, matrices, claims, name)
    prove_findings(graph, members, matrices, claims["findings"], f"{name}.findings")
