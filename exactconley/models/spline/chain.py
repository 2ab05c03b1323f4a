"""The chain bound on the chance that the spline, or its slope, leaves a band. proofs/ derives it.

On a cell, a polynomial lies between its Bernstein points, which are linear in the coefficients.
List those of all cells of an interval from left to right, and standardise them to Student
variables Z_j. Let theta_j be the angle whose cosine is the correlation of Z_(j-1) and Z_j. Then
for any thresholds h_j, with T the upper tail,

    P(some Z_j >= h_j) <= T(h_0) + sum of (T(h_j) - T(h_(j-1)))^+
                                 + sum of theta_j / 2 pi * decay(max(h_j, h_(j-1))).
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from flint import arb, arb_mat, fmpq

from exactconley.dynamics.line.claims import Condition
from exactconley.exact.enclosure import ball
from exactconley.exact.numbers import as_fmpq
from exactconley.models.spline.posterior import SplinePosterior
from exactconley.models.student import decay, tail


class Chain(NamedTuple):
    """The Bernstein points of an interval, from left to right."""

    centres: list[arb]
    scales: list[arb]
    # An upper bound on the angle between each point and the next.
    angles: list[arb]
    # Every point whose number is a multiple of this is a value of the function.
    degree: int


class Failure(NamedTuple):
    """Bounds on the chance that a barrier is reached."""

    lower: arb
    upper: arb
    # The largest tail of any point. If that is far above ``lower``, shorter cells would help.
    worst_point: arb


def failures(posterior: SplinePosterior, condition: Condition, cells: int) -> Iterator[Failure]:
    """One for each of a condition's barriers. Its interval is cut into ``cells``, and at knots."""
    sides = [(condition.upper, 1), (condition.lower, -1)]
    barriers = [(ball(barrier), side) for barrier, side in sides if barrier is not None]
    if not barriers:
        return
    chain = _chain(posterior, condition, cells)
    for barrier, side in barriers:
        distances = [
            side * (barrier - centre) / scale
            for centre, scale in zip(chain.centres, chain.scales, strict=True)
        ]
        # A lower threshold is only easier to reach, and these are exact, so they can be compared.
        thresholds = [h.lower() for h in distances]
        nearest_value = min(h.upper() for h in distances[:: chain.degree])
        yield Failure(
            tail(nearest_value, posterior.freedom),
            crossing_bound(thresholds, chain.angles, posterior.freedom),
            tail(min(thresholds), posterior.freedom),
        )


def crossing_bound(thresholds: list[arb], angles: list[arb], freedom: int) -> arb:
    """The module's bound, for exact thresholds."""
    if not all(h >= 0 for h in thresholds):
        return arb(1)
    wedges = arb(0)
    for angle, pair in zip(angles, pairwise(thresholds), strict=True):
        wedges += angle * decay(max(pair), freedom)
    # Over a stretch on which h falls, the rises of T add up to T at its end less T at its start.
    rises = tail(thresholds[0], freedom)
    for start, stop in _falling_stretches(thresholds):
        rises += tail(thresholds[stop], freedom) - tail(thresholds[start], freedom)
    return rises + wedges / (2 * arb.pi())


def _falling_stretches(values: list[arb]) -> Iterator[tuple[int, int]]:
    """The first and last position of each longest stretch on which the values fall."""
    start = 0
    for j in range(1, len(values) + 1):
        if j == len(values) or values[j] >= values[j - 1]:
            if start < j - 1:
                yield start, j - 1
            start = j


def _chain(posterior: SplinePosterior, condition: Condition, cells: int) -> Chain:
    prior = posterior.prior
    chain = Chain([], [], [], 3 - condition.derivative)
    # Positions are counted in pieces from the start of the range.
    start, stop = ((end - prior.lo) / prior.width for end in (condition.start, condition.stop))
    for piece, cuts in _cuts_by_piece(start, stop, cells, prior.pieces):
        rows = _bernstein_rows(cuts, condition.derivative, ball(prior.width))
        centre, scale = posterior.on_piece(piece)
        centres = (arb_mat(rows) * centre).entries()
        products = (arb_mat(rows) * scale).tolist()
        scales = [_dot(product, row).sqrt() for product, row in zip(products, rows, strict=True)]
        for j in range(1, len(rows)):
            cosine = _dot(products[j - 1], rows[j]) / (scales[j - 1] * scales[j])
            # The arc cosine falls, so the least cosine gives the widest angle.
            chain.angles.append(cosine.lower().acos() if cosine > -1 else arb.pi())
        # f and f' are continuous, so a piece's first point is the last point of the one before.
        known = 1 if chain.centres else 0
        chain.centres.extend(centres[known:])
        chain.scales.extend(scales[known:])
    return chain


def _cuts_by_piece(
    start: Fraction, stop: Fraction, cells: int, pieces: int
) -> Iterator[tuple[int, list[fmpq]]]:
    """Each piece that an interval meets, and the ends of the cells in it, as values of t."""
    if start == stop:
        piece = min(math.floor(start), pieces - 1)
        yield piece, [as_fmpq(start - piece)]
        return
    first, step = as_fmpq(start), as_fmpq(stop - start) / cells
    knots = map(fmpq, range(math.ceil(start), math.floor(stop) + 1))
    cuts = sorted([*(first + k * step for k in range(cells + 1)), *knots])
    by_piece: dict[int, list[fmpq]] = {}
    for left, right in pairwise(cuts):
        if left < right:
            piece = int(left.floor())
            by_piece.setdefault(piece, [left - piece]).append(right - piece)
    yield from by_piece.items()


def _bernstein_rows(cuts: list[fmpq], derivative: int, width: arb) -> list[list[arb]]:
    """Each Bernstein point on a piece, as a combination of f's coefficients of 1, t, t^2 and t^3.

    On the cell [a, b], the points of a polynomial are its blossom at (a, a, a), (a, a, b),
    (a, b, b) and (b, b, b), or with two arguments for a quadratic.
    """
    t = [arb(cut) for cut in cuts]
    if derivative == 0:
        triples = [(t[0],) * 3]
        for a, b in pairwise(t):
            triples += [(a, a, b), (a, b, b), (b, b, b)]
        return [
            [arb(1), (u + v + w) / 3, (u * v + u * w + v * w) / 3, u * v * w] for u, v, w in triples
        ]
    pairs = [(t[0],) * 2]
    for a, b in pairwise(t):
        pairs += [(a, b), (b, b)]
    # The slopes of t, t^2 and t^3 are 1, 2t and 3t^2, over the width.
    return [[arb(0), 1 / width, (u + v) / width, 3 * u * v / width] for u, v in pairs]


def _dot(left: list[arb], right: list[arb]) -> arb:
    return left[0] * right[0] + left[1] * right[1] + left[2] * right[2] + left[3] * right[3]
