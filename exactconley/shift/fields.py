"""Shift equivalence over Q and F_p: similarity of the invertible parts."""

import random
from itertools import count, groupby
from typing import Any

from flint import (
    fmpq_mat,
    fmpq_poly,
    fmpz_mat,
    fmpz_mod_ctx,
    fmpz_mod_mat,
    fmpz_mod_poly_ctx,
)

from exactconley.shift.lattices import evaluate


class Operator:
    """An integer matrix acting over Q (characteristic 0) or F_p.

    ``factors`` are the invariant factors of its invertible part, each dividing the one before.
    """

    def __init__(self, a: fmpz_mat, characteristic: int) -> None:
        self.characteristic = characteristic
        self.size = a.nrows()
        self.matrix = self.lift(a)
        self.factors: list[Any] = []
        whole = a.charpoly().coeffs()
        polynomial = (fmpz_mod_poly_ctx(characteristic) if characteristic else fmpq_poly)(whole)
        for g, multiplicity in polynomial.factor()[1]:
            if g[0] != 0:
                for blocks in self._block_counts(g, multiplicity):
                    self.factors += [g**0] * (blocks - len(self.factors))
                    self.factors[:blocks] = [f * g for f in self.factors[:blocks]]
        self.rank: int = sum(f.degree() for f in self.factors)

    def lift(self, a: Any) -> Any:
        """An integer matrix, or rows, as a matrix over this field."""
        if self.characteristic:
            return fmpz_mod_mat(a, fmpz_mod_ctx(self.characteristic))
        return fmpq_mat(a)

    def coefficients(self) -> list[list[int]]:
        """The invariant factors, each dividing the next, highest degree first."""
        return [[int(c) for c in reversed(f.coeffs())] for f in reversed(self.factors)]

    def _block_counts(self, g: Any, multiplicity: int) -> list[int]:
        """How many Jordan blocks of g have size at least 1, 2, ..."""
        if multiplicity == 1:
            return [1]
        power = step = evaluate(g.coeffs(), self.matrix)
        counts: list[int] = []
        while sum(counts) < multiplicity:
            counts.append((self.size - power.rank()) // g.degree() - sum(counts))
            power = power * step
        return counts

    def kernel(self, f: Any) -> list[list[Any]]:
        """A basis of the kernel of f(A)."""
        return _kernel(evaluate(f.coeffs(), self.matrix))

    def orbit(self, vector: list[Any], length: int) -> list[list[Any]]:
        """v, Av, A^2 v, ..."""
        column = self.lift([[x] for x in vector])
        vectors = []
        for _ in range(length):
            vectors.append(column.entries())
            column = self.matrix * column
        return vectors

    def frobenius_basis(self) -> list[list[Any]]:
        """A basis of the invertible part in which A is the companion matrices of ``factors``."""
        rng = random.Random(0)
        basis: list[list[Any]] = []
        for f, repeats in groupby(self.factors):
            kernel = self.lift(self.kernel(f))
            for _ in repeats:
                # Cyclic subspaces of the largest orders split off, so no choice is a dead end.
                for attempt in count():
                    weights = [rng.randint(0, attempt // 2) for _ in range(kernel.nrows())]
                    weights[rng.randrange(len(weights))] = 1
                    orbit = self.orbit((self.lift([weights]) * kernel).entries(), f.degree())
                    if self.lift(basis + orbit).rank() == len(basis) + len(orbit):
                        basis += orbit
                        break
        return basis


def _kernel(a: Any) -> list[list[Any]]:
    """A basis of the kernel of a matrix over a field."""
    echelon, rank = a.rref()
    rows = echelon.tolist()[:rank]
    pivots = {next(j for j, x in enumerate(row) if x != 0): row for row in rows}
    columns = range(a.ncols())
    return [
        [-pivots[j][free] if j in pivots else int(j == free) for j in columns]
        for free in columns
        if free not in pivots
    ]


def nilpotency_index(a: Any) -> int:
    """The least k from which the rank of A^k stops falling."""
    power, rank = a, a.nrows()
    for k in count():
        previous, rank = rank, power.rank()
        if rank == previous:
            return k
        power = power * a
    raise AssertionError


def field_witness(a: Operator, b: Operator) -> tuple[Any, Any, int]:
    """R, S and the lag, for operators with the same invariant factors."""
    lag = max(1, nilpotency_index(a.matrix), nilpotency_index(b.matrix))
    if not a.rank:
        return a.lift(fmpz_mat(a.size, b.size)), a.lift(fmpz_mat(b.size, a.size)), lag
    (into_a, from_a), (into_b, from_b) = _splitting(a, lag), _splitting(b, lag)
    return into_a * from_b, b.matrix**lag * into_b * from_a, lag


def _splitting(a: Operator, lag: int) -> tuple[Any, Any]:
    """The inclusion of the invertible part, and the projection on it, in its Frobenius basis."""
    basis = a.frobenius_basis()
    inverse = a.lift(basis + _kernel(a.matrix**lag)).transpose().inv()
    return a.lift(basis).transpose(), a.lift(inverse.tolist()[: a.rank])
