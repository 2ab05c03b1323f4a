"""The levels, from coarse to fine: their rectangles, their Morse sets, and the order of those."""

from itertools import product
from operator import itemgetter, le
from typing import Any, NamedTuple

from exactconley import limits
from exactconley.checker.cubical.graph import DROPPED, Graph
from exactconley.checker.cubical.grid import Cell, Grid, table, table_rows
from exactconley.checker.cubical.rectangles import BITS, Image, Prover, Rectangle
from exactconley.checker.reading import expect, fields, integer, integers, items, need
from exactconley.precision import working_precision
from exactconley.progress import track

_FIRST_CELLS = 2**12


class Level(NamedTuple):
    """A graph, the cells of each of its Morse sets, and the sets below each."""

    graph: Graph
    members: list[list[int]]
    below: list[set[int]]


def prove_levels(stated: object, grid: Grid, image: Image) -> Level:
    """Prove every level, and return the last."""
    levels, d = _headers(stated, grid), grid.dimension
    size = levels[0]["cells"]
    # Each kept cell, with a rectangle that is known to be right for it.
    known = dict.fromkeys(product(range(size), repeat=d), (-1,) * d + (size,) * d)
    level = None
    for k, fields_of_level in enumerate(levels):
        name, size, axes = f"levels[{k}]", fields_of_level["cells"], fields_of_level["axes"]
        if level is not None:
            known = _children(level, fields_of_level["rectangles"]["rows"], name)
        cells = sorted(known, key=itemgetter(*reversed(axes)))
        rectangles = table(fields_of_level["rectangles"], f"{name}.rectangles", 2 * d, len(cells))
        need(len(rectangles) == len(cells), name, "it must have a rectangle for each kept cell")
        for cell, rectangle in zip(cells, rectangles, strict=True):
            if not _nested(rectangle, known[cell], d):
                need(False, f"{name}, cell {list(cell)}", "its rectangle is not in its parent's")
        graph = Graph(size, axes, cells, rectangles, name)
        prover = Prover(grid, image)
        with working_precision(BITS):
            for cell, rectangle in zip(track(cells, name), rectangles, strict=True):
                prover.prove(cell, size, rectangle, known[cell], name)
        level = _ordered(graph, level, name)
    assert level is not None
    need(size == grid.size or not level.members, "levels", "they stop before the finest grid")
    return level


def _headers(stated: object, grid: Grid) -> list[dict[str, Any]]:
    """The levels, with all their sizes checked before any work is done."""
    levels = items(stated, "levels")
    for k, level in enumerate(levels):
        name = f"levels[{k}]"
        size = integer(
            fields(level, name, ("cells", "axes", "rectangles"))["cells"], f"{name}.cells"
        )
        if k == 0:
            fits = size >= 1 and size.bit_count() == 1 and size**grid.dimension <= _FIRST_CELLS
            expect(
                fits, name, f"it must have a power of two cells, at most {_FIRST_CELLS:,} in all"
            )
        else:
            expect(size == 2 * levels[k - 1]["cells"], name, "it must halve the cells before it")
        expect(size <= grid.size, name, "it is finer than the grid")
        axes = integers(level["axes"], f"{name}.axes", grid.dimension)
        expect(
            sorted(axes) == list(range(len(axes))), f"{name}.axes", "it must list each axis once"
        )
        table_rows(level["rectangles"], f"{name}.rectangles", limits.CUBICAL_CELLS)
    return levels


def _nested(inner: Rectangle, outer: Rectangle, d: int) -> bool:
    return all(map(le, outer[:d] + inner, inner + outer[d:]))


def _children(level: Level, count: int, name: str) -> dict[Cell, Rectangle]:
    """The halves of the cells that a Morse set points to, with their parents' rectangles."""
    graph, children = level.graph, {}
    kept, d = graph.image(v for members in level.members for v in members), len(graph.cells[0])
    need(count == len(kept) * 2**d, name, "it must have a rectangle for each kept cell")
    for v in kept:
        firsts = (max(2 * k, -1) for k in graph.rectangles[v][:d])
        lasts = (min(2 * k + 1, 2 * graph.size) for k in graph.rectangles[v][d:])
        halves = product(*((2 * k, 2 * k + 1) for k in graph.cells[v]))
        children.update(dict.fromkeys(halves, (*firsts, *lasts)))
    return children


def _ordered(graph: Graph, coarse: Level | None, name: str) -> Level:
    """A graph's Morse sets, in the order that its paths and the coarser level give."""
    sets = graph.morse_sets(name)
    below = [{j for j in range(i) if each.reaches & 2 << j} for i, each in enumerate(sets)]
    if coarse is not None:
        owners = {coarse.graph.cells[v]: j for j, own in enumerate(coarse.members) for v in own}
        parents = [owners[tuple(k // 2 for k in graph.cells[each.members[0]])] for each in sets]
        for i, each in enumerate(sets):
            if each.reaches & DROPPED:  # An orbit may go on to any set whose parent is lower.
                lower = coarse.below[parents[i]]
                below[i] |= {j for j, parent in enumerate(parents) if parent in lower}
    return Level(graph, [each.members for each in sets], below)
