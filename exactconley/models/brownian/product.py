"""The probability that every edge of a lattice stays in its band (the paper's Theorem 5.3)."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from flint import arb, fmpq

from exactconley.dynamics.line.lattice import Lattice
from exactconley.dynamics.line.samples import Samples
from exactconley.exact.arithmetic import Arithmetic, enclose_probabilities
from exactconley.exact.enclosure import Enclosure
from exactconley.exact.numbers import as_fmpq
from exactconley.models.brownian import bulk
from exactconley.models.brownian.band import NEVER, SURELY
from exactconley.models.brownian.screening import Screened, screen
from exactconley.models.brownian.series import Bridge, barrier_exponent, stay_and_escape
from exactconley.progress import track

# Past this many edges that matter, the default engine is Arb alone.
CONFIRMED_EDGES = 32
# Past this many, floats are quicker than Arb.
_BULK_EDGES = 256
_BATCH = 8192


def lattice_probability(
    lattice: Lattice, sigma2: Fraction, digits: int, engine: str
) -> tuple[Enclosure, Enclosure]:
    """The probability that all of a lattice's blocks hold, and its complement."""
    edges = lattice.samples.edges
    if not np.any(lattice.samples.has_barriers(*lattice.bands)):
        return SURELY, NEVER
    screened = screen(lattice, sigma2, math.ceil((digits + 1) * math.log(10) + math.log(8 * edges)))

    def product(rest: Screened, hazard: arb | None, arithmetic: Arithmetic) -> tuple[Any, Any]:
        one = arithmetic.number(fmpq(1))
        probability, failure = one, 0 * one
        if hazard is not None:
            probability, failure = (-hazard).exp(), -(-hazard).expm1()
        for stay, escape in _factors(arithmetic, lattice.samples, as_fmpq(sigma2), rest):
            # The chance that this edge is the first to escape: a sum with no cancellation.
            failure += probability * escape
            probability *= stay
        error = set_aside(arithmetic, edges, screened.threshold)
        return probability * (1 + error), failure + error

    evaluate = partial(product, screened, None)
    if engine == "auto" and len(screened.vertex) > CONFIRMED_EDGES:
        engine = "arb"
        if digits <= bulk.DIGITS and len(screened.vertex) > _BULK_EDGES:
            hazard, done = bulk.bulk_hazard(lattice.samples, sigma2, screened)
            # A hazard's absolute error is the probability's relative error. If the hazard is
            # small, its relative error is the failure's, and that is always small enough.
            if float(hazard.rad()) < 10.0**-digits / 4:
                evaluate = partial(product, screened.at(~done), hazard)
    probability, failure = enclose_probabilities(evaluate, digits, engine)
    return probability, failure


def set_aside(arithmetic: Arithmetic, edges: int, threshold: int) -> Any:
    """What screening can change: the probability relatively, and so the failure absolutely."""
    # Each stay is off by at most 2 exp(-T) and is above 2/3, so by a factor within 1 +- 3 exp(-T).
    # N such factors are within 1 +- 4 N exp(-T), since N exp(-T) < 1/100.
    return arithmetic.within(4 * edges * arithmetic.exp(arithmetic.number(fmpq(-threshold))))


def _factors(
    arithmetic: Arithmetic, samples: Samples, sigma2: fmpq, screened: Screened
) -> Iterator[tuple[Any, Any]]:
    """The stay and the escape of each edge that matters."""
    exp, number, one = arithmetic.exp, arithmetic.number, arithmetic.number(fmpq(1))
    # The same work as _BATCH edges at 15 digits, so that progress shows at any precision.
    size = max(1, _BATCH * 128 // arithmetic.bits)
    for i in track(range(0, len(screened.vertex), size), "probability"):
        v, low, high, *marks = screened.at(slice(i, i + size))[1:]
        left, right, alphas, betas = samples.x.exact(np.stack([v, v + 1, low, high]))
        ends = samples.y.exact(np.stack([v, v + 1]))
        both = np.logical_and(*samples.has_barriers(low, high))
        rows = zip(*ends, alphas, betas, (right - left) * sigma2, *marks, both, strict=True)
        for p, q, alpha, beta, s, up, down, series, two_sided in rows:
            # With one barrier, its chance is the whole escape.
            if series and two_sided:
                yield stay_and_escape(arithmetic, Bridge(p, q, alpha, beta, s))
                continue
            escape = exp(number(-barrier_exponent(p, q, beta if up else alpha, s)))
            if up and down:
                escape += exp(number(-barrier_exponent(p, q, alpha, s)))
            yield one - escape, escape
