"""Samples of a map from a file: pairs as they stand, or successive values of a series."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from exactconley.errors import InputError
from exactconley.exact.column import Column, Indices
from exactconley.exact.numbers import whole
from exactconley.exact.points import Points
from exactconley.exact.series import Series
from exactconley.files.body import Body
from exactconley.files.series import read_series
from exactconley.files.storage import PathLike
from exactconley.files.table import Choice, Choices, Sheet

_AXES = 3


@dataclass(frozen=True, eq=False)
class Table:
    """The columns of x, then those of y, and the line of each row.

    It unpacks into x and y: a Column each in one dimension, and Points in more.
    """

    columns: list[Column]
    name: str
    lines: Indices = field(repr=False)
    dimension: int = 1
    series: Series | None = None

    def __iter__(self) -> Iterator[Any]:
        if self.dimension == 1:
            return iter(self.columns)
        sides = self.columns[: self.dimension], self.columns[self.dimension :]
        return (Points(tuple(side)) for side in sides)

    def place(self, row: int) -> str:
        """Where a row stands, for a message."""
        return f"{self.name}, line {self.lines[row]}"


def read_pairs(
    path: PathLike,
    *,
    x: Choices = None,
    y: Choices = None,
    series: Choice = None,
    group: Choices = None,
    lags: int | None = None,
) -> Table:
    """The exact samples in a file: ``x, y = read_pairs("data.csv")``.

    A column is given by its name in the header, or by its number from 1. Lists of two or three
    columns make x and y points. With ``series`` (a column, or True for the only one) each value
    is paired with the next, never across a gap or across the groups that the columns ``group``
    name. With ``lags``, x is so many successive values, oldest first, and y is the same one step
    later. The path ``-`` is standard input, and ``example:6.2`` is a bundled example.
    """
    if series is None or series is False:
        if group is not None or lags is not None:
            option = "lags" if group is None else "group"
            raise InputError(f"`{option}` applies to a time series; add `series`")
        return _pairs(path, x, y)
    if x is not None or y is not None:
        raise InputError("`series` makes x and y from one column; leave out `x` and `y`")
    lags = 1 if lags is None else whole(lags, "`lags`", 1, _AXES)
    found = read_series(path, None if series is True else series, group, "series")
    whole_series = Series(found.values, found.following)
    rows = whole_series.steps(lags)
    if not len(rows[0]):
        raise InputError(
            f"{found.name}: no value is followed by {'another' if lags == 1 else f'{lags} more'}"
            f"{'' if group is None else ' of its group'}; a gap or a missing value ends a run"
        )
    sides = whole_series.pairs(lags)
    columns = list(sides) if lags == 1 else [*sides[0].columns, *sides[1].columns]
    return Table(columns, found.name, found.lines[rows[0]], lags, whole_series)


def read_run(path: PathLike, column: Choice = None, most: int | None = None) -> Table:
    """One series with no gap, oldest value first: ``(values,) = read_run("orbit.csv")``.

    More than ``most`` values are refused without reading the rest.
    """
    found = read_series(path, column, None, "column", most)
    if found.starts_blank:
        raise InputError(
            f"{found.name}, line {found.lines.min() - 1}: the first value is missing, and an orbit "
            "can have no gap; remove the row if the orbit starts after it"
        )
    missing = np.isnan(found.values.floats)
    for row in np.flatnonzero(missing | np.r_[False, found.following[:-1] < 0])[:1]:
        raise InputError(
            f"{found.name}, line {found.lines[row]}: "
            f"{'the value is missing' if missing[row] else 'a gap comes before this value'}, and "
            "an orbit can have no gap; keep the rows on one side of it"
        )
    return Table([found.values], found.name, found.lines)


def _pairs(path: PathLike, x: Choices, y: Choices) -> Table:
    sheet = Sheet(path, [x, y])
    sides = {"x": sheet.find(x, "x"), "y": sheet.find(y, "y")}
    dimension = max(1, *map(len, sides.values()))
    if dimension > 1 and (len(sides["x"]) != len(sides["y"]) or dimension > _AXES):
        raise InputError(f"`x` and `y` must name equally many columns, and at most {_AXES} each")
    if unset := [option for option, found in sides.items() if not found]:
        found = sheet.defaults(unset, sides["x"] + sides["y"])
        sides.update((option, [index]) for option, index in zip(unset, found, strict=True))
    # In a delay map, y shares columns with x.
    if sides["x"] == sides["y"] or any(len(set(side)) < dimension for side in sides.values()):
        raise InputError(f"{sheet.name}: `x` and `y` name the same column twice; choose others")
    chosen = sides["x"] + sides["y"]
    body = Body(sheet, chosen)
    return Table(body.columns(chosen), sheet.name, body.lines, dimension)
