"""Thousands of one-barrier escapes at once, to 16 digits, in floats with a proved error bound.

spec/error-bounds.md adds up the errors. Edges that the bound does not cover are left to Arb.
"""

from fractions import Fraction
from functools import cache

import numpy as np
from flint import arb, fmpz_poly

from exactconley.dynamics.line.samples import Samples
from exactconley.exact.column import Column, Floats, Indices, Mask
from exactconley.exact.pairs import Pair, shortest_decimals
from exactconley.exact.rounding import U
from exactconley.models.brownian.screening import Screened
from exactconley.precision import working_precision

DIGITS = 15
# Each term's relative error: this much from its exponent, and as much from all the rest.
ERROR = 2.0**-55
_GRID = 64
_SPAN = 80
_BATCH = 16384


def bulk_hazard(samples: Samples, sigma2: Fraction, screened: Screened) -> tuple[arb, Mask]:
    """The sum of -log(1 - escape) over some of the screened edges, and which those are."""
    done = np.zeros(len(screened.vertex), dtype=bool)
    if not (1e-100 < sigma2 < 1e100 and screened.threshold < 2**40):
        return arb(0), done
    high = float(2 / sigma2)
    factor = Pair(np.array([high]), np.array([float(2 / sigma2 - Fraction(high))]))
    # Terms are sorted by exponent into buckets 1/_GRID wide, and summed there as integers.
    least = max(5, screened.threshold - _SPAN)
    sums = np.zeros((2, _GRID * (_SPAN + 1) + 1), dtype=np.int64)
    plain = np.flatnonzero(~screened.series)
    for i in range(0, len(plain), _BATCH):
        batch = plain[i : i + _BATCH]
        done[batch], bucket, weight = _terms(samples, factor, least, screened.at(batch))
        for row, part in enumerate((weight >> 30, weight & (2**30 - 1))):
            sums[row] += np.bincount(bucket, part, sums.shape[1]).astype(np.int64)
    if not done.any():
        return arb(0), done
    first, last = np.flatnonzero(sums[0])[[0, -1]].tolist()
    with working_precision(128):
        ratio = (arb(-1) / _GRID).exp()
        top, bottom = (fmpz_poly(row[first : last + 1].tolist())(ratio) for row in sums)
        scale = (-least - arb(first) / _GRID).exp() / 2**58
        return (top * 2**30 + bottom) * scale * arb(1, 2 * ERROR), done


@np.errstate(all="ignore")
def _terms(
    samples: Samples, factor: Pair, least: int, batch: Screened
) -> tuple[Mask, np.ndarray, np.ndarray]:
    """The edges covered. For each of their barriers: a bucket, and a weight in units of 2**-58."""
    v, count = batch.vertex, len(batch.vertex)
    # Neighbouring edges share a sample. Edge k's are at `place[k]` and the place after it.
    place = np.arange(count) + np.cumsum(np.diff(v, prepend=v[0] - 1) != 1)
    vertices = np.empty(place[-1] + 2, dtype=np.intp)
    vertices[place], vertices[place + 1] = v, v + 1
    x, y = (_pairs(column, vertices) for column in (samples.x, samples.y))
    length, length_loss = _difference(x.at(place + 1), x.at(place))
    rate = factor.over(length)

    edge = np.r_[np.flatnonzero(batch.up), np.flatnonzero(batch.down)]
    ends = np.r_[batch.high[batch.up], batch.low[batch.down]]
    changes = np.diff(ends, prepend=-1) != 0
    barrier = _pairs(samples.x, ends[changes]).at(np.cumsum(changes) - 1)
    (a, a_loss), (b, b_loss) = (_difference(barrier, y.at(place[edge] + k)) for k in (0, 1))
    exponent = a.times(b).times(rate.at(edge))
    error = exponent.high * U * U * (40 + 7 * (a_loss + b_loss + length_loss[edge]))
    good = (error < ERROR) & (exponent.high >= least) & (exponent.high < least + _SPAN + 1)
    covered = np.ones(count, dtype=bool)
    covered[edge[~good]] = False
    exponent, edge = exponent.at(covered[edge]), edge[covered[edge]]

    # exp(-exponent) = exp(-k / _GRID) (1 + w), with w from Taylor's series in |r| < 1/126.
    k = np.rint(exponent.high * _GRID)
    r = (k / _GRID - exponent.high) - exponent.low
    w = np.zeros_like(r)
    for n in range(7, 0, -1):
        w = r / n * (1 + w)
    # -log(1 - e) = e (1 + c), with c from the series in the edge's whole escape e < 0.014.
    units, steps = np.divmod(k.astype(np.int64), _GRID)
    by_unit, by_step = _exponentials()
    e = np.bincount(edge, by_unit[np.minimum(units, 64)] * by_step[steps] * (1 + w), count)[edge]
    c = np.zeros_like(e)
    for n in range(11, 1, -1):
        c = e * (1 / n + c)
    weight = 2**58 + np.rint((w + (c + w * c)) * 2.0**58).astype(np.int64)
    return covered, k.astype(np.int64) - least * _GRID, weight


def _pairs(column: Column, indices: Indices) -> Pair:
    """Samples as pairs, or NaN. This depends on their values, not on how they were given."""
    pair = shortest_decimals(column.floats[indices])
    pair.low[~column.shortest(indices)] = np.nan
    return pair


def _difference(a: Pair, b: Pair) -> tuple[Pair, Floats]:
    """``a - b``, and the factor by which cancellation magnifies its relative error."""
    difference = a.minus(b)
    return difference, (np.abs(a.high) + np.abs(b.high)) / np.abs(difference.high)


@cache
def _exponentials() -> tuple[Floats, Floats]:
    """exp(-n) and exp(-n / _GRID), each within 2u, since `numpy.exp` promises no bound."""
    with working_precision(128):
        units, steps = ([float((arb(-n) / d).exp()) for n in range(65)] for d in (1, _GRID))
    return np.array(units), np.array(steps)
