"""Which edges matter to the probability, decided by floats with proved error bounds.

With u = 2**-53, a sample differs from its float by at most u times its size, plus an underflow
that TINY covers, and each operation adds as much. Whatever overflows gives the bound zero.
"""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from exactconley.bridge.series import barrier_exponent
from exactconley.dynamics.lattice import Lattice
from exactconley.dynamics.runs import spread
from exactconley.dynamics.samples import CHUNK
from exactconley.exact.column import Floats, Indices, Mask
from exactconley.exact.numbers import nearest_float

U = 2.0**-53
TINY = 1e-100
_HUGE = 1e50
# exp(-1e19) is below the range of Decimal, so no larger threshold can show in a result.
_LARGEST_THRESHOLD = 10**19


class Screened(NamedTuple):
    """The edges that matter, by their left vertex, each with its band's two vertices.

    An edge marked ``series`` needs all of pi. Any other edge of the domain escapes with the
    one-barrier chances marked ``up`` and ``down``, give or take ``2 * exp(-threshold)``, and
    each of those chances is at most exp(-2).
    """

    threshold: int
    vertex: Indices
    low: Indices
    high: Indices
    up: Mask
    down: Mask
    series: Mask


def gap_below(above: Floats, below: Floats) -> Floats:
    """A lower bound on a nonnegative difference of two samples."""
    # u of each size for the two floats, and at most as much for each of two subtractions.
    gap: Floats = above - below - (4 * U * (np.abs(above) + np.abs(below)) + TINY)
    return np.fmax(gap, 0, out=gap).clip(max=_HUGE)


def length_above(length: Floats, size: Floats) -> Floats:
    """An upper bound on a difference of two samples, from its float and the larger one's size."""
    return length + (8 * U * size + TINY)


def exponents_below(
    p: Floats, q: Floats, alpha: Floats, beta: Floats, length: Floats, sigma2: Fraction
) -> tuple[Floats, Floats, Floats]:
    """Lower bounds on 2ab, 2cd and 2 (ab + cd + 2 min(ad, cb)), given ``length_above``."""
    a, b, c, d = gap_below(beta, q), gap_below(beta, p), gap_below(q, alpha), gap_below(p, alpha)
    # Fewer than 16 roundings follow, all of positive terms, and none of them overflows.
    scale = np.fmax((2 - 32 * U) / ((nearest_float(sigma2) + TINY) * length), 0)
    up, down = a * b * scale, c * d * scale
    return up, down, up + down + 2 * np.minimum(a * d, c * b) * scale


def screen(lattice: Lattice, sigma2: Fraction, margin: int) -> Screened:
    """Set aside every term that is below ``exp(-margin)`` times the failure."""
    samples = lattice.samples
    x, y = samples.x.floats, samples.y.floats
    start, stop, _ = lattice.segments
    low, high = lattice.bands
    segment, chunk = spread(start // CHUNK, (stop - 1) // CHUNK + 1)
    first = np.maximum(start[segment], chunk * CHUNK)
    last = np.minimum(stop[segment], (chunk + 1) * CHUNK)
    alpha, beta = x[low][segment], x[high][segment]

    def refine(pieces: Indices) -> tuple[Indices, Indices, tuple[Floats, Floats, Floats]]:
        which, v = spread(first[pieces], last[pieces])
        piece = pieces[which]
        length = length_above(x[v + 1] - x[v], np.maximum(-x[v], x[v + 1]))
        bounds = exponents_below(y[v], y[v + 1], alpha[piece], beta[piece], length, sigma2)
        return v, segment[piece], bounds

    def threshold_from(v: Indices, owner: Indices, bounds: tuple[Floats, ...]) -> int:
        # The failure is at least any one edge's chance of reaching one barrier.
        k = int(np.minimum(bounds[0], bounds[1]).argmin())
        p, q = samples.y[v[k]], samples.y[v[k] + 1]
        s = sigma2 * (samples.x[v[k] + 1] - samples.x[v[k]])
        barriers = samples.interval((low[owner[k]], high[owner[k]]))
        exponent = min(barrier_exponent(p, q, barrier, s) for barrier in barriers)
        return min(int(exponent) + 1 + margin, _LARGEST_THRESHOLD)

    with np.errstate(all="ignore"):
        least, most, longest = (extremes[chunk] for extremes in samples.chunks)
        length = length_above(longest, np.maximum(-x[first], x[last]))
        coarse = np.minimum(
            exponents_below(most, most, alpha, beta, length, sigma2)[0],
            exponents_below(least, least, alpha, beta, length, sigma2)[1],
        )
        nearest = np.min(coarse, where=coarse > 0, initial=np.inf)
        threshold = threshold_from(*refine(np.flatnonzero(coarse <= nearest)))
        v, owner, bounds = refine(np.flatnonzero(coarse < _float_above(threshold)))
    # Now that the worst edge is known, the threshold can only fall.
    threshold = min(threshold, threshold_from(v, owner, bounds)) if len(v) else threshold
    limit, (up, down, both) = _float_above(threshold), bounds
    series = (both < limit) | (up < 2) | (down < 2)
    keep = (up < limit) | (down < limit)
    marks = (up < limit)[keep], (down < limit)[keep], series[keep]
    return Screened(threshold, v[keep], low[owner[keep]], high[owner[keep]], *marks)


def _float_above(value: int) -> float:
    return math.nextafter(value, math.inf)
