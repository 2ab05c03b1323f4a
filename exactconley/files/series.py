"""One column of a table as a time series: which value follows which."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from exactconley.errors import InputError, shown
from exactconley.exact.column import Floats, Indices
from exactconley.exact.series import EVEN, Series, single_steps
from exactconley.exact.words import counted
from exactconley.files.body import Body
from exactconley.files.clocks import Clock, follow_counter, follow_time, may_count, time_columns
from exactconley.files.dates import DAY
from exactconley.files.table import Choice, Choices, Sheet

_UNITS = {"year": 365.25 * DAY, "month": 30.44 * DAY, "day": DAY, "hour": 3600, "minute": 60}


@dataclass(frozen=True, eq=False)
class SeriesColumns:
    """The columns of the values, the groups, the time, and those that may count the rows."""

    value: int
    groups: list[int]
    timed: list[int]
    counters: list[int]

    @classmethod
    def choose(
        cls,
        sheet: Sheet,
        column: Choice,
        group: Choices,
        time: Choices,
        apart: list[int],
        option: str = "series",
    ) -> "SeriesColumns":
        """The argument ``option`` chooses the values. The columns ``apart`` have other uses."""
        groups, found = sheet.find(group, "group"), time_columns(sheet)
        timed = found if time is None else [] if time == "none" else sheet.find(time, "time")
        taken = groups + apart
        value, *more = sheet.find(column, option) or sheet.defaults(
            [option], taken + (timed or found)
        )
        if more or value in taken or (time is not None and value in timed):
            raise InputError(
                f"{sheet.name}: `{option}` takes one column, and not that of a group or the time"
            )
        timed = [i for i in timed if i not in [value, *taken]]
        others = [
            i for i in sheet.numeric if time is None and not timed and i not in [value, *taken]
        ]
        counters = [i for i in others if may_count(sheet, i) or (i == 0 and not groups)]
        return cls(value, groups, timed, counters)

    def __iter__(self) -> Iterator[int]:
        return iter([self.value, *self.groups, *self.timed, *self.counters])


def read_series(body: Body, columns: SeriesColumns) -> tuple[Series, Indices, str]:
    """The series, the line of each value, and what was read. No pair spans a gap."""
    (values,) = body.columns([columns.value], gaps=True)
    present = ~np.isnan(values.floats)
    codes, labels = group_codes(body, columns.groups)
    for row in np.flatnonzero(present & (codes < 0))[:1]:
        empty = next(index for index in columns.groups if not body.cells(index)[row])
        raise InputError(f"{body.place(empty, row)}: the group's cell is empty; fill it in")
    order = np.argsort(codes, kind="stable")
    now, then = order[:-1], order[1:]
    runs = _runs(body) + np.cumsum(codes < 0)
    linked = (codes[now] == codes[then]) & (runs[now] == runs[then]) & present[now] & present[then]
    now, then = now[linked], then[linked]

    following = np.full(len(values), -1)
    series = Series(values, following, groups=codes if labels else None, labels=labels)
    what, missing = body.sheet.called([columns.value]), np.sum(~present)
    if labels:
        what += f" in {counted(len(labels), 'group')} of {body.sheet.called(columns.groups)}"
    tally = f"{counted(present.sum(), 'value')}, {missing:,} missing"
    if missing and isinstance(body.sheet.content, list):
        tally += " (as is a formula with no saved value)"
    counts = (follow_counter(body, index, now, then) for index in columns.counters if len(now))
    timing = next(filter(None, counts), None)
    if columns.timed and len(now):
        timing = follow_time(body, columns.timed, now, then)
    if timing is None:
        following[now] = then
        return series, body.lines, f"{what}, in the file's order; {tally}"

    clock, steps = timing
    backwards, steps = steps[0] < 0, np.abs(steps)
    _check_steps_agree(body, clock, steps, codes[now], labels)
    single = single_steps(steps)
    earlier, later = (then, now) if backwards else (now, then)
    following[earlier[single]] = later[single]
    name = " and ".join(filter(None, (body.sheet.names[index] for index in clock.columns)))
    series = replace(series, times=None if clock.cycle else clock.moments(), time_name=name)
    rows = np.arange(len(values))[:: -1 if backwards else 1]
    words = (
        f"{what}, timed by {body.sheet.called(clock.columns)} in steps of "
        f"{_step_text(clock, steps[single])}{', newest first' * bool(backwards)}; {tally}, "
        f"{counted((~single).sum(), 'gap')} in time"
    )
    return series.take(rows) if backwards else series, body.lines[rows], words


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
    empty = np.diff(np.searchsorted(body.empty, body.lines))
    voids = np.diff(np.searchsorted(body.voids, body.lines))
    # Where an empty line follows every row, it is spacing, and a gap takes a second one.
    spacing = int(empty.all())
    return np.concatenate([[0], np.cumsum((empty > spacing) | (voids > 0))])


def _check_steps_agree(
    body: Body, clock: Clock, steps: Floats, codes: Indices, labels: tuple[str, ...]
) -> None:
    """Refuse to pool groups that are each evenly spaced, by different steps: their maps differ."""
    if len(labels) < 2:
        return
    ordered = steps[np.lexsort((steps, codes))]
    group, start, count = np.unique(codes, return_index=True, return_counts=True)
    usual = ordered[start + count // 6]
    even = np.flatnonzero((count > 2) & (ordered[start + 2 * count // 3] <= EVEN * usual))
    if len(even) and usual[even].max() > EVEN * usual[even].min():
        ends = even[[usual[even].argmin(), usual[even].argmax()]]
        short, long = (
            f"{_step_text(clock, usual[[k]])} in {shown(labels[group[k]])}" for k in ends
        )
        raise InputError(
            f"{body.sheet.name}: the groups' time steps differ, with {short} and {long}, so no one "
            "map fits them; use `each` in place of `group`, or give `time` none to pool them anyway"
        )


def _step_text(clock: Clock, steps: Floats) -> str:
    step = float(np.median(steps))
    about = "about " * bool(steps.max() > EVEN * steps.min())
    if not clock.dated:
        return f"{about}{step:.6g}"
    unit = next(
        (unit for unit, length in _UNITS.items() if EVEN * step >= length > DAY or step >= length),
        "second",
    )
    count = step / _UNITS.get(unit, 1)
    return about + counted(round(count, 0 if unit in ("year", "month") else 3), unit)
