"""The lattice of integer matrices R with AR = RB, and what makes one of them a witness."""

from itertools import groupby, islice

from flint import fmpz_mat, fmpz_mod_ctx, fmpz_mod_mat

from exactconley.shift.fields import Operator
from exactconley.shift.lattices import integer_combinations, inverse

# Past these, reducing the lattice alone takes many seconds.
_MOST_ENTRIES = 200_000
_MOST_WORK = 150_000_000


def intertwiners(a: Operator, b: Operator) -> fmpz_mat | None:
    """A reduced basis, with each R as one row, or None if that would be too much work.

    Assumes nonsingular operators that are similar over Q.
    """
    size = a.size
    rank = sum((2 * i + 1) * f.degree() for i, f in enumerate(a.factors))
    if rank * size**2 > _MOST_ENTRIES:
        return None
    frobenius = fmpz_mat(b.frobenius_basis()).transpose()
    bits = frobenius.det().bit_length()
    if rank**3 * bits * (1 + bits // 8000) > _MOST_WORK:
        return None
    numerator, denominator = inverse(frobenius)
    remaining, rows = iter(numerator.tolist()), []
    for f, repeats in groupby(b.factors):
        # R may send the generator of a cyclic summand to any vector that f(A) kills.
        orbits = [fmpz_mat(a.orbit(vector, f.degree())).transpose() for vector in a.kernel(f)]
        for _ in repeats:
            block = fmpz_mat(list(islice(remaining, f.degree())))
            rows += [(orbit * block).entries() for orbit in orbits]
    return integer_combinations(fmpz_mat(rows), denominator)


def complete(a: fmpz_mat, r: fmpz_mat) -> tuple[fmpz_mat, int] | None:
    """S = R^-1 A^lag and the least lag that makes it integral, if any does. R is nonsingular."""
    numerator, denominator = inverse(r)
    if denominator == 1:
        return numerator, 0
    modulus = fmpz_mod_ctx(denominator)
    s, squares = fmpz_mod_mat(numerator, modulus), [fmpz_mod_mat(a, modulus)]
    # A must be nilpotent on coker R, where each of its powers at least halves the image.
    longest = r.det().bit_length()
    while s * squares[-1]:
        if 2 ** (len(squares) - 1) >= longest:
            return None
        squares.append(squares[-1] * squares[-1])
    lag = 1
    for k in reversed(range(len(squares))):
        if further := s * squares[k]:
            s, lag = further, lag + 2**k
    return numerator * a**lag / denominator, lag
