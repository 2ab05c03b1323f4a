"""The tensor model, behind the seam that all models share."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple, Self

import numpy as np

from exactconley.dynamics.space import Space
from exactconley.errors import InputError, shown
from exactconley.exact.arguments import listed
from exactconley.exact.enclosure import Enclosure
from exactconley.exact.points import Points
from exactconley.models.model import Chances, Description, Draws, Model, Precision
from exactconley.models.tensor.choice import check_shape
from exactconley.models.tensor.draws import BandDraws
from exactconley.models.tensor.law import Bands, Law
from exactconley.models.tensor.model import Copy, TensorModel


class BandClaim(NamedTuple):
    """That each component keeps its band, and a bound on the chance that one does not."""

    bands: Bands
    failure: Enclosure


@dataclass(frozen=True, eq=False)
class SampledMap(Model[BandClaim]):
    """A smooth map of two or three variables, seen through Gaussian noise."""

    law: Law
    space: tuple[Space, ...]

    @classmethod
    def of(cls, x: Points, y: Points, stated: Any, space: Any) -> Self:
        """The model that ``stated`` describes or, if that is None, one fitted to the samples."""
        check_shape(x, y)
        sides = _sides(space, x)
        if stated is None:
            return cls(Law.fitted(x, y, sides), sides)
        law = Law.of(x, y, TensorModel.of(stated, x, y))
        for a, (side, ends) in enumerate(zip(sides, law.model.ranges, strict=True)):
            if any(side.clipped(end) != end for end in ends):
                raise InputError(
                    f"model.range[{a}]: it reaches outside the space {side}; narrow it"
                )
        return cls(law, sides)

    @property
    def is_delay_map(self) -> bool:
        """Whether a point is successive values of one series, which the map moves on by a step."""
        copied = [c.axis if isinstance(c, Copy) else None for c in self.law.model.components]
        return copied == [*range(1, len(copied)), None]

    @property
    def names(self) -> tuple[str, ...]:
        """The user's names for the axes."""
        given = [column.name for column in self.law.x.columns]
        if self.is_delay_map and len(set(given)) == 1:
            return tuple(f"{given[0] or 'x'}[{t}]" for t in ("t-2", "t-1", "t")[-len(given) :])
        return tuple(given) if all(given) else ("x1", "x2", "x3")[: len(given)]

    def chances(self, claims: BandClaim, precision: Precision, needed: Fraction) -> Chances:
        # The findings can hold although the map leaves the band, so the failure may be 0.
        most = claims.failure.upper
        probability = Enclosure.between(1 - Fraction(most), Fraction(1), 25)
        return Chances(probability, Enclosure(Decimal(0), most))

    def draws(self, claims: BandClaim) -> Draws:
        return BandDraws([(self.law.posteriors[k], band) for k, band in claims.bands.items()])

    def to_dict(self, claims: BandClaim) -> dict[str, Any]:
        sides = {"x": self.law.x, "y": self.law.y}
        bands = (claims.bands.get(k) for k in range(len(self.space)))
        return {
            **({"space": [side.to_list() for side in self.space]} if any(self.space) else {}),
            "model": self.law.model.to_dict(),
            "samples": {side: [c.texts() for c in sides[side].columns] for side in sides},
            "band": [band and band.to_dict() for band in bands],
        }

    def description(self) -> Description:
        levels = " and ".join(f"{self._noise(k)} in {self.names[k]}" for k in self.law.posteriors)
        cut = f" The map is cut off at {' x '.join(map(str, self.space))}." * any(self.space)
        return Description(
            f"the mean of y given x = ({', '.join(self.names)})",
            levels and f"The noise is estimated at {levels}.",
            f"Assumes that each of the {len(self.law.x):,} samples y is a smooth function of x "
            "plus independent Gaussian noise, and that x is exact. The probability is Bayesian, "
            f"and is proved for the tensor-product spline that the certificate states.{cut}",
        )

    def _noise(self, k: int) -> str:
        """The standard deviation of a component's noise, or its range if the noise is uneven."""
        posterior, (lo, hi) = self.law.posteriors[k], self.law.model.ranges[k]
        level, weights = posterior.noise * float(hi - lo), posterior.spline.weights
        ends = (1, 1) if weights is None else (weights.floats.max(), weights.floats.min())
        return " to ".join(dict.fromkeys(f"{float(f'{level / np.sqrt(w):.2g}'):g}" for w in ends))


def _sides(value: Any, x: Points) -> tuple[Space, ...]:
    """One side for each axis, which holds the samples' x."""
    d = len(x.columns)
    expected = f"a list of {d} pairs (lo, hi), one for each axis"
    pairs = [None] * d if value is None else listed(value, "space", expected)
    if len(pairs) != d:
        raise InputError(f"space: {shown(value)} is not {expected}")
    sides = tuple(Space.of(pair, f"space[{a}]") for a, pair in enumerate(pairs))
    for a, (side, column) in enumerate(zip(sides, x.columns, strict=True)):
        side.check(column, f"x[:, {a}]")
    return sides
