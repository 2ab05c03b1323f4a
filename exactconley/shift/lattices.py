"""Integer linear algebra. A lattice is the matrix whose rows are its basis."""

from collections.abc import Sequence
from functools import reduce
from math import gcd
from typing import Any

from flint import fmpz, fmpz_mat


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


def rank(a: Any) -> int:
    """The rank over Q or F_p. On long integers, FLINT's rref is far quicker than its rank."""
    return int(a.rref()[-1])


def saturation(rows: fmpz_mat) -> fmpz_mat:
    """An LLL-reduced basis of all integer vectors in the rational span of these rows."""
    echelon, _, dimension = rows.rref()
    basis = stack(echelon.tolist()[:dimension], rows.ncols())
    if not dimension:
        return basis
    basis /= content(basis)
    return integer_combinations(basis, abs(next(x for x in basis.entries() if x)))


def integer_combinations(rows: fmpz_mat, denominator: fmpz) -> fmpz_mat:
    """A reduced basis of the integer vectors in the lattice ``rows`` / ``denominator``."""
    if denominator == 1:
        return rows.lll()
    return (annihilator(rows.transpose(), denominator).lll() * rows / denominator).lll()


def content(a: fmpz_mat) -> fmpz:
    """The gcd of the entries."""
    return reduce(fmpz.gcd, a.entries(), fmpz(0))


def kernel(a: fmpz_mat) -> fmpz_mat:
    """The lattice of all integer vectors that ``a`` sends to zero."""
    echelon, denominator, dimension = a.rref()
    vectors = null_vectors(echelon.tolist()[:dimension], a.ncols(), denominator)
    if not vectors:
        return fmpz_mat(0, a.ncols())
    common = content(fmpz_mat(vectors))
    return integer_combinations(fmpz_mat(vectors) / common, abs(denominator) // common)


def null_vectors(echelon: list[list[Any]], width: int, pivot: Any) -> list[list[Any]]:
    """A basis of the kernel, from the nonzero rows of a reduced echelon form with equal pivots."""
    rows = {next(j for j, x in enumerate(row) if x != 0): row for row in echelon}
    return [
        [-rows[j][free] if j in rows else pivot * int(j == free) for j in range(width)]
        for free in range(width)
        if free not in rows
    ]


def quotient(a: fmpz_mat, b: fmpz_mat) -> tuple[fmpz_mat, fmpz]:
    """The numerator and the least denominator of A^-1 B."""
    solution: Any = a.solve(b)
    numerator, denominator = solution.numer_denom()
    return numerator, denominator


def inverse(a: fmpz_mat) -> tuple[fmpz_mat, fmpz]:
    """The numerator and the least denominator of A^-1."""
    return quotient(a, identity(a.nrows()))


def divide(columns: fmpz_mat, image: fmpz_mat) -> fmpz_mat:
    """The X with ``columns * X == image``. Assumes that it is unique and integral."""
    if not columns.ncols():
        return fmpz_mat(0, image.ncols())
    if not columns.is_square():
        columns, image = columns.transpose() * columns, columns.transpose() * image
    numerator, denominator = quotient(columns, image)
    assert denominator == 1
    return numerator


def restriction(a: fmpz_mat, lattice: fmpz_mat) -> fmpz_mat:
    """The matrix of ``a`` on a lattice that it maps into itself."""
    columns = lattice.transpose()
    return divide(columns, a * columns)


def span_modulo(rows: fmpz_mat, m: int | fmpz) -> fmpz_mat:
    """The lattice that these rows generate together with m Z^n."""
    residues = [[x % m for x in row] for row in rows.tolist()]
    return row_span(fmpz_mat(residues + (identity(rows.ncols()) * m).tolist()))


def annihilator(rows: fmpz_mat, m: int | fmpz) -> fmpz_mat:
    """The lattice of vectors whose product with each of these rows is 0 modulo m."""
    return divide(span_modulo(rows, m), identity(rows.ncols()) * m).transpose()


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
    # FLINT's Smith form keeps its entries short only on a nonsingular matrix.
    core = a if a.det() else row_span(row_span(a).transpose())
    smith = core.snf()
    orders = [coprime_part(int(smith[i, i]), inverted) for i in range(core.nrows())]
    return [order for order in orders if order != 1] + [0] * (a.nrows() - core.nrows())


def height(a: fmpz_mat) -> int:
    """The number of bits in the longest entry."""
    return max((x.bit_length() for x in a.entries()), default=0)
