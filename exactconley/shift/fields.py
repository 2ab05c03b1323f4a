"""Shift equivalence over Q and F_p: similarity of the invertible parts."""

import random
from itertools import count, groupby
from typing import Any

from flint import fmpq_mat, fmpz_mat, fmpz_mod_ctx, fmpz_mod_mat, fmpz_mod_poly_ctx

from exactconley import limits
from exactconley.errors import InputError
from exactconley.progress import track
from exactconley.shift.lattices import evaluate, identity, kernel, null_vectors, rank


class Operator:
    """An integer matrix acting over Q (characteristic 0) or F_p.

    ``factors`` are the invariant factors of its invertible part, each dividing the one before.
    """

    def __init__(self, a: fmpz_mat, characteristic: int) -> None:
        self.characteristic = characteristic
        self.size = a.nrows()
        self.matrix = self.lift(a)
        self.factors: list[Any] = []
        polynomial: Any = a.charpoly()
        if characteristic:
            polynomial = fmpz_mod_poly_ctx(characteristic)(polynomial.coeffs())
        for g, multiplicity in polynomial.factor()[1]:
            if g[0] != 0:
                for blocks in self._block_counts(g.coeffs(), multiplicity):
                    self.factors += [g**0] * (blocks - len(self.factors))
                    self.factors[:blocks] = [f * g for f in self.factors[:blocks]]
        self.rank: int = sum(f.degree() for f in self.factors)

    def lift(self, a: Any) -> Any:
        """An integer matrix, or rows, as a matrix modulo p. Over Q, integers are quickest."""
        if self.characteristic:
            return fmpz_mod_mat(a, fmpz_mod_ctx(self.characteristic))
        return fmpz_mat(a)

    def coefficients(self) -> list[list[int]]:
        """The invariant factors, each dividing the next, highest degree first."""
        return [[int(c) for c in reversed(f.coeffs())] for f in reversed(self.factors)]

    def nilpotency_index(self) -> int:
        """The least k from which the rank of A^k stops falling."""
        return len(self._block_counts([0, 1], self.size - self.rank))

    def _block_counts(self, g: list[Any], multiplicity: int) -> list[int]:
        """How many Jordan blocks of an irreducible g have size at least 1, 2, ..."""
        counts: list[int] = []
        if multiplicity > 1:
            power = step = evaluate(g, self.matrix)
            for _ in track(range(multiplicity), "Jordan blocks"):
                counts.append((self.size - rank(power)) // (len(g) - 1) - sum(counts))
                if counts[-1] == 1 or sum(counts) == multiplicity:
                    break
                power = power * step
        # The counts never rise, so a last block takes all that is left.
        return counts + [1] * (multiplicity - sum(counts))

    def null_space(self, a: Any) -> list[list[Any]]:
        """A basis of a matrix's kernel; over Q, a basis of the integer vectors in it."""
        if not self.characteristic:
            return kernel(a).tolist()
        echelon, dimension = a.rref()
        return null_vectors(echelon.tolist()[:dimension], self.size, 1)

    def kernel(self, f: Any) -> list[list[Any]]:
        """A basis of the kernel of f(A), for an invariant factor f."""
        if self.rank == self.size and f == self.factors[0]:
            return self.null_space(self.matrix * 0)
        return self.null_space(evaluate(f.coeffs(), self.matrix))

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
            space = self.lift(self.kernel(f))
            for _ in repeats:
                # Cyclic subspaces of the largest orders split off, so no choice is a dead end.
                for attempt in count():
                    weights = [rng.randint(0, attempt // 2) for _ in range(space.nrows())]
                    weights[rng.randrange(len(weights))] = 1
                    orbit = self.orbit((self.lift([weights]) * space).entries(), f.degree())
                    if rank(self.lift(basis + orbit)) == len(basis) + len(orbit):
                        basis += orbit
                        break
        return basis


def field_witness(a: Operator, b: Operator) -> tuple[Any, Any, int]:
    """R, S and the lag, for operators with the same invariant factors."""
    if a.size == b.size and a.matrix == b.matrix:
        return a.lift(identity(a.size)), a.matrix, 1
    lag = max(1, a.nilpotency_index(), b.nilpotency_index())
    if not a.rank:
        return a.lift(fmpz_mat(a.size, b.size)), a.lift(fmpz_mat(b.size, a.size)), lag
    (into_a, from_a), (into_b, from_b) = (_splitting(m, lag) for m in track((a, b), "witness"))
    return into_a * from_b, b.matrix**lag * into_b * from_a, lag


def _splitting(a: Operator, lag: int) -> tuple[Any, Any]:
    """The inclusion of the invertible part, and the projection on it, in its Frobenius basis."""
    basis = a.frobenius_basis()
    whole = a.lift(basis + a.null_space(a.matrix**lag)).transpose()
    if not a.characteristic and a.size**2 * whole.det().bit_length() > limits.WITNESS_BITS:
        raise InputError(
            "a, b: their invariant factors over Q agree, but a witness would be longer than the "
            f"limit of {limits.WITNESS_BITS:,} bits; compare their invariant_factors instead"
        )
    projection = whole.inv().tolist()[: a.rank]
    return a.lift(basis).transpose(), (a.lift if a.characteristic else fmpq_mat)(projection)
