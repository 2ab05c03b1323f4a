"""`sweep`: what a formula does over a range of one or two parameters."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from fractions import Fraction
from heapq import nlargest
from itertools import pairwise, product
from math import floor, log10
from typing import Any

import numpy as np

from exactconley.certificates.prove import read_effort
from exactconley.dynamics.boxes.maps import is_wide
from exactconley.dynamics.cubical.formulas import VARIABLES
from exactconley.dynamics.cubical.grid import Grid
from exactconley.errors import InputError
from exactconley.exact.arguments import checked_executor
from exactconley.exact.formula import Parameter, Source, read_formula, read_parameters
from exactconley.exact.numbers import Number, whole
from exactconley.progress import track
from exactconley.search.scouting import sightings
from exactconley.tables.pieces import Family, Ranges, Strength, open_proof
from exactconley.tables.regions import Region, Sweep, joined, size
from exactconley.tables.workers import in_order

# By the number of variables: the cells along each axis with which a proof takes some 30 ms.
_CELLS = 1024, 1024, 64
# By the number of parameters: the proofs at an effort of 1, the halvings before the first of them,
# and the values along each axis of a piece at which float orbits are tried.
_PROOFS, _FIRST_HALVINGS, _PROBES = (1000, 4000), (5, 4), (8, 2)
# So many pieces are halved in one round, or this share of all if that is more. Larger rounds keep
# more workers busy, and choose their pieces less well.
_ROUND, _ROUND_SHARE = 16, 1 / 16
# A piece that is this share of the range along an axis is not halved.
_NARROWEST = 2**-20
_APERIODIC, _LEAVING, _SEVERAL = 1 / 4, 1 / 16, 2
_BY_STRENGTH = 1, 1, 1 / 4, 1 / 2, 0


def sweep(
    f: Source,
    box: Any,
    parameters: Mapping[str, Any],
    *,
    cells: int | None = None,
    effort: Number = 1,
    proofs: int | None = None,
    executor: Executor | None = None,
) -> Sweep:
    """Prove what a map does over a range of one or two parameters, as a table of regions.

    The arguments are those of `prove`, and the parameters with an interval are swept. Pieces are
    halved where more may be proved, until so many ``proofs`` are made. An ``executor`` shares them
    out, and does not change the result. If the work stops early, the exception has the rows so far
    as its ``table``.
    """
    executor, grid = checked_executor(executor), Grid.of(box, 1)
    grid = Grid.of(box, _CELLS[grid.dimension - 1] if cells is None else cells)
    names = VARIABLES[: grid.dimension]
    given = read_parameters(parameters, names)
    formula = read_formula(f, "f", names, grid.dimension, box=grid.box, parameters=given)
    ranges = tuple(each for each in given if is_wide(each) and each in formula.parameters)
    if len(ranges) not in (1, 2):
        raise InputError(
            f"parameters: the formula uses {len(ranges)} with a range; give one or two a range, "
            "such as r from 2.5 to 4, and each of the others one value"
        )
    family = Family(formula, grid, read_effort(effort))
    usual = int(_PROOFS[len(ranges) - 1] * max(1, family.effort))
    most = usual if proofs is None else whole(proofs, "proofs", 1)
    search = _Search(family, ranges, executor)
    try:
        for _ in track(search.run(most), "proofs", most):
            pass
    except BaseException as error:
        vars(error)["table"] = search.table()
        error.add_note("sweep kept its finished rows in this exception's `table`")
        raise
    return search.table()


class _Search:
    """Pieces that always tile the range, each with the strongest proof that covers it."""

    def __init__(self, family: Family, ranges: Ranges, executor: Executor | None) -> None:
        self.family, self.ranges, self.executor = family, ranges, executor
        self.pieces = {ranges: open_proof(ranges, "not tried")}
        self.gains: dict[
            Ranges, float
        ] = {}  # What halving a piece may bring, where it is positive.

    def run(self, most: int) -> Iterator[None]:
        """Make at most so many proofs, and pause after each."""
        new, parts = [self.ranges], 2 ** len(self.ranges)
        while (
            len(new) < parts ** _FIRST_HALVINGS[len(self.ranges) - 1] and len(new) * parts <= most
        ):
            new = self._halved(new)
        yield from self._prove(new)
        if all(proof.morse_graph is None for proof in self.pieces.values()):
            self.family.certificate(new[0])  # Every piece was refused, and this raises why.
        while count := min((most := most - len(new)) // parts, len(self.gains)):
            count = min(count, max(_ROUND, int(len(self.pieces) * _ROUND_SHARE)))
            new = self._halved(nlargest(count, self.gains, self.gains.__getitem__))
            yield from self._prove(new)

    def table(self) -> Sweep:
        regions = [
            Region(ranges, proof.verdict, proof.morse_graph, (proof,), self.family)
            for ranges, proof in self.pieces.items()
        ]
        rows = joined(regions, lambda row: (row.verdict, row.morse_graph))
        return Sweep(rows, self.family, self.ranges)

    def _halved(self, old: Sequence[Ranges]) -> list[Ranges]:
        halves = {half: self.pieces[each] for each in old for half in product(*map(_halves, each))}
        gone = set(old)
        # One assignment, so that an interrupt never finds a gap.
        self.pieces = {each: p for each, p in self.pieces.items() if each not in gone} | halves
        self.gains = {each: gain for each, gain in self.gains.items() if each not in gone}
        return list(halves)

    def _prove(self, new: list[Ranges]) -> Iterator[None]:
        results = in_order(self.family.proof, new, self.executor)
        for proof, hopes in zip(results, self._hopes(new), strict=True):
            ranges, kept = proof.ranges, self.pieces[proof.ranges]
            if proof.strength >= kept.strength:
                kept = self.pieces[ranges] = proof
            share = float(size(ranges) / size(self.ranges))
            gain = share * hopes[kept.strength]
            if gain and share > _NARROWEST ** len(ranges) and kept.morse_graph != ():
                self.gains[ranges] = gain
            yield

    def _hopes(self, pieces: list[Ranges]) -> Any:
        """For each piece and each `Strength` that it may have, the worth of a stronger verdict."""
        probes = _PROBES[len(self.ranges) - 1]
        places = (
            np.indices([probes] * len(self.ranges)).reshape(len(self.ranges), -1) + 0.5
        ) / probes
        ends = np.array([[each[1:] for each in piece] for piece in pieces], float)
        values = ends[..., :1] + (ends[..., 1:] - ends[..., :1]) * places
        named = {each.name: values[:, axis].ravel() for axis, each in enumerate(self.ranges)}
        stays, period, several = sightings(self.family.formula, self.family.grid.box, named)
        if self.family.effort:
            hoped = np.where(period > 0, Strength.STABLE_ORBIT, Strength.CHAOS)
        else:
            hoped = np.where(stays & (period != 1), Strength.ATTRACTOR, Strength.OPEN)
        worth = np.where(
            stays, np.where(period > 0, 1 / np.maximum(period, 1), _APERIODIC), _LEAVING
        )
        hoped[several], worth[several] = Strength.BISTABLE, _SEVERAL
        worth = worth[:, None] * (np.arange(len(Strength)) < hoped[:, None]) * _BY_STRENGTH
        return worth.reshape(len(pieces), -1, len(Strength)).mean(1)


def _halves(parameter: Parameter) -> list[Parameter]:
    """Its two parts, which meet at a short decimal within a tenth of its length of the middle."""
    name, lo, hi = parameter
    unit = Fraction(10) ** floor(log10((hi - lo) / 5))
    middle = round((lo + hi) / 2 / unit) * unit
    return [Parameter(name, *ends) for ends in pairwise((lo, middle, hi))]
