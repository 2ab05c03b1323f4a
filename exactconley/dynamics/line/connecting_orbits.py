"""Pairs of tiles whose joint index is not the direct sum of theirs, so that an orbit joins them.

spec/theorems.md proves the criterion, and that the two tests here are instances of it.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from flint import fmpz, nmod_mat, nmod_poly

from exactconley import limits
from exactconley.dynamics.line.blocks import Block
from exactconley.dynamics.line.homology import cycles
from exactconley.dynamics.line.lattice import Tile, conley_index
from exactconley.dynamics.line.range_map import RangeMap
from exactconley.dynamics.line.runs import holder, merged, without
from exactconley.dynamics.line.samples import Run


@dataclass(frozen=True, slots=True)
class Nullity:
    """Modulo ``prime``, the nullity of ``polynomial(A)`` on H_1 does not add up."""

    prime: int
    polynomial: tuple[int, ...]


def connecting_orbits(tile: Tile) -> Iterator[tuple[int, Run | Nullity]]:
    """The tiles directly below that an orbit provably reaches, each with the witness.

    A run is an interval of the lower tile's attractor that the joint H_0 loses, so that the
    polynomials differ.
    """
    # By the exact sequence, the joint index splits unless the upper H_1 and the lower index live.
    if not tile.index.h1.rank:
        return
    lowers = [lower for q in tile.below if (lower := tile.lattice.tiles[q]).index.rank]
    joined = _joined_intervals(tile) if any(lower.index.h0.rank for lower in lowers) else set()
    for lower in lowers:
        lost = next((run for run in lower.runs if run in joined), None)
        if witness := lost or _nullity(tile, lower):
            yield lower.position, witness


def _joined_intervals(tile: Tile) -> set[Run]:
    """The periodic intervals of K' that share their interval of K with another."""
    outer = tile.gamma.runs
    inner = without(outer, tile.runs)
    starts = np.array(inner)[:, 0]
    image = starts.searchsorted(tile.lattice.samples.below(starts), "right") - 1
    periodic = [k for cycle in cycles(dict(enumerate(image.tolist()))) for k in cycle]
    holders = {inner[k]: holder(outer, inner[k]) for k in periodic}
    held = Counter(holders.values())
    return {run for run, interval in holders.items() if held[interval] > 1}


def _nullity(upper: Tile, lower: Tile) -> Nullity | None:
    """A witness that the joint H_1 does not split over some prime field, unless it is too large."""
    parts = upper.index.h1, lower.index.h1
    if not parts[1].rank or max(len(part.columns) for part in parts) > limits.MATRIX_SIZE:
        return None
    # Both maps have finite order on their eventual images. If a prime divides neither order, the
    # joint map's is prime to it too, and Maschke's theorem splits that map.
    orders = {period for part in parts for period, _ in part.periods}
    primes = sorted({int(prime) for order in orders for prime, _ in fmpz(order).factor()})
    if not primes:
        return None
    gamma = upper.gamma
    rest = without(gamma.runs, merged(upper.runs + lower.runs))
    joint = conley_index(gamma, Block(gamma.samples, rest)).h1
    if len(joint.columns) > limits.MATRIX_SIZE:
        return None
    for prime in primes:
        first, second = (nmod_poly(part.polynomial[::-1], prime) for part in parts)
        for factor, _ in first.gcd(second).factor()[1]:
            nullities = zip(*(_nullities(m, factor, prime) for m in (joint, *parts)), strict=True)
            previous = 0
            for power, (whole, top, bottom) in enumerate(nullities, 1):
                if whole != top + bottom:
                    return Nullity(prime, tuple(map(int, reversed((factor**power).coeffs()))))
                if whole == previous:
                    break
                previous = whole
    return None


def _nullities(part: RangeMap, factor: nmod_poly, prime: int) -> Iterator[int]:
    """The nullities of g(A), g(A)^2, and so on."""
    size = len(part.columns)
    matrix, value = nmod_mat(part.matrix, prime), nmod_mat(size, size, prime)
    for coefficient in reversed(factor.coeffs()):
        value *= matrix
        for i in range(size):
            value[i, i] += coefficient
    power = value
    while True:
        yield size - power.rank()
        power *= value
