"""Which columns of a series hold the time, which way it runs, and where it skips."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from exactconley.errors import InputError
from exactconley.exact.column import Floats, Indices, Mask
from exactconley.exact.series import single_steps
from exactconley.files.body import Body
from exactconley.files.cells import MISSING, plain_numbers
from exactconley.files.dates import DAY, MONTH, ORIGIN, looks_dated, read_dates
from exactconley.files.layout import stem
from exactconley.files.table import Sheet

# The parts of a calendar from the coarsest on: their names, first and last numbers, and lengths
# in months and in seconds.
_PARTS = {
    "year": ("year|yr|yyyy|jahr|ann[eé]e|a[nñ]o", ORIGIN.year, np.inf, 12, 0),
    "quarter": ("quarter|qtr", 1, 4, 3, 0),
    "month": ("month|mon?|monat|mois|mes", 1, 12, 1, 0),
    "week": ("week|wk|woche", 1, 53, 0, 7 * DAY),
    "day": ("day|dy|doy|date|jour|d[ií]a", 1, 366, 0, DAY),
    "hour": ("hour", 0, 24, 0, 3600),
    "minute": ("minute", 0, 60, 0, 60),
    "second": ("second", 0, 60, 0, 1),
}
# What each kind of column says already, so that the calendar does not count it twice.
_COVERS = {
    "moment": ["date", "time", *_PARTS],
    "date": list(_PARTS)[:5],
    "time": list(_PARTS)[5:],
    "month": ["quarter"],
    "day": ["week"],
}
_NAMES = "|".join(names for names, *_ in _PARTS.values()) + (
    "|t|time|time.?stamp|date.?time|datum|fecha|zeit|step|time.?step|iteration|generation|beat"
)
_TIME_NAME = re.compile(rf"(?:{_NAMES})(?:[ _/.]+(?:in )?(?:[mu]?s|sec|min|h|d))?")
_TIME_WORD = re.compile(rf"(?i)(?<![a-z])(?:{_NAMES}|elapsed|sec|frame|cycle|index)s?(?![a-z])")
_COMPACT_DATE = re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:[0-3]\d(?:\d{4}|\d{6})?)?")
_YEAR, _CENTURY = 366 * DAY, 36_525 * DAY


class Clock(NamedTuple):
    """The time of each row, in seconds if it is ``dated``. It may start again after ``cycle``."""

    columns: list[int]
    times: Floats
    dated: bool = False
    cycle: float = 0

    def moments(self) -> Any:
        """The times as a `Series` keeps them: numbers, or dates that have a year."""
        if not self.dated:
            return self.times
        span = (self.times * 1e3).round().astype("m8[ms]")
        return np.datetime64(ORIGIN) + span if np.any(self.times > _YEAR) else None


class Steps(NamedTuple):
    """How far a clock moves from each value to the next, and which steps span no gap."""

    clock: Clock
    times: Any
    backwards: bool
    lengths: Floats
    single: Mask


def time_columns(sheet: Sheet) -> list[int]:
    """The columns that are called a time, or that hold changing dates or times of day."""
    found: list[int] = []
    for index, (name, called) in enumerate(zip(sheet.names, _stems(sheet), strict=True)):
        # A capital T is as often a temperature or a period, and "second" may follow "first".
        other = re.match(r"T(?![a-zA-Z])", name) or (called == "second" and not found)
        cells = sheet.head(index)
        dated = 2 * sum(map(looks_dated, cells)) > len(cells) or _are_compact_dates(cells)
        if (dated and len(set(cells)) > 1) or (_TIME_NAME.fullmatch(called) and not other):
            found.append(index)
    return found


def _stems(sheet: Sheet) -> list[str]:
    """The columns' bare names. Y, M and D stand for the parts of a date where they stand so."""
    stems = "\n".join(map(stem, sheet.names))
    return re.sub(r"(?m)^(y+|year)\nm+\nd+$", "year\nmonth\nday", stems).split("\n")


