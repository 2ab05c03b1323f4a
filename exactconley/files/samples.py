"""Samples of a map from a file: pairs as they stand, or successive values of a series."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from exactconley.diagnosis.peaks import peaks_of
from exactconley.errors import InputError
from exactconley.exact.column import Column, Indices
from exactconley.exact.numbers import whole
from exactconley.exact.points import Points
from exactconley.exact.series import Series
from exactconley.files.body import Body
from exactconley.files.series import SeriesColumns, read_series, series_columns
from exactconley.files.storage import PathLike
from exactconley.files.table import Choice, Choices, Sheet

_AXES = 3


@dataclass(frozen=True, eq=False, repr=False)
class Reading:
    """The columns of x, then those of y, and the line of each row. It prints what was read.

    It unpacks into x and y: a Column each in one dimension, and Points in more.
    """

    columns: list[Column]
    name: str  # Of the file. The source also names the sheet.
    source: str
    lines: Indices
    what: str
    counts: dict[str, int]
    summary: str
    series: Series | None = None

    @classmethod
    def of(
        cls, body: Body, columns: list[Column], lines: Indices, what: str, counts: dict[str, int]
    ) -> "Reading":
        names = body.sheet.file, body.sheet.name
        return cls(columns, *names, lines, what, counts, body.summary(what, counts))

    @property
    def dimension(self) -> int:
        return max(1, len(self.columns) // 2)

    def __iter__(self) -> Iterator[Any]:
        if self.dimension == 1:
            return iter(self.columns)
        sides = self.columns[: self.dimension], self.columns[self.dimension :]
        return (Points(tuple(side)) for side in sides)

    def __repr__(self) -> str:
        return self.summary

    def place(self, row: int) -> str:
        """Where a row stands, for a message."""
        return f"{self.source}, line {self.lines[row]}"


def read_pairs(
    path: PathLike,
    *,
    x: Choices = None,
    y: Choices = None,
    series: Choice = None,
    group: Choices = None,
    lags: int | None = None,
    time: Choices = None,
    sheet: str | None = None,
    peaks: bool = False,
) -> Reading:
    """The exact samples in a file: ``x, y = read_pairs("data.csv")``.

    A column is given by its name in the header, or by its number from 1. Lists of two or three
    columns make x and y points. With ``series`` (a column, or True for the only one) each value
    is paired with the next, never across a gap or across the groups that the columns ``group``
    name. ``time`` is the columns that show the order and the gaps, or "none". With ``lags``, x is
    so many successive values, oldest first, and y is the same one step later. ``peaks`` takes
    the successive maxima in place of the values. ``sheet`` chooses in a workbook.
    The path ``-`` is standard input, and ``example:6.2`` is a bundled example.
    """
    body, read = open_samples(path, x, y, series, group, lags, time, sheet, peaks=peaks)
    return read(body)


def open_samples(
    path: PathLike,
    x: Choices = None,
    y: Choices = None,
    series: Choice = None,
    group: Choices = None,
    lags: int | None = None,
    time: Choices = None,
    sheet: str | None = None,
    each: Choices = None,
    peaks: bool = False,
) -> tuple[Body, Callable[[Body], Reading]]:
    """A file's rows, with the columns ``each``, and the way to read samples from any of them."""
    if series is None or series is False:
        given = {"group": group, "lags": lags, "time": time, "peaks": peaks or None}
        for option in (name for name, value in given.items() if value not in (None, "none")):
            raise InputError(f"`{option}` applies to a time series; add `series`")
        table = Sheet(path, [x, y], sheet)
        chosen = _sides(table, x, y, apart := table.find(each, "each"))
        return Body.read(table, chosen + apart), partial(_pairs, chosen)
    if x is not None or y is not None:
        raise InputError("`series` makes x and y from one column; leave out `x` and `y`")
    lags = 1 if lags is None else whole(lags, "`lags`", 1, _AXES)
    column = None if series is True else series
    table = Sheet(path, [column, *(c for c in (group, each) if c is not None)], sheet)
    apart = table.find(each, "each")
    columns = series_columns(table, column, group, time, apart, "series")
    chosen = [columns.value, *columns.groups, *columns.timed, *apart]
    return Body.read(table, chosen), partial(_successive, columns, lags, peaks)


def read_run(
    path: PathLike,
    column: Choice = None,
    most: int | None = None,
    time: Choices = None,
    sheet: str | None = None,
) -> Reading:
    """One series with no gap, of at ``most`` so many values: ``(values,) = read_run("a.csv")``."""
    table = Sheet(path, [column], sheet)
    columns = series_columns(table, column, None, time, [], "column")
    body = Body.read(table, [columns.value, *columns.timed], most)
    series, lines, what, counts = read_series(body, columns)
    broken = np.isnan(series.values.floats) | np.r_[False, series.following[:-1] < 0]
    # In a single column, an empty first cell is an empty line.
    spaced = body.lines[0] + 1 in body.empty or len(table.names) > 1 or not table.header
    above = [line for line in body.voids + ([] if spaced else body.empty) if line < body.lines[0]]
    for line in [*above, *lines[broken][:1]]:
        raise InputError(
            f"{table.name}, line {line}: a value is missing here, and an orbit can have no gap; "
            "keep the rows on one side of it"
        )
    return Reading.of(body, [series.values], lines, what, counts)


def _successive(columns: SeriesColumns, lags: int, peaks: bool, body: Body) -> Reading:
    series, lines, what, counts = read_series(body, columns)
    if peaks:
        series, at = peaks_of(series)
        lines, counts["peak"] = lines[at], len(at)
    rows = series.steps(lags)
    if not len(rows[0]):
        more = "another" if lags == 1 else f"{lags} more"
        said = body.summary(what, counts).removeprefix(f"Read {body.sheet.name}: ").rstrip(".")
        raise InputError(f"{body.sheet.name}: no value is followed by {more} in its run: {said}")
    used = np.zeros(len(series), bool)
    used[np.concatenate(rows)] = True
    counts["pair"] = len(rows[0])
    if lone := int(np.sum(~used & ~np.isnan(series.values.floats))):
        counts["in no pair"] = lone
    x, y = series.pairs(lags)
    sides = [x, y] if lags == 1 else [*x.columns, *y.columns]
    return replace(Reading.of(body, sides, lines[rows[0]], what, counts), series=series)


def _sides(sheet: Sheet, x: Choices, y: Choices, taken: list[int]) -> list[int]:
    sides = {"x": sheet.find(x, "x"), "y": sheet.find(y, "y")}
    dimension = max(1, *map(len, sides.values()))
    if dimension > 1 and (len(sides["x"]) != len(sides["y"]) or dimension > _AXES):
        raise InputError(f"`x` and `y` must name equally many columns, and at most {_AXES} each")
    if unset := [option for option, found in sides.items() if not found]:
        found = sheet.defaults(unset, sides["x"] + sides["y"] + taken)
        sides.update((option, [index]) for option, index in zip(unset, found, strict=True))
    # In a delay map, y shares columns with x.
    if sides["x"] == sides["y"] or any(len(set(side)) < dimension for side in sides.values()):
        raise InputError(f"{sheet.name}: `x` and `y` name the same column twice; choose others")
    return sides["x"] + sides["y"]


def _pairs(chosen: list[int], body: Body) -> Reading:
    sheet, dimension = body.sheet, len(chosen) // 2
    x, y = sheet.called(chosen[:dimension]), sheet.called(chosen[dimension:])
    what, counts = f"x from {x} and y from {y}", {"pair": len(body.lines)}
    return Reading.of(body, body.columns(chosen), body.lines, what, counts)
