"""The Conley index: integer matrices on H_0 and H_1, up to shift equivalence."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from flint import fmpz_poly

from exactconley import limits, shift
from exactconley.errors import InputError, shown
from exactconley.exact.numbers import whole

LARGEST_WRITTEN_MATRIX = 64


@dataclass(frozen=True, slots=True, repr=False)
class HomologyMap:
    """The map on one homology group. Generators run left to right.

    Column j is ``(sign, first, stop)``: generator j goes to ``sign`` times the sum of the
    generators ``first <= i < stop``. The polynomial is the product of ``(x**p - 1)**e`` over
    the pairs (p, e) in ``periods``.
    """

    columns: tuple[tuple[int, int, int], ...]
    periods: tuple[tuple[int, int], ...]

    @property
    def matrix(self) -> list[list[int]]:
        """The matrix, as a list of rows."""
        return [
            [sign if first <= i < stop else 0 for sign, first, stop in self.columns]
            for i in range(len(self.columns))
        ]

    @property
    def polynomial(self) -> list[int]:
        """The characteristic polynomial without its factor x^k, highest degree first."""
        if not self.periods:
            return [1]
        top, bottom = fmpz_poly([1]), fmpz_poly([1])
        for period, power in self.periods:
            factor = fmpz_poly([-1] + [0] * (period - 1) + [1]) ** abs(power)
            top, bottom = (top * factor, bottom) if power > 0 else (top, bottom * factor)
        return [int(coefficient) for coefficient in reversed((top // bottom).coeffs())]

    @property
    def rank(self) -> int:
        """The polynomial's degree."""
        return sum(period * power for period, power in self.periods)

    def trace(self, power: int) -> int:
        """The trace of a positive power of the matrix."""
        power = whole(power, "power", 1)
        return sum(period * times for period, times in self.periods if power % period == 0)

    def reduced_matrix(self) -> list[list[int]]:
        """A nonsingular matrix that is shift equivalent to this one over Z."""
        return shift.reduced_matrix(self._essential())

    def invariant_factors(self, *, ring: str | int = "Q") -> list[list[int]]:
        """The reduced map's invariant factors, over Q or modulo a prime."""
        return shift.invariant_factors(self._essential(), ring=ring)

    def bowen_franks(self) -> list[int]:
        """The orders of the cyclic factors of coker(I - A), with 0 for Z."""
        return shift.bowen_franks(self._essential())

    def compare(self, other: Any, *, ring: str | int = "Z") -> shift.ShiftEquivalence:
        """Shift equivalence with another map, or with a list of rows."""
        theirs = other.matrix if isinstance(other, HomologyMap) else other
        return shift.shift_equivalence(self.matrix, theirs, ring=ring)

    def to_dict(self) -> dict[str, Any]:
        """The form that a certificate holds."""
        if len(self.columns) > LARGEST_WRITTEN_MATRIX:
            return {"columns": list(map(list, self.columns)), "polynomial": self.polynomial}
        return {"matrix": self.matrix, "polynomial": self.polynomial}

    def _essential(self) -> list[list[int]]:
        """The matrix on the generators that no power sends to zero, which is shift equivalent."""
        alive = list(range(len(self.columns))) if self.periods else []
        while True:
            spans = [
                (sign, bisect_left(alive, first), bisect_left(alive, stop))
                for sign, first, stop in map(self.columns.__getitem__, alive)
            ]
            kept = [j for j, (_, first, stop) in zip(alive, spans, strict=True) if first < stop]
            if kept == alive:
                return HomologyMap(tuple(spans), self.periods).matrix
            alive = kept

    def __str__(self) -> str:
        """The polynomial, such as ``x^2 - 1``; ``1`` is the trivial index."""
        terms = []
        for k, coefficient in zip(range(self.rank, -1, -1), self.polynomial, strict=True):
            size = "" if abs(coefficient) == 1 and k else str(abs(coefficient))
            power = "" if k == 0 else "x" if k == 1 else f"x^{k}"
            if coefficient:
                terms.append(f"{'+' if coefficient > 0 else '-'} {size}{power}")
        return " ".join(terms).removeprefix("+ ")

    def __repr__(self) -> str:
        return f"<map of size {len(self.columns)} with polynomial {self}>"


class ConleyIndex(NamedTuple):
    """A tile's index. ``index[k]`` is the map on H_k."""

    h0: HomologyMap
    h1: HomologyMap

    @property
    def rank(self) -> int:
        """The sum of the two polynomials' degrees. Zero means the trivial index."""
        return self.h0.rank + self.h1.rank

    def lefschetz_numbers(self, count: int) -> list[int]:
        """The Lefschetz numbers of the first ``count`` iterates."""
        powers = range(1, whole(count, "count", 0, limits.ITERATES) + 1)
        return [self.h0.trace(k) - self.h1.trace(k) for k in powers]

    def compare(self, other: Any, *, ring: str | int = "Z") -> shift.ShiftEquivalence:
        """Shift equivalence with another index, or a pair of matrices, degree by degree.

        The answer is that of a degree that differs, else of one that is undecided, else of the
        degree with the larger rank. ``index[k].compare`` gives each degree's witness.
        """
        if not isinstance(other, list | tuple | ConleyIndex) or len(list(other)) != 2:
            raise InputError(f"other: {shown(other)} is not an index or a pair of matrices")
        answers = [
            mine.compare(theirs, ring=ring) for mine, theirs in zip(self, other, strict=True)
        ]
        for verdict in ("different", "undecided"):
            for answer in answers:
                if answer.verdict == verdict:
                    return answer
        return answers[self.h1.rank > self.h0.rank]

    def __str__(self) -> str:
        """The nontrivial degrees, such as ``H0: x^2 - 1``."""
        return ", ".join(f"H{k}: {part}" for k, part in enumerate(self) if part.rank) or "trivial"


@lru_cache(maxsize=64)
def zero_index(size0: int, size1: int) -> ConleyIndex:
    """The index whose maps are zero, on so many generators of H_0 and H_1."""
    return ConleyIndex(*(HomologyMap(((0, 0, 0),) * size, ()) for size in (size0, size1)))
