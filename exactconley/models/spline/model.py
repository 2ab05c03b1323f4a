"""The spline model, behind the seam that all models share."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

import numpy as np

from exactconley.diagnosis.jumps import jumps
from exactconley.diagnosis.series import is_diagnosed
from exactconley.dynamics.line.blocks import Block
from exactconley.dynamics.line.claims import Claims
from exactconley.dynamics.line.runs import merged
from exactconley.dynamics.line.samples import Run, Samples
from exactconley.dynamics.space import Space
from exactconley.errors import InputError, shown
from exactconley.exact.numbers import nearest_float, text
from exactconley.exact.series import Series
from exactconley.models.draws import SplineDraws
from exactconley.models.guide import Guide
from exactconley.models.model import Blocks, Chances, Description, Draws, Ends, LineModel, Precision
from exactconley.models.spline.floats.fit import fitted_prior
from exactconley.models.spline.floats.grid import centre_on_grid
from exactconley.models.spline.floats.guide import SplineGuide
from exactconley.models.spline.floats.posterior import FloatPosterior
from exactconley.models.spline.observations import Observations
from exactconley.models.spline.posterior import SplinePosterior
from exactconley.models.spline.prior import SplinePrior
from exactconley.models.spline.probability import spline_chances

FEWEST_SAMPLES, FEWEST_PLACES = 6, 5
# A spline rings for about this many pieces on each side of a jump.
_RINGING = 3


@dataclass(eq=False)
class SplineModel(LineModel):
    """A smooth map, seen through Gaussian noise of unknown size."""

    observations: Observations
    prior: SplinePrior
    space: Space
    # Places that the centre's grid must hold, since claims end there.
    places: frozenset[Fraction] = frozenset()
    # Values of the centre that a stored certificate states, by place.
    stated: Mapping[Fraction, Fraction] = field(default_factory=dict)

    @classmethod
    def of(cls, x: Any, y: Any, stated: Any, space: Space) -> Self:
        """The model that ``stated`` describes or, if that is None, one fitted to the samples."""
        observations = Observations.of(x, y)
        space.check(observations.x, "x")
        if stated is None:
            # A series on a few levels has no shape to fit, and shows no finding. But it has a
            # diagnosis, so it is not refused: a line stands in for its model.
            levels = len(np.unique(observations.by_x.x.floats))
            if levels == 1 and np.array_equal(observations.x.floats, observations.y.floats):
                name, value = observations.x.name or "x", text(observations.x[0])
                raise InputError(f"{name} is always {value}, so it has no dynamics to find")
            plain = levels < FEWEST_PLACES and is_diagnosed(
                Series.chained(observations.x, observations.y)
            )
            observations.check_enough(FEWEST_SAMPLES, 2 if plain else FEWEST_PLACES)
            _check_sizes(observations, lo := observations.by_x.x[0], hi := observations.by_x.x[-1])
            if plain:
                line = SplinePrior(lo, hi, 2, (Fraction(1),) * 2, (Fraction(1),), (hi - lo) ** 2)
                return cls(observations, line, space)
            return cls(observations, fitted_prior(observations, space), space)
        prior = SplinePrior.of(stated)
        observations.check_enough(prior.order + 1, prior.order)
        if (row := Space(prior.lo, prior.hi).first_outside(observations.x)) is not None:
            raise InputError(
                f"model.range: a sample has x = {text(observations.x[row])}, outside it; widen it"
            )
        _check_sizes(observations, space.clipped(prior.lo), space.clipped(prior.hi))
        return cls(observations, prior, space)

    @cached_property
    def posterior(self) -> SplinePosterior:
        """The law of the coefficients, in balls."""
        return SplinePosterior.of(self.prior, self.observations)

    @cached_property
    def centre(self) -> Samples:  # type: ignore[override]
        return centre_on_grid(self._floats, *self._range, self.space, self.places, self.stated)

    def chances(self, claims: Claims, precision: Precision, needed: Fraction) -> Chances:
        return spline_chances(self.posterior, claims.all_conditions())

    def to_dict(self, claims: Claims) -> dict[str, Any]:
        fields: dict[str, Any] = {"model": self.prior.to_dict(), "cells": 1}
        if claims.lattice:
            ends, centre = np.union1d(*claims.lattice.segments[:2]), claims.lattice.samples
            fields["centre"] = {"x": centre.x.take(ends).texts(), "y": centre.y.take(ends).texts()}
        return fields

    def description(self) -> Description:
        pieces = self._floats.basis(self.observations.by_x.x.floats[[0, -1]]).piece
        levels = self._floats.noise[pieces[0] : pieces[1] + 1]
        least, most = f"{levels.min():.2g}", f"{levels.max():.2g}"
        size = least if least == most else f"{least} to {most}, depending on x"
        return Description(
            "the mean of y given x",
            f"The noise has an estimated standard deviation of {size}.",
            f"Assumes that each of the {len(self.observations):,} samples is a smooth function of "
            "x plus independent Gaussian noise. The probability is Bayesian, and is proved for "
            "the spline model that the certificate states, which by default is fitted to these "
            "same samples.",
        )

    def with_blocks(self, blocks: Blocks, domain: Ends | None) -> tuple[Self, Ends | None]:
        if isinstance(blocks, str):
            raise InputError(
                f"blocks: {shown(blocks)} is not a list of blocks; the finest lattice is that of "
                "exact samples, and noisy ones have none"
            )
        if blocks is not None and domain is None:
            # A fit's range reaches past the samples, so it is not claimed to be a block.
            x = self.observations.by_x.x
            domain = [pair for block in blocks for pair in block] or [(x[0], x[-1])]
        given = [*(blocks or ()), domain or []]
        places = frozenset(end for block in given for pair in block for end in pair)
        lo, hi = self._range
        if outside := [place for place in places if not lo <= place <= hi]:
            raise InputError(
                f"a block's end, {text(min(outside))}, is outside the model's range "
                f"[{text(lo)}, {text(hi)}]; move it inside, or sample a wider range of x"
            )
        model = replace(self, places=self.places | places) if places else self
        for block in given:
            _check_block(model.centre, block)
        return model, domain

    def guide(self) -> Guide:
        return self._guide

    def cautious_guides(self) -> Iterator[Guide]:
        yield self._cautious_guide

    def draws(self, claims: Claims) -> Draws:
        return SplineDraws([self._floats.within(claims.all_conditions())])

    @cached_property
    def jumps(self) -> tuple[Run, ...]:
        x, y = self.observations.by_x.x.floats, self.observations.by_x.y.floats
        grid, reach = self.centre.x.floats, _RINGING * nearest_float(self.prior.width)
        zones = (grid.searchsorted([x[a] - reach, x[b] + reach]) for a, b in jumps(x, y))
        return merged((max(int(i) - 1, 0), min(int(j), len(grid) - 1)) for i, j in zones)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "posterior"}  # Balls.

    @property
    def _range(self) -> tuple[Fraction, Fraction]:
        return self.space.clipped(self.prior.lo), self.space.clipped(self.prior.hi)

    @cached_property
    def _floats(self) -> FloatPosterior:
        return FloatPosterior.of(self.posterior)

    @cached_property
    def _guide(self) -> SplineGuide:
        data = self.observations.by_x
        return SplineGuide(self.centre, self._floats, data.x.floats, data.y.floats)

    @cached_property
    def _cautious_guide(self) -> SplineGuide:
        return self._guide.cautious()


def _check_block(fit: Samples, block: Ends) -> None:
    """Refuse a block in the user's terms, since the edges of a fit are not the user's."""
    runs = [(fit.vertex(low, "block"), fit.vertex(high, "block")) for low, high in block]
    union = Block(fit, merged(run for run in runs if run[0] < run[1]))
    for start, stop in union.runs:
        if not union.holds(fit.image((start, stop))):
            values = fit.y.floats[start : stop + 1]
            raise InputError(
                f"{union} is not a block: the fit maps {fit.describe((start, stop))} onto "
                f"about [{values.min():.4g}, {values.max():.4g}], which is not strictly inside "
                "it; move its ends, or let the search choose"
            )


def _check_sizes(observations: Observations, lo: Fraction, hi: Fraction) -> None:
    """Refuse numbers that the floats of the fit and the search cannot hold or tell apart."""
    size, tallest = max(-lo, hi), np.abs(observations.y.floats).max()
    if not (hi - lo > 1e-40 and size < 1e40 and tallest < 1e40):
        raise InputError("the samples are too large or too small to fit; change their units")
    if hi - lo < 1e-9 * size:
        raise InputError(
            "the x's agree in their first nine digits; subtract one constant from all x and y"
        )
