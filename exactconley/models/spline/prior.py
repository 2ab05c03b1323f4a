"""A stated spline model: everything but the samples. spec/ defines each field."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

from exactconley import limits
from exactconley.errors import InputError, shown
from exactconley.exact.arguments import positives, record, sized
from exactconley.exact.numbers import positive, rational, text, whole

_FIELDS = "kind", "range", "pieces", "order", "stiffness", "weights", "floor"


@dataclass(frozen=True)
class SplinePrior:
    """f is a sum of ``pieces + 3`` cubic B-splines on equal pieces of [lo, hi].

    A sample in piece k has noise of variance s^2 / weights[k]. Difference j of the coefficients has
    variance s^2 / stiffness[j]. The prior of s^2 is proportional to exp(-floor / 2s^2) / s^2.
    """

    lo: Fraction
    hi: Fraction
    order: int
    stiffness: tuple[Fraction, ...]
    weights: tuple[Fraction, ...]
    floor: Fraction

    @classmethod
    def of(cls, stated: Any) -> Self:
        """Read the ``model`` object of a certificate."""
        record(stated, "model", *_FIELDS)
        if not isinstance(stated["kind"], str) or stated["kind"] != "spline":
            raise InputError(f'model.kind: {shown(stated["kind"])} is unknown; give "spline"')
        pieces = whole(stated["pieces"], "model.pieces", 1, limits.SPLINE_PIECES)
        order = whole(stated["order"], "model.order", 2, 3)
        lo, hi = (rational(end, "model.range") for end in sized(stated["range"], "model.range", 2))
        if lo >= hi:
            raise InputError(f"model.range: {shown(stated['range'])} needs lo < hi")
        stiffness = positives(stated["stiffness"], "model.stiffness", pieces + 3 - order)
        weights = positives(stated["weights"], "model.weights", pieces)
        return cls(lo, hi, order, stiffness, weights, positive(stated["floor"], "model.floor"))

    @property
    def pieces(self) -> int:
        """The number of pieces."""
        return len(self.weights)

    @property
    def width(self) -> Fraction:
        """The length of one piece."""
        return (self.hi - self.lo) / self.pieces

    def knot(self, k: int) -> Fraction:
        """Where piece k starts."""
        return self.lo + k * self.width

    def to_dict(self) -> dict[str, Any]:
        """The form that a certificate holds."""
        return {
            "kind": "spline",
            "range": [text(self.lo), text(self.hi)],
            "pieces": self.pieces,
            "order": self.order,
            "stiffness": [text(value) for value in self.stiffness],
            "weights": [text(value) for value in self.weights],
            "floor": text(self.floor),
        }
