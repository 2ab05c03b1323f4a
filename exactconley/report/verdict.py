"""The verdict: what the findings come to, in one sentence of a user's words."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from exactconley.dynamics.findings import Finding, disjoint_attractors
from exactconley.exact.numbers import decimal_context, decimal_text, text

# More points of an orbit, or more attractors, would not fit in a sentence.
_MOST_POINTS, _MOST_ATTRACTORS = 4, 3
# A box this narrow for its place is a point, and gets three digits. More would not be read.
_POINT = Fraction(1, 10**8)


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
        named = sorted(attractors[:_MOST_ATTRACTORS], key=lambda f: f.region)
        ways = [_does(each, named) for each in named]
        ways += ["ends in another"] * (len(attractors) > len(ways))
        count = len(attractors)
        lead = "is bistable" if count == 2 else f"has at least {count:,} attractors"
        how = "it either" if seen else "depending on its start, it"  # Noise may switch a series.
        return "bistable", None, f"{lead}: {how} {' or '.join(ways)}{also}"
    only = attractors[0] if attractors else None
    period = only.period if only and only.period != 1 else None
    shape = ""
    if only and (only.kind == "stable-orbit" or period or only.ring):
        shape = _does(only, [only]) + ("" if seen else " from nearby starts")
        if only.kind == "stable-orbit":
            return "cycle" if period else "steady", period, shape + also
    if chaotic:
        words = chaotic.replace("has chaotic orbits", "is chaotic") if seen else chaotic
        return "chaotic", None, f"{words}, and {shape}" if shape else words
    return ("cycle" if period else "ring", period, shape) if shape else None


def _does(attractor: Finding, named: Sequence[Finding]) -> str:
    """What the orbits near an attractor or a stable orbit do, as one of those ``named``."""
    period = attractor.period or 1
    if attractor.ring:
        return "is drawn to a ring" if period == 1 else f"cycles through {period} rings"
    if period > _MOST_POINTS or len(attractor.region) != period:
        if attractor.kind == "stable-orbit":
            return f"cycles with period {period}"
        return f"{'alternates between' if period == 2 else 'cycles through'} {period} regions"
    if period == 1 and attractor.kind == "attractor":
        return f"stays in {attractor.place() or f'Morse set {attractor.tile}'}"
    *points, last = _points(attractor, named)
    if period == 1:
        return f"settles at about {last}"
    if period == 2:
        return f"alternates between about {points[0]} and {last}"
    if attractor.kind == "attractor":  # Inside its pieces, orbits may have any period, or none.
        return f"cycles through {period} regions, at about {', '.join(points)} and {last}"
    return f"cycles with period {period} through about {', '.join(points)} and {last}"


def _points(finding: Finding, named: Sequence[Finding]) -> list[str]:
    """Its places in turn, from the least on, with digits that tell all those named apart."""
    places = [place for each in named for place in zip(each.near, each.region, strict=True)]
    near, spelled = finding.near, []
    for point, own in zip(near, finding.region, strict=True):
        parts = []
        for a, (value, (lo, hi)) in enumerate(zip(point, own, strict=True)):
            others = [p[a] for p, box in places if hi < box[a][0] or box[a][1] < lo]
            gap = min(abs(value - other) for other in (Fraction(0), *others))
            parts.append(_about(value, hi - lo, gap))
        spelled.append(parts[0] if len(parts) == 1 else f"({', '.join(parts)})")
    first = near.index(min(near))
    return spelled[first:] + spelled[:first]


def _about(value: Fraction, width: Fraction, gap: Fraction) -> str:
    """An estimate in a box of this width, which lies ``gap`` from zero or from another place.

    It is rounded to the width, but keeps a digit of the gap unless that is lost in the width.
    """
    unit = gap / 100 if width < _POINT * gap else max(min(width, gap / 3), width / 30)
    unit = _power_below(unit or Fraction(1))
    return text(round(value / unit) * unit)


def _power_below(size: Fraction) -> Fraction:
    """The largest power of ten that is at most this size."""
    return Fraction(10) ** decimal_context(2).divide(size.numerator, size.denominator).adjusted()
