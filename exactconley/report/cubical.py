"""The report of a Morse graph on a grid."""

from collections.abc import Iterator, Sequence
from textwrap import shorten

from exactconley.dynamics.boxes.settling import Limit
from exactconley.dynamics.cubical.morse import MorseGraph, MorseSet
from exactconley.dynamics.morse_graph import closure_and_covers
from exactconley.exact.numbers import text
from exactconley.exact.words import abridged
from exactconley.report.layout import Section

_ROWS = 30


def morse_sets(
    graph: MorseGraph, names: Sequence[str], limits: Sequence[Limit | None], chaotic: int | None
) -> Iterator[Section]:
    """The Morse sets that have something to show, and what to do about the others."""
    if not graph.morse_sets:
        return
    shown, trivial, empty = [], 0, 0
    for each, limit in zip(graph.morse_sets, limits, strict=True):
        if limit and not limit.orbits:
            empty += 1
        elif (
            limit
            or each.index is None
            or each.index.rank
            or each.torsion
            or each.position == chaotic
        ):
            shown.append(each)
        else:
            trivial += 1
    yield _table(graph, shown or list(graph.morse_sets))
    if empty:
        sets = f"{empty:,}{' more' * bool(shown)} {'set holds' if empty == 1 else 'sets hold'}"
        yield Section(f"{sets} no orbit, as finer cells prove.")
    if trivial:
        yield Section(_trivial(trivial, bool(shown)))
    yield from _boundary(shown, names)
    if twisted := [each for each in shown if each.torsion]:
        yield Section(
            f"The homology of {_sets(twisted)} may have torsion. The matrices leave it out, so "
            "they may not be the whole index."
        )


def _table(graph: MorseGraph, shown: list[MorseSet]) -> Section:
    place = {each.position: k for k, each in enumerate(shown)}
    order = closure_and_covers([[place[j] for j in each.below if j in place] for each in shown])
    rows = [
        (
            str(each.position),
            "undefined" if each.index is None else shorten(str(each.index), 60, placeholder=" ..."),
            abridged([shown[k].position for k in covers], 4),
            f"{each.cells.shape[1]:,}",
            str(each),
        )
        for each, (_, covers) in zip(shown, order, strict=True)
    ]
    grid = " x ".join([str(graph.grid.size)] * graph.grid.dimension)
    lead = f"Morse sets in {_box(graph)}, on a grid of {grid} cells:"
    return Section(lead, _abridged(rows), ("set", "Conley index", "above", "cells", "within"))


def _trivial(count: int, omitted: bool) -> str:
    if not omitted:
        return "A trivial index proves nothing. More cells may split such a set, or remove it."
    sets = "1 more set has" if count == 1 else f"{count:,} more sets have"
    return f"{sets} a trivial index, which proves nothing: such a set may hold no orbit at all."


def _boundary(shown: list[MorseSet], names: Sequence[str]) -> Iterator[Section]:
    if cut := [each for each in shown if each.cut]:
        box, sides = cut[0].grid.box, sorted({side for each in cut for side in each.cut})
        places = ", ".join(f"{names[a]} = {text(box[a][end])}" for a, end in sides)
        yield Section(
            f"The box cuts through {_sets(cut)} at {places}, where the map may leave it, so the "
            "index is undefined. Give a box that reaches further there. More cells may also draw "
            "the set away from that side."
        )
    if relative := [each for each in shown if each.index is not None and each.sides]:
        yield Section(
            f"The box's boundary touches {_sets(relative)}, but the map does not cross it there. "
            "The index and the findings concern only the orbits in the box."
        )


def _sets(sets: list[MorseSet]) -> str:
    return f"set{'s' * (len(sets) > 1)} {abridged([each.position for each in sets], 6)}"


def _abridged(rows: Sequence[tuple[str, ...]]) -> Sequence[tuple[str, ...]]:
    """The first rows, and the topmost set."""
    if len(rows) <= _ROWS + 2:
        return rows
    gap = ("...", f"{len(rows) - _ROWS - 1:,} more", *[""] * (len(rows[0]) - 2))
    return [*rows[:_ROWS], gap, rows[-1]]


def _box(graph: MorseGraph) -> str:
    return " x ".join(f"[{text(lo)}, {text(hi)}]" for lo, hi in graph.grid.box)