def _are_compact_dates(cells: list[str]) -> bool:
    return bool(cells) and all(map(_COMPACT_DATE.fullmatch, cells))


def counter(sheet: Sheet, free: list[int], grouped: bool) -> list[int]:
    """The first of these columns that plainly counts the rows, though it is not called a time."""
    for index in free:
        is_index = sheet.has_index and index == 0
        named = is_index or _TIME_WORD.search(sheet.names[index])
        steps = np.diff(_counts("\n".join([*sheet.head(index), ""]).encode()))
        usual = np.median(steps) if len(steps) else 0
        even = len(steps) > 2 and np.mean(np.abs(steps - usual) < abs(usual) / 100) > 1 / 2
        if (named and usual and np.all(steps * usual > 0)) or (
            even and (named or not (index or grouped))
        ):
            if usual > 0:
                return [index]
            if not is_index:  # One that was turned over with its table says nothing of time.
                raise InputError(
                    f"{sheet.name}: column {sheet.title(index)} counts down, so the order is "
                    "ambiguous; name it with `time` if the newest row is first, or give `time` none"
                )
    return []


def follow_time(body: Body, columns: list[int], now: Indices, then: Indices) -> Steps:
    """The steps from ``now`` to ``then``, by the first clock that runs one way."""
    clocks = list(_clocks(body, columns, now, then))
    # Hours or months are taken to start again only if no clock runs on by itself.
    for wrapped in (False, True):
        found = []
        for clock in clocks:
            steps, half = clock.times[then] - clock.times[now], clock.cycle / 2 * wrapped
            steps = half - (half - steps) % clock.cycle if half else steps
            if (steps > 0).all() or (steps < 0).all():
                moments = None if half else clock.moments()
                found.append(
                    Steps(clock, moments, steps[0] < 0, abs(steps), single_steps(abs(steps)))
                )
        if found:
            return _agreed(body, then, *found)
    ways = (np.sign(c.times[then] - c.times[now]) for c in clocks if c.columns == clocks[0].columns)
    signs = max(ways, key=lambda way: abs(way.sum()))
    wrong = np.argmax(signs != (-1 if signs.sum() < 0 else 1))
    raise InputError(
        f"{body.place(clocks[0].columns[0], then[wrong])}: the time repeats or turns back after "
        f"line {body.lines[now[wrong]]}; sort the rows by time, set separate runs apart with a "
        "blank row or `group` for each column that names a run, or give `time` another column "
        "or none"
    )


def _agreed(body: Body, then: Indices, steps: Steps, *others: Steps) -> Steps:
    """Other readings of the same columns must agree, and other columns may show more gaps."""
    for other in others:
        differ = (other.single != steps.single) | (other.backwards != steps.backwards)
        if other.clock.columns == steps.clock.columns and differ.any():
            raise InputError(
                f"{body.place(steps.clock.columns[0], then[differ.argmax()])}: the date is "
                "ambiguous, since the order of day, month and year decides what follows what; "
                "write the dates like 2024-01-31, or give `time` none"
            )
    apart = [other.single for other in others if other.clock.columns[0] not in steps.clock.columns]
    return steps._replace(single=np.all([steps.single, *apart], axis=0))


def _clocks(body: Body, columns: list[int], now: Indices, then: Indices) -> Iterator[Clock]:
    """The calendar that the columns make up together, and then each alone, in every reading."""
    readings = {index: _readings(body, index) for index in columns}
    parts: dict[str, int] = {}
    for index, (part, clocks) in readings.items():
        parts.setdefault(part, index)
        missing = np.flatnonzero(np.isnan(clocks[0].times))
        for row in missing[np.isin(missing, now) | np.isin(missing, then)][:1]:
            place = body.place(index, row)
            raise InputError(
                f"{place}: the time is missing or unreadable; mend it, or give `time` none"
            )
    repeated = {"", *(name for part in parts for name in _COVERS.get(part, ()))}
    parts = {part: index for part, index in parts.items() if part not in repeated}
    if len(parts) > 1:
        given = {part: readings[index][1][0].times for part, index in parts.items()}
        for date in readings[parts["date"]][1] if "date" in parts else [None]:
            times = _calendar({**given, "date": date.times} if date else given)
            yield _dated(sorted(parts.values()), times)
    for _, clocks in readings.values():
        yield from clocks


