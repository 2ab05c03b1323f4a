"""Which columns of a series hold the time, which way it runs, and where it skips."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from exactconley.errors import InputError
from exactconley.exact.column import Floats, Indices, Mask
from exactconley.exact.series import single_steps
from exactconley.files.body import Body
from exactconley.files.cells import MISSING, as_lines, plain_numbers
from exactconley.files.dates import DAY, MONTH, YEAR, looks_dated, read_dates
from exactconley.files.layout import TIMES, names_time, stem
from exactconley.files.table import Sheet

_TIME_WORD = re.compile(rf"(?i)(?<![a-z])(?:{TIMES}|elapsed|sec|frame|cycle|index)s?(?![a-z])")
# Columns that spell one date together, and how. The first that fits is taken.
_CALENDARS = {
    "date time": "{} {}",
    "date hour": "{} {}:00",
    "year month day time": "{}-{}-{} {}",
    "year month day hour minute": "{}-{}-{} {}:{:0>2}",
    "year month day hour": "{}-{}-{} {}:00",
    "year month day": "{}-{}-{}",
    "year month": "{}-{}",
    "year quarter": "{} Q{}",
    "year week": "{}-W{:0>2}",
}
OTHER_TIME = "give `time` another column, or none to keep the file's order"


class Clock(NamedTuple):
    """The time of each row. Dates are in seconds, and start again after a ``cycle``, if ever."""

    columns: list[int]
    times: Floats
    cycle: float = 0


class Steps(NamedTuple):
    """How far a clock moves from each value to the next, and which steps span no gap."""

    clock: Clock
    backwards: bool
    lengths: Floats
    single: Mask


def time_columns(sheet: Sheet) -> list[int]:
    """The columns that are called a time, or that hold changing dates or times of day."""
    return [
        index
        for index, name in enumerate(sheet.names)
        if names_time(name) or (_is_dated(sheet, index) and len(set(sheet.head(index))) > 1)
    ]


def counts_rows(sheet: Sheet, index: int, groups: list[int]) -> bool:
    """Whether a column may be a time, to judge by the first rows of the first group."""
    rows = [row.cells for row in sheet.first if len(row.cells) > max([index, *groups])]
    cells = [row[index] for row in rows if all(row[k] == rows[0][k] for k in groups)]
    counts = _labelled(as_lines(cells))
    steps = np.diff(counts[np.isfinite(counts)])
    usual = np.median(steps) if len(steps) else 0
    if _TIME_WORD.search(sheet.names[index]) and usual and np.all(steps * usual > 0):
        return True
    return len(steps) > 2 and bool(np.mean(np.abs(steps - usual) < abs(usual) / 100) > 1 / 2)


def follow_time(body: Body, columns: list[int], now: Indices, then: Indices) -> Steps:
    """The steps from ``now`` to ``then``. All the clocks that run one way must agree on them."""
    clocks = list(_clocks(body, columns))
    moves = [clock.times[then] - clock.times[now] for clock in clocks]
    for clock, move in zip(clocks, moves, strict=True):
        for k in np.flatnonzero(np.isnan(move))[:1]:
            place = body.place(
                clock.columns[0], (now if np.isnan(clock.times[now[k]]) else then)[k]
            )
            raise InputError(
                f"{place}: the time is missing or unreadable; mend it, or {OTHER_TIME}"
            )
    found = list(_one_way(clocks, moves))
    # Midnight is taken to pass only if nothing else fits, and no other column could tell the day.
    if not found and len(columns) == 1:
        found = list(_one_way(clocks, map(_wrapped, clocks, moves)))
    if not found:
        signs = max(map(np.sign, moves), key=lambda way: abs(way.sum()))
        wrong = np.argmax(signs != (-1 if signs.sum() < 0 else 1))
        problem = "repeats"
        way_out = "set runs apart with a blank row or `group` for each column that names one"
        if signs[wrong]:
            problem, way_out = "turns back from", f"sort the rows by time, {way_out}"
        raise InputError(
            f"{body.place(clocks[0].columns[0], then[wrong])}: the time {problem} that of line "
            f"{body.lines[now[wrong]]}; {way_out}, or {OTHER_TIME}"
        )
    steps = found[0]
    for other in found[1:]:
        if (differ := (other.single != steps.single) | (other.backwards != steps.backwards)).any():
            doubt = (
                f"{body.sheet.called(other.clock.columns)} gives other pairs; choose with `time`"
            )
            if other.clock.columns == steps.clock.columns:
                doubt = f"day, month and year may be swapped; write 2024-01-31, or {OTHER_TIME}"
            place = body.place(steps.clock.columns[0], then[differ.argmax()])
            raise InputError(f"{place}: the time is ambiguous, since {doubt}")
    return steps


def _wrapped(clock: Clock, move: Floats) -> Floats:
    half = clock.cycle / 2
    return half - (half - move) % clock.cycle if 0 < half < np.inf else move


def _one_way(clocks: list[Clock], moves: Iterable[Floats]) -> Iterator[Steps]:
    for clock, move in zip(clocks, moves, strict=True):
        if (move > 0).all() or (move < 0).all():
            yield Steps(clock, move[0] < 0, abs(move), single_steps(abs(move)))


def _clocks(body: Body, columns: list[int]) -> Iterator[Clock]:
    """The date that the columns spell together, and each other column, in every reading."""
    parts = {_part(body.sheet, index): index for index in reversed(columns)}
    names = next((names for names in _CALENDARS if set(names.split()) <= set(parts)), "")
    if joined := [parts[name] for name in names.split()]:
        dates = map(_CALENDARS[names].format, *map(body.cells, joined))
        yield from _dated(body, joined, as_lines(dates))
    for index in (index for index in columns if index not in joined):
        if _is_dated(body.sheet, index) or np.isnan(counts := _counts(body, index)).all():
            yield from _dated(body, [index], body.text(index))
        elif _is_hhmm(counts, body.sheet, index):
            yield Clock([index], 60 * (counts - 40 * (counts // 100)), DAY)
        else:
            yield Clock([index], counts)


def _part(sheet: Sheet, index: int) -> str:
    """What a column would be in a calendar: as its cells show, or else as it is called."""
    cell = next((cell for cell in sheet.head(index) if cell not in MISSING), "")
    if re.fullmatch(rf"(?i){MONTH}\.?", cell):
        return "month"
    if re.match(r"\d+(?::\d\d| ?[AaPp][Mm])", cell):
        return "time"
    if _is_dated(sheet, index):
        return "" if ":" in cell or cell.isalpha() else "date"
    name = stem(sheet.names[index])
    return {"yr": "year", "date": "day", "time": ""}.get(name, name)


def _is_dated(sheet: Sheet, index: int) -> bool:
    cells = [cell for cell in sheet.head(index) if cell not in MISSING]
    compact = r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:[0-3]\d(?:\d{4}|\d{6})?)?"
    packed = bool(cells) and all(re.fullmatch(compact, cell) for cell in cells)
    return packed or 2 * sum(map(looks_dated, cells)) > len(cells)


def _dated(body: Body, columns: list[int], text: bytes) -> Iterator[Clock]:
    """Without a date, a year or a century, a time starts again after a day, a week and so on."""
    century = np.inf if re.search(rb"\d{4}", text[:40]) else 36_525 * DAY
    for seconds in read_dates(text, partial(body.place, columns[0])):
        latest = np.nanmax(np.abs(seconds), initial=0)
        cycle = next((length for length in (DAY, 7 * DAY, YEAR) if latest < length), century)
        yield Clock(columns, seconds, cycle)


def _is_hhmm(counts: Floats, sheet: Sheet, index: int) -> bool:
    """Whether all could be times like 0945, and are padded so or step more evenly as such."""
    if np.max(counts) >= 2400 or not np.all(np.isin(counts % 100, range(60)) & (counts >= 0)):
        return False
    plain, timed = (len(np.unique(np.diff(t))) for t in (counts, counts - 40 * (counts // 100)))
    padded = {len(cell) for cell in sheet.head(index)} == {4} and counts.min() < 1000
    called = re.fullmatch(r"(?i)time(.*hhmm.*)?|hhmm", sheet.names[index])
    return bool(np.ptp(counts // 100) and (padded or (called and timed < plain)))


def _counts(body: Body, index: int) -> Floats:
    numbers = body.bare[index][0] if body.bare else _labelled(body.text(index))
    return np.where(np.abs(numbers) < 1e100, numbers, np.nan)


def _labelled(text: bytes) -> Floats:
    """A column's numbers, which may share a label as in "Day 3" or "5 s". Any other is NaN."""
    if label := re.match(rb"\n*([^-+.,\d\n]*)[\d.,]+([^\d\n]*)\n", text):
        text = text.replace(label[1], b"").replace(label[2], b"")
    return plain_numbers(text.replace(b",", b"."))
