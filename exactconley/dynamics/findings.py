"""The one vocabulary of findings, on the line and on a grid. Only the witnesses differ.

spec/theorems.md has the theorems.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import product
from typing import Any, Literal, TypeAlias, get_args

from exactconley.exact.numbers import decimal_context, decimal_text

Kind: TypeAlias = Literal[
    "chaos",
    "bistability",
    "stable-orbit",
    "attractor",
    "periodic-orbit",
    "repelling-fixed-point",
    "fixed-point",
    "connecting-orbit",
]
# A report lists findings in this order.
KINDS: tuple[Kind, ...] = get_args(Kind)

# The (lo, hi) of each axis.
Box: TypeAlias = tuple[tuple[Fraction, Fraction], ...]


@dataclass(frozen=True, kw_only=True, repr=False)
class Finding:
    """Something that the map has, with at least the certified probability.

    With ``every_interpolant``, every continuous map through the samples has it. An attribute that
    does not apply to a kind is None. A subclass adds a witness, and says where the finding is.
    """

    kind: Kind
    # The position of the tile or Morse set that shows it.
    tile: int | None = None
    every_interpolant: bool = False
    # An orbit's least period, or the number of pieces that an attractor cycles through.
    period: int | None = None
    # On a grid, the steps after which an orbit is back. Its least period divides them.
    returns: int | None = None
    # A lower bound on the topological entropy.
    entropy: Decimal | None = None
    # The tile in which a connecting orbit ends.
    to: int | None = None
    # How many disjoint attractors bistability counts.
    attractors: int | None = None
    # Whether each piece of an attractor has the index of a circle.
    ring: bool = False

    @property
    def region(self) -> list[Box]:
        """Boxes that hold it, if any are known: for an orbit, one for each point, in turn."""
        return []

    @property
    def near(self) -> list[tuple[Fraction, ...]]:
        """An estimate of where in each of those boxes an orbit lies."""
        return [tuple(_middle(*side) for side in box) for box in self.region]

    @property
    def intervals(self) -> list[tuple[Fraction, Fraction]]:
        """`region`, for a map of one variable."""
        return [box[0] for box in self.region if len(box) == 1]

    @property
    def name(self) -> str:
        """Its kind and period, in the few words that fit in a figure."""
        period = self.period or 1
        if self.kind == "stable-orbit":
            return "stable fixed point" if period == 1 else f"stable orbit, period {period}"
        if self.kind == "periodic-orbit" and period > 1:
            return f"orbit of period {period}"
        noun = "attracting ring" if self.ring else self.kind.replace("-", " ")
        return f"{noun}, period {period}" if period > 1 else noun

    def place(self) -> str:
        """`region` in words, or nothing."""
        return ""

    def to_dict(self) -> dict[str, Any]:
        """The form that a certificate holds, with the witness that the checker proves."""
        if self.kind == "bistability":
            return {"kind": self.kind, "every_interpolant": False, "attractors": self.attractors}
        if self.period is None:
            return {"kind": self.kind, "period_divides": self.returns}
        return {"kind": self.kind, "period": self.period}

    def __str__(self) -> str:
        place, period = self.place(), self.period

        def at(lead: str) -> str:
            return lead + place if place else ""

        match self.kind:
            case "chaos":
                least = decimal_text(decimal_context(6).plus(self.entropy or 0))
                return f"chaos{at(' in ')}: topological entropy at least {least}"
            case "bistability":
                word = "bistability" if self.attractors == 2 else "multistability"
                return f"{word}: at least {self.attractors} disjoint attractors"
            case "stable-orbit":
                orbit = "fixed point" if period == 1 else f"orbit of period {period}"
                return f"a stable {orbit}{at(', which attracts all of ')}"
            case "attractor" if period == 1:
                ring = "a ring: an attractor with the index of a circle"
                return ring if self.ring else f"an attractor{at(' in ')}"
            case "attractor":
                pieces = "rings" if self.ring else "intervals" if place else "pieces"
                return f"an attractor that cycles through {period} {pieces}{at(', ')}"
            case "periodic-orbit" if period is None:
                return f"a periodic orbit whose period divides {self.returns}"
            case "periodic-orbit":
                return f"an orbit of least period {period}{at(' through ')}"
            case "repelling-fixed-point":
                return f"a repelling fixed point{at(', the only fixed point in ')}"
            case "fixed-point":
                return f"a fixed point{at(' in ')}"
            case "connecting-orbit":
                return f"a connecting orbit from tile {self.tile} to tile {self.to}"

    def __repr__(self) -> str:
        return f"<finding: {self}>"


def _middle(lo: Fraction, hi: Fraction) -> Fraction:
    """The midpoint, or 0 if that is in the middle half. A box around 0 is seldom centred."""
    return Fraction(0) if 2 * abs(lo + hi) <= hi - lo else (lo + hi) / 2


def disjoint_attractors(findings: Sequence[Finding]) -> list[Finding]:
    """Stable orbits that are known to differ, and the attractors that hold none of them."""
    orbits: list[Finding] = []
    for each in findings:
        if each.kind == "stable-orbit" and all(_apart(each, other) for other in orbits):
            orbits.append(each)
    # Those that indices show are disjoint from each other.
    attractors = [each for each in findings if each.kind == "attractor"]
    return orbits + [each for each in attractors if all(_apart(each, o) for o in orbits)]


def _apart(one: Finding, other: Finding) -> bool:
    if None not in (one.tile, other.tile) and one.tile != other.tile:
        return True
    pairs = list(product(one.region, other.region))
    return bool(pairs) and not any(_meet(*pair) for pair in pairs)


def _meet(one: Box, other: Box) -> bool:
    return all(a <= d and c <= b for (a, b), (c, d) in zip(one, other, strict=True))


def bistability(findings: Sequence[Finding]) -> list[Finding]:
    """That finding, if these show two disjoint attractors or more."""
    count = len(disjoint_attractors(findings))
    return [Finding(kind="bistability", attractors=count)] if count > 1 else []
