"""`sweep`: what a formula does over a range of one or two parameters."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from fractions import Fraction
from heapq import nlargest
from itertools import pairwise, product
from math import floor, log2, log10
from typing import Any

import numpy as np

from exactconley.certificates.prove import read_effort
from exactconley.dynamics.boxes.maps import is_wide
from exactconley.dynamics.cubical.formulas import VARIABLES
from exactconley.dynamics.cubical.grid import Grid
from exactconley.errors import InputError
from exactconley.exact.arguments import checked_executor
from exactconley.exact.formula import Formula, Parameter, Source, read_formula, read_parameters
from exactconley.exact.numbers import Number, whole
from exactconley.progress import track
from exactconley.search.continuation import PARTS
from exactconley.search.scouting import Sighting, sightings
from exactconley.tables.pieces import Family, Job, Ranges, Strength, open_proof
from exactconley.tables.regions import Region, Sweep, joined, size
from exactconley.tables.workers import in_order

# By the number of variables: the cells along each axis with which a proof takes some 30 ms.
_CELLS = 1024, 1024, 64
# By the number of parameters: the proofs at an effort of 1, the pieces of the first round, and the
# values along each axis of a piece at which float orbits are tried.
_PROOFS, _FIRST_PIECES, _PROBES = (600, 2000), (32, 256), (8, 2)
# So many pieces are halved in one round, or this share of all if that is more. Larger rounds keep
# more workers busy, and choose their pieces less well.
_ROUND, _ROUND_SHARE = 16, 1 / 8
# A piece is halved in the order of its share of the range times the worth of a stronger verdict.
# For a stable orbit that is 1/period. These are the worths where float orbits show other things.
_APERIODIC, _LEAVING, _BISTABLE = 1 / 4, 1 / 16, 1
# What is left of that worth, by the `Strength` that is already proved.
_LEFT = 1, 1, 1 / 2, 1 / 4, 0
# No piece is halved for less than this much of the range, divided by the number of proofs.
_LEAST_GAIN = 1 / 128
# Off the line a search for chaos counts as so many proofs. Until one succeeds, only so many are
# made on pieces of each size, since the pieces may all be too large.
_CHAOS_COST, _CHAOS_TRIALS = 12, 4
_LONGEST = 1e200  # Of a range, and its inverse the shortest. The search works in floats.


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
    ranges = tuple(filter(is_wide, given))
    _check_ranges(ranges, formula)
    family = Family(formula, grid, read_effort(effort))
    usual = int(_PROOFS[len(ranges) - 1] * max(1, family.effort))
    most = usual if proofs is None else whole(proofs, "proofs", 1)
    search = _Search(family, ranges, most, executor)
    try:
        for _ in track(search.run(), "proofs", most):
            pass
    except BaseException as error:
        vars(error)["table"] = search.table()
        error.add_note("sweep kept its finished rows in this exception's `table`")
        raise
    return search.table()


def _check_ranges(ranges: Ranges, formula: Formula) -> None:
    if len(ranges) not in (1, 2):
        raise InputError(
            f"parameters: {len(ranges)} have a range that shows in nine digits; give one or two a "
            "range, such as r from 2.5 to 4, and each of the others one value"
        )
    for each in ranges:
        if each not in formula.parameters:
            raise InputError(f"parameter {each.name}: f does not use it; leave it out")
        if not 1 / _LONGEST <= each.hi - each.lo <= _LONGEST:
            raise InputError(f"parameter {each.name}: its range is beyond floats; rescale it")


class _Search:
    """Pieces that always tile the range, each with the strongest proof that covers it."""

    def __init__(
        self, family: Family, ranges: Ranges, most: int, executor: Executor | None
    ) -> None:
        self.family, self.ranges, self.executor = family, ranges, executor
        self.left, self.least_gain = most, _LEAST_GAIN / most
        self.pieces = {ranges: open_proof(Job(ranges), "not tried")}
        self.gains: dict[Ranges, float] = {}  # Of the pieces that are worth halving.
        self.trials: Counter[int] = Counter()  # The searches for chaos, by the size of the piece.

    def run(self) -> Iterator[None]:
        """Make the proofs, and pause after each."""
        new, parts = [self.ranges], 2 ** len(self.ranges)
        first = min(_FIRST_PIECES[len(self.ranges) - 1], self.left)
        while len(new) * parts <= first and all(map(_can_halve, new)):
            new = self._halved(new)
        yield from self._prove(new)
        if all(proof.morse_graph is None for proof in self.pieces.values()):
            next(self.family.certificates(self.pieces[new[0]]))  # All were refused. This says why.
        while self.gains and self.left >= parts:
            count = min(self.left // parts, max(_ROUND, int(len(self.pieces) * _ROUND_SHARE)))
            yield from self._prove(
                self._halved(nlargest(count, self.gains, self.gains.__getitem__))
            )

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
        seen = self._scouted(new)
        self.left -= len(new)
        jobs = list(map(self._job, new, seen))
        for proof, own in zip(in_order(self.family.proof, jobs, self.executor), seen, strict=True):
            ranges = proof.job.ranges
            if proof.strength >= self.pieces[ranges].strength:
                self.pieces[ranges] = proof
            gain = self._share(ranges) * self._worth(own, self.pieces[ranges].strength)
            if gain > self.least_gain and proof.morse_graph != () and _can_halve(ranges):
                self.gains[ranges] = gain
            yield

    def _scouted(self, pieces: list[Ranges]) -> list[Sighting]:
        k, probes = len(self.ranges), _PROBES[len(self.ranges) - 1]
        places = (np.indices([probes] * k).reshape(k, -1) + 0.5) / probes
        ends = np.array([[each[1:] for each in piece] for piece in pieces], float)
        values = ends[..., :1] + (ends[..., 1:] - ends[..., :1]) * places
        named = {each.name: values[:, axis].ravel() for axis, each in enumerate(self.ranges)}
        seen = sightings(self.family.formula, self.family.grid.box, named)
        return list(map(Sighting, *(each.reshape(len(pieces), -1) for each in seen)))

    def _job(self, ranges: Ranges, seen: Sighting) -> Job:
        if not self.family.effort:
            return Job(ranges)
        chaos = self.pieces[ranges].strength < Strength.CHAOS
        if chaos and self.family.grid.dimension > 1:
            level = round(log2(self._share(ranges)) / len(ranges))
            found = any(proof.strength == Strength.CHAOS for proof in self.pieces.values())
            chaos = (seen.sensitive | ~seen.stays).any() and self.left >= _CHAOS_COST
            chaos = chaos and (found or self.trials[level] < _CHAOS_TRIALS)
            self.trials[level] += chaos
            self.left -= _CHAOS_COST * chaos
        return Job(ranges, bool((seen.stays & ~seen.sensitive).any()), bool(chaos))

    def _worth(self, seen: Sighting, proved: Strength) -> float:
        """The mean worth of the stronger verdicts that a piece's float orbits suggest."""
        period, stays, sensitive, several = seen
        cases = [several, period > 0, stays & ~sensitive]
        hoped = np.select(
            cases, [Strength.BISTABLE, Strength.STABLE_ORBIT, Strength.ATTRACTOR], Strength.CHAOS
        )
        if not self.family.effort:  # Only attractors can be found.
            hoped = np.where(several, hoped, Strength.ATTRACTOR * (stays & (period != 1)))
        worth = np.select(
            [*cases[:2], stays], [_BISTABLE, 1 / period.clip(1), _APERIODIC], _LEAVING
        )
        return float((worth * (hoped > proved)).mean() * _LEFT[proved])

    def _share(self, ranges: Ranges) -> float:
        return float(size(ranges) / size(self.ranges))


def _can_halve(ranges: Ranges) -> bool:
    """Whether a half's slices would still be intervals along which a box can move."""
    parts = 4 * max(PARTS[len(ranges) - 1])
    return all(is_wide(p._replace(hi=p.lo + (p.hi - p.lo) / parts)) for p in ranges)


def _halves(parameter: Parameter) -> list[Parameter]:
    """Its two parts, which meet at a short decimal within a tenth of its length of the middle."""
    name, lo, hi = parameter
    unit = Fraction(10) ** floor(log10((hi - lo) / 5))
    middle = round((lo + hi) / 2 / unit) * unit
    return [Parameter(name, *ends) for ends in pairwise((lo, middle, hi))]
