"""One proof of a sweep, on one box of parameters, and the little that is kept of it."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, TypeAlias

import numpy as np

from exactconley.certificates.cubical import CubicalCertificate
from exactconley.certificates.prove import proved
from exactconley.dynamics.cubical.grid import Floats, Grid
from exactconley.dynamics.cubical.morse import closure_and_covers
from exactconley.errors import InputError
from exactconley.exact.formula import Formula, Parameter
from exactconley.report.verdict import Verdict

Ranges: TypeAlias = tuple[Parameter, ...]


class Strength(IntEnum):
    """How much a verdict says, in the order in which `prove` prefers them."""

    OPEN = 0
    ATTRACTOR = 1  # One that cycles through its pieces, or a ring.
    CHAOS = 2
    STABLE_ORBIT = 3
    BISTABLE = 4


class Node(NamedTuple):
    """A Morse set: its Conley index, or None if that is undefined, and the sets just below it."""

    index: str | None
    below: tuple[int, ...]


class Proof(NamedTuple):
    """What holds on ``ranges``.

    With one parameter, each point of a stable orbit stays near a segment, which ``orbits`` has as
    the parameter and x at its two ends.
    """

    ranges: Ranges
    verdict: Verdict
    strength: Strength = Strength.OPEN
    morse_graph: tuple[Node, ...] | None = None
    orbits: Floats = np.zeros((0, 2, 2))


@dataclass(frozen=True)
class Family:
    """A formula with parameters, and how it is proved."""

    formula: Formula
    grid: Grid
    effort: float

    def certificate(self, ranges: Ranges) -> CubicalCertificate:
        """The result of `prove` on these intervals."""
        return proved(self.formula.within(ranges), self.grid, self.effort)

    def proof(self, ranges: Ranges) -> Proof:
        """The same in brief. A certificate is large, and can be made again."""
        try:
            result = self.certificate(ranges)
        except InputError as error:  # The map may be undefined or too costly just here.
            return open_proof(ranges, f"not proved: {error}")
        stable = [each.boxes for each in result.orbits if each.kind == "stable-orbit"]
        _, lo, hi = ranges[0]
        segments = [
            [(lo, x - move), (hi, x + move)]
            for boxes in stable
            for x, move in zip(boxes.centre[:, 0], boxes.drift[:, 0].sum(1), strict=True)
        ]
        orbits = np.array(segments, float).reshape(-1, 2, 2)
        strength, words = _meaning(result, bool(stable))
        verdict = Verdict(result.verdict.kind, result.verdict.period, result.verdict.proved, words)
        return Proof(ranges, verdict, strength, _morse_graph(result), orbits)


def open_proof(ranges: Ranges, why: str) -> Proof:
    """What stands for a proof that was not made."""
    return Proof(ranges, Verdict("undecided", None, False, why))


def _meaning(result: CubicalCertificate, stable: bool) -> tuple[Strength, str]:
    """The verdict, in words that name no place, so that they also hold on a neighbouring piece."""
    period = result.verdict.period
    match result.verdict.kind:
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
            return Strength.ATTRACTOR, "an attracting ring"
    return Strength.OPEN, "open" if result.morse_sets else "every orbit leaves the box"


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