def _readings(body: Body, index: int) -> tuple[str, list[Clock]]:
    """The part of a calendar that a column holds, if any, and each way to read it."""
    head = [cell for cell in body.sheet.head(index) if cell not in MISSING] or [""]
    dated = looks_dated(head[0]) or _are_compact_dates(head)
    if not dated and not np.isnan(counts := _counts(body.texts[index])).all():
        name = _stems(body.sheet)[index]
        part = next((part for part, (names, *_) in _PARTS.items() if re.fullmatch(names, name)), "")
        if not part and _is_hhmm(counts, head):
            return "time", [_dated([index], 60 * (counts - 40 * (counts // 100)))]
        cycle = _PARTS[part][2] if part in ("quarter", "month", "hour") else 0
        return part, [Clock([index], counts, False, cycle if np.nanmax(counts) <= cycle else 0)]
    readings = read_dates(body.texts[index], partial(body.place, index))
    if re.fullmatch(rf"(?i){MONTH}\.?", head[0]):
        return "month", [Clock([index], np.rint(readings[0] / (30.5 * DAY)) + 1, False, 12)]
    timed = re.fullmatch(r"\d+(?:[:h][^/]*| ?[AaPp][Mm])", head[0])
    part = "time" if timed else "" if head[0].isalpha() else "date"
    part = "moment" if part == "date" and np.nanmax(readings[0] % DAY, initial=0) else part
    return part, [_dated([index], times, head[0]) for times in readings]


def _dated(columns: list[int], seconds: Floats, example: str = "0000") -> Clock:
    """Without a date, a year or a century, a time starts again after a day, a week and so on."""
    latest = np.nanmax(np.abs(seconds), initial=0)
    century = 0 if re.search(r"\d{4}", example) else _CENTURY
    cycle = next((length for length in (DAY, 7 * DAY, _YEAR) if latest < length), century)
    return Clock(columns, seconds, True, cycle)


def _calendar(given: dict[str, Floats]) -> Floats:
    """Seconds from a date and a time of day, or from a year, a month, a day and so on."""
    months: Any = 0
    seconds: Any = given.get("date", 0)
    for part, (_, first, most, in_months, in_seconds) in _PARTS.items():
        if part in given:
            if np.nanmax(given[part]) > most:  # It never starts again, so it needs no coarser part.
                months = seconds = 0
            count = given[part] - first
            months, seconds = months + in_months * count, seconds + in_seconds * count
    start = np.datetime64(ORIGIN, "M")
    month = (start + np.clip(np.nan_to_num(months), -1e9, 1e9).astype(int)).astype("M8[s]")
    return np.asarray((month - start).astype(float) + seconds + given.get("time", 0))


def _is_hhmm(counts: Floats, head: list[str]) -> bool:
    """Whether these are times like 0945: all could be, and they step more evenly as such."""
    if not np.all((counts % 100 < 60) & (counts % 1 == 0) & (counts >= 0) & (counts < 2400)):
        return False
    plain, timed = (len(np.unique(np.diff(t))) for t in (counts, counts - 40 * (counts // 100)))
    padded = {len(cell) for cell in head} == {4} and counts.min() < 1000
    return bool(np.ptp(counts // 100) and (timed < plain or padded))


def _counts(text: bytes) -> Floats:
    """A column's numbers, which may share a label as in "Day 3" or "5 s". Any other is NaN."""
    if label := re.match(rb"\n*([^-+.,\d\n]*)[\d.,]+([^\d\n]*)\n", text):
        text = text.replace(label[1], b"").replace(label[2], b"")
    numbers = plain_numbers(text.replace(b",", b"."))
    return np.where(np.abs(numbers) < 1e100, numbers, np.nan)
