"""What a Morse set's index proves in any dimension."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import prod

from flint import fmpz_poly

from exactconley.dynamics.findings import Box, Finding, Kind
from exactconley.dynamics.index import ConleyIndex, MatrixMap


@dataclass(frozen=True, kw_only=True, repr=False)
class InMorseSet(Finding):
    """A finding whose witness is the index of the Morse set that these bounds hold."""

    bounds: Box

    @property
    def region(self) -> list[Box]:
        return [self.bounds]


def findings_in(
    position: int, bounds: Box, index: ConleyIndex[MatrixMap], period: int
) -> Iterator[Finding]:
    """The findings of one Morse set, given a number that divides each of its orbits' periods."""
    if pieces := index.h0.rank:
        # The set maps into its own interior, and its connected pieces are visited in turn.
        ring = _is_ring(index)
        yield InMorseSet(kind="attractor", tile=position, bounds=bounds, period=pieces, ring=ring)
    if returns := first_return(index):
        kind: Kind = "fixed-point" if returns == 1 else "periodic-orbit"
        least = returns if returns == period else None
        yield InMorseSet(kind=kind, tile=position, bounds=bounds, period=least, returns=returns)


def _is_ring(index: ConleyIndex[MatrixMap]) -> bool:
    """Whether this is the index of p circles that a homeomorphism visits in turn."""
    p = index.h0.rank
    turned = ([1, *[0] * (p - 1), sign] for sign in (-1, 1))
    return index.rank == 2 * p and index.h1.polynomial in turned


def first_return(index: ConleyIndex[MatrixMap]) -> int | None:
    """The least n whose Lefschetz number L(n) is not zero, if there is one.

    The sum of L(n) t^n / n is log(odd / even), where these are the products of det(1 - tA) over the
    matrices of odd and of even degree. So it starts at the same power of t as odd - even.
    """
    factors = [fmpz_poly(part.polynomial) for part in index]  # Read backwards: det(1 - tA).
    odd, even = (prod(factors[start::2], start=fmpz_poly(1)) for start in (1, 0))
    return next((n for n, coefficient in enumerate((odd - even).coeffs()) if coefficient), None)
