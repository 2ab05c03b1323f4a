"""Judging another program's Morse graph of a formula. spec/claims.md defines each claim.

Our own Morse sets hold all the recurrent dynamics, and every cell around a recurrent point belongs
to its Morse set. So a claimed set holds recurrent points only of those of ours that it overlaps.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np

from exactconley import limits
from exactconley.dynamics.cubical.formulas import VARIABLES, check_continuity, limited_images
from exactconley.dynamics.cubical.grid import Box, Grid
from exactconley.dynamics.cubical.morse import MorseGraph, MorseSet, morse_graph
from exactconley.errors import InputError
from exactconley.exact.formula import Formula, read_formula
from exactconley.exact.words import abridged
from exactconley.progress import track
from exactconley.validation.fields import fields, items, position
from exactconley.validation.indices import judge_map
from exactconley.validation.morse_graph_index import ENOUGH_CELLS, HALVINGS, Index, index_of
from exactconley.validation.morse_graph_sets import ClaimedSet
from exactconley.validation.periodic import is_periodic, may_wrap
from exactconley.validation.report import Judgement

_NAME = "claims.morse_sets"


@dataclass(frozen=True, eq=False)
class _Claim:
    """One entry of ``morse_sets``. ``below`` has all the sets that the claimed order puts lower."""

    name: str
    region: ClaimedSet
    below: set[int] | None
    index: list[Any] | None


def judge_morse_graph(document: Any) -> Iterator[Judgement]:
    """The verdicts on a claims file that has a formula."""
    given = fields(document, "the top level", ("formula", "box", "claims"), ("periodic", "name"))
    whole = Grid.of(given["box"], 1)
    d = whole.dimension
    formula = read_formula(given["formula"], "formula", VARIABLES[:d], d, box=whole.box)
    claims = _claims(fields(given["claims"], "claims", ("morse_sets",))["morse_sets"], whole.box)
    if "periodic" in given and is_periodic(given["periodic"], d):
        reason = "periodic bounds make it a map of a circle or a torus; we judge maps of a box"
        yield Judgement(_NAME, "undecided", reason)
        return
    check_continuity(formula, whole)

    # Finer grids are tried until the sets and their order are decided.
    verdicts: dict[str, Judgement] = {}
    for graph in _graphs(formula, whole.box, max([16, *(c.region.finest for c in claims)])):
        for judgement in _compare(claims, graph):
            if judgement.claim not in verdicts or verdicts[judgement.claim].verdict == "undecided":
                verdicts[judgement.claim] = judgement
        if all(each.verdict != "undecided" for each in verdicts.values()):
            break
    yield verdicts[_NAME]
    for claim in track(claims, "indices"):
        if claim.below is not None:
            yield verdicts[f"{claim.name}.below"]
        if claim.index is not None:
            enclose = limited_images(formula, whole)
            found = index_of(claim.region, enclose, whole.box)
            judgement = _judge_index(claim.index, f"{claim.name}.index", *found)
            in_doubt = judgement.verdict == "refuted" and "periodic" not in given
            if in_doubt and may_wrap(claim.region, enclose, whole.box):
                reason = 'false on the box, but the map fits periodic bounds; state "periodic"'
                judgement = Judgement(judgement.claim, "undecided", reason)
            yield judgement


def _claims(value: Any, box: Box) -> list[_Claim]:
    entries = items(value, _NAME, "a list of objects")
    if len(entries) > limits.CLAIMED_SETS:
        raise InputError(f"{_NAME}: the list is past the limit of {limits.CLAIMED_SETS:,} sets")
    given = [fields(entry, name, ("boxes",), ("below", "index")) for name, entry in entries]
    names, lower = [name for name, _ in entries], {}
    for p, (name, entry) in enumerate(zip(names, given, strict=True)):
        listed = items(entry.get("below", []), f"{name}.below", "a list of positions")
        lower[p] = {position(q, place, 0, len(given) - 1) for place, q in listed}
    try:
        for p in TopologicalSorter(lower).static_order():
            lower[p] = lower[p].union(*(lower[q] for q in lower[p]))
    except CycleError as error:
        raise InputError(f"{names[error.args[1][0]]}.below: the set is below itself") from None
    return [
        _Claim(
            name,
            ClaimedSet.of(entry["boxes"], f"{name}.boxes", box),
            lower[p] if "below" in entry else None,
            _index(entry.get("index"), f"{name}.index", len(box)),
        )
        for p, (name, entry) in enumerate(zip(names, given, strict=True))
    ]


def _index(value: Any, name: str, d: int) -> list[Any] | None:
    """The maps in all degrees. None is no claim, as CMGDB's undefined index [] is."""
    expected = f"a list of {d + 1} maps, one for each degree"
    maps = [] if value is None else [part for _, part in items(value, name, expected)]
    if len(maps) not in (0, d + 1):
        raise InputError(f"{name}: it has {len(maps)} entries; give {expected}")
    return maps or None


