"""The verdict: what the findings come to, in one sentence of a user's words."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from typing import Any

from exactconley.dynamics.findings import Finding, disjoint_attractors
from exactconley.exact.numbers import decimal_context, decimal_text, text

# More points of an orbit, or more attractors, would not fit in a sentence.
_MOST_POINTS, _MOST_ATTRACTORS = 4, 3


@dataclass(frozen=True, repr=False)
class Verdict:
    """What a system does. If ``proved``, it rests on findings; otherwise it is an estimate.

    The proved kinds are steady, cycle, bistable, chaotic and ring. A series may also be noise, or
    one that changes, repeats, remembers or wanders. All else is undecided.
    """

    kind: str
    period: float | None
    proved: bool
    sentence: str

    def to_dict(self) -> dict[str, Any]:
        """The form that a row of a table holds."""
        return {"kind": self.kind, "period": self.period, "proved": self.proved}

    def __str__(self) -> str:
        return self.sentence

    def __repr__(self) -> str:
        return f"<verdict: {self}>"


def behaviour(findings: Sequence[Finding], *, seen: bool) -> tuple[str, int | None, str] | None:
    """The kind and the period that some findings decide, and what the system then does, in words.

    A finding is about some orbits only, unless it was ``seen`` in a series or nothing else exists.
    """
    attractors = disjoint_attractors(findings)
    chaos = max((f for f in findings if f.entropy), key=lambda f: f.entropy or 0, default=None)
    chaotic = ""
    if chaos and chaos.entropy:
        least = decimal_text(decimal_context(3).plus(chaos.entropy))
        chaotic = f"has chaotic orbits (entropy {least} or more)"
    also = f", and also {chaotic}" if chaotic else ""
    if len(attractors) > 1:
        ways = [
            _does(each) for each in sorted(attractors[:_MOST_ATTRACTORS], key=lambda f: f.region)
        ]
        ways += ["ends in another"] * (len(attractors) > len(ways))
        lead = "is bistable" if len(attractors) == 2 else f"has {len(attractors):,} attractors"
        return "bistable", None, f"{lead}: depending on its start, it {' or '.join(ways)}{also}"
    only = attractors[0] if attractors else None
    period = only.period if only and only.period != 1 else None
    if only and only.kind == "stable-orbit":
        words = _does(only) + ("" if seen else " from nearby starts") + also
        return "cycle" if period else "steady", period, words
    shape = _does(only) if only and (period or only.ring) else ""
    if chaotic:
        words = chaotic.replace("has chaotic orbits", "is chaotic") if seen else chaotic
        return "chaotic", None, f"{words}, and {shape}" if shape else words
    return ("cycle" if period else "ring", period, shape) if shape else None


def _does(attractor: Finding) -> str:
    """What the orbits near an attractor or a stable orbit do."""
    period = attractor.period or 1
    if attractor.ring:
        return "is drawn to a ring" if period == 1 else f"cycles through {period} rings"
    if period > _MOST_POINTS or len(attractor.region) != period:
        if attractor.kind == "stable-orbit":
            return f"cycles with period {period}"
        return f"{'alternates between' if period == 2 else 'cycles through'} {period} regions"
    if period == 1 and attractor.kind == "attractor":
        return f"stays in {attractor.place() or f'Morse set {attractor.tile}'}"
    *points, last = _points(attractor)
    if period == 1:
        return f"settles at about {last}"
    if period == 2:
        return f"alternates between about {points[0]} and {last}"
    return f"cycles with period {period} through about {', '.join(points)} and {last}"


def _points(finding: Finding) -> list[str]:
    """Its places in turn, from the least on, with the digits that their boxes support."""
    near, axes = finding.near, []
    for a, values in enumerate(zip(*near, strict=True)):
        width = min(box[a][1] - box[a][0] for box in finding.region)
        gaps = [abs(p - q) for p, q in combinations(values, 2) if abs(p - q) > width]
        # Three digits tell the points apart, and more would not be read.
        unit = _power_below(max(width, min(gaps, default=abs(values[0])) / 100) or Fraction(1))
        axes.append([text(round(value / unit) * unit) for value in values])
    spelled = [p[0] if len(p) == 1 else f"({', '.join(p)})" for p in zip(*axes, strict=True)]
    first = near.index(min(near))
    return spelled[first:] + spelled[:first]


def _power_below(size: Fraction) -> Fraction:
    """The largest power of ten that is at most this size."""
    return Fraction(10) ** decimal_context(2).divide(size.numerator, size.denominator).adjusted()
