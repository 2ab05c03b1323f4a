"""One proof of a sweep, on one box of parameters, and the little that is kept of it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple, TypeAlias

import numpy as np

from exactconley.certificates.cubical import CubicalCertificate
from exactconley.certificates.prove import proved
from exactconley.dynamics.boxes.maps import Map
from exactconley.dynamics.boxes.orbits import proved_orbit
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
            return open_proof(job.ranges, f"not proved: {error}")
        orbits = placed([each.orbit for each in followed], result.morse_sets)
        verdict = replace(result, orbits=orbits).verdict
        strength, words = _meaning(verdict, bool(orbits))
        words = words if result.morse_sets else "every orbit leaves the box"
        paths = [
            path for each in followed if len(job.ranges) == 1 for path in _paths(each, *job.ranges)
        ]
        return Proof(
            job, replace(verdict, sentence=words), strength, _morse_graph(result), (*paths,)
        )

    def certificates(self, job: Job) -> Iterator[CubicalCertificate]:
        """One for the piece's Morse graph and chaos, and one for each slice of a stable orbit."""
        result, followed = self._search(job)
        yield result
        for _, slices, boxes in followed:
            for k in range(len(slices)):
                formula, own = self.formula.within(slices.parameters(k)), boxes[k :: len(slices)]
                orbit = proved_orbit(Map(formula), own, own, self.grid.box)
                assert orbit is not None
                yield replace(proved(formula, Grid(self.grid.box, 1), 0), orbits=(orbit,))

    def _search(self, job: Job) -> tuple[CubicalCertificate, list[Followed]]:
        formula = self.formula.within(job.ranges)
        result = proved(formula, self.grid, 0)
        if not (result.morse_sets and (job.orbits or job.chaos)):
            return result, []
        f, followed = Map(formula), []
        if job.orbits:
            middles = [Parameter(name, *[(lo + hi) / 2] * 2) for name, lo, hi in job.ranges]
            seen = OrbitSearch(Map(formula.within(middles)), self.grid, self.effort).stable()
            names = [each.name for each in middles]
            tried = (follow(f, o.boxes.centre, self.grid, names) for o in seen)
            followed = list(filter(None, tried))
        if job.chaos and not followed:
            # Any entropy decides the verdict, and more effort would only raise its bound.
            result = replace(result, chaos=find_chaos(f, result.morse_sets, min(self.effort, 1)))
        return result, followed


def open_proof(ranges: Ranges, why: str) -> Proof:
    """What stands for a proof that was not made."""
    return Proof(Job(ranges), Verdict("undecided", None, False, why))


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
