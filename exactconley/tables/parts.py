"""Cutting samples into the parts that are certified apart: groups, and windows of a series."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from exactconley.errors import InputError
from exactconley.exact.column import Column
from exactconley.exact.points import Points, is_table
from exactconley.exact.series import Series
from exactconley.exact.words import abridged, counted
from exactconley.files.samples import Reading, open_samples
from exactconley.files.series import group_codes


@dataclass(frozen=True, eq=False)
class Part:
    """A series or pairs, or else the ``problem`` that kept them from being read."""

    label: str | None
    samples: Series | tuple[Any, Any] | None = None
    problem: str = ""

    @property
    def values(self) -> Any:
        """The values of the series, or else those of y, as floats."""
        if isinstance(self.samples, Series):
            floats = self.samples.values.floats
            return floats[~np.isnan(floats)]
        return self.samples[1].floats if self.samples else np.empty(0)

    def windows(self, size: int) -> Iterator["Part"]:
        """Stretches of ``size`` values, half a window apart. The last ends with the series."""
        series = self.samples
        if series is None or not len(self.values):
            yield self
            return
        if not isinstance(series, Series) or series.groups is not None:
            raise InputError("`window` cuts one series; add `series`, and use `each` for groups")
        if series.times is None:  # So that a window's rows keep their numbers.
            series = replace(series, times=np.arange(1, len(series) + 1), time_name="step")
        rows = np.flatnonzero(~np.isnan(series.values.floats))
        last = max(0, len(rows) - size)
        for start in [*range(0, last, size // 2), last]:
            inside = rows[start : start + size]
            piece = series.take(np.arange(inside[0], inside[-1] + 1))
            # With a copy of its own cells, it travels to another process without all the rest.
            values = replace(Column.joined([piece.values]), name=series.name)
            yield Part(self.label, replace(piece, values=values))


def groups(samples: Any, reading: dict[str, Any], lags: int | None) -> tuple[list[Part], str]:
    """The labelled parts of a file, a mapping or a pandas groupby, and what was read of a file."""
    if isinstance(samples, str | os.PathLike):
        return _from_file(samples, {**reading, "lags": lags})
    if reading:
        raise InputError(f"`{next(iter(reading))}` applies to a file; give its name, or a mapping")
    if hasattr(samples, "get_group"):
        # In the frame's own row numbers, the rows of the other groups would look like gaps.
        counted_rows = hasattr(samples.obj.index, "step") and not samples.obj.index.name
        samples = {k: rows.reset_index(drop=True) if counted_rows else rows for k, rows in samples}
    if isinstance(samples, Mapping):
        return [_given(key, values) for key, values in samples.items()], ""
    return [Part(None, _samples(samples, "values"))], ""


def _given(key: object, values: Any) -> Part:
    label = ", ".join(map(str, key)) if isinstance(key, tuple) else str(key)
    try:
        return Part(label, _samples(values, label))
    except InputError as error:
        return Part(label, problem=str(error))


def _samples(values: Any, name: str) -> Series | tuple[Any, Any]:
    if isinstance(values, Reading):
        x, y = values
        return (x, y) if values.series is None else values.series
    if isinstance(values, tuple) and len(values) == 2 and hasattr(values[0], "__len__"):
        x, y = ((Points.of if is_table(side) else Column.of)(side, name) for side in values)
        return x, y
    return Series.of(values, name)


def _from_file(path: Any, reading: dict[str, Any]) -> tuple[list[Part], str]:
    body, read = open_samples(path, **reading)
    if not (columns := body.sheet.find(reading.get("each"), "each")):
        table = read(body)
        return [Part(None, _samples(table, ""))], table.summary
    codes, labels = group_codes(body, columns)
    # A row without a label may belong to any group, so no pair spans it.
    unlabelled = body.lines[codes < 0].tolist()
    body = replace(
        body, voids=sorted(body.voids + unlabelled), skipped=sorted(body.skipped + unlabelled)
    )
    parts, said = [], []
    counts: Counter[str] = Counter()
    for label, rows in zip(labels, body.parts(codes), strict=True):
        try:
            table = read(rows)
        except InputError as error:
            problem = str(error).removeprefix(body.sheet.name).lstrip(",: ")
            parts.append(Part(label, problem=problem))
        else:
            parts.append(Part(label, _samples(table, label)))
            said.append(table.what)
            counts.update(table.counts)
    unread = sum(bool(part.problem) for part in parts)
    counts[f"group{'s' * (unread != 1)} unread"] = unread
    what = f"{counted(len(labels), 'group')} of {body.sheet.called(columns)}, each with "
    what += abridged(list(dict.fromkeys(said)), 2, between=", or ")
    return parts, body.summary(what, counts)
