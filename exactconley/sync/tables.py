"""Users' matrices on the way in, and exact ones on the way out."""

from collections.abc import Iterable, Mapping, Set
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np

from exactconley.errors import InputError, shown
from exactconley.exact.numbers import Number, as_fmpq, rational
from exactconley.sync.exact import Rationals

Rows: TypeAlias = list[list[Fraction]]


def items(value: Any, name: str, expected: str) -> list[Any]:
    """The items of a list, an array, or a SymPy or FLINT matrix. A float32 stays one."""
    if isinstance(value, (list, tuple)):
        return list(value)
    if type(value) is np.ndarray and value.ndim in (1, 2) and value.dtype == np.float64:
        return list(value.tolist())
    if hasattr(value, "__array__"):
        value = np.asarray(value)
    elif hasattr(value, "tolist"):
        value = value.tolist()
    unordered = isinstance(value, str | bytes | Mapping | Set)
    if unordered or not isinstance(value, Iterable) or getattr(value, "ndim", 1) == 0:
        raise InputError(f"{name}: {shown(value)} is not {expected}")
    return list(value)


def table(value: Any, name: str, shape: tuple[int, int] | None = None) -> list[list[Number]]:
    """The rows of a matrix, which has the given shape, or else the width of its first row."""
    rows = [items(row, name, "a row of numbers") for row in items(value, name, "a list of rows")]
    if not rows or not rows[0]:
        raise InputError(f"{name}: the matrix is empty; give a list of rows")
    height, width = shape or (len(rows), len(rows[0]))
    for row in rows:
        if len(rows) != height or len(row) != width:
            raise InputError(
                f"{name}: expected {height} rows of {width} numbers, "
                f"but found {len(rows)} rows, one of {len(row)}; make the sizes match"
            )
    return rows


def exact_table(value: Any, name: str, shape: tuple[int, int] | None = None) -> Rationals:
    """A user's matrix, exactly."""
    rows = table(value, name, shape)
    return np.array([[as_fmpq(rational(x, name)) for x in row] for row in rows], dtype=object)


def to_rows(matrix: Rationals) -> Rows:
    return [[Fraction(int(x.numerator), int(x.denominator)) for x in row] for row in matrix]
