"""The matrices and rings that a caller may give."""

from collections.abc import Sequence
from decimal import Decimal
from numbers import Integral
from typing import Any

import numpy as np
from flint import fmpq_mat, fmpz, fmpz_mat

from exactconley import limits
from exactconley.errors import InputError, shown
from exactconley.exact.numbers import rational


def integer_matrix(value: Any, name: str) -> list[list[int]]:
    """The rows of a square matrix of whole numbers, which messages call ``name``.

    >>> integer_matrix(np.eye(2), "a")
    [[1, 0], [0, 1]]
    """
    flint = isinstance(value, fmpz_mat | fmpq_mat)
    shape: tuple[int, ...] = (
        (value.nrows(), value.ncols()) if flint else getattr(value, "shape", ())
    )
    if len(shape) == 2:
        _check_size(max(shape), name)
        if shape[0] != shape[1]:
            raise InputError(f"{name}: the matrix is {shape[0]} by {shape[1]}; it must be square")
    # A NumPy array stays as it is, so that a float32 is still known as one.
    if shape and hasattr(value, "tolist") and not isinstance(value, np.ndarray):
        value = value.tolist()
    if not _is_list(value):
        raise InputError(
            f"{name}: {shown(value)} is not a matrix; give a list of rows, like [[1, 1], [1, 0]]"
        )
    if isinstance(value, np.ndarray):
        value = np.asarray(value)  # The rows of a numpy.matrix are matrices again.
    size = len(value)
    _check_size(size, name)
    rows = []
    for i, row in enumerate(value):
        if not _is_list(row):
            raise InputError(
                f"{name}[{i}]: {shown(row)} is not a row; write a matrix like [[1, 1], [1, 0]]"
            )
        if len(row) != size:
            raise InputError(
                f"{name}[{i}]: the row has length {len(row)}, not {size}; the matrix must be square"
            )
        rows.append([_entry(x, f"{name}[{i}][{j}]", size) for j, x in enumerate(row)])
    return rows


def _is_list(value: object) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, Sequence) and not isinstance(value, str | bytes)


def _check_size(size: int, name: str) -> None:
    if size > limits.MATRIX_SIZE:
        raise InputError(
            f"{name}: size {size} is past the limit of {limits.MATRIX_SIZE}; "
            "remove the transient states first"
        )


def _entry(value: Any, name: str, size: int) -> int:
    try:
        exact = int(value) if type(value) in (int, fmpz) else rational(value, name)
    except InputError:
        exact = None
    if exact is None or exact.denominator != 1:
        written = value if isinstance(value, Decimal) else shown(value)
        raise InputError(f"{name}: {written!s:.60} is not an integer; give whole numbers")
    if isinstance(value, float | np.floating) and abs(np.spacing(value)) > 1:
        raise InputError(f"{name}: a float as large as {value} may be rounded; give an int")
    digits = min(limits.EXPONENT, limits.MATRIX_DIGITS // size**2)
    if abs(exact) >= 10**digits:
        raise InputError(
            f"{name}: the entry is longer than the limit of {digits} digits for size {size}; "
            "use a basis with smaller entries"
        )
    return int(exact)


def coefficient_ring(value: object) -> str | int:
    """``"Z"``, ``"Q"`` or a prime, which may be given as text."""
    if isinstance(value, str):
        if value in ("Z", "Q"):
            return value
        if value.isascii() and value.isdigit() and len(value) <= limits.NUMBER_LENGTH:
            value = int(value)
    if isinstance(value, Integral | fmpz) and not isinstance(value, np.timedelta64):
        prime = int(value)
        if prime.bit_length() > limits.PRIME_BITS:
            raise InputError(f"ring: past the limit of 2^{limits.PRIME_BITS}; use a smaller prime")
        if prime > 1 and fmpz(prime).is_prime():
            return prime
    raise InputError(f"ring: {shown(value)} must be 'Z', 'Q' or a prime, such as 5")
