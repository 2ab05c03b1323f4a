"""Pairs of successive values from one column of a table."""

import warnings
from contextlib import suppress

import numpy as np

from exactconley.errors import InputError
from exactconley.exact.column import Floats, Indices, Mask
from exactconley.files.cells import MISSING
from exactconley.files.layout import stem
from exactconley.files.storage import PathLike
from exactconley.files.table import Batch, Choice, Sheet, Table

_TIME_NAMES = frozenset(
    {"t", "time", "timestamp", "date", "datetime", "step", "iteration", "generation"}
    | {"year", "quarter", "month", "week", "day", "hour", "minute"}
)


def read_series(path: PathLike, series: Choice, group: Choice) -> Table:
    """Each value beside the next of its group, unless a gap lies between them."""
    sheet = Sheet(path, [series] if group is None else [series, group])
    groups = [] if group is None else [sheet.find(group, "--group")]
    timed = [i for i, name in enumerate(sheet.layout.names) if _is_time(name)]
    (index,) = sheet.choose([series], ["--series"], groups + timed)
    if index in groups:
        raise InputError(f"{sheet.name}: --series and --group name the same column")
    clocks = [i for i in timed if i != index and i not in groups]
    named_clock = len(clocks) == 1
    if not named_clock:
        # Row numbers show where pandas or R dropped a row.
        clocks = [0] if sheet.layout.has_index and not groups and index else []

    reader = sheet.reader(index, gaps=True)
    labels: dict[str, int] = {}
    numbered, coded, times = [], [], []
    for batch in sheet.batches([index, *clocks, *groups]):
        reader.add(batch.cells[0], batch.lines)
        numbered.append(batch.lines)
        if clocks:
            times.append(_times(batch.cells[1]))
        if groups:
            coded.append(_codes(batch, labels, sheet.name))
    sheet.finish()
    values, lines = reader.column(), np.concatenate(numbered)

    now, then = _successors(np.concatenate(coded) if groups else np.zeros(len(lines), np.intp))
    runs, present = _runs(sheet, lines), ~np.isnan(values.floats)
    if groups:
        runs += np.cumsum(np.concatenate(coded) < 0)
    linked = (runs[now] == runs[then]) & present[now] & present[then]
    now, then = now[linked], then[linked]
    if clocks:
        clock = np.concatenate(times)
        steps = clock[then] - clock[now]
        if named_clock and np.any(steps <= 0):
            pair = np.argmax(steps <= 0)
            raise InputError(
                f"{sheet.name}, line {lines[then[pair]]}: the time in column "
                f"{sheet.title(clocks[0])} is not later than on line {lines[now[pair]]}; sort the "
                "rows by time, set separate runs apart with --group or a blank row, or rename "
                "the column if it is not the time"
            )
        kept = ~_skips(steps)
        now, then = now[kept], then[kept]
    if not len(now):
        raise InputError(
            f"{sheet.name}: no value in column {sheet.title(index)} is followed by another"
            f"{' of its group' if groups else ''}; a blank row or a missing value ends a run"
        )
    return Table([values.take(now), values.take(then)], sheet.name, lines[now])


def _is_time(name: str) -> bool:
    # A capital T is as often a temperature or a period.
    return stem(name) in _TIME_NAMES and not (stem(name) == "t" and name.startswith("T"))


def _codes(batch: Batch, labels: dict[str, int], name: str) -> Indices:
    """A number for each row's group; -1 for a row with neither a group nor a value."""
    cells = batch.cells[-1]
    if not all(cells):
        for label, value, line in zip(cells, batch.cells[0], batch.lines, strict=True):
            if not label and value not in MISSING:
                raise InputError(f"{name}, line {line}: the group's cell is empty; fill it in")
    return np.array([labels.setdefault(cell, len(labels)) if cell else -1 for cell in cells])


def _successors(codes: Indices) -> tuple[Indices, Indices]:
    """The rows that a later row of the same group follows, and the first such row of each."""
    order = np.argsort(codes, kind="stable")
    same = codes[order[:-1]] == codes[order[1:]]
    following = np.zeros(len(codes), np.intp)
    following[order[:-1][same]] = order[1:][same]
    now = np.flatnonzero(following)
    return now, following[now]


def _runs(sheet: Sheet, lines: Indices) -> Indices:
    """A number for each row, which goes up at every blank row."""
    empty = np.diff(np.searchsorted(np.concatenate(sheet.empty), lines))
    voids = np.diff(np.searchsorted(sheet.voids, lines))
    # Where an empty line follows every row, it is spacing, and a gap takes a second one.
    spacing = int(empty.all())
    return np.concatenate([[0], np.cumsum((empty > spacing) | (voids > 0))])


def _times(cells: list[str]) -> Floats:
    """Numbers or ISO dates as floats. Times in any other form are unknown, which is NaN."""
    if not "".join(cells).replace(".", "").isdigit() or not all(cells):
        cells = ["nan" if cell in MISSING else cell.replace(",", ".") for cell in cells]
    with suppress(ValueError):
        times = np.fromiter(map(float, cells), float, len(cells))
        return np.where(np.abs(times) < 1e300, times, np.nan)
    with suppress(ValueError, OverflowError), warnings.catch_warnings(action="ignore"):
        dates = np.array(["NaT" if cell == "nan" else cell for cell in cells], "datetime64[us]")
        return np.where(np.isnat(dates), np.nan, dates.astype(float))
    return np.full(len(cells), np.nan)


def _skips(steps: Floats) -> Mask:
    """The steps at which an evenly running clock misses a beat.

    Times that are uneven throughout, such as those of successive peaks, show no gaps.
    """
    known = steps[~np.isnan(steps)]
    if len(known) and known.min() > 0:
        beat = np.quantile(known, 0.5, method="lower")
        # The slack lets months of 28 to 31 days count as even.
        even = np.abs(known - beat) <= beat / 10
        beats = known[~even] / beat
        if even.mean() >= 0.5 and np.all(np.abs(beats - np.round(beats)) <= beats / 10):
            return np.asarray(steps > 1.5 * beat)
    return np.zeros(len(steps), bool)
