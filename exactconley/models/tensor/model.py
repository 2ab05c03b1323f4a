"""The tensor model, behind the seam that all models share."""

import math
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
from flint import arb

from exactconley import limits
from exactconley.diagnosis.jump_surfaces import Jump, jump
from exactconley.dynamics.cubical.grid import Grid, Integers
from exactconley.dynamics.cubical.refinement import Enclose
from exactconley.dynamics.space import Space
from exactconley.errors import InputError
from exactconley.exact.arguments import sized
from exactconley.exact.column import Floats
from exactconley.exact.enclosure import Enclosure, ball
from exactconley.exact.interval import Interval, quiet
from exactconley.exact.points import Points
from exactconley.models import bsplines
from exactconley.models.draws import SplineDraws
from exactconley.models.model import Chances, Description, Draws, Model
from exactconley.models.student import tail
from exactconley.models.tensor.band import STEPS, Band
from exactconley.models.tensor.floats.choice import fitted_prior, unit_points, unit_values
from exactconley.models.tensor.least_squares import IllConditionedError
from exactconley.models.tensor.posterior import ComponentPosterior
from exactconley.models.tensor.prior import Copy, TensorPrior
from exactconley.precision import working_precision

# The least exponents of a stiffness that a fit may use, tried in turn until the solve is proved.
_LOOSEST = -30, -20, -10, 0
# The least failure that a band is built for. Smaller tails are known only crudely.
_LEAST_FAILURE = Fraction(1, 10**20)
# The share of the allowed failure that a band is built for. The rest absorbs rounding.
_SPENT = 0.99

# The claim that each component keeps its band.
Bands = dict[int, Band]


