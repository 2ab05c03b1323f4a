"""The one reader of each kind of argument that is more than a number."""

from collections.abc import Iterable, Mapping, Set, Sized
from concurrent.futures import Executor
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np
from flint import fmpq_mat, fmpz_mat

from exactconley import limits
from exactconley.errors import InputError, shown
from exactconley.exact.numbers import Number, positive, rational

_MATRIX = "a matrix; give a list of rows, like [[1, 1], [1, 0]]"


def check_list(value: Any, name: str, expected: str, most: int | None = None) -> None:
    """Refuse, without reading it, what is no list or is known to have over ``most`` items.

    Sets and mappings are refused, since their order means nothing. By default ``most`` is the
    limit on samples.
    """
    most = limits.SAMPLES if most is None else most
    unordered = isinstance(value, str | bytes | Mapping | Set)
    if unordered or not isinstance(value, Iterable) or getattr(value, "ndim", 1) == 0:
        raise InputError(f"{name}: {shown(value)} is not {expected}")
    if _is_masked(value):
        raise InputError(f"{name}: some entries are masked; remove them")
    try:
        too_long = isinstance(value, Sized) and len(value) > most
    except OverflowError:  # A range can be longer than `len` can say.
        too_long = True
    if too_long:
        raise InputError(f"{name}: the list is past the limit of {most:,} items; give fewer")


def listed(value: Any, name: str, expected: str, most: int | None = None) -> list[Any]:
    """The items of a list, an array or an iterator, or the rows of a SymPy or FLINT matrix.

    Errors read "``name``: 5 is not ``expected``". A float32 stays one.
    """
    most = limits.SAMPLES if most is None else most
    if isinstance(value, list | tuple) and len(value) <= most:
        return list(value)
    if hasattr(value, "__array__"):
        # The rows of a numpy.matrix are matrices again, and a data frame yields its labels.
        value = value if _is_masked(value) else np.asarray(value)
    elif hasattr(value, "tolist"):
        value = value.tolist()
    check_list(value, name, expected, most)
    if isinstance(value, np.ndarray) and value.ndim <= 2 and value.dtype == np.float64:
        return list(value.tolist())
    items = list(islice(value, most + 1))
    check_list(items, name, expected, most)
    return items


def sized(value: Any, name: str, length: int, what: str = "items") -> list[Any]:
    """The items of a list that must have this length."""
    items = listed(value, name, f"a list of {length} {what}")
    if len(items) != length:
        raise InputError(f"{name}: the list has length {len(items)}; give {length} {what}")
    return items


def positives(value: Any, name: str, length: int) -> tuple[Fraction, ...]:
    """So many positive numbers."""
    return tuple(positive(item, name) for item in sized(value, name, length, "numbers"))


def record(value: Any, name: str, *keys: str) -> Mapping[str, Any]:
    """An object that must have these fields, and no other."""
    if not isinstance(value, Mapping) or set(value) != set(keys):
        raise InputError(f"{name}: {shown(value)} must have exactly the fields {', '.join(keys)}")
    return value


def matrix(
    value: Any, name: str, shape: tuple[int, int] | None = None, most: int | None = None
) -> list[list[Any]]:
    """The rows of a matrix, of the given shape or else of one length. Entries are not read.

    >>> matrix(np.eye(2), "a", (2, 2))
    [[1.0, 0.0], [0.0, 1.0]]
    """
    if type(value) is np.ndarray and value.shape == shape and value.dtype == np.float64:
        return list(value.tolist())
    given = listed(value, name, _MATRIX, most)
    rows = [
        listed(row, f"{name}[{i}]", "a row; write a matrix like [[1, 1], [1, 0]]", most)
        for i, row in enumerate(given)
    ]
    height, width = shape or (len(rows), len(rows[0]) if rows else 0)
    if len(rows) != height:
        raise InputError(f"{name}: it has {len(rows)} rows; give {height} rows of {width} numbers")
    for i, row in enumerate(rows):
        if len(row) != width:
            raise InputError(
                f"{name}[{i}]: the row has length {len(row)}, not {width}; "
                f"give {height} rows of {width} numbers"
            )
    return rows


def square_matrix(value: Any, name: str, most: int | None = None) -> list[list[Any]]:
    """The rows of a square matrix, which may be empty."""
    flint = isinstance(value, fmpz_mat | fmpq_mat)
    shape: Any = (value.nrows(), value.ncols()) if flint else getattr(value, "shape", ())
    if len(shape) == 2 and shape[0] != shape[1]:
        raise InputError(f"{name}: the matrix is {shape[0]} by {shape[1]}; it must be square")
    rows = listed(value, name, _MATRIX, most)
    return matrix(rows, name, (len(rows), len(rows)), most)


def flag(value: object, name: str) -> bool:
    """An option that is True or False."""
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name}: {shown(value)} must be True or False")
    return bool(value)


def checked_executor(executor: Executor | None) -> Executor | None:
    """The ``executor`` option, checked. A Dask client stands for its executor."""
    if executor is not None and hasattr(executor, "get_executor"):
        return checked_executor(executor.get_executor(pure=False))
    if executor is not None and not callable(getattr(executor, "submit", None)):
        raise InputError(f"executor: {shown(executor)} is not a concurrent.futures.Executor")
    return executor


def _is_masked(value: object) -> bool:
    # The first test spares plain arrays the import of numpy.ma.
    return hasattr(value, "_mask") and bool(np.ma.is_masked(value))


def checked_confidence(confidence: Number, name: str = "confidence") -> Fraction:
    """A probability strictly between 0 and 1."""
    level = rational(confidence, name)
    if not 0 < level < 1:
        raise InputError(f"{name}: {shown(confidence)} must be between 0 and 1, such as 0.95")
    return level
