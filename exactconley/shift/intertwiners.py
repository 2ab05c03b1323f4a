"""The lattice of integer matrices R with AR = RB, and what makes one of them a witness."""

from flint import fmpz_mat, fmpz_mod_ctx, fmpz_mod_mat

from exactconley.shift.fields import Operator
from exactconley.shift.lattices import saturation, stack


def intertwiners(a: Operator, b: Operator) -> fmpz_mat:
    """A reduced basis, with each R as one row. Assumes nonsingular operators similar over Q."""
    size = a.size
    inverse = b.lift(b.frobenius_basis()).transpose().inv().numer_denom()[0].tolist()
    rows, start = [], 0
    for f in b.factors:
        # R may send the generator of a cyclic summand to any vector that f(A) kills.
        block = stack(inverse[start : start + f.degree()], size)
        for vector in a.kernel(f):
            orbit = a.lift(a.orbit(vector, f.degree())).numer_denom()[0]
            rows.append((orbit.transpose() * block).entries())
        start += f.degree()
    return saturation(stack(rows, size * size))


def complete(a: fmpz_mat, r: fmpz_mat) -> tuple[fmpz_mat, int] | None:
    """S = R^-1 A^lag and the least lag that makes it integral, if any does. R is nonsingular."""
    inverse, denominator = r.inv().numer_denom()
    if denominator == 1:
        return inverse, 0
    modulus = fmpz_mod_ctx(denominator)
    s, squares = fmpz_mod_mat(inverse, modulus), [fmpz_mod_mat(a, modulus)]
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
    return inverse * a**lag / denominator, lag