def _graphs(formula: Formula, box: Box, finest: int) -> Iterator[MorseGraph]:
    """Our Morse graphs on finer and finer grids. The first is ``finest``, if limits allow."""

    def graph_on(size: int) -> MorseGraph:
        grid = Grid.of(box, size)
        return morse_graph(limited_images(formula, grid), grid)

    size = min(finest, limits.CUBICAL_GRID[len(box) - 1])
    while True:
        try:
            graph = graph_on(size)
            break
        except InputError:
            if (size := size // 2) < 16:
                raise
    yield graph
    for _ in range(HALVINGS):
        if not 0 < sum(each.cells.shape[1] for each in graph.morse_sets) <= ENOUGH_CELLS:
            return
        try:
            graph = graph_on(2 * graph.grid.size)
        except InputError:  # A limit on the grid or on the work.
            return
        yield graph


def _compare(claims: list[_Claim], graph: MorseGraph) -> Iterator[Judgement]:
    """What our Morse sets on one grid say of the claimed sets and their order."""
    sets = graph.morse_sets
    cells = np.hstack([np.empty((graph.grid.dimension, 0), int), *(s.cells for s in sets)])
    owners = np.repeat(np.arange(len(sets)), [s.cells.shape[1] for s in sets])
    # For each claim, the positions of our sets that it overlaps.
    met: list[set[int]] = []
    covered = np.zeros(len(owners), bool)
    for claim in claims:
        meets, holds = claim.region.compare(cells, graph.grid.size)
        met.append(set(np.unique(owners[meets]).tolist()))
        covered |= holds

    any_met = set().union(*met)
    missed = [s for s in sets if s.position not in any_met and s.index and s.index.rank]
    if missed:  # A set with a nontrivial index holds a recurrent orbit.
        reason = f"none holds the invariant set of index {missed[0].index} {_where(missed[0])}"
        yield Judgement(_NAME, "refuted", reason)
    elif covered.all():
        yield Judgement(_NAME, "confirmed", "they hold all the recurrent orbits in the box")
    else:
        yield Judgement(_NAME, "undecided", "recurrent orbits outside them cannot be ruled out")

    for p, claim in enumerate(claims):
        if claim.below is not None:
            reached = met[p].union(*(sets[i].below for i in met[p]))
            possible = {q for q, theirs in enumerate(met) if q != p and theirs & reached}
            yield _judge_order(claim.below, f"{claim.name}.below", possible)


def _judge_order(below: set[int], name: str, possible: set[int]) -> Judgement:
    """Our order holds every connecting orbit, but proves none. So it never refutes."""
    if missing := sorted(possible - below):
        reason = f"an orbit to set {abridged(missing, 4)} cannot be ruled out"
        return Judgement(name, "undecided", reason)
    reason = "no orbit runs from it to a set that is not below it"
    if spare := sorted(below - possible):
        reason += f", nor to set {abridged(spare, 4)}"
    return Judgement(name, "confirmed", reason, sorted(possible))


def _judge_index(maps: list[Any], name: str, true: Index | None, reason: str) -> Judgement:
    # The maps are read in any case, so that a malformed one is always reported.
    parts = [
        (k, part)
        for k, claimed in enumerate(maps)
        for part in judge_map(claimed, f"{name}[{k}]", None if true is None else true[k])
    ]
    if true is None:
        return Judgement(name, "undecided", reason)
    truth = [part.to_dict() for part in true]
    for verdict in ("refuted", "undecided"):
        for k, part in parts:
            if part.verdict == verdict:
                return Judgement(name, verdict, f"{reason}; in degree {k}, {part.reason}", truth)
    return Judgement(name, "confirmed", reason, truth)


def _where(each: MorseSet) -> str:
    middle = each.grid.bounds(each.cells[:, :1])
    return f"near ({', '.join(f'{float(lo + hi) / 2:.4g}' for lo, hi in middle)})"
