"""One proof of a sweep, on one box of parameters, and the little that is kept of it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple, TypeAlias

import numpy as np

from exactconley.certificates.cubical import CubicalCertificate
from exactconley.certificates.prove import proved
from exactconley.dynamics.boxes.maps import Map
from exactconley.dynamics.boxes.orbits import Orbit, proved_orbit
from exactconley.dynamics.boxes.settling import placed
from exactconley.dynamics.cubical.grid import Floats, Grid
from exactconley.dynamics.morse_graph import closure_and_covers
from exactconley.errors import InputError
from exactconley.exact.formula import Formula, Parameter
from exactconley.report.verdict import Verdict
from exactconley.search.chaos import find_chaos
from exactconley.search.continuation import Followed, follow
from exactconley.search.orbits import OrbitSearch

Ranges: TypeAlias = tuple[Parameter, ...]

_DRAWN = 16  # The slices of a piece through which the diagram draws an orbit.


class Strength(IntEnum):
    """How much a verdict says, in the order in which `prove` prefers them."""

    OPEN = 0
    ATTRACTOR = 1  # One that cycles through its pieces, or a ring.
    CHAOS = 2
    STABLE_ORBIT = 3
    BISTABLE = 4


class Node(NamedTuple):
    """A Morse set: its Conley index, or None if that is undefined, and the sets just below it."""

    conley_index: str | None
    below: tuple[int, ...]


class Job(NamedTuple):
    """A piece, and what to seek there beyond its Morse graph."""

    ranges: Ranges
    orbits: bool = False
    chaos: bool = False


class Proof(NamedTuple):
    """What holds on a job's piece. ``paths`` has the (parameter, x) along each stable point."""

    job: Job
    verdict: Verdict
    strength: Strength = Strength.OPEN
    morse_graph: tuple[Node, ...] | None = None
    paths: tuple[Floats, ...] = ()


@dataclass(frozen=True)
class Family:
    """A formula with parameters, and how it is proved."""

    formula: Formula
    grid: Grid
    effort: float

    def proof(self, job: Job) -> Proof:
        """All that is kept of a piece. Its certificates are large, and can be made again."""
        try:
            result, followed = self._search(job)
        except InputError as error:  # The map may be undefined, or too costly, just here.
            return open_proof(job, f"not proved: {error}")
        verdict = _with(result, [each.orbit for each in followed]).verdict
        strength, words = _meaning(verdict, bool(followed))
        words = words if result.morse_sets else "every orbit leaves the box"
        paths = [
            path for each in followed if len(job.ranges) == 1 for path in _paths(each, *job.ranges)
        ]
        return Proof(
            job, replace(verdict, sentence=words), strength, _morse_graph(result), (*paths,)
        )

    def certificates(self, proof: Proof) -> Iterator[CubicalCertificate]:
        """One for the piece's Morse graph and chaos, and one for each slice of its orbits."""
        result, followed = self._search(proof.job)
        yield result
        for k in range(len(followed[0].slices) if followed else 0):
            f = Map(self.formula.within(followed[0].slices.parameters(k)))
            cycles = (boxes[k :: len(slices)] for _, slices, boxes in followed)
            orbits = list(filter(None, (proved_orbit(f, c, c, self.grid.box) for c in cycles)))
            assert len(orbits) == len(followed)
            own = _with(proved(f.formula, Grid(self.grid.box, 1), 0), orbits)
            if proof.verdict.kind == "bistable" != own.verdict.kind:  # It rests on Morse sets too.
                own = _with(proved(f.formula, self.grid, 0), orbits)
            yield own

    def _search(self, job: Job) -> tuple[CubicalCertificate, list[Followed]]:
        formula = self.formula.within(job.ranges)
        result, followed = proved(formula, self.grid, 0), []
        if job.orbits and result.morse_sets:
            middles = [Parameter(name, *[(lo + hi) / 2] * 2) for name, lo, hi in job.ranges]
            seen = OrbitSearch(Map(formula.within(middles)), self.grid, self.effort).stable()
            names = [each.name for each in middles]
            followed = follow(Map(formula), [o.boxes.centre for o in seen], self.grid, names)
        if job.chaos and result.morse_sets and not followed:
            # Any entropy decides the verdict, and more effort would only raise its bound.
            chaos = find_chaos(Map(formula), result.morse_sets, min(self.effort, 1))
            result = replace(result, chaos=chaos)
        return result, followed


def _with(result: CubicalCertificate, orbits: list[Orbit]) -> CubicalCertificate:
    return replace(result, orbits=placed(orbits, result.morse_sets))


def open_proof(job: Job, why: str) -> Proof:
    """What stands for a proof that was not made."""
    return Proof(job, Verdict("undecided", None, False, why))


def _paths(followed: Followed, parameter: Parameter) -> Iterator[Floats]:
    count = len(followed.slices)
    values = np.linspace(float(parameter.lo), float(parameter.hi), 2 * count + 1)[1::2]
    drawn = np.linspace(0, count - 1, _DRAWN).astype(int)
    for x in followed.boxes.centre[:, 0].reshape(-1, count):
        yield np.column_stack([values, x])[drawn]


def _meaning(verdict: Verdict, stable: bool) -> tuple[Strength, str]:
    """The verdict, in words that name no place, so that they also hold on a neighbouring piece."""
    period = verdict.period
    match verdict.kind:
        case "bistable":
            return Strength.BISTABLE, "two or more attractors"
        case "steady":
            return Strength.STABLE_ORBIT, "a stable fixed point"
        case "cycle" if stable:
            return Strength.STABLE_ORBIT, f"a stable cycle of period {period}"
        case "cycle":
            return Strength.ATTRACTOR, f"an attractor that cycles through {period} regions"
        case "chaotic":
            return Strength.CHAOS, "chaotic orbits"
        case "ring":
            return Strength.ATTRACTOR, "an attractor shaped like a ring"
    return Strength.OPEN, "undecided"


def _morse_graph(result: CubicalCertificate) -> tuple[Node, ...]:
    """The Morse graph without the sets of trivial index, which come and go with the grid."""
    sets = [each for each in result.morse_sets if each.index is None or each.index.rank]
    kept = {each.position for each in sets}
    sets.sort(key=lambda each: (len(kept.intersection(each.below)), str(each.index), each.bounds))
    place = {each.position: k for k, each in enumerate(sets)}
    order = closure_and_covers([[place[j] for j in each.below if j in kept] for each in sets])
    return tuple(
        Node(None if each.index is None else str(each.index), covers)
        for each, (_, covers) in zip(sets, order, strict=True)
    )
