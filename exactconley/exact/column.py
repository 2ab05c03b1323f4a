"""Many exact numbers, compared through floats wherever floats can decide."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from itertools import starmap
from typing import Any, Literal, Protocol, Self, TypeAlias

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from exactconley.errors import InputError
from exactconley.exact.arguments import check_list, listed
from exactconley.exact.decimals import Spans, needed_cells, plain_floats
from exactconley.exact.numbers import Number, nearest_float, rational, text
from exactconley.progress import track

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]


class Cells(Protocol):
    """Exact values by row, each of them something that `rational` accepts."""

    def __getitem__(self, row: int, /) -> Number: ...
    def __iter__(self) -> Iterator[Number]: ...


@dataclass(frozen=True, eq=False)
class Column:
    """A sequence of rationals.

    ``floats[i]`` is the float nearest to value i. Rounding is monotone, so ``floats[i] <
    floats[j]`` proves the same of the values, and only ties need more. Value i is
    ``cells[rows[i]]``; without ``rows`` it is ``cells[i]``, and without ``cells`` it is the
    shortest decimal of ``floats[i]``. ``name`` is what its owner calls it, if that is known.
    """

    floats: Floats
    cells: Cells | None = None
    rows: Indices | None = None
    name: str = ""

    @classmethod
    def of(cls, values: Any, name: str) -> "Column":
        """Read an array, a pandas column or any iterable of numbers. The input is copied."""
        if isinstance(values, Column):
            return values
        if (axes := getattr(values, "ndim", 1)) > 1:
            raise InputError(f"{name}: the array has {axes} axes; give one column")
        check_list(values, name, "a sequence of numbers")
        if not hasattr(values, "__array__"):
            return cls._of_items(listed(values, name, "a sequence of numbers"), name)
        called = values.name if hasattr(values, "iloc") and isinstance(values.name, str) else ""
        return replace(cls._of_array(np.asarray(values), name), name=called)

    @classmethod
    def joined(cls, columns: Sequence["Column"]) -> "Column":
        """The columns one after another."""
        floats = np.concatenate([column.floats for column in columns])
        if all(column.cells is None for column in columns):
            return cls(floats)
        return cls(floats, [column.cell(i) for column in columns for i in range(len(column))])

    @classmethod
    def _of_array(cls, array: NDArray[Any], name: str) -> "Column":
        if array.dtype.kind in "iu" and np.all(np.abs(array.astype(float)) < 2**53):
            return cls(array.astype(float))
        if array.dtype.kind == "f" and array.itemsize <= 8:
            finite = np.isfinite(array)
            if not finite.all():
                first = int(finite.argmin())
                rational(array[first], f"{name}[{first}]")
            if array.itemsize == 8:
                return cls(np.array(array, dtype=float))
            # A float32's shortest decimal has under 16 digits, so it is its float64's too.
            with np.printoptions(legacy=False):
                return cls(array.astype(str).astype(float))
        return cls._of_items(list(array), name)

    @classmethod
    def _of_items(cls, items: list[Any], name: str) -> "Column":
        kinds = set(map(type, items))
        # NumPy's own choice of a common type would round a mix of integers and floats.
        if kinds <= {float, np.float64}:
            return cls.of(np.array(items, dtype=float), name)
        if kinds <= {str, np.str_, Decimal}:
            plain = plain_floats(items if kinds == {str} else list(map(str, items)))
            if plain is not None:
                return cls(plain[0], needed_cells(*plain, lambda i: f"{name}[{i}]"))
        steps = track(items, f"reading {name}")
        cells = [rational(cell, f"{name}[{i}]") for i, cell in enumerate(steps)]
        return cls(np.array(list(map(nearest_float, cells)), dtype=float), cells)

    def __len__(self) -> int:
        return len(self.floats)

    def __getitem__(self, i: int) -> Fraction:
        cell = self.cell(i)
        return cell if isinstance(cell, Fraction) else rational(cell)

    def cell(self, i: int) -> Number:
        """Value i as it was given."""
        if self.cells is None:
            return float(self.floats[i])
        return self.cells[range(len(self))[i] if self.rows is None else int(self.rows[i])]

    def exact(self, indices: Indices) -> NDArray[np.object_]:
        """The values at an array of indices, as FLINT rationals. Each is converted once."""
        distinct, where = np.unique(indices, return_inverse=True)
        if self.cells is None:
            decimals = map(Decimal, map(repr, self.floats[distinct].tolist()))
            ratios = map(Decimal.as_integer_ratio, decimals)
        else:
            ratios = map(_ratio, _cells_at(self.cells, self._rows(distinct)))
        values = starmap(fmpq, ratios)
        return np.fromiter(values, object, len(distinct))[where.reshape(indices.shape)]

    def take(self, indices: Indices) -> Self:
        """The values at ``indices``, in that order."""
        rows = None if self.cells is None else self._rows(indices)
        return type(self)(self.floats[indices], self.cells, rows, self.name)

    def _rows(self, indices: Indices) -> Indices:
        return indices if self.rows is None else self.rows[indices]

    def texts(self) -> list[str]:
        """Each value in its one spelling."""
        # Adding zero turns -0.0 into 0.0.
        short = [repr(value).removesuffix(".0") for value in (self.floats + 0.0).tolist()]
        if self.cells is None:
            return short
        stored = list(self.cells)
        cells = stored if self.rows is None else map(stored.__getitem__, self.rows.tolist())
        return [
            spelling if isinstance(cell, str) and cell == spelling else text(rational(cell))
            for cell, spelling in zip(track(cells, "writing", len(short)), short, strict=True)
        ]

    def shortest(self, indices: Indices) -> Mask:
        """Whether each of these values is exactly its float's shortest decimal."""
        if self.cells is None:
            return np.ones(len(indices), dtype=bool)
        cells = _cells_at(self.cells, self._rows(indices))
        spellings = map(repr, self.floats[indices].tolist())
        return np.fromiter(map(_same, cells, spellings), bool, len(indices))

    def compare(self, i: Indices, other: "Column", j: Indices) -> NDArray[np.int8]:
        """The exact sign of ``self[i] - other[j]``, for each pair of indices."""
        a, b = self.floats[i], other.floats[j]
        sign = (a > b).astype(np.int8) - (a < b)
        if self.cells is not None or other.cells is not None:
            tied = sign == 0
            if self.cells is other.cells:  # In a time series, each y is the cell of some x.
                tied &= self._rows(i) != other._rows(j)
            for k in np.flatnonzero(tied):
                left, right = self.cell(i[k]), other.cell(j[k])
                if type(left) is not type(right) or left != right:
                    difference = self[i[k]] - other[j[k]]
                    sign[k] = (difference > 0) - (difference < 0)
        return sign

    def argsort(self) -> Indices:
        """The stable order of the exact values."""
        order = np.argsort(self.floats, kind="stable")
        if self.cells is not None:
            ordered = self.floats[order]
            wrong = self.compare(order[:-1], self, order[1:]) > 0
            for tie in np.unique(ordered[1:][wrong]):
                run = slice(np.searchsorted(ordered, tie), np.searchsorted(ordered, tie, "right"))
                order[run] = sorted(order[run], key=self.__getitem__)
        return order

    def searchsorted(self, values: "Column", side: Literal["left", "right"]) -> Indices:
        """`numpy.searchsorted` on the exact values. This column must be sorted."""
        if self.cells is None and values.cells is None:
            return np.searchsorted(self.floats, values.floats, side)
        low = np.searchsorted(self.floats, values.floats, "left")
        high = np.searchsorted(self.floats, values.floats, "right")
        while len(tied := np.flatnonzero(low < high)):
            middle = (low[tied] + high[tied]) // 2
            before = self.compare(middle, values, tied) < (1 if side == "right" else 0)
            low[tied[before]] = middle[before] + 1
            high[tied[~before]] = middle[~before]
        return low


def _cells_at(cells: Cells, rows: Indices) -> Iterator[Number]:
    return cells.at(rows) if isinstance(cells, Spans) else map(cells.__getitem__, rows.tolist())


def _same(cell: Number, spelling: str) -> bool:
    if isinstance(cell, str) and "/" not in cell:
        return cell == spelling or Decimal(cell) == Decimal(spelling)
    return rational(cell) == Decimal(spelling)


def _ratio(cell: Number) -> tuple[int, int]:
    plain = isinstance(cell, str) and "/" not in cell
    return (Decimal(cell) if plain else rational(cell)).as_integer_ratio()
