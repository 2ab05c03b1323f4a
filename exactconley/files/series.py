"""One column of a table as a time series: which value follows which."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from exactconley.errors import InputError, shown
from exactconley.exact.column import Floats, Indices
from exactconley.exact.series import EVEN, Series
from exactconley.exact.words import counted
from exactconley.files.body import Body
from exactconley.files.clocks import Clock, Steps, counts_rows, follow_time, time_columns
from exactconley.files.dates import DAY, ORIGIN, YEAR
from exactconley.files.table import Choice, Choices, Sheet

_UNITS = {"day": DAY, "hour": 3600, "minute": 60, "second": 1}
_SEEN = 10_000  # So many steps show the usual one.


class SeriesColumns(NamedTuple):
    """The columns of the values, of the groups and of the time, which may be ``in_doubt``."""

    value: int
    groups: list[int]
    timed: list[int]
    in_doubt: bool = False


def series_columns(
    sheet: Sheet, column: Choice, group: Choices, time: Choices, apart: list[int], option: str
) -> SeriesColumns:
    """The argument ``option`` chooses the values. The columns ``apart`` have other uses."""
    groups, found = sheet.find(group, "group"), time_columns(sheet)
    timed = [] if time == "none" else sheet.find(time, "time")
    taken = groups + apart + timed
    value, *more = sheet.find(column, option) or sheet.defaults([option], taken + found)
    if more or value in taken:
        raise InputError(
            f"{sheet.name}: `{option}` takes one column, and not that of a group or the time"
        )
    if time is not None or (timed := [i for i in found if i not in [value, *taken]]):
        return SeriesColumns(value, groups, timed)
    # An index counts the rows of all the groups together. Without names, the time stands first.
    candidates = range(sheet.has_index and bool(taken), len(sheet.names) if any(sheet.names) else 1)
    free = (i for i in sheet.numeric if i in candidates and i not in [value, *taken])
    return SeriesColumns(value, groups, [i for i in free if counts_rows(sheet, i, taken)][:1], True)


def read_series(body: Body, columns: SeriesColumns) -> tuple[Series, Indices, str, dict[str, int]]:
    """The series, the line of each value, what was read, and how much. No pair spans a gap."""
    (values,) = body.columns([columns.value], gaps=True)
    present = ~np.isnan(values.floats)
    codes, labels = group_codes(body, columns.groups)
    for row in np.flatnonzero(present & (codes < 0))[:1]:
        empty = next(index for index in columns.groups if not body.cells(index)[row])
        raise InputError(f"{body.place(empty, row)}: the group's cell is empty; fill it in")
    order = np.argsort(codes, kind="stable")
    now, then = order[:-1], order[1:]
    runs = _runs(body) + np.cumsum(codes < 0)
    linked = (codes[now] == codes[then]) & present[now] & present[then]
    gaps = np.sum(linked & (runs[now] != runs[then]))
    linked &= runs[now] == runs[then]
    now, then = now[linked], then[linked]

    sheet, lines, following = body.sheet, body.lines, np.full(len(values), -1)
    series = Series(values, following, groups=codes if labels else None, labels=labels)
    words = sheet.called([columns.value])
    if labels:
        words += f" in {counted(len(labels), 'group')} of {sheet.called(columns.groups)}"
    if not (len(now) and columns.timed):
        following[now] = then
        words += ", in the file's order"
    else:
        steps = follow_time(body, columns.timed, now, then)
        clock, called = steps.clock, sheet.called(steps.clock.columns)
        if columns.in_doubt and (steps.backwards or not steps.single.all()):
            raise InputError(
                f"{body.place(clock.columns[0], then[steps.single.argmin()])}: the time is "
                f"ambiguous, since this column {'counts down' if steps.backwards else 'skips'}; "
                f"give `time` {clock.columns[0] + 1} if it is the time, or else `time` none"
            )
        _check_steps_agree(body, steps, codes[now], labels)
        earlier, later = (then, now) if steps.backwards else (now, then)
        following[earlier[steps.single]] = later[steps.single]
        gaps += np.sum(~steps.single)
        name = " and ".join(filter(None, (sheet.names[index] for index in clock.columns)))
        series = replace(series, times=_moments(clock, now, then), time_name=name)
        step = _step_text(clock, steps.lengths[steps.single | ~steps.single.any()])
        words += f", timed by {called} in steps of {step}"
        if steps.backwards:
            series, lines = series.take(np.arange(len(lines))[::-1]), lines[::-1]
            words += ", newest first"
    missing = "missing"
    if isinstance(sheet.content, list) and not present.all():
        missing += " (as is any formula with no saved value)"
    return series, lines, words, {"value": present.sum(), missing: np.sum(~present), "gap": gaps}


def _moments(clock: Clock, now: Indices, then: Indices) -> Any:
    """The times as a `Series` keeps them: numbers, or dates whose year and century are plain."""
    if not clock.cycle:
        return clock.times
    if clock.cycle <= YEAR or np.ptp(np.sign(clock.times[then] - clock.times[now])):
        return None
    return np.datetime64(ORIGIN) + (clock.times * 1e3).round().astype("m8[ms]")


def group_codes(body: Body, groups: list[int]) -> tuple[Indices, tuple[str, ...]]:
    """A number for each row's group, or -1 if a cell of it is empty, and the groups' labels."""
    if not groups:
        return np.zeros(len(body.lines), np.intp), ()
    rows = list(map("\n".join, zip(*map(body.cells, groups), strict=True)))
    labels = [label for label in dict.fromkeys(rows) if all(label.split("\n"))]
    known = {label: code for code, label in enumerate(labels)}
    codes = np.array([known.get(label, -1) for label in rows], np.intp)
    return codes, tuple(label.replace("\n", ", ") for label in labels)


def _runs(body: Body) -> Indices:
    """A number for each row, which goes up at every blank row."""
    if not body.empty and not body.voids:
        return np.zeros(len(body.lines), np.intp)
    empty = np.diff(np.searchsorted(body.empty, body.lines))
    voids = np.diff(np.searchsorted(body.voids, body.lines))
    # Where an empty line follows every row, it is spacing, and a gap takes a second one.
    spacing = int(empty.all())
    return np.concatenate([[0], np.cumsum((empty > spacing) | (voids > 0))])


def _check_steps_agree(body: Body, steps: Steps, codes: Indices, labels: tuple[str, ...]) -> None:
    """Refuse to pool groups if the short steps of one exceed the long steps of another."""
    if len(labels) < 2:
        return
    clock, ordered = steps.clock, steps.lengths[np.lexsort((steps.lengths, codes))]
    group, start, count = np.unique(codes, return_index=True, return_counts=True)
    short, long = (ordered[start + sixths * count // 6] for sixths in (1, 4))
    # A single step may be a gap.
    ends = np.where(count > 1, long, np.inf).argmin(), np.where(count > 1, short, 0).argmax()
    if count.max() > 1 and short[ends[1]] > EVEN * long[ends[0]]:
        one, other = (f"{_step_text(clock, short[[k]])} in {shown(labels[group[k]])}" for k in ends)
        raise InputError(
            f"{body.sheet.name}: the groups' time steps differ, with {one} and {other}, so no one "
            "map fits them; use `each` in place of `group`, or give `time` none to pool them anyway"
        )


def _step_text(clock: Clock, lengths: Floats) -> str:
    step = float(np.median(lengths[:_SEEN]))
    about = "about " * bool(lengths.max() > EVEN * lengths.min())
    if not clock.cycle:
        return f"{about}{step:.6g}"
    for unit, days in (("year", 365.25), ("month", 30.44)):
        if (count := round(step / DAY / days)) and abs(step / DAY - count * days) < 3:
            return about + counted(count, unit)
    unit = next((unit for unit, seconds in _UNITS.items() if step >= seconds), "second")
    return about + counted(float(f"{step / _UNITS[unit]:.4g}"), unit)
