"""The probability averaged over the posterior of an unknown sigma2.

With the prior 1/sigma2, S/sigma2 is chi-squared with N degrees of freedom. The probability
falls as sigma2 grows, so upper and lower step sums enclose its average.
"""

from dataclasses import dataclass
from decimal import ROUND_HALF_EVEN
from fractions import Fraction
from itertools import pairwise
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np
from flint import arb

from exactconley.diagnosis.roughness import misfit
from exactconley.dynamics.line.lattice import Lattice
from exactconley.dynamics.line.samples import Samples
from exactconley.errors import InputError
from exactconley.exact.enclosure import Enclosure, ball
from exactconley.exact.numbers import decimal_context, rational
from exactconley.exact.rounding import TINY, U
from exactconley.models.brownian.floats.guide import BrownianGuide
from exactconley.models.brownian.product import lattice_probability
from exactconley.models.brownian.screening import gap_below, length_above
from exactconley.precision import working_precision
from exactconley.progress import track

# Below the promised 0.001, to leave room for rounding outward.
_WIDTH = 0.00095
_DIGITS = 8
_BITS = 96


class _Step(NamedTuple):
    mass_below: arb
    probability: arb
    failure: arb


@dataclass(frozen=True, eq=False)
class UnknownVariance:
    """The posterior of sigma2. S, the sum of the squared standardised increments, is enclosed."""

    samples: Samples
    s_lower: Fraction
    s_upper: Fraction

    @classmethod
    def of(cls, samples: Samples) -> Self:
        """The posterior, unless the samples plainly have no one Brownian variance."""
        lower, upper = increment_sum(samples)
        if upper == 0:
            raise InputError(
                'sigma2="estimate": all y are equal, so the samples say nothing about the '
                "variance; give sigma2 as a number"
            )
        floats = BrownianGuide.of(samples, Fraction(1))
        if reason := misfit(floats.x, floats.y, samples.describe):
            raise InputError(
                'sigma2="estimate": the increments do not fit one Brownian variance: '
                f"{reason}. An estimate would overstate the probability there. Give sigma2 as "
                "a number, or sample more evenly"
            )
        return cls(samples, lower, upper)

    def quantile(self, level: float) -> Fraction:
        """Roughly the sigma2 that has this much mass below it (Wilson and Hilferty's formula)."""
        n = self.samples.edges
        root = 1 - 2 / (9 * n) - NormalDist().inv_cdf(level) * (2 / (9 * n)) ** 0.5
        return _short(self.s_upper / n / Fraction(max(root, 0.05) ** 3))

    def average(
        self, lattice: Lattice, engine: str, needed: Fraction = Fraction(0)
    ) -> tuple[Enclosure, Enclosure, list[Fraction]]:
        """The mean probability and failure to within 0.001, and the steps that prove them.

        The enclosures are left wider once the probability is seen to be below ``needed``.
        """
        engine = "arb" if engine == "auto" else engine  # There are hundreds of products.
        steps: dict[Fraction, _Step] = {}
        fresh = {self.quantile(level) for level in (1e-6, 0.01, 0.5, 0.99, 1 - 1e-6)}
        while fresh:
            for sigma2 in track(fresh, "averaging over sigma2"):
                steps[sigma2] = self._step(lattice, sigma2, engine)
            nodes = sorted(steps)
            with working_precision(_BITS):
                ends = _Step(arb(0), arb(1), arb(0)), _Step(arb(1), arb(0), arb(1))
                cells = list(pairwise([ends[0], *map(steps.__getitem__, nodes), ends[1]]))
                masses = [right.mass_below - left.mass_below for left, right in cells]
                sums = [
                    sum((m * cell[side][k] for m, cell in zip(masses, cells, strict=True)), arb(0))
                    for k in (1, 2)
                    for side in (0, 1)
                ]
                widths = np.array(
                    [
                        float(m * (left.probability - right.probability))
                        for m, (left, right) in zip(masses, cells, strict=True)
                    ]
                )
                hulls = sums[0].union(sums[1]), sums[2].union(sums[3])
                hopeless = hulls[0] < ball(needed)
            fresh = set() if hopeless else _finer(nodes, widths) - steps.keys()
        probability, failure = (Enclosure.of_ball(hull, 4).as_probability() for hull in hulls)
        return probability, failure, nodes

    def _step(self, lattice: Lattice, sigma2: Fraction, engine: str) -> _Step:
        enclosures = lattice_probability(lattice, sigma2, _DIGITS, engine)
        with working_precision(_BITS):
            half = arb(self.samples.edges) / 2
            # The mass below sigma2 is monotone in S, so its two bounds are enough.
            low, high = (
                _chi_squared_tail(half, s / (2 * sigma2)) for s in (self.s_upper, self.s_lower)
            )
            return _Step(low.union(high), *(enclosure.ball() for enclosure in enclosures))


def _chi_squared_tail(half: arb, value: Fraction) -> arb:
    bits = _BITS
    while True:
        with working_precision(bits):
            mass = ball(value).gamma_upper(half, regularized=1)
            if mass.rad() < 1e-15:
                return mass
        bits *= 2


def _finer(nodes: list[Fraction], widths: np.ndarray) -> set[Fraction]:
    """Where to add steps. Cutting a cell into k parts leaves about 1/k of its width."""
    if widths.sum() <= _WIDTH:
        return set()
    roots = np.sqrt(np.maximum(widths, 0))
    parts = np.minimum(np.ceil(roots * roots.sum() / _WIDTH), 6).astype(int).tolist()
    cells = pairwise([nodes[0] / 16, *nodes, nodes[-1] * 16])
    return {
        _short(left * Fraction(float(right / left) ** (j / k)))
        for (left, right), k in zip(cells, parts, strict=True)
        for j in range(1, k)
    }


def _short(value: Fraction) -> Fraction:
    context = decimal_context(9, ROUND_HALF_EVEN)
    return rational(context.divide(value.numerator, value.denominator), "the estimate of sigma2")


@np.errstate(all="ignore")
def increment_sum(samples: Samples) -> tuple[Fraction, Fraction]:
    """Bounds on S, the sum of (y_n - y_{n-1})^2 / (x_n - x_{n-1}), to about eight digits."""
    x, y = samples.x.floats, samples.y.floats
    top, bottom = np.maximum(y[:-1], y[1:]), np.minimum(y[:-1], y[1:])
    least = gap_below(top, bottom) ** 2 / length_above(np.diff(x), np.maximum(-x[:-1], x[1:]))
    most = length_above(top - bottom, np.maximum(top, -bottom)) ** 2 / gap_below(x[1:], x[:-1])
    # Floats serve where they agree to nine digits of an average term; the rest is exact.
    sharp = (most - least <= 1e-9 * (least + least.mean())) & (least.mean() > TINY)
    v = np.flatnonzero(~sharp)
    (left, right), (p, q) = (each.exact(np.stack([v, v + 1])) for each in (samples.x, samples.y))
    with working_precision(_BITS):
        rest = sum(map(arb, (q - p) ** 2 / (right - left)), arb(0))
        # Summing N nonnegative floats errs by under 2Nu; each term by a few u, or an underflow.
        error = arb(0, 2 * (samples.edges + 8) * U)
        floats = (float(bound[sharp].sum()) * (1 + error) for bound in (least, most))
        total = rest + arb.union(*floats) if sharp.any() else rest
    enclosure = Enclosure.of_ball(total, _DIGITS + 4)
    return Fraction(enclosure.lower), Fraction(enclosure.upper)
