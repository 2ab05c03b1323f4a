"""The Conley index: an integer matrix in each degree of homology, up to shift equivalence."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypeVar

from flint import fmpz_mat

from exactconley import limits, shift
from exactconley.errors import InputError, shown
from exactconley.exact.numbers import whole
from exactconley.exact.words import polynomial_text


class HomologyMap(ABC):
    """The map on one homology group."""

    __slots__ = ()

    @property
    @abstractmethod
    def size(self) -> int:
        """The number of generators."""

    @property
    @abstractmethod
    def matrix(self) -> list[list[int]]:
        """The matrix, as a list of rows. Column j is the image of generator j."""

    @property
    @abstractmethod
    def polynomial(self) -> list[int]:
        """The characteristic polynomial without its factor x^k, highest degree first."""

    @abstractmethod
    def trace(self, power: int) -> int:
        """The trace of a positive power of the matrix."""

    @property
    def rank(self) -> int:
        """The polynomial's degree."""
        return len(self.polynomial) - 1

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
        return {"matrix": self.matrix, "polynomial": self.polynomial}

    def _essential(self) -> list[list[int]]:
        """A matrix that is shift equivalent to this one, and no larger."""
        return self.matrix

    def __str__(self) -> str:
        """The polynomial, such as ``x^2 - 1``; ``1`` is the trivial index."""
        return polynomial_text(self.polynomial)

    def __repr__(self) -> str:
        return f"<map of size {self.size} with polynomial {self}>"


@dataclass(frozen=True, repr=False)
class MatrixMap(HomologyMap):
    """The map that any square integer matrix gives.

    >>> print(MatrixMap(((0, 0), (1, 5)))), MatrixMap(((0, 0), (1, 5))).trace(2)
    x - 5
    (None, 25)
    """

    rows: tuple[tuple[int, ...], ...]

    @property
    def size(self) -> int:
        return len(self.rows)

    @property
    def matrix(self) -> list[list[int]]:
        return list(map(list, self.rows))

    @property
    def polynomial(self) -> list[int]:
        return list(self._coefficients)

    def trace(self, power: int) -> int:
        iterate = self._flint() ** whole(power, "power", 1, limits.ITERATES)
        return sum(int(iterate[i, i]) for i in range(self.size))

    @cached_property
    def _coefficients(self) -> tuple[int, ...]:
        coefficients = [int(c) for c in reversed(self._flint().charpoly().coeffs())]
        while not coefficients[-1]:
            coefficients.pop()
        return tuple(coefficients)

    def _flint(self) -> fmpz_mat:
        return fmpz_mat(self.size, self.size, [entry for row in self.rows for entry in row])


M = TypeVar("M", bound=HomologyMap, covariant=True)


class ConleyIndex(tuple[M, ...]):
    """An index. ``index[k]`` is the map on H_k, for each k up to the dimension."""

    __slots__ = ()

    def __new__(cls, *maps: M) -> Self:
        return super().__new__(cls, maps)

    def __getnewargs__(self) -> tuple[M, ...]:
        return tuple(self)

    @property
    def h0(self) -> M:
        """The map on H_0."""
        return self[0]

    @property
    def h1(self) -> M:
        """The map on H_1."""
        return self[1]

    @property
    def rank(self) -> int:
        """The sum of the polynomials' degrees. Zero means the trivial index."""
        return sum(part.rank for part in self)

    def lefschetz_numbers(self, count: int) -> list[int]:
        """The Lefschetz numbers of the first ``count`` iterates."""
        powers = range(1, whole(count, "count", 0, limits.ITERATES) + 1)
        return [sum((-1) ** k * part.trace(n) for k, part in enumerate(self)) for n in powers]

    def compare(self, other: Any, *, ring: str | int = "Z") -> shift.ShiftEquivalence:
        """Shift equivalence with another index, or with one matrix for each degree.

        The answer is that of a degree that differs, else of one that is undecided, else of the
        first degree of the largest rank. ``index[k].compare`` gives each degree's witness.
        """
        if not isinstance(other, list | tuple) or len(other) != len(self):
            raise InputError(
                f"other: {shown(other)} is not an index or a list of {len(self)} matrices"
            )
        answers = [
            mine.compare(theirs, ring=ring) for mine, theirs in zip(self, other, strict=True)
        ]
        for verdict in ("different", "undecided"):
            for answer in answers:
                if answer.verdict == verdict:
                    return answer
        ranks = [part.rank for part in self]
        return answers[ranks.index(max(ranks))]

    def __str__(self) -> str:
        """The nontrivial degrees, such as ``H0: x^2 - 1``."""
        return ", ".join(f"H{k}: {part}" for k, part in enumerate(self) if part.rank) or "trivial"

    def __repr__(self) -> str:
        return f"<Conley index {self}>"
