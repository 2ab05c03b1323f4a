"""Integer linear algebra. A lattice is the matrix whose rows are its basis."""

from collections.abc import Sequence
from math import gcd, prod
from typing import Any

from flint import fmpz, fmpz_mat, fmpz_mod_ctx, fmpz_mod_mat


def stack(rows: Sequence[Sequence[Any]], width: int) -> fmpz_mat:
    """The matrix with these rows, of which there may be none."""
    return fmpz_mat(list(rows)) if rows and width else fmpz_mat(len(rows), width)


def int_rows(a: Any) -> list[list[int]]:
    """A FLINT matrix as rows of Python's integers."""
    return [[int(x) for x in row] for row in a.tolist()]


def identity(size: int) -> fmpz_mat:
    """The identity matrix."""
    one = fmpz_mat(size, size)
    for i in range(size):
        one[i, i] = 1
    return one


def evaluate(coefficients: Sequence[Any], a: Any) -> Any:
    """A polynomial at a matrix over any ring. Coefficients come lowest degree first."""
    value = a * 0
    for coefficient in reversed(coefficients):
        value = value * a
        for i in range(a.nrows()):
            value[i, i] += coefficient
    return value


def row_span(rows: fmpz_mat) -> fmpz_mat:
    """The Hermite basis of the lattice that these rows generate."""
    return stack([row for row in rows.hnf().tolist() if any(row)], rows.ncols())


def saturation(rows: fmpz_mat) -> fmpz_mat:
    """An LLL-reduced basis of all integer vectors in the rational span of these rows."""
    echelon, _, rank = rows.rref()
    basis = stack(echelon.tolist()[:rank], rows.ncols())
    if not rank:
        return basis
    basis = primitive(basis)
    # x * basis is integral just when x lies in the dual of the lattice of columns.
    return divide(row_span(basis.transpose()).transpose(), basis).lll()


def primitive(a: fmpz_mat) -> fmpz_mat:
    """A nonzero matrix divided by the gcd of its entries."""
    content = fmpz(0)
    for entry in a.entries():
        content = content.gcd(entry)
    return a / content


def kernel(a: fmpz_mat) -> fmpz_mat:
    """The lattice of all integer vectors that ``a`` sends to zero."""
    columns, nullity = a.nullspace()
    return saturation(stack(columns.transpose().tolist()[:nullity], a.ncols()))


def divide(columns: fmpz_mat, image: fmpz_mat) -> fmpz_mat:
    """The X with ``columns * X == image``. Assumes that it is unique and integral."""
    if not columns.ncols():
        return fmpz_mat(0, image.ncols())
    if not columns.is_square():
        columns, image = columns.transpose() * columns, columns.transpose() * image
    numerator, denominator = columns.solve(image).numer_denom()
    assert denominator == 1
    return numerator


def restriction(a: fmpz_mat, lattice: fmpz_mat) -> fmpz_mat:
    """The matrix of ``a`` on a lattice that it maps into itself."""
    columns = lattice.transpose()
    return divide(columns, a * columns)


def span_modulo(rows: fmpz_mat, p: int) -> fmpz_mat:
    """The lattice that these rows generate together with p Z^n."""
    echelon, rank = fmpz_mod_mat(rows, fmpz_mod_ctx(p)).rref()
    basis = (identity(rows.ncols()) * p).tolist()
    for row in int_rows(echelon)[:rank]:
        basis[row.index(1)] = row
    return fmpz_mat(basis)


def annihilator(rows: fmpz_mat, p: int) -> fmpz_mat:
    """The lattice of vectors whose product with each of these rows is 0 modulo p."""
    return divide(span_modulo(rows, p), identity(rows.ncols()) * p).transpose()


def coprime_part(number: int, other: int) -> int:
    """The absolute value of ``number``, without the primes of ``other``. Zero stays zero.

    >>> coprime_part(-360, 6)
    5
    """
    while number and (common := gcd(number, other)) > 1:
        number //= common
        other = common * common
    return abs(number)


def cokernel(a: fmpz_mat, inverted: int = 1) -> list[int]:
    """The orders, other than 1, of the cyclic factors of coker(a) over Z[1/inverted]; 0 is Z."""
    smith = a.snf()
    orders = (coprime_part(int(smith[i, i]), inverted) for i in range(a.nrows()))
    return [order for order in orders if order != 1]


def prime_factors(number: int) -> tuple[list[int], int]:
    """The primes of a nonzero number that bounded work finds and proves, and what is left."""
    primes: set[int] = set()
    for factor, _ in fmpz(abs(number)).factor_smooth(32, 0):
        if factor.bit_length() <= 128:
            primes.update(int(p) for p, _ in factor.factor())
        elif factor.bit_length() <= 700 and factor.is_prime():
            primes.add(int(factor))
    return sorted(primes), coprime_part(number, prod(primes))


def height(a: fmpz_mat) -> int:
    """The number of bits in the longest entry."""
    return max((x.bit_length() for x in a.entries()), default=0)