@dataclass(frozen=True, eq=False)
class TensorModel(Model[Bands]):
    """A smooth map of two or three variables, seen through Gaussian noise.

    Its dicts are by component, and leave out the copies.
    """

    x: Points
    y: Points
    prior: TensorPrior
    space: tuple[Space, ...]
    posteriors: dict[int, ComponentPosterior]

    @classmethod
    def of(cls, x: Points, y: Points, stated: Any, space: Any) -> Self:
        """The model that ``stated`` describes or, if that is None, one fitted to the samples."""
        _check_shape(x, y)
        sides = _sides(space, x)
        if stated is not None:
            with suppress(IllConditionedError):
                return cls._proved(x, y, TensorPrior.of(stated, x, y, sides), sides)
            raise InputError(
                "model: the samples and the stiffness fix its coefficients too loosely to prove "
                "anything; give fewer pieces or a stiffness nearer 1, or leave the model out"
            )
        for loosest in _LOOSEST:
            with suppress(IllConditionedError):
                return cls._proved(x, y, fitted_prior(x, y, sides, loosest), sides)
        raise InputError(
            "the points x lie so nearly on one curve or surface that they say nothing of the map "
            "away from it; give fewer columns or lags, or add samples from other starting points"
        )

    @classmethod
    def _proved(cls, x: Points, y: Points, prior: TensorPrior, space: tuple[Space, ...]) -> Self:
        posteriors = {
            k: ComponentPosterior.of(component, prior.ranges, x, y.columns[k], k)
            for k, component in enumerate(prior.components)
            if not isinstance(component, Copy)
        }
        return cls(x, y, prior, space, posteriors)

    @cached_property
    def jumps(self) -> dict[int, Jump]:
        """Where the samples plainly jump."""
        points, ranges = unit_points(self.x, self.prior.ranges), self.prior.ranges
        values = {k: unit_values(self.y.columns[k], ranges[k]) for k in self.posteriors}
        return {k: found for k in values if (found := jump(points, values[k]))}

    @property
    def is_delay_map(self) -> bool:
        """Whether a point is successive values of one series, which the map moves on by a step."""
        copied = [c.axis if isinstance(c, Copy) else None for c in self.prior.components]
        return copied == [*range(1, len(copied)), None]

    @property
    def names(self) -> tuple[str, ...]:
        """The user's names for the axes."""
        given = [column.name for column in self.x.columns]
        if self.is_delay_map and len(set(given)) == 1:
            return tuple(f"{given[0] or 'x'}[{t}]" for t in ("t-2", "t-1", "t")[-len(given) :])
        return tuple(given) if all(given) else ("x1", "x2", "x3")[: len(given)]

    def bands(self, confidence: Fraction) -> tuple[Bands, Chances]:
        """A band for each component, and the probability of the findings that rest on them.

        By the union bound, their failure is at most the sum of the tails of all the bounds.
        """
        from scipy.special import stdtrit

        if 1 - confidence < _LEAST_FAILURE:
            raise InputError("confidence: in several dimensions it can be at most 1 - 1e-20")
        halved = ([2 * p for p in each.prior.pieces] for each in self.posteriors.values())
        # Floats choose z, and its tail is then proved.
        share = _SPENT * float(1 - confidence) / max(2 * sum(map(bsplines.size, halved)), 1)
        bands = {}
        with working_precision(128):
            most = arb(0)
            for k, posterior in self.posteriors.items():
                z = Fraction(math.ceil(-1000 * stdtrit(posterior.freedom, share)), 1000)
                bands[k] = posterior.band(z)
                if k in self.jumps:
                    bands[k] = _opened(bands[k], self.jumps[k])
                most += bands[k].bounds * tail(ball(z), posterior.freedom)
            failure = Enclosure.of_ball(most, 3).upper
        # The findings can hold although the map leaves the band, so the failure may be 0.
        probability = Enclosure.between(1 - Fraction(failure), Fraction(1), 25)
        return bands, Chances(probability, Enclosure(Decimal(0), failure))

    def enclosure(self, bands: Bands) -> Enclose:
        """The images of cells under every map that keeps the bands."""
        ranges = self.prior.ranges

        @lru_cache(None)
        def on_grid(k: int, size: int) -> Interval:
            return bands[k].on_grid(size)

        @quiet
        def enclose(grid: Grid, cells: Integers) -> tuple[list[Floats], list[Floats]]:
            images = []
            for k, component in enumerate(self.prior.components):
                if isinstance(component, Copy):
                    images.append(Interval(*grid.axes[component.axis].ends(cells[component.axis])))
                else:
                    start, width = map(
                        Interval.constant, (ranges[k][0], ranges[k][1] - ranges[k][0])
                    )
                    images.append(start + width * on_grid(k, grid.size)[tuple(cells)])
            return [image.lo for image in images], [image.hi for image in images]

        return enclose

    def widths(self, bands: Bands) -> list[float]:
        """An estimate of each band's usual width at the samples, as a share of the range."""
        points = unit_points(self.x, self.prior.ranges)[:: -(-len(self.x) // 1000)]
        widths = []
        for band in bands.values():
            gaps = np.nan_to_num(band.upper - band.lower, nan=STEPS).ravel() / STEPS
            pieces = [size - 3 for size in band.lower.shape]
            widths.append(float(np.median(bsplines.design(points, pieces) @ gaps)))
        return widths

    def draws(self, claims: Bands) -> Draws:
        return SplineDraws([self.posteriors[k].within(band) for k, band in claims.items()])

    def to_dict(self, claims: Bands) -> dict[str, Any]:
        sides = {"x": self.x, "y": self.y}
        bands = (claims.get(k) for k in range(len(self.space)))
        return {
            **({"space": [side.to_list() for side in self.space]} if any(self.space) else {}),
            "model": self.prior.to_dict(),
            "samples": {side: [c.texts() for c in sides[side].columns] for side in sides},
            "band": [band and band.to_dict() for band in bands],
        }

    def description(self) -> Description:
        levels = " and ".join(f"{self._noise(k)} in {self.names[k]}" for k in self.posteriors)
        cut = f" The map is cut off at {' x '.join(map(str, self.space))}." * any(self.space)
        return Description(
            f"the mean of y given x = ({', '.join(self.names)})",
            levels and f"The noise is estimated at {levels}.",
            f"Assumes that each of the {len(self.x):,} samples y is a smooth function of x "
            "plus independent Gaussian noise, and that x is exact. The probability is Bayesian, "
            f"and is proved for the tensor-product spline that the certificate states.{cut}",
        )

    def _noise(self, k: int) -> str:
        """The standard deviation of a component's noise, or its range if the noise is uneven."""
        posterior, (lo, hi) = self.posteriors[k], self.prior.ranges[k]
        level, weights = posterior.noise * float(hi - lo), posterior.prior.weights
        ends = (1, 1) if weights is None else (weights.floats.max(), weights.floats.min())
        return " to ".join(dict.fromkeys(f"{float(f'{level / np.sqrt(w):.2g}'):g}" for w in ends))


def _check_shape(x: Points, y: Points) -> None:
    """Refuse tables that cannot be samples of a map of the plane or of space."""
    d = len(x.columns)
    if len(x) != len(y):
        raise InputError(f"x has {len(x):,} rows and y has {len(y):,}; give one y for each x")
    if d != len(y.columns):
        raise InputError(
            f"x has {d} columns and y has {len(y.columns)}; a map's values lie in the space of "
            "its arguments, so give as many of each"
        )
    if d not in (2, 3):
        raise InputError(f"x and y have {d} columns; give one, two or three of each")
    if len(x) > limits.TENSOR_SAMPLES:
        raise InputError(
            f"{len(x):,} samples are past the limit of {limits.TENSOR_SAMPLES:,} in two or three "
            "dimensions; thin them out"
        )


def _sides(value: Any, x: Points) -> tuple[Space, ...]:
    """One side for each axis, which holds the samples' x."""
    d, what = len(x.columns), "pairs (lo, hi), one for each axis"
    pairs = [None] * d if value is None else sized(value, "space", d, what)
    sides = tuple(Space.of(pair, f"space[{a}]") for a, pair in enumerate(pairs))
    for a, (side, column) in enumerate(zip(sides, x.columns, strict=True)):
        side.check(column, f"x[:, {a}]")
    return sides


def _opened(band: Band, found: Jump) -> Band:
    """The band without bounds near a jump, where no spline follows the map."""
    # A B-spline peaks one piece before its number, and reaches two pieces to each side.
    peaks = np.meshgrid(*((np.arange(n) - 1) / (n - 3) for n in band.lower.shape), indexing="ij")
    near = found.near(np.stack(peaks, -1), 1 / (max(band.lower.shape) - 3))
    return Band(np.where(near, np.nan, band.lower), np.where(near, np.nan, band.upper))
